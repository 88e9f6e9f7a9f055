"""Writes a checked rule as the source of a Python function.

Nothing that the user typed gets into the source: features and actions go by their place in the game's lists, and each
number is a field of the rule's record. So rules that differ only in their numbers share their machine code.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from montecard.sim.model.game import Game
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.steps import SAVED_FEATURES, grid_of
from montecard.strategies.text.vocabulary import actions_of, features_of

_CONDITIONS = ("compare", "and", "or", "not")


class Shape(NamedTuple):
    """The source of `rule(view, work, own, rng)`, which puts the moves that it chose in `work.kept` and counts them."""

    source: str
    numbers: int
    ranked: int = 0  # how many rules it stands for, if they are in a table


def translate(game: Game, rules: Sequence[TextRule]) -> Iterator[tuple[Shape, list[Node]]]:
    """Each rule's code, and the numbers and parameters that fill its record.

    A feature that several rules test on an action's moves is worked out by the first of them, and saved for the rest.
    """
    tested = [{(rule.action, word) for word in _move_features(game, rule.condition)} for rule in rules]
    repeated = [key for key, count in Counter(key for keys in tested for key in sorted(keys)).items() if count > 1]
    columns = {key: f"work.saved_{column}[place]" for column, key in enumerate(repeated[:SAVED_FEATURES])}
    saved: set[tuple[str, str]] = set()
    for rule, keys in zip(rules, tested, strict=True):
        is_guarded = bool(split_condition(game, rule.condition)[0])
        to_save = set() if is_guarded or rule.never else keys & columns.keys() - saved
        saved |= to_save
        yield _translate(game, rule, {key[1]: columns[key] for key in keys & saved}, sorted(key[1] for key in to_save))
        if rule.never:  # it may reorder the moves
            saved = {key for key in saved if key[0] != rule.action}


def _move_features(game: Game, node: Node | None) -> set[str]:
    features = (part.value for part in node.walk() if part.kind == "feature") if node else ()
    return {word for word in features if features_of(game)[word].actions}


def split_condition(game: Game, condition: Node | None) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The leading parts of a condition that are the same for every move, and the rest."""
    parts = () if condition is None else condition.parts if condition.kind == "and" else (condition,)
    first = next((place for place, part in enumerate(parts) if _move_features(game, part)), len(parts))
    return parts[:first], parts[first:]


def _translate(game: Game, rule: TextRule, saved: Mapping[str, str], to_save: list[str]) -> tuple[Shape, list[Node]]:
    writer, action = _Writer(game), list(actions_of(game)).index(rule.action)
    about_view, about_move = split_condition(game, rule.condition)
    saving = [f"{saved[word]} = {writer.number(Node('feature', word), in_loop=True)}" for word in to_save]
    writer.saved = saved
    guard, test = writer.all_of(about_view), writer.all_of(about_move, in_loop=True)
    writer.saved = {}
    score = writer.number(rule.preference, in_loop=True) if rule.preference else ""

    body = [f"listed = work.lists[{action}]", "left = listed.left", *_opening("left", writer, guard)]
    grid = grid_of(game)
    if grid and grid[0] == action and (test or not rule.never):
        body += ["list_grid(view, work)"]
    if test or score:
        body += [*writer.fixed, "place, count, best = 0, 0, LOWEST", *_loop(saving, test, _keep(score))]
        body += ["if count == 0:", "    return 0"] if test else []
    if rule.never:
        strike = "strike_kept(view, work, listed, count)" if test else "strike_all(view, work, listed)"
        body += [f"own.fired += {strike}", "return 0"]
    else:
        body += ["own.fired += 1", "return count" if test or score else "return keep_all(work, listed)"]
    return Shape(_function(body), len(writer.numbers)), writer.numbers


def translate_ranked(game: Game, rules: Sequence[TextRule]) -> tuple[Shape, list[Node]]:
    """Like `translate`, for rules that share one table of move ranks, and so one condition on the view."""
    writer = _Writer(game)
    body = _opening("grid_rows(view)", writer, writer.all_of(split_condition(game, rules[0].condition)[0]))
    body += ["return best_ranked(view, work, own)"]
    return Shape(_function(body), len(writer.numbers), len(rules)), writer.numbers


