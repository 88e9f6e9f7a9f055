"""Plays one table of a training, and says what its learners are rewarded with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from montecard.analyses.training.league import LEARNER, Table
from montecard.analyses.training.recording import POINTS_VALUE, WIN_VALUE, Experience, Recording
from montecard.sim.engine.match import Match, Outcomes
from montecard.sim.errors import PlayError
from montecard.sim.model.programs import Program
from montecard.sim.parsing.values import command_text
from montecard.strategies.contract import Plan
from montecard.strategies.learned.network import ONE
from montecard.strategies.learned.playing import Wiring

TRUST = 0.2  # in each later value, against what follows it
WIN_SPREAD = 0.4  # the standard deviation of a share of the win, near enough at any table
MOST_POINTS = 30  # in units: what the network's 16-bit value can hold


@dataclass(frozen=True)
class Rewards:
    """Points are the seat's own score if that is the metric, and otherwise its lead over the table's mean.

    They are counted from `origins`, the seats' usual scores, in `unit`s, so that neither a constant nor a factor in
    the scores changes them. A player who is alone always wins, so there its points stand in for the win.
    """

    metric: str
    origins: Mapping[int, np.ndarray]  # by player count
    unit: float = 1.0

    @classmethod
    def fitted(cls, metric: str, survey: Sequence[Outcomes]) -> "Rewards":
        """The metric becomes the score if the win never differed: in the survey, each seat always had the same."""
        counts = {each.rules.players for each in survey}
        tables = {count: [each for each in survey if each.rules.players == count] for count in counts}
        scores = {count: np.vstack([each.scores for each in own]) for count, own in tables.items()}
        medians = {count: np.quantile(each, 0.5, axis=0, method="lower") for count, each in scores.items()}
        is_fixed = all((each.winners == own[0].winners[0]).all() for own in tables.values() for each in own)
        rewards = cls("score" if is_fixed else metric, medians)
        variance = np.mean([np.mean(rewards.points(each) ** 2) for each in survey])
        return replace(rewards, unit=float(variance) ** 0.5 or 1.0)

    def weights(self, points: float) -> np.ndarray:
        """Of the two kinds of value. `points` is their weight beside wins, where wins are the metric."""
        return np.array([0.0, 1.0] if self.metric == "score" else [1 / WIN_SPREAD, points])

    @property
    def value_weights(self) -> tuple[float, float]:
        return 0.5 if self.metric == "score" else 1 / WIN_SPREAD**2, 1.0

    def points(self, outcomes: Outcomes) -> np.ndarray:
        rules = outcomes.rules
        scores = (outcomes.scores - self.origins[rules.players]) * float(rules.game.score_sign)
        if self.metric != "score" and rules.players > 1:
            scores -= scores.mean(axis=1, keepdims=True)
        return scores / self.unit

    def of(self, outcomes: Outcomes) -> np.ndarray:
        """By game, seat and kind of value."""
        points = np.clip(self.points(outcomes), -MOST_POINTS, MOST_POINTS)
        wins = outcomes.winners / np.maximum(outcomes.winners.sum(axis=1, keepdims=True), 1)
        return np.stack([wins if outcomes.rules.players > 1 else points * WIN_SPREAD, points], axis=2)


class Played(NamedTuple):
    experience: Mapping[str, Experience]
    win_rate: float


def recorded(
    table: Table, programs: Sequence[Program], recordings: Sequence[Recording], seed: int, games: int
) -> Outcomes:
    """Plays until the recordings have had room for all."""
    match = Match(table.rules, programs, seed, 1)
    while True:
        try:
            outcomes = match.play(0, games)
        except PlayError as error:
            raise PlayError(_explained(table, match, error), error.game_index, error.seat) from error
        if not [recording for recording in recordings if recording.make_room()]:
            return outcomes
        for recording in recordings:
            recording.rewind()


def _explained(table: Table, match: Match, error: PlayError) -> str:
    game, culprit = table.rules.game, None if error.seat is None else table.seats[error.seat]
    if not isinstance(culprit, Plan):
        return f"training stopped: {error}\nTo find the fault: {command_text('montecard', 'check', game.spec)}"

    def replay(program: Program) -> None:
        programs = [program if seat == error.seat else other for seat, other in enumerate(match.programs)]
        replace(match, programs=programs).play(error.game_index, 1)

    return f"{culprit.spec} stopped the training: {culprit.explain_failure(game, replay) or error}"


def play_table(
    wiring: Wiring,
    table: Table,
    programs: Sequence[Program],
    teacher: Program | None,
    rewards: Rewards,
    seed: int,
    games: int,
) -> Played:
    """A seat that is named by a word is a learner's."""
    pairs = list(zip(table.seats, programs, strict=True))
    learning = {seat: program for seat, program in pairs if isinstance(seat, str)}
    recordings = {name: Recording(wiring, program, teacher) for name, program in learning.items()}
    seated = [recordings[seat].program if isinstance(seat, str) else program for seat, program in pairs]
    outcomes = rewards.of(recorded(table, seated, list(recordings.values()), seed, games))
    experience = {
        name: recording.experience(seed, outcomes, recording.decisions[:, [WIN_VALUE, POINTS_VALUE]] / ONE, TRUST)
        for name, recording in recordings.items()
    }
    return Played(experience, float(outcomes[:, table.seats.index(LEARNER), 0].mean()))
