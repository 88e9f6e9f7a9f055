"""Parsing shared by game records and typed positions: `head: text` lines, the header, and seat and card names."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.language import msg, tr, tr_in
from montecard.sim.model.game import Game
from montecard.sim.model.rules import Rules, find_option, read_players, settle_rules
from montecard.sim.notation.japanese import card_name, meaning
from montecard.sim.parsing.files import read_text
from montecard.sim.parsing.values import normalize, read_whole

VERSION = 1
MOST_LINES = 20_000
HIDDEN = ("?", "face down", "unknown", "裏", "裏向き", "裏向きのカード", "不明")
HEADER = ("game", "players", "seat", "rule")

_TITLE = re.compile(r"montecard ?(record|position|棋譜|局面)(?: version)?:? ?(\S*)")
_KINDS = {"棋譜": "record", "局面": "position"}


@dataclass(frozen=True)
class DocumentLine:
    """A line of a record or a position. `head` and `text` are in lower case; with no colon, it is all `head`."""

    number: int
    typed: str
    head: str
    text: str


class _Placed(InputError):
    """An error that already names its line."""

    line = 0


@dataclass
class Document:
    """A record or position file with its header parsed. `seat` is the writer's; errors are reported at `line`."""

    file: str
    kind: str  # "record" or "position"
    lines: list[DocumentLine]
    rules: Rules
    names: list[str]
    seat: int
    line: DocumentLine | None = None

    def read_seat(self, text: str) -> int:
        """The seat that text names: by its number or name, or as it is seen from the writer's."""
        word, players = text.removeprefix("seat").removeprefix("席").strip(), self.rules.players
        if text in self.names:
            return self.names.index(text)
        if word.isdigit():
            return read_whole("seat", word, 0, players - 1)
        offsets = {"me": 0, "i": 0, "you": 0, "left": 1, "right": -1}
        if players % 2 == 0:
            offsets["opposite"] = players // 2
        if (side := meaning("seats", text)) not in offsets:
            raise unknown("seat", text, [*self.names, *map(str, range(players)), "me", "left", "right"])
        return (self.seat + offsets[side]) % players

    @contextmanager
    def blaming(self) -> Iterator[None]:
        try:
            yield
        except _Placed:
            raise
        except InputError as error:
            place = self.file
            if self.line:
                place = tr(
                    "{file}, line {line} ({text})", file=place, line=self.line.number, text=quoted(self.line.typed)
                )
            in_position = self.kind == "position" and error.code == "impossible_record"
            placed = _Placed(f"{place}: {error}", code="impossible_position" if in_position else None)
            placed.line = self.line.number if self.line else 0
            raise placed from None


def impossible(message: str, /, **values: object) -> InputError:
    """The refusal of a line that breaks the game's rules. In a position, `Document.blaming` gives it another code."""
    return InputError(tr(message, **values), code="impossible_record")


def check_count(cards: Sequence[int], count: int) -> None:
    """Refuses a line that names too many cards or too few."""
    if len(cards) != count:
        raise impossible("the line needs {count} cards, and has {given}", count=count, given=len(cards))


def read_items(text: str) -> list[str]:
    """The items of a list, with commas or the like between them."""
    return [item for part in re.split(r"[,;]| and ", text) if (item := part.strip())]


def _squeezed(name: str) -> str:
    return re.sub(r"^(a|an|the) |[\s,_-]", "", normalize(name))


@functools.lru_cache(maxsize=32)
def _spellings(names: tuple[str, ...]) -> dict[str, int]:
    """Maps each name to its index, and also the name with its words reversed, as in "7 chili"."""
    turned = {_squeezed(" ".join(reversed(name.split()))): place for place, name in enumerate(names)}
    return turned | {_squeezed(name): place for place, name in enumerate(names)}


def read_card(text: str, names: Sequence[str], kind: str = "card") -> int:
    """The index in `names` of the card that text names. An unknown name raises an InputError."""
    if (place := _spellings(tuple(names)).get(_squeezed(card_name(text, names)))) is None:
        raise unknown(kind, text, names)
    return place


def is_none(text: str) -> bool:
    """Whether text stands for an empty list."""
    return meaning("words", text) in ("none", "empty", "空")


