"""A run: one table played many times, for win rates, scores and metrics."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass

from montecard.analyses.commands import RunRequest
from montecard.analyses.experiment.question import Data, digest, read_games
from montecard.analyses.experiment.rule_usage import count_firings, firings
from montecard.analyses.experiment.setup import Setup, set_up
from montecard.analyses.request import Question
from montecard.analyses.stats.blocks import WHOLE_WIN, block_rows, columns_of, is_signed
from montecard.analyses.stats.intervals import CONFIDENCE, ConfidenceInterval, gap_reaches, mean_of, rate_of
from montecard.analyses.stats.means import metric_mean
from montecard.sim.engine.moments import Moments, Tally, add_to, moments_of
from montecard.sim.model.metrics import LEAD_METRICS
from montecard.sim.parallel.runner import BlockRange, Played, Runner


@dataclass(frozen=True)
class RunTask:
    """The sums of all of a block's columns, with the products among the seats' wins."""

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
            add_to(tally, {"blocks": moments_of(block_rows(self.setup, outcomes, tally), len(self.setup.players))})
            count_firings(tally, self.setup, outcomes)
        return tally

    def moments(self, played: Played) -> Moments:
        return Moments(played.tally["blocks"], columns_of(self.setup).width)


def _figures(win: ConfidenceInterval, score: ConfidenceInterval) -> Data:
    return {
        **{"win_rate": win.value, "win_low": win.low, "win_high": win.high},
        **{"score": score.value, "score_low": score.low, "score_high": score.high},
    }


def _players(setup: Setup, moments: Moments) -> list[Data]:
    columns, seats, rows = columns_of(setup), len(setup.players), []
    for place, group in enumerate(setup.groups):
        held = seats * len(group.members)
        win = rate_of(moments, columns.win(place), held * WHOLE_WIN).within(0.0, 1 / len(group.members))
        if setup.games_per_block == 1:  # players who are alike win equally often: there is nothing to estimate
            win = ConfidenceInterval(1 / seats, 1 / seats, 1 / seats)
        about = {"name": group.player.name, "strategy": group.player.plan.spec, "handicap": group.handicap}
        rows.append(
            {**about, "count": len(group.members), **_figures(win, mean_of(moments, columns.score(place), held))}
        )
    return rows


def _ahead(moments: Moments, columns: list[int], scales: list[int], crossed: bool) -> list[list[int]]:
    """Each two places of which the first is shown to win more often, when all pairs are paid for."""
    rates = [moments.mean(column) / scale for column, scale in zip(columns, scales, strict=True)]
    reaches = gap_reaches(moments, columns, scales, crossed)
    return [[a, b] for a, b in itertools.permutations(range(len(rates)), 2) if rates[a] - rates[b] > reaches[a][b]]


def summarise(task: RunTask, played: Played) -> Data:
    """The figures of a run, for at least one block."""
    setup, moments = task.setup, task.moments(played)
    columns, seats, games = columns_of(setup), len(setup.players), played.blocks * setup.games_per_block
    names = [*setup.game.metrics, *(name for name in columns.metrics if name not in setup.game.metrics)]
    places = {name: columns.metric(name) for name in names if task.leads or name not in LEAD_METRICS}
    metrics = {
        name: metric_mean(moments, place, seats, name in setup.game.rates, is_signed(played.tally, place))
        for name, place in places.items()
    }
    by_seat = [
        (rate_of(moments, columns.seat_win(seat), seats * WHOLE_WIN), mean_of(moments, columns.seat_score(seat), seats))
        for seat in range(seats)
    ]
    held = [seats * len(group.members) * WHOLE_WIN for group in setup.groups]
    return {
        **setup.conditions(),
        **({"trained_on_demand": True} if setup.adapts else {}),
        "games": games,
        "blocks": played.blocks,
        "seconds": played.seconds,
        "confidence": CONFIDENCE,
        "players": _players(setup, moments),
        "seats": [{"seat": seat, **_figures(*figures)} for seat, figures in enumerate(by_seat)],
        "ahead": {
            "seats": _ahead(moments, list(map(columns.seat_win, range(seats))), [seats * WHOLE_WIN] * seats, True),
            "players": _ahead(moments, [columns.win(group) for group in range(len(held))], held, False),
        },
        "metrics": {name: estimate.value for name, estimate in metrics.items()},
        "metric_intervals": {name: [estimate.low, estimate.high] for name, estimate in metrics.items()},
        "firings": firings(played.tally, setup, games),
    }


def play_run(runner: Runner, setup: Setup, games: int) -> Data:
    task, blocks = RunTask(setup), setup.blocks_for(games)
    (played,) = runner.play([BlockRange(task, 0, blocks)])
    if not played.blocks:
        raise KeyboardInterrupt
    command = setup.run_command(played.blocks * setup.games_per_block)
    return {"kind": "run", **summarise(task, played), "partial": played.blocks < blocks, "command": command}


def ask_run(request: RunRequest) -> Question:
    """Checks a run, which then plays the games that were asked for."""
    setup = set_up(request.game, request.strategies, request.players, request.rules, request.seed, only_describes=True)
    count = read_games(request.games)
    return Question("run", setup.identity, lambda runner: play_run(runner, setup, count))
