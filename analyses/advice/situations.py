"""Advice on a kind of situation, which an action and a condition define (`advise --action --when`).

A survey finds its groups of moves and how often it arises. A first round finds the best way to pick from each group,
and then the options are played out in other games.
"""

import itertools
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean

import numpy as np

from montecard.analyses.advice import branching
from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.branching import ACTION, BLOCK, CELL, IS_CHOSEN, IS_USUAL, OUTCOME, VALUE, WHICH
from montecard.analyses.advice.options import BY_MOVE, OUTSIDE, WHOLE, GroupOption, Situation, described, value_name
from montecard.analyses.advice.pairs import Pairs, best_ways, lead_sums, pair_sums, ways_within
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results.advice import (
    AdviceBase,
    FeatureAxis,
    FeatureBin,
    OptionName,
    SituationCell,
    SituationResult,
)
from montecard.analyses.stats.means import mean_of
from montecard.analyses.stats.sampling import BlockSample, play_until_precise
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.errors import refusal
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.strategies.text.vocabulary import actions_of, features_of

BATCH_BLOCKS = 512
MOST_OPTIONS = 16  # of one action
MOST_BINS = (12, 8)  # with one feature, and with two
LEAST_SHARE = 0.003  # of the situations, in one bin

FIRST_SURVEY, SURVEY_SITUATIONS, SURVEY_DECISIONS = 64, 600, 2_000_000
HALF_WIDTH = 0.0095  # of the intervals of a chance of winning, unless that would take more than MOST_DECISIONS
SCORE_BLOCKS, MOST_DECISIONS = 16_000, 16_000_000  # a score has no such scale, and gets so many blocks with a situation
PICKING_SITUATIONS, PICKING_DECISIONS = 16_000, 8_000_000
PICKING_BLOCKS_FROM = 2**40  # so that the first round shares no deal with the games that are reported

SURVEY, PICKING, MEASURING = "survey", "picking", "measuring"


@dataclass(frozen=True)
class Bins:
    """The bins of a feature along a chart's axis. The outer two include all the values beyond them."""

    feature: str
    starts: tuple[float, ...]

    def places(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts[1:], values, side="right")

    def about(self, game: Game, met: Mapping[float, int]) -> FeatureAxis:
        """The axis as JSON data. Each bin is named by the lowest and highest of the values that were `met` in it."""
        inside: list[list[float]] = [[] for _ in self.starts]
        for value, place in zip(sorted(met), self.places(np.array(sorted(met))), strict=True):
            inside[place].append(value)
        bins: list[FeatureBin] = []
        for start, values in zip(self.starts, inside, strict=True):
            low, high = (values[0], values[-1]) if values else (start, start)
            name = " to ".join(dict.fromkeys(value_name(game, self.feature, end) for end in (low, high)))
            mean = fmean(values, [met[value] for value in values]) if low < high else low
            bins.append({"name": name, "least": low, "most": high, "mean": mean})
        return {"name": self.feature, "is_named": bool(features_of(game)[self.feature].labels), "bins": bins}


def bins_for(game: Game, feature: str, counts: Mapping[float, int], most: int) -> Bins:
    """A feature's bins. Each value has its own where there is room and it is common enough; named values always do."""
    if labels := features_of(game)[feature].labels:
        return Bins(feature, tuple(sorted({*map(float, range(len(labels))), *counts})))
    values, total = sorted(counts), sum(counts.values())
    for least in (LEAST_SHARE * 1.2**step * total for step in itertools.count()):
        starts, held = [values[0]], 0
        for value in values:
            if held >= least:
                starts, held = [*starts, value], 0
            held += counts[value]
        if held < least and len(starts) > 2:
            starts.pop()
        if len(starts) <= most:
            break
    return Bins(feature, tuple(starts))


def _count(tally: Tally, kind: str, rows: np.ndarray) -> None:
    """Adds up how often each row of numbers occurs, under a key that `_counted` reads."""
    found, counts = np.unique(rows, axis=0, return_counts=True)
    for row, count in zip(found.tolist(), counts.tolist(), strict=True):
        add_to(tally, {" ".join([kind, *map(repr, row)]): [count]})


def _counted(tally: Tally, kind: str) -> dict[tuple[float, ...], int]:
    keys = (key.split(" ") for key in tally)
    return {tuple(map(float, words[1:])): tally[" ".join(words)][0] for words in keys if words[0] == kind}


