"""The review of one seat's choices in a recorded game. Each is judged from the view that the seat had then."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.move_racing import (
    Effort,
    RacingRound,
    legal_moves,
    move_names,
    option_rows,
    totals,
    value_moves,
)
from montecard.analyses.advice.replaying import count_replayable, play_can_tell
from montecard.analyses.advice.rollouts import DecisionPoint
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import Setup
from montecard.sim.errors import refusal
from montecard.sim.model.game import Game
from montecard.sim.notation.record_reader import RecordedChoice
from montecard.sim.parallel.runner import Runner
from montecard.strategies.lookahead.determinization import MISTAKES, WINDOW

EFFORT = Effort(heats=((2, 8), (5, 3)), least=12, most=96, reach=0.039)


def real_choices(game: Game, choices: Sequence[RecordedChoice]) -> list[RecordedChoice]:
    return [choice for choice in choices if len(legal_moves(game, choice.view)) > 1]


def _judged(game: Game, choice: RecordedChoice, final: RacingRound, comparisons: int) -> Data:
    other, loss, is_mistake = final.regret(choice.move, comparisons)
    # Where the others' strategies settle what they hold, the mistakes that we grant them can make so much of a loss.
    is_within_doubt = final.task.decision.past and not final.task.aim.is_score and loss["value"] <= MISTAKES
    return {
        "number": final.task.decision.number,
        "line": choice.line.number,
        "text": choice.line.typed,
        **move_names(game, choice.view, choice.move),
        **final.value(choice.move),
        "other": game.name_move(choice.view, other),
        "other_value": final.value(other),
        "loss": loss,
        "is_mistake": is_mistake and not is_within_doubt,
        "worlds": final.determinizations(),
    }


def weighed_decisions(runner: Runner, setup: Setup, choices: Sequence[tuple[Any, int]]) -> list[DecisionPoint]:
    """For a seat's views and moves in order, forced ones too: as many of the first as have worlds that fit the play."""
    past = tuple((bytes(view), move) for view, move in choices)
    decisions = [DecisionPoint((view,), (WINDOW,)) for view, _ in past]
    if setup.game.take_back:
        return decisions
    count = count_replayable(runner, setup, choices[0][0].seat, past)
    replayed = [replace(each, past=past[:end]) for end, each in enumerate(decisions[:count], 1)]
    if (
        count < len(past)
        and any(each.plan.spec != "random" for each in setup.players[1:])
        and play_can_tell(setup.rules)
    ):
        return replayed
    return replayed + decisions[count:]


def review(
    runner: Runner, setup: Setup, every: Sequence[RecordedChoice], aim: Aim, determinizations: int | None
) -> Data:
    """`every` has all the seat's decisions, forced ones too."""
    game, weighed = setup.game, weighed_decisions(runner, setup, [(each.view, each.move) for each in every])
    real = [(choice, each) for choice, each in zip(every, weighed, strict=False) if real_choices(game, [choice])]
    if not real:
        raise refusal(
            "nothing_to_judge",
            "no move can be judged: the others' play says something about what is hidden, and {name} is too large "
            "to weigh that without a `take_back` kernel. Give its Game one, or ask about a kind of situation with "
            "--action and --when",
            name=game.name,
        )
    choices = [choice for choice, _ in real]
    decisions = [
        (replace(decision, number=number), legal_moves(game, choice.view), choice.move)
        for number, (choice, decision) in enumerate(real, 1)
    ]
    courses = value_moves(runner, setup, aim, EFFORT.with_determinizations(determinizations), decisions)
    judged = [_judged(game, choice, heats[-1], len(choices)) for choice, heats in zip(choices, courses, strict=True)]
    judged.sort(key=lambda each: -each["loss"]["value"])
    worst = judged[0]["number"] - 1
    return {
        "subject": "record",
        "seat": choices[0].view.seat,
        "situations": len(choices),
        "choices": judged,
        "options": option_rows(game, choices[worst].view, courses[worst][-1:]),
        "can_weigh": True,
        "not_judged": [each.line.number for each in real_choices(game, every[len(weighed) :])],
        **totals(courses),
    }
