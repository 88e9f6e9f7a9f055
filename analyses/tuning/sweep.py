"""The `sweep` command: plays every combination of some settings on the same deals, and compares them in pairs.

Each kind of comparison is one family, whose intervals hold all at once. Win rates at different player counts are
compared as multiples of the fair share.
"""

import gc
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from montecard.analyses.commands import SweepRequest
from montecard.analyses.comparison.candidates import (
    Candidate,
    MeasureSet,
    do_nothing_row,
    has_rivals,
    play_up_to,
    spent_on,
    training_noise,
)
from montecard.analyses.comparison.measures import BALANCE, QUICK_BALANCE, Measure, read_measures
from montecard.analyses.comparison.space import PLAYERS, RULE, Space, SpacePoint, shown_values
from montecard.analyses.experiment.question import digest, read_games
from montecard.analyses.play.run import run_figures
from montecard.analyses.request import Question
from montecard.analyses.results.shared import Figure, Values
from montecard.analyses.results.tuning import DoNothing, Extremes, SkippedPoint, SweepResult, SweepRow, SwitchEffect
from montecard.analyses.stats.intervals import CONFIDENCE, Estimate, average, shared_confidence
from montecard.sim.errors import InputError
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.rules import Rules, settle_rules
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_switch

Estimates = Mapping[str, Sequence[Estimate]]  # by measure, then by point

STEPS = 10  # in a range of fractions that gives no step


def changes(estimates: Estimates, baselines: Sequence[int]) -> list[dict[str, Figure]]:
    """Each point's difference from its baseline, whose place is given, in each measure."""
    confidence = shared_confidence(len(estimates) * sum(place != base for place, base in enumerate(baselines)))
    return [
        {
            name: (each[place] - each[base].at_share(each[place].fair_share)).interval(confidence).figure()
            for name, each in estimates.items()
            if place != base
        }
        for place, base in enumerate(baselines)
    ]


def _comparable(estimates: Sequence[Estimate], places: Sequence[int]) -> dict[int, Estimate]:
    """The estimates that have a value, by their places, all at the first one's player count."""
    fair_share = estimates[places[0]].fair_share
    return {at: estimates[at].at_share(fair_share) for at in places if not math.isnan(estimates[at].value)}


def highest(estimates: Sequence[Estimate], places: Sequence[int]) -> list[int]:
    """The index of the highest estimate, then the indices of all that may truly be the highest."""
    found = _comparable(estimates, places)
    known = sorted(found, key=lambda at: -found[at].value)
    confidence = shared_confidence(len(known) - 1)
    return [at for at in known if at == known[0] or (found[known[0]] - found[at]).bounds(confidence)[0] <= 0]


def any_differ(estimates: Sequence[Estimate], places: Sequence[int], families: int) -> bool:
    """Whether two of the points differ significantly, after correcting for all pairs and for `families` of tests."""
    known = sorted(_comparable(estimates, places).values(), key=lambda each: each.value)
    confidence = shared_confidence(math.comb(len(known), 2) * families)
    pairs = itertools.chain(((known[-1], low) for low in known[:-1]), ((high, known[0]) for high in known[1:-1]))
    return any((high - low).bounds(confidence)[0] > 0 for high, low in pairs)


def switch_effects(
    estimates: Estimates,
    points: Sequence[Values],
    groups: Mapping[int, Sequence[int]],
    switches: Sequence[str],
) -> list[SwitchEffect]:
    """Each switch's main effect and each pair's interaction, within each group of points, which is a full grid.

    A main effect is the mean with the switch on less that with it off. An interaction is how much more one switch does
    when the other is on than when it is off.
    """
    terms = [*itertools.combinations(switches, 1), *itertools.combinations(switches, 2)]
    confidence, rows = shared_confidence(len(terms) * len(estimates) * len(groups)), list[SwitchEffect]()
    for (count, places), term in itertools.product(groups.items(), terms):
        cells: dict[tuple[bool, ...], list[int]] = {}
        for place in places:
            cells.setdefault(tuple(points[place][name] for name in term), []).append(place)
        for name, each in estimates.items():
            mean = {cell: average([each[place] for place in members]) for cell, members in cells.items()}
            if len(term) == 1:
                effect = mean[True,] - mean[False,]
            else:
                effect = (mean[True, True] - mean[False, True]) - (mean[True, False] - mean[False, False])
            other, figure = term[1] if term[1:] else "", effect.interval(confidence).figure()
            rows.append({"players": count, "measure": name, "switch": term[0], "with": other, **figure})
    return rows


