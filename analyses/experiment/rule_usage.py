"""How often each rule of a text strategy decided: without that, "no difference" may mean that it never applied."""

from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import Setup
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import Tally, add_to


def count_firings(tally: Tally, setup: Setup, outcomes: Outcomes, prefix: str = "") -> None:
    """Adds a batch's counts to a tally. `prefix` keeps apart the set-ups that share one."""
    for group, counts in zip(setup.group_of, outcomes.counts, strict=True):
        add_to(tally, {f"{prefix}fired {group} {rule}": [count] for rule, count in counts.items()})


def firings(tally: Tally, setup: Setup, games: int, prefix: str = "") -> list[Data]:
    """A row for each rule of each group. `per_game` is for one seat."""
    rows = []
    for place, group in enumerate(setup.groups):
        start = f"{prefix}fired {place} "
        for key, (count, *_) in tally.items():
            if key.startswith(start):
                rule, per_game = key.removeprefix(start), count / games / len(group.members)
                rows.append({"player": group.player.name, "rule": rule, "count": count, "per_game": per_game})
    return rows
