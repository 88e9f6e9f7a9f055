"""Measures: the figures of a set-up that can be swept or tuned. docs/tune.md defines them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from montecard.analyses.comparison.batch_means import BatchMeans
from montecard.analyses.metrics.expressions import (
    Expression,
    Sloped,
    Term,
    limits_of,
    read_expression,
    sloped,
    split_name,
    with_name,
)
from montecard.analyses.metrics.terms import needs_leads, term_limits, term_scale
from montecard.analyses.request import as_list
from montecard.analyses.results.shared import MeasureInfo
from montecard.analyses.stats.blocks import WHOLE_WIN, Columns
from montecard.analyses.stats.intervals import ANYTHING, NOT_NEGATIVE, ConfidenceInterval, Estimate, Limits
from montecard.analyses.stats.means import effective_blocks, is_share, mean_of, metric_mean, rate_of
from montecard.analyses.worth.cards import basis_of
from montecard.sim.errors import refusal, unknown, within
from montecard.sim.language import msg
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS
from montecard.sim.model.pace import MINUTES
from montecard.sim.parsing.ranges import split_items
from montecard.sim.parsing.values import normalize, read_list
from montecard.strategies.text.expressions import Node

QUICK_BALANCE = ("length", "length_spread", "seat_advantage", "ties", "margin")
BALANCE = (*QUICK_BALANCE, "lead_changes", "comebacks", "skill_gap")
CARD_SPREAD = "card_spread"


@dataclass(frozen=True)
class Measure(ABC):
    """A figure of a set-up, and how it is read from the batch means of its games."""

    name: str
    label: str
    percent: bool = False  # whether it lies between 0 and 1
    share: bool = False  # whether it is a win rate, which has a fair share
    leads: bool = False  # whether it needs the slower driver that follows the lead
    skill: bool = False  # whether it is read at the skill gap's own table
    metric: str = ""  # the one that it is worked out from, if there is just one
    given_name: str = ""  # the user's own name for it

    @property
    def typed(self) -> str:
        """The measure as a command takes it."""
        return with_name(self.given_name, self.name)

    @property
    def per_share(self) -> bool:
        """Whether player counts are compared in multiples of the fair share."""
        return self.share

    @property
    def in_run(self) -> bool:
        """Whether `run` shows it too."""
        return isinstance(self, _Mean | _FirstPlayer) and not (self.leads or self.skill)

    @property
    def terms(self) -> Sequence[Term]:
        """The terms of a metric expression that it needs, beside the `columns`."""
        return ()

    def columns(self, layout: Columns) -> Sequence[int]:
        """The columns of a block that it needs."""
        return ()

    def _fair_share(self, means: BatchMeans) -> float:
        return (self.per_share and means.task.setup.game.fair_share(means.layout.seats)) or 1.0

    @abstractmethod
    def estimate(self, means: BatchMeans) -> Estimate:
        """The batch-means estimate, which allows paired comparisons between set-ups."""

    def interval(self, means: BatchMeans) -> ConfidenceInterval:
        """The figure as it is reported. A figure that `run` also shows gets the same interval as there."""
        return self.estimate(means).interval()

    def about(self) -> MeasureInfo:
        """What a result says of the measure."""
        about: MeasureInfo = {"name": self.name, "label": self.label, "percent": self.percent, "share": self.share}
        if self.metric:
            about["metric"] = self.metric
        if self.per_share:
            about["per_share"] = True
        if self.given_name:
            about["label"], about["is_named"] = self.given_name, True
        return about


class _Mean(Measure):
    """The mean of one of the game's metrics."""

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.metric(self.metric)]

    def estimate(self, means: BatchMeans) -> Estimate:
        column, seats = means.layout.metric(self.metric), means.layout.seats
        most = 1.0 if self.percent and is_share(means.moments, column, seats) else math.inf
        return means.mean(column, seats, ANYTHING if means.is_signed(column) else (0.0, most))

    def interval(self, means: BatchMeans) -> ConfidenceInterval:
        column = means.layout.metric(self.metric)
        return metric_mean(means.moments, column, means.layout.seats, self.percent, means.is_signed(column)).interval()


class _FirstPlayer(Measure):
    """The first player's win rate or score."""

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.win(0) if self.share else layout.score(0)]

    def _place(self, means: BatchMeans) -> tuple[int, int, Limits]:
        setup, term = means.task.setup, Term("win_rate" if self.share else "score", 0)
        return self.columns(means.layout)[0], term_scale(setup, term), term_limits(setup, term, True, False)

    def estimate(self, means: BatchMeans) -> Estimate:
        return replace(means.mean(*self._place(means)), fair_share=self._fair_share(means))

    def interval(self, means: BatchMeans) -> ConfidenceInterval:
        fair_share = means.task.setup.game.fair_share(means.layout.seats)
        if self.share and fair_share and means.task.games_per_block == 1:  # players who are alike win equally often
            return ConfidenceInterval.exact(fair_share)
        column, scale, limits = self._place(means)
        return (rate_of if self.share else mean_of)(means.moments, column, scale).interval().within(*limits)