@contextmanager
def _uncollected() -> Iterator[None]:
    """Pauses garbage collection, which would take a quarter of the time while many lasting objects are made."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _valid_points(space: Space, skip_invalid: bool) -> tuple[list[SpacePoint], list[SkippedPoint]]:
    """The points to play, and those skipped. Implied values that never work are skipped without --skip-invalid."""
    points, invalid = space.points(space.grid())
    implied = [each.name for each in space.settings if each.implied and not each.is_switch]
    possible = {name: {values[name] for values, _ in points} for name in implied}
    for point in invalid:
        if not skip_invalid and all(point.values[name] in possible[name] for name in implied):
            advice = msg("{count:,} of {total:,} points cannot be played: --skip-invalid skips them")
            raise point.refusal(tr(advice, count=len(invalid), total=len(points) + len(invalid)))
    return points, [point.about() for point in invalid]


def _usual_measures(space: Space, points: Sequence[SpacePoint]) -> Sequence[str]:
    if space.game.is_cooperative:
        return ["win_rate", "score", "length"]
    if not space.settings:
        needs_no_training = has_rivals(space.game) or points[0].setups[0].adapts
        return [name for name in BALANCE if name != "skill_gap" or needs_no_training]
    if any(setups[0].games_per_block > 1 for _, setups in points):
        return ["win_rate", "score", "length", "seat_advantage"]
    return QUICK_BALANCE


def _measured_in_each(space: Space, shown: Sequence[Measure], stronger: Any, weaker: Any) -> dict[Game, MeasureSet]:
    """The measures for each game that is compared. All must have each one, though `length` may count other things."""
    games, names = list(space.games.values()), [measure.typed for measure in shown]
    own = [read_measures(game, names, space.fewest_players) for game in games] if space.varies_game else [list(shown)]
    for place in range(len(names)):
        if len({measures[place].label for measures in own}) > 1:
            for measures in own:
                measures[place] = replace(measures[place], label=measures[place].name)
    return {game: MeasureSet.read(game, measures, stronger, weaker) for game, measures in zip(games, own, strict=True)}


def _groups(space: Space, candidates: Sequence[Candidate]) -> dict[int, list[int]]:
    """The indices of the points to compare, by player count; or all under the key 0, if only that count varies."""
    only_players = [each.kind for each in space.settings if len(each.values) > 1] == [PLAYERS]
    groups: dict[int, list[int]] = {}
    for place, candidate in enumerate(candidates):
        groups.setdefault(0 if only_players else len(candidate.setups[0].players), []).append(place)
    return groups


def _is_usual(space: Space, rules: Rules) -> bool:
    """Whether only rules are varied, and a point has the values that they would have had anyway."""
    varied = {each.name for each in space.searched}
    if not varied or any(each.kind != RULE for each in space.searched):
        return False
    try:
        usual = settle_rules(
            rules.game, rules.players, {name: rules.given[name] for name in rules.given.keys() - varied}
        )
    except InputError:
        return False
    return usual.values == rules.values


def _rows(
    space: Space, candidates: Sequence[Candidate], estimates: Estimates, groups: dict[int, list[int]]
) -> list[SweepRow]:
    """Each point's figures, and its changes from the first of its group."""
    firsts = {place: places[0] for places in groups.values() for place in places}
    baselines = [firsts[place] for place in range(len(candidates))]
    return [
        {
            "values": shown_values(candidate.label),
            "is_usual": _is_usual(space, candidate.setups[0].rules),
            **run_figures(candidate.own[0]),
            "measures": candidate.figures(),
            "baseline": baseline,
            "changes": changed,
        }
        for candidate, baseline, changed in zip(candidates, baselines, changes(estimates, baselines), strict=True)
    ]


