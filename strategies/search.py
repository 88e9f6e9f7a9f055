"""`search`: information-set Monte Carlo, for any game with a sampler.

At each decision it samples worlds (deals of the hidden cards) that fit its view and the others' play, and tries each
candidate move in the same worlds. Another strategy, its base, plays them out in every seat. The weaker half of the
candidates drops out after each round (sequential halving: Karnin, Koren and Somekh, 2013). The base's own move always
stays in, and is kept unless another is clearly better in two separate tests: a game has so many decisions that one test
alone lets too many worse moves through.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from montecard.sim.engine.driver import BAD_MOVE, Workplace
from montecard.sim.errors import refusal
from montecard.sim.kernel.bits import count_bits, has_bit, highest_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import (
    Record,
    RecordField,
    Row,
    address_of,
    blank,
    copy_record,
    many,
    nested,
    real,
    record_type,
    whole,
)
from montecard.sim.kernel.streams import Stream, below, random_bits, subkey
from montecard.sim.model.deals import open_table_streams
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS, OVER
from montecard.sim.model.programs import FAILED, CompiledPolicy, Link, Nothing, ask, base_memory, copy_memory, layered
from montecard.sim.parsing.values import format_value
from montecard.strategies.contract import (
    Policy,
    PolicyWrapper,
    Strategy,
    param,
    settle_params,
    strategy_program,
    versioned,
)
from montecard.strategies.learned.playing import expected_win
from montecard.strategies.learned.policy import ToTrain, Trained
from montecard.strategies.lookahead.chains import WINDOW
from montecard.strategies.lookahead.determinization import determinizer_of
from montecard.strategies.lookahead.rollouts import ask_chair, rollout_of, start_afresh

SEARCH_VERSION = 2
SEARCH_DOC = (
    "plays each move out in worlds that fit its view, with `base` (a strategy, `random` by default) in all seats"
)
MOST_CANDIDATES = 64
MOST_NESTED = 3  # each search within another multiplies the time and the memory
CONFIRMING_CHAINS = 4  # each of as many worlds as the first duel had
LEARNED_HORIZON = 12
OWN_MEMORY = MAX_PLAYERS  # the base's memory of the real game; those before it are for the seats of a rollout


class SearchParams(Record):
    """The parameters that users give to `search`."""

    rollouts: int = param(100, 1, 1_000_000, "games played out for each decision")
    horizon: int = param(
        0, 0, 1_000_000, "decisions after which a rollout stops and is scored; 0 leaves it to the game"
    )
    caution: float = param(1.5, 0, 100, "standard errors by which a move must beat the base's; not used with `random`")
    win_bonus: float = param(10.0, 0, 1e6, "what a win is worth, in points of lead over the other seats")
    recall: int = param(WINDOW, 0, WINDOW, "the last moves that weigh a world, up to `rollouts`; not with `random`")


class CompiledParams(SearchParams):
    """The compiled parameters of `search`: the user's, and the links to its base."""

    is_learned: int = whole("1 if the base knows its own chance of winning")
    base: Link = nested(Link)
    counted: Link = nested(Link)  # the base again, for the real game: only there do its rules' firings count


SEARCH_PARAMS = SearchParams.layout


class CandidateMove(Record):
    """A move that is being tried, with the sums of its gains."""

    move: int = whole()
    gain: float = real("summed over worlds: its value less that of the base's move")
    gain_squared: float = real()


class Halving(Record):
    """The moves that are still in the running. The first is the base's own."""

    alive: int = whole()
    worlds: int = whole()
    candidates: Any = many(CandidateMove, MOST_CANDIDATES)


@kernel
def _enter(halving: Halving, moves: Row, count: int, base_move: int, most: int, rng: Stream) -> None:
    """Sets the candidates: the base's move, and then others in random order, up to `most` in all."""
    halving.candidates[0].move, halving.alive = base_move, 1
    for drawn in range(count):
        pick = drawn + below(rng, count - drawn)
        move, moves[pick] = moves[pick], moves[drawn]
        if move != base_move and halving.alive < most:
            halving.candidates[halving.alive].move = move
            halving.alive += 1


@outlined
def _rank(halving: Halving) -> None:
    """Sorts the candidates other than the base's move, best first."""
    spare = blank(CandidateMove)
    for done in range(2, halving.alive):
        copy_record(spare, halving.candidates[done])
        place = done
        while place > 1 and halving.candidates[place - 1].gain < spare.gain:
            copy_record(halving.candidates[place], halving.candidates[place - 1])
            place -= 1
        copy_record(halving.candidates[place], spare)


