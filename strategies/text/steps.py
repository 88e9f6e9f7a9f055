"""Compiled helpers and scratch memory for listing, filtering and picking moves in text strategies."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from montecard.sim.kernel.bits import count_bits, either, has_bit, rarely
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Row, blank, many, nested, reals, record_type, whole, wholes
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.game import Game
from montecard.sim.model.parts import GridAction, MoveGrid
from montecard.sim.model.programs import FAILED, Link
from montecard.strategies.text.expressions import MAX_DEPTH
from montecard.strategies.text.tokens import MAX_TOKENS

LOWEST = -math.inf
SAVED_FEATURES = 3
BATCH = 62  # moves whose tests fit the bits of one number


@kernel
def real(value: float) -> float:
    """A number or a truth value as a float."""
    return value * 1.0


@kernel
def divisor(value: float) -> float:
    """A number that is about to be divided by, which must not be 0."""
    if rarely(value == 0):
        raise ZeroDivisionError
    return value


@kernel
def keep_all(work: Any, listed: Any) -> int:
    """Copies the listed moves that are not struck out into `work.kept`, and returns their count."""
    # Most lists are so short that a call to copy memory, which the loop becomes, would cost more than the rule.
    work.kept[0], work.kept[1] = listed.moves[0], listed.moves[1]
    for place in range(2, listed.left):
        work.kept[place] = listed.moves[place]
    return listed.left


@kernel
def batch_end(start: int, length: int) -> int:
    """The end index of the next batch of at most BATCH moves, so that one integer holds a bit for each."""
    return min(start + BATCH, length)


@kernel
def keep_if_best(work: Any, count: int, best: float, move: int, score: float) -> tuple[int, float]:
    """Keeps `move` if it ties or beats `best`, and returns the new count and best score. NaN counts as lowest."""
    score = score if score > LOWEST else LOWEST
    count = either(score > best, 0, count)
    work.kept[count] = move
    return count + (score >= best), score if score > best else best


@kernel
def holds(moves: Row, start: int, end: int, move: int) -> bool:
    """Whether `move` is in `moves[start:end]`."""
    found = False
    while start < end:
        found |= moves[start] == move
        start += 1
    return found


@kernel
def is_struck(listed: Any, move: int) -> bool:
    """Whether a `never` rule has struck out a move."""
    return holds(listed.moves, listed.left, listed.count, move)


@kernel
def break_tie(work: Any, count: int, base_move: int, rng: Stream) -> int:
    """The base strategy's move if it was kept (or is FAILED), and otherwise a random kept move."""
    if base_move == FAILED or holds(work.kept, 0, count, base_move):
        return base_move
    return work.kept[below(rng, count)]


@kernel
def _move_to_the_end(listed: Any, kept: Row, count: int) -> None:
    """Moves the `kept` moves to the end of those not struck out. They must be in list order."""
    found = 0
    for place in range(listed.left):
        move = listed.moves[place]
        listed.moves[place - found] = move
        found += move == kept[min(found, count - 1)]
    for place in range(count):
        listed.moves[listed.left - count + place] = kept[place]


@functools.lru_cache(maxsize=64)
def action_lister(game: Game) -> Callable[[Any, int, Row], int]:
    """The kernel `list_action(view, the action's number, moves) -> count`."""

    @kernel
    def list_none(view: Any, action: int, moves: Row) -> int:
        return 0

    def before(others: Callable[..., int], number: int, own: Callable[..., int]) -> Callable[..., int]:
        @kernel
        def list_action(view: Any, action: int, moves: Row) -> int:
            return own(view, moves) if action == number else others(view, action, moves)

        return list_action

    lister: Callable[..., int] = list_none
    for number, action in enumerate(game.actions):
        lister = before(lister, number, action.moves)
    return lister


def grid_of(game: Game) -> tuple[int, MoveGrid] | None:
    """The index and grid of the first GridAction, in built-in games only: house rules could make a grid untrue."""
    found = [(number, each.grid) for number, each in enumerate(game.actions) if isinstance(each, GridAction)]
    return found[0] if found and game.built_in else None


