"""Reads the Japanese words of records and positions, which `japanese.toml` lists, as English."""

import functools
import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib import resources

from montecard.sim.errors import unknown, within
from montecard.sim.language import speaking, tr
from montecard.sim.parsing.japanese import as_english, in_digits
from montecard.sim.parsing.values import normalize

BREAK = ","  # among a line's words: the end of an item
LONGEST_WORD = 16

_FOLDING = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)} | {ord(" "): None}
_PIECE = re.compile(r"[a-z]+|[0-9]+|\?|[,;:・]|[^\x00-\x7f「」・]+")
_COUNT = re.compile(r"[0-9]+ ?枚")


def _folded(word: str) -> str:
    return normalize(word).translate(_FOLDING)


@functools.cache
def _table(table: str) -> dict[str, list[str]]:
    """The spellings of each word in a table such as "spicy.keys"."""
    found = tomllib.loads((resources.files(__package__) / "japanese.toml").read_text("utf-8"))
    for name in table.split("."):
        found = found.get(name, {})
    return found


@functools.cache
def _meanings(table: str) -> dict[str, str]:
    return {_folded(spelling): word for word, spellings in _table(table).items() for spelling in spellings}


def meaning(table: str, text: str) -> str:
    """The English word that a table has for Japanese text. Text that it lacks stays as it is."""
    return text if text.isascii() else _meanings(table).get(_folded(text), text)


def numbered(table: str, text: str, words: Sequence[str]) -> str:
    """The English for one of `words` that has a number or a seat before or after it: 列2, 左のボイド."""
    for size in range(min(len(text) - 1, LONGEST_WORD), 0, -1) if not text.isascii() else ():
        for word, rest in ((text[:size], text[size:]), (text[-size:], text[:-size].removesuffix("の"))):
            if not word.isascii() and meaning(table, word) in words:
                return f"{meaning(table, word)} {rest.strip()}"
    return text


@functools.lru_cache(maxsize=32)
def _printed(names: tuple[str, ...]) -> dict[str, str]:
    with speaking("ja"):
        return {_folded(tr(name)): normalize(name) for name in names}


def card_name(text: str, names: Sequence[str]) -> str:
    """The English for a card's Japanese name, either as montecard prints it or word by word: ワサビの7, わさび 7."""
    if text.isascii():
        return text
    if printed := _printed(tuple(names)).get(_folded(text)):
        return printed
    words = [word for name in map(normalize, names) for word in (name.replace(" ", "_"), *name.split())]

    def english(run: re.Match[str]) -> str:
        return " ".join(in_digits(as_english(part, words)) for part in run[0].split("の"))

    return re.sub(r"[^\x00-\x7f]+", english, text)


def _run_words(game: str, run: str, lexicon: Mapping[str, str], parts: Sequence[str]) -> list[str]:
    """Splits unspaced Japanese text by the longest known word at each step, and returns the words in English."""
    words = list[str]()
    while run:
        for size in range(min(len(run), LONGEST_WORD), 0, -1):
            word = lexicon.get(_folded(run[:size]), in_digits(as_english(run[:size], parts)))
            if word.isascii():
                break
        else:
            raise unknown(
                "word", run, [each[0] for word, each in _table(f"{game}.words").items() if word], within(game)
            )
        words, run = [*words, word.replace("_", " ")], run[size:]
    return list(filter(None, words))


def line_words(game: str, text: str, cards: Sequence[str]) -> list[str]:
    """A record line's words in English, in their Japanese order. A card's name or "slot 2" counts as one word."""
    names = set(map(normalize, cards))
    lexicon = {key: name for key, name in _printed(tuple(cards)).items() if not name[-1].isdigit()}
    lexicon |= _meanings("words") | _meanings(f"{game}.words")
    parts = sorted({word for name in names for word in (name.replace(" ", "_"), *name.split())})
    words = list[str]()
    for piece in _PIECE.findall(_COUNT.sub("", text).replace(" and ", BREAK)):
        for word in (
            [BREAK] if piece in ",;:・" else [piece] if piece.isascii() else _run_words(game, piece, lexicon, parts)
        ):
            last = words[-1] if words else ""
            if f"{last} {word}" in (*names, "face down") or (word.isdigit() and last in ("slot", "position", "queue")):
                words[-1] += f" {word}"
            else:
                words.append(word)
    return words


def verb_among(game: str, words: Sequence[str], verbs: Sequence[str]) -> str | None:
    """The verb that a line's words hold, if any. Of several, the game's table says which counts."""
    listed = [*_table(f"{game}.words"), *verbs]
    return next((word for word in listed if word in verbs and word in words), None)


def has_phrases(game: str, text: str) -> bool:
    """Whether text has any Japanese word of the game's records, besides the names of cards."""
    folded = _folded(text)
    return any(spelling in folded for spelling, word in _meanings(f"{game}.words").items() if word not in ("", "with"))
