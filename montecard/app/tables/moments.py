"""A game at one moment, as one seat knows it, and the steps by which the others' moves are shown."""

import copy
import functools
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from montecard.sim.model.events import story
from montecard.sim.model.position import Position


class Moment:
    """A game after some moves. Pages are drawn from this alone. What happened from the event `since` on is news.

    The view has no secrets. The events have, so a table takes from them only what their story tells this seat, or what
    is shown when a round is scored.
    """

    def __init__(self, position: Position, seat: int, since: int, may_move: bool = True) -> None:
        self.game, self.seat, self.over = position.game, seat, position.over and may_move
        self.log, self.since, self._state = list(position.log), since, copy.copy(position.state)
        self.moves = position.moves() if may_move and position.mover == seat else []
        self.scores, self.winners = (position.scores, position.winners) if self.over else ([], [])

    @functools.cached_property
    def view(self) -> Any:
        self._state.view.seat = self.seat
        self.game.observe(self._state, self.seat)
        return copy.copy(self._state.view)

    @functools.cached_property
    def news(self) -> list[str]:
        return story(self.log[self.since :], self.seat)

    @property
    def earlier(self) -> list[str]:
        return story(self.log[: self.since], self.seat)

    def events(self, name: str, since: int = 0) -> list[SimpleNamespace]:
        """The events of one kind so far, from a place in the log."""
        return [fields for event, fields in self.log[since:] if event.name == name]


@dataclass(frozen=True)
class Step:
    """What one seat has just done. The table rests longer after a trick, and waits for a tap after a round."""

    moment: Moment
    actor: int
    ends_trick: bool = False
    ends_round: bool = False

    @property
    def milliseconds(self) -> int:
        """How long it stays on the table."""
        if self.actor == self.moment.seat and not self.ends_trick:
            return 600
        return 700 + 350 * min(len(self.moment.news), 4) + 1200 * self.ends_trick


class Steps:
    """Collects the steps from a person's move to their next turn. A seat's moves in a row are one step.

    `trick_end` and `round_start` name the game's events for those, if it has any.
    """

    def __init__(self, position: Position, seat: int, trick_end: str, round_start: str) -> None:
        self.position, self.seat, self.trick_end, self.round_start = position, seat, trick_end, round_start
        self.found: list[Step] = []
        self._since = len(position.log)

    def play(self, move: int) -> None:
        position, actor = self.position, self.position.mover
        position.play(move)
        names = [event.name for event, _ in position.log[self._since :]]
        ends_trick, ends_round = self.trick_end in names, self.round_start in names
        goes_on = position.mover not in (actor, self.seat) and not position.over
        if not (ends_round or ends_trick or goes_on):
            return
        moment, self._since = Moment(position, self.seat, self._since, may_move=False), len(position.log)
        if ends_round:  # the next deal is news for later
            self._since = moment.since + names.index(self.round_start)
            del moment.log[self._since :]
        if moment.news:
            self.found.append(Step(moment, actor, ends_trick, ends_round))
