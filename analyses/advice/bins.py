"""The steps of a feature along a chart's axis."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from montecard.analyses.advice.options import value_name
from montecard.analyses.experiment.question import Data
from montecard.sim.model.game import Game
from montecard.strategies.text.vocabulary import features_of

LEAST_SHARE = 0.003


@dataclass(frozen=True)
class Bins:
    """A bin runs from its start up to the next one's. The outer two take in all that lies beyond them."""

    feature: str
    starts: tuple[float, ...]

    def places(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts[1:], values, side="right")

    def about(self, game: Game, met: Mapping[float, int]) -> Data:
        """`met` has the values that were met. Each bin is named by the least and the most of its own."""
        inside: list[list[float]] = [[] for _ in self.starts]
        for value, place in zip(sorted(met), self.places(np.array(sorted(met))), strict=True):
            inside[place].append(value)
        ends = [
            (values[0], values[-1]) if values else (start, start)
            for start, values in zip(self.starts, inside, strict=True)
        ]
        names = [" to ".join(dict.fromkeys(value_name(game, self.feature, end) for end in pair)) for pair in ends]
        feature = features_of(game)[self.feature]
        bins = [{"name": name, "least": low, "most": high} for name, (low, high) in zip(names, ends, strict=True)]
        return {"name": self.feature, "is_named": bool(feature.labels), "bins": bins}


def bins_for(game: Game, feature: str, counts: Mapping[float, int], most: int) -> Bins:
    """Each value has a bin of its own where there is room and it is common enough. Named values always do."""
    if labels := features_of(game)[feature].labels:
        return Bins(feature, tuple(sorted({*map(float, range(len(labels))), *counts})))
    values, total = sorted(counts), sum(counts.values())
    for least in (LEAST_SHARE * 1.2**step * total for step in itertools.count()):
        starts, held = [values[0]], 0
        for value in values:
            if held >= least:
                starts, held = [*starts, value], 0
            held += counts[value]
        if held < least and len(starts) > 2:
            starts.pop()
        if len(starts) <= most:
            break
    return Bins(feature, tuple(starts))
