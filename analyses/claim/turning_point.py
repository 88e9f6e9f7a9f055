"""Finds which trait of the opponents affects a claim most, and the level at which the claim turns true or false.

A first set of games fixes the traits at the ends of their ranges, for all the opponents, and picks one. Fresh games
then measure that one at several levels, so that nothing reported has paid for the choice. No shape is assumed for the
curve: a fitted one finds turns where the truth is flat, and misplaces them where it bends.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import NotRequired

import numpy as np

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import Bounds, SequentialTest
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.metrics.expressions import read_expression
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.results.claim import EQUAL, REFUTED, SUPPORTED, Crossing, CurvePoint, TurningPoint
from montecard.analyses.stats.intervals import LEAST_SEEN, Estimate, critical_value, shared_confidence
from montecard.analyses.stats.sampling import BlockSample, extend
from montecard.sim.parallel.runner import Runner
from montecard.strategies.crowd.draws import Trait, pinned, traits_of
from montecard.strategies.spec import Player

LEVELS, FINER_LEVELS = 9, 4  # the second are added round a turn
CHOOSING_SHARE = 0.4
FURTHER = 4  # times the games, for a level that is played again or added
# The search plays as many games as the claim did, or up to so many times more while that costs few decisions.
MOST_MULTIPLE, USUAL_DECISIONS = 16, 8_000_000
FEWEST_BLOCKS, COUNTING_GAMES = 128, 500  # at one level
TURNS, STEADY, UNCLEAR = "turns", "steady", "unclear"
_SHOWN = {
    **{side: {SUPPORTED, REFUTED} for side in ("above", "below")},
    **{where: {SUPPORTED} for where in ("everywhere", "in part")},
    **{where: {REFUTED} for where in ("nowhere", "not in part")},
}


def _sure() -> float:
    """The critical value for showing that a level lies beyond a value: 2.5% a side, shared among the levels."""
    return critical_value(shared_confidence(LEVELS))


class CurveShape(Crossing):
    """Whether a curve turns, at which levels, and where the claim holds."""

    status: str
    holds: str | None
    turns_again: NotRequired[bool]


@dataclass(frozen=True)
class Curve:
    """A claim's figure less its bound (positive where it holds), with standard errors, at rising levels of a trait."""

    levels: np.ndarray
    values: np.ndarray
    errors: np.ndarray

    def joined(self, other: "Curve") -> "Curve":
        """The curve with further measurements. A level that both have gets their weighted mean."""
        levels, places = np.unique(np.append(self.levels, other.levels), return_inverse=True)
        weights, values = np.append(self.errors, other.errors) ** -2.0, np.append(self.values, other.values)
        total = np.bincount(places, weights)
        return Curve(levels, np.bincount(places, weights * values) / total, total**-0.5)

    def signs(self, margin: float, critical: float) -> np.ndarray:
        """Each level's side: 1 or -1 where it is shown to lie beyond the margin, and else 0."""
        return np.sign(self.values) * (np.abs(self.values) - margin > critical * self.errors)

    def doubtful(self, margin: float) -> np.ndarray:
        """The likeliest level on each side on which the curve may pass the margin, and is not shown to.

        More doubt is allowed once it is shown to pass on the other side.
        """
        leads = [(side * self.values - margin) / self.errors for side in (1, -1)]
        least = -1 if np.max(leads) > _sure() else 0
        return np.unique([self.levels[each.argmax()] for each in leads if least < each.max() <= _sure()])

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

    def _passed(self, places: range, side: int) -> int:
        """The first of some places by which it has surely been on that side of 0: as that level shows alone, or pooled
        with those just before it. The last of them is known to be there.
        """
        weights, values = self.errors[places] ** -2.0, side * self.values[places]
        for end in range(len(places)):
            back = slice(end, None, -1)
            if np.any(np.cumsum((weights * values)[back]) > _sure() * np.sqrt(np.cumsum(weights[back]))):
                return places[end]
        return places[-1]

    def _turn(self, margin: float) -> CurveShape:
        """Where the curve turns: between the nearest levels by which it has surely been on each side of 0.

        The estimate is where the best fit that only rises, or only falls, passes 0 between them.
        """
        from scipy.optimize import isotonic_regression

        sides, shown = self.signs(0, _sure()), self.signs(margin, _sure())
        first, last = sorted(np.argmax((side * self.values - margin) / self.errors) for side in (1, -1))
        close = self._passed(range(first + 1, last + 1), sides[last])
        start = self._passed(range(close - 1, first - 1, -1), sides[first])
        levels, values, errors = (each[start : close + 1] for each in (self.levels, self.values, self.errors))
        rising = isotonic_regression(sides[last] * values, weights=errors**-2.0).x
        return {
            "status": TURNS,
            "estimate": float(np.interp(0, rising, levels)),
            "low": levels[0],
            "high": levels[-1],
            "holds": "above" if sides[last] > 0 else "below",
            "turns_again": int(np.count_nonzero(np.diff(shown[shown != 0]))) > 1,
        }

    def crossing(self, margin: float) -> CurveShape:
        """Whether and where the curve turns, which it does only if it is shown to pass the margin on both sides.

        What is said of all levels at once needs no correction for their number: it is wrong only if it is of the worst.
        """
        signs, shown = self.signs(margin, critical_value()), self.signs(margin, _sure())
        steady: CurveShape = {"status": STEADY, "estimate": None, "low": None, "high": None, "holds": EQUAL}
        if abs(signs.sum()) == len(signs):
            return {**steady, "holds": "everywhere" if signs[0] > 0 else "nowhere"}
        if np.all(np.abs(self.values) + critical_value() * self.errors <= margin):
            return steady
        return self._turn(margin) if shown.min() < 0 < shown.max() else self._unclear(margin)


