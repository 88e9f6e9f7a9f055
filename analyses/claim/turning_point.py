"""Which trait of a field changes a claim's figure most, and where the claim turns from false to true.

A first set of games fixes the traits at the ends of their ranges, for all the opponents, and picks one. Fresh games
then measure that one at several levels, so that nothing reported has paid for the choice.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import Bounds, SequentialTest
from montecard.analyses.experiment.question import Data, derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.metrics.expressions import read_expression
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.stats.intervals import CONFIDENCE, LEAST_SEEN, critical_value, shared_confidence
from montecard.sim.parallel.runner import Request, Runner
from montecard.strategies.crowd.draws import Trait, pinned, traits_of
from montecard.strategies.spec import Player

LEVELS = 9
LOOKS = 4  # among which the one-sided risk is shared, since a cubic can be on the wrong side in as many places
LEAST_FIT = 0.1  # the chance of a misfit as large, below which a curve is not smoothed
CHOOSING_SHARE = 0.4
# The search plays as many games as the claim did, or up to so many times more while that costs few decisions.
MOST_MULTIPLE, USUAL_DECISIONS = 16, 8_000_000
FEWEST_BLOCKS, COUNTING_GAMES = 128, 500  # at one level
_LEVEL_KEYS = ("estimate", "low", "high", "settled_from", "settled_to")
TURNS, STEADY, UNCLEAR = "turns", "steady", "unclear"


@dataclass(frozen=True)
class Curve:
    """A figure and its standard error at some rising levels."""

    levels: np.ndarray
    values: np.ndarray
    errors: np.ndarray

    def smoothed(self) -> "Curve":
        """The cubic that fits best, on a fine grid; or the curve itself, if it belies that."""
        from scipy.special import chdtrc

        fine, own = np.linspace(-1, 1, 801), np.interp(self.levels, self.levels[[0, -1]], (-1, 1))
        factors, covariances = np.polyfit(own, self.values, 3, w=1 / self.errors, cov="unscaled")
        misfit = np.sum(((np.polyval(factors, own) - self.values) / self.errors) ** 2)
        if chdtrc(len(own) - len(factors), misfit) < LEAST_FIT:
            return self
        powers = np.vander(fine, len(factors))
        errors = np.sqrt(np.sum(powers @ covariances * powers, axis=1))
        # A bend too slight for the test above still misleads a cubic, by about as much as a quartic differs from it.
        bend = np.polyval(np.polyfit(own, self.values, 4, w=1 / self.errors), fine) - powers @ factors
        return Curve(np.interp(fine, (-1, 1), self.levels[[0, -1]]), powers @ factors, np.hypot(errors, bend))

    def signs(self, confidence: float = CONFIDENCE) -> np.ndarray:
        """0 where it is not shown to be on either side of 0."""
        return np.sign(self.values) * (np.abs(self.values) > critical_value(confidence) * self.errors)

    def _unclear(self, signs: np.ndarray, shown: np.ndarray) -> Data:
        """The levels between which it may cross, and the stretch round the surest level, if that is sure."""
        surest, last = np.argmax(np.abs(self.values / self.errors)), len(signs) - 1
        if not shown[surest]:
            return {"low": self.levels[0], "high": self.levels[last]}
        others = np.flatnonzero(signs != shown[surest])
        start, stop = max(others[others < surest], default=-1) + 1, min(others[others > surest], default=last + 1) - 1
        return {
            "low": self.levels[max(others[0] - 1, 0)],
            "high": self.levels[min(others[-1] + 1, last)],
            "holds": "in part" if shown[surest] > 0 else "not in part",
            "settled_from": self.levels[start],
            "settled_to": self.levels[stop],
        }

    def crossing(self) -> Data:
        """Where it passes 0. The interval has the levels at which it may be 0, as in Fieller's method."""
        signs, shown = self.signs(), self.signs(1 - 2 * (1 - shared_confidence(LOOKS)))
        found: Data = {"status": UNCLEAR, "estimate": None, "low": None, "high": None, "holds": None}
        if abs(signs.sum()) == len(signs):
            return found | {"status": STEADY, "holds": "everywhere" if signs[0] > 0 else "nowhere"}
        if not shown.min() < 0 < shown.max():
            return found | self._unclear(signs, shown)
        first, last = sorted(pick(self.values / self.errors) for pick in (np.argmin, np.argmax))
        open_ = np.flatnonzero(signs[first : last + 1] != signs[first])[0] + first - 1
        close = np.flatnonzero(signs[first : last + 1] != signs[last])[-1] + first + 1
        at = next(at for at in range(open_, close) if self.values[at + 1] * signs[first] <= 0)
        part = self.values[at] / (self.values[at] - self.values[at + 1])
        return {
            "status": TURNS,
            "estimate": self.levels[at] + part * (self.levels[at + 1] - self.levels[at]),
            "low": self.levels[open_],
            "high": self.levels[close],
            "holds": "above" if signs[last] > 0 else "below",
            "turns_again": int(np.count_nonzero(np.diff(shown[shown != 0]))) > 1,
        }


