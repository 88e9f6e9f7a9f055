"""Checks how a Game is put together, at the moment that it is made."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from montecard.sim.errors import InputError, quoted, suggestion
from montecard.sim.kernel.records import Record
from montecard.sim.model import parts
from montecard.sim.model.events import Event
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS
from montecard.sim.model.options import Choice, Option, Switch, Whole
from montecard.sim.model.pace import ANY_DECISION, MOST_SECONDS
from montecard.sim.model.parts import Action, BaseState, BaseView, Fact, Feature, Seats
from montecard.sim.parsing.values import normalize

if TYPE_CHECKING:
    from montecard.sim.model.game import Game

# States and move lists live on a thread's stack, several at a time.
MOST_STATE_BYTES, MOST_MOVES, MOST_STEPS = 65_536, 10_000, 10_000_000
MOST_HISTORY = 8192
TAKEN_METRICS = (*COMMON_METRICS, *LEAD_METRICS, "win_rate", "score", "seat_win_rate", "seat_score")

KERNELS = {
    "start": "state",
    "observe": "state, seat",
    "legal_moves": "view, moves",
    "apply": "state, move",
    "resolve": "state, choices",
    "score": "state, scores",
    "winners": "state, scores",
    "won": "state",
    "is_legal": "view, move",
    "random_move": "view, rng",
    "sample": "state, rng",
    "take_back": "state, step",
    "vary": "state, rng",
    "card_taken": "view, move",
    "count_held": "state, seat, counts",
}
FOLLOW_FROM_ZONES = ("observe", "sample", "take_back", "vary", "scramble", "all_cards", "is_legal", "random_move")
PLAIN = {
    "prepare": "state, rules",
    "name_move": "view, move",
    "tell_move": "view, move",
    "all_cards": "state",
    "scramble": "state, seat, luck",
}


def check_definition(game: "Game") -> None:
    """Raises an InputError for the first mistake in a Game. Each check assumes that the earlier ones passed."""
    for part in (_numbers, _teams, _zones, _state, _metrics, _lists, _functions, _options):
        for mistake in part(game):
            raise InputError(mistake, code="bad_game")


def _numbers(game: "Game") -> Iterator[str]:
    if not (isinstance(game.name, str) and re.fullmatch(r"\w[\w-]*", game.name)):
        yield f"a game's name is one word of letters, digits, _ and -, and {quoted(game.name)} is not"
    if not (game.cards is None or hasattr(game.cards, "constants")):
        yield 'cards must be a Cards, such as Cards("cards.csv") or Cards.standard()'
    if not (isinstance(game.title, str) and isinstance(game.doc, str)):
        yield "a game's title and doc are text"
    for name in ("lowest_wins", "uncompiled"):
        if not isinstance(getattr(game, name), bool):
            yield f"{name} is True or False, not {quoted(getattr(game, name))}"
    if not (isinstance(game.moves, list | tuple) and all(isinstance(name, str) for name in game.moves)):
        yield 'moves is a list of names, such as ["take", "pass"]. What lists the legal ones is legal_moves'
    for name, count in Counter(game.moves).items():
        if count > 1:
            yield f"two of the moves are named {quoted(name)}"
        if not re.match(r"[^\W\d][\w-]*( |$)", name):
            yield f'a move\'s name begins with a word for its action, as in "play 7", and {quoted(name)} does not'
    if not game.max_moves and not game.moves:
        yield "max_moves must be a whole number from 1 up, unless the Game has moves, a list of the moves' names"
    counts = game.players
    if not (isinstance(counts, range) and counts and counts.step == 1):
        yield f"players is a number, or a range such as range(2, 7) for 2 to 6, and {quoted(counts)} is neither"
    if counts[0] < 1 or counts[-1] > parts.MAX_PLAYERS:
        yield f"players runs from {counts[0]} to {counts[-1]}, and a table has from 1 to {parts.MAX_PLAYERS} seats"
    bounds = {
        "usual_players": (counts[0], counts[-1]),
        "max_moves": (1, MOST_MOVES),
        "step_limit": (1, MOST_STEPS),
        "horizon": (0, MOST_STEPS),
        "version": (0, 10**9),
        "history": (0, MOST_HISTORY),
    }
    for name, (low, high) in bounds.items():
        if type(value := getattr(game, name)) is not int or not low <= value <= high:
            yield f"{name} must be a whole number from {low} to {high:,}, not {quoted(value)}"


def _teams(game: "Game") -> Iterator[str]:
    teams, fewest, most = game.teams, game.players[0], game.players[-1]
    if game.won and (teams or game.winners):
        yield "with won, all seats win or lose together: the Game cannot also have teams or winners"
    if type(teams) is int:
        if teams and not 2 <= teams <= fewest:
            yield f"teams is a number from 2 to the fewest players, {fewest}. For one team, give the Game won(state)"
    elif not (isinstance(teams, list | tuple) and len(teams) == most and len(set(teams[:fewest])) > 1):
        yield f"teams is a number, or each seat's team for {most} seats, with two teams or more, as in [0, 1, 0, 1]"


def _zones(game: "Game") -> Iterator[str]:
    if game.is_declared:
        for name in FOLLOW_FROM_ZONES:
            if getattr(game, name) is not type(game).__dataclass_fields__[name].default:
                yield f"a state that says who sees each field needs no {name}: leave it out"
        if not game.moves:
            yield 'a game with zones needs moves, a list of their names, such as [*CARDS.moves("play"), "draw"]'
    elif not game.zoning:
        layout = getattr(game.state, "layout", {})
        used = [name for name in ("resolve", "secret", "history") if getattr(game, name)]
        for name in used + [f"the seen_by of {name}" for name, field in layout.items() if field.seen_by]:
            yield f"{name} is for a state with zones, which has no view of its own: leave out one or the other"


def _state(game: "Game") -> Iterator[str]:
    if not (isinstance(game.state, type) and issubclass(game.state, BaseState)):
        yield "state must be a class that extends BaseState, as in: class State(BaseState)"
    for name, parent in (("view", BaseView), ("metrics", Record)):
        field, usual = game.state.layout.get(name), name.title()
        if not field and game.is_declared:
            continue
        if not (field and field.length is None and issubclass(field.item, parent)):
            yield (
                f'{game.state.__name__} needs the field "{name} = nested({usual})", '
                f"where {usual} is a class of yours that extends {parent.__name__}"
                + ". Or give it zones, and the Game cards"
                * (name == "view")
            )
    if "trace" in game.state.layout:
        yield f'{game.state.__name__} cannot have a field named "trace": that name is taken'
    if game.state.nbytes > MOST_STATE_BYTES:
        yield f"the state takes {game.state.nbytes:,} bytes, and the limit is {MOST_STATE_BYTES:,}"


def _metrics(game: "Game") -> Iterator[str]:
    for name, field in (game.state.layout["metrics"].item.layout if "metrics" in game.state.layout else {}).items():
        if field.item is not np.int64 or field.length is not None:
            yield f"the metric {name} must be a whole(): a metric is one whole number a game"
        if normalize(name) in TAKEN_METRICS:
            yield f"every game has a figure named {name}: give your metric another name"
    if not game.metrics:
        yield 'the metrics need a field that counts the game\'s length, such as: turns = whole("turns taken")'
    if not isinstance(game.length, str) or game.length not in game.metrics:
        given = f", and there is no metric {quoted(game.length)}" if game.length else ""
        near = suggestion(str(game.length), game.metrics)
        yield f"length names the metric that measures a game's length{given}. {near}"


def _lists(game: "Game") -> Iterator[str]:
    kinds = {"options": Option, "events": Event, "actions": Action, "features": Feature, "facts": Fact, "seats": Seats}
    for name, kind in kinds.items():
        items = getattr(game, name)
        if not (isinstance(items, Sequence) and all(isinstance(item, kind) for item in items)):
            yield f"{name} must be a list, with one {kind.__name__} or more in it"
        names = Counter(normalize(item.name) for item in items)
        yield from (f"two of the {name} are named {quoted(word)}" for word, count in names.items() if count > 1)
    actions = [action.name for action in game.actions] or list(dict.fromkeys(parts.action_names(game.moves)))
    for word in game.words:
        what = f"the {word.kind} {word.name}"
        if isinstance(word.actions, str):
            yield f"{what} takes a list of actions, as in: actions=[{quoted(word.actions)}]"
        for name in word.actions:
            if name not in actions:
                yield f"{what} names no action {quoted(name)}. {suggestion(name, actions)}"
        if not isinstance(word, Feature) and not re.fullmatch(r"[a-z][a-z0-9_]*", str(word.name)):
            yield f"{what} needs a name of small letters, digits and _"
    if not isinstance(game.seconds, Mapping):
        yield 'seconds maps each action to the seconds that it takes, as in: seconds={"play": 8, "pass": 2}'
    for name, seconds in game.seconds.items():
        if name not in (*actions, ANY_DECISION):
            yield f"seconds names no action {quoted(name)}. {suggestion(str(name), [*actions, ANY_DECISION])}"
        if type(seconds) not in (int, float) or not 0 <= seconds <= MOST_SECONDS:
            yield f"the seconds of {name} must be a number from 0 to {MOST_SECONDS:g}, not {quoted(seconds)}"
    for event in game.events:
        for name in event.labels.keys() - event.fields:
            yield f"the event {event.name} has labels for {quoted(name)}, which is not one of its fields"


def hooks(game: "Game", kinds: dict[str, str]) -> Iterator[tuple[str, Any, str]]:
    """Yields the game's KERNELS or PLAIN functions, each as (name for messages, function, argument names)."""
    for name, arguments in kinds.items():
        is_needed = name in ("start", "legal_moves", "score") or (name == "apply" and not game.resolve)
        if getattr(game, name) is not None or is_needed:
            yield name, getattr(game, name), arguments
    if kinds is KERNELS:
        yield from ((f"the action {action.name}", action.moves, "view, moves") for action in game.actions)
        yield from ((f"the {word.kind} {word.name}", word.value, word.arguments) for word in game.words)
    else:
        yield from ((f"the event {event.name}", event.tell, "event, seat") for event in game.events)


