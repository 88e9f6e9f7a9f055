"""Writes a checked rule as the source of a Python function.

Nothing that the user typed gets into the source: features and actions go by their place in the game's lists, and each
number is a field of the rule's record. So rules that differ only in their numbers share their machine code.

The function tests the stages of the condition in turn. The moves are listed when a stage first needs them, and each
stage sifts those that the one before has left in `work.kept`.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from montecard.sim.model.game import Game
from montecard.sim.model.parts import BulkFeature
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.seats import SeatFeature
from montecard.strategies.text.stages import (
    QUICK,
    cheapest_first,
    cost_of,
    guard_and_test,
    is_about_moves,
    is_grid_action,
    may_fail,
    stages_of,
    with_draws,
)
from montecard.strategies.text.steps import COLUMNS, REMEMBERED
from montecard.strategies.text.vocabulary import actions_of, features_of

_CONDITIONS = ("compare", "and", "or", "not", "draw")


class Shape(NamedTuple):
    """The source of `rule(view, work, own, rng)`, which puts the moves that it chose in `work.kept` and counts them."""

    source: str
    numbers: int
    ranked: int = 0  # how many rules it stands for, if they are in a table
    variants: int = 0  # the place among the grid's `variants` of those for which that table is made


def worth_remembering(game: Game, rules: Sequence[TextRule]) -> list[str]:
    """The slow features of the view that the rules name more than once. A decision works each out only once."""
    named = Counter(node for rule in rules for node in rule.nodes if node.kind == "feature")
    repeated = [node for node, times in named.items() if times > 1 and not is_about_moves(game, node)]
    return [node.value for node in repeated if cost_of(game, node) > QUICK][:REMEMBERED]


def translate(game: Game, rule: TextRule, remembered: Sequence[str]) -> tuple[Shape, list[Node]]:
    """A rule's code, and the numbers and parameters that fill its record."""
    writer, action = _Writer(game, remembered, rule.action), list(actions_of(game)).index(rule.action)
    condition, preference, draws = with_draws(rule)
    body, moves = [f"listed = work.lists[{action}]", "count = listed.left", *_opening("count", draws)], ""

    def listing() -> list[str]:
        return [] if moves else [f"list_{action}(view, work)"]

    for stage in stages_of(game, rule.action, condition):
        if stage.is_about_moves:
            ahead, test = writer.for_each(Node("and", None, stage.parts), moves or "listed.moves")
            sift = ["work.kept[count] = move", f"count += {test}"]
            body += [*listing(), *ahead, *_loop(moves or "listed.moves", sift), *_unless("count")]
            moves = "work.kept"
        else:
            body += _unless(writer.truth(Node("and", None, stage.parts)))
    if rule.never:
        strike = "strike_kept(view, work, listed, count)" if moves else "strike_all(view, work, listed)"
        body += [f"own.fired += {strike}", "return 0"]
    elif preference:
        ahead, score = writer.for_each(preference, moves or "listed.moves", is_number=True)
        keep = [f"count, best = keep_if_best(work, count, best, move, {score})"]
        scoring = [*ahead, "best = LOWEST", *_loop(moves or "listed.moves", keep), "return count"]
        if cost_of(game, preference) > QUICK and not may_fail(game, preference):
            scoring = ["if count == 1:", f"    return {1 if moves else 'keep_all(work, listed)'}", *scoring]
        body += [*listing(), "own.fired += 1", *scoring]
    else:
        body += [*listing(), "own.fired += 1", "return count" if moves else "return keep_all(work, listed)"]
    return Shape(_function(body), len(writer.numbers)), writer.numbers


def translate_ranked(
    game: Game, rules: Sequence[TextRule], variants: int, remembered: Sequence[str]
) -> tuple[Shape, list[Node]]:
    """Like `translate`, for rules that share one table of move ranks, and so one condition on the view."""
    writer, (condition, _, draws) = _Writer(game, remembered, rules[0].action), with_draws(rules[0])
    guard, body = guard_and_test(game, condition)[0], _opening("grid_rows(view)", draws)
    body += _unless(writer.truth(Node("and", None, guard))) if guard else []
    table = f"own.ranking.tables[variant_{variants}(view)]"
    body += [f"return {'strike' if rules[0].never else 'best'}_ranked(view, work, own, {table})"]
    return Shape(_function(body), len(writer.numbers), len(rules), variants), writer.numbers


