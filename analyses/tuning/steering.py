"""Evens out the cards' worths by changing as few cells of their sheet as it can.

A round holds its players fixed and plays nearby sheets on the same deals. It fits each worth as a linear function of
the cells (a response surface), tries the sheet that this favours, and fits again. The players then adapt to the best
sheet that was tried, which both tests it and starts the next round.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from montecard.analyses.comparison.space import Setting
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results.shared import Values
from montecard.analyses.stats.intervals import Estimate, shared_confidence
from montecard.analyses.stats.sampling import BlockSample, extend
from montecard.analyses.training.on_demand import Coverage
from montecard.analyses.tuning.surface import Surface, fit_surface
from montecard.analyses.worth.cards import CardTask, CardWorths
from montecard.analyses.worth.totals import Totals
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Runner
from montecard.strategies.learned.policy import ToTrain, Trained, changed, learned_in
from montecard.strategies.spec import Player

ROUNDS, STEPS = 5, 4  # at most
FEW_CELLS = 16  # of so few, all are tried once those of the cards that stand out can do no more
MOST_PAIRED = 100  # of the values within reach, so many are also tried in pairs
PROBE, REACH = 1 / 6, 1 / 3  # of a cell's range: how far it is moved to find its slopes, and at most in one step
PRICE = 0.02  # the share of the first unevenness that changing one more cell must remove
STANDING_OUT = 0.4  # of the farthest card's distance from the middle one: the cells of nearer cards are left alone
UNKNOWN = Estimate(0.0, 1.0)  # the worth of a card that was never on offer

Point = tuple[int, ...]  # a value for each cell


@dataclass(frozen=True)
class Sheet:
    """Values for the cells, and the cards' worths with them."""

    point: Point
    worths: CardWorths

    @property
    def setup(self) -> Setup:
        return self.worths.totals.setup


def _with_players_of(setup: Setup, trained: Setup) -> Setup:
    """The set-up with the very networks of another, so that it needs no training."""

    def fixed(policy: Any) -> Trained:
        return Trained(policy.text, {"temperature": policy.values["temperature"]}, policy.file)

    return replace(setup, players=tuple(Player(each.name, changed(each.policy, fixed)) for each in trained.players))


def _going_on_from(setup: Setup, trained: Setup) -> Setup:
    """The set-up with players who adapt to it from those of another, which is far quicker than from nothing."""
    for own, other in zip(setup.players, trained.players, strict=True):
        if any(isinstance(each, ToTrain) for each in learned_in(own.policy)):
            return replace(setup, coverage=Coverage([setup.rules], learned_in(other.policy)[0].file))
    return setup


def _reach(setting: Setting) -> float:
    """How far one step may move a cell."""
    return max(REACH * np.ptp(setting.values), *np.diff(sorted(setting.values))[:1], 0)


def _unevenness(worths: np.ndarray) -> float:
    """The spread, blended with the standard deviation so that cards between the best and the worst count too."""
    return float(np.ptp(worths) + 3 * np.std(worths)) / 2 if len(worths) else 0.0


def _moved(point: Point, moves: Iterable[tuple[int, int]]) -> Point:
    """The point with other values in some cells."""
    values = dict(moves)
    return tuple(values.get(cell, own) for cell, own in enumerate(point))


def _differ(one: CardWorths, other: CardWorths) -> bool:
    """Whether any card's worth clearly differs between two sheets that were played on the same deals."""
    changes = [worth - other.of_cards[card] for card, worth in one.of_cards.items() if card in other.of_cards]
    return any(each.interval(shared_confidence(len(changes))).excludes_zero for each in changes)