@kernel
def _start_afresh(halving: Halving) -> None:
    """Resets the leading candidate's sums, so that its test against the base's move has no selection bias."""
    halving.worlds, halving.candidates[1].gain, halving.candidates[1].gain_squared = 0, 0.0, 0.0


@kernel
def _is_clearly_better(best: CandidateMove, worlds: int, caution: float) -> bool:
    if worlds == 0:
        return False
    spread = max(best.gain_squared - best.gain * best.gain / worlds, 0.0) * worlds / max(worlds - 1, 1)
    return best.gain > caution * math.sqrt(spread)


@kernel
def _seat_base(work: Workplace, base: Link, memory: Record, players: int) -> None:
    for seat in range(players):
        chair = work.seats[seat]
        chair.address, chair.params = base.address, address_of(base) + base.params_offset
        chair.memory, chair.memory_size = base_memory(base, memory, seat), base.memory_size


def _build_judge(game: Game) -> Callable[[Any, int, CompiledParams, Workplace], float]:
    observe, apply, is_legal = game.observe, game.apply, game.allows

    @outlined
    def judge(state: Any, me: int, params: CompiledParams, work: Workplace) -> float:
        """Plays until seat `me` has a real choice, and returns the network's value; -1 if over, NaN on failure."""
        while state.mover != OVER:
            seat = state.view.seat = state.mover
            observe(state, seat)
            move = ask_chair(work.seats[seat], state.view)
            if not is_legal(state.view, move):
                return math.nan
            if seat == me and expected_win(params.base) >= 0:
                return expected_win(params.base)
            apply(state, move)
        return -1.0

    return judge


def _build_lead(game: Game) -> Callable[[Row, int, int], float]:
    add_up, captain = game.sides.add_up, game.sides.captain

    @kernel
    def lead_of(scores: Row, me: int, players: int) -> float:
        """A team's mean lead over the seats that play against it. With none, its score stands for the lead."""
        totals, rivals, lead = blank(Workplace).scores, 0, 0.0
        add_up(players, scores, totals)
        for seat in range(players):
            rivals += captain[seat] != captain[me]
        for seat in range(players):
            lead += (totals[me] - totals[seat]) / max(rivals, 1)
        return lead if rivals else totals[me] / players

    return lead_of


def _build_rollout(game: Game) -> Callable[..., float]:
    play_on, score, winning_seats = rollout_of(game), game.score, game.winning_seats
    layout, sign, judge = game.state, game.score_sign, _build_judge(game)
    lead_of, captains = _build_lead(game), game.sides.captains

    @outlined
    def play_out(world: Any, move: int, params: CompiledParams, memory: Record, scratch: Any, key: int) -> float:
        """What a move is worth to the mover in one world; NaN if the base failed."""
        state, work, me, players = blank(layout), scratch.work, world.mover, world.view.players
        copy_record(state, world)
        if scratch.chain.weighed:  # one world of a chain has the streams of the last
            open_table_streams(state, ~key)
        for seat in range(players):
            start_afresh(work.seats[seat], subkey(key, seat))
        copy_memory(params.base, memory, me, OWN_MEMORY)
        if play_on(state, move, work, params.horizon) == BAD_MOVE:
            return math.nan

        expected = judge(state, me, params, work) if params.is_learned else -1.0
        if expected != -1:
            return expected

        score(state, work.scores)
        value = sign * lead_of(work.scores, me, players)
        if state.mover == OVER:
            winners = winning_seats(state, work.scores)
            share = has_bit(winners, me) / max(count_bits(winners & captains), 1)
            value = share if params.is_learned else value + params.win_bonus * share
        return value

    return play_out


