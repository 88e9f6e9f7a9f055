"""The `run` command: plays one set-up many times, for win rates, scores and metrics."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import cast

from montecard.analyses.commands import RunRequest
from montecard.analyses.experiment.by_players import by_players, setups_for
from montecard.analyses.experiment.question import digest, read_games
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.request import Question
from montecard.analyses.results.play import PlayerRow, RunFigures, RunResult, SeatRow, WinRate, WinsAndScore
from montecard.analyses.stats.blocks import WHOLE_WIN, Columns, block_rows, columns_of, is_signed
from montecard.analyses.stats.intervals import CONFIDENCE, ConfidenceInterval
from montecard.analyses.stats.means import gap_half_widths, mean_of, metric_mean, rate_of
from montecard.analyses.stats.sampling import BlockSample, sample_of
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import ODD, Moments, Tally, add_odd_blocks, add_to, moments_of
from montecard.sim.model.metrics import LEAD_METRICS
from montecard.sim.model.pace import MINUTES, TICKS_A_SECOND, read_pace
from montecard.sim.parallel.runner import Played, Runner
from montecard.sim.parsing.values import read_switch

TIMED_GAMES = 2000  # enough for a game's length to a few seconds
ODD_MINUTES = f"{MINUTES} of {ODD}"


@dataclass(frozen=True)
class RunTask:
    """Plays a set-up, and sums every column of its blocks, with the cross-products of the seats' wins."""

    setup: Setup
    leads: bool = False

    @property
    def key(self) -> str:
        return digest(["run", self.setup.key, self.leads, False])  # as in the keys of stored sums

    @property
    def games_per_block(self) -> int:
        return self.setup.games_per_block

    @property
    def pace(self) -> Hashable:
        return "run", self.setup.pace, self.leads

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        for outcomes in self.setup.batches(first_block, blocks, leads=self.leads):
            first_block += self.add(tally, outcomes, first_block)
        return tally

    def add(self, tally: Tally, outcomes: Outcomes, first_block: int) -> int:
        """Adds a batch's sums to a tally, and gives its count of blocks."""
        rows = block_rows(self.setup, outcomes, tally)
        add_to(tally, {"blocks": moments_of(rows, len(self.setup.players))})
        if self.setup.has_twins:
            add_odd_blocks(tally, rows, first_block)
        self.setup.count_firings(tally, outcomes)
        return len(rows)

    def moments(self, played: Played) -> Moments:
        return Moments(played.tally["blocks"], columns_of(self.setup).width, played.tally.get(ODD, ()))


def win_figures(win: ConfidenceInterval) -> WinRate:
    """A win rate as JSON data."""
    figure = win.figure()
    return {"win_rate": win.value, "win_low": figure["low"], "win_high": figure["high"]}


def _figures(win: ConfidenceInterval, score: ConfidenceInterval) -> WinsAndScore:
    figure = score.figure()
    return {**win_figures(win), "score": score.value, "score_low": figure["low"], "score_high": figure["high"]}


def _player(setup: Setup, moments: Moments, place: int) -> PlayerRow:
    columns, seats, group = columns_of(setup), len(setup.players), setup.groups[place]
    held = seats * len(group.members)
    most = setup.game.sides.most_wins(len(group.members), seats)
    win = rate_of(moments, columns.win(place), held * WHOLE_WIN).interval().within(0.0, most)
    if setup.games_per_block == 1 and (known := setup.game.fair_share(seats)):  # there is nothing to estimate
        win = ConfidenceInterval.exact(known)
    return {
        "name": group.player.name,
        "strategy": group.player.policy.spec,
        "handicap": group.handicap,
        "count": len(group.members),
        **_figures(win, mean_of(moments, columns.score(place), held).interval()),
    }


def _seat(columns: Columns, moments: Moments, seat: int) -> SeatRow:
    win = rate_of(moments, columns.seat_win(seat), columns.seats * WHOLE_WIN)
    score = mean_of(moments, columns.seat_score(seat), columns.seats)
    return {"seat": seat, **_figures(win.interval(), score.interval())}


def _ahead(moments: Moments, columns: list[int], scales: list[int], crossed: bool) -> list[list[int]]:
    """The index pairs whose first wins significantly more often, after correcting for multiple comparisons."""
    rates = [moments.mean(column) / scale for column, scale in zip(columns, scales, strict=True)]
    widths = gap_half_widths(moments, columns, scales, crossed)
    return [[a, b] for a, b in itertools.permutations(range(len(rates)), 2) if rates[a] - rates[b] > widths[a][b]]


