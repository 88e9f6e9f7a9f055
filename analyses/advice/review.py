"""The review of one seat's choices in a recorded game. Each is judged from the view that the seat had then."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from montecard.analyses.advice import move_racing
from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.move_racing import Effort, MoveRace, RacingRound, legal_moves
from montecard.analyses.advice.replaying import count_replayable, play_can_tell
from montecard.analyses.advice.rollouts import DecisionPoint, RolloutTask
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results.advice import AdviceBase, JudgedChoice, ReviewResult
from montecard.sim.errors import refusal
from montecard.sim.model.game import Game
from montecard.sim.notation.record_reader import RecordedChoice
from montecard.sim.parallel.runner import Runner
from montecard.strategies.lookahead.determinization import MISTAKES, WINDOW

EFFORT = Effort(rounds=((2, 8), (5, 3)), least=12, most=96, half_width=0.039)


def real_choices(game: Game, choices: Sequence[RecordedChoice]) -> list[RecordedChoice]:
    """The decisions that had more than one legal move."""
    return [choice for choice in choices if len(legal_moves(game, choice.view)) > 1]


def _judged(game: Game, choice: RecordedChoice, final: RacingRound, comparisons: int) -> JudgedChoice:
    other, loss, is_mistake = final.regret(choice.move, comparisons)
    # Where the others' strategies settle what they hold, the mistakes that we grant them can make so much of a loss.
    is_within_doubt = final.task.decision.past and not final.task.aim.is_score and loss.value <= MISTAKES
    return {
        "number": final.task.decision.number,
        "line": choice.line.number,
        "text": choice.line.typed,
        "action": move_racing.action_of(game, choice.view, choice.move),
        "name": game.name_move(choice.view, choice.move),
        **final.value(choice.move).figure(),
        "other": game.name_move(choice.view, other),
        "other_value": final.value(other).figure(),
        "loss": loss.figure(),
        "is_mistake": is_mistake and not is_within_doubt,
        "worlds": final.determinizations(),
    }


def weighed_decisions(runner: Runner, setup: Setup, choices: Sequence[tuple[Any, int]]) -> list[DecisionPoint]:
    """The first of a seat's decisions, forced ones too: as many as have determinizations that fit the play."""
    past = tuple((bytes(view), move) for view, move in choices)
    decisions = [DecisionPoint((view,), (WINDOW,)) for view, _ in past]
    if setup.game.take_back:
        return decisions
    count = count_replayable(runner, setup, choices[0][0].seat, past)
    replayed = [replace(each, past=past[:end]) for end, each in enumerate(decisions[:count], 1)]
    is_random = all(each.policy.spec == "random" for each in setup.players[1:])
    if count < len(past) and not is_random and play_can_tell(setup.rules):
        return replayed
    return replayed + decisions[count:]


def review(
    setup: Setup,
    every: Sequence[RecordedChoice],
    runner: Runner,
    heading: AdviceBase,
    aim: Aim,
    determinizations: int | None,
) -> ReviewResult:
    """Judges each real choice among `every` decision of a seat."""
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
    effort, races = EFFORT.with_determinizations(determinizations), []
    for number, (choice, decision) in enumerate(real, 1):
        task = RolloutTask(setup, aim, replace(decision, number=number), legal_moves(game, choice.view))
        races.append(MoveRace(task, effort, protected=choice.move))
    move_racing.value_moves(runner, races)
    judged = [_judged(game, choice, race.last, len(choices)) for choice, race in zip(choices, races, strict=True)]
    judged.sort(key=lambda each: -(each["loss"]["value"] or 0))
    worst = judged[0]["number"] - 1
    return {
        **heading,
        "subject": "record",
        "seat": choices[0].view.seat,
        "situations": len(choices),
        "choices": judged,
        "options": move_racing.option_rows(game, choices[worst].view, [races[worst].last]),
        "can_weigh": True,
        "not_judged": [each.line.number for each in real_choices(game, every[len(weighed) :])],
        **move_racing.spent_in(races),
    }