def _values_met(tally: Tally, axis: int) -> dict[float, int]:
    return {value: count for (value,), count in _counted(tally, f"by{axis}").items()}


def _cell_key(places: Sequence[int]) -> str:
    return " ".join(map(str, ["cell", *places]))


@dataclass(frozen=True)
class SituationTask:
    """Plays one stage. A survey only counts; the others have sums for all situations, and for each cell."""

    setup: Setup
    situation: Situation
    aim: Aim
    stage: str = SURVEY
    options: tuple[GroupOption, ...] = ()
    bins: tuple[Bins, ...] = ()

    @property
    def key(self) -> str:
        asked = asdict(self.situation), self.aim.name, self.stage, repr(self.options), repr(self.bins)
        return digest(["advise", [self.setup.key], *asked])

    @property
    def games_per_block(self) -> int:
        return self.setup.games_per_block

    @property
    def pace(self) -> Hashable:
        return "advise", self.setup.pace, self.situation, self.aim, self.stage

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        first_block += PICKING_BLOCKS_FROM * (self.stage == PICKING)
        for first in range(first_block, first_block + max(blocks, 1), BATCH_BLOCKS):
            size = min(BATCH_BLOCKS, first_block + blocks - first)
            rows, *effort = branching.branches(self.setup, self.situation, self.aim, self.options, first, size)
            rows = rows[np.argsort(rows[:, BLOCK], kind="stable")]
            is_usual = rows[:, IS_USUAL] == 1
            usual, others, owners = rows[is_usual], rows[~is_usual], (np.cumsum(is_usual) - 1)[~is_usual]
            add_to(tally, {"met": [len(usual), len(np.unique(usual[:, BLOCK])), *effort]})
            for axis, feature in enumerate(self.situation.by):
                if np.isnan(usual[:, CELL + axis]).any():
                    raise refusal(
                        "bad_situation",
                        "{feature} differs from move to move, so it is no part of the situation. "
                        "To compare its values as options, use --split {feature}",
                        feature=feature,
                    )
                _count(tally, f"by{axis}", usual[:, [CELL + axis]])
            if self.stage == SURVEY:
                _count(tally, "move", others[:, [ACTION, VALUE, WHICH]])
                _count(tally, "group", np.unique(np.column_stack([others[:, [ACTION, VALUE]], owners]), axis=0)[:, :2])
            else:
                self._add_outcomes(tally, usual, others, owners)
        return tally

    def _add_outcomes(self, tally: Tally, usual: np.ndarray, others: np.ndarray, owners: np.ndarray) -> None:
        """Adds the options' outcomes. `owners` has, for each of the `others`, the place of its situation."""
        count, places, is_chosen = len(self.options), others[:, WHICH].astype(int), others[:, IS_CHOSEN] == 1
        outcomes, offered = np.zeros((2, len(usual), count + 1), np.int64)
        outcomes[:, count], offered[:, count], offered[owners, places] = usual[:, OUTCOME], 1, 1
        outcomes[owners, places] = np.where(is_chosen, usual[owners, OUTCOME], others[:, OUTCOME])

        def sums(inside: np.ndarray | slice) -> list[int]:
            if self.stage == PICKING:
                return lead_sums(self.options, outcomes[inside, :count], offered[inside, :count])
            return pair_sums(outcomes[inside], offered[inside], usual[inside, BLOCK])

        add_to(tally, {"chosen": np.bincount(places[is_chosen], minlength=count).tolist(), "all": sums(slice(None))})
        if self.bins:
            cells = np.column_stack([bins.places(usual[:, CELL + axis]) for axis, bins in enumerate(self.bins)])
            for cell in np.unique(cells, axis=0):
                add_to(tally, {_cell_key(cell.tolist()): sums((cells == cell).all(axis=1))})


class SituationSample(BlockSample[SituationTask]):
    """The games of one stage, and the situations that arose in them."""

    @property
    def situations(self) -> int:
        return self.tally["met"][0]

    def cells(self) -> Iterator[tuple[int, ...]]:
        """The bins of each cell in which the situation arose."""
        every = itertools.product(*(range(len(bins.starts)) for bins in self.task.bins))
        return (cell for cell in every if _cell_key(cell) in self.tally)

    def pairs(self, key: str = "all") -> Pairs:
        """The comparisons of options in one cell, or in all situations."""
        return Pairs(self.task.aim, self.blocks, self.tally[key], len(self.task.options))

    def affordable(self, blocks: float, decisions: int) -> int:
        """`blocks`, capped at a cost of `decisions`, and then scaled by the square root of the count of cells."""
        _, _, branched, outside = (total / self.blocks for total in self.tally["met"])
        cost = outside + branched * max(outside / 2 / self.task.games_per_block, 1)  # a branch is half a game
        return math.ceil(math.prod(len(bins.starts) for bins in self.task.bins) ** 0.5 * min(blocks, decisions / cost))


