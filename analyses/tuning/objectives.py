"""The objective of `tune`: a measure to minimise or maximise, or targets for some, and requirements on measures."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from montecard.analyses.commands import TuneRequest
from montecard.analyses.comparison.candidates import Candidate
from montecard.analyses.comparison.measures import Measure, read_measure
from montecard.analyses.metrics.expressions import split_name, with_name
from montecard.analyses.request import as_list
from montecard.analyses.results.shared import Values
from montecard.analyses.stats.intervals import PATIENCE, RISK, Estimate, average
from montecard.sim.errors import given_for, quoted, refusal
from montecard.sim.language import msg
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import format_value, normalize, read_real

TARGET, MINIMIZE, MAXIMIZE = "target", "minimize", "maximize"
FAIR = "fair"
MOST_TARGETS = 6
LEAST_SHARE = 0.1  # a miss of a smaller share than this, such as no ties at all, is weighed as a miss of this one

_REQUIREMENT = re.compile(r"((?:[^<>=]+|.*\)[^<>=]*))(<=?|>=?|==?)([^<>=)]+)")


def _read_level(measure: Measure, given: Any) -> float:
    text = normalize(given)
    level = read_real(measure.name, text[:-1]) / 100 if text.endswith("%") else read_real(measure.name, given)
    if measure.percent and not 0 <= level <= 1:
        message = msg("{measure} lies between 0 and 1, and cannot be {text}: write a percentage as 0.25 or 25%")
        raise refusal("bad_aim", message, measure=measure.name, text=text)
    return level


@dataclass(frozen=True)
class Requirement:
    """The range in which a measure must lie."""

    measure: Measure
    low: float
    high: float

    @property
    def text(self) -> str:
        if math.isinf(self.low):
            return f"{self.measure.name}<={format_value(self.high)}"
        if math.isinf(self.high):
            return f"{self.measure.name}>={format_value(self.low)}"
        return f"{self.measure.name}={format_value(self.low)}:{format_value(self.high)}"

    def shortfall(self, candidate: Candidate) -> float:
        """How far the estimate lies outside, as a share of the bound, so that different measures can be added."""
        value = candidate.estimate(self.measure).value
        if math.isnan(value):
            return math.inf
        bound = min(max(value, self.low), self.high)
        return abs(value - bound) / (abs(bound) or 1)

    def seems_met(self, candidate: Candidate) -> bool:
        """Whether the estimate lies in the range, once half of its possible selection bias is subtracted."""
        found = candidate.estimate(self.measure)
        return self.low <= found.value - found.bias[0] / 2 <= self.high

    def verdict(self, candidate: Candidate, risk: float = RISK) -> bool | None:
        """Whether a candidate meets the requirement. None if its interval spans a bound, or data are too few."""
        found = candidate.estimate(self.measure)
        interval = found.interval(1 - risk)
        if not interval.has_ends or (found.is_unseen and candidate.games < PATIENCE * len(candidate.arms)):
            return None
        if interval.high < self.low or interval.low > self.high:
            return False
        return True if self.low <= interval.low and interval.high <= self.high else None


def _read_requirement(game: Game, text: Any, players: int) -> Requirement:
    given_name, bounded = split_name(text)
    found = _REQUIREMENT.fullmatch(normalize(bounded).replace("≤", "<=").replace("≥", ">="))
    if not found or (found[2].startswith("=") and found[3].count(":") != 1):
        raise refusal(
            "bad_aim",
            'write a requirement as "MEASURE<=VALUE", "MEASURE>=VALUE" or MEASURE=LOW:HIGH, not {text}. In a '
            "shell, < and > need the quotes",
            text=quoted(text),
        )
    measure = read_measure(game, with_name(given_name, found[1]), players)
    levels = [_read_level(measure, word) for word in (found[3].split(":") if found[2][0] == "=" else [found[3]])]
    low, high = {"<": [-math.inf, *levels], ">": [*levels, math.inf], "=": levels}[found[2][0]]
    if low > high:
        raise refusal("bad_aim", "the range in the requirement {text} runs backwards", text=quoted(text))
    return Requirement(measure, low, high)


class Target(NamedTuple):
    """A value that a measure is to come close to. A `level` of None is the fair share."""

    measure: Measure
    level: float | None

    @property
    def text(self) -> str:
        return f"{self.measure.typed}={FAIR if self.level is None else format_value(self.level)}"

    def value(self, candidate: Candidate) -> float:
        setup = candidate.setups[0]
        return (setup.game.fair_share(len(setup.players)) or 0) if self.level is None else self.level

    def size(self, candidate: Candidate) -> float:
        """What a miss is measured against, so that misses of different measures can be added."""
        return max(abs(self.value(candidate)), LEAST_SHARE * self.measure.percent) or 1


def _times(estimate: Estimate, factor: float) -> Estimate:
    """An estimate times a positive number."""
    return replace(estimate, fair_share=1.0).at_share(factor)


@dataclass(frozen=True)
class Objective:
    """A tuning's aim and its requirements. If the aim is some `targets`, `measure` is that of the first."""

    aim: str
    measure: Measure
    targets: Sequence[Target] = ()
    requirements: Sequence[Requirement] = ()

    @property
    def measures(self) -> list[Measure]:
        aimed = [each.measure for each in self.targets] or [self.measure]
        return list(dict.fromkeys([*aimed, *(each.measure for each in self.requirements)]))

    @property
    def options(self) -> Values:
        """The options of a request for this objective."""
        first, *others = aims = [each.text for each in self.targets] or [self.measure.typed]
        required = [with_name(each.measure.given_name, each.text) for each in self.requirements]
        return {self.aim: aims if others else first, "require": required}

    def losses(self, candidate: Candidate) -> list[Estimate]:
        """A candidate's loss, and then its losses if it truly lies on the other side of some targets.

        Each miss counts as a share of its target, and their sum is in the units of the first.
        """
        if self.aim != TARGET:
            estimate = candidate.estimate(self.measure)
            return [estimate if self.aim == MINIMIZE else -estimate]
        unit, sides = self.targets[0].size(candidate) * len(self.targets), []
        for target in self.targets:
            miss = _times(
                candidate.estimate(target.measure).less(target.value(candidate)), unit / target.size(candidate)
            )
            sides.append([miss, -miss] if miss.value >= 0 else [-miss, miss])
        return [average(misses) for misses in itertools.product(*sides)]

    def loss(self, candidate: Candidate) -> float:
        loss = self.losses(candidate)[0].value
        return math.inf if math.isnan(loss) else loss

    def rank(self, candidate: Candidate) -> tuple[float, float]:
        """A candidate's key for sorting, best first: by the requirements, and then by the aim."""
        return sum(each.shortfall(candidate) for each in self.requirements), self.loss(candidate)

    def allows(self, candidate: Candidate, risk: float) -> bool | None:
        """Whether the candidate meets all requirements, or None if that is not yet clear."""
        verdicts = {each.verdict(candidate, risk) for each in self.requirements}
        return False if False in verdicts else None if None in verdicts else True


