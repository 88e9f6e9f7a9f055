"""What all analyses agree on about a game's metrics: the interval of one's mean."""

from montecard.analyses.stats.intervals import Estimate, mean_of, rate_of
from montecard.sim.engine.moments import Moments

COMEBACKS = ("comebacks", "half_time_leads")  # the share of that name is the first of these metrics over the second


def is_share(moments: Moments, column: int, scale: int) -> bool:
    """Whether the sums of a column that is never below 0 bear out that it is at most 1 in each game."""
    return moments.product(column, column) <= scale * moments.total(column)


def metric_mean(moments: Moments, column: int, scale: int, is_rate: bool, signed: bool) -> Estimate:
    """`signed` says that some game gave a value below 0."""
    if is_rate and not signed and is_share(moments, column, scale):
        return rate_of(moments, column, scale)
    return mean_of(moments, column, scale, signed)
