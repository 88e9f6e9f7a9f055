"""Finds hidden information that leaks into a view, by comparing a game with slightly changed copies (twins).

A twin differs from the game in one random draw or one move. A seat whose events are the same in both must have the same
view in both. For games without events, there are two weaker checks.
"""

import copy
import dataclasses
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from montecard.sim.conformance.secrets import view_of
from montecard.sim.kernel.records import Record
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.fault import Fault, differing_fields
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseState
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules

MOVES_COMPARED = 60
TWINS = 12
VALUES_CHANGED = 40
LEAST_MOVES, MOST_MOVES = 3, 6  # with only two, any field that tells them apart could be meant to show the move


class _DrawCounter:
    """Counts the draws from a game's random streams, and changes the outcome of draw number `changed_draw`."""

    def __init__(self) -> None:
        self.draws, self.changed_draw, self.bits, self.is_due = 0, -1, 0, False

    def around(self, step: Callable[..., None]) -> Callable[..., None]:
        counter = self

        class Watched(Stream):
            # A draw moves the position on and then reads it.
            def __setattr__(self, name: str, value: Any) -> None:
                if name == "position":
                    counter.is_due, counter.draws = counter.draws == counter.changed_draw, counter.draws + 1
                super().__setattr__(name, value)

            def __getattribute__(self, name: str) -> Any:
                if name == "position" and counter.is_due:
                    counter.is_due = False
                    return counter.bits
                return super().__getattribute__(name)

        def watched(state: Any, *move: int) -> None:
            state._parts.update(cards=Watched(state.cards.raw), order=Watched(state.order.raw))
            step(state, *move)

        return watched


class _Turn(NamedTuple):
    """A decision, with what each seat has been told since the last one."""

    mover: int
    view: Any
    moves: list[int]
    told: list[list[str]]


def _turns(game: Game, rules: Rules, seed: int, moves: Sequence[int]) -> Iterator[_Turn]:
    position = Position(game, rules.players, rules.given, seed)
    for move in (*moves, -1):
        if position.over:
            return
        told, position.log = [position.story(seat) for seat in range(rules.players)], []
        yield (turn := _Turn(position.mover, position.view(), position.moves(), told))
        if move not in turn.moves:
            return
        position.play(move)


