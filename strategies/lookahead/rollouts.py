"""Rollouts: plays a game onward from a given state, for search and for advice."""

import functools
from collections.abc import Callable
from typing import Any

from montecard.sim.engine.driver import BAD_MOVE, ENDLESS, FINISHED, Chair, Workplace
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import zero_bytes
from montecard.sim.kernel.streams import open_stream
from montecard.sim.model.game import Game
from montecard.sim.model.parts import OVER
from montecard.sim.model.programs import call_program


@kernel
def ask_chair(chair: Chair, view: Any) -> int:
    """The move of the policy in one seat."""
    return call_program(chair.address, view, chair.params, chair.memory, chair.rng)


@kernel
def start_afresh(chair: Chair, key: int) -> None:
    """Clears a player's memory, and reseeds its random stream with `key`."""
    zero_bytes(chair.memory, chair.memory_size)
    open_stream(chair.rng, key)


@functools.lru_cache(maxsize=64)
def rollout_of(game: Game) -> Callable[[Any, int, Workplace, int], int]:
    """The kernel `play_on(state, move, work, limit)`: a move, then those of `work.seats`, at most `limit` in all.

    It gives the driver's status. After BAD_MOVE, `state.mover` is the seat that made it.
    """
    observe, apply, is_legal = game.observe, game.apply, game.allows

    @outlined
    def play_on(state: Any, move: int, work: Workplace, limit: int) -> int:
        for _ in range(limit):
            apply(state, move)
            seat = state.mover
            if seat == OVER:
                return FINISHED
            state.view.seat = seat
            observe(state, seat)
            move = ask_chair(work.seats[seat], state.view)
            if not is_legal(state.view, move):
                return BAD_MOVE
        return ENDLESS

    return play_on
