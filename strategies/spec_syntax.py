"""Parses a strategy SPEC: `[LABEL=] [uncompiled] NAME-OR-FILE[:FUNCTION] [(NAME=VALUE, ...)] [but RULES]...`"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parsing.values import call_text, normalize
from montecard.strategies.text.tokens import NARROW

LONGEST_BARE_NAME = 1000

_QUOTED = r""""(?:[^"]|"")*"|“[^”]*”|'[^']*'|‘[^’]*’"""
_QUOTED_LABEL = re.compile(rf"\s*({_QUOTED})\s*[=＝]")
_QUOTED_FILE = re.compile(_QUOTED)
_UNCOMPILED = re.compile(r"\s*(uncompiled\s+(?=\S))?", re.IGNORECASE)
_THEN = r"(?=\s*(?:\(|$|but\b))"
_BARE_FILE = re.compile(
    rf'(?:(?!\sbut\s)[^="])+?\.(?:strategy|txt|py|player|crowd)(?=\s*:|{_THEN})|[^\s="(]*[./\\][^\s="(:]*{_THEN}',
    re.IGNORECASE,
)
_NAME = re.compile(r"[\w-]+")
_FUNCTION = re.compile(r"\s*:{1,2}\s*(\w*)")
_BRACKET = re.compile(r'"[^"]*"|[(),]')
_BUT = re.compile(r'"[^"]*"|(\bbut\b)', re.IGNORECASE)
_FORMS = msg('write it as name, name(parameter=value), "name but RULE", file.strategy or file.py:function')


@dataclass(frozen=True)
class Parts:
    """A SPEC, taken apart. `name` is a file's if `is_file`, and `layers` has the text after each `but`."""

    name: str
    is_file: bool
    function: str | None
    uncompiled: bool
    arguments: str
    layers: tuple[str, ...]
    label: str | None = None

    def with_arguments(self, values: Mapping[str, object]) -> "Parts":
        """The same SPEC, with some of the parameters in its brackets set."""
        given = {**split_arguments(self.arguments), **{normalize(name): value for name, value in values.items()}}
        return replace(self, arguments=call_text("", given))

    @property
    def text(self) -> str:
        """The SPEC put together again."""
        start = ("" if self.label is None else f"{label_text(self.label)}=") + "uncompiled " * self.uncompiled
        name = (file_text(self.name) if self.is_file else self.name) + (f":{self.function}" if self.function else "")
        return " but ".join([start + name + self.arguments, *(layer.strip() for layer in self.layers)])


def in_quotes(text: str) -> str:
    """Text in double quotes, with any inside it doubled."""
    return '"' + text.replace('"', '""') + '"'


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if text.startswith('"') else text[1:-1]


def file_text(path: str) -> str:
    """A file's name as it is written in a SPEC, in quotes if it needs them."""
    is_plain = re.fullmatch(r"[\w./\\:~-]+\.(strategy|txt|py|player|crowd)", path) and not re.search(
        r"\.(strategy|txt|py|player|crowd):", path
    )
    return path if is_plain else in_quotes(path)


def label_text(label: str) -> str:
    """A label as it is written in a SPEC, in quotes if it needs them."""
    is_plain = re.fullmatch(r"[\w.-]+( [\w.-]+)*", label) and not _BUT.search(label.translate(NARROW))
    return label if is_plain and len(label) < LONGEST_BARE_NAME else in_quotes(label)


def split_spec(text: str, names: Collection[str]) -> Parts:
    """Takes a whole SPEC apart, its label included. `names` are those of the game's strategies."""
    label, rest = split_label(text, names)
    return replace(split_parts(rest), label=label)


