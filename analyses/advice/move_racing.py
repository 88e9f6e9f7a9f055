"""Values the moves of decisions. Where there are many, the weak ones drop out early.

The finalists are then measured in fresh worlds, since the best of many looks better than it is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.pairs import shifted
from montecard.analyses.advice.rollouts import (
    COUNT,
    DETERMINIZATIONS,
    FIRST_MOVE,
    MISTAKES,
    SQUARES,
    WEIGHED,
    DecisionPoint,
    RolloutTask,
)
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.stats.intervals import CONFIDENCE, critical_value, half_widths, shared_confidence
from montecard.sim.engine.moments import Moments
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import BlockRange, Played, Runner
from montecard.strategies.text.vocabulary import actions_of

EXTENSIONS = 3
FEW_DETERMINIZATIONS, MANY_MISTAKES = 0.25, 0.5  # shares of the worlds, and of the others' moves


@dataclass(frozen=True)
class Effort:
    """Each of the `heats` is a number of blocks, and how many moves go on. The final has from `least` to `most` blocks,
    as many as bring its intervals within `reach` of a chance of winning."""

    heats: tuple[tuple[int, int], ...]
    least: int
    most: int
    reach: float

    def with_determinizations(self, worlds: int | None) -> "Effort":
        if worlds is None:
            return self
        blocks = max(-(-worlds // DETERMINIZATIONS), 2)
        heats = tuple((max(count * blocks // (2 * self.least), 2), kept) for count, kept in self.heats)
        return Effort(heats, blocks, blocks, math.inf)


@dataclass
class RacingRound:
    task: RolloutTask
    played: Played = field(default_factory=Played)

    @property
    def moments(self) -> Moments:
        return Moments(self.played.tally["blocks"], self.task.width)

    def column(self, move: int) -> int:
        return FIRST_MOVE + self.task.moves.index(move)

    def ranked(self) -> list[int]:
        return sorted(self.task.moves, key=lambda move: -self.task.aim.sign * self.moments.total(self.column(move)))

    def value(self, move: int) -> Data:
        return self.task.aim.bounded(self._mean({self.column(move): 1}))

    def difference(self, move: int, other: int) -> Data:
        if move == other:
            return {"value": 0.0, "low": 0.0, "high": 0.0}
        return self.task.aim.bounded(self._mean({self.column(move): 1, self.column(other): -1}), -1.0)

    def _mean(self, weights: dict[int, int]) -> Data:
        """By Student's t over the blocks. The room for outcomes that were never seen goes by their worlds."""
        moments, scale = self.moments, DETERMINIZATIONS * self.task.aim.scale
        value = sum(weight * moments.mean(column) for column, weight in weights.items()) / scale
        spread = sum(
            weights[one] * weights[other] * moments.covariance(one, other) for one in weights for other in weights
        )
        error, student = math.sqrt(max(spread, 0) / moments.blocks) / scale, critical_value(blocks=moments.blocks)
        reach, _ = half_widths(error, student, FEW_DETERMINIZATIONS * moments.total(COUNT), CONFIDENCE, (0.0, 0.0))
        return {"value": value, "low": value - reach, "high": value + reach}

    def regret(self, move: int, comparisons: int) -> tuple[int, Data, bool]:
        """The best other move; what it gains over this one; and whether that stands out among so many comparisons."""
        other, blocks = next(each for each in self.ranked() if each != move), self.played.blocks
        gain = self.difference(other, move) if self.task.aim.sign > 0 else self.difference(move, other)
        widening = critical_value(shared_confidence(comparisons), blocks) / critical_value(blocks=blocks)
        return other, gain, gain["value"] > widening * (gain["value"] - gain["low"])

    def reach(self) -> float:
        """Half the width of its widest interval."""
        best, *others = self.ranked()
        figures = [self.value(best), *(self.difference(move, best) for move in others)]
        return max(each["high"] - each["low"] for each in figures) / 2

    def determinizations(self) -> Data:
        """How many there were, how many independent ones would have been as good, and how well they fit the play."""
        moments, width = self.moments, self.task.width
        count, weighed = moments.total(COUNT), moments.total(width + WEIGHED)
        spread = moments.total(width + SQUARES) / count - (moments.total(FIRST_MOVE) / count) ** 2
        between = moments.covariance(FIRST_MOVE, FIRST_MOVE)
        effective = min(count * spread * DETERMINIZATIONS / between, count) if between > 0 and spread > 0 else count
        unexplained = moments.total(width + MISTAKES) / weighed if weighed else 0.0
        return {
            "count": count,
            "effective": round(effective),
            "are_few": effective < FEW_DETERMINIZATIONS * count,
            "moves_weighed": round(weighed / count),
            "unexplained": unexplained,
            "fit_badly": unexplained > MANY_MISTAKES,
        }


