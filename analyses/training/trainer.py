"""The training loop: PPO (Schulman et al., 2017) in a league, with a KL pull to an EMA of the policy (the magnet).

While the learners are updated on one batch of games, the next is played by the networks as they were before. That keeps
the cores busy, and is the same with any number of threads. A stage of batches depends only on the seed and on the state
that the last one left, so a training that is stopped can go on to the very same player.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from montecard.analyses.training.config import LINE_UP_DECISIONS, TrainingConfig
from montecard.analyses.training.league import LEARNER, REPLY, LineUp, PerturbedCopy, Seat
from montecard.analyses.training.learner import SHARDS, Learner, ShardMap
from montecard.analyses.training.trajectories import LineUpResult, concatenated, play_line_up
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.model.rules import Rules
from montecard.sim.parallel.runner import THREAD_NAME, Progress
from montecard.strategies.learned.network import Network
from montecard.strategies.learned.playing import NetworkBinding
from montecard.strategies.learned.policy import under_rules

STAGE_BATCHES = 16
COPIES, REPLIES = 6, 6  # in a training: the copies that join the league, and the fresh starts of the reply
SETTLED_STEPS = 2000  # before these, the magnet still has much of the random start in it
WIN_RATE_EMA = 0.05


@dataclass
class TrainerState:
    """All that changes in a training, as it stands between two stages."""

    learners: dict[str, Learner]  # LEARNER, and in a league the REPLY that seeks its weaknesses
    wins: np.ndarray  # the learner's recent win rate among each scripted strategy
    mean: np.ndarray  # of the learner's magnet, over the last `averaged` stages
    averaged: int = 0
    copies: list[Network] = field(default_factory=list)  # the frozen networks in the league
    games: int = 0
    batches: int = 0

    def copy(self) -> "TrainerState":
        """A state that can be trained on without changing this one."""
        learners = {name: learner.copy() for name, learner in self.learners.items()}
        return replace(self, learners=learners, copies=[*self.copies], wins=self.wins.copy())


class _Batch(NamedTuple):
    """Games that are being played for one update."""

    number: int
    first_game: int
    games: int
    line_ups: Mapping["Future[LineUpResult]", LineUp]

    def wait(self, progress: Progress) -> None:
        progress.check()
        while wait(self.line_ups, timeout=0.1).not_done:  # a wait without end misses Ctrl-C on some systems
            progress.check()


class Trainer:
    """Trains one player by a configuration. `state` is always whole, so that it can be saved after Ctrl-C."""

    def __init__(self, config: TrainingConfig) -> None:
        self.config, self.binding = config, NetworkBinding(config.league.game, config.network)
        learner = Learner(config.network, np.random.default_rng(config.seed))
        learners = {LEARNER: learner} | ({} if config.league.fields else {REPLY: learner.copy()})
        self.state = TrainerState(learners, np.zeros(len(config.league.scripted)), learner.magnet.copy())

    @property
    def is_over(self) -> bool:
        return self.state.games >= self.config.games

    def network(self) -> Network:
        """The player so far. After SETTLED_STEPS that is the magnet, or its running mean, which are steadier."""
        learner = self.state.learners[LEARNER]
        steadier = self.state.mean if self.state.averaged else learner.magnet
        network = learner.network(steadier if learner.steps > SETTLED_STEPS else None)
        return replace(network, temperature=self.config.temperature)

    def stages(self, jobs: int, progress: Progress) -> Iterator[None]:
        """Trains to the end, and yields after each stage."""
        progress.expect(self.config.games)
        progress.advance(self.state.games)
        actors, updaters = (ThreadPoolExecutor(count, THREAD_NAME) for count in (jobs, SHARDS))
        try:
            with threadpool_limits(1, "blas"):
                while not self.is_over:
                    self.state = self._stage(actors, updaters.map if jobs > 1 else map, progress)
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
            is_last = state.batches % STAGE_BATCHES == 0 or state.games >= config.games
            upcoming = None if is_last else self._start_batch(state, actors)
            if upcoming and over_shards is map:  # one job must not keep two cores busy
                upcoming.wait(progress)
            self._update(state, batch, over_shards)
            progress.advance(batch.games)
            batch = upcoming
        if (start := config.schedule.averaged_from) and state.games >= start * config.games:
            state.averaged += 1
            state.mean = state.mean + (state.learners[LEARNER].magnet - state.mean) / state.averaged
        if REPLY in state.learners:
            self._renew_league(state)
        return state

    def _start_batch(self, state: TrainerState, actors: ThreadPoolExecutor) -> _Batch:
        """Draws line-ups from the league, and has the actors begin to play them."""
        config, binding, first = self.config, self.binding, state.games
        rng, league_until = np.random.default_rng([config.seed, state.batches]), config.schedule.league_until
        teacher = config.teacher.program(binding.game) if config.teacher and first < config.imitated_games else None
        self_play = 1.0 if teacher else first / config.games / league_until if league_until else 0.0
        names = [LEARNER] if self_play >= 1 or config.league.fields else [LEARNER, REPLY]
        networks = {name: state.learners[name].network() for name in names}
        learning, line_ups = {name: binding.program(network) for name, network in networks.items()}, {}

        def program(seat: Seat, rules: Rules) -> CompiledPolicy:
            if isinstance(seat, PerturbedCopy):
                network = state.copies[-seat.age] if seat.age else networks[LEARNER]
                return binding.under(rules, binding.program(network, seat.temperature, seat.leans))
            if isinstance(seat, str):
                return binding.under(rules, learning[seat])
            return under_rules(seat, rules).program(binding.game)

        for _ in range(config.schedule.batch_size // LINE_UP_DECISIONS):
            line_up = config.league.draw(rng, self.state.wins, 1 + len(state.copies), self_play)
            distinct = {id(seat): seat for seat in line_up.seats}
            programs = {key: program(seat, line_up.rules) for key, seat in distinct.items()}
            seated, seed = [programs[id(seat)] for seat in line_up.seats], int(rng.integers(2**62))
            if games := min(config.games_at(line_up), config.games - state.games):
                playing = actors.submit(play_line_up, binding, line_up, seated, teacher, config.rewards, seed, games)
                line_ups[playing] = line_up
                state.games += games
        state.batches += 1
        return _Batch(state.batches, first, state.games - first, line_ups)

    def _update(self, state: TrainerState, batch: _Batch, over_shards: ShardMap) -> None:
        """One epoch of PPO for each learner, on its own decisions in the batch."""
        config, schedule, done = self.config, self.config.schedule, batch.first_game / self.config.games
        rng, results = np.random.default_rng([config.seed, batch.number, 1]), [each.result() for each in batch.line_ups]
        for line_up, result in zip(batch.line_ups.values(), results, strict=True):
            if line_up.scripted is not None:
                state.wins[line_up.scripted] += WIN_RATE_EMA * (result.win_rate - state.wins[line_up.scripted])
        for name, learner in state.learners.items():
            parts = [result.trajectories[name] for result in results if name in result.trajectories]
            if sum(len(part.decisions) for part in parts) < 2:
                continue
            trajectories = concatenated(parts)
            advantages = trajectories.advantages @ config.rewards.weights(schedule.points_at(done))
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
            coefs = schedule.loss_at(done, batch.first_game < config.imitated_games, config.rewards.vf_coefs)
            learning_rate = schedule.learning_rate_at(done)
            if name == REPLY:  # it must find a weakness quickly, and need not be sound itself
                coefs, learning_rate = coefs._replace(kl_coef=0), schedule.learning_rate[0]
            learner.update(trajectories, advantages, coefs, learning_rate, schedule.ema_rate, rng, over_shards)

    def _renew_league(self, state: TrainerState) -> None:
        """At intervals, freezes copies of the learner and of the reply (its exploiter), which then restarts."""
        begun, ended, learners = self.state.games / self.config.games, state.games / self.config.games, state.learners
        if int(ended * COPIES) > int(begun * COPIES):
            state.copies.append(learners[LEARNER].network())
        if is_reply_done := int(ended * REPLIES) > int(begun * REPLIES):
            state.copies.append(learners[REPLY].network())
        if is_reply_done or self.state.games <= self.config.imitated_games:
            learners[REPLY] = learners[LEARNER].copy()
