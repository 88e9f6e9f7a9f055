"""Adds up how often each rule decided, over the many tables of a claim or a tournament."""

from collections import Counter
from collections.abc import Iterable

from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.rule_usage import firings
from montecard.analyses.experiment.setup import Setup
from montecard.sim.parallel.runner import Played


def pooled_firings(tables: Iterable[tuple[Setup, Played, str]]) -> list[Data]:
    """Each table comes with the prefix of its counts in the tally."""
    counts: Counter[tuple[str, str]] = Counter()
    seats_held: Counter[str] = Counter()
    for setup, played, prefix in tables:
        games = played.blocks * setup.games_per_block
        for player in setup.players:
            seats_held[player.name] += games
        for row in firings(played.tally, setup, games, prefix):
            counts[row["player"], row["rule"]] += row["count"]
    return [
        {"player": player, "rule": rule, "count": count, "per_game": count / seats_held[player]}
        for (player, rule), count in counts.items()
    ]
