"""Evens out the cards' worths by changing as few cells of their sheet as it can.

A round holds its players fixed, measures how the cells of the cards that stand out move each worth, and takes
Gauss-Newton steps. Players then learn the proposed sheet afresh, which both tests it and starts the next round.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from montecard.analyses.comparison.space import Setting
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results.shared import Values
from montecard.analyses.stats.intervals import Estimate
from montecard.analyses.stats.sampling import BlockSample, extend
from montecard.analyses.worth.cards import CardTask, CardWorths
from montecard.analyses.worth.totals import Totals
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Runner
from montecard.strategies.learned.policy import Trained, changed
from montecard.strategies.spec import Player

ROUNDS, STEPS = 3, 5  # at most
SLOPE_SHARE = 0.4  # of the games for one sheet, on each side of a cell
FEW_CELLS = 16  # of so few, all are tried once those of the cards that stand out can do no more
MOST_PAIRED = 100  # of the values within reach, so many are also tried in pairs
SATURATED = 0.15  # a spread so wide flattens the slopes, since chances end at 0 and 1: they are measured anew
PROBE, REACH = 1 / 6, 1 / 3  # of a cell's range: how far it is moved to find its slopes, and at most in one step
PRICE = 0.03  # the share of the first unevenness that changing one more cell must remove
STANDING_OUT = 0.4  # of the farthest card's distance from the middle one: the cells of nearer cards are left alone
NOISE = 2  # times the error of one measurement, for a difference of two that also has the luck of a training
ENOUGH = 1 / 3  # of the first spread: no more players are trained once it is down to this


SetupAt = Callable[[np.ndarray], Setup | None]  # None for values that cannot be played


@dataclass(frozen=True)
class Sheet:
    """Values for the cells, and the cards' worths among players who have adapted to them."""

    values: Values
    worths: CardWorths


def _with_players_of(setup: Setup, trained: Setup) -> Setup:
    """The set-up with the very networks of another, so that it needs no training."""

    def fixed(policy: Any) -> Trained:
        return Trained(policy.text, {"temperature": policy.values["temperature"]}, policy.file)

    return replace(setup, players=tuple(Player(each.name, changed(each.policy, fixed)) for each in trained.players))


def _reach(setting: Setting) -> float:
    """How far one step may move a cell."""
    return max(REACH * np.ptp(setting.values), *np.diff(sorted(setting.values))[:1], 0)


def _unevenness(worths: np.ndarray) -> float:
    """The spread, blended with the standard deviation so that cards between the best and the worst count too."""
    return float(np.ptp(worths) + 3 * np.std(worths)) / 2


def _shrunk(change: Estimate) -> float:
    """A measured change, less what may be noise."""
    return change.value * max(1 - (change.standard_error / change.value) ** 2, 0) if change.value else 0.0


