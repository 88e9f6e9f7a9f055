"""Parses and evaluates metric expressions: arithmetic over terms, each of which is a mean per game."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.analyses.metrics.event_expressions import (
    WIN,
    bound,
    event_named,
    outcomes_in,
    refuse_names,
    with_outcomes,
)
from montecard.analyses.stats.intervals import ANYTHING, Limits
from montecard.sim.engine.match import metric_names
from montecard.sim.errors import InputError, quoted, refusal, unknown, within
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.pace import MINUTES
from montecard.strategies.spec_syntax import in_quotes
from montecard.strategies.text.expressions import Node, parse_expression
from montecard.strategies.text.tokens import tidy

MAX_TERMS = 40
COMEBACKS = ("comebacks", "half_time_leads")  # the share of that name is the first of these metrics over the second

PLAYER_TERMS, SEAT_TERMS = ("win_rate", "score"), ("seat_win_rate", "seat_score")
EVENT_FUNCTIONS = ("mean", "count", "sum")

# The parser of text strategies knows neither `event.field` nor `where`, so they reach it as one word and a comma.
_DOT = "__dot__"
_SPELLINGS = re.compile(r"""("[^"]*"|'[^']*')|\b([^\W\d]\w*)\.(?=[^\W\d])|\bwhere\b""")
_LABEL = re.compile(r"""\s*(?:"((?:[^"]|"")+)"|“([^”]+)”|([^"“:：<>=＜＞＝≤≥]+?))\s*[:：](.*)""", re.DOTALL)
_SWEPT_ONLY = ("length_spread", "seat_advantage", "skill_gap", "card_spread")
_CONDITIONS = ("compare", "and", "or", "not")
_ONE = Node("number", 1.0)


@dataclass(frozen=True)
class Term:
    """One mean that an expression needs: of a metric, the minutes, an event, or a player's or seat's win or score.

    A player's or seat's `name` is a number. An event's term adds up `value` over the events that meet `condition`.
    `yes_or_no` says that what is added up is a win, a condition, or a metric or field that is declared to be 1 or 0.
    """

    kind: str
    name: Any
    value: Node = _ONE
    condition: Node | None = None
    yes_or_no: bool = False

    @property
    def identity(self) -> list[Any]:
        return [self.kind, self.name, self.value, self.condition]

    @property
    def is_win_rate(self) -> bool:
        return self.kind.endswith("win_rate")

    @property
    def counts(self) -> bool:
        """Whether every value that the term adds up is 1 or 0."""
        return self.yes_or_no or (self.kind == "event" and self.value == _ONE)


@dataclass(frozen=True)
class Expression:
    """A parsed metric. Its nodes are number, players, term (a place in `terms`), minus, arithmetic and mean.

    `text` is as it was typed, with any name that the user gave it.
    """

    text: str
    tree: Node
    terms: tuple[Term, ...]

    @property
    def shares(self) -> dict[Node, int]:
        """The nodes that are means of a yes or no, each with the place of the term that counts the yeses."""
        places = {node: node.parts[0].value for node in self.tree.walk() if node.kind == "mean"}
        places |= {Node("term", place): place for place, term in enumerate(self.terms) if term.kind != "event"}
        return {node: place for node, place in places.items() if self.terms[place].yes_or_no}

    @property
    def summands(self) -> tuple[Node, ...]:
        """The parts of a sum or a difference, or else the whole tree."""
        return self.tree.parts if self.tree.kind == "arithmetic" and self.tree.value[0] in "+-" else (self.tree,)


def read_expression(game: Game, text: Any, players: int) -> Expression:
    """Reads a metric as a user wrote it. `players` is the smallest table at which it will be measured."""
    if not isinstance(text, str) or not text.strip():
        message = msg('the metric must be text such as "win_rate" or "{length}", not {text}')
        raise refusal("wrong_type", message, length=game.length, text=quoted(text))
    try:
        parsed = parse_metric(text)
        reader = _MetricReader(game, players, [], Node("word", COMEBACKS[1]) in parsed.walk())
        tree = reader.read(parsed)
        if not reader.terms:
            raise refusal(
                "bad_metric", "it measures nothing. Name a metric, such as win_rate or {length}", length=game.length
            )
    except InputError as error:
        cause = str(error).replace(_DOT, ".")
        if "," not in text:
            cause = cause.replace('","', '"where"')
        raise InputError(tr("in the metric {text}: {cause}", text=quoted(text), cause=cause)) from None
    return Expression(" ".join(text.split()), tree, tuple(reader.terms))


