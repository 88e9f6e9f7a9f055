"""Samples determinizations (worlds): deals of the hidden cards, weighted by the likelihood of the moves seen.

They come from a Markov chain (Metropolis). A state is changed a little by the game's `vary`, its moves are taken back,
and a model of each player is asked what it would have done, with no memory and with random numbers that are part of the
chain. A move that the model would not have made counts as a mistake, which is unlikely but never impossible.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

from montecard.sim.engine.driver import Workplace
from montecard.sim.kernel.bits import count_bits, has_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Row, blank, clear, copy_record
from montecard.sim.kernel.streams import Stream, open_stream, random_bits
from montecard.sim.model.game import Game
from montecard.strategies.lookahead.chains import MISTAKES, WINDOW, Chain, Determinizer, allowance
from montecard.strategies.lookahead.replays import replay_determinizer
from montecard.strategies.lookahead.rollouts import ask_chair, start_afresh

EVERY_SEAT = -1

# Changes that are tried before the first world, and between two. Where each costs more to weigh, fewer lie between.
WARM_UP, WARM_UP_A_MOVE, ASKS_BETWEEN, FEWEST_BETWEEN = 300, 24, 120, 8
NEW_LUCK_EVERY = 4


@kernel
def _never_back(state: Any, step: int) -> tuple[int, int]:
    return -1, 0


def dealer_of(game: Game) -> Callable[[Any, Any, Stream], None]:
    """The kernel `deal(world, view, rng)`, which makes a world by the game's `sample` alone."""
    sample = game.sample
    assert sample

    @outlined
    def deal(world: Any, view: Any, rng: Stream) -> None:
        clear(world)
        copy_record(world.view, view)
        world.mover = view.seat
        open_stream(world.cards, random_bits(rng))
        open_stream(world.order, random_bits(rng))
        sample(world, rng)

    return deal


def _build_weigher(game: Game) -> Callable[..., bool]:
    take_back, observe, legal_moves = game.take_back or _never_back, game.observe, game.legal_moves
    layout, move_list = game.state, game.move_list

    @outlined
    def weigh(world: Any, chain: Chain, keys: Row, seats: int, found: Chain, most: float, work: Workplace) -> bool:
        """Finds who made each move, and the negative log-likelihoods for `seats`. False once they pass `most`."""
        past, moves = blank(layout), blank(move_list).moves
        copy_record(past, world)
        for step in range(chain.window):
            move, alike = take_back(past, step)
            if move < 0:
                break
            seat = past.mover
            chain.seats[step], chain.steps = seat, max(chain.steps, step + 1)
            if seat == world.mover or not has_bit(seats, seat):
                continue
            past.view.seat, chair = seat, work.seats[seat]
            observe(past, seat)
            start_afresh(chair, keys[step])
            found.is_mistake[step] = ask_chair(chair, past.view) != move
            chain.uses_luck |= chair.rng.position != keys[step]
            # Of several cards alike in a hand, the one that the world has at that place is only one.
            odds = 1.0 * alike
            if found.is_mistake[step]:
                odds *= 1 + legal_moves(past.view, moves) * (1 - MISTAKES) / MISTAKES
            found.costs[step] = math.log(odds) if odds > 1 else 0.0
            most -= found.costs[step]
            if most < 0:
                return False
        return True

    return weigh


@kernel
def _keep(chain: Chain, found: Chain, step: int) -> None:
    chain.costs[step], chain.is_mistake[step] = found.costs[step], found.is_mistake[step]


@functools.lru_cache(maxsize=64)
def determinizer_of(game: Game) -> Determinizer:
    """The kernels that sample a game's determinizations."""
    if game.zoning:
        return replay_determinizer(game)
    deal, weigh, layout = dealer_of(game), _build_weigher(game), game.state

    @kernel
    def deal_afresh(world: Any, rng: Stream) -> int:
        view = blank(layout).view
        copy_record(view, world.view)
        deal(world, view, rng)
        return EVERY_SEAT

    vary = game.vary or deal_afresh

    @kernel
    def try_change(world: Any, trial: Any, chain: Chain, found: Chain, work: Workplace, rng: Stream) -> None:
        copy_record(trial, world)
        changed = vary(trial, rng)
        seats, most = changed & chain.weighed_seats, allowance(rng)
        for step in range(chain.steps):
            most += chain.costs[step] if has_bit(seats, chain.seats[step]) else 0.0
        if not seats or weigh(trial, chain, chain.keys, seats, found, most, work):
            copy_record(world, trial)
            for step in range(chain.steps):
                if has_bit(seats, chain.seats[step]):
                    _keep(chain, found, step)

    @kernel
    def try_new_luck(world: Any, chain: Chain, found: Chain, work: Workplace, rng: Stream) -> None:
        for step in range(chain.steps):
            found.keys[step] = random_bits(rng)
        weigh(world, chain, found.keys, EVERY_SEAT, found, math.inf, work)
        for step in range(chain.steps):
            if found.costs[step] <= chain.costs[step] + allowance(rng):
                chain.keys[step] = found.keys[step]
                _keep(chain, found, step)

    @outlined
    def walk(world: Any, chain: Chain, work: Workplace, tries: int, rng: Stream) -> None:
        trial, found = blank(layout), blank(Chain)
        for done in range(tries):
            if chain.uses_luck and done % NEW_LUCK_EVERY == 0:
                try_new_luck(world, chain, found, work, rng)
            try_change(world, trial, chain, found, work, rng)

    @outlined
    def first(world: Any, view: Any, chain: Chain, work: Workplace, rng: Stream) -> None:
        window = min(chain.window, WINDOW)
        clear(chain)
        chain.window = window
        deal(world, view, rng)
        for step in range(window):
            chain.keys[step] = random_bits(rng)
        weigh(world, chain, chain.keys, EVERY_SEAT, chain, math.inf, work)
        for step in range(chain.steps):
            if chain.seats[step] != view.seat:
                chain.weighed, chain.weighed_seats = chain.weighed + 1, chain.weighed_seats | 1 << chain.seats[step]
        if chain.weighed:
            walk(world, chain, work, WARM_UP + WARM_UP_A_MOVE * chain.weighed, rng)

    @outlined
    def another(world: Any, chain: Chain, work: Workplace, rng: Stream) -> None:
        if chain.weighed:
            tries = ASKS_BETWEEN * count_bits(chain.weighed_seats) // chain.weighed
            walk(world, chain, work, max(tries, FEWEST_BETWEEN), rng)
        else:
            deal_afresh(world, rng)

    return Determinizer(first, another)
