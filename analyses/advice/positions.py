"""Advice on one position."""

from typing import Any

from montecard.analyses.advice.aims import Aim, is_clear
from montecard.analyses.advice.trying import Decision
from montecard.analyses.advice.valuing import Effort, legal_moves, option_rows, totals, value_moves
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import Setup
from montecard.sim.notation.files import Told
from montecard.sim.parallel.runner import Runner

EFFORT = Effort(heats=((10, 14), (20, 5)), least=48, most=320, reach=0.0195)


def advise_on_position(runner: Runner, setup: Setup, told: Told, aim: Aim, worlds: int | None) -> Data:
    decision = Decision(tuple(map(bytes, told.views)), told.moves_told)
    return advise_on_decision(runner, setup, told.views[0], decision, aim, worlds) | {"assumed": told.assumed}


def advise_on_decision(
    runner: Runner, setup: Setup, view: Any, decision: Decision, aim: Aim, worlds: int | None
) -> Data:
    game = setup.game
    (heats,) = value_moves(runner, setup, aim, EFFORT.with_worlds(worlds), [(decision, legal_moves(game, view), None)])
    options = option_rows(game, view, heats)
    return {
        "subject": "position",
        "seat": view.seat,
        "situations": 1,
        "options": options,
        "is_clear": all(is_clear(option["behind"]) for option in options[1:]),
        "worlds": heats[-1].worlds(),
        **totals([heats]),
    }
