"""What all analyses agree on about a game's metrics: the interval of one's mean."""

from montecard.analyses.stats.intervals import ConfidenceInterval, mean_of, rate_of
from montecard.sim.engine.moments import Moments


def is_share(moments: Moments, column: int, scale: int) -> bool:
    """Whether the sums of a column that is never below 0 bear out that it is at most 1 in each game."""
    return moments.product(column, column) <= scale * moments.total(column)


def metric_mean(moments: Moments, column: int, scale: int, is_rate: bool, signed: bool) -> ConfidenceInterval:
    """`signed` says that some game gave a value below 0."""
    if is_rate and not signed and is_share(moments, column, scale):
        return rate_of(moments, column, scale)
    return mean_of(moments, column, scale, signed)
