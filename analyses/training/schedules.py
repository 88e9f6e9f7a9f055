"""How a training's settings change from its start to its end."""

from typing import NamedTuple

from montecard.analyses.training.gradients import Lesson

IMITATED_CHANCE = 0.85  # the rest is spread over all moves, so that there is something left to explore
# Points tell a near miss from a rout, and so speed the learning of how to win. But they also teach a player who is
# behind to lose by little, where it should take a risk. So their weight falls, to nothing at this share of a training.
POINTS_UNTIL = 0.6


class Schedule(NamedTuple):
    """Each pair runs from the start to the end. The weights are in standard deviations of the advantage.

    `batch` is in decisions, and `following` is the share of its way that the magnet goes in a step. After the share
    `league` of the training, the learner plays only itself. `temperature` is the finished player's.
    From the share `averaged` on, the player is the mean of the learner's networks.
    """

    batch: int
    rate: tuple[float, float]
    entropy: tuple[float, float]
    barrier: tuple[float, float]
    pull: float = 0.0
    following: float = 0.005
    league: float | None = None
    temperature: float = 1.0
    averaged: float | None = None
    points: float = 0.5

    def points_at(self, progress: float) -> float:
        return self.points * max(1 - progress / POINTS_UNTIL, 0)

    def rate_at(self, progress: float) -> float:
        return self.rate[0] + progress * (self.rate[1] - self.rate[0])

    def lesson_at(self, progress: float, imitates: bool, values: tuple[float, float]) -> Lesson:
        entropy, barrier = (first * (last / first) ** progress for first, last in (self.entropy, self.barrier))
        return Lesson(entropy, barrier, self.pull, IMITATED_CHANCE * imitates, values)

    def for_a_trained_start(self) -> "Schedule":
        """Large steps and much exploring would undo what the start knows."""
        middle = self.lesson_at(0.6, False, (0, 0))
        return self._replace(
            rate=(self.rate_at(0.6), self.rate[1]),
            entropy=(middle.entropy, self.entropy[1]),
            barrier=(middle.barrier, self.barrier[1]),
            points=self.points_at(0.3),
        )


BEST_REPLY = Schedule(2**15, (2e-3, 1e-4), (0.04, 0.003), (0.003, 0.0003), temperature=0.25)
LEAGUE = Schedule(2**15, (2e-3, 5e-5), (0.05, 0.01), (0.01, 0.002), pull=0.15, temperature=0.5)
# Self-play circles round an equilibrium unless the magnet damps it, and then loses the moves that it will need again
# unless the barrier keeps them. Small batches shorten the delay between playing and learning, which also feeds circles.
# Small circles remain, and the mean of many lies near their centre.
EQUILIBRIUM = Schedule(2**13, (1e-3, 1e-4), (0.04, 0.015), (0.025, 0.01), pull=0.3, league=0.02, averaged=0.4)