Measuring = Callable[[np.ndarray, float, str], Curve | None]  # by levels, a multiple of the games, a name for the deals


def trace(measure: Measuring, levels: np.ndarray, margin: float, is_whole: bool = False) -> Curve | None:
    """Measures all the levels, then again any that may show a turn, then some finer ones round a turn."""
    if not (curve := measure(levels, 1, "level")):
        return None
    for deals in ("again", "once more"):
        if len(doubtful := curve.doubtful(margin)) and (again := measure(doubtful, FURTHER, deals)):
            curve = curve.joined(again)
    found = curve.crossing(margin)
    if found["status"] == TURNS and found["low"] is not None and found["high"] is not None:
        finer = np.linspace(found["low"], found["high"], FINER_LEVELS + 2)[1:-1]
        if closer := measure(np.unique(finer.round() if is_whole else finer.round(12)), FURTHER, "finer"):
            curve = curve.joined(closer)
    return curve


def _traits(setups: Sequence[Setup]) -> list[Trait]:
    found = {trait.name: trait for player in setups[0].players[1:] for trait in traits_of(player.policy)}
    return [trait for trait in found.values() if trait.low < trait.high]


def _with_traits(setup: Setup, levels: Mapping[str, float], seed: int, everyone: bool) -> Setup:
    fixed = setup.players
    for trait, level in levels.items():
        fixed = tuple(Player(player.name, pinned(player.policy, trait, level)) for player in fixed)
    return replace(setup, players=fixed if everyone else (setup.players[0], *fixed[1:]), seed=seed)


def _design(traits: int) -> np.ndarray:
    """A row for each table, with 1 where a trait is at its highest and -1 at its lowest.

    It is a Hadamard matrix folded over: every table tells of every trait, and no pair of traits can pass for a third.
    """
    from scipy.linalg import hadamard

    square = hadamard(2 ** math.ceil(math.log2(traits)))
    return np.vstack([square, -square])[:, :traits]


@dataclass
class _TraitSearch:
    """Plays a claim again with its opponents' traits fixed at chosen levels."""

    runner: Runner
    test: SequentialTest
    everyone: bool  # whether the first player is one of the field
    games: int = 0

    def _play(self, tasks: Sequence[TermTask], games: float, fewest: int) -> list[DeltaMethod]:
        """Each task's sums; or none at all, if the user interrupted or the metric has no interval somewhere."""
        goals = {BlockSample(task): max(int(games / task.games_per_block), fewest) for task in tasks}
        extend(self.runner, goals)
        if self.runner.interrupted:
            return []
        self.games += sum(each.games for each in goals)
        samples = [DeltaMethod(each.task, each.tally) for each in goals]
        return samples if all(each.has_interval for each in samples) else []

    @cached_property
    def budget(self) -> float:
        """The games for the search. They depend on a game's decisions and not on time, so a seed fixes them."""
        own, games = self.test.task, self.test.games
        work = read_expression(own.setups[0].game, "decisions", 1)
        samples = self._play([TermTask(own.setups[:1], work, is_kept=False)], 0, LEAST_SEEN)
        affordable = USUAL_DECISIONS / max([1, *(each.value for each in samples)])
        return max(games, min(MOST_MULTIPLE * games, affordable, self.test.most_blocks * own.games_per_block))

    def measure(self, points: Sequence[tuple[Mapping[str, float], str]], share: float) -> list[DeltaMethod]:
        """Plays each point for `share` of the budget. A point is the traits' levels and a name for its deals."""
        own, tasks = self.test.task, []
        for levels, deals in points:
            seed = derived_seed(own.setups[0].seed, deals)
            setups = tuple(_with_traits(setup, levels, seed, self.everyone) for setup in own.setups)
            tasks.append(TermTask(setups, own.expression, is_kept=False))
        return self._play(tasks, share * self.budget, FEWEST_BLOCKS)

    def choose(self, traits: Sequence[Trait]) -> Trait | None:
        """The trait whose two ends differ most, by a factorial design."""
        if len(traits) == 1:
            return traits[0]
        design = _design(len(traits))
        tables = [
            {each.name: each.high if end > 0 else each.low for each, end in zip(traits, row, strict=True)}
            for row in design
        ]
        samples = self.measure([(levels, "traits") for levels in tables], CHOOSING_SHARE / len(tables))
        return traits[np.abs([each.value for each in samples] @ design).argmax()] if samples else None

    def shares(self, trait: Trait, levels: np.ndarray) -> np.ndarray | None:
        """The observable rate that each level of a trait produces; None if no rate tells the levels apart."""
        if not trait.counted:
            return levels if trait.habit else None
        own = self.test.task.setups[0]
        field = next(player for player in own.players[1:] if trait in traits_of(player.policy))
        alone, seed = replace(own, players=(field,) * len(own.players), apart=()), derived_seed(own.seed, "counting")
        ratio = read_expression(own.game, " / ".join(trait.counted), len(own.players))
        tables = [_with_traits(alone, {trait.name: level}, seed, True) for level in levels]
        tasks = [TermTask((table,), ratio, is_kept=False) for table in tables]
        if not (samples := self._play(tasks, COUNTING_GAMES, 2)):
            return None
        counted = np.array([each.value for each in samples])
        steady = (np.maximum if counted[-1] > counted[0] else np.minimum).accumulate(counted)
        return steady if np.abs(steady - counted).max() < abs(counted[-1] - counted[0]) / 10 else None


