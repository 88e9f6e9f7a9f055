"""A claim's curve over one trait of the opponents: whether and where it turns, and which levels need fresh games.

No shape is assumed for the curve: a fitted one finds turns where the truth is flat, and misplaces them where it bends.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NotRequired

import numpy as np

from montecard.analyses.claim.task import BINS
from montecard.analyses.results.claim import EQUAL, Crossing
from montecard.analyses.stats.intervals import critical_value, shared_confidence

LEVELS, FINER_LEVELS = 9, 4  # the second are added round a turn
FURTHER = 4  # times the usual games, for a level that is played again, and at most for one that must be precise
SURE_ENOUGH = 3.2  # standard errors from a value at which a level is shown to lie beyond it 9 times in 10
PROMISING = 1.5  # standard errors beyond the margin that further games must promise for a turn
CLEAR_TRAIT = 6.0  # a trait that does not matter explains so much 1 time in 20
WINDOWS = (1, 2, 4, 8)  # the widths, in bins, at which a turn is looked for
TURNS, STEADY, UNCLEAR = "turns", "steady", "unclear"


def _sure(tests: int = LEVELS) -> float:
    """The critical value for showing that a level lies beyond a value: 2.5% a side, shared among the tests."""
    return critical_value(shared_confidence(tests))


class CurveShape(Crossing):
    """Whether a curve turns, at which levels, and where the claim holds."""

    status: str
    holds: str | None
    turns_again: NotRequired[bool]


class Reading(NamedTuple):
    """A claim's figure less its bound (positive where it holds), over the tables within `span` of a trait's `level`."""

    level: float
    value: float
    error: float
    span: float = 0.0


@dataclass(frozen=True)
class Curve:
    """Readings at rising levels, by column."""

    levels: np.ndarray
    values: np.ndarray
    errors: np.ndarray
    spans: np.ndarray

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "Curve":
        """The curve of some independent readings. Those of one level give their weighted mean."""
        at, values, errors, spans = np.array(readings).T
        levels, places = np.unique(at, return_inverse=True)
        total, widest = np.bincount(places, errors**-2.0), np.zeros(len(levels))
        np.maximum.at(widest, places, spans)
        return cls(levels, np.bincount(places, errors**-2.0 * values) / total, total**-0.5, widest)

    def signs(self, margin: float, critical: float) -> np.ndarray:
        """Each level's side: 1 or -1 where it is shown to lie beyond the margin, and else 0."""
        return np.sign(self.values) * (np.abs(self.values) - margin > critical * self.errors)

    def doubtful(self, margin: float, error: float) -> np.ndarray:
        """The likeliest level on each side on which the curve is not shown to pass the margin, but might well be, after
        a further reading with such an `error`. More doubt is allowed once it is shown to pass on the other side.
        """
        leads = [(side * self.values - margin) / self.errors for side in (1, -1)]
        least = PROMISING if np.max(leads) > _sure() else _sure()
        hopes = [each * np.hypot(1, self.errors / error) for each in leads]
        open_sides = [hope for lead, hope in zip(leads, hopes, strict=True) if lead.max() <= _sure()]
        return np.unique([self.levels[hope.argmax()] for hope in open_sides if hope.max() > least])

    def _unclear(self, margin: float) -> CurveShape:
        """A curve with no proven turn: where it may cross, and any settled stretch round its clearest level."""
        signs, shown = self.signs(margin, critical_value()), self.signs(margin, _sure())
        surest, last = np.argmax((np.abs(self.values) - margin) / self.errors), len(signs) - 1
        unclear: CurveShape = {"status": UNCLEAR, "estimate": None, "low": None, "high": None, "holds": None}
        if not shown[surest]:
            return {**unclear, "low": self.levels[0], "high": self.levels[last]}
        others = np.flatnonzero(signs != shown[surest])
        start, stop = max(others[others < surest], default=-1) + 1, min(others[others > surest], default=last + 1) - 1
        return {
            **unclear,
            "low": self.levels[max(others[0] - 1, 0)],
            "high": self.levels[min(others[-1] + 1, last)],
            "holds": "in part" if shown[surest] > 0 else "not in part",
            "settled_from": self.levels[start],
            "settled_to": self.levels[stop],
        }

    def _turn(self, margin: float, detail: Sequence[Reading]) -> CurveShape:
        """Where the curve turns: within the narrowest stretch in which it is shown to lie on each side of 0.

        The estimate is where the best fit that only rises, or only falls, passes 0 in that stretch.
        """
        from scipy.optimize import isotonic_regression

        shown = self.signs(margin, _sure())
        first, last = sorted(np.argmax((side * self.values - margin) / self.errors) for side in (1, -1))
        own = map(Reading, self.levels, self.values, self.errors, self.spans)
        between = [each for each in (*own, *detail) if self.levels[first] <= each.level <= self.levels[last]]
        levels, values, errors, spans = np.array(sorted(between)).T
        values, starts, ends = values * shown[last], levels - spans, levels + spans
        is_pair = np.outer(values < -_sure() * errors, values > _sure() * errors) & np.less.outer(levels, levels)
        lows, highs = np.minimum.outer(starts, starts)[is_pair], np.maximum.outer(ends, ends)[is_pair]
        low, high = lows[narrowest := np.argmin(highs - lows)], highs[narrowest]
        inside = (low <= starts) & (ends <= high)
        rising = isotonic_regression(values[inside], weights=errors[inside] ** -2.0).x
        return {
            "status": TURNS,
            "estimate": float(np.interp(0, rising, levels[inside])),
            "low": max(low, self.levels[0]),
            "high": min(high, self.levels[-1]),
            "holds": "above" if shown[last] > 0 else "below",
            "turns_again": int(np.count_nonzero(np.diff(shown[shown != 0]))) > 1,
        }

    def crossing(self, margin: float, detail: Callable[[], Sequence[Reading]] = list) -> CurveShape:
        """Whether and where the curve turns, which it does only if it is shown to pass the margin on both sides.

        What is said of all levels at once needs no correction for their number: it is wrong only if it is of the worst.
        `detail` gives further readings, by which to place a turn.
        """
        signs, shown = self.signs(margin, critical_value()), self.signs(margin, _sure())
        steady: CurveShape = {"status": STEADY, "estimate": None, "low": None, "high": None, "holds": EQUAL}
        if abs(signs.sum()) == len(signs):
            return {**steady, "holds": "everywhere" if signs[0] > 0 else "nowhere"}
        if np.all(np.abs(self.values) + critical_value() * self.errors <= margin):
            return steady
        return self._turn(margin, detail()) if shown.min() < 0 < shown.max() else self._unclear(margin)


