"""Finds leaks by what a game's events tell each seat.

A twin of a game differs from it in one random draw or one move. A seat that has been told the same in both must see the
same in both.
"""

import copy
import dataclasses
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from montecard.sim.kernel.records import Record
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.fault import Fault, differing_fields
from montecard.sim.model.game import BaseState, Game
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules

MOVES_COMPARED = 60
TWINS = 12
VALUES_CHANGED = 40


class _Luck:
    """Counts the draws from a game's streams, and gives other bits for one of them."""

    def __init__(self) -> None:
        self.draws, self.changed_draw, self.bits, self.is_due = 0, -1, 0, False

    def around(self, step: Callable[..., None]) -> Callable[..., None]:
        luck = self

        class Watched(Stream):
            # A draw moves the position on and then reads it.
            def __setattr__(self, name: str, value: Any) -> None:
                if name == "position":
                    luck.is_due, luck.draws = luck.draws == luck.changed_draw, luck.draws + 1
                super().__setattr__(name, value)

            def __getattribute__(self, name: str) -> Any:
                if name == "position" and luck.is_due:
                    luck.is_due = False
                    return luck.bits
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


def check_twins(rules: Rules, seed: int, played: Sequence[int], luck: random.Random) -> None:
    """`played` are the moves of game 0 of that seed."""
    draws, moves = _Luck(), list(played[:MOVES_COMPARED])
    game = dataclasses.replace(rules.game, start=draws.around(rules.game.start), apply=draws.around(rules.game.apply))
    real = list(_turns(game, rules, seed, moves))
    for draw in luck.sample(range(draws.draws), min(draws.draws, TWINS)):
        draws.draws, draws.changed_draw, draws.bits = 0, draw, luck.getrandbits(63)
        _compare(real, _turns(game, rules, seed, moves), None, "a draw of the cards")
    draws.changed_draw = -1
    choices = [step for step, turn in enumerate(real[: len(moves)]) if len(turn.moves) > 1]
    for step in luck.sample(choices, min(len(choices), TWINS // 2)):
        other, mover = luck.choice([move for move in real[step].moves if move != moves[step]]), real[step].mover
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
    """Each field of numbers, however deep, as an array that can be written to."""
    for name, field in record.layout.items():
        if not field.holds_records:
            yield path + name, record.raw[field.offset : field.offset + field.nbytes].view(field.item)
        else:
            for part in getattr(record, name) if field.length else [getattr(record, name)]:
                yield from _numbers(part, f"{path}{name}.")


def _seen(position: Position, seat: int) -> np.ndarray:
    state = copy.copy(position.state)
    state.view.seat = seat
    position.game.observe(state, seat)
    return np.concatenate([values for _, values in _numbers(state.view)])


def check_nothing_shared(position: Position, luck: random.Random) -> None:
    """For a game with no events either: no hidden number may be copied, as it is, into the views of two seats."""
    twin, seats = copy.copy(position), range(position.rules.players)
    not_hidden = (*BaseState.layout, "view", "metrics", "trace")
    fields = [(name, values) for name, values in _numbers(twin.state) if name.partition(".")[0] not in not_hidden]
    before = [_seen(twin, seat) for seat in seats]
    for name, values in luck.choices(fields, k=VALUES_CHANGED) if fields else ():
        place = luck.randrange(len(values))
        old = values[place]
        if old < 2:  # a 0 or a 1 is matched by too much that only follows from it, such as a count
            continue
        values[place] = old - 1
        with suppress(IndexError, ArithmeticError):  # the changed state may be one that cannot arise
            shown = [seat for seat in seats if ((before[seat] == old) & (_seen(twin, seat) == old - 1)).any()]
            if len(shown) > 1:
                raise Fault(
                    "leak",
                    f"`observe` shows the hidden {name}{f'[{place}]' * (len(values) > 1)} to both seat {shown[0]} and "
                    f"seat {shown[1]}. If both may know it, keep it in the view, or add events that tell them",
                )
        values[place] = old
