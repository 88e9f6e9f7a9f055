"""Measures: the figures of a table that can be swept or tuned. docs/balance.md defines them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from montecard.analyses.comparison.batch_means import BatchMeans, Statistic
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import as_list
from montecard.analyses.metrics.means import COMEBACKS, metric_mean, rate_metrics
from montecard.analyses.stats.blocks import WHOLE_WIN, Columns
from montecard.analyses.stats.intervals import Estimate, effective_blocks, mean_of, rate_of
from montecard.sim.engine.driver import COMMON_METRICS, LEAD_METRICS
from montecard.sim.errors import InputError, quoted, unknown
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import plain, read_list

QUICK_BALANCE = ("length", "length_spread", "seat_advantage", "ties", "margin")
BALANCE = (*QUICK_BALANCE, "lead_changes", "comebacks", "skill_gap")


@dataclass(frozen=True)
class Measure(ABC):
    """`percent` ones lie between 0 and 1, and `share` ones are win rates, which have a fair share.

    `leads` ones need the slower driver that follows the lead. A `skill` one is read at a table of its own.
    """

    name: str
    label: str
    percent: bool = False
    share: bool = False
    leads: bool = False
    skill: bool = False

    @abstractmethod
    def columns(self, layout: Columns) -> Sequence[int]:
        """Those that it is worked out from."""

    @abstractmethod
    def read(self, sample: BatchMeans, layout: Columns) -> Statistic:
        """The figure, in the form in which tables are compared."""

    def estimate(self, sample: BatchMeans, layout: Columns) -> Estimate:
        """The figure, as it is reported."""
        return self.read(sample, layout).estimate()

    def about(self) -> Data:
        return {"name": self.name, "label": self.label, "percent": self.percent, "share": self.share}


@dataclass(frozen=True)
class _Mean(Measure):
    metric: str = ""

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.metric(self.metric)]

    def scale(self, sample: BatchMeans, layout: Columns) -> int:
        return layout.seats

    def read(self, sample: BatchMeans, layout: Columns) -> Statistic:
        return sample.mean(self.columns(layout)[0], self.scale(sample, layout))

    def estimate(self, sample: BatchMeans, layout: Columns) -> Estimate:
        (column,) = self.columns(layout)
        return metric_mean(sample.moments, column, layout.seats, self.percent, sample.is_signed(column))


class _FirstPlayer(_Mean):
    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.win(0) if self.share else layout.score(0)]

    def scale(self, sample: BatchMeans, layout: Columns) -> int:
        return layout.seats * len(sample.task.setup.groups[0].members) * (WHOLE_WIN if self.share else 1)

    def estimate(self, sample: BatchMeans, layout: Columns) -> Estimate:
        if self.share and sample.task.games_per_block == 1:  # players who are alike win equally often
            return Estimate(*[1 / layout.seats] * 3)
        return (rate_of if self.share else mean_of)(sample.moments, self.columns(layout)[0], self.scale(sample, layout))


@dataclass(frozen=True)
class _Ratio(Measure):
    metrics: tuple[str, ...] = ()

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.metric(name) for name in self.metrics]

    def read(self, sample: BatchMeans, layout: Columns) -> Statistic:
        top, bottom = (sample.mean(column, layout.seats) for column in self.columns(layout))
        if not bottom.value:
            return Statistic(math.nan, 0 * top.errors, top.blocks)
        ratio, candidates = top.value / bottom.value, effective_blocks(sample.moments, self.columns(layout)[1])
        return Statistic(ratio, (top.errors - ratio * bottom.errors) / bottom.value, int(candidates))

    def estimate(self, sample: BatchMeans, layout: Columns) -> Estimate:
        found = self.read(sample, layout).estimate()
        if any(map(sample.is_signed, self.columns(layout))):
            return found
        return found.within(0.0, 1.0 if self.percent else math.inf)


@dataclass(frozen=True)
class _Spread(Measure):
    metric: str = ""

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.metric(self.metric), layout.length_squared]

    def read(self, sample: BatchMeans, layout: Columns) -> Statistic:
        length, square = (sample.mean(column, layout.seats) for column in self.columns(layout))
        spread = math.sqrt(max(square.value - length.value**2, 0))
        errors = (square.errors - 2 * length.value * length.errors) / (2 * spread) if spread else 0 * length.errors
        return Statistic(spread, errors, length.blocks)

    def estimate(self, sample: BatchMeans, layout: Columns) -> Estimate:
        return self.read(sample, layout).estimate().within(0.0)


class SeatAdvantage(Measure):
    """The best seat's win rate less the worst's. Its interval follows from simultaneous ones for all pairs of seats."""

    def columns(self, layout: Columns) -> Sequence[int]:
        return [layout.seat_win(seat) for seat in range(layout.seats)]

    def read(self, sample: BatchMeans, layout: Columns) -> Statistic:
        rates, reaches = sample.seat_gaps
        best, worst = rates.index(max(rates)), rates.index(min(rates))
        gap = sample.mean(layout.seat_win(best), layout.seats * WHOLE_WIN)
        gap -= sample.mean(layout.seat_win(worst), layout.seats * WHOLE_WIN)
        # Any seat that is not clearly behind the best may be the true best, and so for the worst.
        tops = [rate for rate, reach in zip(rates, reaches[best], strict=True) if rates[best] - rate <= reach]
        bottoms = [rate for rate, reach in zip(rates, reaches[worst], strict=True) if rate - rates[worst] <= reach]
        return Statistic(gap.value, gap.errors, gap.blocks, lifted=gap.value - max(min(tops) - max(bottoms), 0))

    def estimate(self, sample: BatchMeans, layout: Columns) -> Estimate:
        rates, reaches = sample.seat_gaps
        pairs = [(abs(rates[a] - rates[b]), reaches[a][b]) for a in range(len(rates)) for b in range(a)]
        low = max([0.0, *(gap - reach for gap, reach in pairs)])
        high = min(max([0.0, *(gap + reach for gap, reach in pairs)]), 1.0)
        return Estimate(max(rates) - min(rates) if low > 0 else 0.0, low, high)


def _of_metrics(game: Game) -> dict[str, Measure]:
    return {
        name: _Mean(name, name, percent=name in rate_metrics(game), leads=name in LEAD_METRICS, metric=name)
        for name in {**game.metrics, **COMMON_METRICS, **LEAD_METRICS}
    }


def measures_of(game: Game) -> dict[str, Measure]:
    own = (
        _FirstPlayer("win_rate", "Win rate", percent=True, share=True),
        _FirstPlayer("score", "Score"),
        _Mean("length", f"Length ({game.length})", metric=game.length),
        _Spread("length_spread", f"Spread of length ({game.length})", metric=game.length),
        SeatAdvantage("seat_advantage", "Seat advantage", percent=True),
        _Mean("ties", "Ties", percent=True, metric="ties"),
        _Mean("margin", "Winner's margin", metric="margin"),
        _Mean("lead_changes", "Lead changes", leads=True, metric="lead_changes"),
        _Ratio("comebacks", "Comebacks", percent=True, leads=True, metrics=COMEBACKS),
        _FirstPlayer("skill_gap", "Skill gap", percent=True, share=True, skill=True),
    )
    return _of_metrics(game) | {measure.name: measure for measure in own}


def _groups(game: Game) -> dict[str, Sequence[str]]:
    endings = [name for name, measure in _of_metrics(game).items() if name.startswith("end_") and measure.percent]
    return {"balance": BALANCE, "endings": endings}


def _named(game: Game, word: str, known: dict[str, Measure], kind: str, more: Sequence[str] = ()) -> Measure:
    for name, measure in known.items():
        if plain(name) == plain(word).replace("-", "_"):
            return measure
    raise unknown(kind, word.strip(), [*known, *more], f"in {game.name}")


def read_measure(game: Game, text: Any) -> Measure:
    """A measure by its name, or one metric over another, as in `lies / plays`."""
    words = plain(text).split("/")
    if plain(text) in _groups(game):
        raise InputError(f"{plain(text)} stands for several measures: name one of {', '.join(_groups(game)[words[0]])}")
    if len(words) == 1:
        return _named(game, words[0], measures_of(game), "measure", list(_groups(game)))
    if len(words) > 2:
        raise InputError(f"a ratio is one metric over another, as in a/b, and {quoted(text)} is not")
    parts = [_named(game, word, _of_metrics(game), "metric") for word in words]
    names = tuple(part.name for part in parts)
    if COMEBACKS[0] in names and COMEBACKS[1] not in names:
        raise InputError(f"{COMEBACKS[0]} is already a ratio, to {COMEBACKS[1]}, and cannot be part of another")
    return _Ratio("/".join(names), " / ".join(names), leads=any(part.leads for part in parts), metrics=names)


def read_measures(game: Game, given: Any) -> list[Measure]:
    """Without repeats. `balance` and `endings` each stand for several."""
    groups = _groups(game)
    words = [word for item in as_list(given) for word in read_list(item)]
    found = [read_measure(game, name) for word in words for name in groups.get(plain(word), [word])]
    if words and not found:
        raise InputError(f"{game.name} has no metric for its endings. Choose from: {', '.join(measures_of(game))}")
    return list(dict.fromkeys(found))
