"""A game that is stepped by hand, uncompiled: for rule tests, conformance checks and a look at a position."""

import copy
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from montecard.sim.errors import refusal, unknown, within
from montecard.sim.kernel.records import Row, copy_record
from montecard.sim.language import tr
from montecard.sim.model.deals import block_key, open_table_streams
from montecard.sim.model.events import EVERY_EVENT, ROW_WIDTH, Log, read_trace, story
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS, OVER
from montecard.sim.model.rules import settle_rules

MOST_EVENTS_A_MOVE = 1024


class Position:
    """An uncompiled game in progress, with the deal of the given seed and block, and player i in seat i.

    `state` may be edited freely.
    """

    def __init__(
        self, game: Game, players: int, rules: Mapping[str, Any] | None = None, seed: int = 0, block: int = 0
    ) -> None:
        self.game, self.rules = game, settle_rules(game, players, rules)
        self.state = game.recording_state()
        self.log: Log = []
        self._trace = np.empty((MOST_EVENTS_A_MOVE, ROW_WIDTH), np.int32)
        copy_record(self.state, self.rules.prepared)
        self.state.seating[:players] = range(players)
        open_table_streams(self.state, block_key(seed, block))
        self._step(game.start)

    def _step(self, step: Callable[..., None], *arguments: int) -> None:
        trace = self.state.trace
        trace.wanted, trace.count = EVERY_EVENT, 0
        trace.rows, trace.capacity = self._trace.ctypes.data, len(self._trace)
        step(self.state, *arguments)
        self.log += read_trace(self.game.events, self._trace[: trace.count])

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), state=copy.copy(self.state), log=list(self.log))
        return twin

    @property
    def mover(self) -> int:
        return self.state.mover

    @property
    def over(self) -> bool:
        return self.state.mover == OVER

    def _observed(self) -> Any:
        if self.over:
            raise refusal("game_over", "the game is over, so no seat is to move")
        self.state.view.seat = self.mover
        self.game.observe(self.state, self.mover)
        return self.state.view

    def view(self) -> Any:
        """A copy of the mover's view."""
        return copy.copy(self._observed())

    def moves(self) -> list[int]:
        """The mover's legal moves: none once the game is over."""
        if self.over:
            return []
        moves = self.game.move_list().moves
        return list(moves[: self.game.legal_moves(self._observed(), moves)])

    def named_moves(self) -> dict[str, int]:
        return {self.game.name_move(self.state.view, move): move for move in self.moves()}

    def play(self, *moves: int | str) -> None:
        """Makes legal moves, each given by its number or its name."""
        for move in moves:
            number = self.named_moves().get(move, -1) if isinstance(move, str) else move
            if not self.game.allows(self._observed(), number):
                raise unknown("legal move", move, self.named_moves(), tr("for seat {seat}", seat=self.mover))
            self._step(self.game.apply, number)

    def _scores(self) -> Row:
        scores = np.zeros(MAX_PLAYERS, np.int64).view(Row)
        self.game.score(self.state, scores)
        return scores

    @property
    def scores(self) -> list[int]:
        return list(self._scores()[: self.rules.players])

    @property
    def winners(self) -> list[int]:
        seats = self.game.winning_seats(self.state, self._scores())
        return [seat for seat in range(self.rules.players) if seats >> seat & 1]

    def events(self, name: str) -> list[SimpleNamespace]:
        """The events of one kind so far."""
        if name not in (names := [event.name for event in self.game.events]):
            raise unknown("event", name, names, within(self.game.name))
        return [fields for event, fields in self.log if event.name == name]

    def story(self, seat: int | None = None) -> list[str]:
        """The game so far in words, as one seat knows it, or in full."""
        return story(self.log, seat)
