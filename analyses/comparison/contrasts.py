"""Paired comparisons among the points of a sweep. Each kind is one family, whose intervals hold all at once.

Win rates at different player counts are compared as multiples of the fair share.
"""

import itertools
import math
from collections.abc import Mapping, Sequence

from montecard.analyses.results.shared import Figure, Values
from montecard.analyses.results.tuning import SwitchEffect
from montecard.analyses.stats.intervals import Estimate, average, shared_confidence

Estimates = Mapping[str, Sequence[Estimate]]  # by measure, then by point


def changes(estimates: Estimates, baselines: Sequence[int]) -> list[dict[str, Figure]]:
    """Each point's difference from its baseline, whose place is given, in each measure."""
    confidence = shared_confidence(len(estimates) * sum(place != base for place, base in enumerate(baselines)))
    return [
        {
            name: (each[place] - each[base].at_share(each[place].fair_share)).interval(confidence).figure()
            for name, each in estimates.items()
            if place != base
        }
        for place, base in enumerate(baselines)
    ]


def _comparable(estimates: Sequence[Estimate], places: Sequence[int]) -> dict[int, Estimate]:
    """The estimates that have a value, by their places, all at the first one's player count."""
    fair_share = estimates[places[0]].fair_share
    return {at: estimates[at].at_share(fair_share) for at in places if not math.isnan(estimates[at].value)}


def highest(estimates: Sequence[Estimate], places: Sequence[int]) -> list[int]:
    """The place of the highest estimate, then those of all that may truly be the highest."""
    found = _comparable(estimates, places)
    known = sorted(found, key=lambda at: -found[at].value)
    confidence = shared_confidence(len(known) - 1)
    return [at for at in known if at == known[0] or (found[known[0]] - found[at]).bounds(confidence)[0] <= 0]


def any_differ(estimates: Sequence[Estimate], places: Sequence[int], families: int) -> bool:
    """Whether two of the points are shown to differ. The ends were picked from all pairs, so all are paid for."""
    known = sorted(_comparable(estimates, places).values(), key=lambda each: each.value)
    confidence = shared_confidence(math.comb(len(known), 2) * families)
    pairs = itertools.chain(((known[-1], low) for low in known[:-1]), ((high, known[0]) for high in known[1:-1]))
    return any((high - low).bounds(confidence)[0] > 0 for high, low in pairs)


def switch_effects(
    estimates: Estimates,
    points: Sequence[Values],
    groups: Mapping[int, Sequence[int]],
    switches: Sequence[str],
) -> list[SwitchEffect]:
    """Each switch's main effect and each pair's interaction, within each group of points, which is a full grid.

    A main effect is the mean with the switch on less that with it off. An interaction is how much more one switch does
    when the other is on than when it is off.
    """
    terms = [*itertools.combinations(switches, 1), *itertools.combinations(switches, 2)]
    confidence, rows = shared_confidence(len(terms) * len(estimates) * len(groups)), list[SwitchEffect]()
    for (count, places), term in itertools.product(groups.items(), terms):
        cells: dict[tuple[bool, ...], list[int]] = {}
        for place in places:
            cells.setdefault(tuple(points[place][name] for name in term), []).append(place)
        for name, each in estimates.items():
            mean = {cell: average([each[place] for place in members]) for cell, members in cells.items()}
            if len(term) == 1:
                effect = mean[True,] - mean[False,]
            else:
                effect = (mean[True, True] - mean[False, True]) - (mean[True, False] - mean[False, False])
            other, figure = term[1] if term[1:] else "", effect.interval(confidence).figure()
            rows.append({"players": count, "measure": name, "switch": term[0], "with": other, **figure})
    return rows
