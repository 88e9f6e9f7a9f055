"""Checks that a view holds nothing that its seat cannot know, and that sampled hidden cards fit the view."""

import copy
import random
from collections import Counter
from typing import Any

import numpy as np

from montecard.sim.kernel.records import copy_record
from montecard.sim.kernel.streams import Stream, open_stream
from montecard.sim.model.fault import Fault, differing_fields
from montecard.sim.model.position import Position

MOVES_FOLLOWED = 12
MOVES_TRIED = 12


def view_of(position: Position, seat: int) -> Any:
    """The view that `seat` would have if it were to move."""
    state = copy.copy(position.state)
    state.view.seat = seat
    position.game.observe(state, seat)
    return state.view


def determinize(position: Position, shuffler: random.Random) -> Position:
    """A copy of the position whose hidden parts are sampled from the mover's view alone, as search does it."""
    assert position.game.sample
    sampled, rng = copy.copy(position), Stream()
    sampled.state = position.game.recording_state()
    copy_record(sampled.state.view, position.view())
    sampled.state.mover = position.mover
    for stream in (sampled.state.cards, sampled.state.order, rng):
        open_stream(stream, shuffler.getrandbits(63))
    position.game.sample(sampled.state, rng)
    return sampled


def _compare(real: Position, other: Position, check: str, message: str) -> None:
    fields = differing_fields(real.view(), other.view()) or "legal moves" * (real.moves() != other.moves())
    if fields:
        raise Fault(check, message.format(seat=real.mover, fields=fields), "sample" if check == "sampler" else "")


def check_sampler(position: Position, rng: random.Random) -> None:
    """Checks that a determinization gives the mover the same view, has the same cards and can be played on."""
    game = position.game
    if game.sample is None:
        return
    sampled = determinize(position, rng)
    _compare(position, sampled, "sampler", "a sampled world gives seat {seat} another view: it differs in {fields}")
    for _ in range(2):
        if game.all_cards and Counter(game.all_cards(sampled.state)) != Counter(game.all_cards(position.state)):
            raise Fault("sampler", "a sampled world does not hold the same cards as the real one", "sample")
        for _ in range(MOVES_FOLLOWED):
            if sampled.over:
                return
            if not (moves := sampled.moves()):
                raise Fault(
                    "sampler", f"in a sampled world, seat {sampled.mover} comes to have no legal move", "sample"
                )
            sampled.play(rng.choice(moves))


def secret_places(position: Position) -> np.ndarray:
    """A mask of the view's bytes that `observe` changes for the mover."""
    before = position.state.view.raw.copy()
    return position.view().raw != before


def check_nothing_left(position: Position, places: np.ndarray) -> None:
    """Checks that the mover's view does not depend on what `observe` wrote for another seat."""
    wiped = copy.copy(position)
    wiped.state.view.raw[places] = 0
    _compare(position, wiped, "leak", "`observe` leaves another seat's {fields} in the view of seat {seat}")


def check_no_leak(position: Position, rng: random.Random) -> None:
    """Scrambles what the mover cannot know, and checks that the mover's view stays the same.

    Both games then go on while that seat is told the same events, to find a secret that a later move makes public.
    """
    game, seat = position.game, position.mover
    real, twin = copy.copy(position), copy.copy(position)
    for other in range(position.rules.players):
        twin.state.view.seat = other
        game.observe(twin.state, other)
    _compare(real, twin, "leak", "`observe` leaves another seat's {fields} in the view of seat {seat}")
    if game.scramble is None:
        return
    game.scramble(twin.state, seat, rng)
    _compare(real, twin, "leak", "the view of seat {seat} changes with what it cannot know, in: {fields}")

    for _ in range(MOVES_FOLLOWED if game.events else 0):
        move, mover = rng.choice(real.moves()), real.mover
        real.log = []
        real.play(move)
        legal = twin.moves()
        others = [] if mover == seat else rng.sample(legal, len(legal))[:MOVES_TRIED]
        followed = _follow(twin, others + [move] * (move in legal), real, seat)
        if followed is None or real.over:
            return
        twin = followed
        if real.mover == seat:
            message = "the view of seat {seat} shows more than its events have told it, in: {fields}"
            _compare(real, twin, "leak", message)


def _follow(twin: Position, moves: list[int], real: Position, seat: int) -> Position | None:
    """The twin position after the first of `moves` that `seat` cannot tell from the real game's last move."""
    for move in moves:
        after = copy.copy(twin)
        after.log = []
        after.play(move)
        if after.mover == real.mover and after.story(seat) == real.story(seat):
            return after
    return None
