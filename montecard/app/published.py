"""The published claims: those questions of a built-in game's study that have a verdict and a source."""

import functools
from dataclasses import replace
from typing import Unpack

from montecard.analyses.study.answers import ask_study
from montecard.analyses.study.outline import Outline, read_outline
from montecard.answering import How, answer
from montecard.commands.study import BUILT_IN
from montecard.result import Result
from montecard.sim.errors import unknown
from montecard.sim.model.game import Game


@functools.cache
def published_claims(game: Game) -> dict[str, Outline]:
    """By its wording, each as a study of its own, with only the tests that decide it."""
    if not game.built_in:
        return {}
    study = read_outline(BUILT_IN / f"{game.name}.toml")
    topics = [
        replace(each, entries=[entry for entry in each.entries if entry.about["decides"]]) for each in study.topics
    ]
    return {
        each.about["title"]: replace(study, topics=[each]) for each in topics if each.entries and each.about["source"]
    }


def published(game: Game, *, claim: str, **how: Unpack[How]) -> Result:
    """On the study's own deals, so that the verdict is the one that `montecard study` gives."""
    if not (study := published_claims(game).get(claim)):
        raise unknown("value", claim, published_claims(game))
    return answer(lambda seed: ask_study(study, game.name, seed=seed), study.seed, how)
