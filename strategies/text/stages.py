"""Puts the parts of a rule's condition in the order in which compiled code tests them: the cheapest first.

The order never changes what a rule means. A part that divides stays where it was written, since the parts before it may
guard it. So does every part in a user's game, whose features may fail in the same way.
"""

from collections.abc import Sequence
from itertools import count, groupby
from typing import NamedTuple

from montecard.sim.compiler.reach import rough_cost
from montecard.sim.model.game import Game
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.steps import QUICK, grid_of
from montecard.strategies.text.vocabulary import actions_of, features_of

USUAL_MOVES, USUAL_IN_GRID = 3, 25


class Stage(NamedTuple):
    """Parts of a condition that are tested together: once, or for each move that has passed the earlier stages."""

    parts: tuple[Node, ...]
    is_about_moves: bool


def parts_of(condition: Node | None) -> tuple[Node, ...]:
    """The parts of a condition that must all hold."""
    return () if condition is None else condition.parts if condition.kind == "and" else (condition,)


def is_about_moves(game: Game, node: Node) -> bool:
    """Whether an expression may differ from move to move."""
    return any(part.kind == "feature" and features_of(game)[part.value].actions for part in node.walk())


def is_grid_action(game: Game, action: str) -> bool:
    """Whether an action's moves are those of the game's `MoveGrid`."""
    grid = grid_of(game)
    return bool(grid and list(actions_of(game))[grid[0]] == action)


def may_fail(game: Game, node: Node) -> bool:
    """Whether working an expression out could stop the run."""
    divides = any(part.kind == "arithmetic" and "/" in part.value for part in node.walk())
    return divides or (not game.built_in and any(part.kind == "feature" for part in node.walk()))


def cost_of(game: Game, node: Node) -> int:
    """The `rough_cost` of the dearest feature in an expression."""
    words = (part.value for part in node.walk() if part.kind == "feature")
    return max((rough_cost(features_of(game)[word].value) for word in words), default=0)


def cheapest_first(game: Game, parts: Sequence[Node], moves: int = 1) -> list[Node]:
    """The parts of an `and` or an `or` in the order of their cost over so many moves, as far as they may be moved."""

    def cost(part: Node) -> int:
        return (cost_of(game, part) + QUICK) * moves if is_about_moves(game, part) else cost_of(game, part)

    runs = groupby(parts, lambda part: may_fail(game, part))
    return [part for is_fixed, run in runs for part in (run if is_fixed else sorted(run, key=cost))]


def stages_of(game: Game, action: str, condition: Node | None) -> list[Stage]:
    """A condition as stages. A part about moves has a stage to itself unless it is quick."""
    stages: list[Stage] = []
    moves = USUAL_IN_GRID if is_grid_action(game, action) else USUAL_MOVES
    for part in cheapest_first(game, parts_of(condition), moves):
        by_move = is_about_moves(game, part)
        if stages and stages[-1].is_about_moves == by_move and not (by_move and cost_of(game, part) > QUICK):
            stages[-1] = Stage((*stages[-1].parts, part), by_move)
        else:
            stages.append(Stage((part,), by_move))
    return stages


def guard_and_test(game: Game, condition: Node | None) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The parts of a condition that are the same for every move and may be tested first, and the rest."""
    guard, test, is_free = list[Node](), list[Node](), True
    for part in parts_of(condition):
        is_free &= not (may_fail(game, part) and (test or is_about_moves(game, part)))
        (guard if is_free and not is_about_moves(game, part) else test).append(part)
    return tuple(guard), tuple(test)


def with_draws(rule: TextRule) -> tuple[Node | None, Node | None, int]:
    """A rule's condition and preference, with each `chance` as a `draw`, numbered as written; and their count."""
    numbers = count()

    def numbered(node: Node) -> Node:
        node = Node("draw", next(numbers), node.parts) if node[:2] == ("call", "chance") else node
        return node._replace(parts=tuple(map(numbered, node.parts)))

    return rule.condition and numbered(rule.condition), rule.preference and numbered(rule.preference), next(numbers)
