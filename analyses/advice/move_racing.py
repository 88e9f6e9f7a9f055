"""Values the moves of decisions by rollouts. Where there are many moves, the weak ones drop out early.

The finalists are then measured in fresh determinizations, since the best of many looks better than it is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from montecard.analyses.advice import rollouts
from montecard.analyses.advice.rollouts import DETERMINIZATIONS, FINAL_STAGE, RolloutTask
from montecard.analyses.results.advice import MoveOption, WorldsInfo
from montecard.analyses.results.shared import Spent
from montecard.analyses.stats.intervals import ConfidenceInterval, Estimate, critical_value, shared_confidence
from montecard.analyses.stats.means import standard_error
from montecard.analyses.stats.sampling import BlockSample, Goals, Race, play_until_precise, run_races
from montecard.sim.engine.moments import Moments
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.strategies.text.vocabulary import actions_of

EXTENSIONS = 3  # of a final
HORIZON_DOUBT = 0.2  # the standard error of what a lead is fitted to be worth, as a share of it
FEW_DETERMINIZATIONS, MANY_MISTAKES = 0.25, 0.5  # shares of the determinizations, and of the others' moves


@dataclass(frozen=True)
class Effort:
    """A race's size. The final has `least` to `most` blocks: enough for a win rate's interval of `half_width`."""

    rounds: tuple[tuple[int, int], ...]  # each one's blocks, and how many moves go on
    least: int
    most: int
    half_width: float

    def with_determinizations(self, count: int | None) -> "Effort":
        """This effort, rescaled so that the final has about `count` determinizations. None changes nothing."""
        if count is None:
            return self
        final = max(-(-count // DETERMINIZATIONS), 2)
        rounds = tuple((max(blocks * final // (2 * self.least), 2), kept) for blocks, kept in self.rounds)
        return Effort(rounds, final, final, math.inf)


class Regret(NamedTuple):
    """The best move other than a given one, its gain over that one, and whether the gain is significant."""

    move: int
    gain: ConfidenceInterval
    is_clear: bool


class RacingRound(BlockSample[RolloutTask]):
    """The rollouts of some moves, all in the same determinizations."""

    @property
    def moments(self) -> Moments:
        return Moments(self.tally["blocks"], self.task.width)

    def _column(self, move: int) -> int:
        return rollouts.FIRST_MOVE + self.task.moves.index(move)

    def ranked(self) -> list[int]:
        """The moves, best first."""
        return sorted(self.task.moves, key=lambda move: -self.task.aim.sign * self.moments.total(self._column(move)))

    def value(self, move: int) -> ConfidenceInterval:
        """The mean outcome of a move."""
        moments, column = self.moments, self._column(move)
        doubt = self.task.horizon.error if self.task.horizon else 0.0
        return self._interval(moments.mean(column), standard_error(moments, column), 0.0, doubt)

    def difference(self, move: int, other: int) -> ConfidenceInterval:
        """One move's mean outcome less another's."""
        if move == other:
            return ConfidenceInterval.exact(0.0)
        moments, own, its = self.moments, self._column(move), self._column(other)
        gap = moments.mean(own) - moments.mean(its)
        doubt = HORIZON_DOUBT * abs(gap) / (DETERMINIZATIONS * self.task.aim.scale) if self.task.horizon else 0.0
        return self._interval(gap, standard_error(moments, own, its, 1), -1.0, doubt)

    def _interval(self, mean: float, error: float, least: float, doubt: float) -> ConfidenceInterval:
        """A mean's interval. Blocks give its error, and determinizations its allowance for unseen outcomes.

        `doubt` is the standard error that a horizon adds.
        """
        scale, trials = (
            DETERMINIZATIONS * self.task.aim.scale,
            FEW_DETERMINIZATIONS * self.moments.total(rollouts.COUNT),
        )
        interval = Estimate(mean / scale, error / scale, self.blocks, trials=trials, spread=doubt).interval()
        return interval if self.task.aim.is_score else interval.within(least, 1.0)

    def regret(self, move: int, comparisons: int) -> Regret:
        """What `move` loses against the best other move. Significance is corrected for `comparisons` tests."""
        other = next(each for each in self.ranked() if each != move)
        gain = self.difference(other, move) if self.task.aim.sign > 0 else self.difference(move, other)
        widening = critical_value(shared_confidence(comparisons), self.blocks) / critical_value(blocks=self.blocks)
        return Regret(other, gain, gain.value > widening * (gain.value - gain.low))

    def blocks_needed(self, effort: Effort) -> int:
        """The blocks needed for a final's widest interval to be narrow enough; a fixed count for a score."""
        if self.task.aim.is_score:
            return min(2 * effort.least, effort.most)
        best, *others = self.ranked()
        # More rollouts would do little for a value that rests on a horizon's fit.
        intervals = [self.difference(move, best) for move in others] + [self.value(best)] * (not self.task.horizon)
        excess = max(each.half_width for each in intervals) / effort.half_width
        return math.ceil(min(1.05 * self.blocks * excess**2, effort.most)) if excess > 1 else 0

    def determinizations(self) -> WorldsInfo:
        """The count of determinizations, their effective sample size, and how well they fit the play so far."""
        moments, width = self.moments, self.task.width
        count, weighed = moments.total(rollouts.COUNT), moments.total(width + rollouts.WEIGHED)
        spread = moments.total(width + rollouts.SQUARES) / count - (moments.total(rollouts.FIRST_MOVE) / count) ** 2
        between = moments.covariance(rollouts.FIRST_MOVE, rollouts.FIRST_MOVE)
        effective = min(count * spread * DETERMINIZATIONS / between, count) if between > 0 and spread > 0 else count
        unexplained = moments.total(width + rollouts.MISTAKES) / weighed if weighed else 0.0
        return {
            "count": count,
            "effective": round(effective),
            "are_few": effective < FEW_DETERMINIZATIONS * count,
            "moves_weighed": round(weighed / count),
            "unexplained": unexplained,
            "fit_badly": unexplained > MANY_MISTAKES,
        }