def _extremes(estimates: Estimates, groups: dict[int, list[int]]) -> Iterator[Extremes]:
    for name, each in estimates.items():
        negated = [-estimate for estimate in each]
        for count, places in groups.items():
            yield {
                "measure": name,
                "players": count or None,
                "differ": any_differ(each, places, len(estimates) * len(groups)),
                "highest": highest(each, places),
                "lowest": highest(negated, places),
            }


def _do_nothing_rows(idle: Sequence[Candidate], played: Sequence[Candidate], estimates: Estimates) -> list[DoNothing]:
    """For each player count, what doing nothing gives, and how far the highest point of each measure lies above it."""
    rows, confidence = [], shared_confidence(len(played))
    for candidate in idle:
        count = len(candidate.setups[0].players)
        places = [place for place, each in enumerate(played) if len(each.setups[0].players) == count]
        if candidate.has_played and places:
            best = {name: each[top[0]] for name, each in estimates.items() if (top := highest(each, places))}
            rows.append(do_nothing_row(candidate, best, confidence))
    return rows


@_uncollected()
def ask_sweep(request: SweepRequest) -> Question:
    """Checks every point of a sweep, and its measures."""
    space = Space(request, STEPS)
    games, skip = read_games(request.games), read_switch("skip_invalid", request.skip_invalid)
    chosen = read_measures(space.game, request.measures, space.fewest_players)
    points, skipped = _valid_points(space, skip)
    shown = chosen or read_measures(space.game, _usual_measures(space, points), space.fewest_players)
    by_game = _measured_in_each(space, shown, request.stronger, request.weaker)
    first = points[0].setups[0]
    measured = by_game[first.game]
    command = replace(request, **space.table, **measured.options(chosen), skip_invalid=skip, games=games).command

    def answer(runner: Runner) -> SweepResult:
        candidates = [Candidate(values, setups, by_game[setups[0].game]) for values, setups in points]
        one_of_each_count = {len(setups[0].players): values for values, setups in points}.values()
        idle = [Candidate(None, setups, measured) for setups in map(space.doing_nothing, one_of_each_count) if setups]
        play_up_to(runner, [*candidates, *idle], games)
        if not (played := [candidate for candidate in candidates if candidate.has_played]):
            raise KeyboardInterrupt
        with _uncollected():
            estimates = {measure.name: [each.estimate(measure) for each in played] for measure in measured.measures}
            groups, size = _groups(space, played), math.prod(len(each.values) for each in space.searched)
            ends = [each for each in (played[0], played[-1]) if played[1:] and each.setups[0].has_twins]
            full_grids = {count: places for count, places in groups.items() if len(places) == size}
            switches = [each.name for each in space.settings if each.is_switch]
            return {
                "kind": "sweep",
                **space.conditions([setups[0] for _, setups in points]),
                **measured.about(),
                **spent_on([*played, *idle]),
                "confidence": CONFIDENCE,
                "rows": _rows(space, played, estimates, groups),
                "training_noise": {each.name: training_noise(ends, each) for each in measured.measures if ends},
                "extremes": list(_extremes(estimates, groups)),
                "do_nothing": _do_nothing_rows(idle, played, estimates),
                "effects": switch_effects(estimates, [each.label for each in played], full_grids, switches),
                "partial": runner.interrupted,
                "skipped": skipped,
                "command": command,
            }

    identity = {
        **first.identity,  # the first point stands for the rest, which may be too many to list
        "points": digest([[shown_values(values), setups[0].identity] for values, setups in points]),
        "measures": measured.identity,
    }
    return Question("sweep", identity, answer)