def split_label(text: str, names: Collection[str]) -> tuple[str | None, str]:
    """Splits a SPEC into its label, if any, and the rest. The label ends at the first `=` that a strategy follows."""
    if match := _QUOTED_LABEL.match(text):
        return _unquoted(match[1]), text[match.end() :]
    ends = [match.start() for match in re.finditer("[=＝]", text[:LONGEST_BARE_NAME])]
    for label, rest in [(None, text), *((text[:end].strip(), text[end + 1 :]) for end in ends[:20])]:
        name, bracket, inside = (label or "").translate(NARROW).partition("(")
        if bracket and ")" not in inside and normalize(name) in names:
            break  # as in search(base=expert, which lacks its bracket and is no label for expert
        try:
            parts = split_parts(rest)
        except InputError:
            continue
        if parts.is_file or normalize(parts.name) in names:
            return label, rest
    # There is a mistake. Its message is best if a first `=` counts as a label's only before any bracket or rule.
    if ends and not re.search(r"\(|\sbut\s", text[: ends[0]].translate(NARROW), re.IGNORECASE):
        return text[: ends[0]].strip(), text[ends[0] + 1 :]
    return None, text


def split_parts(text: str) -> Parts:
    """Parses a SPEC that has no label."""
    narrow = text.translate(NARROW)
    prefix = _UNCOMPILED.match(narrow)
    assert prefix
    start = prefix.end()
    in_marks = _QUOTED_FILE.match(text, start)
    file = in_marks or _BARE_FILE.match(narrow, start, start + LONGEST_BARE_NAME)
    head = file or _NAME.match(narrow, start)
    if not head:
        raise refusal("bad_strategy", "cannot read the strategy {text}: {forms}", text=quoted(text), forms=tr(_FORMS))
    name, end = _unquoted(head[0]) if in_marks else text[start : head.end()], head.end()
    if function := _FUNCTION.match(narrow, end) if file else None:
        end = function.end()
    arguments = ""
    if narrow[end:].lstrip().startswith("("):
        marks = _marks(text, narrow.index("(", end))
        arguments, end = text[marks[0] : marks[-1] + 1], marks[-1] + 1
    buts = [match.span() for match in _BUT.finditer(narrow, end) if match[1]]
    starts = [*(but[0] for but in buts), len(text)]
    if stray := text[end : starts[0]].strip():
        raise refusal(
            "bad_strategy",
            "did not expect {stray} after {strip}: {forms}",
            stray=quoted(stray),
            strip=quoted(text[:end].strip()),
            forms=tr(_FORMS),
        )
    layers = tuple(text[but[1] : stop] for but, stop in zip(buts, starts[1:], strict=True))
    return Parts(name, bool(file), function[1] if function else None, bool(prefix[1]), arguments, layers)


def _marks(text: str, start: int) -> list[int]:
    """The places of the bracket at `start`, of the commas directly within it, and of the bracket that closes it."""
    marks, depth = [start], 0
    for match in _BRACKET.finditer(text.translate(NARROW), start):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if depth == 0:
            return [*marks, match.start()]
        if depth == 1 and match[0] == ",":
            marks.append(match.start())
    raise refusal("bad_strategy", 'a ")" is missing in the strategy {strip}', strip=quoted(text.strip()))


def split_arguments(arguments: str) -> dict[str, str]:
    """The parameters in brackets, such as `(a=1, b=2)`, with their names normalized and their values as typed."""
    marks = _marks(arguments, 0) if arguments else []
    given: dict[str, str] = {}
    for item in (arguments[start + 1 : end] for start, end in pairwise(marks)):
        name, *value = re.split("[=＝]", item, maxsplit=1)
        if item.strip() and not value:
            raise refusal(
                "bad_strategy",
                "write each parameter as name=value, and a fraction as 0.5: {arguments} is not so",
                arguments=quoted(arguments),
            )
        if normalize(name) in given:
            raise refusal(
                "bad_strategy",
                "{strip} is given twice in {arguments}",
                strip=quoted(name.strip()),
                arguments=quoted(arguments),
            )
        if value:
            given[normalize(name)] = value[0].strip()
    return given
