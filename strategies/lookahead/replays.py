"""Determinizations for a game with zones: a Markov chain (Metropolis) over the guesses that fit a seat's history.

A guess is weighed by replaying it, and asking a model of each other player what it would have done, as in
`determinization`. Moves from before the window, and all moves if there is no model, count as made at random.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

from montecard.sim.engine.driver import Workplace
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import (
    WORD,
    Record,
    Row,
    address_of,
    blank,
    copy_record,
    nested,
    real,
    reals,
    record_at,
    record_type,
    small,
    unwritten,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, mix, random_bits
from montecard.sim.model.deals import open_table_streams
from montecard.sim.model.definition import MOST_STATE_BYTES
from montecard.sim.model.game import Game
from montecard.sim.model.parts import OVER
from montecard.sim.zones.moving import TYPED
from montecard.sim.zones.replaying import beginning_of, case_type, read_evidence, stepper_of
from montecard.sim.zones.sampling import even_dealer_of
from montecard.sim.zones.sight import history_at
from montecard.sim.zones.solving import keep, solver_of, undo
from montecard.strategies.lookahead.chains import MISTAKES, WINDOW, Chain, Determinizer, allowance
from montecard.strategies.lookahead.rollouts import ask_chair, start_afresh

# Changes that are tried before the first world and between two: some, and more for each card that is in doubt.
WARM_UP, WARM_UP_A_CARD, BETWEEN, CARDS_A_CHANGE = 100, 16, 12, 2


class Weights(Record):
    """The weighing of a guess. Its arrays are by move in the window, the latest first."""

    total: float = real("minus the log of the likelihood of all the others' moves")
    costs: Row = reals(WINDOW)
    is_mistake: Row = small(WINDOW)
    keys: Row = wholes(WINDOW, "the model's luck")
    asked: Row = wholes(WINDOW, "a hash of the view, the move and that luck, so that no question is asked twice")


class _Words(Record):
    """A view as plain numbers."""

    words: Row = wholes(MOST_STATE_BYTES // WORD)


def _build_weigher(game: Game) -> Callable[..., None]:
    deal, (look, apply), layout = beginning_of(game)[1], stepper_of(game), game.state
    first_word, last_word = history_at(game, "legal") // WORD, game.view.nbytes // WORD

    @kernel
    def question(view: Any, move: int, key: int) -> int:
        """A hash of all that can differ between two guesses at one decision."""
        words, found = record_at(_Words, address_of(view)).words, mix(key ^ move)
        for place in range(view._past.own_count):
            found += mix(view._past.own[place] + 0)
        for place in range(first_word, last_word):
            found += mix(words[place] ^ mix(place))
        return found

    @outlined
    def weigh(chain: Any, found: Weights, work: Workplace) -> None:
        """Weighs the case's guess, which fits. `found` starts as the last weighing, and has the keys to use."""
        world, case, left, found.total = unwritten(layout), chain.case, chain.others, 0.0
        deal(world, case)
        for step in range(1, case.steps):
            look(world)
            seat, move, count = world.mover, case.guess.moves[step] + 0, world.view._past.legal.size
            left -= seat != case.seat
            if seat != case.seat and left < chain.steps:
                asked = question(world.view, move, found.keys[left])
                if asked != found.asked[left]:
                    start_afresh(work.seats[seat], found.keys[left])
                    is_mistake = count > 1 and ask_chair(work.seats[seat], world.view) != move
                    chain.uses_luck |= work.seats[seat].rng.position != found.keys[left]
                    found.asked[left], found.is_mistake[left] = asked, is_mistake
                    found.costs[left] = -math.log(MISTAKES / count + (0.0 if is_mistake else 1 - MISTAKES))
                found.total += found.costs[left]
            elif seat != case.seat and (chain.window == 0 or case.moves[step] < 0):
                found.total += math.log(count)
            apply(world, move)

    return weigh


@functools.lru_cache(maxsize=64)
def replay_determinizer(game: Game) -> Determinizer:
    """The kernels that sample the determinizations of a game with zones."""
    solve, propose, stir, fits = vars(solver_of(game)).values()
    weigh, deal_evenly, look, layout = _build_weigher(game), even_dealer_of(game), stepper_of(game)[0], game.state
    fields = {"others": whole("their moves so far"), "weights": nested(Weights), "case": nested(case_type(game))}

    @outlined
    def deal_typed(world: Any, chain: Any, work: Workplace, rng: Stream) -> None:
        view = chain.case.view
        deal_evenly(world, view, rng)
        for seat in range(view.seat * view._past.is_choosing):
            world.mover = seat
            look(world)
            start_afresh(work.seats[seat], random_bits(rng))
            move = ask_chair(work.seats[seat], world.view)
            world._ledger.chosen[seat] = move if move in world.view._past.legal else world.view._past.legal[0]
        world.mover = view.seat
        look(world)

    @kernel
    def try_new_luck(chain: Any, found: Weights, work: Workplace, rng: Stream) -> None:
        kept = chain.weights
        copy_record(found, kept)
        for move in range(chain.steps):
            found.keys[move] = random_bits(rng)
        weigh(chain, found, work)
        for move in range(chain.steps):
            if found.costs[move] <= kept.costs[move] + allowance(rng):
                kept.total += found.costs[move] - kept.costs[move]
                kept.costs[move], kept.is_mistake[move] = found.costs[move], found.is_mistake[move]
                kept.keys[move], kept.asked[move] = found.keys[move], found.asked[move]

    @outlined
    def walk(world: Any, chain: Any, work: Workplace, tries: int, rng: Stream) -> None:
        trial, found, case = unwritten(layout), blank(Weights), chain.case
        for done in range(tries):
            if chain.uses_luck and done % BETWEEN == 0:
                try_new_luck(chain, found, work, rng)
            is_kept = fits(trial, case, propose(case, rng) if done + 1 < tries else stir(case, rng))
            if is_kept:
                copy_record(found, chain.weights)
                weigh(chain, found, work)
                is_kept = found.total <= chain.weights.total + allowance(rng)
            if is_kept:
                keep(case)
                copy_record(chain.weights, found)
                copy_record(world, trial)
            else:
                undo(case)
        for move in range(chain.steps):
            chain.is_mistake[move] = chain.weights.is_mistake[move]

    @outlined
    def another(world: Any, chain: Any, work: Workplace, rng: Stream) -> None:
        case = chain.case
        if case.view._past.origin == TYPED:
            deal_typed(world, chain, work, rng)
        else:
            walk(world, chain, work, BETWEEN + case.tokens[case.kept_tokens].loose_count // CARDS_A_CHANGE, rng)
        open_table_streams(world, random_bits(rng))

    @outlined
    def first(world: Any, view: Any, chain: Any, work: Workplace, rng: Stream) -> None:
        case = chain.case
        chain.others = chain.steps = chain.weighed = chain.uses_luck = 0
        if view._past.origin == TYPED:
            copy_record(case.view, view)
        elif read_evidence(case, view) and solve(world, case, rng):
            for step in range(1, case.steps):
                chain.others += case.movers[step] != case.seat
            chain.steps = chain.weighed = min(chain.others, chain.window, WINDOW)
            for move in range(chain.steps):
                chain.weights.keys[move] = random_bits(rng)
            weigh(chain, chain.weights, work)
            doubts = case.tokens[case.kept_tokens].loose_count + case.secret_count
            walk(world, chain, work, WARM_UP + WARM_UP_A_CARD * doubts, rng)
        else:
            world.mover = OVER
            return
        another(world, chain, work, rng)

    return Determinizer(first, another, record_type("ReplayChain", fields, Chain))
