"""Reads what is typed in Japanese: words that stand for our English ones, and numbers such as 1万 and 4人."""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from importlib import resources

_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_COUNTER = re.compile(r"(?<=[\d〇一二三四五六七八九十百千万億]) ?(人戦?|枚|点|回|個|匹|ゲーム|試合|戦)$")
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(,\d{3})+(?!\d)")
_NUMBER = re.compile(
    r"(?P<fraction>\d{1,9}\.\d{1,9})[十百千]?[万億]?|[\d〇一二三四五六七八九十百千万億]{1,40}", re.ASCII
)
_CLIPPED = re.compile(r"[千万億][\d〇一二三四五六七八九]($|[万億])")  # in speech 1万5 is 15,000, and not 10,005


def _sound(word: str) -> str:
    return re.sub(r"[\s・･、,.!?_-]", "", unicodedata.normalize("NFKC", word)).translate(_TO_KATAKANA)


@functools.cache
def _spellings() -> dict[str, set[str]]:
    listed = tomllib.loads((resources.files("montecard") / "locale" / "ja" / "input.toml").read_text("utf-8"))
    return {word: set(map(_sound, spellings)) for word, spellings in listed.items()}


def as_english(word: str, choices: Iterable[str] | None = None) -> str:
    """The choice that a Japanese word stands for, such as chili for 唐辛子. Any other word stays as it is."""
    if word.isascii():
        return word
    choices, sound = list(_spellings() if choices is None else choices), _sound(word)
    return word if word in choices else next((each for each in choices if sound in _spellings().get(each, ())), word)


def in_digits(text: str) -> str:
    """A Japanese number in digits, such as 15000 for 1万5千 and 4 for 四人. Other text stays as it is."""
    if text.isascii():
        return text
    from kanjize import kanji2number

    bare = _GROUPED.sub(lambda figure: figure[0].replace(",", ""), _COUNTER.sub("", text))
    if not (number := _NUMBER.fullmatch(bare)) or _CLIPPED.search(bare):
        return text
    if fraction := number["fraction"]:  # the library would round it: 1.13万 to 11,299
        return f"{(Decimal(fraction) * kanji2number(bare.replace(fraction, '1'))).normalize():f}"
    try:
        return str(kanji2number(bare))
    except ValueError:
        return text