class MoveRace(Race[int]):
    """A race among one decision's moves. A set number survive each round, always including a `protected` move."""

    def __init__(self, task: RolloutTask, effort: Effort, protected: int | None = None) -> None:
        super().__init__(task.moves, len(effort.rounds))
        self.task, self.effort, self.protected = task, effort, protected
        self.history: list[RacingRound] = []

    @property
    def last(self) -> RacingRound:
        """The latest round, which in the end is the final."""
        return self.history[-1]

    def new_round(self, stage: int) -> RacingRound:
        """Opens a round among the moves that are left."""
        self.history.append(RacingRound(replace(self.task, moves=tuple(self.standing), stage=stage)))
        return self.last

    def goals(self, number: int) -> Goals:
        blocks, kept = self.effort.rounds[number]
        return {self.new_round(number + 1): blocks} if len(self.standing) > kept else {}

    def survivors(self, number: int) -> list[int]:
        _, kept = self.effort.rounds[number]
        if len(self.standing) <= kept or not self.last.blocks:
            return self.standing
        return sorted(self.last.ranked(), key=lambda move: move != self.protected)[:kept]


def value_moves(runner: Runner, races: Sequence[MoveRace]) -> None:
    """Runs the races side by side, and then their finals."""
    run_races(runner, races)
    efforts = {race.new_round(FINAL_STAGE): race.effort for race in races}
    goals = {final: effort.least for final, effort in efforts.items()}
    play_until_precise(runner, goals, lambda final: final.blocks_needed(efforts[final]), EXTENSIONS)
    if any(final.blocks < 2 for final in goals):
        raise KeyboardInterrupt


def legal_moves(game: Game, view: Any) -> tuple[int, ...]:
    """The legal moves in a view."""
    moves = game.move_list().moves
    return tuple(moves[: game.legal_moves(view, moves)])


def action_of(game: Game, view: Any, move: int) -> str:
    """The word for the action that a move belongs to, if any."""
    moves = game.move_list().moves
    actions = (word for word, action in actions_of(game).items() if move in list(moves[: action.moves(view, moves)]))
    return next(actions, "")


def option_rows(game: Game, view: Any, rounds: Sequence[RacingRound]) -> list[MoveOption]:
    """A row for every move, best first. An eliminated move gets the best one's value less its lag in its last round."""
    final, rows = rounds[-1], list[tuple[float, MoveOption]]()
    best, aim = final.ranked()[0], final.task.aim
    for move in rounds[0].task.moves:
        last = next(each for each in reversed(rounds) if move in each.task.moves)
        behind = last.difference(move, best)
        value = final.value(move) if last is final else aim.shifted(final.value(best), behind)
        row: MoveOption = {
            "action": action_of(game, view, move),
            "name": game.name_move(view, move),
            **value.figure(),
            "behind": behind.figure(),
            "worlds": last.moments.total(rollouts.COUNT),
        }
        if game.tell_move:
            row["told"] = game.tell_move(view, move)
        rows.append((aim.sign * value.value, row))
    return [row for _, row in sorted(rows, key=lambda each: (-each[0], -each[1]["worlds"]))]


def spent_in(races: Sequence[MoveRace]) -> Spent:
    """The games and the time that some races took."""
    rounds = [each for race in races for each in race.history]
    return {"games": sum(each.games for each in rounds), "seconds": sum(each.played.seconds for each in rounds)}
