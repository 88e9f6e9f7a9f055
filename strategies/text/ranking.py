"""Speeds up text rules by precomputing a rank for every move of a `MoveGrid`, so that no move need be listed.

A grid is an action whose moves are all pairs of a row and a column, such as a card and a declaration. Ranking works
where a rule tests and scores a move by the features of the grid's variants alone. Several such rules in a row share a
table, in which an earlier rule's moves rank higher. A move that meets none has NO_RANK. A `never` shares with no other.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from montecard.sim.kernel.bits import count_bits, either, lowest_bit, without_lowest
from montecard.sim.kernel.lanes import Lanes, lane_max, lane_set, lanes_in, larger, read_lanes
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Record, Row, address_of, many, record_at, record_type, small
from montecard.sim.kernel.streams import Stream, below, random_bit
from montecard.sim.model.game import Game
from montecard.sim.model.parts import GRID_SIDE, MoveGrid, in_grid
from montecard.sim.model.programs import FAILED
from montecard.strategies.text.expressions import Node, evaluate
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.stages import guard_and_test, is_grid_action, may_fail
from montecard.strategies.text.steps import grid_of, is_struck, steps_of
from montecard.strategies.text.vocabulary import features_of

MOST_RANKS = 255
NO_RANK = -128  # ranks count up from this, so as to fit a signed byte
MOST_TERMS = 36  # of a test or a score: so few numbers cannot multiply to infinity
RANKED = -1  # in place of a count of kept moves: those that have `work.rank`, which are not listed
CELLS = GRID_SIDE * GRID_SIDE


class RankTable(Record):
    """The rank of every move of a grid, laid out both by row and by column."""

    by_row: Row = small(CELLS + GRID_SIDE, "by move, and then a row of NO_RANK")
    by_column: Row = small(CELLS)


@kernel
def _places_of(ranks: Row, line: int, rank: int) -> int:
    """The set of the places in one row or column that have a rank."""
    return lane_set(read_lanes(ranks, GRID_SIDE * line, GRID_SIDE) == rank)


@kernel
def _first_row(table: RankTable, rows: int) -> Lanes:
    return read_lanes(table.by_row, GRID_SIDE * lowest_bit(rows | 1 << GRID_SIDE), GRID_SIDE)


@kernel
def _best_of_three(table: RankTable, rows: int) -> tuple[Lanes, int]:
    """The highest rank in each column of the first three of some rows, and the rest of those."""
    later = without_lowest(rows)
    last = without_lowest(later)
    return larger(larger(_first_row(table, rows), _first_row(table, later)), _first_row(table, last)), without_lowest(
        last
    )


@kernel
def highest_in_grid(table: RankTable, rows: int, columns: int) -> tuple[int, int]:
    """The highest rank in some rows and columns, and the set of the columns that have it."""
    line, rows = _first_row(table, rows), without_lowest(rows)
    while True:  # most hands take one turn of this loop, whose end is otherwise hard to foresee
        first, rows = _best_of_three(table, rows)
        second, rows = _best_of_three(table, rows)
        line = larger(line, larger(first, second))
        if not rows:
            line = either(lanes_in(columns, GRID_SIDE), line, NO_RANK)
            return lane_max(line), lane_set(line == lane_max(line))


@outlined
def _list_ranked(table: RankTable, rank: int, rows: int, columns: int, moves: Row) -> int:
    """Lists the moves that have a rank, and returns their count."""
    count = 0
    while rows:
        row, rows = lowest_bit(rows), without_lowest(rows)
        tied = _places_of(table.by_row, row, rank) & columns
        while tied:
            moves[count], count, tied = GRID_SIDE * row + lowest_bit(tied), count + 1, without_lowest(tied)
    return count


def _grid(game: Game) -> tuple[int, MoveGrid]:
    found = grid_of(game)
    assert found
    return found


@functools.lru_cache(maxsize=64)
def ranking_record(game: Game, variants: int) -> type[Any]:
    """The record of some ranked rules' tables, one for each of some of the grid's variants."""
    tables = many(RankTable, len(_views(game, variants)))
    return record_type("Ranking", {"rule_of": small(MOST_RANKS + 1, "by rank, from NO_RANK"), "tables": tables})


@functools.lru_cache(maxsize=64)
def ranking_kernels(game: Game) -> dict[str, Callable[..., Any]]:
    """The kernels that search a table of ranks in this game's grid, by the names that generated code has for them."""
    action, grid = _grid(game)
    rows_of, columns_of, steps = grid.rows, grid.columns, steps_of(game)
    list_all, strike_all = steps.listers[action], steps.strike_all

    @kernel
    def best_ranked(view: Any, work: Any, own: Any, table: RankTable) -> int:
        """Acts as a rule does, but gives RANKED in place of any moves."""
        rank, columns = highest_in_grid(table, rows_of(view), columns_of(view))
        if rank == NO_RANK:
            return 0
        own.fired[own.ranking.rule_of[rank - NO_RANK] & 255] += 1
        work.table, work.rank, work.columns = address_of(table), rank, columns
        return RANKED

    @kernel
    def best_rows(view: Any, work: Any) -> int:
        """The set of the best moves' rows, in the first of their columns."""
        by_column = record_at(RankTable, work.table).by_column
        return rows_of(view) & _places_of(by_column, lowest_bit(work.columns), work.rank)

    @kernel
    def keep_only(view: Any, work: Any) -> int:
        """Keeps the best move and gives 1 if there is only one, and otherwise RANKED."""
        rows = best_rows(view, work)
        work.kept[0] = GRID_SIDE * lowest_bit(rows) + lowest_bit(work.columns)
        return RANKED if without_lowest(work.columns) | without_lowest(rows) else 1

    @kernel
    def is_best(view: Any, work: Any, move: int) -> bool:
        is_own = in_grid(rows_of(view), columns_of(view), move)
        return is_own and record_at(RankTable, work.table).by_row[move] == work.rank

    @kernel
    def break_ranked_tie(view: Any, work: Any, base_move: int, rng: Stream) -> int:
        """The base's move if it is among the best, and otherwise a random one of those. One alone takes no draw."""
        if base_move == FAILED or is_best(view, work, base_move):
            return base_move
        if not without_lowest(work.columns):
            rows, position = best_rows(view, work), rng.position
            row = random_bit(rng, rows)
            rng.position = either(without_lowest(rows) == 0, position, rng.position)
            return GRID_SIDE * row + lowest_bit(work.columns)
        count = _list_ranked(record_at(RankTable, work.table), work.rank, rows_of(view), columns_of(view), work.kept)
        return work.kept[below(rng, count)]

    @kernel
    def strike_ranked(view: Any, work: Any, own: Any, table: RankTable) -> int:
        """Acts as a `never` rule for the moves that have a rank. It must be the first to strike any of the grid's."""
        listed, rows, spared = work.lists[action], rows_of(view), 0
        while rows:
            spared += count_bits(_places_of(table.by_row, lowest_bit(rows), NO_RANK) & columns_of(view))
            rows = without_lowest(rows)
        if spared == 0:
            own.fired[0] += strike_all(view, work, listed)
        elif spared < listed.left:
            own.fired[0] += 1
            work.struck += listed.left - spared
            listed.count = listed.left = spared
            listed.struck_by, listed.is_listed = address_of(table), 0
        return 0

    @kernel
    def list_spared(view: Any, work: Any) -> None:
        """The grid's lister, which leaves out the moves that a table has struck out."""
        listed = work.lists[action]
        if listed.struck_by and not listed.is_listed:
            _list_ranked(record_at(RankTable, listed.struck_by), NO_RANK, rows_of(view), columns_of(view), listed.moves)
            listed.is_listed = 1
        list_all(view, work)

    @kernel
    def is_struck_in_grid(view: Any, work: Any, move: int) -> bool:
        listed = work.lists[action]
        if not in_grid(rows_of(view), columns_of(view), move):
            return False
        is_ranked = listed.struck_by != 0 and record_at(RankTable, listed.struck_by).by_row[move] != NO_RANK
        return listed.left == 0 or is_ranked or is_struck(listed, move)

    own = (best_ranked, keep_only, break_ranked_tie, strike_ranked, is_struck_in_grid)
    numbers = {f"variant_{place}": each.number for place, each in enumerate(grid.variants)}
    return {each.__name__: each for each in own} | numbers | {"grid_rows": rows_of, f"list_{action}": list_spared}


