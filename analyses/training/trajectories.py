"""Plays a line-up with the ordinary driver, records the learners' decisions, and works out their returns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from montecard.analyses.training.league import LEARNER, LineUp
from montecard.analyses.training.openings import Opening
from montecard.analyses.training.rewards import Rewards
from montecard.sim.compiler.lazy import address_once, compiled_once
from montecard.sim.engine.driver import FIRST_SEAT_STREAM, block_key
from montecard.sim.engine.match import Match, Outcomes
from montecard.sim.errors import PlayError
from montecard.sim.kernel import records
from montecard.sim.kernel.records import WORD, Record, address_of, copy_bytes, record_at
from montecard.sim.kernel.streams import Stream, subkey
from montecard.sim.model.parts import BaseView
from montecard.sim.model.programs import CompiledPolicy, Link, Nothing, ask, layered
from montecard.sim.parsing.values import command_text
from montecard.strategies.contract import Policy
from montecard.strategies.learned.network import ONE, POINTS, WIN
from montecard.strategies.learned.playing import NetworkBinding, NetworkState, WordArray, value_of

# A decision's row. KEY is that of its seat's stream, which tells its game; START is the place of its first token.
KEY, SEAT, START, COUNT, CHOSEN, ODDS, ALL_ODDS, WIN_VALUE, POINTS_VALUE, COLUMNS = range(10)
TOKEN = 4  # bytes
VALUE_GRADIENT = 0.2  # its size beside the policy's, for the choice of the decisions that are kept
EVEN_SHARE = 0.2  # of the decisions that are kept, those that are picked evenly, which bounds the importance weights


class TrajectoryLog(Record):
    """A recorder's buffers. Both counts go on past their capacity, and then give the size that is needed."""

    decisions: int = records.whole("an address")
    decision_count: int = records.whole()
    decision_room: int = records.whole()
    tokens: int = records.whole("an address")
    token_count: int = records.whole()
    token_room: int = records.whole()


class CopiedSpan(Record):
    """A stretch of the learner's parameters that is copied to the log at each decision."""

    offset: int = records.whole()
    size: int = records.whole()
    size_a_move: int = records.whole()
    size_a_token: int = records.whole()


class RecorderParams(Record):
    """The parameters of the layer that records a learner."""

    learner: Link = records.nested(Link)
    teacher: Link = records.nested(Link, "if there is one, its move is played and recorded")
    log: int = records.whole("an address")
    parts: Any = records.many(CopiedSpan, 3)


class DecisionRow(Record):
    """One decision in the log."""

    at: records.Row = records.wholes(COLUMNS)


def _record(view: BaseView, params: RecorderParams, memory: Record, rng: Stream) -> int:
    move, home = ask(params.learner, view, memory, 0, rng), address_of(params.learner) + params.learner.params_offset
    net, log = record_at(NetworkState, home), record_at(TrajectoryLog, params.log)
    if params.teacher.address and move >= 0:
        move = ask(params.teacher, view, memory, 0, rng)
        for place in range(net.count):
            if record_at(WordArray, home + _MOVES).at[place] == move:
                net.chosen = place
    if net.count < 2 or move < 0:
        return move
    if log.decision_count < log.decision_room:
        row = record_at(DecisionRow, log.decisions + log.decision_count * COLUMNS * WORD).at
        row[KEY], row[SEAT], row[START] = rng.key, view.seat, log.token_count
        row[COUNT], row[CHOSEN], row[ODDS], row[ALL_ODDS] = net.count, net.chosen, net.odds, net.all_odds
        row[WIN_VALUE], row[POINTS_VALUE] = value_of(net, WIN), value_of(net, POINTS)
    log.decision_count += 1
    for place in range(3):
        part = params.parts[place]
        size = part.size + part.size_a_move * net.count + part.size_a_token * net.tokens
        if log.token_count + size // TOKEN <= log.token_room:
            copy_bytes(log.tokens + log.token_count * TOKEN, home + part.offset, size)
        log.token_count += size // TOKEN
    return move


_MOVES = NetworkState.nbytes  # they follow the network state


def _games_of(decisions: np.ndarray, seed: int, games: np.ndarray) -> None:
    game, key = 0, block_key(seed, 0)
    for place in range(len(decisions)):
        while subkey(key, FIRST_SEAT_STREAM + decisions[place, SEAT]) != decisions[place, KEY]:
            game += 1
            key = block_key(seed, game)
        games[place] = game


def _lambda_returns(turns: np.ndarray, values: np.ndarray, returns: np.ndarray, bootstrap: float) -> None:
    """Turns `values` into λ-returns. `turns` has each decision's row of the final `returns`."""
    for place in range(len(turns) - 1, -1, -1):
        for kind in range(2):
            later = returns[turns[place], kind]
            returns[turns[place], kind] = later + bootstrap * (values[place, kind] - later)
            values[place, kind] = later


