"""The ready-made content of a built-in game, for the app: its guide, and its study's testable, sourced claims."""

import functools
import json
from dataclasses import replace
from importlib import resources
from typing import Any

from montecard.analyses.commands import StudyRequest
from montecard.analyses.request import Question
from montecard.analyses.results.upgrade import upgraded
from montecard.analyses.study.answers import ask_study
from montecard.analyses.study.outline import BUILT_IN, Outline, read_outline
from montecard.pipeline import answer
from montecard.result import Result
from montecard.sim.errors import unknown
from montecard.sim.loading.registry import game_names
from montecard.sim.model.game import Game


@functools.cache
def published_claims(game: Game) -> dict[str, Outline]:
    """A game's published claims by their wording, each as a study with only the tests that decide it."""
    if not game.built_in:
        return {}
    study, claims = read_outline(BUILT_IN / f"{game.name}.toml"), {}
    for topic in study.topics:
        tests = [entry for entry in topic.entries if entry.about["decides"]]
        if tests and topic.about["source"]:
            claims[topic.about["title"]] = replace(study, topics=[replace(topic, entries=tests)])
    return claims


class _OneClaim(StudyRequest):
    """The request for a study that has only one of a built-in study's questions."""

    claim: Outline | None = None

    def ask(self) -> Question:
        return ask_study(self, self.claim)


def published(game: Game, *, claim: str, **options: Any) -> Result:
    """Answers a published claim on its study's own deals, so that the verdict is that of `montecard study`."""
    if not (study := published_claims(game).get(claim)):
        raise unknown("value", claim, published_claims(game))
    return answer(_OneClaim(game.name, study, **options))


def shipped_guide(game: str) -> Result | None:
    """The guide that comes with a built-in game, at its usual table. `make guides` writes them."""
    file = resources.files("montecard") / "guides" / f"{game}.json"
    return Result(upgraded(json.loads(file.read_bytes()))) if game in game_names() and file.is_file() else None
