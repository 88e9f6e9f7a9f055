"""Reads a study's TOML as people type and save it, and notes the line on which each entry starts."""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import Any

from montecard.sim.errors import quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parsing.files import read_text
from montecard.sim.parsing.values import GROUPED, Pointed

LINE = "\0line"  # a key that no file can hold unescaped

_DOUBLE, _SINGLE = '"“”„＂', "'‘’＇"
_ENDS_VALUE = r"(?=[^\S\n]*(?:[,，、\]］}｝#＃=＝\n]|\Z))"
_PIECES = re.compile(
    rf"""(?P<kept>\"\"\"(?:\\.|[^\\])*?\"{{3,5}}|'''.*?'{{3,5}}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')
    |[{_DOUBLE}]{{3}}(?P<long>.*?)[{_DOUBLE}]{{3}}
    |[{_DOUBLE}](?P<double>[^\n]*?)[{_DOUBLE}]{_ENDS_VALUE}
    |[{_SINGLE}](?P<single>[^\n]*?)[{_SINGLE}]{_ENDS_VALUE}
    |(?P<comment>(?:[#＃]|(?<![^\n])```)[^\n]*)
    |(?P<heading>(?<![^\n])[^\S\n]*[\[［]{{1,2}}(?P<name>[\w.． ]+)[\]］]{{1,2}}(?=[^\S\n]*(?:[#＃\n]|\Z)))
    |(?<![^\n])(?P<key>[\w -]+[=＝][^\S\n]*)(?P<grouped>\d{{1,3}}(?:[,，. '’]\d{{3}})+)(?=[^\S\n]*(?:[#＃\n]|\Z))
    |\n|[^{_DOUBLE}{_SINGLE}#＃\n]+""",
    re.VERBOSE | re.DOTALL,
)
_SIGNS = str.maketrans({"、": ",", "−": "-", "\u200b": None, "\ufeff": None})
_HINTS = {
    "Unescaped": msg("In a file's name, write / for each backslash"),
    "Invalid hex": msg("In a file's name, write / for each backslash"),
    "overwrite": msg("This key is given twice. Is a heading such as [[claim]] missing above it?"),
    "Illegal character": msg("Close the quotes on this line. Text of several lines goes in three quotes"),
    "Expected '='": msg("Write KEY = VALUE, or start a comment with #"),
    "Invalid statement": msg("Write KEY = VALUE, or start a comment with #"),
    "Invalid value": msg('Text goes in quotes, as in game = "NAME"'),
    "Expected newline": msg('Write numbers as 100000 or 0.5, lists in [brackets], and all else in quotes, as in "2:6"'),
}


def _evened(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).lower()


def _tidied(text: str, lists: Collection[str], numbered: bool) -> str:
    """The text with common typing slips mended. Valid TOML keeps its meaning, except for the case of its keys.

    Lines keep their numbers unless `numbered`, which adds a LINE key under each heading.
    """
    line, counted_to = 1, 0

    def tidy(piece: re.Match[str]) -> str:
        nonlocal line, counted_to
        if piece["kept"] or piece["comment"]:
            return piece["kept"] or ""
        if piece["grouped"] and GROUPED.fullmatch(digits := _evened(piece["grouped"])):
            return f'{_evened(piece["key"])}"{digits}"'  # to be read as on the command line
        if piece["long"] is not None:
            return f'"""{piece["long"]}"""'
        if (inner := piece["double"] or piece["single"]) is not None or piece["double"] == "":
            return '"{}"'.format((inner or "").replace("\\", "\\\\").replace('"', '\\"'))
        name = _evened(piece["name"] or "").replace(" ", "")
        if not piece["heading"] or not set(name.split(".")) <= set(lists):
            return _evened(piece[0])
        line, counted_to = line + text.count("\n", counted_to, piece.start()), piece.start()
        return f"[[{name}]]" + f'\n"\\u0000line" = {line}' * numbered

    return _PIECES.sub(tidy, text)


def _fraction(text: str) -> float:
    return Pointed(float(text)) if GROUPED.fullmatch(text) and text.endswith(".000") else float(text)


def read_document(path: Path, lists: Collection[str]) -> dict[str, Any]:
    """Parses a study. Tables under headings made of the words in `lists` come as lists, with their line under LINE."""
    text = read_text(path, "study file")
    try:
        tomllib.loads(_tidied(text, lists, numbered=False))
        return tomllib.loads(_tidied(text, lists, numbered=True), parse_float=_fraction)
    except RecursionError:
        raise refusal("over_limit", "{path}: its brackets are nested too deeply", path=path) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines, found = text.rstrip("\n").split("\n"), re.match(r"line (\d+)", place)
        line = min(int(found[1]), len(lines)) if found else len(lines)
        hint = next((tr(hint) for key, hint in _HINTS.items() if key in cause), "")
        hint = hint and " " + (hint if hint.endswith(("?", "？")) else tr("{sentence}.", sentence=hint))
        raise refusal(
            "bad_toml",
            "{path}, line {line}: cannot read {strip} ({cause}).{hint}",
            path=path,
            line=line,
            strip=quoted(lines[line - 1].strip()),
            cause=cause,
            hint=hint,
        ) from None