def shown_verdicts(turn: CurveShape | None) -> set[str]:
    """Which of `supported` and `refuted` the search for a turning point showed at some of the field's tables."""
    return _SHOWN.get(turn["holds"] or "", set()) if turn else set()


def _rounded(value: float) -> float:
    """A value to six significant digits, since processors may differ in a fit's last digits."""
    return float(f"{value:.6g}")


def _converted(crossing: Crossing, convert: Callable[[float | None], float | None]) -> Crossing:
    estimate, low, high = map(convert, (crossing["estimate"], crossing["low"], crossing["high"]))
    converted: Crossing = {"estimate": estimate, "low": low, "high": high}
    if "settled_from" in crossing:
        converted["settled_from"] = convert(crossing["settled_from"])
        converted["settled_to"] = convert(crossing["settled_to"])
    return converted


def turning_point(
    runner: Runner, test: SequentialTest, bounds: Bounds, compares_strategies: bool
) -> TurningPoint | None:
    """How a claim varies with its opponents' traits. None unless they have random traits and it has one bound."""
    setups, sign = test.task.setups, math.isfinite(bounds.above) - math.isfinite(bounds.below)
    if not sign or not (traits := _traits(setups)) or test.blocks < FEWEST_BLOCKS:
        return None
    search = _TraitSearch(runner, test, not compares_strategies and setups[0].games_per_block == 1)
    if not (trait := search.choose(traits)):
        return None
    levels = np.linspace(trait.low, trait.high, LEVELS)
    levels = np.unique(levels.round()) if trait.whole else levels
    bound, share = bounds.above if sign > 0 else bounds.below, (1 - CHOOSING_SHARE * (len(traits) > 1)) / len(levels)
    margin = test.margin * test.sums.is_paired

    def measure(at: np.ndarray, multiple: float, deals: str) -> Curve | None:
        points = [({trait.name: level}, f"{deals} {place}") for place, level in enumerate(at.tolist())]
        figures = [(sign * (each.value - bound), each.error) for each in search.measure(points, multiple * share)]
        return Curve(at, *np.array(figures).T) if figures else None

    if not (curve := trace(measure, levels, margin, trait.whole)):
        return None
    found, shares = curve.crossing(margin), search.shares(trait, levels)
    if runner.interrupted:
        return None

    def share_at(level: float | None) -> float | None:
        return None if level is None or shares is None else _rounded(np.interp(level, levels, shares))

    def row(level: float) -> CurvePoint:
        value, error = (float(np.interp(level, curve.levels, each)) for each in (curve.values, curve.errors))
        middle, low, high = map(_rounded, astuple(Estimate(bound + sign * value, error).interval()))
        return {"level": _rounded(level), "share": share_at(level), "estimate": middle, "low": low, "high": high}

    change, error = abs(curve.values[-1] - curve.values[0]), math.hypot(*curve.errors[[0, -1]])
    is_steep = found["holds"] not in (None, EQUAL) and bool(change > max(critical_value() * error, margin))
    return {
        "trait": trait.name,
        "meaning": trait.doc,
        "habit": trait.habit if shares is not None else "",
        "traits": [each.name for each in traits],
        "matters": is_steep or bool(shown_verdicts(found) - {test.verdict}),
        **found,
        **_converted(found, lambda level: None if level is None else _rounded(level)),
        "share": _converted(found, share_at),
        "curve": [row(level) for level in levels.tolist()],
        "games": search.games,
    }
