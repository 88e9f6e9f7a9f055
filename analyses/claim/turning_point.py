"""Finds which trait of the opponents affects a claim most, and the level at which the claim turns true or false.

Each of the claim's own games has opponents whose traits were drawn at random, and are known. So a regression on them
picks the trait, and the games whose opponents average each level of it give the curve. Fresh games confirm its ends,
which chance seldom brings about, and any level that is in doubt.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from montecard.analyses.claim.curves import FURTHER, LEVELS, CurveShape, Reading, Tracing, Window, trace
from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import Bounds, SequentialTest
from montecard.analyses.claim.task import BINS, ClaimTask
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.metrics.expressions import read_expression
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.results.claim import EQUAL, REFUTED, SUPPORTED, Crossing, CurvePoint, TurningPoint
from montecard.analyses.stats.intervals import Estimate, critical_value
from montecard.analyses.stats.sampling import BlockSample, extend
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.parallel.runner import Runner
from montecard.strategies.crowd.draws import Trait, pinned, traits_of
from montecard.strategies.spec import Player

# A claim that took few games gets more for its curve: up to so many times its own, while that costs few decisions.
MOST_MULTIPLE, USUAL_DECISIONS = 16, 1_000_000
# A fresh level has a share of the curve's blocks, or more while that costs few decisions.
LEVEL_SHARE, LEVEL_DECISIONS = 1 / 48, 200_000
FEWEST_BLOCKS, COUNTING_GAMES = 128, 160  # at one level
_SHOWN = {
    **{side: {SUPPORTED, REFUTED} for side in ("above", "below")},
    **{where: {SUPPORTED} for where in ("everywhere", "in part")},
    **{where: {REFUTED} for where in ("nowhere", "not in part")},
}


def _with_trait(setup: Setup, trait: Trait, level: float, seed: int, everyone: bool) -> Setup:
    fixed = tuple(Player(player.name, pinned(player.policy, trait.name, level)) for player in setup.players)
    return replace(setup, players=fixed if everyone else (setup.players[0], *fixed[1:]), seed=seed)


@dataclass
class _TraitSearch:
    """Reads a claim's games by their opponents' traits, and plays it again with a trait fixed at chosen levels.

    Its figures are the claim's less its `bound`, times the `sign` that makes them positive where it holds. Its numbers
    of games depend on a game's decisions and not on time, so a seed fixes them.
    """

    runner: Runner
    test: SequentialTest
    task: ClaimTask
    bound: float
    sign: int
    games: int = 0

    @property
    def has_clubs(self) -> bool:
        return "clubs" in self.test.tally

    def _play(self, blocks: Mapping[TermTask, float]) -> list[DeltaMethod]:
        """Each task's sums; or none at all, if the user interrupted or the metric has no interval somewhere."""
        goals = {BlockSample(task): max(int(count), FEWEST_BLOCKS) for task, count in blocks.items()}
        extend(self.runner, goals)
        if self.runner.interrupted:
            return []
        self.games += sum(each.games for each in goals)
        samples = [DeltaMethod(each.task, each.tally) for each in goals]
        return samples if all(each.has_interval for each in samples) else []

    def _affordable(self, decisions: float, games_per_block: int) -> float:
        """The blocks that take so many decisions, or as many as the claim itself was allowed."""
        per_game = self.test.tally["decisions"][0] / self.test.blocks / len(self.task.setups[0].players)
        return min(decisions / max(per_game * games_per_block, 1), self.test.most_blocks)

    @cached_property
    def sums(self) -> DeltaMethod:
        """The sums of the claim's own games, and of more like them if those were few."""
        own, blocks, tally = self.task, self.test.blocks, Tally()
        add_to(tally, self.test.tally)
        more = min(MOST_MULTIPLE * blocks, self._affordable(USUAL_DECISIONS, own.games_per_block)) - blocks
        if more > blocks / 4:
            setups = tuple(replace(each, seed=derived_seed(each.seed, "curve")) for each in own.setups)
            for further in self._play({replace(own, setups=setups, is_kept=False): more}):
                add_to(tally, further.tally)
        return DeltaMethod(own, tally)

    def window(self, trait: Trait) -> Window:
        """The figure over any stretch of a trait's bins."""
        bins, width = np.array(self.sums.tally[f"trait {trait.name}"], object).reshape(BINS, -1), len(self.task.scales)

        def sums_over(start: int, stop: int) -> DeltaMethod:
            totals = bins[start:stop].sum(axis=0).tolist()
            return DeltaMethod(self.task, {"blocks": totals[:-width], "filled": totals[-width:]})

        # The games of a block share a deal. If that makes them agree, they are worth less than independent ones.
        clustering = max(self.sums.error / sums_over(0, BINS).error, 1)

        def figure(start: int, stop: int) -> tuple[float, float] | None:
            if bins[start:stop, 0].sum() < FEWEST_BLOCKS or not (sums := sums_over(start, stop)).has_interval:
                return None
            return self.sign * (sums.value - self.bound), sums.error * clustering

        return figure

    def tracing(self, trait: Trait) -> Tracing:
        """The plan for a trait's curve. Clubs tie their traits together, so there only fresh games can tell of one."""
        own, seats = self.task, len(self.task.setups[0].players)
        games = own.games_per_block if own.is_about_everyone else seats * len(own.setups)
        cheap = min(self._affordable(LEVEL_DECISIONS, games), self.sums.blocks / MOST_MULTIPLE)
        usual = max(cheap, self.sums.blocks * (1 / LEVELS if self.has_clubs else LEVEL_SHARE), FEWEST_BLOCKS)

        def blocks_for(multiple: float) -> float:
            return usual + (multiple - 1) * max(cheap, FEWEST_BLOCKS)

        def measure(at: np.ndarray, multiples: Sequence[float], deals: str) -> list[Reading] | None:
            blocks: dict[TermTask, float] = {}
            for place, (level, multiple) in enumerate(zip(at.tolist(), multiples, strict=True)):
                seed = derived_seed(own.setups[0].seed, f"{deals} {place}")
                setups = tuple(_with_trait(each, trait, level, seed, own.is_about_everyone) for each in own.setups)
                task = ClaimTask(setups, own.expression, is_kept=False, is_forked=own.is_forked)
                blocks[task] = blocks_for(multiple)
            found = zip(at.tolist(), self._play(blocks), strict=False)
            return [Reading(level, self.sign * (each.value - self.bound), each.error) for level, each in found] or None

        levels = np.linspace(trait.low, trait.high, LEVELS)
        levels = np.unique(levels.round()) if trait.whole else levels
        errors = [self.sums.error * math.sqrt(self.sums.blocks / blocks_for(multiple)) for multiple in (1, FURTHER)]
        margin = self.test.margin * self.sums.is_paired
        how = not self.has_clubs, self.has_clubs or cheap >= self.sums.blocks / MOST_MULTIPLE, trait.whole
        return Tracing(self.window(trait), measure, levels, margin, len(own.traits), errors[0], errors[1], *how)

    def shares(self, trait: Trait, levels: np.ndarray) -> np.ndarray | None:
        """The observable rate that each level of a trait produces; None if no rate tells the levels apart."""
        if not trait.counted:
            return levels if trait.habit else None
        own, counted_at = self.test.task.setups[0], levels[::2] if len(levels) == LEVELS else levels
        field = next(player for player in own.players[1:] if trait in traits_of(player.policy))
        alone, seed = (
            replace(own, players=(field,) * len(own.players), apart=(), paired_luck=False),
            derived_seed(own.seed, "counting"),
        )
        ratio = read_expression(own.game, " / ".join(trait.counted), len(own.players))
        tables = [_with_trait(alone, trait, level, seed, True) for level in counted_at]
        tasks = [TermTask((table,), ratio, is_kept=False) for table in tables]
        if not (samples := self._play(dict.fromkeys(tasks, COUNTING_GAMES))):
            return None
        counted = np.interp(levels, counted_at, [each.value for each in samples])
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


def turning_point(runner: Runner, test: SequentialTest, bounds: Bounds) -> TurningPoint | None:
    """How a claim varies with its opponents' traits. None unless its task has added them up."""
    task, sign = test.task, 1 if math.isfinite(bounds.above) else -1
    if not isinstance(task, ClaimTask) or not (traits := task.traits) or test.blocks < FEWEST_BLOCKS:
        return None
    bound = bounds.above if sign > 0 else bounds.below
    search = _TraitSearch(runner, test, task, bound, sign)
    tracings = [search.tracing(trait) for trait in traits]
    if not (traced := trace(tracings)):
        return None
    place, curve, found = traced
    trait, levels, margin = traits[place], tracings[place].levels, tracings[place].margin
    shares = search.shares(trait, levels)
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
        "by_average": not search.has_clubs,
    }
