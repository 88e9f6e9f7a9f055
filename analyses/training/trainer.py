"""The training loop: PPO (Schulman et al., 2017) in a league, with a KL pull to an EMA of the policy (the magnet).

While the learners are updated on one batch of games, the next is played by the networks as they were before. That keeps
the cores busy, and is the same with any number of threads. A stage of batches depends only on the seed and on the state
that the last one left, so a training that is stopped can go on to the very same player.
"""

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from montecard.analyses.training.config import BEST_REPLY, TrainingConfig
from montecard.analyses.training.evaluation import Trial, may_improve, trial_games
from montecard.analyses.training.league import LEARNER, REPLY, LineUp, PerturbedCopy, Seat
from montecard.analyses.training.learner import SHARDS, Learner, ShardMap
from montecard.analyses.training.openings import Opening
from montecard.analyses.training.trajectories import LineUpResult, Sampling, concatenated, play_line_up
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.model.rules import Rules
from montecard.sim.parallel.runner import THREAD_NAME, Progress
from montecard.strategies.learned.network import Network
from montecard.strategies.learned.playing import NetworkBinding
from montecard.strategies.learned.policy import under_rules

STAGE_BATCHES = 16
OPENING = 0.7  # the longest one, as a share of the decisions in a game
COPIES, REPLIES = 6, 2  # in a training: the copies that join the league, and the starts of the reply
REPLY_SOFTENING = 0.1  # the share of the learner's logits with which the reply starts again
REPLY_UNTIL = 0.7  # the share of its schedule that the reply goes through, since its target moves
SETTLED_STEPS = 1000  # before these, the magnet still has much of the random start in it
WIN_RATE_EMA, DECISIONS_EMA = 0.05, 0.3
# Each time that a training has doubled in length, from this share of it on, the player meets its earlier self.
FIRST_TRIAL, TRIAL_SHARE = 1 / 16, 0.2  # the second is the trial's decisions, as a share of the training's so far
COOL_DOWN = 0.5  # once it has stopped improving, the rest of the schedule takes so much of the time so far


@dataclass
class TrainerState:
    """All that changes in a training, as it stands between two stages."""

    learners: dict[str, Learner]  # LEARNER, and in a league the REPLY that seeks its weaknesses
    wins: np.ndarray  # the learner's recent win rate among each scripted strategy
    mean: np.ndarray  # of the learner's magnet, over the last `averaged` stages
    decisions: float  # that the learner has lately made in a game
    step: float  # the share of the schedule that a batch takes, unless the budget is a number of games
    done: float = 0  # the share of the schedule
    averaged: int = 0
    copies: list[Network] = field(default_factory=list)  # the frozen networks in the league
    rival: Network | None = None  # the player at the last trial; None before the first, and once it cools down
    games: int = 0
    batches: int = 0

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """Its arrays of floats, by name."""
        own = {f"{name}/{part}": each for name, one in self.learners.items() for part, each in one.arrays.items()}
        return own | {"mean": self.mean}

    def copy(self) -> "TrainerState":
        """A state that can be trained on without changing this one."""
        learners = {name: learner.copy() for name, learner in self.learners.items()}
        return replace(self, learners=learners, copies=[*self.copies], wins=self.wins.copy())


class _Batch(NamedTuple):
    """Games that are being played for one update. `done` is the share of the schedule before them."""

    number: int
    done: float
    games: int
    line_ups: Mapping["Future[LineUpResult]", LineUp]

    def wait(self, progress: Progress) -> None:
        progress.check()
        while wait(self.line_ups, timeout=0.1).not_done:  # a wait without end misses Ctrl-C on some systems
            progress.check()


