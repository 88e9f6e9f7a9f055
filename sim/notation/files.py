"""Writes and reads the two kinds of file: the record of a game, and a position."""

import copy
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from montecard.sim.errors import InputError, unknown
from montecard.sim.language import tr
from montecard.sim.model.position import Position
from montecard.sim.notation import Happening, notation_of
from montecard.sim.notation.lines import VERSION, Document, read_items
from montecard.sim.notation.sheet import Sheet
from montecard.sim.notation.walk import END, Choice, RecordEnds, Walk
from montecard.sim.parsing.values import plain, read_whole, written

FILLINGS = 32  # ways in which what a position leaves out is filled in
DEAL = "deal"


def write_record(position: Position, moves: Sequence[int], seat: int | None, luck: tuple[int, int]) -> list[str]:
    """The game that those moves make of a fresh position, dealt by `luck`, its seed and block."""
    game, notation = position.game, notation_of(position.game)
    if seat is not None and not notation:
        raise InputError(
            tr("a record of {name} cannot leave out what a seat did not see: write it without --seat", name=game.name)
        )
    lines = [f"montecard record {VERSION}", f"game: {game.name}", f"players: {position.rules.players}"]
    lines += [f"seat: {seat}"] * (seat is not None)
    lines += [f"rule: {name}={written(value)}" for name, value in position.rules.given.items() if value is not None]
    happenings = list(_happenings(position, moves))
    if notation:
        return [*lines, "", *notation.write(happenings, lambda other: seat in (None, other)), END]
    made = [f"{each.seat}: {game.name_move(each.view, each.move)}" for name, each in happenings if name == "move"]
    return [*lines, "", f"{DEAL}: {luck[0]}, {luck[1]}", *made, END]


def _happenings(position: Position, moves: Sequence[int]) -> Iterator[Happening]:
    told = 0
    for move in (*moves, None):
        yield from ((event.name, fields) for event, fields in position.log[told:] if event.name != "move")
        told = len(position.log)
        if move is not None:
            yield "move", SimpleNamespace(seat=position.mover, move=move, view=position.view())
            position.play(move)


def _follow_by_names(walk: Walk, luck: str) -> None:
    """For a game with no notation of its own: the deal is told by its seed, and each move by its name."""
    if len(numbers := read_items(luck)) != 2:
        raise InputError(
            tr(
                'a record of {name} begins "{deal}: SEED, BLOCK". Let replay --record write one',
                name=walk.game.name,
                deal=DEAL,
            )
        )
    seed, block = (read_whole(DEAL, number, 0, 2**63 - 1) for number in numbers)
    position = Position(walk.game, walk.document.rules.players, walk.document.rules.given, seed, block)
    walk.state = position.state
    while not position.over:
        entry, moves = walk.take(position.mover, ""), position.named_moves()
        known = {" ".join(plain(name).partition("#")[0].split()).rstrip("."): move for name, move in moves.items()}
        if entry.text not in known:
            raise unknown("legal move", entry.text, moves)
        if position.mover == walk.seat:
            walk.note(known[entry.text])
        position.play(known[entry.text])


def _choices_of(document: Document, seat: int) -> list[Choice]:
    document = copy.copy(document)
    with document.blaming():
        if notation := notation_of(document.rules.game):
            walk = Walk(document, seat, notation.verbs, notation.secret_verbs)
            with suppress(RecordEnds):
                notation.follow(walk)
        else:
            deal = document.line = next((line for line in document.lines if line.head == DEAL), None)
            document.lines = [line for line in document.lines if line is not deal]
            walk = Walk(document, seat, (), ())
            with suppress(RecordEnds):
                _follow_by_names(walk, deal.text if deal else "")
        walk.finish()
    return walk.choices


def read_record(document: Document, seat: int) -> list[Choice]:
    """One seat's choices. The record is also checked as each other seat knew it, if it has that seat's cards."""
    dealt = set()
    for line in document.lines:
        if line.text.removeprefix("is ").startswith("dealt"):
            with suppress(InputError):
                dealt.add(document.read_seat(line.head))
    if dealt and seat not in dealt:
        raise InputError(
            tr(
                "{file} does not say what seat {seat} was dealt. Review seat {other}, with --seat",
                file=document.file,
                seat=seat,
                other=min(dealt),
            )
        )
    choices, faults = list[Choice](), []
    for each in sorted(dealt | {seat}):
        try:
            found = _choices_of(document, each)
        except InputError as error:
            faults.append(error)
        else:
            choices = found if each == seat else choices
    if faults:
        raise min(faults, key=lambda error: getattr(error, "line", 0))
    return choices


@dataclass(frozen=True)
class Told:
    """A position. Its `views` differ in what was left out, and `moves_told` of the last moves are not made up."""

    views: list[Any]
    moves_told: int
    assumed: dict[str, str | None]


def read_position(document: Document) -> Told:
    game, views = document.rules.game, []
    if not (notation := notation_of(game)):
        raise InputError(
            tr(
                "only the built-in games have typed positions. In {name}, name one with --action and --when",
                name=game.name,
            )
        )
    with document.blaming():
        sheet = Sheet(document, notation.keys)
        for filling in range(FILLINGS):
            state: Any = copy.copy(document.rules.prepared)
            state.mover = state.view.seat = document.seat
            moves_told = notation.position(sheet, state, random.Random(filling))
            views.append(state.view)
    return Told(views, moves_told, sheet.assumed)