class Steering:
    """The search at one player count. `setup_for` raises InputError for values that cannot be played.

    `card_of` names each setting's card. `games` are for the worths of one sheet, and `tolerance` is a spread that is
    too small to matter. `sheets` are those to which players have adapted, from the one with the `first` values on.
    """

    def __init__(
        self,
        runner: Runner,
        settings: Sequence[Setting],
        card_of: Sequence[str],
        setup_for: Callable[[Values], Setup],
        first: Values,
        games: int,
        tolerance: float,
    ) -> None:
        self.runner, self.settings, self.card_of, self.setup_for = runner, settings, card_of, setup_for
        self.first, self.origin = first, tuple(first[each.name] for each in settings)
        self.games, self.tolerance, self.samples = games, tolerance, list[BlockSample[CardTask]]()
        self.sheets = self._measured({self.origin: setup_for(first)})
        self.cards, self.has_settled = list(self.sheets[0].worths.of_cards), False
        self.price = PRICE * _unevenness(self._vector(self.sheets[0]))

    @property
    def best(self) -> Values:
        """The values on which the search settled, or else those of the most even sheet, allowing for its changes."""
        sheets = self.sheets[-1:] if self.has_settled else self.sheets
        return self._values(min(sheets, key=lambda each: self._cost(each.point, self._vector(each))).point)

    def search(self) -> None:
        """Adds a sheet in each round, until the cards are even enough or no change seems to help."""
        for number in range(1, ROUNDS + 1):
            last = self.sheets[-1]
            if not (last.worths.spread.bounds()[0] > 0 and last.worths.spread.value > self.tolerance):
                return
            self.runner.progress.describe(tr("Evening out the cards: round {number}", number=number))
            if (point := self._proposal(last)) in [each.point for each in self.sheets]:
                self.has_settled = point == last.point
                return
            # New deals, since those on which it was picked flatter it.
            setup = replace(self.setup_for(self._values(point)), seed=derived_seed(last.setup.seed, "next round"))
            self.sheets += self._measured({point: _going_on_from(setup, last.setup)})

    def _values(self, point: Point) -> Values:
        return self.first | {each.name: value for each, value in zip(self.settings, point, strict=True)}

    def _is_playable(self, point: Point) -> bool:
        try:
            self.setup_for(self._values(point))
        except InputError:
            return False
        return True

    def _measured(self, setups: dict[Point, Setup]) -> list[Sheet]:
        samples = {point: BlockSample(CardTask(setup)) for point, setup in setups.items()}
        self.samples += samples.values()
        extend(self.runner, {each: each.task.setup.blocks_for(max(self.games, 2)) for each in samples.values()})
        if self.runner.interrupted:
            raise KeyboardInterrupt
        return [Sheet(point, CardWorths(Totals(sample))) for point, sample in samples.items()]

    def _tried(self, points: Iterable[Point], like: Sheet) -> list[Sheet]:
        """Measures some sheets with the players and the deals of another."""
        setups = {point: replace(self.setup_for(self._values(point)), seed=like.setup.seed) for point in points}
        return self._measured({point: _with_players_of(setup, like.setup) for point, setup in setups.items()})

    def _vector(self, sheet: Sheet) -> np.ndarray:
        return np.array([sheet.worths.of_cards.get(card, UNKNOWN).value for card in self.cards])

    def _cost(self, point: Point, worths: np.ndarray) -> float:
        """The unevenness, down to the tolerance, and a price for each changed cell."""
        return max(_unevenness(worths), self.tolerance) + self.price * int(np.not_equal(point, self.origin).sum())

    def _proposal(self, sheet: Sheet) -> Point:
        """The best values that are found from a sheet, among its own players."""
        tried, leads = [sheet], self._leads(sheet)
        # Worths are relative, so lifting all the other cards would even them out as well as lowering one does.
        is_first = (abs(leads) >= STANDING_OUT * abs(leads).max()) | np.not_equal(sheet.point, self.origin)
        for cells in (is_first, ~is_first & (len(leads) <= FEW_CELLS)):
            probes = (self._probe(sheet.point, cell, leads[cell]) for cell in np.flatnonzero(cells).tolist())
            # A cell that has no clear effect is left alone, or it would be changed to fit the noise.
            tried += [each for each in self._tried(filter(None, probes), sheet) if _differ(each.worths, sheet.worths)]
            for _ in range(STEPS):
                if (point := self._step(tried)) in [each.point for each in tried]:
                    break
                tried += self._tried([point], sheet)
            if (best := self._best_tried(tried)) != sheet.point:
                return best
        return sheet.point

    def _leads(self, sheet: Sheet) -> np.ndarray:
        """By cell, how far its card's worth lies above that of the middle card."""
        worths = self._vector(sheet)
        leads = dict(zip(self.cards, worths - np.median(worths), strict=True))
        return np.array([leads.get(card, 0.0) for card in self.card_of])

    def _probe(self, point: Point, cell: int, lead: float) -> Point | None:
        """A point with one cell moved a little: down for a strong card and up for a weak one, if that can be played."""
        values = sorted({*self.settings[cell].values, point[cell]})
        at = values.index(point[cell])
        step = max(round(min(PROBE * len(values), at / 3)), 1)  # a small figure may be a factor, which does much
        ends = [values[max(at - step, 0)], values[min(at + step, len(values) - 1)]][:: 1 if lead > 0 else -1]
        return next(
            filter(self._is_playable, (_moved(point, [(cell, end)]) for end in ends if end != values[at])), None
        )

    def _fit(self, tried: Sequence[Sheet]) -> Surface:
        found = [[sheet.worths.of_cards.get(card, UNKNOWN) for card in self.cards] for sheet in tried]
        errors = np.array([[each.standard_error for each in row] for row in found])
        return fit_surface(np.array([each.point for each in tried]), np.array([*map(self._vector, tried)]), errors)

    def _best_tried(self, tried: Sequence[Sheet]) -> Point:
        """The best of some sheets by the surface, which has less noise than each one's own worths."""
        surface = self._fit(tried)
        return min((each.point for each in tried), key=lambda point: self._cost(point, surface.at(point)))

    def _step(self, tried: Sequence[Sheet]) -> Point:
        """The point near the best one tried whose predicted cost is least, by changing a cell or two at a time."""
        surface, point = self._fit(tried), self._best_tried(tried)

        def cost(point: Point) -> tuple[float, float]:
            return self._cost(point, surface.at(point)), np.abs(np.subtract(point, self.origin)).sum()

        def better(point: Point, moves: Iterable[Iterable[tuple[int, int]]]) -> Point | None:
            present, moved = cost(point), (_moved(point, move) for move in moves)
            return next(filter(self._is_playable, sorted((to for to in moved if cost(to) < present), key=cost)), None)

        near = [
            (cell, value)
            for cell, setting in enumerate(self.settings)
            for value in (*setting.values, self.origin[cell])
            if any(each.point[cell] != point[cell] for each in tried) and abs(value - point[cell]) <= _reach(setting)
        ]
        singles, pairs = [[each] for each in near], list(itertools.combinations(near[:MOST_PAIRED], 2))
        # One step of a factor may overshoot, and so help only together with a change to another cell.
        while best := better(point, singles) or better(point, pairs):
            point = best
        return point
