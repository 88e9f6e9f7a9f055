"""How a figure moves along a number: whether it rises or falls, and whether in a straight line."""

import itertools
from collections.abc import Sequence
from statistics import linear_regression

from montecard.analyses.results.shared import Figure
from montecard.reports.numbers import is_above, known, widened

MOST_BEND = 0.06  # of the whole rise: a curve that strays further from its line is not called straight
FEWEST_ON_A_LINE = 3


def direction(figures: Sequence[Figure]) -> int:
    """1 if some figures clearly rise from the first to the last and never clearly fall, -1 if they so fall, else 0."""
    given = [widened(each, len(figures)) for each in figures if each["value"] is not None]
    pairs = list(itertools.combinations(given, 2))
    if pairs and is_above(given[-1], given[0]):
        return int(not any(is_above(early, late) for early, late in pairs))
    return -int(
        bool(pairs) and is_above(given[0], given[-1]) and not any(is_above(late, early) for early, late in pairs)
    )


def slope(ats: Sequence[float], figures: Sequence[Figure]) -> float | None:
    """What each step of 1 adds to some figures, or None unless they lie on a straight line."""
    if len(ats) < FEWEST_ON_A_LINE or any(each["value"] is None for each in figures) or not direction(figures):
        return None
    values = [known(each["value"]) for each in figures]
    step, start = linear_regression(ats, values)
    bend = max(abs(start + step * at - value) for at, value in zip(ats, values, strict=True))
    return step if bend <= MOST_BEND * abs(step) * (max(ats) - min(ats)) else None
