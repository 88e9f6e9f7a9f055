"""Advice on single decisions: a typed position, or each of one seat's choices in a recorded game.

A position's moves are averaged over what it leaves out, and the missing lines that would change the choice are named.
A recorded choice is judged from the view that the seat had then.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from montecard.analyses.advice import move_racing
from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.horizon import with_horizons
from montecard.analyses.advice.move_racing import Effort, MoveRace, RacingRound, legal_moves
from montecard.analyses.advice.replaying import count_replayable, play_can_tell
from montecard.analyses.advice.rollouts import FILLINGS_A_BLOCK, DecisionPoint, RolloutTask
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results import advice
from montecard.analyses.results.advice import AdviceBase, PositionResult, ReviewResult, TurningLine
from montecard.analyses.results.shared import Spent
from montecard.sim.errors import InputError, refusal
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.notation.files import Filling, Told, assumed_in, missing_lines
from montecard.sim.notation.record_reader import RecordedChoice
from montecard.sim.parallel.runner import Runner
from montecard.strategies.lookahead.chains import MISTAKES, WINDOW

EFFORT = Effort(rounds=((10, 14), (20, 5)), least=48, most=320, half_width=0.0195)
# For a line that is missing: the first look at it, and the second. A third has the whole EFFORT.
BRIEF, CLOSER = Effort(((3, 3),), 16, 16, 1.0), Effort((), 48, 48, 1.0)
MOST_ASSUMPTIONS = 6  # that go on from a round

REVIEW_EFFORT = Effort(rounds=((2, 8), (5, 3)), least=12, most=96, half_width=0.039)


def _decision(fillings: Sequence[Filling], number: int = 0) -> DecisionPoint:
    views, windows = tuple(bytes(each.view) for each in fillings), tuple(each.moves_told for each in fillings)
    return DecisionPoint(views, windows, number)


class PositionFindings(Spent):
    """The part of a position's result that a hint in play also has."""

    subject: Literal["position"]
    seat: int
    situations: int
    options: list[advice.MoveOption]
    is_clear: bool
    worlds: advice.WorldsInfo


def _findings(view: Any, race: MoveRace) -> PositionFindings:
    options = move_racing.option_rows(race.task.setup.game, view, race.history)
    lags = [option["behind"] for option in options[1:]]
    return {
        "subject": "position",
        "seat": view.seat,
        "situations": 1,
        "options": options,
        "is_clear": all((lag["low"] or 0) > 0 or (lag["high"] or 0) < 0 for lag in lags),
        "worlds": race.last.determinizations(),
        **move_racing.spent_in([race]),
    }


def advise_on_decision(runner: Runner, setup: Setup, view: Any, decision: DecisionPoint, aim: Aim) -> PositionFindings:
    """Values the moves of a view that leaves nothing out."""
    race = MoveRace(RolloutTask(setup, aim, decision, legal_moves(setup.game, view)), EFFORT)
    move_racing.value_moves(runner, [race])
    return _findings(view, race)


def _fillings(told: Told, effort: Effort) -> list[Filling]:
    """Random completions of a position, enough for no two blocks to share one, so intervals allow for the guessing."""
    return told.fillings(min(effort.most, EFFORT.most) * FILLINGS_A_BLOCK)


class Assumption(NamedTuple):
    """The position with a missing line added, and the moves that are still tried in it."""

    key: str
    value: str
    moves: tuple[int, ...]


def _fitting(setup: Setup, told: Told, assumption: Assumption, effort: Effort, legal: set[int]) -> list[Filling]:
    """The position's completions with the assumed line added; none if the line conflicts or changes the legal moves."""
    with suppress(InputError):
        found = _fillings(told.with_line(assumption.key, assumption.value), effort)
        return found if set(legal_moves(setup.game, found[0].view)) == legal else []
    return []


