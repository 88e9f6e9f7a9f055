"""The pace of a game: the seconds that people are assumed to take over each action, from which its minutes follow."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from montecard.sim.errors import given_for, quoted, refusal, unknown, within
from montecard.sim.language import msg
from montecard.sim.parsing.values import normalize, read_real

if TYPE_CHECKING:
    from montecard.sim.model.game import Game

MINUTES = "minutes"
MINUTES_DOC = msg("how long the game would last at a table, at an assumed pace (see --pace)")
ANY_DECISION = "decision"  # stands for every action that is not named
USUAL_SECONDS, MOST_SECONDS = 5.0, 3600.0
TICKS_A_SECOND = 100  # time is added up in whole ticks, so that its sums are exact


def _word(name: object) -> str:
    return normalize(name).replace("-", "_").replace(" ", "_")


def read_pace(game: "Game", given: Any) -> dict[str, float]:
    """The seconds that a user gave, checked, under the game's names for its actions."""
    if not isinstance(given, Mapping | None):
        message = msg("pace must map each action's name to its seconds, and {pace} does not")
        raise refusal("wrong_type", message, pace=quoted(given)).blaming("pace", given)
    names, pace = {_word(name): name for name in (ANY_DECISION, *(each.name for each in game.actions))}, {}
    for name, seconds in (given or {}).items():
        with given_for("pace", given):
            if _word(name) not in names:
                raise unknown("action", name, list(names.values()), within(game.name))
            pace[names[_word(name)]] = (
                round(read_real(str(name), seconds, 0, MOST_SECONDS) * TICKS_A_SECOND) / TICKS_A_SECOND
            )
    return dict(sorted(pace.items()))


def pace_of(game: "Game", given: Mapping[str, float]) -> dict[str, float]:
    """The seconds for each action, in the game's order: as given, or else the game's own, or else the usual."""
    names = [action.name for action in game.actions] or [ANY_DECISION]
    for_any = None if ANY_DECISION in names[: len(game.actions)] else given.get(ANY_DECISION)
    usual = game.seconds.get(ANY_DECISION, USUAL_SECONDS)
    own = {name: game.seconds.get(name, usual) if for_any is None else for_any for name in names}
    return {name: float(given.get(name, seconds)) for name, seconds in own.items()}
