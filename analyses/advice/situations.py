"""Advice on a kind of situation. A survey finds its options and how often it arises, and then they are played out."""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from montecard.analyses.advice.aims import Aim, is_clear
from montecard.analyses.advice.bins import Bins, bins_for
from montecard.analyses.advice.branching import ACTION, BLOCK, CELL, IS_USUAL, OUTCOME, VALUE, advised_players, branches
from montecard.analyses.advice.options import BY_MOVE, OUTSIDE, WHOLE, Option, Situation, option_name
from montecard.analyses.experiment.question import Data, digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.stats.intervals import mean_of
from montecard.sim.engine.moments import Moments, Tally, add_to, moments_of
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Played, Request, Runner
from montecard.strategies.text.vocabulary import actions_of, features_of

BATCH_BLOCKS = 512
MOST_OPTIONS = 16  # of one action
MOST_BINS = (12, 8)  # with one feature, and with two

FIRST_SURVEY, SURVEY_SITUATIONS, SURVEY_DECISIONS = 64, 600, 2_000_000
REACH = 0.0095  # of the intervals of a chance of winning, unless that would take more than MOST_DECISIONS
SCORE_BLOCKS, MOST_DECISIONS = 16_000, 16_000_000  # a score has no such scale, and gets so many blocks with a situation

COUNT, USUAL, FIRST_OPTION = range(3)  # a block's columns. Each option has its outcomes, then its times possible


def _count(tally: Tally, kind: str, rows: np.ndarray) -> None:
    """Adds up how often each row of numbers occurs, under a key that `_counted` reads."""
    found, counts = np.unique(rows, axis=0, return_counts=True)
    add_to(
        tally, {" ".join([kind, *map(repr, row)]): [n] for row, n in zip(found.tolist(), counts.tolist(), strict=True)}
    )


def _counted(tally: Tally, kind: str) -> dict[tuple[float, ...], int]:
    keys = (key.split(" ") for key in tally)
    return {tuple(map(float, words[1:])): tally[" ".join(words)][0] for words in keys if words[0] == kind}


def _values_met(tally: Tally, axis: int) -> dict[float, int]:
    return {value: count for (value,), count in _counted(tally, f"by{axis}").items()}


@dataclass(frozen=True)
class SituationTask:
    """With no aim it is a survey, which only counts. Otherwise it has the moments of all situations, and by cell."""

    setup: Setup
    situation: Situation
    aim: Aim | None = None
    options: tuple[Option, ...] = ()
    bins: tuple[Bins, ...] = ()

    @property
    def key(self) -> str:
        aim = self.aim and self.aim.name
        return digest(["advise", self.setup.key, asdict(self.situation), aim, repr(self.options), repr(self.bins)])

    @property
    def games_per_block(self) -> int:
        return self.setup.games_per_block

    @property
    def pace(self) -> Hashable:
        return "advise", self.setup.pace, self.situation, self.aim

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        for first in range(first_block, first_block + max(blocks, 1), BATCH_BLOCKS):
            size = min(BATCH_BLOCKS, first_block + blocks - first)
            rows, decisions = branches(self.setup, self.situation, self.aim, first, size)
            usual = rows[rows[:, IS_USUAL] == 1]
            add_to(tally, {"met": [len(usual), len(np.unique(usual[:, BLOCK])), len(rows), decisions]})
            for axis, feature in enumerate(self.situation.by):
                if np.isnan(usual[:, CELL + axis]).any():
                    raise InputError(
                        tr(
                            "{feature} differs from move to move, so it is no part of the situation. "
                            "To compare its values as options, use --split {feature}",
                            feature=feature,
                        )
                    )
                _count(tally, f"by{axis}", usual[:, [CELL + axis]])
            if self.aim:
                self._add_outcomes(tally, rows, usual)
            else:
                _count(tally, "option", rows[:, [ACTION, VALUE]])
        return tally

    def _add_outcomes(self, tally: Tally, rows: np.ndarray, usual: np.ndarray) -> None:
        """Where an option is not possible, it counts as the usual move, so that all are judged on the same cases."""
        count, owners = len(self.options), np.cumsum(rows[:, IS_USUAL] == 1) - 1
        cases = np.zeros((len(usual), FIRST_OPTION + 2 * count), np.int64)
        cases[:, COUNT], cases[:, USUAL : FIRST_OPTION + count] = 1, usual[:, [OUTCOME]]
        chosen = []
        for place, option in enumerate(self.options):
            own = (rows[:, ACTION] == option.action) & (rows[:, VALUE] == option.value)
            cases[owners[own], FIRST_OPTION + place] = rows[own, OUTCOME]
            cases[owners[own], FIRST_OPTION + count + place] = 1
            chosen.append(int(rows[own, IS_USUAL].sum()))
        add_to(tally, {"chosen": chosen, "all": _block_moments(cases, usual[:, BLOCK])})
        if self.bins:
            places = np.column_stack([bins.places(usual[:, CELL + axis]) for axis, bins in enumerate(self.bins)])
            for cell in np.unique(places, axis=0):
                inside = (places == cell).all(axis=1)
                add_to(tally, {_cell_key(cell.tolist()): _block_moments(cases[inside], usual[inside, BLOCK])})

    def moments(self, played: Played, key: str) -> Moments:
        """Blocks with no situation add nothing but their number."""
        return Moments([played.blocks, *played.tally[key][1:]], FIRST_OPTION + 2 * len(self.options))