# The claim's own games in some bins, from the first to before the last: their figure and error, if they are enough.
Window = Callable[[int, int], tuple[float, float] | None]
# Fresh games at some levels, by a multiple of the usual games for each, and a name for the deals. None if it failed.
Measuring = Callable[[np.ndarray, Sequence[float], str], list[Reading] | None]


def _explained_variation(window: Window) -> float:
    """How much of the figure's variation a trait explains: the sum of squares of a parabola, in standard errors."""
    step = BINS // 8
    found = [(start, *seen) for start in range(0, BINS, step) if (seen := window(start, start + step))]
    if len(found) < 2:
        return 0.0
    at, values, errors = np.array(found).T
    fitted = np.polyval(np.polyfit(at, values, min(len(found) - 1, 2), w=1 / errors), at)
    return float(np.sum(((fitted - np.average(values, weights=errors**-2.0)) / errors) ** 2))


@dataclass(frozen=True)
class Tracing:
    """Traces the curve of one of so many `traits`. `error` is that of a level's usual fresh games, and
    `further_error` that of FURTHER games.

    Unless the claim's games `can_tell` of this trait apart from the others, they only help to pick it. If it `refines`,
    fresh games round a turn are worth their time.
    """

    window: Window
    measure: Measuring
    levels: np.ndarray
    margin: float
    traits: int
    error: float
    further_error: float
    can_tell: bool = True
    refines: bool = True
    is_whole: bool = False

    def _reading(self, start: int, stop: int, tests: int, level: float | None = None) -> list[Reading]:
        """The reading of some bins, if any. Its error is widened so that `_sure()` holds for one of so many tests."""
        if not (seen := self.can_tell and self.window(start, stop)):
            return []
        low, high = np.interp([start, stop], [0, BINS], self.levels[[0, -1]])
        level = (low + high) / 2 if level is None else level
        return [Reading(level, seen[0], seen[1] * _sure(tests) / _sure(), max(level - low, high - level))]

    def _seen(self) -> list[Reading]:
        """The inner levels, each from the games nearest to it. Those games picked the trait, and pay for that."""
        middles = np.interp(np.arange(BINS) + 0.5, [0, BINS], self.levels[[0, -1]])
        edges = np.searchsorted(middles, (self.levels[:-1] + self.levels[1:]) / 2).tolist()
        inner = zip(edges, edges[1:], self.levels[1:-1].tolist(), strict=False)
        return [each for start, stop, at in inner for each in self._reading(start, stop, LEVELS * self.traits, at)]

    def _detail(self) -> list[Reading]:
        bins = [(start, start + width) for width in WINDOWS for start in range(BINS - width + 1)]
        return [each for start, stop in bins for each in self._reading(start, stop, 2 * BINS)]

    def _multiples(self, seen: Sequence[Reading], levels: np.ndarray) -> list[float]:
        """The games for each missing level: more than usual if that could show all the curve to lie in one zone."""
        if not seen or Curve.of(seen).crossing(self.margin)["status"] != STEADY:
            return [1.0] * len(levels)
        nearest = np.interp(levels, *np.array(seen).T[:2])
        needed = (SURE_ENOUGH * self.error / (np.abs(nearest) - self.margin)) ** 2
        return np.where(needed <= 2 * FURTHER, np.clip(needed, 1, FURTHER), 1).tolist()

    def first_readings(self) -> list[Reading]:
        """What the claim's games show, and fresh games at the ends and at any level that those seldom had."""
        seen = [each for each in self._seen() if each.error < 2 * self.error]
        missing = np.setdiff1d(self.levels, [each.level for each in seen])
        fresh = self.measure(missing, self._multiples(seen, missing), "level")
        return sorted(seen + fresh) if fresh else []

    def finish(self, readings: list[Reading]) -> tuple[Curve, CurveShape]:
        """Plays again any level that may show a turn, judges the curve, and closes in on any turn."""
        for deals in ("again", "once more"):
            if len(doubtful := Curve.of(readings).doubtful(self.margin, self.further_error)):
                readings = readings + (self.measure(doubtful, [FURTHER] * len(doubtful), deals) or [])
        curve, detail = Curve.of(readings), functools.cache(self._detail)
        found = curve.crossing(self.margin, detail)
        if self.refines and found["status"] == TURNS and found["low"] is not None and found["high"] is not None:
            finer = np.linspace(found["low"], found["high"], FINER_LEVELS + 2)[1:-1]
            finer = np.unique(finer.round(0 if self.is_whole else 12))
            closer = self.measure(finer, [FURTHER] * len(finer), "finer") or []
            found = curve.crossing(self.margin, lambda: [*detail(), *closer])
        return curve, found


def trace(tracings: Sequence[Tracing]) -> tuple[int, Curve, CurveShape] | None:
    """The place of the trait that matters most, and its curve. None if the games for it could not be played.

    It is the one that explains most, unless a close second has ends that differ more.
    """
    explained = [float(f"{_explained_variation(each.window):.6g}") for each in tracings]
    best, *others = sorted(range(len(tracings)), key=lambda place: -explained[place])
    contenders = [best, *(place for place in others[:1] if explained[place] > max(explained[best] / 2, CLEAR_TRAIT))]
    looks = {place: tracings[place].first_readings() for place in contenders}
    if not all(looks.values()):
        return None
    best, widening = (
        max(looks, key=lambda at: abs(looks[at][0].value - looks[at][-1].value)),
        _sure(LEVELS * len(looks)),
    )
    readings = [each if each.span else each._replace(error=each.error * widening / _sure()) for each in looks[best]]
    return best, *tracings[best].finish(readings)
