"""Sufficient statistics (counts, sums and sums of products) for the means and covariances of blocks of games.

They are integers of any size, so they add up exactly in any order: figures cannot depend on workers or chunks.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

Tally = dict[str, list[int]]
ODD = "odd blocks"


def add_to(total: Tally, part: Tally) -> None:
    """Adds `part` to `total`, where a missing key counts as zeros."""
    for key, values in part.items():
        total[key] = [a + b for a, b in zip(total[key], values, strict=True)] if key in total else list(values)


def _accumulate(rows: np.ndarray, crossed: int, sums: np.ndarray) -> int:
    """Fills `sums` in the layout of Moments, and returns a bound on the size of the entries of `rows`."""
    width, sizes = rows.shape[1], 0
    totals, squares, products = sums[1 : 1 + width], sums[1 + width : 1 + 2 * width], sums[1 + 2 * width :]
    sums[0] = len(rows)
    for block in range(len(rows)):
        row = rows[block]
        for column in range(width):
            totals[column] += row[column]
            squares[column] += row[column] * row[column]
            sizes |= abs(row[column])
        place = 0
        for column in range(crossed):
            for other in range(column):
                products[place] += row[column] * row[other]
                place += 1
    return int(sizes)


@functools.cache
def _compiled_accumulate() -> Callable[[np.ndarray, int, np.ndarray], int]:
    from montecard.sim.compiler.graph import compiled_sums

    return compiled_sums(_accumulate)


def moments_of(rows: np.ndarray, crossed: int | None = None) -> list[int]:
    """The `Moments` sums of a matrix of blocks (rows), with cross-products of the first `crossed` columns, or all."""
    rows = np.ascontiguousarray(rows, np.int64)
    width = rows.shape[1]
    crossed = width if crossed is None else crossed
    sums = np.zeros(1 + 2 * width + crossed * (crossed - 1) // 2, np.int64)
    if _compiled_accumulate()(rows, crossed, sums) ** 2 * len(rows) >= 2**63:
        sums = np.zeros(len(sums), object)
        _accumulate(rows.astype(object), crossed, sums)
    return [int(value) for value in sums.tolist()]


def add_odd_blocks(tally: Tally, rows: np.ndarray, first_block: int, key: str = ODD) -> None:
    """Adds the count and the totals of the odd ones among some consecutive blocks to a tally, for `Moments.odd`."""
    odd = rows[1 - first_block % 2 :: 2]
    add_to(tally, {key: moments_of(odd, 0)[: 1 + rows.shape[1]]})


@dataclass(frozen=True)
class Moments:
    """Reads a list from `moments_of`, or a sum of such lists: block count, totals, squares, then cross-products.

    Where twin players take turns, `odd` has the count and the totals of the odd blocks alone.
    """

    sums: list[int]
    width: int
    odd: Sequence[int] = ()

    @property
    def blocks(self) -> int:
        return self.sums[0]

    def total(self, column: int) -> int:
        return self.sums[1 + column]

    def product(self, first: int, second: int) -> int:
        """The sum over blocks of one column times another."""
        low, high = sorted((first, second))
        if low == high:
            return self.sums[1 + self.width + low]
        return self.sums[1 + 2 * self.width + high * (high - 1) // 2 + low]

    def mean(self, column: int) -> float:
        return self.total(column) / self.blocks

    def twin_gap(self, column: int) -> float:
        """How far a column's mean over the odd blocks lies from the middle between that and the even blocks' mean."""
        if not (self.odd and 0 < self.odd[0] < self.blocks):
            return 0.0
        own = self.odd[1 + column]
        return (own / self.odd[0] - (self.total(column) - own) / (self.blocks - self.odd[0])) / 2

    def covariance(self, first: int, second: int) -> float:
        """The sample covariance of two columns over the blocks; 0 while there is only one block."""
        spread = self.blocks * self.product(first, second) - self.total(first) * self.total(second)
        return spread / (self.blocks * max(self.blocks - 1, 1))