@dataclass(frozen=True, kw_only=True)
class _Formula(Measure):
    """A metric expression, such as a claim takes, by the delta method."""

    expression: Expression

    @property
    def terms(self) -> Sequence[Term]:
        return self.expression.terms

    @property
    def per_share(self) -> bool:
        return all(part.kind == "term" and self.terms[part.value].is_win_rate for part in self.expression.summands)

    def _part(self, means: BatchMeans, place: int, column: int) -> Estimate:
        setup, term = means.task.setup, self.terms[place]
        scale = term_scale(setup, term)
        is_rate = Node("term", place) in self.expression.shares and is_share(means.moments, column, scale)
        return means.mean(column, scale, term_limits(setup, term, means.is_signed(column), is_rate))

    def estimate(self, means: BatchMeans) -> Estimate:
        columns = [means.layout.width + means.task.terms.index(term) for term in self.terms]
        parts, divisors = [self._part(means, *each) for each in enumerate(columns)], list[Sloped]()
        try:
            value, slopes = sloped(self.expression.tree, [each.value for each in parts], means.layout.seats, divisors)
        except ZeroDivisionError:
            return Estimate(math.nan, 0 * parts[0].errors, means.blocks)
        below = [at for _, by in divisors for at in np.flatnonzero(by) if parts[at].value]
        blocks = int(min([means.blocks, *(effective_blocks(means.moments, columns[at]) for at in below)]))
        shares = {node: at for node, at in self.expression.shares.items() if parts[at].limits[0] == 0}
        limits = limits_of(self.expression.tree, [each.limits for each in parts], means.layout.seats, shares)
        sized = [at for at in range(len(parts)) if at not in shares.values()]
        moves = [0.0, *(slopes[at] * move for at in sized for move in (-parts[at].jumps[0], parts[at].jumps[1]))]
        return Estimate(
            float(value),
            sum((slope * each.errors for slope, each in zip(slopes, parts, strict=True)), 0 * parts[0].errors),
            blocks,
            limits if limits[0] <= value <= limits[1] else ANYTHING,
            jumps=(-min(moves) * blocks / means.blocks, max(moves) * blocks / means.blocks),
            is_unseen=not value and any(parts[at].is_unseen for at in sized),
            fair_share=self._fair_share(means),
            twin_gap=float(slopes @ [each.twin_gap for each in parts]),
        )


class _Spread(Measure):
    """The standard deviation of a game's length."""

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.metric(self.metric), layout.length_squared]

    def estimate(self, means: BatchMeans) -> Estimate:
        length, square = (means.mean(column, means.layout.seats, ANYTHING) for column in self.columns(means.layout))
        spread = math.sqrt(max(square.value - length.value**2, 0))
        errors = (square.errors - 2 * length.value * length.errors) / (2 * spread) if spread else 0 * length.errors
        twin_gap = (square.twin_gap - 2 * length.value * length.twin_gap) / (2 * spread) if spread else 0.0
        return Estimate(spread, errors, length.blocks, NOT_NEGATIVE, twin_gap=twin_gap)


class SeatAdvantage(Measure):
    """The best seat's win rate less the worst's. Its interval follows from simultaneous ones for all pairs of seats."""

    @property
    def per_share(self) -> bool:
        return True

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.seat_win(seat) for seat in range(layout.seats)]

    def estimate(self, means: BatchMeans) -> Estimate:
        (rates, widths), layout = means.seat_gaps, means.layout
        best, worst = rates.index(max(rates)), rates.index(min(rates))
        top, bottom = (means.mean(layout.seat_win(at), layout.seats * WHOLE_WIN, (0, 1)) for at in (best, worst))
        # Any seat that is not clearly behind the best may be the true best, and so for the worst.
        tops = [rate for rate, width in zip(rates, widths[best], strict=True) if rates[best] - rate <= width]
        bottoms = [rate for rate, width in zip(rates, widths[worst], strict=True) if rate - rates[worst] <= width]
        gap = top - bottom
        lifted = gap.value - max(min(tops) - max(bottoms), 0)
        return replace(gap, bias=(lifted, 0.0), limits=(0.0, 1.0), fair_share=self._fair_share(means))

    def interval(self, means: BatchMeans) -> ConfidenceInterval:
        rates, widths = means.seat_gaps
        pairs = [(abs(rates[a] - rates[b]), widths[a][b]) for a in range(len(rates)) for b in range(a)]
        low = max([0.0, *(gap - width for gap, width in pairs)])
        high = min(max([0.0, *(gap + width for gap, width in pairs)]), 1.0)
        return ConfidenceInterval(max(rates) - min(rates) if low > 0 else 0.0, low, high)