def _read_target(game: Game, text: Any, players: int) -> Target:
    given_name, aimed = split_name(text)
    name, sign, level = normalize(aimed).rpartition("=")
    if not sign or ")" in level:
        message = msg("--target takes MEASURE=VALUE, such as length=30, and {text} is not of that form")
        raise refusal("bad_aim", message, text=quoted(text))
    measure = read_measure(game, with_name(given_name, name), players)
    if not (measure.share and normalize(level) == FAIR):
        return Target(measure, _read_level(measure, level))
    if game.is_cooperative:
        raise refusal("bad_aim", "a cooperative game has no fair share: give a target such as win_rate=50%")
    return Target(measure, None)


def read_objective(game: Game, request: TuneRequest, players: int) -> Objective:
    """The aim and the requirements. `players` is the least count at which they will be measured."""
    target = request.target
    if isinstance(target, Mapping):
        target = [f"{name}={value}" for name, value in target.items()]
    given = {TARGET: target, MINIMIZE: request.minimize, MAXIMIZE: request.maximize}
    aims = [(aim, text) for aim, texts in given.items() for text in as_list(texts)]
    if not aims or (aims[1:] and any(aim != TARGET for aim, _ in aims)):
        raise refusal(
            "missing_option",
            "tune takes one kind of aim: any number of --target MEASURE=VALUE, or one --minimize MEASURE or --maximize "
            'MEASURE. Give any others as requirements, such as --require "seat_advantage<=0.05"',
        )
    if len(aims) > MOST_TARGETS:
        raise refusal("over_limit", "tune takes at most {most} targets", most=MOST_TARGETS)
    (aim, text), requirements, targets = aims[0], [], list[Target]()
    for each in as_list(request.require):
        with given_for("require", each):
            requirements.append(_read_requirement(game, each, players))
    if aim != TARGET:
        with given_for(aim, text):
            return Objective(aim, read_measure(game, text, players), (), requirements)
    for _, text in aims:
        with given_for(aim, text):
            found = _read_target(game, text, players)
            if any(each.measure.name == found.measure.name for each in targets):
                raise refusal("given_twice", "{measure} has two targets: leave one out", measure=found.measure.name)
        targets.append(found)
    return Objective(aim, targets[0].measure, targets, requirements)
