"""Writes and reads game records, and reads typed positions, filling in what a position leaves out."""

import copy
import random
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from montecard.sim.errors import InputError, refusal, unknown, within
from montecard.sim.language import msg
from montecard.sim.model.position import Position
from montecard.sim.notation import Happening, Notation, notation_of
from montecard.sim.notation.documents import (
    MOST_LINES,
    VERSION,
    Document,
    DocumentLine,
    impossible,
    read_items,
    with_commas,
)
from montecard.sim.notation.japanese import has_phrases, line_words, meaning, numbered, verb_among
from montecard.sim.notation.position_lines import PositionLines
from montecard.sim.notation.record_reader import END, HEADINGS, RecordedChoice, RecordEnds, RecordReader, verb_of
from montecard.sim.parsing.values import format_value, normalize, read_whole

FIRST_ATTEMPTS = 60  # a position is refused if so many guesses at what it leaves out all break a rule
FIRST_FILLINGS, ATTEMPTS_A_FILLING = 8, 8
DRAWN_CASES = 3  # of a key for which the game supposes no values
DEAL = "deal"


def write_record(position: Position, moves: Sequence[int], seat: int | None, rng: tuple[int, int]) -> list[str]:
    """Plays `moves` from a fresh position and returns the record's lines. `rng` is the deal's seed and block."""
    game, notation = position.game, notation_of(position.game)
    if seat is not None and not notation:
        message = msg("a record of {name} cannot leave out what a seat did not see: write it without --seat")
        raise refusal("bad_line", message, name=game.name)
    lines = [f"montecard record {VERSION}", f"game: {game.name}", f"players: {position.rules.players}"]
    lines += [f"seat: {seat}"] * (seat is not None)
    lines += [
        f"rule: {name}={format_value(value)}" for name, value in position.rules.given.items() if value is not None
    ]
    if notation and notation.seat_records and seat is not None:
        return [*lines, "", *notation.seat_records.write(position, moves, seat), END]
    happenings = list(_happenings(position, moves))
    if notation and notation.write:
        return [*lines, "", *notation.write(happenings, lambda other: seat in (None, other)), END]
    made = [f"{each.seat}: {game.name_move(each.view, each.move)}" for name, each in happenings if name == "move"]
    return [*lines, "", f"{DEAL}: {rng[0]}, {rng[1]}", *made, END]


def _happenings(position: Position, moves: Sequence[int]) -> Iterator[Happening]:
    told = 0
    for move in (*moves, None):
        yield from ((event.name, fields) for event, fields in position.log[told:] if event.name != "move")
        told = len(position.log)
        if move is not None:
            yield "move", SimpleNamespace(seat=position.mover, move=move, view=position.view())
            position.play(move)


def _follow_by_names(reader: RecordReader, rng: str) -> None:
    """Replays a record of a game with no notation. Such a record gives the deal by seed and the moves by name."""
    if len(numbers := read_items(rng)) != 2:
        message = msg('a record of {name} begins "{deal}: SEED, BLOCK". Let replay --record write one')
        raise refusal("bad_line", message, name=reader.game.name, deal=DEAL)
    seed, block = (read_whole(DEAL, number, 0, 2**63 - 1) for number in numbers)
    position = Position(reader.game, reader.document.rules.players, reader.document.rules.given, seed, block)
    reader.state = position.state
    while not position.over:
        entry, moves = reader.take(position.mover, ""), position.named_moves()
        known = {
            with_commas(" ".join(normalize(name).partition("#")[0].split()).rstrip(".。")): move
            for name, move in moves.items()
        }
        if entry.text not in known:
            raise unknown("legal move", entry.text, moves)
        if position.mover == reader.seat:
            reader.note(known[entry.text])
        position.play(known[entry.text])


def _choices_of(document: Document, seat: int) -> list[RecordedChoice]:
    document = copy.copy(document)
    with document.blaming():
        if (notation := notation_of(document.rules.game)) and notation.follow:
            reader = RecordReader(document, seat, notation.verbs, notation.secret_verbs)
            with suppress(RecordEnds):
                notation.follow(reader)
        else:
            deal = document.line = next((line for line in document.lines if line.head == DEAL), None)
            document.lines = [line for line in document.lines if line is not deal]
            reader = RecordReader(document, seat, (), ())
            with suppress(RecordEnds):
                _follow_by_names(reader, deal.text if deal else "")
        reader.finish()
    return reader.choices


def _in_english(document: Document, line: DocumentLine) -> DocumentLine:
    game, head, text = document.rules.game, line.head, line.text
    notation, first = notation_of(game), text.removeprefix("is ").partition(" ")[0]
    if head not in document.names:
        head = numbered("headings", meaning("headings", head), HEADINGS)
        if notation and (word := meaning(f"{game.name}.words", head)) in notation.verbs:
            head = word
    if (
        not (notation and notation.reword)
        or text.isascii()
        or head in notation.verbs
        or head.partition(" ")[0] in HEADINGS
    ):
        return replace(line, head=head)
    if verb := verb_of(first, notation.verbs):
        if not has_phrases(game.name, text):
            return line
        text = f"{verb} {text.partition(first)[2]}"
    words = line_words(game.name, text, notation.cards)
    if not (verb := verb_among(game.name, words, notation.verbs)):
        raise unknown("word", text, notation.verbs, within(game.name))
    return replace(line, text=notation.reword(verb, words))


