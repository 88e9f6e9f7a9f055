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


class Position(position.Position):
    """One game stepped by hand, uncompiled. Its arguments are given as those of `montecard.run` are."""

    def __init__(
        self, game: Any, players: Any = None, rules: Mapping[str, Any] | None = None, seed: Any = 0, block: Any = 0
    ) -> None:
        found = game if isinstance(game, Game) else find_game(game)
        seed, block = (read_whole(name, value, 0, 2**63 - 1) for name, value in (("seed", seed), ("block", block)))
        super().__init__(found, found.usual_players if players is None else players, rules, seed, block)
        self._seed, self._key = seed, block_key(seed, block)
        self._seated: dict[Any, tuple[Any, CompiledPolicy]] = {}  # by strategy: its set-up and its program
        self._memories: dict[Any, tuple[np.ndarray, Stream]] = {}  # by strategy and seat: parameters and memory; luck

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin._memories = {key: (space.copy(), copy.copy(rng)) for key, (space, rng) in self._memories.items()}
        return twin

    def ask(self, strategy: Any) -> int:
        """The move that a strategy, given as for `montecard.run`, would make for the mover. It is not played.

        A strategy keeps a memory and a stream of luck for each seat, from one call to the next.
        """
        view = self.view()
        if strategy not in self._seated:
            from montecard.analyses.experiment.setup import set_up

            table = self.rules.players, self.rules.given, self._seed
            setup = set_up(self.game, [strategy], *table, only_describes=True, may_be_faulty=True)
            self._seated[strategy] = setup, setup.match.programs[0]
        setup, program = self._seated[strategy]
        if (strategy, self.mover) not in self._memories:
            space = np.frombuffer(program.params + bytes(program.memory_size), np.int64).copy()
            open_stream(rng := Stream(), subkey(self._key, FIRST_SEAT_STREAM + self.mover))
            self._memories[strategy, self.mover] = space, rng
        space, rng = self._memories[strategy, self.mover]
        move = call_program(program.address, view, space.ctypes.data, space.ctypes.data + len(program.params), rng)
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