@functools.lru_cache(maxsize=64)
def _strategy(game: Game) -> Strategy:
    first, another, play_out = determinizer_of(game).first, determinizer_of(game).another, _build_rollout(game)
    legal_moves, is_legal, layout, move_list = game.legal_moves, game.allows, game.state, game.move_list
    # The seats of its rollouts, and its chain of determinizations.
    workings = record_type("SearchScratch", {"work": nested(Workplace), "chain": nested(determinizer_of(game).chain)})

    @outlined
    def try_worlds(
        view: Any,
        world: Any,
        count: int,
        halving: Halving,
        params: CompiledParams,
        memory: Record,
        scratch: Any,
        rng: Stream,
    ) -> bool:
        """Rolls out each candidate in `count` worlds, from a new chain if `world.mover` is OVER. False on failure."""
        for _ in range(count):
            if world.mover == OVER:
                scratch.chain.window = params.recall
                first(world, view, scratch.chain, scratch.work, rng)
                if world.mover == OVER:  # with no world, no move gains on the base's
                    return True
            else:
                another(world, scratch.chain, scratch.work, rng)
            key, usual = random_bits(rng), 0.0
            for place in range(halving.alive):
                candidate = halving.candidates[place]
                value = play_out(world, candidate.move, params, memory, scratch, key)
                if math.isnan(value):
                    return False
                if place == 0:
                    usual = value
                candidate.gain += value - usual
                candidate.gain_squared += (value - usual) * (value - usual)
            halving.worlds += 1
        return True

    def search(view: Any, params: CompiledParams, memory: Record, rng: Stream) -> int:
        base_move = ask(params.counted, view, memory, OWN_MEMORY, rng)
        if not is_legal(view, base_move):
            return FAILED
        moves, halving, left = blank(move_list).moves, blank(Halving), params.rollouts
        world, scratch, count, best = blank(layout), blank(workings), 0, halving.candidates[1]
        world.mover = OVER
        _seat_base(scratch.work, params.base, memory, view.players)
        _enter(halving, moves, legal_moves(view, moves), base_move, min(max(left // 3, 2), MOST_CANDIDATES), rng)
        while halving.alive > 1 and left >= halving.alive:
            if halving.alive == 2 and params.caution > 0:
                _start_afresh(halving)
            rounds_left = highest_bit(halving.alive - 2) + 2 if halving.alive > 2 else 1
            share = left if rounds_left == 1 else left // (rounds_left + 1)  # the duel gets two shares
            count = max(share // halving.alive, 1)
            if not try_worlds(view, world, count, halving, params, memory, scratch, rng):
                return FAILED
            left -= count * halving.alive
            _rank(halving)
            halving.alive = 1 + halving.alive // 2
        if params.caution > 0 and _is_clearly_better(best, halving.worlds, params.caution):
            _start_afresh(halving)
            for _ in range(CONFIRMING_CHAINS):
                halving.alive, world.mover = 2, OVER
                if not try_worlds(view, world, count, halving, params, memory, scratch, rng):
                    return FAILED
        return best.move if _is_clearly_better(best, halving.worlds, params.caution) else base_move

    return Strategy("search", SEARCH_DOC, search, CompiledParams, Nothing)


@dataclass(frozen=True)
class SearchPolicy(PolicyWrapper):
    """The `search` strategy, laid over the base that plays its rollouts."""

    base: Policy
    values: Mapping[str, float]
    given: tuple[str, ...]

    @property
    def spec(self) -> str:
        arguments = [f"{name}={format_value(self.values[name])}" for name in self.given]
        arguments += [] if self.base.spec == "random" else [f"base={self.base.spec}"]
        return f"search({', '.join(arguments)})" if arguments else "search"

    @property
    def identity(self) -> Any:
        return versioned("search", SEARCH_VERSION) | {"params": dict(self.values), "base": self.base.identity}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return SEARCH_PARAMS

    def places(self, game: Game) -> Mapping[str, Sequence[int]]:
        """The offsets of the parameters that may be drawn: all but those that compiling sets from the base."""
        settled = ["recall"] + ["horizon"] * (not self.values["horizon"]) + ["caution"] * (self.base.spec == "random")
        return {name: at for name, at in super().places(game).items() if name not in settled}

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        values = {**self.values, "recall": min(self.values["recall"], self.values["rollouts"])}
        if self.base.spec == "random":  # its move deserves no trust, and its long rollouts may say nothing
            values |= {"caution": 0, "recall": 0, "horizon": values["horizon"] or game.horizon}
        if isinstance(self.base, Trained | ToTrain):
            values |= {"is_learned": 1, "horizon": values["horizon"] or LEARNED_HORIZON}
        values["horizon"] = values["horizon"] or game.step_limit
        own = strategy_program(game, _strategy(game), values)
        own = layered(
            own, CompiledParams.layout["counted"].offset, base, memories=0
        )  # so that both links share the memories
        return layered(own, CompiledParams.layout["base"].offset, replace(base, counters={}), OWN_MEMORY + 1)


def search_policy(game: Game, base: Policy, given: Mapping[str, Any]) -> Policy:
    """`search` over a base, with the given parameters, checked."""
    if game.sample is None:
        raise refusal(
            "game_lacks_part",
            "search needs a sampler, and {game} has none: give its Game a `sample` kernel",
            game=game.name,
        )
    if sum(isinstance(layer, SearchPolicy) for layer in base.layers()) == MOST_NESTED:
        raise refusal(
            "over_limit",
            "more than {most_nested} searches lie within one another, which is the limit",
            most_nested=MOST_NESTED,
        )
    values, named = settle_params("search", SEARCH_PARAMS, given), {word.casefold() for word in given}
    return SearchPolicy(base, values, tuple(name for name in values if name in named))
