"""The course of a training: batches of games, each followed by one pass of study, in stages.

While one batch is studied the next is played, by the network as it was before that study. That keeps the cores busy,
and is the same with any number of threads. A stage depends only on the seed and on where the last one ended, so a
training that is stopped can go on to the very same player.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from montecard.analyses.training.league import LEARNER, REPLY, League, Relative, Seat, Table
from montecard.analyses.training.learner import SHARDS, Learner, Map
from montecard.analyses.training.recording import joined
from montecard.analyses.training.schedules import Schedule
from montecard.analyses.training.tables import Played, Rewards, play_table
from montecard.sim.model.programs import Program
from montecard.sim.model.rules import Rules
from montecard.sim.parallel.runner import THREAD_NAME, Progress
from montecard.strategies.contract import Plan
from montecard.strategies.learned.network import Network
from montecard.strategies.learned.plan import under_rules
from montecard.strategies.learned.playing import Wiring

TABLE_DECISIONS, FEWEST_BATCHES, STAGE_BATCHES = 2048, 32, 16
IMITATED_DECISIONS, MOST_IMITATED = 1_000_000, 0.1  # the second is a share of the games
COPIES, REPLIES = 6, 6  # in a training: the copies that join the league, and the fresh starts of the reply
SETTLED_STEPS = 2000  # before these, the magnet still has much of the random start in it


@dataclass(frozen=True)
class Course:
    """All that a training is given. `decisions` is how many one seat makes in a game, roughly.

    It starts from `network`, at random if that has no weights, and first imitates `teacher`, if there is one.
    `temperature` is the finished player's: in training it plays at 1.
    """

    league: League
    network: Network
    teacher: Plan | None
    rewards: Rewards
    schedule: Schedule
    decisions: float
    games: int
    seed: int
    temperature: float

    @property
    def imitated_games(self) -> float:
        return min(IMITATED_DECISIONS / self.decisions / 4, MOST_IMITATED * self.games) if self.teacher else 0

    def games_at(self, table: Table) -> int:
        """So that every table gives the learner about as many decisions, and a small budget is still many batches."""
        share = min(self.games * self.decisions / FEWEST_BATCHES / self.schedule.batch, 1)
        return max(round(share * TABLE_DECISIONS / self.decisions / table.seats.count(LEARNER)), 1)


@dataclass
class Standing:
    """Where a training stands between two stages.

    `wins` is the learner's recent win rate among each written strategy, and `copies` are the networks in the league.
    `mean` is that of the learner's magnet over the last `averaged` stages.
    """

    learners: dict[str, Learner]
    wins: np.ndarray
    mean: np.ndarray
    averaged: int = 0
    copies: list[Network] = field(default_factory=list)
    games: int = 0
    batches: int = 0


class Training:
    def __init__(self, course: Course) -> None:
        self.course, self.wiring = course, Wiring(course.league.game, course.network)
        learner = Learner(course.network, np.random.default_rng(course.seed))
        learners = {LEARNER: learner} | ({} if course.league.fields else {REPLY: learner.copy()})
        self.standing = Standing(learners, np.zeros(len(course.league.written)), learner.magnet.copy())

    def network(self) -> Network:
        """The player so far: the learner's magnet, or the mean of that, since they are steadier."""
        standing, learner = self.standing, self.standing.learners[LEARNER]
        steadier = standing.mean if standing.averaged else learner.magnet
        network = learner.network(steadier if learner.steps > SETTLED_STEPS else None)
        return replace(network, temperature=self.course.temperature)

    @property
    def is_over(self) -> bool:
        return self.standing.games >= self.course.games

    def stages(self, jobs: int, progress: Progress) -> Iterator[None]:
        """Trains to the end, and stops to yield whenever `standing` has moved on."""
        progress.expect(self.course.games)
        progress.advance(self.standing.games)
        players, students = (ThreadPoolExecutor(count, THREAD_NAME) for count in (jobs, SHARDS))
        try:
            with threadpool_limits(1, "blas"):
                while not self.is_over:
                    stage = _Stage(self, players, students.map if jobs > 1 else map, jobs > 1, progress)
                    self.standing = stage.run()
                    yield
        finally:
            for pool in (players, students):
                pool.shutdown(wait=False, cancel_futures=True)


class _Batch(NamedTuple):
    number: int
    first_game: int
    games: int
    tables: Mapping["Future[Played]", Table]


