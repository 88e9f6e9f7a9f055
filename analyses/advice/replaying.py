"""Determinizations that fit the play, for a game that cannot undo moves: rejection sampling from the deal on.

Fresh games are dealt. The seat repeats its own moves, and the others play by their strategies, with a few mistakes. A
game is accepted if it shows the seat just what the real one did, at each of its decisions. That is exact, and uses
nothing that the seat did not see, but only a small game matches often enough.
"""

import copy
import functools
import random
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np

from montecard.analyses.advice.aims import KERNEL_ERRORS, why_stopped
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.stats.sampling import BlockSample, play_until_precise
from montecard.sim.engine.driver import BAD_MOVE, Workplace
from montecard.sim.engine.match import seat_program
from montecard.sim.engine.moments import Tally
from montecard.sim.errors import PlayError
from montecard.sim.kernel import records
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import WORD, Record, address_of, blank, copy_record, record_at
from montecard.sim.kernel.streams import Stream, chance, open_stream, random_bits, subkey
from montecard.sim.model.deals import block_key, open_table_streams
from montecard.sim.model.game import Game
from montecard.sim.model.parts import OVER
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules
from montecard.sim.parallel.runner import Runner
from montecard.strategies.lookahead.chains import MISTAKES
from montecard.strategies.lookahead.determinization import dealer_of
from montecard.strategies.lookahead.rollouts import ask_chair, start_afresh

Past = Sequence[tuple[bytes, int]]  # a seat's decisions in order: its view, and its move

DEALS_A_BLOCK, SEARCH_BLOCKS, FEWEST_MATCHES = 1000, (1, 8, 64, 400), 10
SEARCH_STREAM = -1
PROBED_GAMES, PROBED_STEPS, PROBED_DETERMINIZATIONS = 3, 100, 4


class Replay(Record):
    """The job of replaying one seat's decisions in fresh games."""

    work: Workplace = records.nested(Workplace)
    prepared: int = records.whole("the address of the state that each game starts from")
    seat: int = records.whole()
    step_limit: int = records.whole()
    weighed: int = records.whole("the others' moves in the last game")
    mistakes: int = records.whole("those of them that their strategies would not have made")
    culprit: int = records.whole("the seat that made a bad move")


def past_rows(past: Past) -> np.ndarray:
    """A row for each decision: its view as 64-bit integers, and then its move."""
    return np.array([[*np.frombuffer(view, np.int64), move] for view, move in past], np.int64)


def take_places(job: Replay, setup: Setup, seat: int) -> list[Any]:
    """Seats the first player at `seat`, and the others clockwise. The caller must keep the returned buffers alive."""
    job.prepared, job.seat, job.step_limit = address_of(setup.rules.prepared), seat, setup.game.step_limit
    chairs = [job.work.seats[(seat + player) % len(setup.players)] for player in range(len(setup.players))]
    return [seat_program(program, chair) for program, chair in zip(setup.match.programs, chairs, strict=True)]


@functools.lru_cache(maxsize=64)
def replayer_of(game: Game) -> Callable[[Any, Replay, np.ndarray, Stream], int]:
    """The kernel `replay(state, job, past_rows, rng)`: how many of the views a fresh game shows, or -1 on a bad move.

    If it shows them all, it stops at the last one.
    """
    start, observe, apply, is_legal, any_move = game.start, game.observe, game.apply, game.allows, game.any_move
    layout, size = game.state, game.view.nbytes // WORD
    view_words = records.record_type("ViewWords", {"words": records.wholes(size)})

    @kernel
    def shows(view: Any, row: np.ndarray) -> bool:
        words, is_same = record_at(view_words, address_of(view)).words, True
        for place in range(size):
            is_same &= words[place] == row[place]
        return is_same

    @outlined
    def replay(determinization: Any, job: Replay, past: np.ndarray, rng: Stream) -> int:
        copy_record(determinization, record_at(layout, job.prepared))
        open_table_streams(determinization, random_bits(rng))
        for seat in range(determinization.view.players):
            determinization.seating[seat] = seat
            start_afresh(job.work.seats[seat], random_bits(rng))
        start(determinization)
        matched = job.weighed = job.mistakes = 0
        for _ in range(job.step_limit):
            seat = determinization.mover
            if seat == OVER:
                break
            determinization.view.seat = seat
            observe(determinization, seat)
            if seat == job.seat:
                if not shows(determinization.view, past[matched]):
                    break
                move, matched = int(past[matched, size]), matched + 1
                if matched == len(past):
                    break
            else:
                move = meant = ask_chair(job.work.seats[seat], determinization.view)
                if not is_legal(determinization.view, move):
                    job.culprit = seat
                    return -1
                if chance(rng, MISTAKES):
                    move = any_move(determinization.view, rng)
                job.weighed, job.mistakes = job.weighed + 1, job.mistakes + (move != meant)
            apply(determinization, move)
        return matched

    return replay