@dataclass(frozen=True)
class Steps:
    """One game's kernels for listing moves and striking them out, as a text strategy's rules call them.

    `work` is their scratch record. It lies among the compiled parameters, which each worker copies, and is never
    zeroed. An opener lists an action's moves. A grid's opener only counts them, and `list_grid` lists them if needed.
    """

    work: type[Any]
    openers: tuple[Callable[[Any, Any], None], ...]
    list_grid: Callable[[Any, Any], None]
    strike_all: Callable[[Any, Any, Any], int]
    strike_kept: Callable[[Any, Any, Any, int], int]
    any_left: Callable[[Any, Any, int, Stream], int]


def _opener(number: int, list_moves: Callable[[Any, Row], int]) -> Callable[[Any, Any], None]:
    @kernel
    def open_list(view: Any, work: Any) -> None:
        listed = work.lists[number]
        listed.count = listed.left = list_moves(view, listed.moves)

    return open_list


def _grid_opener(number: int, grid: MoveGrid, list_moves: Callable[[Any, Row], int]) -> tuple[Any, Any]:
    rows, columns = grid.rows, grid.columns

    @kernel
    def count_grid(view: Any, work: Any) -> None:
        listed = work.lists[number]
        listed.count = listed.left = work.unlisted = count_bits(rows(view)) * count_bits(columns(view))

    @outlined
    def list_now(view: Any, work: Any) -> None:
        list_moves(view, work.lists[number].moves)
        work.unlisted = 0

    @kernel
    def list_grid(view: Any, work: Any) -> None:
        if work.unlisted:
            list_now(view, work)

    return count_grid, list_grid


@kernel
def _no_grid(view: Any, work: Any) -> None:
    pass


def _work_record(game: Game) -> type[Any]:
    room = max(game.max_moves, 2)
    listed = {
        "count": whole("the action's legal moves"),
        "left": whole("how many of them, from the first on, are not struck out"),
        "moves": wholes(room),
    }
    work = {
        "base": nested(Link),
        "struck": whole("moves struck out at this decision"),
        "unlisted": whole("moves of the grid that are counted and not yet listed"),
        "table": whole("the address of the table that ranked the grid's moves"),
        "rank": whole("the highest there"),
        "columns": whole("the set of those that have it"),
        "kept": wholes(room, "the moves that meet the present rule"),
        **{f"saved_{column}": reals(room, "a feature of each listed move") for column in range(SAVED_FEATURES)},
        "stack": reals(2 * MAX_DEPTH + 4, "the interpreter's"),
        "draws": reals(MAX_TOKENS // 3, "the interpreter's, one for each `chance` of a rule"),
        "lists": many(record_type("Listed", listed), len(game.actions), "by action"),
    }
    return record_type("Work", work)


@functools.lru_cache(maxsize=64)
def steps_of(game: Game) -> Steps:
    """The kernels that a game's text strategies share."""
    legal_moves, list_action, actions = game.legal_moves, action_lister(game), len(game.actions)
    move_list = game.move_list

    @kernel
    def strike_all(view: Any, work: Any, listed: Any) -> int:
        """Strikes out an action's remaining moves, unless no legal move would remain. Returns 1 if it did."""
        # Nothing reads this list, so the compiler drops it and only counts.
        if legal_moves(view, blank(move_list).moves) == work.struck + listed.left:
            return 0
        work.struck += listed.left
        listed.left = 0
        return 1

    @outlined
    def strike_kept(view: Any, work: Any, listed: Any, count: int) -> int:
        if count == listed.left:
            return strike_all(view, work, listed)
        _move_to_the_end(listed, work.kept, count)
        work.struck += count
        listed.left -= count
        return 1

    @outlined
    def any_left(view: Any, work: Any, opened: int, rng: Stream) -> int:
        """A random move of those not struck out. `opened` is the set of actions that have been listed."""
        left = 0
        for action in range(actions):
            listed = work.lists[action]
            if not has_bit(opened, action):
                listed.left = list_action(view, action, listed.moves)
            left += listed.left
        pick, action = below(rng, left), 0
        while pick >= work.lists[action].left:
            pick, action = pick - work.lists[action].left, action + 1
        return work.lists[action].moves[pick]

    openers, list_grid = [_opener(number, action.moves) for number, action in enumerate(game.actions)], _no_grid
    if grid := grid_of(game):
        openers[grid[0]], list_grid = _grid_opener(*grid, game.actions[grid[0]].moves)
    return Steps(_work_record(game), tuple(openers), list_grid, strike_all, strike_kept, any_left)
