"""The public `Position`: one game stepped by hand, in which a strategy can be asked for its move."""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from montecard.sim.errors import refusal
from montecard.sim.kernel.streams import Stream, open_stream, subkey
from montecard.sim.loading.registry import find_game
from montecard.sim.model import position
from montecard.sim.model.deals import FIRST_SEAT_STREAM, block_key
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, CompiledPolicy, call_program
from montecard.sim.parsing.values import read_whole


class Seated:
    """A strategy in a seat, with the memory and random stream that it would have in the block with this `key`."""

    def __init__(self, program: CompiledPolicy, key: int, seat: int) -> None:
        self.program, self.rng = program, Stream()
        self.space = np.frombuffer(program.params + bytes(program.memory_size), np.int64).copy()
        open_stream(self.rng, subkey(key, FIRST_SEAT_STREAM + seat))

    def __copy__(self) -> "Seated":
        twin = Seated(self.program, 0, 0)
        twin.space, twin.rng = self.space.copy(), copy.copy(self.rng)
        return twin

    def choose(self, view: Any) -> int:
        params = self.space.ctypes.data
        return call_program(self.program.address, view, params, params + len(self.program.params), self.rng)


class Position(position.Position):
    """One game stepped by hand, uncompiled. Its arguments are given as those of `montecard.run` are."""

    def __init__(
        self, game: Any, players: Any = None, rules: Mapping[str, Any] | None = None, seed: Any = 0, block: Any = 0
    ) -> None:
        found = game if isinstance(game, Game) and not game.is_declared else find_game(game)
        seed, block = (read_whole(name, value, 0, 2**63 - 1) for name, value in (("seed", seed), ("block", block)))
        super().__init__(found, found.usual_players if players is None else players, rules, seed, block)
        self._seed, self._key = seed, block_key(seed, block)
        self._setups: dict[Any, Any] = {}  # by strategy
        self._seated: dict[tuple[Any, int], Seated] = {}  # by strategy and seat

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin._seated = {key: copy.copy(seated) for key, seated in self._seated.items()}
        return twin

    def ask(self, strategy: Any) -> int:
        """The move that a strategy, given as for `montecard.run`, would make for the mover. It is not played.

        A strategy keeps a memory and a random stream for each seat, from one call to the next.
        """
        view = self.view()
        if strategy not in self._setups:
            from montecard.analyses.experiment.setup import set_up

            table = self.rules.players, self.rules.given, self._seed
            self._setups[strategy] = set_up(self.game, [strategy], *table, only_describes=True, may_be_faulty=True)
        setup = self._setups[strategy]
        if (strategy, self.mover) not in self._seated:
            self._seated[strategy, self.mover] = Seated(setup.match.programs[0], self._key, self.mover)
        move = self._seated[strategy, self.mover].choose(view)
        if move not in self.moves():
            what = "failed" if move == FAILED else f"gave the illegal move {move}"
            raise refusal(
                "faulty_game",
                "{name} {what} for seat {mover}. If you have edited the state, make sure that it could arise "
                "in play. If not, this names the line at fault: {value}",
                name=setup.players[0].name,
                what=what,
                mover=self.mover,
                value=setup.run_command(),
            )
        return move