@functools.lru_cache(maxsize=64)
def _views(game: Game, variants: int) -> Sequence[Any]:
    return _grid(game)[1].variants[variants].views()


def _variants_by_word(game: Game) -> dict[str, int]:
    return {word: place for place, each in enumerate(_grid(game)[1].variants) for word in each.features}


@functools.lru_cache(maxsize=256)
def _values(game: Game, word: str) -> np.ndarray:
    """A fixed feature, by its own variant and move."""
    value, views = features_of(game)[word].value, _views(game, _variants_by_word(game)[word])
    return np.array([value(view, move) for view in views for move in range(CELLS)], float)


def _words(node: Node) -> tuple[str, ...]:
    return tuple(sorted({part.value for part in node.walk() if part.kind == "feature"}))


@functools.lru_cache(maxsize=256)
def _kinds(game: Game, words: tuple[str, ...]) -> tuple[list[dict[str, float]], np.ndarray]:
    """The distinct combinations of these features' values, and each variant and move's index among them."""
    columns = [_values(game, word) for word in words] or [np.zeros(CELLS)]
    length = max(map(len, columns))
    kinds, places = np.unique([np.resize(each, length) for each in columns], axis=1, return_inverse=True)
    return [dict(zip(words, kind, strict=False)) for kind in kinds.T.tolist()], places