def _cell_key(places: Sequence[int]) -> str:
    return " ".join(map(str, ["cell", *places]))


def _block_moments(cases: np.ndarray, blocks: np.ndarray) -> list[int]:
    starts = np.unique(blocks, return_index=True)[1]
    return moments_of(np.add.reduceat(cases, starts) if len(cases) else cases)


def _survey(runner: Runner, task: SituationTask, most_blocks: int | None) -> Played:
    """It looks until it has seen enough, or through all the games that were asked for."""
    seen, stop = Played(), FIRST_SURVEY
    while True:
        stop = min(stop, most_blocks or stop)
        seen.add(runner.play([Request(task, seen.blocks, stop)])[0])
        if runner.interrupted:
            raise KeyboardInterrupt
        situations, _, _, decisions = seen.tally["met"]
        affordable = most_blocks or SURVEY_DECISIONS * stop // max(decisions, 1)
        if situations >= SURVEY_SITUATIONS or stop >= (most_blocks or 0.9 * affordable):
            return seen
        stop = min(stop * (8 if 8 * situations < SURVEY_SITUATIONS else 2), affordable)


def _with_options(task: SituationTask, aim: Aim, tally: Tally) -> SituationTask:
    game, splits = task.setup.game, list(task.situation.splits)
    options = {Option(int(action), value) for action, value in _counted(tally, "option")}
    for action, split in enumerate(splits):
        own = {option for option in options if option.action == action and option.value != OUTSIDE}
        if len(own) > MOST_OPTIONS and split == BY_MOVE:
            splits[action], options = WHOLE, options - own | {Option(action, 0.0)}
        elif len(own) > MOST_OPTIONS:
            raise InputError(
                tr(
                    "{feature} splits {action} into {count} options, and the limit is {most_options}. Narrow them with "
                    "--when, or --split them by another feature",
                    feature=features_of(game).word(split),
                    action=list(actions_of(game))[action],
                    count=len(own),
                    most_options=MOST_OPTIONS,
                )
            )
    by = task.situation.by
    bins = [bins_for(game, name, _values_met(tally, axis), MOST_BINS[len(by) - 1]) for axis, name in enumerate(by)]
    situation = replace(task.situation, splits=tuple(splits))
    return SituationTask(task.setup, situation, aim, tuple(sorted(options)), tuple(bins))


def _blocks_needed(task: SituationTask, aim: Aim, played: Played) -> int:
    """By the spread so far, and never by who is ahead. A branch is half a game, on average."""
    situations, with_one, rows, decisions = (total / played.blocks for total in played.tally["met"])
    more = math.prod(len(bins.starts) for bins in task.bins) ** 0.5
    cost = decisions * (1 + (rows - situations) / 2 / task.games_per_block)
    wanted = SCORE_BLOCKS / with_one
    if not aim.is_score and with_one * played.blocks > 2:
        options = list(_option_rows(task, aim, played, [""] * len(task.options)))
        figures = [figure for option in options for figure in (option, option["behind"]) if figure["low"] is not None]
        wanted = played.blocks * (max(figure["high"] - figure["low"] for figure in figures) / 2 / REACH) ** 2
    return math.ceil(more * min(wanted, MOST_DECISIONS / cost))


def _ranked(task: SituationTask, aim: Aim, moments: Moments) -> list[int]:
    """The places of the options that were possible, best first."""
    count = len(task.options)
    possible = [place for place in range(count) if moments.total(FIRST_OPTION + count + place)]
    return sorted(possible, key=lambda place: -aim.sign * moments.total(FIRST_OPTION + place))