def _survey(runner: Runner, task: SituationTask, most_blocks: int | None) -> SituationSample:
    """Looks for the situation until it has seen enough of it, or through all the games that were asked for."""

    def blocks_needed(seen: SituationSample) -> int:
        affordable = most_blocks or SURVEY_DECISIONS * seen.blocks // max(seen.tally["met"][3], 1)
        if seen.situations >= SURVEY_SITUATIONS or seen.blocks >= (most_blocks or 0.9 * affordable):
            return 0
        return min(seen.blocks * (8 if 8 * seen.situations < SURVEY_SITUATIONS else 2), affordable)

    seen = SituationSample(task)
    play_until_precise(runner, {seen: min(FIRST_SURVEY, most_blocks or FIRST_SURVEY)}, blocks_needed)
    if runner.interrupted:
        raise KeyboardInterrupt
    return seen


def _with_few_groups(task: SituationTask, tally: Tally) -> SituationTask:
    """The task, with each action that has too many moves to list merged into one group."""
    game, splits = task.setup.game, list(task.situation.splits)
    for action, split in enumerate(splits):
        count = sum(each == action and value != OUTSIDE for each, value in _counted(tally, "group"))
        if count > MOST_OPTIONS and split == BY_MOVE:
            splits[action] = WHOLE
        elif count > MOST_OPTIONS:
            raise refusal(
                "over_limit",
                "{feature} splits {action} into {count} options, and the limit is {most_options}. Narrow them with "
                "--when, or --split them by another feature",
                feature=features_of(game).word(split),
                action=list(actions_of(game))[action],
                count=count,
                most_options=MOST_OPTIONS,
            )
    return replace(task, situation=replace(task.situation, splits=tuple(splits)))


def _options(
    runner: Runner, task: SituationTask, seen: SituationSample, mixed: set[int], most: int | None
) -> list[GroupOption]:
    """The groups that the survey saw, each with its best ways to pick. `mixed` actions had too many moves to list."""
    options, moves = list[GroupOption](), _counted(seen.tally, "move")
    for (action, value), count in sorted(_counted(seen.tally, "group").items()):
        options.append(group := GroupOption(int(action), value))
        times = {int(move): each for (*key, move), each in moves.items() if key == [action, value]}
        if sum(times.values()) > count:
            shares = {move: each / count for move, each in times.items()}
            options += ways_within(task.setup.game, group, shares, group.action in mixed)
    if all(option == option.group for option in options):
        return options
    runner.progress.describe(tr("Looking for the best move of each kind"))

    def blocks_needed(sample: SituationSample) -> int:
        blocks = sample.affordable(PICKING_SITUATIONS * seen.blocks / seen.situations, PICKING_DECISIONS)
        return min(blocks, most or blocks)

    sample = SituationSample(replace(task, stage=PICKING, options=tuple(options)))
    play_until_precise(runner, {sample: min(seen.blocks, FIRST_SURVEY)}, blocks_needed, most_extensions=1)
    if runner.interrupted:
        raise KeyboardInterrupt
    sums = [sample.tally[key] for key in ("all", *map(_cell_key, sample.cells()))]
    return best_ways(options, sums, task.aim.sign, {each.group for each in options if each.action in mixed})


def _blocks_needed(sample: SituationSample) -> int:
    """The blocks needed for the final figures, judged by the variance so far and never by which option is ahead."""
    if not (with_one := sample.tally["met"][1]):
        return 0
    wanted, pairs = SCORE_BLOCKS * sample.blocks / with_one, sample.pairs()
    if not sample.task.aim.is_score and with_one > 2:
        intervals = [each for at in pairs.ranked for each in (pairs.value(at), pairs.difference(at, pairs.ranked[0]))]
        widest = max((each.half_width for each in intervals if each.has_ends), default=0.5)
        wanted = sample.blocks * (widest / HALF_WIDTH) ** 2
    return sample.affordable(wanted, MOST_DECISIONS)