def legal_moves(game: Game, view: Any) -> tuple[int, ...]:
    moves = game.move_list().moves
    return tuple(moves[: game.legal_moves(view, moves)])


def move_names(game: Game, view: Any, move: int) -> Data:
    moves = game.move_list().moves
    actions = (word for word, action in actions_of(game).items() if move in list(moves[: action.moves(view, moves)]))
    return {"action": next(actions, ""), "name": game.name_move(view, move)}


def _play(runner: Runner, heats: Sequence[RacingRound], blocks: Sequence[int]) -> None:
    wanting = [(heat, stop) for heat, stop in zip(heats, blocks, strict=True) if stop > heat.played.blocks]
    parts = runner.play([BlockRange(heat.task, heat.played.blocks, stop) for heat, stop in wanting])
    for (heat, _), part in zip(wanting, parts, strict=True):
        heat.played.add(part)
    if any(heat.played.blocks < 2 for heat in heats):
        raise KeyboardInterrupt


def value_moves(
    runner: Runner,
    setup: Setup,
    aim: Aim,
    effort: Effort,
    decisions: Sequence[tuple[DecisionPoint, tuple[int, ...], int | None]],
) -> list[list[RacingRound]]:
    """For each decision, with its moves and one that must reach the final: its heats, of which the final is last."""
    tasks = [RolloutTask(setup, aim, decision, moves, 0) for decision, moves, _ in decisions]
    courses: list[list[RacingRound]] = [[] for _ in decisions]
    for stage, (blocks, kept) in enumerate(effort.heats, 1):
        heats = {
            place: RacingRound(replace(task, stage=stage)) for place, task in enumerate(tasks) if len(task.moves) > kept
        }
        _play(runner, list(heats.values()), [blocks] * len(heats))
        for place, heat in heats.items():
            ranked = sorted(heat.ranked(), key=lambda move: move != decisions[place][2])
            tasks[place] = replace(tasks[place], moves=tuple(ranked[:kept]))
            courses[place].append(heat)
    finals = [RacingRound(task) for task in tasks]
    _play(runner, finals, [effort.least] * len(finals))
    for _ in range(EXTENSIONS):
        _play(runner, finals, [_blocks_needed(final, effort) for final in finals])
    return [[*course, final] for course, final in zip(courses, finals, strict=True)]


def _blocks_needed(final: RacingRound, effort: Effort) -> int:
    if final.task.aim.is_score:
        return min(2 * effort.least, effort.most)
    excess = final.reach() / effort.reach
    return min(math.ceil(1.05 * final.played.blocks * excess**2), effort.most) if excess > 1 else 0


def option_rows(game: Game, view: Any, heats: Sequence[RacingRound]) -> list[Data]:
    """Every move, best first. One that dropped out has the best one's value, less its lag in its last heat."""
    final, rows = heats[-1], []
    best, sign = final.ranked()[0], final.task.aim.sign
    for move in heats[0].task.moves:
        last = next(heat for heat in reversed(heats) if move in heat.task.moves)
        behind = last.difference(move, best)
        value = final.value(move) if last is final else shifted(final.value(best), behind, final.task.aim)
        rows.append({**move_names(game, view, move), **value, "behind": behind, "worlds": last.moments.total(COUNT)})
    return sorted(rows, key=lambda row: (-sign * row["value"], -row["worlds"]))


def totals(courses: Sequence[Sequence[RacingRound]]) -> Data:
    heats = [heat for course in courses for heat in course]
    return {
        "games": sum(heat.played.blocks * heat.task.games_per_block for heat in heats),
        "seconds": sum(heat.played.seconds for heat in heats),
    }