def _functions(game: "Game") -> Iterator[str]:
    for kinds in (KERNELS, PLAIN):
        for name, function, arguments in hooks(game, kinds):
            function = getattr(function, "py_func", function)
            is_fit = isinstance(function, FunctionType) if kinds is KERNELS else callable(function)
            if not (is_fit and _takes(function, arguments.count(",") + 1)):
                yield f"{name} needs a function that takes ({arguments}){' or (view)' * (arguments == 'view, moves')}"


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # a built-in function that does not say
        pass
    return True


def _options(game: "Game") -> Iterator[str]:
    for option in game.options:
        has_zones = game.is_declared or game.zoning
        field = None if has_zones else game.view.layout.get(option.name)
        has_field = field and field.item is np.int64 and field.length is None and option.name not in BaseView.layout
        is_plain = isinstance(option, Whole | Switch) or (has_zones and isinstance(option, Choice))
        if game.prepare is parts.options_to_view and not ((has_field or has_zones) and is_plain):
            how = f'give the view a field "{option.name} = whole()", or ' * bool(is_plain)
            yield f"the option {option.name} reaches no field: {how}write prepare(state, rules) to put it somewhere"
        for players in game.players:
            if isinstance(option.default, dict) and players not in option.default:
                yield f"the option {option.name} has no default for {players} players"
            if isinstance(option, Whole) and type(option.default_for(players)) is not int:
                yield f"the default of the option {option.name} must be a whole number"
            try:
                if (default := option.default_for(players)) is not None:
                    option.read(default)
            except InputError as error:
                yield f"the default of an option is not valid: {error}"