def check_twins(rules: Rules, seed: int, played: Sequence[int], rng: random.Random) -> None:
    """Checks for leaks in game 0 of a seed, whose moves were `played`, by changing one draw or move at a time."""
    draws, moves = _DrawCounter(), list(played[:MOVES_COMPARED])
    game = dataclasses.replace(rules.game, start=draws.around(rules.game.start), apply=draws.around(rules.game.apply))
    real = list(_turns(game, rules, seed, moves))
    for draw in rng.sample(range(draws.draws), min(draws.draws, TWINS)):
        draws.draws, draws.changed_draw, draws.bits = 0, draw, rng.getrandbits(63)
        _compare(real, _turns(game, rules, seed, moves), None, "a draw of the cards")
    draws.changed_draw = -1
    choices = [step for step, turn in enumerate(real[: len(moves)]) if len(turn.moves) > 1]
    for step in rng.sample(choices, min(len(choices), TWINS // 2)):
        other, mover = rng.choice([move for move in real[step].moves if move != moves[step]]), real[step].mover
        twin = _turns(game, rules, seed, [*moves[:step], other, *moves[step + 1 :]])
        _compare(real, twin, mover, f"a move of seat {mover}")


def _compare(real: list[_Turn], twin: Iterator[_Turn], knowing: int | None, secret: str) -> None:
    unaware = set(range(len(real[0].told) if real else 0)) - {knowing}
    for one, other in zip(real, twin, strict=False):
        unaware = {seat for seat in unaware if one.told[seat] == other.told[seat]}
        if not unaware or one.mover != other.mover:
            return
        if one.mover in unaware and (fields := differing_fields(one.view, other.view)):
            raise Fault(
                "leak",
                f"the view of seat {one.mover} changes with {secret} of which no event has told it, in: {fields}. "
                "If that is a secret, keep it out of the view; if the seat may know it, add an event that tells it",
            )


def _numbers(record: Record, path: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Yields the path of each numeric field, however deeply nested, with a writable array of its values."""
    for name, field in record.layout.items():
        if not field.holds_records:
            yield path + name, record.raw[field.offset : field.offset + field.nbytes].view(field.item)
        elif field.length:
            for place, part in enumerate(getattr(record, name)):
                yield from _numbers(part, f"{path}{name}[{place}].")
        else:
            yield from _numbers(getattr(record, name), f"{path}{name}.")


def _seen(position: Position, seat: int) -> np.ndarray:
    return np.concatenate([values for _, values in _numbers(view_of(position, seat))])


def _hidden(position: Position) -> dict[str, np.ndarray]:
    not_hidden = (*BaseState.layout, "view", "metrics", "trace")
    return {name: values for name, values in _numbers(position.state) if name.partition(".")[0] not in not_hidden}


def _label(name: str, values: np.ndarray, place: int) -> str:
    return f"{name}[{place}]" if len(values) > 1 else name


def check_nothing_shared(position: Position, rng: random.Random) -> None:
    """Checks, without events, that no hidden number is copied as it is into the views of two seats."""
    twin, seats = copy.copy(position), range(position.rules.players)
    fields = list(_hidden(twin).items())
    before = [_seen(twin, seat) for seat in seats]
    for name, values in rng.choices(fields, k=VALUES_CHANGED) if fields else ():
        place = rng.randrange(len(values))
        old = values[place]
        if old < 2:  # a 0 or a 1 is matched by too much that only follows from it, such as a count
            continue
        values[place] = old - 1
        with suppress(IndexError, ArithmeticError):  # the changed state may be one that cannot arise
            shown = [seat for seat in seats if ((before[seat] == old) & (_seen(twin, seat) == old - 1)).any()]
            if len(shown) > 1:
                raise Fault(
                    "leak",
                    f"`observe` shows the hidden {_label(name, values, place)} to both seat {shown[0]} and "
                    f"seat {shown[1]}. If both may know it, keep it in the view, or add events that tell them",
                )
        values[place] = old


def _after(position: Position, move: int) -> Position:
    after = copy.copy(position)
    after.play(move)
    return after


def check_move_not_betrayed(position: Position, rng: random.Random) -> None:
    """Checks, without events, that the next seat cannot work out a move that is being kept secret.

    A move counts as secret if it is stored in a hidden field, later play reads it there, and the view does not show it.
    """
    legal = position.moves()
    moves = rng.sample(legal, min(len(legal), MOST_MOVES))
    twins = [_after(position, move) for move in moves]
    seat = twins[0].mover
    if len(moves) < LEAST_MOVES or twins[0].over or seat == position.mover or any(t.mover != seat for t in twins):
        return
    views = np.array([_seen(twin, seat) for twin in twins])
    less_move = np.sort(views - np.array(moves)[:, None], axis=0)
    # A view that holds the move itself, or the highest bid so far, shows it on purpose.
    if len(np.unique(views, axis=0)) < len(moves) or (less_move[1:] == less_move[:-1]).any():
        return
    hidden = [_hidden(twin) for twin in twins]
    for name, values in hidden[0].items():
        offsets = np.array([each[name] for each in hidden]) - np.array(moves)[:, None]
        for place in np.flatnonzero((offsets == offsets[0]).all(0)).tolist():
            if _is_pending(position, moves[0], name, place, hidden[1][name][place], rng):
                raise Fault(
                    "leak",
                    f"the move of seat {position.mover} is kept hidden in {_label(name, values, place)}, and yet the "
                    f"view of seat {seat} gives it away, in: {differing_fields(twins[0].view(), twins[1].view())}. "
                    "If it is a secret, leave the view alone until it is shown; if not, keep the move in the view, or "
                    "add events that tell it",
                )


def _is_pending(position: Position, move: int, name: str, place: int, other: int, rng: random.Random) -> bool:
    """Whether the move overwrites this hidden number (not adds to it), and `other` there would change the game."""
    real, twin = _after(position, move), copy.copy(position)
    _hidden(twin)[name][place] += 1
    with suppress(IndexError, ValueError, ArithmeticError):  # the changed state may be one that cannot arise
        twin.play(move)
    if _hidden(twin)[name][place] != _hidden(real)[name][place] or twin.mover != real.mover:
        return False
    _hidden(twin)[name][place] = other
    try:
        for _ in range(MOVES_COMPARED):
            if real.over or twin.over or differing_fields(real.view(), twin.view()):
                break
            real.play(later := rng.choice(real.moves()))
            twin.play(later)
        else:
            return False
    except (IndexError, ValueError, ArithmeticError):
        return True
    return not (real.over and twin.over and real.scores == twin.scores)