class Steering:
    """The search at one player count. `setup_for` raises InputError for values that cannot be played.

    `card_of` names each setting's card. `games` are for the worths of one sheet, and `tolerance` is a spread that is
    too small to matter.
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
        self.runner, self.settings, self.setup_for = runner, settings, setup_for
        self.card_of = card_of
        self.games, self.tolerance, self.samples = games, tolerance, list[BlockSample[CardTask]]()
        self.sheets = [Sheet(first, self._worths([setup_for(first)], games)[0])]
        self.first, self.cards = self._point(first), list(self.sheets[0].worths.of_cards)
        self.adapting = np.zeros((len(self.cards), len(settings)))  # what adapting adds to the slopes
        self.price = PRICE * _unevenness(self._vector(self.sheets[0].worths)) if self.cards else 0.0

    @property
    def best(self) -> Sheet:
        """The most even sheet so far, allowing for the price of its changes."""
        return min(self.sheets, key=lambda each: self._cost(self._point(each.values), self._vector(each.worths)))

    def search(self) -> None:
        """Adds a sheet in each round, until the cards are even enough or no change seems to help."""
        for number in range(1, ROUNDS + 1):
            spreads = [each.worths.spread for each in (self.sheets[0], self.sheets[-1])]
            if not (spreads[1].bounds()[0] > 0 and spreads[1].value > max(self.tolerance, ENOUGH * spreads[0].value)):
                return
            self.runner.progress.describe(tr("Evening out the cards: round {number}", number=number))
            last = self.sheets[-1]
            values, expected = self._proposal(last, number)
            if any(values == each.values for each in self.sheets):
                return
            self.sheets.append(Sheet(values, self._worths([self.setup_for(values)], self.games)[0]))
            self._learn_adapting(self._point(values) - self._point(last.values), expected)

    def _learn_adapting(self, step: np.ndarray, expected: np.ndarray) -> None:
        """Puts each card's surprise in the newest sheet down to its own cells: players go after what was improved."""
        found = self.sheets[-1].worths.of_cards
        for place, card in enumerate(self.cards):
            if (own := step * np.equal(self.card_of, card)).any() and card in found:
                surprise = found[card].less(expected[place])
                self.adapting[place] += _shrunk(replace(surprise, errors=surprise.errors * NOISE)) * own / (own @ own)

    def _worths(self, setups: Sequence[Setup], games: float) -> list[CardWorths]:
        samples = [BlockSample(CardTask(setup)) for setup in setups]
        self.samples += samples
        extend(self.runner, {each: each.task.setup.blocks_for(max(int(games), 2)) for each in samples})
        if self.runner.interrupted:
            raise KeyboardInterrupt
        return [CardWorths(Totals(sample)) for sample in samples]

    def _point(self, values: Values) -> np.ndarray:
        return np.array([values[each.name] for each in self.settings], float)

    def _vector(self, worths: CardWorths) -> np.ndarray:
        return np.array([worths.of_cards[card].value if card in worths.of_cards else 0.0 for card in self.cards])

    def _cost(self, point: np.ndarray, worths: np.ndarray) -> float:
        """The unevenness, down to the tolerance, and a price for each changed cell."""
        if not self.cards:
            return 0.0
        return max(_unevenness(worths), self.tolerance) + self.price * np.count_nonzero(point != self.first)

    def _proposal(self, sheet: Sheet, number: int) -> tuple[Values, np.ndarray]:
        """The best values that are found from a sheet with its own players, and the worths that they should give."""
        trained = sheet.worths.totals.setup
        seed, known = derived_seed(trained.seed, f"round {number}"), dict[tuple[float, ...], Setup | None]()

        def values_at(point: np.ndarray) -> Values:
            return sheet.values | {each.name: int(value) for each, value in zip(self.settings, point, strict=True)}

        def setup_at(point: np.ndarray) -> Setup | None:
            if tuple(point) not in known:
                try:
                    known[tuple(point)] = _with_players_of(
                        replace(self.setup_for(values_at(point)), seed=seed), trained
                    )
                except InputError:
                    known[tuple(point)] = None
            return known[tuple(point)]

        point = start = self._point(sheet.values)
        worths = self._vector(sheet.worths)
        slopes, measured = np.zeros((len(worths), len(point))), set[int]()
        for _ in range(STEPS):
            for cells in (self._movable(point, worths), range(len(point) * (len(point) <= FEW_CELLS))):
                for cell in sorted(set(cells) - measured):
                    slopes[:, cell] = self._slopes(point, cell, setup_at) + self.adapting[:, cell]
                measured |= set(cells)
                if (step := self._step(point, worths, slopes, setup_at) - point).any():
                    break
            else:
                break
            found = self._vector(self._worths([cast(Setup, setup_at(point + step))], self.games)[0])
            found += self.adapting @ (point + step - start)
            slopes += np.outer(found - worths - slopes @ step, step) / (step @ step)  # Broyden's update
            if self._cost(point + step, found) < self._cost(point, worths):
                if np.ptp(worths) > SATURATED:
                    slopes, measured = 0 * slopes, set()
                point, worths = point + step, found
        return values_at(point), worths

    def _movable(self, point: np.ndarray, worths: np.ndarray) -> list[int]:
        """The cells that are changed already, and those of the cards that stand out most among those with cells.

        Worths are relative, so lifting all the other cards would even them out as well as lowering one does.
        """
        gaps = dict(zip(self.cards, np.abs(worths - np.median(worths)), strict=True))
        own = np.array([gaps.get(card, 0.0) for card in self.card_of])
        return np.flatnonzero((own >= STANDING_OUT * own.max()) | (point != self.first)).tolist()

    def _slopes(self, point: np.ndarray, cell: int, setup_at: SetupAt) -> np.ndarray:
        """By card, the change in worth for one more in a cell, from values on either side."""
        values, unit = np.array(sorted({*self.settings[cell].values, point[cell]})), np.eye(len(point))[cell]
        at = int(np.searchsorted(values, point[cell]))
        step = max(round(min(PROBE * len(values), at / 3)), 1)  # a small figure may be a factor, which does much
        ends = np.array([values[max(at - step, 0)], values[min(at + step, len(values) - 1)]])
        moves = [move if setup_at(point + move * unit) else 0 for move in ends - point[cell]]
        if moves[0] == moves[1]:
            return np.zeros(len(self.cards))
        setups = [setup for move in moves if (setup := setup_at(point + move * unit))]
        low, high = (each.of_cards for each in self._worths(setups, self.games * SLOPE_SHARE))
        changes = [_shrunk(high[card] - low[card]) if card in high.keys() & low else 0 for card in self.cards]
        return np.array(changes) / (moves[1] - moves[0])

    def _step(self, start: np.ndarray, worths: np.ndarray, slopes: np.ndarray, setup_at: SetupAt) -> np.ndarray:
        """The point within reach whose predicted cost is least, by changing one cell or two again and again."""

        def cost(point: np.ndarray) -> tuple[float, float]:
            return self._cost(point, worths + slopes @ (point - start)), np.abs(point - self.first).sum()

        near = [
            (cell, value)
            for cell, setting in enumerate(self.settings)
            for value in (*setting.values, self.first[cell])
            if slopes[:, cell].any() and abs(value - start[cell]) <= _reach(setting)
        ]
        singles = [[each] for each in near]
        pairs = [[one, other] for one, other in itertools.combinations(near[:MOST_PAIRED], 2) if one[0] != other[0]]

        def better(point: np.ndarray, moves: Sequence[Sequence[tuple[int, float]]]) -> np.ndarray | None:
            moved = (np.array([dict(move).get(cell, own) for cell, own in enumerate(point)]) for move in moves)
            present = cost(point)
            return next(filter(setup_at, sorted((each for each in moved if cost(each) < present), key=cost)), None)

        point = start
        # One step of a factor may overshoot, and so help only together with a change to another cell.
        while (best := better(point, singles)) is not None or (best := better(point, pairs)) is not None:
            point = best
        return point
