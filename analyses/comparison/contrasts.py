"""Paired comparisons among the points of a sweep. Each kind is one family, whose intervals hold all at once.

Win rates at different player counts are compared as multiples of the fair share.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from montecard.analyses.comparison.batch_means import RISK, Estimate, average
from montecard.analyses.comparison.candidates import figure
from montecard.analyses.experiment.question import Data

Statistics = Mapping[str, Sequence[Estimate]]  # by measure, then by point


def changes(statistics: Statistics, baselines: Sequence[int]) -> list[Data]:
    """For each point and measure, its difference from the point whose place is given."""
    risk = RISK / max(len(statistics) * sum(place != base for place, base in enumerate(baselines)), 1)
    return [
        {
            name: figure((each[place] - each[base].beside(each[place])).estimate(risk))
            for name, each in statistics.items()
            if place != base
        }
        for place, base in enumerate(baselines)
    ]


def _comparable(statistics: Sequence[Estimate], places: Sequence[int]) -> dict[int, Estimate]:
    """Those that have a value, by their places."""
    return {at: statistics[at].beside(statistics[places[0]]) for at in places if not math.isnan(statistics[at].value)}


def highest(statistics: Sequence[Estimate], places: Sequence[int]) -> list[int]:
    """The place of the highest statistic, then those of all that may truly be the highest."""
    found = _comparable(statistics, places)
    known = sorted(found, key=lambda at: -found[at].value)
    risk = RISK / max(len(known) - 1, 1)
    return [at for at in known if at == known[0] or (found[known[0]] - found[at]).bounds(risk)[0] <= 0]


def any_differ(statistics: Sequence[Estimate], places: Sequence[int], families: int) -> bool:
    """Whether two of the points are shown to differ. The ends were picked from all pairs, so all are paid for."""
    known = sorted(_comparable(statistics, places).values(), key=lambda each: each.value)
    risk = RISK / max(math.comb(len(known), 2) * families, 1)
    pairs = itertools.chain(((known[-1], low) for low in known[:-1]), ((high, known[0]) for high in known[1:-1]))
    return any((high - low).bounds(risk)[0] > 0 for high, low in pairs)


def switch_effects(
    statistics: Statistics,
    points: Sequence[Mapping[str, Any]],
    groups: Mapping[int, Sequence[int]],
    switches: Sequence[str],
) -> list[Data]:
    """Each switch's main effect and each pair's interaction, within each group of points, which is a full grid.

    A main effect is the mean with the switch on less that with it off. An interaction is how much more one switch does
    when the other is on than when it is off.
    """
    terms = [*itertools.combinations(switches, 1), *itertools.combinations(switches, 2)]
    risk, rows = RISK / max(len(terms) * len(statistics) * len(groups), 1), []
    for (count, places), term in itertools.product(groups.items(), terms):
        cells: dict[tuple[bool, ...], list[int]] = {}
        for place in places:
            cells.setdefault(tuple(points[place][name] for name in term), []).append(place)
        for name, each in statistics.items():
            mean = {cell: average([each[place] for place in members]) for cell, members in cells.items()}
            if len(term) == 1:
                effect = mean[True,] - mean[False,]
            else:
                effect = (mean[True, True] - mean[False, True]) - (mean[True, False] - mean[False, False])
            about = {"players": count, "measure": name, "switch": term[0], "with": term[1] if term[1:] else ""}
            rows.append(about | figure(effect.estimate(risk)))
    return rows