class Trainer:
    """Trains one player by a configuration. `state` is always whole, so that it can be saved after Ctrl-C."""

    def __init__(self, config: TrainingConfig) -> None:
        self.binding = NetworkBinding(config.league.game, config.network)
        self.begin(config)

    def begin(self, config: TrainingConfig) -> None:
        """Starts afresh, by a configuration that has the same network."""
        self.config = config
        learner = Learner(config.network, np.random.default_rng(config.seed))
        learners = {LEARNER: learner} | ({REPLY: learner.copy()} if config.league.has_reply else {})
        wins, step = np.zeros(len(config.league.scripted)), config.batch_size / config.budget
        self.state = TrainerState(learners, wins, learner.magnet.copy(), config.decisions, step)

    @property
    def is_over(self) -> bool:
        return self.state.done >= 1

    @property
    def expected_games(self) -> int:
        """The games of the whole training, as far as that can be told yet."""
        state, config = self.state, self.config
        a_batch = state.games / state.batches if state.batches else config.batch_size / state.decisions
        return config.games or state.games + round(max(1 - state.done, 0) / state.step * a_batch)

    def network(self, state: TrainerState | None = None) -> Network:
        """The player so far. After SETTLED_STEPS that is the magnet, or its running mean, which are steadier."""
        state = state or self.state
        learner = state.learners[LEARNER]
        steadier = state.mean if state.averaged else learner.magnet
        network = learner.network(steadier if learner.steps > SETTLED_STEPS else None)
        return replace(network, temperature=self.config.temperature)

    def stages(self, jobs: int, progress: Progress) -> Iterator[None]:
        """Trains to the end, and yields after each stage."""
        progress.expect(expected := self.expected_games)
        progress.advance(self.state.games)
        actors, updaters = (ThreadPoolExecutor(count, THREAD_NAME) for count in (jobs, SHARDS))
        try:
            with threadpool_limits(1, "blas"):
                while not self.is_over:
                    self.state = self._stage(actors, updaters.map if jobs > 1 else map, progress)
                    progress.expect(self.expected_games - expected)
                    expected = self.expected_games
                    yield
        finally:
            for pool in (actors, updaters):
                pool.shutdown(wait=False, cancel_futures=True)

    def _stage(self, actors: ThreadPoolExecutor, over_shards: ShardMap, progress: Progress) -> TrainerState:
        """Plays a batch and learns from it, again and again. Then it averages the policy, and renews the league."""
        config, state = self.config, self.state.copy()
        batch: _Batch | None = self._start_batch(state, actors)
        while batch:
            batch.wait(progress)
            is_last = state.batches % STAGE_BATCHES == 0 or state.done >= 1
            upcoming = None if is_last else self._start_batch(state, actors)
            if upcoming and over_shards is map:  # one job must not keep two cores busy
                upcoming.wait(progress)
            self._update(state, batch, over_shards)
            progress.advance(batch.games)
            batch = upcoming
        if (start := config.schedule.averaged_from) and state.done >= start:
            state.averaged += 1
            state.mean = state.mean + (state.learners[LEARNER].magnet - state.mean) / state.averaged
        if REPLY in state.learners:
            self._renew_league(state)
        if config.stops_early:
            self._cool_down_if_stuck(state, actors)
        return state

    def _start_batch(self, state: TrainerState, actors: ThreadPoolExecutor) -> _Batch:
        """Draws line-ups from the league, and has the actors begin to play them."""
        config, schedule, binding = self.config, self.config.schedule, self.binding
        rng, done, first = np.random.default_rng([*config.seed, state.batches]), state.done, state.games
        teacher = config.teacher.program(binding.game) if config.teacher and done < config.imitated else None
        self_play = 1.0 if teacher else done / schedule.league_until if schedule.league_until else 0.0
        names = [LEARNER] if self_play >= 1 else state.learners
        networks = {name: state.learners[name].network() for name in names}
        learning, line_ups = {name: binding.program(network) for name, network in networks.items()}, {}
        kept = 1 if teacher else config.kept
        sampling = Sampling(teacher, config.rewards, schedule.points_at(done), kept, schedule.gae_lambda)

        def program(seat: Seat, rules: Rules) -> CompiledPolicy:
            if isinstance(seat, PerturbedCopy):
                network = seat.of(state.copies[-seat.age] if seat.age else networks[LEARNER], rng)
                return binding.under(rules, binding.program(network, seat.temperature, seat.leans))
            if isinstance(seat, str):
                return binding.under(rules, learning[seat])
            return under_rules(seat, rules).program(binding.game)

        for _ in range(schedule.line_ups):
            line_up = config.league.draw(rng, self.state.wins, 1 + len(state.copies), self_play, schedule.reply_share)
            distinct = {id(seat): seat for seat in line_up.seats}
            programs = {key: program(seat, line_up.rules) for key, seat in distinct.items()}
            seated, seed = [programs[id(seat)] for seat in line_up.seats], int(rng.integers(2**62))
            games, opening = config.games_at(line_up, state.decisions), None
            if line_up.opening:
                seat, opener = line_up.opening
                opening = Opening(seat, program(opener, line_up.rules), math.ceil(OPENING * state.decisions))
            if games := min(games, config.games - state.games) if config.games else games:
                playing = actors.submit(play_line_up, binding, line_up, seated, sampling, seed, games, opening)
                line_ups[playing] = line_up
                state.games += games
        state.batches += 1
        state.done = state.games / config.games if config.games else done + state.step
        return _Batch(state.batches, done, state.games - first, line_ups)

    def _update(self, state: TrainerState, batch: _Batch, over_shards: ShardMap) -> None:
        """One epoch of PPO for each learner, on its own decisions in the batch."""
        config, schedule = self.config, self.config.schedule
        rng = np.random.default_rng([*config.seed, batch.number, 1])
        results = [each.result() for each in batch.line_ups]
        state.decisions += DECISIONS_EMA * (max(fmean(each.decisions for each in results), 1) - state.decisions)
        for line_up, result in zip(batch.line_ups.values(), results, strict=True):
            if line_up.scripted is not None:
                state.wins[line_up.scripted] += WIN_RATE_EMA * (result.win_rate - state.wins[line_up.scripted])
        for name, learner in state.learners.items():
            parts = [result.trajectories[name] for result in results if name in result.trajectories]
            if sum(len(part.decisions) for part in parts) < 2:
                continue
            own, done = schedule, batch.done
            if name == REPLY:  # it must find a weakness quickly, and need not be sound itself
                own, done = BEST_REPLY, done * REPLIES % 1 * REPLY_UNTIL
            coefs = own.loss_at(done, batch.done < config.imitated, config.rewards.vf_coefs)
            trajectories, rate = concatenated(parts).normalized(), own.learning_rate_at(done)
            learner.update(trajectories, config.minibatch_size, coefs, rate, own.ema_rate, rng, over_shards)

    def _renew_league(self, state: TrainerState) -> None:
        """At intervals, freezes copies of the learner and of the reply (its exploiter), and restarts the reply.

        A reply that began as sure of its moves as the learner would never try the play that the learner has not met.
        """
        begun, ended, learners = self.state.done, state.done, state.learners
        if int(ended * COPIES) > int(begun * COPIES):
            state.copies += [learner.network() for learner in learners.values()]
        if int(ended * REPLIES) > int(begun * REPLIES) or begun <= self.config.imitated:
            learners[REPLY] = learners[LEARNER].copy()
            learners[REPLY].soften(REPLY_SOFTENING)

    def _cool_down_if_stuck(self, state: TrainerState, actors: ThreadPoolExecutor) -> None:
        """Shortens the rest of the schedule, if the last half of the training so far has brought nothing."""
        trials_before, trials = (int(done / FIRST_TRIAL).bit_length() for done in (self.state.done, state.done))
        if trials == trials_before or state.done > 0.6 or (trials_before and not state.rival):
            return
        before, state.rival = state.rival, self.network(state)
        seats = self.config.league.rules[0].players
        games = trial_games(TRIAL_SHARE * state.batches * self.config.batch_size / state.decisions / seats)
        trial = Trial(self.config, self.binding, games, state.batches, actors.map)
        if before and not may_improve(trial, state.rival, before):
            state.rival, state.step = None, max((1 - state.done) / (COOL_DOWN * state.batches), state.step)
