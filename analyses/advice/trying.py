"""Tries some moves of one decision, each in the same worlds and on the same luck. It is given only the seat's view."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np

from montecard.analyses.advice.aims import Aim, outcome_of
from montecard.analyses.advice.stops import KERNEL_ERRORS, why_stopped
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.sim.engine.driver import FINISHED, Workplace
from montecard.sim.engine.match import seat_program
from montecard.sim.engine.moments import Tally, moments_of
from montecard.sim.errors import PlayError
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, address_of, blank, copy_record, nested, record_at, whole
from montecard.sim.kernel.streams import Stream, open_stream, random_bits, subkey
from montecard.sim.model.deals import block_key, open_table_streams
from montecard.sim.model.game import Game
from montecard.strategies.lookahead.rollouts import rollout_of, start_afresh
from montecard.strategies.lookahead.worlds import Chain, mistakes_in, worlds_of

# The worlds of a block come from one chain. Blocks are independent, so the intervals allow for worlds that are not.
WORLDS = 32
# A block's columns. After the moves come the sum of the squares of the first move's outcomes, the count of the others'
# moves, and that of those which were put down to a mistake.
COUNT, FIRST_MOVE = range(2)
SQUARES, WEIGHED, MISTAKES = range(-3, 0)


class Trial(Record):
    work: Workplace = nested(Workplace)
    key: int = whole()
    first_block: int = whole()
    window: int = whole()
    is_score: int = whole()
    step_limit: int = whole()
    culprit: int = whole("the seat that made a bad move")


def _build(game: Game) -> Callable[[int, np.ndarray, np.ndarray, np.ndarray], int]:
    first, another = worlds_of(game).first, worlds_of(game).another
    play_on, outcome = rollout_of(game), outcome_of(game)
    layout, view_layout = game.state, game.view

    @kernel
    def try_world(job: Trial, world: Any, state: Any, moves: np.ndarray, row: np.ndarray, key: int) -> int:
        for place in range(len(moves)):
            copy_record(state, world)
            open_table_streams(state, key)
            for seat in range(world.view.players):
                start_afresh(job.work.seats[seat], subkey(~key, seat))
            status = play_on(state, moves[place], job.work, job.step_limit)
            if status != FINISHED:
                job.culprit = state.mover
                return status
            value = outcome(state, job.work.scores, world.mover, job.is_score)
            row[FIRST_MOVE + place] += value
            row[len(row) + SQUARES] += value * value if place == 0 else 0
        return FINISHED

    def try_moves(job_address: int, views: np.ndarray, moves: np.ndarray, rows: np.ndarray) -> int:
        job, world, state = record_at(Trial, job_address), blank(layout), blank(layout)
        chain, rng = blank(Chain), blank(Stream)
        for place in range(len(rows)):
            row, block, chain.window = rows[place], job.first_block + place, job.window
            open_stream(rng, subkey(job.key, block))
            first(world, record_at(view_layout, views[block % len(views)]), chain, job.work, rng)
            for done in range(WORLDS):
                if done:
                    another(world, chain, job.work, rng)
                row[COUNT] += 1
                row[len(row) + WEIGHED] += chain.weighed
                row[len(row) + MISTAKES] += mistakes_in(chain)
                status = try_world(job, world, state, moves, row, random_bits(rng))
                if status != FINISHED:
                    return status
        return FINISHED

    return try_moves


@functools.lru_cache(maxsize=64)
def _compiled(game: Game) -> Callable[[int, np.ndarray, np.ndarray, np.ndarray], int]:
    from montecard.sim.compiler.graph import compiled

    return compiled(_build(game), checked=not game.built_in)


@dataclass(frozen=True)
class Decision:
    """`views` are ways to fill it in, taken in turn. `window` of the last moves may be weighed."""

    views: tuple[bytes, ...]
    window: int
    number: int = 0


@dataclass(frozen=True)
class TrialTask:
    """The set-up's first player has the view's seat, and the others follow clockwise. Each `stage` has fresh worlds."""

    setup: Setup
    aim: Aim
    decision: Decision
    moves: tuple[int, ...]
    stage: int

    @property
    def key(self) -> str:
        views, decision = sha256(b"".join(self.decision.views)).hexdigest(), self.decision
        return digest(
            ["try", self.setup.key, self.aim.name, views, decision.window, decision.number, self.moves, self.stage]
        )

    @property
    def games_per_block(self) -> int:
        return WORLDS * len(self.moves)

    @property
    def pace(self) -> Hashable:
        return "try", self.setup.pace, self.stage

    @property
    def width(self) -> int:
        return FIRST_MOVE + len(self.moves) - SQUARES

    def __call__(self, first_block: int, blocks: int) -> Tally:
        setup, game, job = self.setup, self.setup.game, Trial()
        if not game.built_in:
            setup.play(0, 0)  # it explains a game that does not compile
        views = [game.view(np.frombuffer(view, np.uint8).copy()) for view in self.decision.views]
        seats = [(views[0].seat + player) % len(setup.players) for player in range(len(setup.players))]
        spaces = [
            seat_program(program, job.work.seats[seat])
            for program, seat in zip(setup.match.programs, seats, strict=True)
        ]
        job.key = subkey(block_key(setup.seed, self.decision.number), self.stage)
        job.first_block, job.window = first_block, self.decision.window
        job.is_score, job.step_limit = self.aim.is_score, game.step_limit
        rows, addresses = np.zeros((blocks, self.width), np.int64), np.array([address_of(view) for view in views])
        try:
            status = _compiled(game)(address_of(job), addresses, np.array(self.moves), rows)
        except KERNEL_ERRORS as error:
            raise PlayError(why_stopped(setup, None, 0, error), 0) from error
        del spaces
        if status != FINISHED:
            raise PlayError(why_stopped(setup, status, seats.index(job.culprit)), 0)
        return {"blocks": moments_of(rows, FIRST_MOVE + len(self.moves))}