def _opening(moves: str, draws: int) -> list[str]:
    return [*_unless(moves), *(f"draw_{number} = uniform(rng)" for number in range(draws))]


def _unless(condition: str) -> list[str]:
    return [f"if not {condition}:", "    return 0"]


def _function(body: list[str]) -> str:
    return "\n".join(["def rule(view, work, own, rng):", *_indented(body)])


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _loop(moves: str, lines: list[str]) -> list[str]:
    """The source of a loop over `count` moves, which counts anew. A `while` compiles faster than a `for`."""
    return [
        "place, left, count = 0, count, 0",
        "while place < left:",
        *_indented([f"move = {moves}[place]", *lines, "place += 1"]),
    ]


class _Writer:
    """Writes an expression's tree as Python source, and gathers the numbers that it reads."""

    def __init__(self, game: Game, remembered: Sequence[str], action: str) -> None:
        self.game, self.features, self.remembered = game, features_of(game), remembered
        self.is_grid = is_grid_action(game, action)
        self.numbers: list[Node] = []
        self.named = 0
        self.moves = ""  # those that the present loop is over, if there is one
        self.ahead: list[str] = []  # what that loop only reads
        self.columns: list[str] = []  # the features that are worked out ahead of it for all its moves

    def for_each(self, node: Node, moves: str, is_number: bool = False) -> tuple[list[str], str]:
        """The lines that go before a loop over some moves, and the expression for each `move` in it."""
        self.moves, self.ahead, self.columns = moves, [], []
        code = self.number(node) if is_number else self.truth(node)
        self.moves = ""
        return self.ahead, code

    def _once(self, code: str) -> str:
        if not self.moves:
            return code
        self.named += 1
        self.ahead.append(f"value_{self.named} = {code}")
        return f"value_{self.named}"

    def truth(self, node: Node) -> str:
        if node.kind == "not":
            return f"(not {self.truth(node.parts[0])})"
        if node.kind in ("and", "or"):
            first, *others = cheapest_first(self.game, node.parts)
            code = self.truth(first)
            for part in others:  # a branch is often mispredicted, so a part that is quick and safe is always tested
                is_skipped = may_fail(self.game, part) or cost_of(self.game, part) > QUICK
                sign = node.kind if is_skipped else "&" if node.kind == "and" else "|"
                code = f"{code} {sign} {self.truth(part)}"
            return f"({code})"
        if node.kind == "compare":
            first_side, *sides = map(self.number, node.parts)
            return f"({first_side}{''.join(f' {sign} {side}' for sign, side in zip(node.value, sides, strict=True))})"
        if node.kind == "draw":
            return f"(draw_{node.value} < {self.number(node.parts[0])})"
        return f"({self.number(node)} != 0.0)"

    def number(self, node: Node) -> str:
        if node.kind in _CONDITIONS:
            return f"real({self.truth(node)})"
        if node.kind == "feature":
            return self._feature(node.value)
        if not node.parts:
            self.numbers.append(node)
            return self._once(f"own.number_{len(self.numbers) - 1}")
        first, *others = map(self.number, node.parts)
        if node.kind == "minus":
            return f"(-{first})"
        if node.kind == "arithmetic":
            steps = (
                f" / divisor({part})" if sign == "/" else f" {sign} {part}"
                for sign, part in zip(node.value, others, strict=True)
            )
            return f"({first}{''.join(steps)})"
        return f"{node.value}({', '.join([first, *others])})"

    def _feature(self, word: str) -> str:
        feature, number = self.features[word], self.features.number(word)
        if not feature.actions:
            code = f"real(value_of_{number}(view))"
            if word in self.remembered:
                slot = self.remembered.index(word)
                code = f"(work.values[{slot}] if has_bit(work.known, {slot}) else remember(work, {slot}, {code}))"
            return self._once(code)
        if isinstance(feature, BulkFeature) and (word in self.columns or len(self.columns) < COLUMNS):
            if word not in self.columns:
                self.ahead.append(f"values_of_{number}(view, {self.moves}, count, work.column_{len(self.columns)})")
                self.columns.append(word)
            return f"work.column_{self.columns.index(word)}[place]"
        move = "grid_move(move)" if self.is_grid else "move"
        if isinstance(feature, SeatFeature) and feature.seats:
            return f"over_of_{number}(view, {move}, {self._once(f'seats_of_{number}(view)')})"
        return f"real(value_of_{number}(view, {move}))"