class _CardSpread(Measure):
    """The best card's worth less the worst's. It has games of its own, from which a candidate reads it."""

    def estimate(self, means: BatchMeans) -> Estimate:
        return Estimate(math.nan)


def _formula(game: Game, text: str, players: int, label: str = "") -> Measure:
    expression = read_expression(game, text, players)
    # A ratio of two names has no spaces in its name, however it was typed.
    words = [word.strip() for word in expression.text.split("/")]
    name, spaced = ("/".join(words), " / ".join(words)) if all(map(str.isidentifier, words)) else [expression.text] * 2
    is_rate = expression.tree in expression.shares
    return _Formula(name, label or spaced, is_rate, leads=needs_leads(expression.terms), expression=expression)


def measures_of(game: Game) -> dict[str, Measure]:
    """Every measure that has a name in a game."""
    own = (
        _FirstPlayer("win_rate", msg("Win rate"), percent=True, share=True),
        _FirstPlayer("score", msg("Score")),
        _Mean("length", f"Length ({game.length})", metric=game.length),
        _Spread("length_spread", f"Spread of length ({game.length})", metric=game.length),
        SeatAdvantage("seat_advantage", msg("Seat advantage"), percent=True),
        _Mean("ties", msg("Ties"), percent=True, metric="ties"),
        _Mean("margin", msg("Winner's margin"), metric="margin"),
        _Mean("lead_changes", msg("Lead changes"), leads=True, metric="lead_changes"),
        _formula(game, "comebacks", game.usual_players, msg("Comebacks")),
        _FirstPlayer("skill_gap", msg("Skill gap"), percent=True, share=True, skill=True),
        *[_CardSpread(CARD_SPREAD, msg("Spread of the cards' worths"), percent=True)] * bool(basis_of(game)),
    )
    metrics = [
        _Mean(name, name, percent=name in game.rates, leads=name in LEAD_METRICS, metric=name)
        for name in {**game.metrics, **COMMON_METRICS, **LEAD_METRICS}
    ]
    return {measure.name: measure for measure in (_formula(game, MINUTES, game.usual_players), *metrics, *own)}


def _groups(game: Game) -> dict[str, Sequence[str]]:
    return {"balance": BALANCE, "endings": [name for name in game.metrics if name in game.endings]}


def read_measure(game: Game, text: Any, players: int) -> Measure:
    """A measure, or any metric that a claim takes, perhaps after `NAME:`. `players` is the smallest count measured."""
    given_name, text = split_name(text)
    return replace(_unnamed_measure(game, text, players), given_name=given_name)


def _unnamed_measure(game: Game, text: Any, players: int) -> Measure:
    groups, known = _groups(game), measures_of(game)
    if normalize(text) in groups:
        message = msg("{text} stands for several measures: name one of {groups}")
        raise refusal("bad_metric", message, text=normalize(text), groups=", ".join(groups[normalize(text)]))
    spelt = {normalize(name): name for name in known}
    names = [spelt.get(normalize(word).replace("-", "_")) for word in normalize(text).split("/")]
    if len(names) == 1 and names[0]:
        return known[names[0]]
    if normalize(text).replace("-", "_") == CARD_SPREAD:
        message = msg(
            "card_spread needs a game that names its cards, and {game} does not: give its Game cards=Cards(...)"
        )
        raise refusal("game_lacks_part", message, game=game.name)
    if normalize(text).isidentifier():
        raise unknown("measure", normalize(text), [*known, *groups], within(game.name))
    return _formula(game, "/".join(filter(None, names)) if all(names) else str(text), players)


def read_measures(game: Game, given: Any, players: int) -> list[Measure]:
    """The measures that a user listed, without repeats. `balance` and `endings` each stand for several."""
    groups = _groups(game)
    items = [split_items(item) if isinstance(item, str) else read_list(item) for item in as_list(given)]
    words = [word for each in items for word in each if normalize(word)]
    found = [read_measure(game, name, players) for word in words for name in groups.get(normalize(word), [word])]
    if words and not found:
        message = msg("{game} has no metric for its endings. Choose from: {game2}")
        raise refusal("game_lacks_part", message, game=game.name, game2=", ".join(measures_of(game)))
    return distinct(found)


def distinct(measures: Sequence[Measure]) -> list[Measure]:
    """Each measure once, in order, and under the user's name for it if any of its copies has one."""
    named = {measure.name: measure for measure in measures if measure.given_name}
    return list(({measure.name: measure for measure in measures} | named).values())
