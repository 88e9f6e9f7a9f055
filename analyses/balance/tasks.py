"""The games that tell what the deal is worth, how many decisions matter, and which moves are used."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from montecard.analyses.results.balance import DecisionFigures, Usage
from montecard.analyses.stats.intervals import Estimate
from montecard.analyses.worth import probing
from montecard.analyses.worth.probing import named_moves, probe_games
from montecard.analyses.worth.totals import Sums, Totals, TotalsTask
from montecard.sim.model.pace import pace_of
from montecard.sim.model.parts import action_names

ROLLOUTS = 6  # for each game
MINUTE_MARKS = np.geomspace(0.1, 1000, 312)  # 3% apart: a game's minutes are counted at the nearest
USUAL_GAMES = (0.1, 0.9)  # the quantiles between which a game's length is usual


@dataclass(frozen=True)
class DealTask(TotalsTask):
    """Plays each deal twice, with the same cards but other luck for the players, and times the games."""

    def quantities(self, first_game: int, games: int) -> Sums:
        first, again = (probe_games(self.setup, first_game, games, is_replay=each) for each in (False, True))
        wins, later = first.outcomes.win_shares, again.outcomes.win_shares
        game, pace = self.setup.game, list(pace_of(self.setup.game, self.setup.seconds).values())
        made = (
            first.kinds[:, probing.TIMED, : len(pace)] if game.actions else first.outcomes.metric("decisions")[:, None]
        )
        marks = np.searchsorted(np.sqrt(MINUTE_MARKS[1:] * MINUTE_MARKS[:-1]), made @ pace / 60)
        minutes = marks[:, None] == np.arange(len(MINUTE_MARKS))
        return {"wins": wins, "later": later, "both": wins * later, "minutes": minutes}


def deal_worth(totals: Totals) -> Estimate:
    """The wins on a deal that one has won before, as a multiple of the usual. What a seat is worth is taken out."""

    def multiple(sums: Sums) -> np.ndarray:
        wins, later, both = (sums[name] / sums["games"] for name in ("wins", "later", "both"))
        return 1 + (both - wins * later).mean(axis=1) / (wins.mean(axis=1) * later.mean(axis=1))

    (found,) = totals.estimates(multiple, (1.0, math.inf))
    return replace(found, value=max(found.value, 1.0))  # it is 1 plus a variance, which only noise makes negative


def minutes_range(totals: Totals) -> list[float]:
    """The minutes within which eight games in ten end."""
    below = np.cumsum(totals.all["minutes"])
    return MINUTE_MARKS[np.searchsorted(below, np.array(USUAL_GAMES) * below[-1])].tolist()


@dataclass(frozen=True)
class DecisionTask(TotalsTask):
    """Counts the moves that are on offer and made, and plays some games on from a random other move."""

    @cached_property
    def _rate(self) -> float:
        return self.rate_for(ROLLOUTS, by_card=False)

    def quantities(self, first_game: int, games: int) -> Sums:
        probed = probe_games(self.setup, first_game, games, self._rate)
        places = probed.rollouts[:, probing.GAME]
        return {
            "decisions": probed.outcomes.metric("decisions"),
            "choices": probed.choices,
            "wins": probed.outcomes.win_shares.sum(axis=1),
            "tried": np.bincount(places, minlength=games),
            "lost": np.bincount(places, -probed.gains()[0], games),
            "offered": probed.kinds[:, probing.OFFERED] > 0,
            "chosen": probed.kinds[:, probing.CHOSEN] > 0,
        }


def choices_that_matter(totals: Totals) -> Estimate:
    """The winner's choices at which another move loses, less the losers' at which another wins, which is mere luck."""
    if not totals.all["tried"][0]:
        return Estimate(0.0, 0.0)
    return totals.estimates(lambda sums: sums["lost"] / sums["tried"] * sums["choices"] / sums["wins"])[0]


def decision_figures(totals: Totals) -> DecisionFigures:
    """The figures of one seat."""
    seats = totals.all["games"][0] * len(totals.setup.players)
    return {
        "made": float(totals.all["decisions"][0] / seats),
        "choices": float(totals.all["choices"][0] / seats),
        "matter": choices_that_matter(totals).interval().figure(),
        "cost": totals.estimates(lambda sums: sums["lost"] / sums["tried"])[0].interval().figure(),
    }


def move_usage(totals: Totals) -> list[Usage]:
    """How often each action that was ever on offer is used, and each named move that is not an action by itself."""
    game, offered, chosen = totals.setup.game, totals.all["offered"], totals.all["chosen"]
    words = action_names(moves := named_moves(game))
    kinds = [*(("action", each.name) for each in game.actions), *(("move", name) for name in moves)]
    is_listed = [*[True] * len(game.actions), *(words.count(word) > 1 for word in words)]
    rates = [
        (kind, name, Estimate(float(used / games), blocks=totals.blocks, trials=float(games), is_rate=True))
        for (kind, name), used, games, listed in zip(kinds, chosen, offered, is_listed, strict=True)
        if games and listed
    ]
    return [{"name": name, "kind": kind, **rate.interval().figure()} for kind, name, rate in rates]
