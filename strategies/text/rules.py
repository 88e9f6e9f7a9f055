"""Reads the lines of a text strategy, and checks them against a game."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from montecard.sim.errors import InputError, near, quoted, refusal, suggestion, unknown, within
from montecard.sim.kernel.records import RecordField
from montecard.sim.language import joined, msg, tr
from montecard.sim.model.game import Game
from montecard.strategies.text.expressions import Node, evaluate, take_expression
from montecard.strategies.text.hints import condition_for
from montecard.strategies.text.possible import declared_values, out_of_range
from montecard.strategies.text.scope import KEYWORDS, TRUTHS, Scope, check_param_name
from montecard.strategies.text.seats import facts_of, seats_of
from montecard.strategies.text.tokens import END, LARGEST_NUMBER, NARROW, Tokens, tidy
from montecard.strategies.text.vocabulary import actions_of, features_of, labels_of

MAX_RULES = MAX_PARAMS = 500

_STATEMENT = re.compile(r'(?:"[^"]*"|[^;#])+|#.*')
_EXTENDS = re.compile(r"[\s\ufeff]*extends(?::\s*|\s+|$)", re.IGNORECASE)
_INSTEAD = {
    "if": msg('Write "when".'),
    "unless": msg('Write "when not".'),
    "is": msg('Write a sign: "==", or ">=" for at least, or "<=" for at most.'),
    "equals": msg('Write "==".'),
    "always": msg("Write the action alone."),
}
_CARRIED_OVER = ("and", "or", "when", "prefer")


@dataclass(frozen=True)
class Statement:
    """One statement of a text strategy. `place` says where it stands, for error messages."""

    text: str
    place: str
    in_file: bool


@dataclass(frozen=True)
class TextRule:
    """A rule: `ACTION when C prefer N`, or `never ACTION when C`. An `only when` is read as one of each."""

    line: Statement
    name: str
    action: str
    never: bool = False
    condition: Node | None = None
    preference: Node | None = None

    @property
    def nodes(self) -> Iterator[Node]:
        for tree in (self.condition, self.preference):
            yield from tree.walk() if tree else ()


@dataclass(frozen=True)
class Script:
    """A text strategy, parsed.

    `extends` has the base's SPEC as it was typed, and `statements` all other lines, tidied.
    """

    extends: Statement | None
    params: Mapping[str, RecordField]
    rules: tuple[TextRule, ...]
    statements: tuple[str, ...]


class _InFile(InputError):
    """An error that already names its file and line."""


@contextmanager
def blaming(line: Statement) -> Iterator[None]:
    """Puts a line's place in front of any error that is raised within the block."""
    try:
        yield
    except _InFile:
        raise
    except InputError as error:
        raise (_InFile if line.in_file else InputError)(f"{line.place}: {error}") from None


def read_script(game: Game, text: str, file: str | None = None) -> Script:
    """The rules in a file or, with no file, those that follow `but`."""
    if text.startswith("{\\rtf"):
        raise refusal("wrong_format", "{file} is rich text (RTF): save it as plain text", file=file or quoted(text))
    extends, param_lines, rule_lines = _sorted_lines(text, file)
    params: dict[str, RecordField] = {}
    for line in param_lines:
        with blaming(line):
            name, field = _read_param(game, Tokens(line.text))
            if name in params:
                raise refusal("given_twice", "there is already a parameter {name}", name=quoted(name))
            params[name] = field
    rules: list[TextRule] = []
    for line in rule_lines:
        with blaming(line):
            rules += _read_rule(game, line, params)
    if not rules and not extends:
        start = tr("{file} has no rules.", file=file) if file else tr('no rule follows "but".')
        raise InputError(
            joined(start, tr('A rule reads "ACTION when CONDITION".'), _the_actions(game)), code="bad_text_rule"
        )
    return Script(extends, params, tuple(rules), tuple(line.text for line in (*param_lines, *rule_lines)))


def _the_actions(game: Game) -> str:
    return tr("The actions of {game} are: {actions}.", game=game.name, actions=", ".join(actions_of(game)) or "-")


def _lines(text: str, file: str | None) -> Iterator[Statement]:
    for number, typed in enumerate(text.splitlines(), 1):
        narrow = typed.translate(NARROW)
        spans = [match.span() for match in _STATEMENT.finditer(narrow) if not match[0].startswith("#")]
        if spans and _EXTENDS.match(narrow) and re.search(r"\sbut\s", narrow[: spans[0][1]], re.IGNORECASE):
            spans = [(0, spans[-1][1])]
        for start, end in spans:
            if statement := tidy(typed[start:end]):
                in_file = tr("{file}, line {number}", file=file, number=number)
                yield Statement(
                    typed[start:end], in_file if file else tr("in {rule}", rule=quoted(statement)), bool(file)
                )