def _turning_lines(
    runner: Runner, told: Told, fillings: Sequence[Filling], main: MoveRace, determinizations: int | None
) -> tuple[list[TurningLine], list[MoveRace]]:
    """The missing lines with which another move comes ahead of the best one, and the races that were run for them.

    Each look has fresh determinizations. The lines that come nearest go on to the next.
    """
    setup, aim, best, played = main.task.setup, main.task.aim, main.last.ranked()[0], list[MoveRace]()
    moves = main.history[min(1, len(main.history) - 1)].task.moves
    assumptions = [Assumption(key, value, moves) for key, value in missing_lines(fillings) if len(moves) > 1]
    for look, share in ((BRIEF, 8), (CLOSER, 4), (EFFORT, 1)):
        effort, races = look.with_determinizations(determinizations and determinizations // share), {}
        for each in assumptions:
            if found := _fitting(setup, told, each, effort, set(main.task.moves)):
                task = RolloutTask(setup, aim, _decision(found, len(played) + 1), each.moves)
                races[each] = MoveRace(task, effort, best)
                played.append(races[each])
        move_racing.value_moves(runner, list(races.values()))
        regrets = {each: race.last.regret(best, len(races)) for each, race in races.items()}
        gains = {each: regret.gain for each, regret in regrets.items()}
        near = sorted((each for each in gains if gains[each].high > 0), key=lambda each: -gains[each].value)
        if look is BRIEF:
            assumptions = [each._replace(moves=races[each].last.task.moves) for each in near[:MOST_ASSUMPTIONS]]
        else:  # one value of each key, unless it is a standard error short
            by_key = {each.key: each for each in reversed(near) if gains[each].value + gains[each].high > 0}
            near = list(by_key.values())
            assumptions = [each._replace(moves=(best, regrets[each].move)) for each in near[:MOST_ASSUMPTIONS]]
    lines: list[TurningLine] = []
    for each, (other, gain, is_clear) in sorted(regrets.items(), key=lambda pair: -pair[1].gain.value):
        is_ahead = gain.value > (gain.high - gain.value) / 2  # by a standard error
        if is_clear or (is_ahead and gain.low > main.last.regret(best, 1).gain.high):
            name = setup.game.name_move(fillings[0].view, other)
            lines.append({"key": each.key, "line": f"{each.key}: {each.value}", "name": name, "gain": gain.figure()})
    return lines, played


def advise_on_position(
    setup: Setup, told: Told, runner: Runner, heading: AdviceBase, aim: Aim, determinizations: int | None
) -> PositionResult:
    """Values the moves of a typed position, and then tries the lines that it left out."""
    fillings = _fillings(told, effort := EFFORT.with_determinizations(determinizations))
    view = fillings[0].view
    race = MoveRace(RolloutTask(setup, aim, _decision(fillings), legal_moves(setup.game, view)), effort)
    move_racing.value_moves(runner, [race])
    lines, further = list[TurningLine](), list[MoveRace]()
    if not runner.interrupted:
        runner.progress.describe(tr("Trying what you left out"))
        lines, further = _turning_lines(runner, told, fillings, race, determinizations)
    return {
        **heading,
        **_findings(view, race),
        "assumed": assumed_in(fillings),
        "turning_lines": lines,
        **move_racing.spent_in([race, *further]),
    }


def real_choices(game: Game, choices: Sequence[RecordedChoice]) -> list[RecordedChoice]:
    """The decisions that had more than one legal move."""
    return [choice for choice in choices if len(legal_moves(game, choice.view)) > 1]


def _judged(game: Game, choice: RecordedChoice, final: RacingRound, comparisons: int) -> advice.JudgedChoice:
    other, loss, is_mistake = final.regret(choice.move, comparisons)
    # Where the others' strategies settle what they hold, the mistakes that we grant them can make so much of a loss.
    is_within_doubt = final.task.decision.past and not final.task.aim.is_score and loss.value <= MISTAKES
    judged: advice.JudgedChoice = {
        "number": final.task.decision.number,
        "line": choice.line.number,
        "text": choice.line.typed,
        "action": move_racing.action_of(game, choice.view, choice.move),
        "name": game.name_move(choice.view, choice.move),
        **final.value(choice.move).figure(),
        "other": game.name_move(choice.view, other),
        "other_value": final.value(other).figure(),
        "loss": loss.figure(),
        "is_mistake": is_mistake and not is_within_doubt and not final.task.horizon,
        "horizon": final.task.horizon.decisions if final.task.horizon else None,
        "worlds": final.determinizations(),
    }
    if game.tell_move:
        judged["told"], judged["other_told"] = (game.tell_move(choice.view, each) for each in (choice.move, other))
    return judged


def weighed_decisions(runner: Runner, setup: Setup, choices: Sequence[tuple[Any, int]]) -> list[DecisionPoint]:
    """A seat's decisions, forced ones too, from the first for as long as determinizations can fit the play so far."""
    past = tuple((bytes(view), move) for view, move in choices)
    decisions = [DecisionPoint((view,), (WINDOW,)) for view, _ in past]
    if setup.game.take_back or setup.game.zoning:
        return decisions
    count = count_replayable(runner, setup, choices[0][0].seat, past)
    replayed = [replace(each, past=past[:end]) for end, each in enumerate(decisions[:count], 1)]
    is_random = all(each.policy.spec == "random" for each in setup.players[1:])
    if count < len(past) and not is_random and play_can_tell(setup.rules):
        return replayed
    return replayed + decisions[count:]


def _races(
    runner: Runner, tasks: Sequence[RolloutTask], moves: Sequence[int], effort: Effort
) -> tuple[list[MoveRace], Spent]:
    """The finished race of each choice, and all that they took. One that lost much at a horizon is run to the end."""
    cut, surveys = with_horizons(runner, tasks, moves)
    races = [MoveRace(task, effort, protected=move) for task, move in zip(cut, moves, strict=True)]
    move_racing.value_moves(runner, races)
    again = {
        place: MoveRace(tasks[place], effort, protected=moves[place])
        for place, race in enumerate(races)
        if race.task.horizon and race.last.regret(moves[place], 1).gain.value > REVIEW_EFFORT.half_width
    }
    if again:
        move_racing.value_moves(runner, list(again.values()))
    spent = move_racing.spent_in([*races, *again.values()])
    spent["games"] += sum(each.games for each in surveys)
    spent["seconds"] += sum(each.played.seconds for each in surveys)
    return [again.get(place, race) for place, race in enumerate(races)], spent


def review(
    setup: Setup, every: Sequence[RecordedChoice], runner: Runner, heading: AdviceBase, aim: Aim, size: int | None
) -> ReviewResult:
    """Judges each real choice among `every` decision of a seat, in `size` determinizations if that is given."""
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
    tasks = [
        RolloutTask(setup, aim, replace(decision, number=number), legal_moves(game, choice.view))
        for number, (choice, decision) in enumerate(real, 1)
    ]
    races, spent = _races(runner, tasks, [choice.move for choice in choices], REVIEW_EFFORT.with_determinizations(size))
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
        **spent,
    }
