"""Rolls out some moves of one decision, each in the same determinizations and on the same random numbers."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import astuple, dataclass
from hashlib import sha256
from typing import Any

import numpy as np

from montecard.analyses.advice.aims import KERNEL_ERRORS, Aim, no_world, outcome_of, why_stopped
from montecard.analyses.advice.replaying import Replay, past_rows, replayer_of, take_places
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.stats.blocks import WHOLE_WIN
from montecard.sim.engine.driver import BAD_MOVE, ENDLESS, FINISHED
from montecard.sim.engine.moments import Tally, add_to, moments_of
from montecard.sim.errors import PlayError
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import WORD, Record, Row, address_of, blank, copy_record, record_at, whole, wholes
from montecard.sim.kernel.streams import Stream, open_stream, random_bits, subkey
from montecard.sim.model.deals import block_key, open_table_streams
from montecard.sim.model.game import Game
from montecard.sim.model.parts import OVER
from montecard.strategies.lookahead.chains import Chain, mistakes_in
from montecard.strategies.lookahead.determinization import determinizer_of
from montecard.strategies.lookahead.rollouts import ask_chair, rollout_of, start_afresh

# Blocks are independent, so the intervals allow for the determinizations within one that are not. Those come from one
# chain, or from one for each of several fillings of a position.
DETERMINIZATIONS, FILLINGS_A_BLOCK = 32, 4
MOST_DEALS = 2000  # if so many fresh games bring no new one that fits the play, the last one serves again
# A block's columns. After the moves come the sum of the squares of the first move's outcomes, the count of the others'
# moves, and that of those which were put down to a mistake.
COUNT, FIRST_MOVE = range(2)
SQUARES, WEIGHED, MISTAKES = range(-3, 0)
NO_WORLD = -1  # a status, beside the driver's
FINAL_STAGE, SURVEY_STAGE = 0, -1  # the rounds before the final count from 1

# A horizon's weights are whole numbers, and its chances come from a table, so that all processors agree.
WEIGHT_BITS, LOGIT_STEPS, MOST_STEPS = 16, 256, 2048
_WINS = np.rint(WHOLE_WIN / (1 + np.exp(np.arange(MOST_STEPS, -MOST_STEPS - 1, -1) / LOGIT_STEPS))).astype(np.int64)
MOST_LEGS = 8


@dataclass(frozen=True)
class Horizon:
    """Stops a rollout after so many `decisions`, and gives it the share of the win that its leads promise.

    `weights` are for a constant and a `Standing`'s leads, in a logistic regression. With none, a survey plays on,
    and notes both. `error` is the standard error of the fitted level.
    """

    decisions: int
    weights: tuple[int, ...] = ()
    error: float = 0.0


class Standing(Record):
    """How a rollout stood at its horizon and, in a survey, how it went on."""

    over_best: int = whole("the seat's lead over the best of the others")
    over_all: int = whole("the sum of its leads over each of them")
    legs: int = whole("how many horizons it passed")
    outcome: int = whole()


STANDING = Standing.nbytes


class RolloutJob(Replay):
    """The job of rolling out some blocks."""

    key: int = whole()
    first_block: int = whole()
    is_score: int = whole()
    kept_weighed: int = whole("`weighed`, of the present determinization")
    kept_mistakes: int = whole()
    horizon: int = whole("0 for none")
    weights: Row = wholes(3)
    standing: int = whole("in a survey, the address of room for the next rollout's Standing; else 0")


def _by_chain(game: Game) -> Callable[..., tuple[int, int]]:
    first, another, view_layout = determinizer_of(game).first, determinizer_of(game).another, game.view

    @kernel
    def determinize(
        job: RolloutJob, views: np.ndarray, number: int, root: Any, chain: Chain, rng: Stream
    ) -> tuple[int, int]:
        """Moves the chain on, and counts the others' moves and mistakes. `views` has addresses and windows."""
        length = DETERMINIZATIONS // FILLINGS_A_BLOCK if len(views) > 1 else DETERMINIZATIONS
        if number % length:
            another(root, chain, job.work, rng)
        else:
            address, chain.window = views[number // length % len(views)]
            first(root, record_at(view_layout, address), chain, job.work, rng)
        return chain.weighed, mistakes_in(chain)

    return determinize


def _by_replay(game: Game) -> Callable[..., tuple[int, int]]:
    replay, layout = replayer_of(game), game.state

    @outlined
    def determinize(
        job: RolloutJob, past: np.ndarray, number: int, root: Any, chain: Chain, rng: Stream
    ) -> tuple[int, int]:
        """Deals until a game fits, and counts the others' moves (-1 after a bad one) and their mistakes."""
        trial, deals = blank(layout), 0
        while deals < MOST_DEALS or number % DETERMINIZATIONS == 0:
            matched, deals = replay(trial, job, past, rng), deals + 1
            if matched < 0:
                return -1, 0
            if matched == len(past):
                copy_record(root, trial)
                job.kept_weighed, job.kept_mistakes = job.weighed, job.mistakes
                break
        return job.kept_weighed, job.kept_mistakes

    return determinize


def _build_rollout(game: Game) -> Callable[[RolloutJob, Any, int, Standing], int]:
    play_on, outcome, score, is_legal, sign = (
        rollout_of(game),
        outcome_of(game),
        game.score,
        game.allows,
        game.score_sign,
    )

    @kernel
    def note_leads(job: RolloutJob, state: Any, seat: int, standing: Standing) -> None:
        score(state, job.work.scores)
        standing.over_best, standing.over_all = 2**31, 0
        for other in range(state.view.players):
            if other != seat:
                lead = sign * (job.work.scores[seat] - job.work.scores[other])
                standing.over_best, standing.over_all = min(standing.over_best, lead), standing.over_all + lead

    @outlined
    def roll_out(job: RolloutJob, state: Any, move: int, standing: Standing) -> int:
        """Plays a move out, and gives the driver's status. The outcome for the seat that made it is in `standing`."""
        seat, standing.legs = state.mover, 0
        while True:
            status = play_on(state, move, job.work, job.horizon or job.step_limit)
            if status == FINISHED:
                standing.outcome = outcome(state, job.work.scores, seat, job.is_score)
            if status != ENDLESS or not job.horizon or standing.legs * job.horizon > job.step_limit:
                return status
            if standing.legs == 0:
                note_leads(job, state, seat, standing)
            if not job.standing:
                logit = job.weights[0] + job.weights[1] * standing.over_best + job.weights[2] * standing.over_all
                standing.outcome = _WINS[min(max((logit >> WEIGHT_BITS) + MOST_STEPS, 0), 2 * MOST_STEPS)]
                return FINISHED
            move, standing.legs = ask_chair(job.work.seats[state.mover], state.view), standing.legs + 1
            if not is_legal(state.view, move):
                return BAD_MOVE

    return roll_out


def _build(game: Game, by_replay: bool) -> Callable[..., int]:
    roll_out, chain_layout = _build_rollout(game), determinizer_of(game).chain
    layout, determinize = game.state, (_by_replay if by_replay else _by_chain)(game)

    @kernel
    def roll_out_moves(job: RolloutJob, root: Any, state: Any, moves: np.ndarray, row: np.ndarray, key: int) -> int:
        standing = blank(Standing)
        for place in range(len(moves)):
            copy_record(state, root)
            open_table_streams(state, key)
            for seat in range(root.view.players):
                start_afresh(job.work.seats[seat], subkey(~key, seat))
            status = roll_out(job, state, moves[place], standing)
            if status != FINISHED:
                job.culprit = state.mover
                return status
            if job.standing:
                copy_record(record_at(Standing, job.standing), standing)
                job.standing += STANDING
            value = standing.outcome
            row[FIRST_MOVE + place] += value
            row[len(row) + SQUARES] += value * value if place == 0 else 0
        return FINISHED

    def play_blocks(job_address: int, views: np.ndarray, moves: np.ndarray, rows: np.ndarray) -> int:
        job, root, state = record_at(RolloutJob, job_address), blank(layout), blank(layout)
        chain, rng = blank(chain_layout), blank(Stream)
        for place in range(len(rows)):
            row, block = rows[place], job.first_block + place
            open_stream(rng, subkey(job.key, block))
            for done in range(DETERMINIZATIONS):
                weighed, mistakes = determinize(job, views, block * DETERMINIZATIONS + done, root, chain, rng)
                if weighed < 0:
                    return BAD_MOVE
                if root.mover == OVER:
                    return NO_WORLD
                row[COUNT] += 1
                row[len(row) + WEIGHED] += weighed
                row[len(row) + MISTAKES] += mistakes
                status = roll_out_moves(job, root, state, moves, row, random_bits(rng))
                if status != FINISHED:
                    return status
        return FINISHED

    return play_blocks


@functools.lru_cache(maxsize=64)
def _compiled(game: Game, by_replay: bool) -> Callable[..., int]:
    from montecard.sim.compiler.graph import compiled

    return compiled(_build(game, by_replay), checked=game.is_checked)


@dataclass(frozen=True)
class DecisionPoint:
    """A decision as its seat saw it. `views` are the possible completions of its view, which are used in turn.

    For each, `windows` has how many last moves may be weighed. With a `past`, which ends in this decision, the
    determinizations come from replaying it.
    """

    views: tuple[bytes, ...]
    windows: tuple[int, ...]
    number: int = 0
    past: tuple[tuple[bytes, int], ...] = ()

    @functools.cached_property
    def words(self) -> np.ndarray:
        """The views as an array of 64-bit integers, with a row for each view."""
        return np.frombuffer(b"".join(self.views), np.int64).reshape(len(self.views), -1)


@dataclass(frozen=True)
class RolloutTask:
    """Rolls out some moves for the set-up's first player. Each `stage` has fresh determinizations."""

    setup: Setup
    aim: Aim
    decision: DecisionPoint
    moves: tuple[int, ...]
    stage: int = FINAL_STAGE
    horizon: Horizon | None = None

    @functools.cached_property
    def key(self) -> str:
        decision = self.decision
        seen = sha256(decision.words.tobytes() + past_rows(decision.past).tobytes()).hexdigest()
        asked = self.aim.name, seen, decision.windows, decision.number, self.moves, self.stage
        return digest(["try", self.setup.key, *asked, *([astuple(self.horizon)[:2]] if self.horizon else [])])

    @property
    def games_per_block(self) -> int:
        return DETERMINIZATIONS * len(self.moves)

    @property
    def pace(self) -> Hashable:
        return "try", self.setup.pace, self.stage, bool(self.horizon)

    @property
    def width(self) -> int:
        return FIRST_MOVE + len(self.moves) - SQUARES

    def __call__(self, first_block: int, blocks: int) -> Tally:
        setup, game, job = self.setup, self.setup.game, RolloutJob()
        if game.is_checked:
            setup.play(0, 0)  # it explains a game that does not compile
        views, past = self.decision.words, self.decision.past
        spaces = take_places(job, setup, game.view(views[0].view(np.uint8).copy()).seat)
        addresses = views.ctypes.data + views.strides[0] * np.arange(len(views))
        job.key = subkey(block_key(setup.seed, self.decision.number), self.stage)
        job.first_block, job.is_score = first_block, self.aim.is_score
        seen = past_rows(past) if past else np.column_stack([addresses, self.decision.windows])
        rows = np.zeros((blocks, self.width), np.int64)
        standings = np.zeros((blocks * self.games_per_block * (self.stage == SURVEY_STAGE), STANDING // WORD), np.int64)
        if self.horizon:
            job.horizon, job.weights[: len(self.horizon.weights)] = self.horizon.decisions, self.horizon.weights
            job.standing = standings.ctypes.data if len(standings) else 0
        try:
            status = _compiled(game, bool(past))(address_of(job), seen, np.array(self.moves), rows)
        except KERNEL_ERRORS as error:
            raise PlayError(why_stopped(setup, None, 0, error), 0) from error
        del spaces
        if status == NO_WORLD:
            raise no_world(game, game.view(views[0].view(np.uint8).copy()))
        if status != FINISHED:
            raise PlayError(why_stopped(setup, status, (job.culprit - job.seat) % len(setup.players)), 0)
        tally = {"blocks": moments_of(rows, FIRST_MOVE + len(self.moves))}
        return tally | _surveyed(standings) if self.stage == SURVEY_STAGE else tally


def _surveyed(standings: np.ndarray) -> Tally:
    """The rollouts by their `legs`; and under "at LEADS", the count and the sum of the outcomes that followed."""
    tally = {"legs": [0] * (MOST_LEGS + 1)}
    for over_best, over_all, legs, outcome in standings.tolist():
        tally["legs"][min(legs, MOST_LEGS)] += 1
        add_to(tally, {f"at {over_best} {over_all}": [1, outcome]} if legs else {})
    return tally