def _traits(setups: Sequence[Setup]) -> list[Trait]:
    found = {trait.name: trait for player in setups[0].players[1:] for trait in traits_of(player.plan)}
    return [trait for trait in found.values() if trait.low < trait.high]


def _with_traits(setup: Setup, levels: Mapping[str, float], seed: int, everyone: bool) -> Setup:
    fixed = setup.players
    for trait, level in levels.items():
        fixed = tuple(Player(player.name, pinned(player.plan, trait, level)) for player in fixed)
    return replace(setup, players=fixed if everyone else (setup.players[0], *fixed[1:]), seed=seed)


def _design(traits: int) -> np.ndarray:
    """A row for each table, with 1 where a trait is at its highest and -1 at its lowest.

    It is a Hadamard matrix folded over: every table tells of every trait, and no pair of traits can pass for a third.
    """
    square = np.ones((1, 1))
    while len(square) < traits:
        square = np.block([[square, square], [square, -square]])
    return np.vstack([square, -square])[:, :traits]


@dataclass
class _Search:
    runner: Runner
    test: SequentialTest
    everyone: bool  # whether the first player is one of the field
    games: int = 0

    def _play(self, tasks: Sequence[TermTask], games: float, fewest: int) -> list[DeltaMethod]:
        """Nothing, if the user interrupted, or the metric has no interval somewhere."""
        requests = [Request(task, 0, max(int(games / task.games_per_block), fewest)) for task in tasks]
        played = self.runner.play(requests)
        if self.runner.interrupted:
            return []
        samples = [DeltaMethod(task, each.tally) for task, each in zip(tasks, played, strict=True)]
        self.games += sum(each.games for each in samples)
        return samples if all(each.has_interval for each in samples) else []

    @cached_property
    def budget(self) -> float:
        """It goes by the work in a game and not by the clock, so that a seed fixes the result."""
        own, games = self.test.task, self.test.sample.games
        work = read_expression(own.setups[0].game, "decisions", 1)
        samples = self._play([TermTask(own.setups[:1], work, is_kept=False)], 0, LEAST_SEEN)
        affordable = USUAL_DECISIONS / max([1, *(each.value for each in samples)])
        return max(games, min(MOST_MULTIPLE * games, affordable, self.test.most_blocks * own.games_per_block))

    def measure(self, points: Sequence[tuple[Mapping[str, float], str]], share: float) -> list[DeltaMethod]:
        """Each point is the levels of some traits, and a name for its deals."""
        own, tasks = self.test.task, []
        for levels, deals in points:
            seed = derived_seed(own.setups[0].seed, deals)
            setups = tuple(_with_traits(setup, levels, seed, self.everyone) for setup in own.setups)
            tasks.append(TermTask(setups, own.expression, is_kept=False))
        return self._play(tasks, share * self.budget / len(tasks), FEWEST_BLOCKS)

    def choose(self, traits: Sequence[Trait]) -> Trait | None:
        if len(traits) == 1:
            return traits[0]
        design = _design(len(traits))
        tables = [
            {each.name: each.high if end > 0 else each.low for each, end in zip(traits, row, strict=True)}
            for row in design
        ]
        samples = self.measure([(levels, "traits") for levels in tables], CHOOSING_SHARE)
        return traits[np.abs([each.value for each in samples] @ design).argmax()] if samples else None

    def shares(self, trait: Trait, levels: np.ndarray) -> np.ndarray | None:
        """What could be counted at a table of the field, at each level; None if that cannot tell the levels apart."""
        if not trait.counted:
            return levels if trait.habit else None
        own = self.test.task.setups[0]
        field = next(player for player in own.players[1:] if trait in traits_of(player.plan))
        alone, seed = replace(own, players=(field,) * len(own.players), apart=()), derived_seed(own.seed, "counting")
        ratio = read_expression(own.game, " / ".join(trait.counted), len(own.players))
        tables = [_with_traits(alone, {trait.name: level}, seed, True) for level in levels]
        tasks = [TermTask((table,), ratio, is_kept=False) for table in tables]
        if not (samples := self._play(tasks, COUNTING_GAMES, 2)):
            return None
        counted = np.array([each.value for each in samples])
        steady = (np.maximum if counted[-1] > counted[0] else np.minimum).accumulate(counted)
        return steady if np.abs(steady - counted).max() < abs(counted[-1] - counted[0]) / 10 else None


