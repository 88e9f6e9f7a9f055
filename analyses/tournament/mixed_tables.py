"""A tournament's mixed tables, at which the entrants sit together, and the ranking that they give."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.rule_usage import count_firings
from montecard.analyses.experiment.setup import BATCH_GAMES, Setup
from montecard.analyses.play.run import win_figures
from montecard.analyses.results.play import RankGap, RankRow
from montecard.analyses.stats.blocks import WHOLE_WIN, block_rows, columns_of
from montecard.analyses.stats.intervals import LEAST_SEEN, shared_confidence
from montecard.analyses.stats.means import gap_of, mean_of, rate_of
from montecard.sim.engine.moments import Moments, Tally, add_to, moments_of

MOST_TABLES = 126
_CANDIDATES = 500

LineUp = tuple[int, ...]


def line_ups(entrants: int, players: int) -> list[LineUp]:
    """Tables as mixed as can be, at which every entrant holds as many seats: all such, unless they are too many."""
    rounds, extra = divmod(players, entrants)
    if players > 2 and math.comb(entrants, extra) > MOST_TABLES:
        tables = _balanced_selection(entrants, players)
    else:
        tables = [tuple(range(entrants)) * rounds + others for others in itertools.combinations(range(entrants), extra)]
    # A block seats every list in the same random way, so lists in one order would all share its luck in neighbours.
    rng = random.Random(0)
    return [tuple(sorted(table, key=lambda _: rng.random())) for table in tables]


def _balanced_selection(entrants: int, players: int) -> list[LineUp]:
    """A few tables, each shifted through all the entrants, picked so that any two meet about equally often."""
    rng, gaps, tables = random.Random(0), Counter[int](), list[LineUp]()

    def gaps_with(base: Sequence[int]) -> Counter[int]:
        return gaps + Counter((first - second) % entrants for first, second in itertools.permutations(base, 2))

    for _ in range(MOST_TABLES // entrants):
        candidates = [sorted(range(entrants), key=lambda _: rng.random())[:players] for _ in range(_CANDIDATES)]
        base = min(candidates, key=lambda each: sum(count**2 for count in gaps_with(each).values()))
        gaps = gaps_with(base)
        tables += [tuple((entrant + shift) % entrants for entrant in base) for shift in range(entrants)]
    return tables


@dataclass(frozen=True)
class MixedTask:
    """Plays all the tables on the same deals. A block's row has each entrant's wins, then each one's scores."""

    setups: tuple[Setup, ...]
    names: tuple[str, ...]

    @cached_property
    def key(self) -> str:
        return digest(["mixed", [setup.key for setup in self.setups], self.names])

    @cached_property
    def games_per_block(self) -> int:
        return sum(setup.games_per_block for setup in self.setups)

    @cached_property
    def pace(self) -> Hashable:
        return "mixed", tuple(setup.pace for setup in self.setups)

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        for first in range(first_block, first_block + max(blocks, 1), BATCH_GAMES):
            rows = np.zeros((min(BATCH_GAMES, first_block + blocks - first), 2 * len(self.names)), np.int64)
            for table, setup in enumerate(self.setups):
                own, columns = [], columns_of(setup)
                for outcomes in setup.batches(first, len(rows)):
                    own.append(block_rows(setup, outcomes))
                    count_firings(tally, setup, outcomes, f"{table} ")
                sums = np.vstack(own)
                for place, group in enumerate(setup.groups):
                    entrant = self.names.index(group.player.name)
                    rows[:, entrant] += sums[:, columns.win(place)]
                    rows[:, len(self.names) + entrant] += sums[:, columns.score(place)]
            add_to(tally, {"blocks": moments_of(rows, len(self.names))})
        return tally


def ranking(task: MixedTask, tally: Tally) -> tuple[list[RankRow], list[RankGap]]:
    """The entrants from the best, each with the ranks that it may hold; and the difference between every two."""
    count, players = len(task.names), len(task.setups[0].players)
    moments, held = Moments(tally["blocks"], 2 * count), players * players * len(task.setups) // count
    order = sorted(range(count), key=lambda entrant: -moments.total(entrant))
    # Where an entrant holds several seats at a table, only one of them can win.
    most = sum(task.names[0] in (each.name for each in setup.players) for setup in task.setups) * players / held
    pairs, confidence = list[RankGap](), shared_confidence(math.comb(count, 2))
    for first, second in itertools.combinations(order, 2):
        gap = gap_of(moments, first, second, held * WHOLE_WIN, confidence).interval(confidence).within(-most, most)
        pairs.append(
            {
                "first": task.names[first],
                "second": task.names[second],
                "difference": gap.value,
                "low": gap.figure()["low"],
                "high": gap.figure()["high"],
                "tie": gap.low <= 0,
            }
        )
    # One who has never won says nothing of the effective sample size, but the others do.
    sizes = [rate_of(moments, entrant, held * WHOLE_WIN).trials for entrant in order if moments.total(entrant)]
    rows, trials = list[RankRow](), min(sizes, default=0) if moments.blocks >= LEAST_SEEN else 0
    for entrant in order:
        name, win = task.names[entrant], rate_of(moments, entrant, held * WHOLE_WIN, trials)
        rows.append(
            {
                "name": name,
                "rank": 1 + sum(pair["second"] == name and not pair["tie"] for pair in pairs),
                "worst_rank": count - sum(pair["first"] == name and not pair["tie"] for pair in pairs),
                **win_figures(win.interval(shared_confidence(count)).within(0.0, most)),
                "score": mean_of(moments, count + entrant, held).value,
            }
        )
    return rows, pairs
