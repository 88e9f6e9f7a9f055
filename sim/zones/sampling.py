"""Deals a world for a view of a game with zones: one that fits its history or, for a typed position, an even one.

A typed position has no entries. In their place its view holds a guess at the hidden fields, and then the places of
the cards that nobody named, each with its group: a card is exchanged only with those that can lie where it lies.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Record, Row, address_of, blank, clear, copy_bytes, copy_record, wholes
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.definition import MOST_STATE_BYTES
from montecard.sim.model.game import Game
from montecard.sim.model.parts import OVER
from montecard.sim.zones.moving import GUESSED, TYPED, record_at
from montecard.sim.zones.replaying import case_type, read_evidence
from montecard.sim.zones.sight import history_at
from montecard.sim.zones.solving import keep, solver_of, undo

GROUP = 8  # bits
CHANGES = 200  # after the first world that fits, since the search for it favours some


class _Cards(Record):
    """A state as 16-bit numbers."""

    values: Row = wholes(MOST_STATE_BYTES // 2, bits=16)


def write_guess(game: Game, state: Any, places: Sequence[tuple[int, int]]) -> None:
    """Makes the view of a state a typed one. `places` has the group and the offset of each card that is unknown."""
    past, hidden = state.view._past, state.raw[game.zoning.hidden].view(np.int32)
    listed = [len(places), *(offset // 2 << GROUP | group for group, offset in sorted(places))]
    past.entries[:] = 0
    past.entries[: len(hidden) + len(listed)] = [*hidden.tolist(), *listed]
    past.origin = TYPED


@functools.lru_cache(maxsize=64)
def even_dealer_of(game: Game) -> Callable[[Any, Any, Stream], None]:
    """The kernel `deal_evenly(world, view, rng)`, for a typed view. Those who have chosen already are left to do."""
    hidden_at, size = game.zoning.hidden.start, game.zoning.hidden.stop - game.zoning.hidden.start
    guess_at, own_at = history_at(game, "entries"), game.state.layout["_own"].offset // 4

    @outlined
    def deal_evenly(world: Any, view: Any, rng: Stream) -> None:
        clear(world)
        copy_record(world.view, view)
        copy_bytes(address_of(world) + hidden_at, address_of(view) + guess_at, size)
        cards, places, first = record_at(_Cards, address_of(world)).values, view._past.entries, size // 4 + 1
        for place in range(first, first + places[first - 1]):
            if (places[place] ^ places[first]) & (1 << GROUP) - 1:
                first = place
            one, other = places[place] >> GROUP, places[first + below(rng, place - first + 1)] >> GROUP
            cards[one], cards[other] = cards[other], cards[one]
        clear(world.view._past.entries)
        world.view._past.origin, world.mover, world._ledger.observer = GUESSED, view.seat, view.seat
        world._ledger.everyone, world._ledger.own_at = (1 << view.players) - 1, own_at

    return deal_evenly


def sampler_of(game: Game) -> Callable[[Any, Stream], None]:
    """The kernel `sample`. If no world is found, `state.mover` is OVER."""
    deal_evenly, solver, layout, case_layout = even_dealer_of(game), solver_of(game), game.state, case_type(game)
    solve, propose, stir, fits, observe, any_move = *vars(solver).values(), game.observe, game.any_move

    @kernel
    def sample(state: Any, rng: Stream) -> None:
        case, world, trial, seat = blank(case_layout), blank(layout), blank(layout), state.view.seat
        if state.view._past.origin == TYPED:
            deal_evenly(world, state.view, rng)
            for earlier in range(seat * world.view._past.is_choosing, -1, -1):
                world.mover = seat - earlier
                observe(world, world.mover)
                world._ledger.chosen[world.mover] = any_move(world.view, rng)
        elif read_evidence(case, state.view) and solve(world, case, rng):
            for change in range(CHANGES):
                if fits(trial, case, propose(case, rng) if change + 1 < CHANGES else stir(case, rng)):
                    keep(case)
                    copy_record(world, trial)
                else:
                    undo(case)
        else:
            world.mover = OVER
        copy_record(world.cards, state.cards)
        copy_record(world.order, state.order)
        copy_record(state, world)

    return sample