def _cell_rows(sample: SituationSample, names: list[OptionName], baseline: int) -> Iterator[SituationCell]:
    for cell in sample.cells():
        pairs = sample.pairs(_cell_key(cell))
        if not pairs.ranked:
            continue
        actions = {names[place]["action"] for place in (pairs.ranked[0], *pairs.rivals())}
        yield {
            "bins": list(cell),
            "situations": pairs.offered(pairs.usual, pairs.usual),
            "is_clear": not pairs.rivals(),
            "clear_action": actions.pop() if len(actions) == 1 else None,
            "options": [
                {
                    "name": names[place]["name"],
                    **pairs.level(place).figure(),
                    "gain": pairs.difference(place, baseline).figure(),
                    "offered": pairs.offered(place, place),
                }
                for place in pairs.ranked
            ],
        }


def _counts(heading: AdviceBase, sample: SituationSample) -> SituationResult:
    """The result without any figures, which is all there is if the situation never arose."""
    return {
        **heading,
        "subject": "situation",
        "action": sample.task.situation.action,
        "when": sample.task.situation.when,
        "games": sample.games,
        "seconds": sample.played.seconds,
        "situations": sample.situations,
        "per_game": None,
        "usual": None,
        "options": [],
        "is_clear": False,
        "by": [],
        "baseline": None,
        "cells": [],
    }


def _result(heading: AdviceBase, sample: SituationSample, mixed: set[int]) -> SituationResult:
    task, pairs, game = sample.task, sample.pairs(), sample.task.setup.game
    names = [described(task.setup.rules, task.situation, option, task.options) for option in task.options]
    usual, seats = pairs.usual, task.games_per_block * branching.advised_players(task.setup)
    result: SituationResult = {
        **_counts(heading, sample),
        "per_game": mean_of(pairs.moments(usual, usual), 1, seats).interval().within(0.0, math.inf).figure(),
        "usual": pairs.value(usual).figure(),
        "options": [
            {
                **names[place],
                **pairs.level(place).figure(),
                "behind": pairs.difference(place, pairs.ranked[0]).figure(),
                "gain": pairs.difference(place, usual).figure(),
                "possible": pairs.offered(place, place) / sample.situations,
                "chosen": sample.tally["chosen"][place] / sample.situations,
            }
            for place in pairs.ranked
        ],
        "is_clear": not pairs.rivals(),
        "where_both_offered": True,
        "shortlisted": [word for action, word in enumerate(actions_of(game)) if action in mixed],
    }
    if task.bins:
        # Cells are measured from the natural alternative, if one is always there, or else from the usual move.
        others = [place for place in range(usual) if names[place]["action"] != task.situation.action]
        baseline = next((place for place in others if pairs.offered(place, place) == sample.situations), usual)
        result["by"] = [bins.about(game, _values_met(sample.tally, axis)) for axis, bins in enumerate(task.bins)]
        result["baseline"] = None if baseline == usual else names[baseline]["name"]
        result["cells"] = list(_cell_rows(sample, names, baseline))
    return result


def advise_on_situation(
    setup: Setup, situation: Situation, runner: Runner, heading: AdviceBase, aim: Aim, games: int | None
) -> SituationResult:
    """Surveys the situation, finds the best way to pick from each group of moves, and measures those options."""
    task, game, by = SituationTask(setup, situation, aim), setup.game, situation.by
    blocks = -(-games // task.games_per_block) if games else None
    runner.progress.describe(tr("Looking for the situation"))
    seen = _survey(runner, task, blocks)
    if not seen.situations:
        return _counts(heading, seen)
    task = _with_few_groups(task, seen.tally)
    if mixed := {action for action, split in enumerate(task.situation.splits) if split != situation.splits[action]}:
        seen = _survey(runner, task, blocks)
    bins = [bins_for(game, name, _values_met(seen.tally, at), MOST_BINS[len(by) - 1]) for at, name in enumerate(by)]
    task = replace(task, bins=tuple(bins))
    sample = SituationSample(replace(task, stage=MEASURING, options=tuple(_options(runner, task, seen, mixed, blocks))))
    runner.progress.describe(tr("Playing each option out"))
    play_until_precise(runner, {sample: blocks or seen.blocks}, _blocks_needed, most_extensions=0 if blocks else 1)
    if not sample.blocks or not sample.situations:
        raise KeyboardInterrupt
    return _result(heading, sample, mixed)