def _sorted_lines(text: str, file: str | None) -> tuple[Statement | None, list[Statement], list[Statement]]:
    extends: Statement | None = None
    params: list[Statement] = []
    rules: list[Statement] = []
    for line in _lines(text, file):
        if match := _EXTENDS.match(line.text.translate(NARROW)):
            with blaming(line):
                if extends:
                    raise refusal(
                        "bad_text_rule", "a strategy has one base, and that is the one in {place}", place=extends.place
                    )
                if not file:
                    raise refusal("bad_text_rule", 'a strategy has one base, and that is the name before "but"')
            extends = replace(line, text=line.text[match.end() :].strip())
            continue
        statement = tidy(line.text)
        (params if statement.partition(" ")[0] == "param" else rules).append(replace(line, text=statement))
        with blaming(line):
            if len(rules) > MAX_RULES:
                raise refusal("over_limit", "more than {most} rules, the limit for a strategy", most=MAX_RULES)
            if len(params) > MAX_PARAMS:
                raise refusal("over_limit", "more than {most} parameters, the limit for a strategy", most=MAX_PARAMS)
    return extends, params, rules


def _read_param(game: Game, tokens: Tokens) -> tuple[str, RecordField]:
    """Reads `param NAME = NUMBER [from LOW to HIGH]`."""
    tokens.take()
    if tokens.next.kind != "word":
        raise tokens.missing(tr('a name, as in "param limit = 5",'))
    name = tokens.take().text
    check_param_name(game, name)
    if not tokens.skip("=="):
        raise tokens.missing(tr('"=" and a number'))
    default, low, high = _take_constant(game, tokens), -LARGEST_NUMBER, LARGEST_NUMBER
    if tokens.skip("from"):
        low = _take_constant(game, tokens)
        if not tokens.skip("to"):
            raise tokens.missing('"to"')
        high = _take_constant(game, tokens)
    _check_end(tokens, ["from"])
    if not low <= default <= high:
        raise refusal(
            "bad_text_rule",
            "{name}={default:g} is out of range: it must be from {low:g} to {high:g}",
            name=name,
            default=default,
            low=low,
            high=high,
        )
    return name, RecordField(np.float64, None, "", default, low, high)


def _take_constant(game: Game, tokens: Tokens) -> float:
    tree = take_expression(tokens, (*KEYWORDS, "from", "to"))
    for node in tree.walk():
        if node.kind in ("word", "quote", "call") and node.value not in TRUTHS:
            raise refusal("bad_text_rule", "a parameter needs a plain number, not {value}", value=quoted(node.value))
    return _fixed_value(Scope(game, "", ()).settle(tree), {}) or 0.0


def _read_rule(game: Game, line: Statement, params: Mapping[str, RecordField]) -> list[TextRule]:
    tokens = Tokens(line.text)
    never = tokens.skip("never")
    action = _take_action(game, tokens, never)
    _check_object(game, tokens, action, "never " * never + action)
    scope = Scope(game, action, params)
    only = not never and tokens.skip("only")
    if only and tokens.next.text != "when":
        raise tokens.missing('"when"')
    _check_split_words(game, line.text, params)
    condition = take_expression(tokens, KEYWORDS) if tokens.skip("when") else None
    preference = take_expression(tokens, KEYWORDS) if tokens.skip("prefer") else None
    if never and preference:
        raise refusal("bad_text_rule", 'a "never" rule chooses no move, so it takes no "prefer"')
    if preference and tokens.next.text in ("prefer", "then", ","):
        raise refusal(
            "bad_text_rule", 'a rule prefers one number. To go by x first and then by y, write "prefer 100 * x + y"'
        )
    if tokens.next.text in _INSTEAD:
        _check_end(tokens, [])
    condition, preference = condition and scope.condition(condition), preference and scope.preference(preference)
    if preference and tokens.next.text in ("when", "only"):
        raise refusal("bad_text_rule", '"prefer" comes last: ACTION when CONDITION prefer NUMBER')
    starts = [] if condition or preference else ["when"] if never else ["when", "only when"]
    _check_end(tokens, starts + ["and", "or"] * bool(condition) + ["prefer"] * (not never and not preference))
    if condition and (words := out_of_range(game, condition)):
        raise refusal("never_applies", "this rule can never apply, since {reason}", reason=_range_of(game, words[0]))
    rule = TextRule(line, line.text, action, never, condition, preference)
    return [rule, TextRule(line, f"{line.text} (otherwise never)", action, never=True)] if only else [rule]


