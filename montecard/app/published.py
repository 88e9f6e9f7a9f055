"""The ready-made content of a built-in game, for the app: its guide, and its study's testable, sourced claims."""

import functools
import json
from collections.abc import Mapping
from dataclasses import replace
from importlib import resources
from typing import Any

from montecard.analyses.commands import StudyRequest
from montecard.analyses.request import Question
from montecard.analyses.results.upgrade import upgraded
from montecard.analyses.study.answers import ask_study
from montecard.analyses.study.outline import BUILT_IN, Outline, StudyEntry, read_outline
from montecard.app.box import rules_from
from montecard.pipeline import answer
from montecard.result import Result
from montecard.sim.errors import unknown
from montecard.sim.loading.registry import game_names
from montecard.sim.model.game import Game
from montecard.sim.model.rules import read_player_counts


@functools.cache
def published_claims(game: Game) -> dict[str, Outline]:
    """A game's published claims by their wording, each as a study with only the tests that decide it, if any do."""
    if not game.built_in:
        return {}
    study, claims = read_outline(BUILT_IN / f"{game.name}.toml"), {}
    for topic in study.topics:
        tests = [entry for entry in topic.entries if entry.about["decides"]] or topic.entries
        if tests and topic.about["source"]:
            claims[topic.about["title"]] = replace(study, topics=[replace(topic, entries=tests)])
    return claims


class _OneClaim(StudyRequest):
    """The request for a study that has only one of a built-in study's questions."""

    claim: Outline | None = None

    def ask(self) -> Question:
        return ask_study(self, self.claim)


def _with_figures(game: Game, entry: StudyEntry, box: Mapping[str, str]) -> StudyEntry:
    """An entry under the true figures. A stand-in that they replace need not be tried at other values."""
    true = rules_from(box, game, read_player_counts(game, entry.options.get("players")) or [game.usual_players])
    options = entry.options | {"rules": true | entry.options.get("rules", {})} if true else entry.options
    return replace(entry, options=options, also_with=[each for each in entry.also_with if not each.keys() & true])


def published(game: Game, *, claim: str, box: Mapping[str, str] | None = None, **options: Any) -> Result:
    """Answers a published claim on its study's own deals: with no `box`, the verdict is that of `montecard study`."""
    if not (study := published_claims(game).get(claim)):
        raise unknown("value", claim, published_claims(game))
    (topic,) = study.topics
    topic = replace(topic, entries=[_with_figures(game, entry, box or {}) for entry in topic.entries])
    return answer(_OneClaim(game.name, replace(study, topics=[topic]), **options))


def shipped_guide(game: str) -> Result | None:
    """The guide that comes with a built-in game, at its usual table. `make guides` writes them."""
    file = resources.files("montecard") / "guides" / f"{game}.json"
    return Result(upgraded(json.loads(file.read_bytes()))) if game in game_names() and file.is_file() else None
