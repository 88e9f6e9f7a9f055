"""How often each rule of a text strategy decided: without that, "no difference" may mean that it never applied."""

from collections import Counter
from collections.abc import Iterable

from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results.shared import Firing
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.parallel.runner import Played


def count_firings(tally: Tally, setup: Setup, outcomes: Outcomes, prefix: str = "") -> None:
    """Adds a batch's counts to a tally. `prefix` keeps apart the set-ups that share one."""
    for group, counts in zip(setup.group_of, outcomes.counts, strict=True):
        add_to(tally, {f"{prefix}fired {group} {rule}": [count] for rule, count in counts.items()})


def firings(tally: Tally, setup: Setup, games: int, prefix: str = "") -> list[Firing]:
    """A row for each rule of each group. `per_game` is for one seat."""
    rows: list[Firing] = []
    for place, group in enumerate(setup.groups):
        start = f"{prefix}fired {place} "
        for key, (count, *_) in tally.items():
            if key.startswith(start):
                rule, per_game = key.removeprefix(start), count / games / len(group.members)
                rows.append({"player": group.player.name, "rule": rule, "count": count, "per_game": per_game})
    return rows


def pooled_firings(setups: Iterable[tuple[Setup, Played, str]]) -> list[Firing]:
    """The same over many set-ups, each of which comes with the prefix of its counts in the tally."""
    counts: Counter[tuple[str, str]] = Counter()
    seats_held: Counter[str] = Counter()
    for setup, played, prefix in setups:
        games = played.blocks * setup.games_per_block
        for player in setup.players:
            seats_held[player.name] += games
        for row in firings(played.tally, setup, games, prefix):
            counts[row["player"], row["rule"]] += row["count"]
    return [
        {"player": player, "rule": rule, "count": count, "per_game": count / seats_held[player]}
        for (player, rule), count in counts.items()
    ]