def _pack(decisions: np.ndarray, sizes: np.ndarray, source: int, target: int) -> None:
    """Copies the tokens of some decisions from one address to another, with no gaps, and notes their new starts."""
    end = 0
    for place in range(len(decisions)):
        copy_bytes(target + TOKEN * end, source + TOKEN * decisions[place, START], TOKEN * sizes[place])
        decisions[place, START], end = end, end + sizes[place]


class TrajectoryRecorder:
    """Records what a learner decides in the games of one match, which starts at game 0 and rotates no seats.

    With `raw` it keeps, in place of tokens, the view's values, each move's action, and each move's values.
    """

    def __init__(
        self, binding: NetworkBinding, learner: CompiledPolicy, teacher: CompiledPolicy | None = None, raw: bool = False
    ) -> None:
        self._log, params, layout = TrajectoryLog(), RecorderParams(), binding.strategy.params.layout
        params.log = address_of(self._log)
        if raw:
            values, actions, moves = params.parts
            values.offset, values.size = layout["values"].offset, layout["values"].nbytes
            actions.offset, actions.size_a_move = layout["actions"].offset, WORD
            moves.offset, moves.size_a_move = layout["move_values"].offset, layout["move_values"].item_size
        else:
            params.parts[0].offset, params.parts[0].size_a_token = binding.strategy.params.nbytes, TOKEN
        recorder = CompiledPolicy(address_once(_record, BaseView, RecorderParams, Nothing, Stream), bytes(params), 0)
        self.program = layered(recorder, RecorderParams.layout["learner"].offset, learner)
        if teacher:
            self.program = layered(self.program, RecorderParams.layout["teacher"].offset, teacher)
        self._log.decision_count, self._log.token_count = 2**14, 2**22
        self.make_room()

    def make_room(self) -> bool:
        """Grows the log if it had run out, and says so, since the games must then be played again."""
        log = self._log
        if log.decision_count <= log.decision_room and log.token_count <= log.token_room:
            return False
        log.decision_room, log.token_room = log.decision_count, log.token_count
        self._decisions = np.empty((log.decision_room, COLUMNS), np.int64)
        self._tokens = np.empty(log.token_room, np.int32)
        log.decisions, log.tokens = self._decisions.ctypes.data, self._tokens.ctypes.data
        self.rewind()
        return True

    def rewind(self) -> None:
        self._log.decision_count = self._log.token_count = 0

    @property
    def decisions(self) -> np.ndarray:
        return self._decisions[: self._log.decision_count]

    @property
    def tokens(self) -> np.ndarray:
        return self._tokens[: self._log.token_count]

    def returns(self, seed: int, rewards: np.ndarray, values: np.ndarray, gae_lambda: float) -> np.ndarray:
        """Each decision's λ-returns. `rewards` is by game, seat and kind of value."""
        games, returns = np.empty(len(self.decisions), np.int64), values.copy()
        compiled_once(_games_of)(self.decisions, seed, games)
        turns = games * rewards.shape[1] + self.decisions[:, SEAT]
        compiled_once(_lambda_returns)(turns, returns, rewards.reshape(-1, 2).copy(), 1 - gae_lambda)
        return returns

    def selected(self, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the decisions at some places, and their tokens alone."""
        decisions, sizes = self.decisions[kept], np.diff(self.decisions[:, START], append=len(self.tokens))[kept]
        tokens = np.empty(sizes.sum(), np.int32)
        compiled_once(_pack)(decisions, sizes, self.tokens.ctypes.data, tokens.ctypes.data)
        return decisions, tokens


class Trajectories(NamedTuple):
    """A sample of a learner's decisions, with their returns and advantages (GAE).

    A decision's `importance` is how many it stands for: 1 over the chance that it was kept.
    """

    decisions: np.ndarray
    tokens: np.ndarray
    returns: np.ndarray
    advantages: np.ndarray
    importance: np.ndarray

    def at(self, places: np.ndarray) -> "Trajectories":
        """Some of the decisions. They share the tokens."""
        return Trajectories(*(each if each is self.tokens else each[places] for each in self))

    def normalized(self) -> "Trajectories":
        """The same, with advantages of mean 0 and variance 1, and importance weights of mean 1."""
        gains = self.advantages - np.average(self.advantages, weights=self.importance)
        spread = np.average(gains**2, weights=self.importance) ** 0.5
        return self._replace(advantages=gains / (spread + 1e-6), importance=self.importance / self.importance.mean())


def concatenated(parts: Sequence[Trajectories]) -> Trajectories:
    """Several line-ups' trajectories as one."""
    joined = Trajectories(*map(np.concatenate, zip(*parts, strict=True)))
    starts = np.cumsum([0, *(len(part.tokens) for part in parts[:-1])])
    joined.decisions[:, START] += np.repeat(starts, [len(part.decisions) for part in parts])
    return joined


class Sampling(NamedTuple):
    """How a line-up's decisions become trajectories: who makes them, what they earn, and the share that is kept."""

    teacher: CompiledPolicy | None
    rewards: Rewards
    points: float  # the weight of points beside wins
    kept: float
    gae_lambda: float = 0.8

    def chances(self, decisions: np.ndarray, advantages: np.ndarray) -> np.ndarray:
        """The chance that each decision is kept, which follows the size of its gradient (importance sampling).

        Learning from a decision costs several times as much as making it, and most teach little: the move was all but
        sure, or turned out as expected.
        """
        if self.teacher or self.kept == 1 or not advantages.any():
            return np.full(len(decisions), self.kept)
        sizes = abs(advantages) * (1 + VALUE_GRADIENT - decisions[:, ODDS] / decisions[:, ALL_ODDS])
        return np.minimum(self.kept * (EVEN_SHARE + sizes / sizes.mean() * (1 - EVEN_SHARE)), 1)

    def trajectories(self, recording: TrajectoryRecorder, seed: int, rewards: np.ndarray) -> Trajectories:
        values = recording.decisions[:, WIN_VALUE : POINTS_VALUE + 1] / ONE
        returns = recording.returns(seed, rewards, values, self.gae_lambda)
        advantages = self.rewards.advantages(returns, values, self.points)
        chances = self.chances(recording.decisions, advantages)
        kept = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
        return Trajectories(*recording.selected(kept), returns[kept], advantages[kept], 1 / chances[kept])


class LineUpResult(NamedTuple):
    """What one line-up gave: trajectories by learner, and the main learner's win rate and decisions in a game."""

    trajectories: Mapping[str, Trajectories]
    win_rate: float
    decisions: float


def recorded(
    line_up: LineUp, programs: Sequence[CompiledPolicy], recordings: Sequence[TrajectoryRecorder], seed: int, games: int
) -> Outcomes:
    """Plays a line-up's games, and again if a recorder had too little room."""
    match = Match(line_up.rules, programs, seed, 1)
    while True:
        try:
            outcomes = match.play(0, games)
        except PlayError as error:
            raise PlayError(_explained(line_up, match, error), error.game_index, error.seat) from error
        if not [recording for recording in recordings if recording.make_room()]:
            return outcomes
        for recording in recordings:
            recording.rewind()


def _explained(line_up: LineUp, match: Match, error: PlayError) -> str:
    game, culprit = line_up.rules.game, None if error.seat is None else line_up.seats[error.seat]
    if not isinstance(culprit, Policy):
        return f"training stopped: {error}\nTo find the fault: {command_text('montecard', 'check', game.spec)}"

    def replay(program: CompiledPolicy) -> None:
        programs = [program if seat == error.seat else other for seat, other in enumerate(match.programs)]
        replace(match, programs=programs).play(error.game_index, 1)

    return f"{culprit.spec} stopped the training: {culprit.explain_failure(game, replay) or error}"


def play_line_up(
    binding: NetworkBinding,
    line_up: LineUp,
    programs: Sequence[CompiledPolicy],
    sampling: Sampling,
    seed: int,
    games: int,
    opening: Opening | None,
) -> LineUpResult:
    """Plays a line-up, and records its learners' decisions. A seat that is given as a string is a learner's."""
    pairs = list(zip(line_up.seats, programs, strict=True))
    learning = {seat: program for seat, program in pairs if isinstance(seat, str)}
    recordings = {name: TrajectoryRecorder(binding, program, sampling.teacher) for name, program in learning.items()}
    seated = [recordings[seat].program if isinstance(seat, str) else program for seat, program in pairs]
    if opening:
        seated[opening.seat] = opening.before(seated[opening.seat])
    rewards = sampling.rewards.of(recorded(line_up, seated, list(recordings.values()), seed, games))
    # A reply has one seat among several of the learner, and so keeps more of its decisions.
    kept = {
        name: sampling.kept * (line_up.seats.count(LEARNER) / line_up.seats.count(name)) ** 0.5 for name in learning
    }
    trajectories = {
        name: sampling._replace(kept=min(kept[name], 1)).trajectories(recording, seed, rewards)
        for name, recording in recordings.items()
    }
    decisions = len(recordings[LEARNER].decisions) / games / line_up.seats.count(LEARNER)
    return LineUpResult(trajectories, float(rewards[:, line_up.seats.index(LEARNER), WIN].mean()), decisions)