@functools.lru_cache(maxsize=64)
def _counter(game: Game) -> Callable[..., bool]:
    from montecard.sim.compiler.graph import compiled

    replay, layout = replayer_of(game), game.state

    def count_matches(
        address: int, past: np.ndarray, key: int, first_block: int, blocks: int, counts: np.ndarray
    ) -> bool:
        job, determinization, rng = record_at(Replay, address), blank(layout), blank(Stream)
        for block in range(first_block, first_block + blocks):
            open_stream(rng, subkey(key, block))
            for _ in range(DEALS_A_BLOCK):
                matched = replay(determinization, job, past, rng)
                if matched < 0:
                    return False
                for place in range(matched):
                    counts[place] += 1
        return True

    return compiled(count_matches, checked=True)


@dataclass(frozen=True)
class MatchTask:
    """Counts, for each of a seat's decisions, the fresh games that match the real one up to it."""

    setup: Setup
    seat: int
    past: tuple[tuple[bytes, int], ...]
    games_per_block = DEALS_A_BLOCK

    @property
    def key(self) -> str:
        return digest(["match", self.setup.key, sha256(past_rows(self.past).tobytes()).hexdigest()])

    @property
    def pace(self) -> Hashable:
        return "match", self.setup.pace

    def __call__(self, first_block: int, blocks: int) -> Tally:
        setup, job, counts = self.setup, Replay(), np.zeros(len(self.past), np.int64)
        setup.play(0, 0)  # it explains a game that does not compile
        spaces, key = take_places(job, setup, self.seat), block_key(setup.seed, SEARCH_STREAM)
        try:
            is_done = _counter(setup.game)(address_of(job), past_rows(self.past), key, first_block, blocks, counts)
        except KERNEL_ERRORS as error:
            raise PlayError(why_stopped(setup, None, 0, error), 0) from error
        del spaces
        if not is_done:
            raise PlayError(why_stopped(setup, BAD_MOVE, (job.culprit - self.seat) % len(setup.players)), 0)
        return {"matches": counts.tolist()}


def count_replayable(runner: Runner, setup: Setup, seat: int, past: Past) -> int:
    """The number of a seat's first decisions up to which a fresh game matches the real one often enough."""

    def matched(sample: BlockSample[MatchTask]) -> int:
        return sum(count >= FEWEST_MATCHES for count in sample.tally["matches"])

    def blocks_needed(sample: BlockSample[MatchTask]) -> int:
        return 0 if matched(sample) == len(past) else next((each for each in SEARCH_BLOCKS if each > sample.blocks), 0)

    sample = BlockSample(MatchTask(setup, seat, tuple(past)))
    play_until_precise(runner, {sample: SEARCH_BLOCKS[0]}, blocks_needed)
    if runner.interrupted:
        raise KeyboardInterrupt
    return matched(sample)


def _others_views(game: Game, state: Any, mover: int) -> list[bytes]:
    views, state = [], copy.copy(state)
    for seat in set(range(state.view.players)) - {mover}:
        state.view.seat = seat
        game.observe(state, seat)
        views.append(bytes(state.view))
    return views


def _keeps_secrets(position: Position, rng: Stream) -> bool:
    """Whether the others know something that the mover does not, or cannot tell two of its moves apart."""
    game, mover, seen, afters = position.game, position.mover, set(), []
    for _ in range(PROBED_DETERMINIZATIONS):
        dealer_of(game)(determinization := game.state(), position.view(), rng)
        seen.add(tuple(_others_views(game, determinization, mover)))
    for move in position.moves()[:2]:
        (after := copy.copy(position)).play(move)
        afters += [] if after.over else [_others_views(game, after.state, mover)]
    return len(seen) > 1 or (len(afters) > 1 and any(one == other for one, other in zip(*afters, strict=True)))


def play_can_tell(rules: Rules) -> bool:
    """Whether a seat's moves can reveal any hidden information, judged by a few games of random play."""
    chooser, rng = random.Random(0), Stream()
    for block in range(PROBED_GAMES):
        position = Position(rules.game, rules.players, rules.given, block=block)
        for _ in range(PROBED_STEPS):
            if position.over:
                break
            if _keeps_secrets(position, rng):
                return True
            position.play(chooser.choice(position.moves()))
    return False