def _worked_out(game: Game, node: Node, length: int) -> np.ndarray:
    kinds, places = _kinds(game, _words(node))
    return np.resize(np.array([_value(node, kind) for kind in kinds])[places], length)


def _value(node: Node, features: Mapping[str, float]) -> float:
    return evaluate(node, lambda leaf: features[leaf.value])


def _test_and_score(game: Game, rule: TextRule) -> tuple[Node, Node]:
    return Node("and", None, guard_and_test(game, rule.condition)[1]), rule.preference or Node("number", 0.0)


def ranks_needed(game: Game, rule: TextRule) -> int:
    """The most ranks that a rule needs, whatever its numbers are; or 0 if it cannot be ranked."""
    if not is_grid_action(game, rule.action):
        return 0
    test, score = _test_and_score(game, rule)
    if rule.never and not test.parts:
        return 0
    for tree in (test, score):
        nodes = list(tree.walk())
        if (
            len(nodes) > MOST_TERMS
            or may_fail(game, tree)
            or any(
                node.kind == "param"
                or node[:2] == ("call", "chance")
                or (node.kind == "feature" and node.value not in _variants_by_word(game))
                for node in nodes
            )
        ):
            return 0
    needed = len(_kinds(game, _words(score))[0])
    return needed if needed <= MOST_RANKS else 0


def variants_needed(game: Game, rules: Sequence[TextRule]) -> int:
    """The place among the grid's `variants` of the coarsest that serve some ranked rules."""
    words = (word for rule in rules for tree in _test_and_score(game, rule) for word in _words(tree))
    return max((_variants_by_word(game)[word] for word in words), default=0)


def ranking(game: Game, rules: Sequence[TextRule]) -> bytes:
    """The bytes of the `ranking_record` for rules that need at most MOST_RANKS ranks in all."""
    layout = ranking_record(game, variants_needed(game, rules))
    ranks, rule_of = np.zeros(layout.layout["tables"].length * CELLS, int), [0]
    for place, rule in reversed(list(enumerate(rules))):
        test, score = (_worked_out(game, tree, len(ranks)) for tree in _test_and_score(game, rule))
        scores, order = np.unique(score[test != 0], return_inverse=True)
        ranks[test != 0] = len(rule_of) + order
        rule_of += [place] * len(scores)
    made = layout()
    made.rule_of[: len(rule_of)] = np.array(rule_of).astype(np.int8)
    for table, own in zip(made.tables, (ranks + NO_RANK).reshape(-1, GRID_SIDE, GRID_SIDE), strict=True):
        table.by_row[:CELLS], table.by_row[CELLS:], table.by_column[:] = own.ravel(), NO_RANK, own.T.ravel()
    return bytes(made)
