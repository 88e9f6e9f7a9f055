"""What all analyses agree on about a game's metrics: which are rates, and the interval of one's mean."""

import functools
import re

from montecard.analyses.stats.intervals import Estimate, mean_of, rate_of
from montecard.sim.engine.driver import COMMON_METRICS, LEAD_METRICS
from montecard.sim.engine.moments import Moments
from montecard.sim.model.game import Game

COMEBACKS = ("comebacks", "half_time_leads")  # the share of that name is the first of these metrics over the second

_YES_OR_NO = re.compile(r"1 (if|unless|for|in|when|while|once)\b")


def is_yes_or_no(description: str) -> bool:
    """Whether a metric or a field is described as "1 if ..." or the like."""
    return bool(_YES_OR_NO.match(description))


@functools.lru_cache(maxsize=64)
def rate_metrics(game: Game) -> frozenset[str]:
    described = {**COMMON_METRICS, **LEAD_METRICS, **game.metrics}
    return frozenset(name for name, description in described.items() if is_yes_or_no(description))


def metric_mean(moments: Moments, column: int, scale: int, is_rate: bool, signed: bool) -> Estimate:
    """`signed` says that some game gave a value below 0. A rate is one only while the sums bear its description out."""
    if signed:
        return mean_of(moments, column, scale)
    if is_rate and moments.product(column, column) <= scale * moments.total(column):
        return rate_of(moments, column, scale)
    return mean_of(moments, column, scale).within(0.0)