def _range_of(game: Game, word: str) -> str:
    (low, _), *_, (_, high) = declared_values(game, word) * 2
    if labels := labels_of(game).get(word):
        return tr("{word} is one of {labels}", word=word, labels=", ".join(labels))
    if (low, high) == (0, 1):
        return tr("{word} is 1 or 0 ({doc})", word=word, doc=tr(features_of(game)[word].doc))
    return tr("{word} is from {low:g} to {high:g}", word=word, low=low, high=high)


def _check_object(game: Game, tokens: Tokens, action: str, start: str) -> None:
    """Refuses an object after the action, as in `never lay dog`, and shows how to write it with `when`."""
    words = [token.text for token in tokens.rest]
    words = words[1:] if words[:1] in (["a"], ["an"], ["the"], ["my"], ["your"]) else words
    if words and words[0] not in KEYWORDS and (condition := condition_for(game, action, words[0])):
        rule = f"{start} when {condition}" + " and ..." * ("when" in words)
        raise refusal("bad_text_rule", 'say which moves with "when": write "{rule}"', rule=rule)


def _check_split_words(game: Game, text: str, params: Mapping[str, RecordField]) -> None:
    """Refuses `owner hand` written for `owner_hand`, whose first half alone would get a misleading suggestion."""
    features = features_of(game)
    for match in re.finditer(r"\b(\w+)(?=([ -])(\w+))", text):
        first, gap, second = match.groups()
        is_difference = gap == "-" and (first in features or first in params)
        if f"{first}_{second}" in features and first not in (*actions_of(game), *KEYWORDS) and not is_difference:
            typed, word = first + gap + second, f"{first}_{second}"
            raise refusal("bad_text_rule", 'write "{typed}" as one word: {word}', typed=typed, word=word)
        if gap == " " and first in seats_of(game) and second in facts_of(game) and first not in actions_of(game):
            raise refusal(
                "bad_text_rule", 'write "{first} {second}" with a point: {first}.{second}', first=first, second=second
            )


def _take_action(game: Game, tokens: Tokens, never: bool) -> str:
    actions, word = actions_of(game), tokens.next.text
    if word in actions:
        return tokens.take().text
    if word in _CARRIED_OVER and not never:
        raise refusal(
            "bad_text_rule",
            'a rule cannot start with "{word}": keep each rule on one line, with its action first',
            word=word,
        )
    if word in ("always", "only") and not never:
        raise refusal(
            "bad_text_rule",
            'the action comes first: write "ACTION{only} when CONDITION"',
            only=" only" * (word == "only"),
        )
    if tokens.next.kind != "word" or word in (*KEYWORDS, *_INSTEAD):
        raise InputError(joined(str(tokens.missing(tr("an action"))), _the_actions(game)), code="bad_text_rule")
    starts = [] if never else near(word, ["never", "extends", "param"])
    raise unknown("action", word, [*actions, *starts], within(game.name))


def _check_end(tokens: Tokens, valid: list[str]) -> None:
    word = tokens.next.text
    if tokens.next is END:
        return
    if word in _INSTEAD:
        hint = tr(_INSTEAD[word])
    elif word == ",":
        hint = tr('Write a number with no commas (1000, 0.5), join conditions with "and", and part rules with ";".')
    elif tokens.next.kind == "word" and valid:
        hint = suggestion(word, valid)
    else:
        hint = tr("A bracket was never opened.") if word == ")" else tr("Is a word or a sign missing before it?")
    raise refusal(
        "bad_text_rule", "did not expect {word} {after}. {hint}", word=quoted(word), after=tokens.after, hint=hint
    )


def check_numbers(script: Script, values: Mapping[str, float]) -> None:
    """Refuses what is wrong whatever the cards: a division by zero, or a chance that is no probability."""
    for rule in script.rules:
        with blaming(rule.line):
            for tree in filter(None, (rule.condition, rule.preference)):
                _fixed_value(tree, values)


def _fixed_value(node: Node, values: Mapping[str, float]) -> float | None:
    """An expression's value, or None if that depends on the play."""
    if not node.parts:
        return None if node.kind == "feature" else values[node.value] if node.kind == "param" else node.value
    parts = [_fixed_value(part, values) for part in node.parts]
    if node.kind == "arithmetic" and ("/", 0) in zip(node.value, parts[1:], strict=True):
        raise refusal("bad_text_rule", "this divides by zero")
    if node[:2] == ("call", "chance"):
        if parts[0] is not None and not 0 <= parts[0] <= 1:
            raise refusal("bad_text_rule", "a chance is from 0 to 1 (or 0% to 100%), not {parts:g}", parts=parts[0])
        return None
    numbers = tuple(Node("number", part) for part in parts)
    return None if None in parts else evaluate(Node(node.kind, node.value, numbers), lambda leaf: 0)
