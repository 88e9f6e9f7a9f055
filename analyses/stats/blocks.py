"""Sums games into blocks, a row of integers each. A block is one deal, and the sampling unit of every interval.

Each column is a sum over all rotations of the block's seating, so over as many games as there are players. Where the
players are alike only one of those games is played, since the others would be the same, and it counts for all.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from montecard.analyses.experiment.setup import Setup
from montecard.sim.compiler.lazy import compiled_once
from montecard.sim.engine.driver import DECISIONS, SEATING, SEATING_BITS, WINNERS
from montecard.sim.engine.match import Outcomes, metric_names
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.kernel.bits import count_bits
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS

WHOLE_WIN = 840  # any number of winners up to MAX_PLAYERS divides it
_SHARES = np.array([0, *(WHOLE_WIN // winners for winners in range(1, MAX_PLAYERS + 1))])


@dataclass(frozen=True)
class Columns:
    """The layout of a block's row: the column of each seat's, group's and metric's sum."""

    seats: int
    groups: int
    metrics: tuple[str, ...]

    def seat_win(self, seat: int) -> int:
        return seat

    def seat_score(self, seat: int) -> int:
        return self.seats + seat

    def win(self, group: int) -> int:
        return 2 * self.seats + group

    def score(self, group: int) -> int:
        return 2 * self.seats + self.groups + group

    def metric(self, name: str) -> int:
        return 2 * (self.seats + self.groups) + self.metrics.index(name)

    @property
    def length_squared(self) -> int:
        """The column of the squares of the games' lengths, for their spread."""
        return self.width - 1

    @property
    def width(self) -> int:
        return 2 * (self.seats + self.groups) + len(self.metrics) + 1


def columns_of(setup: Setup) -> Columns:
    """The layout of a set-up's blocks."""
    return _columns(setup.game, len(setup.players), len(setup.groups))


@functools.lru_cache(maxsize=64)
def _columns(game: Game, seats: int, groups: int) -> Columns:
    return Columns(seats, groups, tuple(metric_names(game)))


def _fold(
    games: np.ndarray,
    rotations: int,
    group_of: np.ndarray,
    sizes: np.ndarray,
    length: int,
    captains: int,
    out: np.ndarray,
    negatives: np.ndarray,
) -> None:
    seats, groups = len(group_of), len(sizes)
    weight, first_metric, first_score = seats // rotations, 2 * (seats + groups), games.shape[1] - seats
    for block in range(len(out)):
        row = out[block]
        for column in range(len(row)):
            row[column] = 0
        for place in range(block * rotations, (block + 1) * rotations):
            game = games[place]
            share, all_scores = _SHARES[count_bits(game[WINNERS] & captains)], 0
            for seat in range(seats):
                win, score = (game[WINNERS] >> seat & 1) * share, game[first_score + seat]
                row[seat] += weight * win
                row[seats + seat] += weight * score
                all_scores += score
                if rotations > 1:
                    group = group_of[game[SEATING] >> SEATING_BITS * seat & (1 << SEATING_BITS) - 1]
                    row[2 * seats + group] += win
                    row[2 * seats + groups + group] += score
            if rotations == 1:
                for group in range(groups):
                    row[2 * seats + group] = sizes[group] * share * count_bits(game[WINNERS])
                    row[2 * seats + groups + group] = sizes[group] * all_scores
            for metric in range(first_score - DECISIONS):
                value = game[DECISIONS + metric]
                row[first_metric + metric] += weight * value
                if value < 0:
                    negatives[first_metric + metric] += 1
            row[len(row) - 1] += weight * game[length] * game[length]


def block_rows(setup: Setup, outcomes: Outcomes, tally: Tally | None = None) -> np.ndarray:
    """A row of sums for each block of some games. A column's mean is for one game once it is divided by the players,
    for a group also by its size, and for a win by WHOLE_WIN.

    A `tally` gets, for each column in which there are any, the count of games in which that metric was below 0.
    """
    columns = columns_of(setup)
    negatives = np.zeros(columns.width, np.int64)
    rows = np.empty((len(outcomes.rows) // setup.games_per_block, columns.width), np.int64)
    sizes = np.array([len(group.members) for group in setup.groups])
    length = DECISIONS + columns.metrics.index(setup.game.length)
    fold = compiled_once(_fold, vectorised=True)
    captains = setup.game.sides.captains
    fold(outcomes.rows, setup.games_per_block, np.array(setup.group_of), sizes, length, captains, rows, negatives)
    if tally is not None:
        count_negatives(tally, negatives.tolist())
    return rows


def count_negatives(tally: Tally, counts: Sequence[int], first_column: int = 0) -> None:
    """Adds each column's count of values below 0 to a tally, for `is_signed`."""
    add_to(tally, {_below_zero(column): [count] for column, count in enumerate(counts, first_column) if count})


def _below_zero(column: int) -> str:
    return f"below 0 in column {column}"


def is_signed(tally: Tally, column: int) -> bool:
    """Whether a metric was ever below 0, according to a tally that `block_rows` has filled."""
    return _below_zero(column) in tally