def run_figures(sample: BlockSample[RunTask]) -> RunFigures:
    """The figures of a run, for at least one block."""
    setup, moments = sample.task.setup, sample.task.moments(sample.played)
    columns, seats = columns_of(setup), len(setup.players)
    names = [*setup.game.metrics, *(name for name in columns.metrics if name not in setup.game.metrics)]
    places = {name: columns.metric(name) for name in names if sample.task.leads or name not in LEAD_METRICS}
    metrics = {
        name: metric_mean(moments, place, seats, name in setup.game.rates, is_signed(sample.tally, place))
        for name, place in places.items()
    }
    intervals = {name: estimate.interval().figure() for name, estimate in metrics.items()}
    held = [seats * len(group.members) * WHOLE_WIN for group in setup.groups]
    figures: RunFigures = {
        **setup.conditions(),
        "games": sample.games,
        "blocks": sample.blocks,
        "seconds": sample.played.seconds,
        "confidence": CONFIDENCE,
        "players": [_player(setup, moments, place) for place in range(len(held))],
        "seats": [_seat(columns, moments, seat) for seat in range(seats)],
        "ahead": {
            "seats": _ahead(moments, list(map(columns.seat_win, range(seats))), [seats * WHOLE_WIN] * seats, True),
            "players": _ahead(moments, [columns.win(group) for group in range(len(held))], held, False),
        },
        "metrics": {name: estimate.value for name, estimate in metrics.items()},
        "metric_intervals": {name: [figure["low"], figure["high"]] for name, figure in intervals.items()},
        "firings": setup.firings(sample.tally, sample.games),
    }
    if setup.adapts:
        figures["trained_on_demand"] = True
    return figures


def run_result(sample: BlockSample[RunTask], games: int) -> RunResult:
    """The result of a run that was to play so many games."""
    command = sample.task.setup.run_command(sample.games)
    return {"kind": "run", **run_figures(sample), "partial": sample.games < games, "command": command}


def play_run(runner: Runner, setup: Setup, games: int) -> RunResult:
    """Plays a set-up, in as many whole blocks as make up the games."""
    return run_result(sample_of(runner, RunTask(setup), setup.blocks_for(games)), games)


@dataclass(frozen=True)
class TimedRunTask(RunTask):
    """A run that also sums its minutes. A clock slows the quickest players, so only its first games are timed, unless
    the user has given a pace."""

    @property
    def key(self) -> str:
        return digest([super().key, MINUTES])

    def __call__(self, first_block: int, blocks: int) -> Tally:
        setup, tally = self.setup, Tally()
        timed = blocks if setup.seconds else min(max(setup.blocks_for(TIMED_GAMES) - first_block, 0), blocks)
        for outcomes in setup.batches(first_block, timed, timed=True) if timed else ():
            ticks = outcomes.ticks.reshape(-1, setup.games_per_block).sum(axis=1)[:, None]
            add_to(tally, {MINUTES: moments_of(ticks)})
            if setup.has_twins:
                add_odd_blocks(tally, ticks, first_block, ODD_MINUTES)
            first_block += self.add(tally, outcomes, first_block)
        if timed < blocks or not blocks:
            add_to(tally, super().__call__(first_block, blocks - timed))
        return tally


def _timed_run(runner: Runner, setup: Setup, games: int) -> RunResult:
    """A run with its minutes, unless the game has a metric of that name itself."""
    if MINUTES in setup.game.metrics:
        return play_run(runner, setup, games)
    sample = sample_of(runner, cast(RunTask, TimedRunTask(setup)), setup.blocks_for(games))
    result, scale = run_result(sample, games), setup.games_per_block * 60 * TICKS_A_SECOND
    if MINUTES in sample.tally:
        ticks = Moments(sample.tally[MINUTES], 1, sample.tally.get(ODD_MINUTES, ()))
        minutes = mean_of(ticks, 0, scale).interval().within(0.0, math.inf)
        result["metrics"][MINUTES] = minutes.value
        result["metric_intervals"][MINUTES] = [minutes.figure()["low"], minutes.figure()["high"]]
    return result


def ask_run(request: RunRequest) -> Question:
    """Checks a run, which then plays the games that were asked for."""
    setups, count = setups_for(request, request.strategies, describes=True), read_games(request.games)
    seconds, paired_luck = read_pace(setups[0].game, request.pace), read_switch("paired_luck", request.paired_luck)
    setups = [replace(setup, seconds=seconds, paired_luck=paired_luck) for setup in setups]

    def ask(setup: Setup) -> Question:
        return Question("run", setup.identity, lambda runner: _timed_run(runner, setup, count))

    return by_players(request, setups, ask, games=count)