def _opening(moves: str, writer: "_Writer", guard: str) -> list[str]:
    return [f"if {moves} == 0:", "    return 0", *writer.draws, *[f"if not {guard}:", "    return 0"] * bool(guard)]


def _function(body: list[str]) -> str:
    return "\n".join(["def rule(view, work, own, rng):", *_indented(body)])


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _loop(saving: list[str], test: str, keep: list[str]) -> list[str]:
    """The source of a loop over moves. Test results are unpredictable, so they are gathered as bits, branch-free.

    These are `while` loops, which compile faster than those over a range.
    """
    if not test:
        return ["while place < left:", *_indented(["move = listed.moves[place]", *keep, "place += 1"])]
    batch = [
        "start, hits = place, 0",
        "end = place = batch_end(start, left)",
        "while place > start:",
        *_indented(["place -= 1", "move = listed.moves[place]", *saving, f"hits = hits * 2 + {test}"]),
        "while hits:",
        *_indented(["move = listed.moves[start + lowest_bit(hits)]", *keep, "hits &= hits - 1"]),
        "place = end",
    ]
    return ["while place < left:", *_indented(batch)]


def _keep(score: str) -> list[str]:
    return (
        [f"count, best = keep_if_best(work, count, best, move, {score})"]
        if score
        else ["work.kept[count] = move", "count += 1"]
    )


def _divides(node: Node) -> bool:
    return any(part.kind == "arithmetic" and "/" in part.value for part in node.walk())


class _Writer:
    """Writes an expression's tree as Python source, and gathers the numbers that it reads."""

    def __init__(self, game: Game) -> None:
        self.features = features_of(game)
        self.numbers: list[Node] = []
        self.saved: Mapping[str, str] = {}  # where to read the features that need not be worked out again
        self.draws: list[str] = []  # one for each `chance`, shared by all the moves
        self.fixed: list[str] = []  # what a loop only reads

    def _ahead(self, lines: list[str], code: str) -> str:
        name = f"value_{len(self.draws) + len(self.fixed)}"
        lines.append(f"{name} = {code}")
        return name

    def all_of(self, parts: tuple[Node, ...], in_loop: bool = False) -> str:
        return self.truth(Node("and", None, parts), in_loop) if parts else ""

    def truth(self, node: Node, in_loop: bool) -> str:
        if node.kind == "not":
            return f"(not {self.truth(node.parts[0], in_loop)})"
        if node.kind in ("and", "or"):
            # Only a division can tell whether the right side was looked at.
            sign = node.kind if any(map(_divides, node.parts[1:])) else "&" if node.kind == "and" else "|"
            return f"({f' {sign} '.join(self.truth(part, in_loop) for part in node.parts)})"
        if node.kind == "compare":
            first, *others = (self.number(part, in_loop) for part in node.parts)
            return f"({first}{''.join(f' {sign} {side}' for sign, side in zip(node.value, others, strict=True))})"
        if node[:2] == ("call", "chance"):
            return f"({self._ahead(self.draws, 'uniform(rng)')} < {self.number(node.parts[0], in_loop)})"
        return f"({self.number(node, in_loop)} != 0.0)"

    def number(self, node: Node, in_loop: bool) -> str:
        if node.kind in _CONDITIONS or node[:2] == ("call", "chance"):
            return f"real({self.truth(node, in_loop)})"
        if not node.parts:
            return self._leaf(node, in_loop)
        first, *others = (self.number(part, in_loop) for part in node.parts)
        if node.kind == "minus":
            return f"(-{first})"
        if node.kind == "arithmetic":
            steps = (
                f" / divisor({part})" if sign == "/" else f" {sign} {part}"
                for sign, part in zip(node.value, others, strict=True)
            )
            return f"({first}{''.join(steps)})"
        return f"{node.value}({', '.join([first, *others])})"

    def _leaf(self, node: Node, in_loop: bool) -> str:
        if node.kind == "feature":
            if node.value in self.saved:
                return self.saved[node.value]
            function = f"feature_{self.features.number(node.value)}"
            if self.features[node.value].actions:
                return f"real({function}(view, move))"
            code = f"real({function}(view))"
        else:
            code = f"own.number_{len(self.numbers)}"
            self.numbers.append(node)
        return self._ahead(self.fixed, code) if in_loop else code