def _option_rows(task: SituationTask, aim: Aim, played: Played, names: list[str]) -> Iterator[Data]:
    moments, count = task.moments(played, "all"), len(task.options)
    ranked, situations = _ranked(task, aim, moments), moments.total(COUNT)
    for place in ranked:
        column, possible = FIRST_OPTION + place, FIRST_OPTION + count + place
        yield {
            "action": list(actions_of(task.setup.game))[task.options[place].action],
            "name": names[place],
            **aim.value(moments, column, COUNT),
            "behind": aim.difference(moments, column, FIRST_OPTION + ranked[0], COUNT),
            "gain": aim.difference(moments, column, USUAL, possible),
            "possible": moments.total(possible) / situations,
            "chosen": played.tally["chosen"][place] / situations,
        }


def _cell_rows(task: SituationTask, aim: Aim, played: Played, names: list[str], baseline: int) -> Iterator[Data]:
    for places in itertools.product(*(range(len(bins.starts)) for bins in task.bins)):
        if _cell_key(places) not in played.tally:
            continue
        moments = task.moments(played, _cell_key(places))
        columns = {FIRST_OPTION + place: names[place] for place in _ranked(task, aim, moments)}
        if not columns:
            continue
        best, *others = columns
        options = [
            {
                "name": name,
                **aim.value(moments, column, COUNT),
                "gain": aim.difference(moments, column, baseline, COUNT),
            }
            for column, name in columns.items()
        ]
        close = [other for other in others if not is_clear(aim.difference(moments, best, other, COUNT))]
        actions = {task.options[column - FIRST_OPTION].action for column in (best, *close)}
        yield {
            "bins": list(places),
            "situations": moments.total(COUNT),
            "is_clear": not close,
            "clear_action": list(actions_of(task.setup.game))[actions.pop()] if len(actions) == 1 else None,
            "options": options,
        }


def _findings(task: SituationTask, aim: Aim, played: Played) -> Data:
    setup, moments = task.setup, task.moments(played, "all")
    names = [option_name(setup.rules, task.situation, option) for option in task.options]
    options = list(_option_rows(task, aim, played, names))
    found = {
        "per_game": asdict(mean_of(moments, COUNT, setup.games_per_block * advised_players(setup)).within(0)),
        "usual": aim.value(moments, USUAL, COUNT),
        "options": options,
        "is_clear": all(is_clear(option["behind"]) for option in options[1:]),
    }
    if not task.bins:
        return found
    # Cells are measured from the natural alternative, if one is always there, or else from the usual move.
    asked, count = list(actions_of(setup.game)).index(task.situation.action), len(task.options)
    always = [
        place
        for place, option in enumerate(task.options)
        if option.action != asked and moments.total(FIRST_OPTION + count + place) == moments.total(COUNT)
    ]
    return found | {
        "by": [bins.about(setup.game, _values_met(played.tally, axis)) for axis, bins in enumerate(task.bins)],
        "baseline": names[always[0]] if always else None,
        "cells": list(_cell_rows(task, aim, played, names, FIRST_OPTION + always[0] if always else USUAL)),
    }


def advise_on_situation(runner: Runner, setup: Setup, situation: Situation, aim: Aim, games: int | None) -> Data:
    task, blocks = SituationTask(setup, situation), setup.blocks_for(games) if games else None
    runner.progress.describe(tr("Looking for the situation"))
    played, found = _survey(runner, task, blocks), Data()
    if played.tally["met"][0]:
        task = _with_options(task, aim, played.tally)
        runner.progress.describe(tr("Playing each option out"))
        (played,) = runner.play([Request(task, 0, blocks or played.blocks)])
        if not played.blocks or not played.tally["met"][0]:
            raise KeyboardInterrupt
        if not blocks and (needed := _blocks_needed(task, aim, played)) > played.blocks:
            played.add(runner.play([Request(task, played.blocks, needed)])[0])
        found = _findings(task, aim, played)
    return {
        "subject": "situation",
        "action": situation.action,
        "when": situation.when,
        "games": played.blocks * setup.games_per_block,
        "seconds": played.seconds,
        "situations": played.tally["met"][0],
        **{"per_game": None, "usual": None, "options": [], "is_clear": False, "by": [], "baseline": None, "cells": []},
        **found,
    }
