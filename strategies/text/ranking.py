"""Speeds up text rules by precomputing a rank for every move of a `MoveGrid`, so that no move need be listed.

A grid is an action whose moves are all pairs of a row and a column, such as a card and a declaration. Ranking works
where a rule tests and scores a move by the grid's fixed features alone. Several such rules in a row share a table, in
which an earlier rule's moves rank higher. A move that meets none has rank 0.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.kernel.bits import lowest_bit, without_lowest
from montecard.sim.kernel.marks import kernel, outlined, primitive
from montecard.sim.kernel.records import Record, Row, address_of, many, record_at, record_type, small
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.parts import GRID_SIDE, MoveGrid, in_grid
from montecard.sim.model.programs import FAILED
from montecard.strategies.text.expressions import Node, evaluate
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.steps import break_tie, grid_of
from montecard.strategies.text.translate import split_condition
from montecard.strategies.text.vocabulary import actions_of, features_of

MOST_RANKS = 255
MOST_TERMS = 36  # of a test or a score: so few numbers cannot multiply to infinity
RANKED = -1  # in place of a count of kept moves: those that have `work.rank`, which are not listed
CELLS = GRID_SIDE * GRID_SIDE


class RankRow(Record):
    """The ranks of one row or column of a grid."""

    ranks: Row = small(GRID_SIDE)


class RankTable(Record):
    """The rank of every move of a grid, laid out both by row and by column."""

    by_row: Row = small(CELLS + GRID_SIDE, "by move, and then a row of zeros")
    by_column: Row = small(CELLS)


BY_COLUMN = RankTable.layout["by_column"].offset


@primitive
def places_of(address: int, byte: int) -> int:
    """The bit set of the places in the `RankRow` at `address` whose rank is `byte`."""
    return sum(1 << place for place, rank in enumerate(record_at(RankRow, address).ranks) if rank & 255 == byte)


@primitive
def highest_in_grid(address: int, rows: int, columns: int) -> int:
    """The highest rank in some rows and columns of a `RankTable`, shifted above the set of columns that have it."""
    places, ranks = np.arange(GRID_SIDE), np.asarray(record_at(RankTable, address).by_row).view(np.uint8)
    line = ranks.reshape(-1, GRID_SIDE)[np.flatnonzero(rows >> places & 1)].max(0, initial=0) * (columns >> places & 1)
    return int(line.max() << GRID_SIDE | (1 << places)[line == line.max()].sum())


@outlined
def _keep_tied(work: Any, rows: int, columns: int) -> int:
    count = 0
    while rows:
        first = GRID_SIDE * lowest_bit(rows)
        tied, rows = places_of(work.table + first, work.rank) & columns, without_lowest(rows)
        while tied:
            work.kept[count], count, tied = first + lowest_bit(tied), count + 1, without_lowest(tied)
    return count


def _grid(game: Game) -> MoveGrid:
    found = grid_of(game)
    assert found
    return found[1]


@dataclass(frozen=True)
class Ranker:
    """The kernels that search a table of ranks. `best_ranked(view, work, own)` acts as a rule does, but gives RANKED in
    place of any moves.

    `keep_only` then keeps the move and gives 1 if there is only one, and `is_best` tells whether a move is among them.
    """

    layout: type[Any]
    best_ranked: Callable[[Any, Any, Any], int]
    keep_only: Callable[[Any, Any], int]
    is_best: Callable[[Any, Any, int], bool]
    break_ranked_tie: Callable[[Any, Any, int, Stream], int]


@functools.lru_cache(maxsize=64)
def ranker_of(game: Game) -> Ranker:
    """The kernels that search a table of ranks in this game's grid."""
    grid = _grid(game)
    rows_of, columns_of, variant = grid.rows, grid.columns, grid.variant

    @kernel
    def best_ranked(view: Any, work: Any, own: Any) -> int:
        table = address_of(own.ranking.tables[variant(view)])
        found = highest_in_grid(table, rows_of(view), columns_of(view))
        rank = found >> GRID_SIDE
        if rank == 0:
            return 0
        own.fired[own.ranking.rule_of[rank] & 255] += 1
        work.table, work.rank, work.columns = table, rank, found & (1 << GRID_SIDE) - 1
        return RANKED

    @kernel
    def keep_only(view: Any, work: Any) -> int:
        column = lowest_bit(work.columns)
        rows = rows_of(view) & places_of(work.table + BY_COLUMN + GRID_SIDE * column, work.rank)
        work.kept[0] = GRID_SIDE * lowest_bit(rows) + column
        return RANKED if without_lowest(work.columns) | without_lowest(rows) else 1

    @kernel
    def is_best(view: Any, work: Any, move: int) -> bool:
        is_own = in_grid(rows_of(view), columns_of(view), move)
        return is_own and record_at(RankTable, work.table).by_row[move] & 255 == work.rank

    @kernel
    def break_ranked_tie(view: Any, work: Any, base_move: int, rng: Stream) -> int:
        if base_move == FAILED or is_best(view, work, base_move):
            return base_move
        return break_tie(work, _keep_tied(work, rows_of(view), columns_of(view)), base_move, rng)

    fields = {"rule_of": small(MOST_RANKS + 1, "by rank"), "tables": many(RankTable, len(grid.views()))}
    return Ranker(record_type("Ranking", fields), best_ranked, keep_only, is_best, break_ranked_tie)


