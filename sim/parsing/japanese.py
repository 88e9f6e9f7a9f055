"""Reads what is typed in Japanese: words that stand for our English ones, and numbers such as 1万 and 4人."""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from importlib import resources

_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_COUNTER = re.compile(r"(?<=[\d十百千万億]) ?(人戦?|枚|点|回|個|匹|ゲーム|試合|戦)$")
_GROUPS = (("億", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10))
_FIGURE = re.compile(r"(\d{1,9}|[1-9]\d{0,2}(,\d{3}){1,3})(\.\d{1,9})?", re.ASCII)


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
    """Such as 15000 for 1万5千, and 4 for 四人. Text that is no such number stays as it is."""
    if text.isascii():
        return text
    number = _value(_COUNTER.sub("", text.translate(_DIGITS)), _GROUPS)
    return text if number is None else f"{number.normalize():f}"


def _value(text: str, groups: tuple[tuple[str, int], ...]) -> Decimal | None:
    if not groups:
        return Decimal(text.replace(",", "")) if _FIGURE.fullmatch(text) else None
    (sign, size), smaller = groups[0], groups[1:]
    before, found, after = text.partition(sign)
    if not found:
        return _value(text, smaller)
    times, rest = _value(before or "1", smaller), _value(after or "0", smaller)
    # In speech 1万5 is 15,000, so a lone digit after a large unit is refused.
    is_clipped = size > 100 and len(after) == 1 and after.isdigit()
    return None if times is None or rest is None or rest >= size or is_clipped else times * size + rest
