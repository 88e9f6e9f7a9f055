"""Conditions and arithmetic over the fields of one kind of event, worked out for many events at once."""

import copy
import functools
from collections.abc import Mapping, Sequence

import numpy as np

from montecard.sim.engine.match import Outcomes
from montecard.sim.errors import quoted, refusal, unknown, within
from montecard.sim.language import msg, tr
from montecard.sim.model.events import Event
from montecard.sim.model.game import Game
from montecard.strategies.text.expressions import ARITHMETIC, COMPARISONS, Node
from montecard.strategies.text.tokens import tidy

PLAYER = "player"
# How the game ended for the event's seat. An event's own field of the same name wins.
WIN, FINAL_SCORE = "win", "final_score"
OUTCOMES = {
    WIN: msg("the seat's share of the win, from 0 to 1"),
    FINAL_SCORE: msg("the seat's score at the end of the game"),
}
Fields = Mapping[str, np.ndarray]


def event_named(game: Game, name: str) -> Event:
    """The game's event of that name, however it is spelt."""
    for event in game.events:
        if tidy(event.name) == tidy(name):
            return event
    raise unknown("event", name, [event.name for event in game.events], within(game.name))


def with_outcomes(event: Event) -> Event:
    """The event with the fields `win` and `final_score` added, if it has a seat."""
    if "seat" not in event.fields:
        return event
    twin = copy.copy(event)  # it may have more fields than one that is emitted
    vars(twin)["fields"] = {**event.fields, **{name: doc for name, doc in OUTCOMES.items() if name not in event.fields}}
    return twin


def outcomes_in(event: Event, *nodes: Node | None) -> set[str]:
    """The outcomes of the game that some parsed expressions about an event name."""
    words = {part.value for node in nodes if node for part in node.walk() if part.kind == "word"}
    return words & OUTCOMES.keys() - event.fields.keys()


def outcome_fields(outcomes: Outcomes, event: Event, games: np.ndarray, fields: Fields) -> Fields:
    """The fields from `event_fields`, with the outcome of the game for each event's seat."""
    if np.any(((seats := fields["seat"]) < 0) | (seats >= outcomes.rules.players)):
        raise refusal("bad_metric", "some {event} events concern no seat, and so have no outcome", event=event.name)
    return {WIN: outcomes.win_shares[games, seats], FINAL_SCORE: outcomes.scores[games, seats], **fields}


def refuse_names(event: Event, amount: Node) -> None:
    """Refuses to add up a field whose values are labels, such as cards or traits, since the sum means nothing."""
    if amount.kind == "word" and (labels := event.labels.get(amount.value)):
        message = msg(
            "{value} is a name, not an amount. For the share of one, write a condition such as {value} == {labels}"
        )
        raise refusal("bad_metric", message, value=amount.value, labels=quoted(labels[0]))


def bound(event: Event, node: Node, labels: Sequence[str] = ()) -> Node:
    """Checks a parsed expression's names against the event, and replaces labels with their codes, for `work_out`."""
    fields = {tidy(name): name for name in (*event.fields, *([PLAYER] if "seat" in event.fields else []))}
    if node.kind in ("word", "quote"):
        if node.kind == "word" and node.value in fields:
            return Node("word", fields[node.value])
        return Node("number", float(_label_value(event, node.value, labels, list(fields.values()))))
    if node.kind == "call":
        if node.value not in ("abs", "min", "max"):
            raise unknown("function", node.value, ("abs", "min", "max"), tr("for the fields of an event"))
        if (node.value == "abs") != (len(node.parts) == 1):
            raise refusal("bad_metric", "abs takes one number, and min and max take two or more")
    compared = [fields.get(part.value, "") for part in node.parts if node.kind == "compare" and part.kind == "word"]
    if PLAYER in compared and "" in compared:
        raise refusal("bad_metric", "player is a number here: 0 is the first player listed, 1 the second, and so on")
    labels = next((event.labels[name] for name in compared if name in event.labels), ())
    return Node(node.kind, node.value, tuple(bound(event, part, labels) for part in node.parts))


def _label_value(event: Event, word: str, labels: Sequence[str], fields: Sequence[str]) -> int:
    spelt = [tidy(label).replace("_", " ") for label in labels or ("false", "true")]
    if word.replace("_", " ") in spelt:
        return spelt.index(word.replace("_", " "))
    if labels:
        raise unknown("label or field", word, [*labels, *fields], tr("in the event {name}", name=event.name))
    for field, own in event.labels.items():
        if word in map(tidy, own):
            message = msg("{word} is a value of the field {field}: write {field} == {word}")
            raise refusal("bad_metric", message, word=quoted(word), field=field)
    raise unknown("field", word, fields, tr("in the event {name}", name=event.name))


def names_player(*nodes: Node | None) -> bool:
    """Whether any of the parsed expressions uses the field `player`."""
    return any(part[:2] == ("word", PLAYER) for node in nodes if node for part in node.walk())


def event_fields(outcomes: Outcomes, event: Event, rotate: bool = False) -> tuple[np.ndarray, Fields]:
    """The index of each event's game among the outcomes, and the events' fields with `player` added.

    Players who are alike play one game a block, with player 0 in seat 0. `rotate` repeats each event for every rotation
    of that seating, so that a player is not mistaken for a seat.
    """
    games, fields = outcomes.events(event)
    if "seat" not in fields:
        return games, fields
    players, seats = outcomes.rules.players, fields["seat"]
    seated = (seats >= 0) & (seats < players)
    player = outcomes.seating[games, np.where(seated, seats, 0)]
    if not rotate:
        return games, {**fields, PLAYER: np.where(seated, player, -1)}
    turned = np.where(seated, (player + np.arange(players)[:, None]) % players, -1).ravel()
    return np.tile(games, players), {name: np.tile(own, players) for name, own in fields.items()} | {PLAYER: turned}


def work_out(node: Node, fields: Fields) -> np.ndarray:
    """Evaluates an expression from `bound` for each event. True is 1 and false is 0."""
    count = len(next(iter(fields.values())))
    with np.errstate(all="ignore"):
        return np.broadcast_to(_value(node, fields, np.ones(count, bool)), count)


def _value(node: Node, fields: Fields, needed: np.ndarray) -> np.ndarray:
    """A node's value. Events that an `and` or an `or` has settled are not `needed`, and may divide by 0."""
    if node.kind in ("number", "word"):
        return np.asarray(node.value if node.kind == "number" else fields[node.value], float)
    if node.kind in ("and", "or"):
        unsettled = needed
        for part in node.parts:
            unsettled = unsettled & ((_value(part, fields, unsettled) != 0) == (node.kind == "and"))
        return (unsettled == (node.kind == "and")).astype(float)
    first, *rest = parts = [_value(part, fields, needed) for part in node.parts]
    match node.kind, node.value:
        case "minus", _:
            return -first
        case "not", _:
            return (first == 0).astype(float)
        case "compare", signs:
            holds = [COMPARISONS[sign](*parts[place : place + 2]) for place, sign in enumerate(signs)]
            return functools.reduce(np.logical_and, holds).astype(float)
        case "call", "abs":
            return np.abs(first)
        case "call", name:
            return functools.reduce(np.minimum if name == "min" else np.maximum, parts)
    for sign, other in zip(node.value, rest, strict=True):
        if sign == "/" and np.any(needed & (other == 0)):
            raise refusal(
                "bad_metric", 'an event\'s field was divided by 0. Test the divisor first: "x > 0 and y / x > 2"'
            )
        first = ARITHMETIC[sign](first, other)
    return first