@functools.lru_cache(maxsize=256)
def _values(game: Game, word: str) -> np.ndarray:
    """A fixed feature, by variant and move."""
    value = features_of(game)[word].value
    return np.array([value(view, move) for view in _grid(game).views() for move in range(CELLS)], float)


def _words(node: Node) -> tuple[str, ...]:
    return tuple(sorted({part.value for part in node.walk() if part.kind == "feature"}))


@functools.lru_cache(maxsize=256)
def _kinds(game: Game, words: tuple[str, ...]) -> tuple[list[dict[str, float]], np.ndarray]:
    """The distinct combinations of these features' values, and each variant and move's index among them."""
    if not words:
        return [{}], np.zeros(len(_grid(game).views()) * CELLS, int)
    kinds, places = np.unique(np.column_stack([_values(game, word) for word in words]), axis=0, return_inverse=True)
    return [dict(zip(words, kind, strict=True)) for kind in kinds.tolist()], places


def _worked_out(game: Game, node: Node) -> np.ndarray:
    kinds, places = _kinds(game, _words(node))
    return np.array([_value(node, kind) for kind in kinds])[places]


def _value(node: Node, features: Mapping[str, float]) -> float:
    return evaluate(node, lambda leaf: features[leaf.value])


def _test_and_score(game: Game, rule: TextRule) -> tuple[Node, Node]:
    return Node("and", None, split_condition(game, rule.condition)[1]), rule.preference or Node("number", 0.0)


def ranks_needed(game: Game, rule: TextRule) -> int:
    """The most ranks that a rule needs, whatever its numbers are; or 0 if it cannot be ranked."""
    action, grid = grid_of(game) or (0, None)
    if not grid or rule.never or rule.action != list(actions_of(game))[action]:
        return 0
    test, score = _test_and_score(game, rule)
    for nodes in (list(test.walk()), list(score.walk())):
        if len(nodes) > MOST_TERMS or any(
            node.kind == "param"
            or node[:2] == ("call", "chance")
            or (node.kind == "arithmetic" and "/" in node.value)
            or (node.kind == "feature" and node.value not in grid.fixed)
            for node in nodes
        ):
            return 0
    needed = len(_kinds(game, _words(score))[0])
    return needed if needed <= MOST_RANKS else 0


def ranking(game: Game, rules: Sequence[TextRule]) -> bytes:
    """The bytes of the rank tables (`Ranker.layout`) for rules that need at most MOST_RANKS ranks in all."""
    made = ranker_of(game).layout()
    ranks, rule_of = np.zeros(len(made.tables) * CELLS, int), [0]
    for place, rule in reversed(list(enumerate(rules))):
        test, score = _test_and_score(game, rule)
        meets = _worked_out(game, test) != 0
        scores, order = np.unique(_worked_out(game, score)[meets], return_inverse=True)
        ranks[meets] = len(rule_of) + order
        rule_of += [place] * len(scores)
    made.rule_of[: len(rule_of)] = np.array(rule_of).astype(np.int8)
    for table, own in zip(made.tables, ranks.astype(np.int8).reshape(-1, GRID_SIDE, GRID_SIDE), strict=True):
        table.by_row[:CELLS], table.by_column[:] = own.ravel(), own.T.ravel()
    return bytes(made)
