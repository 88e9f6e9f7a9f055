"""Advice on one position: the average over what it leaves out, and the missing lines that would change the choice."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from montecard.analyses.advice.aims import Aim, is_clear
from montecard.analyses.advice.trying import FILLINGS_A_BLOCK, Decision
from montecard.analyses.advice.valuing import Effort, Heat, legal_moves, option_rows, totals, value_moves
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import Setup
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.notation.files import Filling, Told, assumed_in, missing_lines
from montecard.sim.parallel.runner import Runner

EFFORT = Effort(heats=((10, 14), (20, 5)), least=48, most=320, reach=0.0195)
# For a line that is missing: the first look at it, and the second.
BRIEF, CLOSE = Effort(((2, 8), (4, 3)), 20, 20, 1.0), replace(EFFORT, heats=())
MOST_KEYS = 3  # whose most telling value is measured again


def _decision(fillings: Sequence[Filling], number: int = 0) -> Decision:
    return Decision(tuple(bytes(each.view) for each in fillings), tuple(each.moves_told for each in fillings), number)


def _findings(setup: Setup, view: Any, heats: Sequence[Heat]) -> Data:
    options = option_rows(setup.game, view, heats)
    return {
        "subject": "position",
        "seat": view.seat,
        "situations": 1,
        "options": options,
        "is_clear": all(is_clear(option["behind"]) for option in options[1:]),
        "worlds": heats[-1].worlds(),
    }


def advise_on_decision(runner: Runner, setup: Setup, view: Any, decision: Decision, aim: Aim) -> Data:
    """For a view that leaves nothing out."""
    (heats,) = value_moves(runner, setup, aim, EFFORT, [(decision, legal_moves(setup.game, view), None)])
    return _findings(setup, view, heats) | totals([heats])


def _fillings(told: Told, effort: Effort) -> list[Filling]:
    """Enough for no two blocks to share one, so that the intervals allow for the luck of the guesses."""
    return told.fillings(min(effort.most, EFFORT.most) * FILLINGS_A_BLOCK)


def _cases(setup: Setup, told: Told, fillings: Sequence[Filling]) -> Iterator[tuple[str, str, list[Filling]]]:
    """Each missing line that fits the position and leaves it the same moves: its key, its value and its fillings."""
    moves = set(legal_moves(setup.game, fillings[0].view))
    for key, value in missing_lines(fillings) if len(moves) > 1 else ():
        with suppress(InputError):
            found = told.with_line(key, value).fillings(BRIEF.most * FILLINGS_A_BLOCK)
            if set(legal_moves(setup.game, found[0].view)) == moves:
                yield key, value, found


def _turning_lines(
    runner: Runner, told: Told, fillings: Sequence[Filling], heats: Sequence[Heat], worlds: int | None
) -> tuple[list[Data], list[list[Heat]]]:
    """The missing lines with which another move comes ahead of the best one, and the heats that were played.

    All are tried briefly. For each key, the value that comes nearest is then measured in fresh worlds.
    """
    final, effort = heats[-1], CLOSE.with_worlds(worlds)
    setup, aim, best, moves = final.task.setup, final.task.aim, final.ranked()[0], heats[0].task.moves
    cases = list(_cases(setup, told, fillings))
    decisions = [(_decision(found, number), moves, best) for number, (_, _, found) in enumerate(cases, 1)]
    brief = value_moves(runner, setup, aim, BRIEF.with_worlds(worlds and worlds // 4), decisions)
    regrets, nearest = [course[-1].regret(best, 1) for course in brief], dict[str, tuple[str, int]]()
    for (other, gain, _), (key, value, _) in sorted(
        zip(regrets, cases, strict=True), key=lambda each: -each[0][1]["value"]
    ):
        if gain["high"] > 0 and len(nearest) < MOST_KEYS:
            nearest.setdefault(key, (value, other))
    decisions = [
        (_decision(_fillings(told.with_line(key, value), effort), number), (best, other), best)
        for number, (key, (value, other)) in enumerate(nearest.items(), len(cases) + 1)
    ]
    close, lines = value_moves(runner, setup, aim, effort, decisions), list[Data]()
    for (key, (value, other)), course in zip(nearest.items(), close, strict=True):
        (_, gain, is_better), usual = course[-1].regret(best, len(nearest)), final.regret(best, 1)[1]
        is_ahead = gain["value"] > (gain["high"] - gain["value"]) / 2  # by a standard error
        if is_better or (is_ahead and gain["low"] > usual["high"]):
            name = setup.game.name_move(fillings[0].view, other)
            lines.append({"key": key, "line": f"{key}: {value}", "name": name, "gain": gain})
    return sorted(lines, key=lambda line: -line["gain"]["value"]), [*brief, *close]


def advise_on_position(runner: Runner, setup: Setup, told: Told, aim: Aim, worlds: int | None) -> Data:
    fillings = _fillings(told, effort := EFFORT.with_worlds(worlds))
    view = fillings[0].view
    (heats,) = value_moves(runner, setup, aim, effort, [(_decision(fillings), legal_moves(setup.game, view), None)])
    lines, courses = list[Data](), list[list[Heat]]()
    if not runner.interrupted:
        runner.progress.describe(tr("Trying what you left out"))
        lines, courses = _turning_lines(runner, told, fillings, heats, worlds)
    found = {"assumed": assumed_in(fillings), "turning_lines": lines}
    return _findings(setup, view, heats) | found | totals([heats, *courses])
