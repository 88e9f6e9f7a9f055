"""Compiled helpers and scratch memory for listing, filtering and picking moves in text strategies."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from montecard.sim.compiler.reach import rough_cost
from montecard.sim.kernel.bits import either, rarely
from montecard.sim.kernel.lanes import larger
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Row, blank, many, nested, reals, record_type, whole, wholes
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.game import Game
from montecard.sim.model.parts import GRID_SIDE, GridAction, MoveGrid
from montecard.sim.model.programs import FAILED, Link
from montecard.strategies.contract import generated
from montecard.strategies.text.expressions import MAX_DEPTH
from montecard.strategies.text.tokens import MAX_TOKENS

LOWEST = -math.inf
QUICK = 150  # the `rough_cost` up to which doing something is cheaper than a mispredicted branch round it
COLUMNS, REMEMBERED = 3, 8  # features: of a move, worked out ahead of a loop; of the view, kept through a decision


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
def remember(work: Any, slot: int, value: float) -> float:
    """Keeps a feature's value for the rest of the decision, and returns it."""
    work.values[slot], work.known = value, work.known | 1 << slot
    return value


@kernel
def grid_move(move: int) -> int:
    """A move of a grid as it is. The compiler then knows its range, and drops a feature's code for other moves."""
    return move & GRID_SIDE * GRID_SIDE - 1


@kernel
def keep_if_best(work: Any, count: int, best: float, move: int, score: float) -> tuple[int, float]:
    """Keeps `move` if it ties or beats `best`, and returns the new count and best score. NaN counts as lowest."""
    score = larger(LOWEST, score)
    count = either(score > best, 0, count)
    work.kept[count] = move
    return count + (score >= best), larger(best, score)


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
    zeroed. By action, an opener counts the legal moves, and a lister lists them if that has not yet been done.
    """

    work: type[Any]
    openers: tuple[Callable[[Any, Any], None], ...]
    listers: tuple[Callable[[Any, Any], None], ...]
    strike_all: Callable[[Any, Any, Any], int]
    strike_kept: Callable[[Any, Any, Any, int], int]
    any_left: Callable[[Any, Any, int, Stream], int]


def _opener_and_lister(game: Game, number: int) -> tuple[Callable[[Any, Any], None], Callable[[Any, Any], None]]:
    """Counting moves is much quicker than listing many. A short list, or any of a user's game, is made at once."""
    list_moves, move_list = game.actions[number].moves, game.move_list

    @kernel
    def open_listed(view: Any, work: Any) -> None:
        listed = work.lists[number]
        listed.count = listed.left = list_moves(view, listed.moves)

    @kernel
    def open_counted(view: Any, work: Any) -> None:
        listed = work.lists[number]  # nothing reads the blank list, so the compiler drops it and only counts
        listed.count = listed.left = list_moves(view, blank(move_list).moves)
        listed.is_listed = listed.struck_by = 0

    @outlined
    def list_now(view: Any, listed: Any) -> None:
        list_moves(view, listed.moves)

    @kernel
    def list_once(view: Any, work: Any) -> None:
        listed = work.lists[number]
        if not listed.is_listed:
            list_now(view, listed)
            listed.is_listed = 1

    is_lazy = game.built_in and rough_cost(list_moves) > QUICK
    return (open_counted, list_once) if is_lazy else (open_listed, kernel(lambda view, work: None))


def _any_left(game: Game) -> Callable[[Any, Any, int, Stream], int]:
    """The kernel that picks a random move of those not struck out. `opened` is the set of the listed actions."""
    lists = [f"work.lists[{action}]" for action in range(len(game.actions))]
    lines = [
        f"if not opened & {1 << action}: {each}.left = list_{action}(view, {each}.moves)"
        for action, each in enumerate(lists)
    ]
    lines += [f"pick = below(rng, {' + '.join(f'{each}.left' for each in lists) or 0})"]
    for each in lists:
        lines += [f"if pick < {each}.left: return {each}.moves[pick]", f"pick -= {each}.left"]
    names = {f"list_{number}": action.moves for number, action in enumerate(game.actions)} | {"below": below}
    source = "\n    ".join(["def any_left(view, work, opened, rng):", *lines, f"return {FAILED}"])
    return outlined(generated(source, names))


def _work_record(game: Game) -> type[Any]:
    room = max(game.max_moves, 2)
    listed = {
        "count": whole("the action's legal moves"),
        "left": whole("how many of them, from the first on, are not struck out"),
        "is_listed": whole("0 while they are only counted"),
        "struck_by": whole("the address of a table of ranks that struck some out, or 0; those are never listed"),
        "moves": wholes(room),
    }
    work = {
        "base": nested(Link),
        "struck": whole("moves struck out at this decision"),
        "table": whole("the address of the table that ranked the grid's moves"),
        "rank": whole("the highest there"),
        "columns": whole("the set of those that have it"),
        "known": whole("the set of the `values` that have been worked out at this decision"),
        "values": reals(REMEMBERED),
        "kept": wholes(room, "the moves that meet the present rule"),
        **{f"column_{column}": reals(room, "a feature of each move in a loop") for column in range(COLUMNS)},
        "stack": reals(2 * MAX_DEPTH + 4, "the interpreter's"),
        "draws": reals(MAX_TOKENS // 3, "the interpreter's, one for each `chance` of a rule"),
        "lists": many(record_type("Listed", listed), len(game.actions), "by action"),
    }
    return record_type("Work", work)


@functools.lru_cache(maxsize=64)
def steps_of(game: Game) -> Steps:
    """The kernels that a game's text strategies share."""
    legal_moves, actions = game.legal_moves, len(game.actions)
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

    pairs = [_opener_and_lister(game, number) for number in range(actions)]
    openers, listers = (tuple(pair[side] for pair in pairs) for side in range(2))
    return Steps(_work_record(game), openers, listers, strike_all, strike_kept, _any_left(game))