def _rounded(value: object) -> object:
    """Processors may differ in a fit's last digits."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def turning_point(runner: Runner, test: SequentialTest, bounds: Bounds, compares_strategies: bool) -> Data | None:
    """None unless the opponents draw some trait, and the claim has one bound."""
    setups, sign = test.task.setups, math.isfinite(bounds.above) - math.isfinite(bounds.below)
    if not sign or not (traits := _traits(setups)) or test.played.blocks < FEWEST_BLOCKS:
        return None
    search = _Search(runner, test, not compares_strategies and setups[0].games_per_block == 1)
    if not (trait := search.choose(traits)):
        return None
    levels = np.linspace(trait.low, trait.high, LEVELS)
    levels = np.unique(levels.round()) if trait.whole else levels
    points = [({trait.name: level}, f"level {place}") for place, level in enumerate(levels.tolist())]
    if not (samples := search.measure(points, 1 - CHOOSING_SHARE * (len(traits) > 1))):
        return None
    bound = bounds.above if sign > 0 else bounds.below
    measured = Curve(levels, *np.array([(sign * (each.value - bound), each.error) for each in samples]).T)
    curve = measured if trait.whole and trait.high - trait.low < LEVELS else measured.smoothed()
    found, shares = curve.crossing(), search.shares(trait, levels)
    if runner.interrupted:
        return None

    def share_at(level: float | None) -> float | None:
        return None if level is None or shares is None else float(np.interp(level, levels, shares))

    def row(level: float) -> Data:
        value, error = (float(np.interp(level, curve.levels, each)) for each in (curve.values, curve.errors))
        middle, reach = bound + sign * value, critical_value() * error
        ends = {"estimate": middle, "low": middle - reach, "high": middle + reach}
        return {key: _rounded(each) for key, each in {"level": level, "share": share_at(level), **ends}.items()}

    change, error = measured.values[-1] - measured.values[0], math.hypot(*measured.errors[[0, -1]])
    return {
        "trait": trait.name,
        "meaning": trait.doc,
        "habit": trait.habit if shares is not None else "",
        "traits": [each.name for each in traits],
        "matters": found["status"] == TURNS or bool(abs(change) > critical_value() * error),
        **{key: _rounded(value) for key, value in found.items()},
        "share": {end: _rounded(share_at(found[end])) for end in _LEVEL_KEYS if end in found},
        "curve": [row(level) for level in levels.tolist()],
        "games": search.games,
    }
