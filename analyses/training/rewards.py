"""What a learner is rewarded for: its share of the win, and points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from montecard.sim.engine.match import Outcomes
from montecard.strategies.learned.network import POINTS, WIN

WIN_SPREAD = 0.4  # the standard deviation of a share of the win, near enough at any table
MOST_POINTS = 30  # in units: what the network's 16-bit value can hold
# Where the win is all but settled, no move changes it, and a player that cared for nothing else would play at random.
# So points get this weight there. It falls to nothing as the chance of winning gets this far from 0 and from 1.
SETTLED_POINTS, SETTLED = 0.5, 0.06


@dataclass(frozen=True)
class Rewards:
    """The two rewards of a game: the share of the win, and points. Points are the score of the seat's team, and where
    wins over others are the metric, its lead over the table's mean.

    They are counted from `origins`, the seats' usual scores, in `unit`s, so that neither a constant nor a factor in the
    scores changes them. A player who is alone in a game that cannot be lost has its points in place of the win.
    """

    metric: str
    origins: Mapping[int, np.ndarray]  # by player count
    unit: float = 1.0

    @classmethod
    def fitted(cls, metric: str, survey: Sequence[Outcomes]) -> "Rewards":
        """Rewards scaled to a survey's games. The metric becomes the score if each seat's win can never differ."""
        counts = {each.rules.players for each in survey}
        tables = {count: [each for each in survey if each.rules.players == count] for count in counts}
        scores = {count: np.vstack([each.scores for each in own]) for count, own in tables.items()}
        medians = {count: np.quantile(each, 0.5, axis=0, method="lower") for count, each in scores.items()}
        is_fixed = all((each.winners == own[0].winners[0]).all() for own in tables.values() for each in own)
        rewards = cls("score" if is_fixed and not survey[0].rules.game.is_cooperative else metric, medians)
        variance = np.mean([np.mean(rewards.points(each) ** 2) for each in survey])
        return replace(rewards, unit=float(variance) ** 0.5 or 1.0)

    @property
    def vf_coefs(self) -> tuple[float, float]:
        return 0.5 if self.metric == "score" else 1 / WIN_SPREAD**2, 1.0

    def points(self, outcomes: Outcomes) -> np.ndarray:
        rules = outcomes.rules
        teams = np.array(rules.game.sides.captain[: rules.players])
        scores = (outcomes.scores - self.origins[rules.players]) * float(rules.game.score_sign)
        scores = scores @ (teams[:, None] == teams)
        if self.metric != "score" and teams.any():
            scores -= scores.mean(axis=1, keepdims=True)
        return scores / self.unit

    def of(self, outcomes: Outcomes) -> np.ndarray:
        """The rewards by game, seat and kind of value."""
        points = np.clip(self.points(outcomes), -MOST_POINTS, MOST_POINTS)
        can_lose = outcomes.rules.players > 1 or outcomes.rules.game.is_cooperative
        return np.stack([outcomes.win_shares if can_lose else points * WIN_SPREAD, points], axis=2)

    def advantages(self, returns: np.ndarray, values: np.ndarray, points: float) -> np.ndarray:
        """One advantage for each decision, from those of both kinds. `points` is the weight of points beside wins."""
        gains = returns - values
        if self.metric == "score":
            return gains[:, POINTS]
        settled = np.clip(1 - np.minimum(values[:, WIN], 1 - values[:, WIN]) / SETTLED, 0, 1)
        return gains[:, WIN] / WIN_SPREAD + gains[:, POINTS] * np.maximum(points, SETTLED_POINTS * settled)
