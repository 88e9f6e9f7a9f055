"""Seats that win or lose together: the teams of a partnership game, or the one team of a cooperative game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from montecard.sim.kernel.bits import has_bit
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, blank, wholes
from montecard.sim.model.parts import MAX_PLAYERS

SeatsBy = Callable[[Any, Row], int]  # a kernel that gives a set of seats, from a state and its scores


class _Totals(Record):
    """The scores of the teams."""

    scores: Row = wholes(MAX_PLAYERS)


@dataclass(frozen=True)
class Teams:
    """Who plays with whom. `captain` has, for each seat, the first seat of its team, which stands for the team."""

    captain: tuple[int, ...]

    @classmethod
    def given(cls, teams: int | Sequence[Any]) -> "Teams":
        """From a number of teams, whose seats alternate, or from each seat's team. With 0, each seat is alone."""
        labels = [seat % (teams or MAX_PLAYERS) for seat in range(MAX_PLAYERS)] if isinstance(teams, int) else teams
        return cls((*map(labels.index, labels), *range(len(labels), MAX_PLAYERS)))

    @cached_property
    def captains(self) -> int:
        """The captains, as a set of bits. A win is shared by as many teams as there are captains among the winners."""
        return sum(1 << seat for seat in set(self.captain))

    def count(self, players: int) -> int:
        """How many teams there are at a table."""
        return len(set(self.captain[:players]))

    def most_wins(self, seats: int, players: int) -> float:
        """The highest win rate that each of so many seats can have."""
        return min(1.0, max(map(self.captain[:players].count, self.captain[:players])) / seats)

    @cached_property
    def add_up(self) -> Callable[[int, Row, Row], None]:
        """The kernel `add_up(players, scores, totals)`, which gives each seat the sum of its team's scores."""
        captain = np.array(self.captain)

        @kernel
        def add_up(players: int, scores: Row, totals: Row) -> None:
            for seat in range(players):
                totals[seat] = 0
                for other in range(players):
                    totals[seat] += scores[other] * (captain[other] == captain[seat])

        return add_up

    def by_totals(self, best_scores: SeatsBy) -> SeatsBy:
        """The kernel `best_scores`, on the scores of the teams."""
        add_up = self.add_up

        @kernel
        def best_totals(state: Any, scores: Row) -> int:
            totals = blank(_Totals).scores
            add_up(state.view.players, scores, totals)
            return best_scores(state, totals)

        return best_totals

    def with_partners(self, winners: SeatsBy) -> SeatsBy:
        """The kernel `winners`, with the partners of the seats that it gives."""
        captain = np.array(self.captain)

        @kernel
        def winning_teams(state: Any, scores: Row) -> int:
            seats, captains, partners = winners(state, scores), 0, 0
            for seat in range(state.view.players):
                captains |= int(has_bit(seats, seat)) << captain[seat]
            for seat in range(state.view.players):
                partners |= int(has_bit(captains, captain[seat])) << seat
            return partners

        return winning_teams


def all_or_none(won: Callable[[Any], bool]) -> SeatsBy:
    """The kernel `winners` of a cooperative game."""

    @kernel
    def winning_team(state: Any, scores: Row) -> int:
        return (1 << state.view.players) - 1 if won(state) else 0

    return winning_team