def split_name(text: Any) -> tuple[str, Any]:
    """Splits `NAME: MEASURE` into the user's name for a measure, which is empty if there is none, and the rest.

    A name that is not in quotes has no sign of comparison, so `length=25:35` has none.
    """
    if not (found := isinstance(text, str) and _LABEL.fullmatch(text)):
        return "", text
    return (found[1] or "").replace('""', '"') or found[2] or found[3], found[4].strip()


def with_name(name: str, text: str) -> str:
    """A measure under a name, as it is typed."""
    is_plain = re.fullmatch(r"[\w.'%-]+( [\w.'%-]+)*", name)
    return f"{name if is_plain else in_quotes(name)}: {text}" if name else text


def parse_metric(text: str) -> Node:
    """A metric's tree as it was written, without any name, and before a game gives its words a meaning."""
    return parse_expression(_SPELLINGS.sub(_respelt, tidy(split_name(text)[1])))


def over_events(call: Node) -> tuple[str, Node | None, Node | None]:
    """The event of a parsed `mean`, `sum` or `count`, what is added up (None for a count), and any condition."""
    function, (what, *conditions) = call.value, call.parts
    dotted = [part.value for part in what.walk() if part.kind == "word" and _DOT in part.value]
    if function == "count":
        name = what.value if what.kind == "word" and not dotted else None
    else:
        name = dotted[0].partition(_DOT)[0] if dotted else None
    if name is None or len(conditions) > 1:
        form = f"{function}(EVENT{'' if function == 'count' else '.FIELD'}"
        message = msg("write {form}) or {form} where CONDITION). A metric's name alone stands for its mean")
        raise refusal("bad_metric", message, form=form)
    condition = _without_event(conditions[0], name) if conditions else None
    return name, None if function == "count" else _without_event(what, name), condition


def _respelt(match: re.Match[str]) -> str:
    return match[1] or (match[2] + _DOT if match[2] else ",")


def _without_event(node: Node, event: str) -> Node:
    name = node.value.removeprefix(event + _DOT) if node.kind == "word" else node.value
    return Node(node.kind, name, tuple(_without_event(part, event) for part in node.parts))


def _is_whole(node: Node) -> bool:
    if node.kind in _CONDITIONS:
        return True
    if node.kind == "number":
        return float(node.value).is_integer()
    return not (node.kind == "arithmetic" and "/" in node.value) and all(map(_is_whole, node.parts))