class _Stage:
    """It works on a copy of the standing, so that Ctrl-C leaves that whole."""

    def __init__(
        self, training: Training, players: ThreadPoolExecutor, each: Map, overlaps: bool, progress: Progress
    ) -> None:
        self.course, self.wiring, self.before = training.course, training.wiring, training.standing
        self.players, self.each, self.overlaps, self.progress = players, each, overlaps, progress
        learners = {name: learner.copy() for name, learner in self.before.learners.items()}
        self.now = replace(self.before, learners=learners, copies=[*self.before.copies], wins=self.before.wins.copy())

    def run(self) -> Standing:
        batch: _Batch | None = self._begin_batch()
        while batch:
            self._wait_for(batch)
            is_last = self.now.batches % STAGE_BATCHES == 0 or self.now.games >= self.course.games
            following = None if is_last else self._begin_batch()
            if following and not self.overlaps:
                self._wait_for(following)
            self._study(batch, [(table, future.result()) for future, table in batch.tables.items()])
            self.progress.advance(batch.games)
            batch = following
        if (averaged := self.course.schedule.averaged) and self.now.games >= averaged * self.course.games:
            self.now.averaged += 1
            self.now.mean = self.now.mean + (self.now.learners[LEARNER].magnet - self.now.mean) / self.now.averaged
        if REPLY in self.now.learners:
            self._renew_league(self.before.games / self.course.games, self.now.games / self.course.games)
        return self.now

    def _wait_for(self, batch: _Batch) -> None:
        self.progress.check()
        while wait(batch.tables, timeout=0.1).not_done:  # a wait without end misses Ctrl-C on some systems
            self.progress.check()

    def _renew_league(self, begun: float, ended: float) -> None:
        learners = self.now.learners
        if int(ended * COPIES) > int(begun * COPIES):
            self.now.copies.append(learners[LEARNER].network())
        if int(ended * REPLIES) > int(begun * REPLIES):
            self.now.copies.append(learners[REPLY].network())
        if int(ended * REPLIES) > int(begun * REPLIES) or self.before.games <= self.course.imitated_games:
            learners[REPLY] = learners[LEARNER].copy()

    def _begin_batch(self) -> _Batch:
        course, now, wiring, first = self.course, self.now, self.wiring, self.now.games
        rng, league = np.random.default_rng([course.seed, now.batches]), course.schedule.league
        teacher = course.teacher.program(wiring.game) if course.teacher and first < course.imitated_games else None
        alone = 1.0 if teacher else first / course.games / league if league else 0.0
        names = [LEARNER] if alone >= 1 or course.league.fields else [LEARNER, REPLY]
        networks = {name: now.learners[name].network() for name in names}
        learning, tables = {name: wiring.program(network) for name, network in networks.items()}, {}

        def program(seat: Seat, rules: Rules) -> Program:
            if isinstance(seat, Relative):
                network = now.copies[-seat.age] if seat.age else networks[LEARNER]
                return wiring.under(rules, wiring.program(network, seat.temperature, seat.leans))
            if isinstance(seat, str):
                return wiring.under(rules, learning[seat])
            return under_rules(seat, rules).program(wiring.game)

        for _ in range(course.schedule.batch // TABLE_DECISIONS):
            table = course.league.table(rng, self.before.wins, 1 + len(now.copies), alone)
            programs = {
                id(seat): program(seat, table.rules) for seat in {id(seat): seat for seat in table.seats}.values()
            }
            seated, seed = [programs[id(seat)] for seat in table.seats], int(rng.integers(2**62))
            if games := min(course.games_at(table), course.games - now.games):
                tables[self.players.submit(play_table, wiring, table, seated, teacher, course.rewards, seed, games)] = (
                    table
                )
                now.games += games
        now.batches += 1
        return _Batch(now.batches, first, now.games - first, tables)

    def _study(self, batch: _Batch, played: Sequence[tuple[Table, Played]]) -> None:
        course, schedule, progress = self.course, self.course.schedule, batch.first_game / self.course.games
        rng = np.random.default_rng([course.seed, batch.number, 1])
        for table, result in played:
            if table.field is not None:
                self.now.wins[table.field] += 0.05 * (result.win_rate - self.now.wins[table.field])
        lesson = schedule.lesson_at(progress, batch.first_game < course.imitated_games, course.rewards.value_weights)
        for name, learner in self.now.learners.items():
            parts = [result.experience[name] for _, result in played if name in result.experience]
            if sum(len(part.decisions) for part in parts) > 1:
                experience = joined(parts)
                advantages = experience.surprises @ course.rewards.weights(schedule.points_at(progress))
                advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
                own, rate = lesson, schedule.rate_at(progress)
                if name == REPLY:  # it must find a weakness quickly, and need not be sound itself
                    own, rate = lesson._replace(pull=0), schedule.rate[0]
                learner.study(experience, advantages, own, rate, schedule.following, rng, self.each)
