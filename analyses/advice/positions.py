"""Advice on one position: the average over what it leaves out, and the missing lines that would change the choice."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from montecard.analyses.advice.aims import Aim, is_clear
from montecard.analyses.advice.move_racing import Effort, RacingRound, legal_moves, option_rows, totals, value_moves
from montecard.analyses.advice.rollouts import FILLINGS_A_BLOCK, DecisionPoint
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import Setup
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.notation.files import Filling, Told, assumed_in, missing_lines
from montecard.sim.parallel.runner import Runner

EFFORT = Effort(heats=((10, 14), (20, 5)), least=48, most=320, reach=0.0195)
# For a line that is missing: the first look at it, and the second. A third has the whole EFFORT.
BRIEF, CLOSER = Effort(((3, 3),), 16, 16, 1.0), Effort((), 48, 48, 1.0)
MOST_ASSUMPTIONS = 6  # that go on from a round


def _decision(fillings: Sequence[Filling], number: int = 0) -> DecisionPoint:
    return DecisionPoint(
        tuple(bytes(each.view) for each in fillings), tuple(each.moves_told for each in fillings), number
    )


def _findings(setup: Setup, view: Any, heats: Sequence[RacingRound]) -> Data:
    options = option_rows(setup.game, view, heats)
    return {
        "subject": "position",
        "seat": view.seat,
        "situations": 1,
        "options": options,
        "is_clear": all(is_clear(option["behind"]) for option in options[1:]),
        "worlds": heats[-1].determinizations(),
    }


def advise_on_decision(runner: Runner, setup: Setup, view: Any, decision: DecisionPoint, aim: Aim) -> Data:
    """For a view that leaves nothing out."""
    (heats,) = value_moves(runner, setup, aim, EFFORT, [(decision, legal_moves(setup.game, view), None)])
    return _findings(setup, view, heats) | totals([heats])


def _fillings(told: Told, effort: Effort) -> list[Filling]:
    """Enough for no two blocks to share one, so that the intervals allow for the luck of the guesses."""
    return told.fillings(min(effort.most, EFFORT.most) * FILLINGS_A_BLOCK)


class Assumption(NamedTuple):
    """The position with a missing line added, and the moves that are still tried in it."""

    key: str
    value: str
    moves: tuple[int, ...]


def _fitting(setup: Setup, told: Told, assumption: Assumption, effort: Effort, legal: set[int]) -> list[Filling]:
    """None if the line does not fit the position, or gives it other moves."""
    with suppress(InputError):
        found = _fillings(told.with_line(assumption.key, assumption.value), effort)
        return found if set(legal_moves(setup.game, found[0].view)) == legal else []
    return []


def _turning_lines(
    runner: Runner, told: Told, fillings: Sequence[Filling], heats: Sequence[RacingRound], determinizations: int | None
) -> tuple[list[Data], list[list[RacingRound]]]:
    """The missing lines with which another move comes ahead of the best one, and the heats that were played.

    Each round has fresh worlds. The lines that come nearest go on to the next.
    """
    final, legal, lines, played = heats[-1], set(heats[0].task.moves), list[Data](), list[list[RacingRound]]()
    setup, best, moves = final.task.setup, final.ranked()[0], heats[min(1, len(heats) - 1)].task.moves
    assumptions = [Assumption(key, value, moves) for key, value in missing_lines(fillings) if len(moves) > 1]
    for effort, share in ((BRIEF, 8), (CLOSER, 4), (EFFORT, 1)):
        given = effort.with_determinizations(determinizations and determinizations // share)
        tried = {
            assumption: found
            for assumption in assumptions
            if (found := _fitting(setup, told, assumption, given, legal))
        }
        decisions = [
            (_decision(tried[assumption], number), assumption.moves, best)
            for number, assumption in enumerate(tried, len(played) + 1)
        ]
        played += (courses := value_moves(runner, setup, final.task.aim, given, decisions))
        finals = {assumption: course[-1] for assumption, course in zip(tried, courses, strict=True)}
        regrets = {assumption: heat.regret(best, len(tried)) for assumption, heat in finals.items()}
        near = [assumption for assumption in regrets if regrets[assumption][1]["high"] > 0]
        near.sort(key=lambda assumption: -regrets[assumption][1]["value"])
        if effort is not BRIEF:  # one value of each key, unless it is a standard error short
            near = [
                assumption
                for assumption in near
                if regrets[assumption][1]["value"] + regrets[assumption][1]["high"] > 0
            ]
            near = list({assumption.key: assumption for assumption in reversed(near)}.values())
        kept = {
            assumption: finals[assumption].task.moves if effort is BRIEF else (best, regrets[assumption][0])
            for assumption in near
        }
        assumptions = [assumption._replace(moves=kept[assumption]) for assumption in near[:MOST_ASSUMPTIONS]]
    for assumption, (other, gain, is_better) in regrets.items():
        is_ahead = gain["value"] > (gain["high"] - gain["value"]) / 2  # by a standard error
        if is_better or (is_ahead and gain["low"] > final.regret(best, 1)[1]["high"]):
            name = setup.game.name_move(fillings[0].view, other)
            lines.append(
                {"key": assumption.key, "line": f"{assumption.key}: {assumption.value}", "name": name, "gain": gain}
            )
    return sorted(lines, key=lambda line: -line["gain"]["value"]), played


def advise_on_position(runner: Runner, setup: Setup, told: Told, aim: Aim, determinizations: int | None) -> Data:
    fillings = _fillings(told, effort := EFFORT.with_determinizations(determinizations))
    view = fillings[0].view
    (heats,) = value_moves(runner, setup, aim, effort, [(_decision(fillings), legal_moves(setup.game, view), None)])
    lines, courses = list[Data](), list[list[RacingRound]]()
    if not runner.interrupted:
        runner.progress.describe(tr("Trying what you left out"))
        lines, courses = _turning_lines(runner, told, fillings, heats, determinizations)
    found = {"assumed": assumed_in(fillings), "turning_lines": lines}
    return _findings(setup, view, heats) | found | totals([heats, *courses])