def read_record(document: Document, seat: int) -> list[RecordedChoice]:
    """The choices of one seat in a record. The record is also checked for each other seat whose deal it gives."""
    document, dealt, lines, notation = copy.copy(document), set(), [], notation_of(document.rules.game)
    if notation and notation.seat_records and not any(line.head == DEAL for line in document.lines):
        return notation.seat_records.read(document, seat)
    with document.blaming():
        for line in document.lines:
            document.line = line
            lines.append(_in_english(document, line))
    document.lines, document.line = lines, None
    for line in document.lines:
        if line.text.removeprefix("is ").startswith("dealt"):
            with suppress(InputError):
                dealt.add(document.read_seat(line.head))
    if dealt and seat not in dealt:
        message = msg("{file} does not say what seat {seat} was dealt. Review seat {other}, with --seat")
        raise impossible(message, file=document.file, seat=seat, other=min(dealt))
    choices, faults = list[RecordedChoice](), []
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


class Filling(NamedTuple):
    """One completion of a typed position: a view with guesses for the gaps. Its last `moves_told` moves are real."""

    view: Any
    moves_told: int
    assumed: dict[str, str | None]
    supposed: dict[str, list[str]]


@dataclass(frozen=True)
class Told:
    """A position as it was typed. `views` are its first few completions, which tell it from other positions."""

    sheet: PositionLines
    notation: Notation
    views: Sequence[Any] = ()

    def _attempt(self, number: int) -> Filling:
        sheet, state = copy.copy(self.sheet), cast(Any, copy.copy(self.sheet.document.rules.prepared))
        sheet.document, sheet.assumed, sheet.supposed = copy.copy(sheet.document), {}, {}
        state.mover = state.view.seat = sheet.seat
        with sheet.document.blaming():
            moves_told = self.notation.position(sheet, state, random.Random(number))
        return Filling(state.view, moves_told, sheet.assumed, sheet.supposed)

    def fillings(self, count: int) -> list[Filling]:
        """Up to `count` completions, all with the same legal moves. Guesses that contradict the text are dropped."""
        game, errors = self.sheet.document.rules.game, list[InputError]()
        found, moves = defaultdict[frozenset[int], list[Filling]](list), game.move_list().moves
        for number in range(max(ATTEMPTS_A_FILLING * count, FIRST_ATTEMPTS)):
            try:
                filling = self._attempt(number)
            except InputError as error:
                errors.append(error)
                if not found and len(errors) == FIRST_ATTEMPTS:
                    texts = list(map(str, errors))
                    raise errors[texts.index(statistics.mode(texts))] from None
                continue
            (alike := found[frozenset(moves[: game.legal_moves(filling.view, moves)])]).append(filling)
            if len(alike) == count or set(filling.assumed) <= {"decide"}:
                break
        return max(found.values(), key=len)

    def with_line(self, key: str, text: str) -> "Told":
        return Told(self.sheet.with_line(key, text), self.notation)


class Reached(Told):
    """A position that was given as the moves so far, and so leaves nothing out."""

    def fillings(self, count: int) -> list[Filling]:
        return [Filling(self.views[0], MOST_LINES, {}, {})]


def assumed_in(fillings: Sequence[Filling]) -> dict[str, str | None]:
    """Maps each key that was filled in to its value as typed text, or to None if the fillings have no one value."""
    keys = dict.fromkeys(key for filling in fillings for key in filling.assumed)
    values = {key: {filling.assumed.get(key) for filling in fillings} for key in keys}
    return {key: each.pop() if len(each) == 1 else None for key, each in values.items()}


def missing_lines(fillings: Sequence[Filling]) -> Iterator[tuple[str, str]]:
    """Yields (key, value) for plausible lines that the position left out and whose guessed values vary."""
    for key, fixed in assumed_in(fillings).items():
        if fixed is None and all(key in filling.assumed for filling in fillings):
            drawn = [value for value in dict.fromkeys(filling.assumed[key] for filling in fillings) if value]
            yield from ((key, value) for value in dict.fromkeys(fillings[0].supposed.get(key) or drawn[:DRAWN_CASES]))


def read_position(document: Document) -> Told:
    """Reads a typed position, and checks that some way of filling in what it leaves out is legal."""
    game = document.rules.game
    if not (notation := notation_of(game)):
        message = msg("a typed position needs a game with zones. In {name}, name one with --action and --when")
        raise refusal("game_lacks_part", message, name=game.name)
    if notation.seat_records and (view := notation.seat_records.reach(copy.copy(document))) is not None:
        return Reached(PositionLines(replace(document, lines=[]), ()), notation, [view])
    with document.blaming():
        told = Told(PositionLines(document, notation.keys), notation)
    return replace(told, views=[filling.view for filling in told.fillings(FIRST_FILLINGS)])