def with_commas(text: str) -> str:
    """Text with its Japanese commas as English ones."""
    return re.sub(r" ?、 ?", ", ", text).strip()


def read_cards(text: str, names: Sequence[str], kind: str = "card") -> list[int]:
    """The index in `names` of each card in a typed list."""
    return [] if is_none(text) else [read_card(item, names, kind) for item in read_items(text)]


def _lines(text: str) -> Iterator[DocumentLine]:
    for number, typed in enumerate(text.split("\n"), 1):
        typed = " ".join(unicodedata.normalize("NFKC", typed).partition("#")[0].split()).strip(",;、")
        if typed := typed.strip():
            head, _, rest = with_commas(normalize(typed).rstrip(".。")).partition(":")
            yield DocumentLine(number, typed, head.strip(), rest.strip())


def _check_title(line: DocumentLine, kind: str) -> bool:
    if not (title := _TITLE.fullmatch(normalize(line.typed))):
        return False
    if (titled := _KINDS.get(title[1], title[1])) != kind:
        raise refusal("bad_line", "this is another kind of file: give it with --{title}", title=titled)
    if read_whole(tr_in("kind", "version"), title[2] or VERSION, 1, 10**6) > VERSION:
        message = msg("this montecard reads version {version} of the format, and a newer one is needed")
        raise refusal("newer_format", message, version=VERSION)
    return True


def _read_rule(game: Game, line: DocumentLine, rules: dict[str, Any]) -> None:
    name, sign, value = line.typed.partition(":")[2].partition("=")
    if not sign:
        raise refusal("bad_line", 'a rule is written "rule: NAME=VALUE"')
    option = find_option(game, name.strip())
    if option.read(rules.setdefault(option.name, value.strip())) != option.read(value.strip()):
        raise refusal("given_twice", "{name} has already been given another value", name=option.name)


def read_document(game: Game, path: Any, kind: str, players: Any, rules: Mapping[str, Any] | None) -> Document:
    """Reads a "record" or a "position" and settles its header, which must not contradict `players` and `rules`."""
    lines = list(_lines(read_text(path, kind)))
    named = [name for line in lines if meaning("header", line.head) == "players" for name in read_items(line.text)]
    lines = [line if line.head in named else replace(line, head=meaning("header", line.head)) for line in lines]
    if len(lines) > MOST_LINES:
        raise refusal(
            "over_limit", "{path} has more than {most_lines:,} lines, the limit", path=path, most_lines=MOST_LINES
        )
    count = None if players is None else read_players(game, players)
    document = Document(str(path), kind, [], settle_rules(game, count or game.usual_players), [], 0)
    given = {find_option(game, name).name: value for name, value in (rules or {}).items()}
    header: dict[str, DocumentLine] = {}
    with document.blaming():
        for line in lines:
            document.line = line
            if line.head in ("rule", "rules"):
                _read_rule(game, line, given)
            elif line.head in HEADER and header.setdefault(line.head, line) is not line:
                message = msg('"{head}" is already on line {number}')
                raise refusal("given_twice", message, head=line.head, number=header[line.head].number)
            elif line.head not in HEADER and not _check_title(line, kind):
                document.lines.append(line)
        if (entry := header.get("game")) and not game.is_called(entry.text):
            document.line = entry
            raise refusal("wrong_game", "this file is about another game than {name}", name=game.name)
        if entry := header.get("players"):
            document.line, names = entry, read_items(entry.text)
            document.names = names if len(names) > 1 else []
            if len(set(names)) < len(names) or any(name.isdigit() for name in document.names):
                raise refusal("bad_line", "give the number of players, or a different name for each")
            told = read_players(game, len(document.names) or entry.text)
            if count not in (None, told):
                message = msg("the file has {told} players, and the command asks for {count}")
                raise refusal("conflicting_options", message, told=told, count=count)
            count = told
        document.line = None
        document.rules = settle_rules(game, count or game.usual_players, given)
        if entry := header.get("seat"):
            document.line = entry
            document.seat = document.read_seat(entry.text)
        elif "me" in (
            words := document.names if "me" in document.names else [meaning("seats", each) for each in document.names]
        ):
            document.seat = words.index("me")
    document.line = None
    return document
