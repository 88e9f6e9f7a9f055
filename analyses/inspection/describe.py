"""The `games` command: lists the built-in games, or describes one game."""

from collections.abc import Mapping
from typing import Any, cast

from montecard.analyses.commands import GamesRequest
from montecard.analyses.experiment.setup import json_values
from montecard.analyses.results import inspection
from montecard.analyses.results.inspection import GameDescription, GameList, GameSummary, WordInfo
from montecard.sim.kernel.piles import Pile
from montecard.sim.kernel.records import Record, RecordField
from montecard.sim.language import msg
from montecard.sim.loading.registry import find_game, game_names
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS
from montecard.sim.model.options import Option
from montecard.sim.model.pace import MINUTES, MINUTES_DOC
from montecard.sim.model.parts import Fact, Seats
from montecard.sim.parsing.values import format_value
from montecard.strategies.built_in import strategies_of
from montecard.strategies.crowd.person import CROWD, PERSON, crowd_doc, dials_of, person_of
from montecard.strategies.learned.policy import LEARNED, LEARNED_DOC, MASTER, MASTER_DOC, MasterParams, OnDemandParams
from montecard.strategies.search import SEARCH_DOC, SEARCH_PARAMS
from montecard.strategies.spec import strategy_names
from montecard.strategies.text.seats import facts_of, seats_of
from montecard.strategies.text.vocabulary import features_of, labels_of


def _summary(game: Game) -> GameSummary:
    return {
        "name": game.name,
        "title": game.title,
        "about": game.doc,
        "least_players": game.players[0],
        "most_players": game.players[-1],
        "usual_players": game.usual_players,
        "rules_version": game.version,
    }


def _option(option: Option, game: Game) -> inspection.OptionInfo:
    if isinstance(option.default, dict):
        values, counts = ", ".join(map(format_value, option.default.values())), ", ".join(map(str, option.default))
        default = msg("{values} for {counts} players", values=values, counts=counts)
    else:
        default = msg("not set") if option.default is None else format_value(option.default)
    return {
        "name": option.name,
        "about": option.doc,
        "default": default,
        "allowed": option.allowed,
        "stand_in": option.stand_in,
        **cast(inspection.OptionLimits, option.accepts),
        "defaults": [json_values({"players": count, "value": option.default_for(count)}) for count in game.players],
    }


def _strategy(name: str, doc: str, parameters: Mapping[str, RecordField]) -> inspection.StrategyInfo:
    listed: list[inspection.ParameterInfo] = [
        {"name": key, "about": field.doc, "default": field.default, "low": field.low, "high": field.high}
        for key, field in parameters.items()
    ]
    return {"name": name, "about": doc, "parameters": listed}


def _fields(layout: type[Record], path: str) -> list[inspection.Documented]:
    found: list[inspection.Documented] = []
    for name, field in ((name, field) for name, field in layout.layout.items() if not name.startswith("_")):
        full = f"{path}.{name}" + "".join(f"[{size}]" for size in (field.length, field.width) if size is not None)
        has_fields = field.holds_records and not issubclass(field.item, Pile)
        found += [{"name": full, "about": field.doc}, *(_fields(field.item, full) if has_fields else [])]
    return found


def _about_seats(words: Mapping[str, Seats | Fact]) -> list[WordInfo]:
    return [{"name": word, "about": each.doc, "actions": list(each.actions)} for word, each in words.items()]


def list_or_describe(request: GamesRequest) -> GameList | GameDescription:
    """The built-in games, or all about one game."""
    if request.game is None:
        return {"kind": "games", "games": [_summary(find_game(name)) for name in game_names()]}
    return describe(request.game)


def describe(game: Any) -> GameDescription:
    """A game's options, strategies, actions, features, metrics, events and view."""
    game = find_game(game)
    strategies = [_strategy(name, each.doc, each.parameters) for name, each in strategies_of(game).items()]
    networks = [(MASTER, MASTER_DOC, MasterParams), (LEARNED, LEARNED_DOC, OnDemandParams)]
    common: list[tuple[str, str, Mapping[str, RecordField]]] = [
        (name, doc, params.layout) for name, doc, params in networks if name in strategy_names(game)
    ]
    common += [(PERSON, person_of(game).doc, dials_of(game)), (CROWD, crowd_doc(game), {})]
    strategies += [_strategy(name, doc, fields) for name, doc, fields in common if name not in strategies_of(game)]
    metrics = game.metrics | COMMON_METRICS | LEAD_METRICS | {MINUTES: game.metrics.get(MINUTES, MINUTES_DOC)}
    features: list[WordInfo] = [
        {
            "name": word,
            "about": feature.doc,
            "actions": list(feature.actions),
            "values": list(labels_of(game).get(word, ())),
        }
        for word, feature in features_of(game).items()
    ]
    return {
        "kind": "games",
        **_summary(game),
        "options": [_option(option, game) for option in game.options],
        "strategies": strategies + ([_strategy("search", SEARCH_DOC, SEARCH_PARAMS)] if game.sample else []),
        "actions": [{"name": action.name, "about": action.doc} for action in game.actions],
        "features": features,
        "seats": _about_seats(seats_of(game)),
        "facts": _about_seats(facts_of(game)),
        "metrics": [{"name": name, "about": doc} for name, doc in metrics.items()],
        "events": [{"name": event.name, "about": event.doc, "fields": dict(event.fields)} for event in game.events],
        "view": _fields(game.view, "view"),
    }
