"""A sweep: every combination of some settings, played on the same deals."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from montecard.analyses.commands import SweepRequest
from montecard.analyses.comparison.candidates import (
    Candidate,
    MeasureSet,
    has_rivals,
    measure_set,
    play_up_to,
    played_again,
    training_noise,
)
from montecard.analyses.comparison.contrasts import any_differ, changes, highest, switch_effects
from montecard.analyses.comparison.measures import BALANCE, QUICK_BALANCE, Measure, read_measures
from montecard.analyses.comparison.space import PLAYERS, Space, shown_values
from montecard.analyses.experiment.question import Data, digest, read_games
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.request import Question
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_switch

STEPS = 10  # in a range of fractions that gives no step

Point = tuple[dict[str, Any], list[Setup]]


@contextmanager
def _uncollected() -> Iterator[None]:
    """For making many objects that all stay: looking for garbage among them would take a quarter of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _valid_points(space: Space, skip_invalid: bool) -> tuple[list[Point], list[Data]]:
    """The points to play, and those left out. Names that the user did not type are left out without being asked."""
    points, invalid = [], []
    for values in space.grid():
        try:
            points.append((values, space.setups(values)))
        except InputError as error:
            invalid.append((values, error))
    if not points:
        raise invalid[0][1]
    implied = [each.name for each in space.settings if each.implied and not each.is_switch]
    possible = {name: {values[name] for values, _ in points} for name in implied}
    for values, reason in invalid:
        if not skip_invalid and all(values[name] in possible[name] for name in implied):
            total = len(points) + len(invalid)
            advice = tr(
                "{count:,} of {total:,} points cannot be played: --skip-invalid skips them",
                count=len(invalid),
                total=total,
            )
            raise InputError(f"{reason}\n{advice}", reason.option, reason.value, reason.nearest)
    return points, [{"values": shown_values(values), "reason": str(error)} for values, error in invalid]


def _usual_measures(space: Space, points: Sequence[Point]) -> Sequence[str]:
    if not space.settings:
        return [name for name in BALANCE if name != "skill_gap" or has_rivals(space.game)]
    if any(setups[0].games_per_block > 1 for _, setups in points):
        return ["win_rate", "score", "length", "seat_advantage"]
    return QUICK_BALANCE


def _measured_in_each(space: Space, shown: Sequence[Measure], stronger: Any, weaker: Any) -> dict[Game, MeasureSet]:
    """Games that are compared must all have each measure, though `length` may count other things in each."""
    games, names = list(space.games.values()), [measure.name for measure in shown]
    own = [read_measures(game, names, space.fewest_players) for game in games] if space.varies_game else [list(shown)]
    for place, name in enumerate(names):
        if len({measures[place].label for measures in own}) > 1:
            for measures in own:
                measures[place] = replace(measures[place], label=name)
    return {game: measure_set(game, measures, stronger, weaker) for game, measures in zip(games, own, strict=True)}


def _groups(space: Space, candidates: Sequence[Candidate]) -> dict[int, list[int]]:
    """The places of the points that are compared: those of each player count, or under 0 all, if only that varies."""
    only_players = [each.kind for each in space.settings if len(each.values) > 1] == [PLAYERS]
    groups: dict[int, list[int]] = {}
    for place, candidate in enumerate(candidates):
        groups.setdefault(0 if only_players else len(candidate.setups[0].players), []).append(place)
    return groups


def _comparisons(space: Space, candidates: Sequence[Candidate]) -> tuple[list[Data], Data]:
    """Each point's changes, and what holds for the whole sweep."""
    groups = _groups(space, candidates)
    statistics = {
        measure.name: [candidate.read(measure) for candidate in candidates]
        for measure in candidates[0].measured.measures
    }
    baselines = {place: places[0] for places in groups.values() for place in places}
    extremes = []
    for name, each in statistics.items():
        negated = [-statistic for statistic in each]
        for count, places in groups.items():
            ends = {"highest": highest(each, places), "lowest": highest(negated, places)}
            differ = any_differ(each, places, len(statistics) * len(groups))
            extremes.append({"measure": name, "players": count or None, "differ": differ, **ends})
    size = math.prod(len(each.values) for each in space.settings if each.kind != PLAYERS)
    effects = switch_effects(
        statistics,
        [candidate.label for candidate in candidates],
        {count: places for count, places in groups.items() if len(places) == size},
        [each.name for each in space.settings if each.is_switch],
    )
    differences = changes(statistics, [baselines[place] for place in range(len(candidates))])
    by_point = [{"baseline": baselines[place], "changes": each} for place, each in enumerate(differences)]
    return by_point, {"extremes": extremes, "effects": effects}


@_uncollected()
def _summary(
    space: Space, points: Sequence[Point], candidates: Sequence[Candidate], twins: dict[Candidate, Candidate]
) -> Data:
    played = [candidate for candidate in candidates if candidate.has_played]
    if not played:
        raise KeyboardInterrupt
    by_point, overall = _comparisons(space, played)
    rows = [
        {"values": shown_values(candidate.label), **candidate.runs()[0], "measures": candidate.figures(), **compared}
        for candidate, compared in zip(played, by_point, strict=True)
    ]
    return {
        "kind": "sweep",
        **space.conditions([setups[0] for _, setups in points]),
        **played[0].measured.about(),
        "games": sum(each.games for each in (*played, *twins.values())),
        "seconds": sum(each.seconds for each in (*played, *twins.values())),
        "confidence": CONFIDENCE,
        "rows": rows,
        "training_noise": {each.name: training_noise(twins, each) for each in played[0].measured.measures if twins},
        **overall,
    }


@_uncollected()
def ask_sweep(request: SweepRequest) -> Question:
    """Checks every point of a sweep, and its measures."""
    space = Space(request, STEPS)
    count, skip = read_games(request.games), read_switch("skip_invalid", request.skip_invalid)
    chosen = read_measures(space.game, request.measures, space.fewest_players)
    points, skipped = _valid_points(space, skip)
    shown = chosen or read_measures(space.game, _usual_measures(space, points), space.fewest_players)
    by_game = _measured_in_each(space, shown, request.stronger, request.weaker)
    measured = by_game[points[0][1][0].game]
    command = replace(request, **space.table, **measured.options(chosen), skip_invalid=skip, games=count).command

    def answer(runner: Runner) -> Data:
        candidates = [Candidate(values, setups, by_game[setups[0].game]) for values, setups in points]
        play_up_to(runner, candidates, count)
        twins = played_again(runner, [candidates[0], candidates[-1]] if candidates[1:] else [], count)
        summary = _summary(space, points, candidates, twins)
        return summary | {"partial": runner.interrupted, "skipped": skipped, "command": command}

    identity = {
        **points[0][1][0].identity,  # the first point stands for the rest, which may be too many to list
        "points": digest([[shown_values(values), setups[0].identity] for values, setups in points]),
        "measures": measured.identity,
    }
    return Question("sweep", identity, answer)