@dataclass(frozen=True)
class _MetricReader:
    """Turns a parsed text into an expression's tree, and collects its terms."""

    game: Game
    players: int
    terms: list[Term]
    counts_comebacks: bool  # as `comebacks / half_time_leads` does; the name is otherwise that very ratio

    def read(self, node: Node) -> Node:
        match node.kind:
            case "number":
                return node
            case "word":
                return self._word(node.value)
            case "call":
                return self._call(node)
            case "minus" | "arithmetic":
                if any(
                    pair == ("/", Node("number", 0)) for pair in zip(node.value or (), node.parts[1:], strict=False)
                ):
                    raise refusal("bad_metric", "it divides by 0")
                return Node(node.kind, node.value, tuple(map(self.read, node.parts)))
        raise refusal(
            "bad_metric",
            "conditions and labels belong after where, as in count(EVENT where FIELD > 2). Give a claim's "
            "bounds with --above, --below or --between",
        )

    def _term(self, term: Term) -> Node:
        if term not in self.terms:
            if len(self.terms) == MAX_TERMS:
                raise refusal(
                    "over_limit", "it has more than {max_terms} different terms, the limit", max_terms=MAX_TERMS
                )
            self.terms.append(term)
        return Node("term", self.terms.index(term))

    def _metric(self, name: str) -> Node:
        return self._term(Term("metric", name, yes_or_no=name in self.game.rates))

    def _word(self, word: str) -> Node:
        metrics = {tidy(name): name for name in metric_names(self.game)}
        if word in PLAYER_TERMS:
            return self._term(Term(word, 0, yes_or_no=word == "win_rate"))
        if word == COMEBACKS[0] and not self.counts_comebacks:
            return Node("mean", None, tuple(map(self._metric, COMEBACKS)))
        if word == "length":
            return self._metric(self.game.length)
        if word in metrics:
            return self._metric(metrics[word])
        if word == MINUTES:
            return self._term(Term(MINUTES, MINUTES))
        if word in _SWEPT_ONLY:
            raise refusal(
                "bad_metric",
                "{word} is for sweep and tune, and only by itself. Use such means as seat_win_rate(0) or win_rate",
                word=word,
            )
        if word == "players":
            return Node("players")
        if word in SEAT_TERMS:
            raise refusal("bad_metric", "{word} needs a seat, as in {word}(0)", word=word)
        if _DOT in word:
            raise refusal("bad_metric", "{word} is a field of an event: write mean({word}) or sum({word})", word=word)
        raise unknown(
            "metric", word, [*PLAYER_TERMS, "length", *metrics.values(), MINUTES, *SEAT_TERMS], within(self.game.name)
        )

    def _call(self, node: Node) -> Node:
        name, (first, *rest) = node.value, node.parts
        if name in EVENT_FUNCTIONS:
            return self._over_events(node)
        if name not in (*PLAYER_TERMS, *SEAT_TERMS):
            raise unknown("function", name, [*EVENT_FUNCTIONS, *PLAYER_TERMS, *SEAT_TERMS])
        if rest or first.kind != "number" or first.value not in range(self.players):
            values = {"name": name, "last": self.players - 1, "players": self.players}
            if name in SEAT_TERMS:
                raise refusal("bad_metric", "{name} takes one seat, from 0 to {last} with {players} players", **values)
            raise refusal("bad_metric", "{name} takes one player, from 0 to {last} with {players} players", **values)
        return self._term(Term(name, int(first.value), yes_or_no=name.endswith("win_rate")))

    def _over_events(self, node: Node) -> Node:
        function, (name, what, condition) = node.value, over_events(node)
        event = with_outcomes(own := event_named(self.game, name))
        condition = condition and bound(event, condition)
        counted = Term("event", event.name, _ONE, condition)
        if what is None:
            return self._term(counted)
        value = bound(event, what)
        refuse_names(event, value)
        if not _is_whole(value):
            message = msg("{function} takes whole numbers: divide, or multiply by a fraction, outside its brackets")
            raise refusal("bad_metric", message, function=function)
        described = value.kind == "word" and value.value in (*event.rates, *{WIN} & outcomes_in(own, value))
        total = self._term(Term("event", event.name, value, condition, value.kind in _CONDITIONS or described))
        return total if function == "sum" else Node("mean", None, (total, self._term(counted)))


Sloped = tuple[float, np.ndarray]  # a value, and its derivative by each term


def sloped(node: Node, terms: Sequence[float], players: int, divisors: list[Sloped]) -> Sloped:
    """A tree's value and its gradient by the terms. Appends each divisor to `divisors`, and raises if one is 0."""
    slopes = np.zeros(len(terms))
    if node.kind == "term":
        slopes[node.value] = 1
        return terms[node.value], slopes
    if not node.parts:
        return (node.value if node.kind == "number" else players), slopes
    (value, slopes), *rest = (sloped(part, terms, players, divisors) for part in node.parts)
    if node.kind == "minus":
        return -value, -slopes
    for sign, (other, its) in zip(node.value or "/", rest, strict=True):
        if sign == "/":
            divisors.append((other, its))
            value, slopes = value / other, (slopes - value / other * its) / other
        elif sign == "*":
            value, slopes = value * other, slopes * other + value * its
        else:
            value, slopes = (value + other, slopes + its) if sign == "+" else (value - other, slopes - its)
    return value, slopes


def limits_of(node: Node, terms: Sequence[Limits], players: int, shares: Collection[Node]) -> Limits:
    """A tree's lower and upper bounds, given those of its terms. The nodes in `shares` lie from 0 to 1."""
    if node.kind == "term":
        return terms[node.value]
    if node in shares:
        return 0.0, 1.0
    if not node.parts:
        return (node.value, node.value) if node.kind == "number" else (players, players)
    (low, high), *rest = (limits_of(part, terms, players, shares) for part in node.parts)
    if node.kind == "minus":
        return -high, -low
    for sign, (least, most) in zip(node.value or "/", rest, strict=True):
        if sign in "+-":
            low, high = (low + least, high + most) if sign == "+" else (low - most, high - least)
            continue
        if sign == "/":
            least, most = (1 / most, 1 / least if least else math.inf) if most > 0 <= least else ANYTHING
        corners = [first * second if first and second else 0.0 for first in (low, high) for second in (least, most)]
        low, high = min(corners), max(corners)
    return low, high
