"""Checks what `advise` was asked."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from montecard.analyses.advice.aims import read_aim
from montecard.analyses.advice.options import read_situation
from montecard.analyses.advice.situations import advise_on_situation
from montecard.analyses.experiment.question import Question, read_games
from montecard.analyses.experiment.setup import as_list, set_up
from montecard.sim.errors import InputError
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.strategies.text.vocabulary import actions_of

USUAL_TABLE = ("expert", "crowd")  # of a built-in game: you, and the others


def _strategies(game: Game, given: Any) -> list[Any]:
    return as_list(given) or (list(USUAL_TABLE) if game.built_in else [])


def ask_advice(
    game: Any,
    strategies: Any = None,
    *,
    action: Any = None,
    when: Any = None,
    by: Any = None,
    split: Any = None,
    metric: Any = None,
    players: Any = None,
    games: Any = None,
    rules: Mapping[str, Any] | None = None,
    seed: Any,
) -> Question:
    game = find_game(game)
    aim, count = read_aim(game, metric), None if games is None else read_games(games)
    if action is None:
        raise InputError(f"name the choice to advise on with --action: {', '.join(actions_of(game))}")
    given = _strategies(game, strategies)
    if players is None and len(given) <= 2:  # "-p YOU -p FIELD" is about a usual table, not one of two
        players = max(game.usual_players, len(given))
    setup = set_up(game, given, players, rules, seed)
    situation = read_situation(game, action, when, as_list(by), split)
    asked = {"action": situation.action, "when": situation.when or None, "by": list(situation.by), "split": split}
    identity = {
        **setup.identity,
        "metric": aim.name,
        **asdict(situation),
        "by": asked["by"],
        "splits": [*situation.splits],
    }
    return Question("advise", identity, lambda runner: advise_on_situation(runner, setup, situation, aim, count, asked))
