"""Stands between the driver and a user's function: it hands over copies, and checks what comes back."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, copy_record, nested, real, record_type, whole, wholes
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, Nothing
from montecard.strategies.contract import generated
from montecard.strategies.failures import as_move
from montecard.strategies.python.signature import PlainMemory, Signature
from montecard.strategies.python.words import users_view
from montecard.strategies.text.steps import action_lister


@functools.lru_cache(maxsize=64)
def _copies(game: Game) -> tuple[type[Any], Callable[[Any, Any], None]]:
    """The record of what users' code may touch, and the kernel that fills it."""
    list_action, legal_moves, actions = action_lister(game), game.legal_moves, len(game.actions)

    @kernel
    def fill_by_action(view: Any, copies: Any) -> None:
        seen, count = copies.view, 0
        copy_record(seen, view)
        for action in range(actions):
            seen._starts[action] = count
            for place in range(list_action(view, action, copies.listed)):
                seen._moves[count] = copies.moves[count] = copies.listed[place]
                seen._actions[count] = action
                count += 1
        seen._starts[actions] = seen._count = count
        seen._place = 0

    @kernel
    def fill(view: Any, copies: Any) -> None:
        copy_record(copies.view, view)
        copies.view._count = legal_moves(view, copies.moves)

    fields = {"view": nested(users_view(game)), "moves": wholes(game.max_moves), "listed": wholes(game.max_moves)}
    return record_type("Copies", fields), fill_by_action if actions else fill


@dataclass(frozen=True)
class Wrapper:
    """`fill(view, params.copies)` prepares a decision, and `call(params, memory, rng)` gives the function's result."""

    layouts: tuple[type[Record], ...]
    fill: Callable[[Any, Any], None]
    call: Callable[[Any, Any, Stream], Any]
    choose: Callable[[Any, Any, Any, Stream], int]


def wrap(game: Game, function: Callable[..., Any], signature: Signature) -> Wrapper:
    copies, fill = _copies(game)
    supplied = {
        "view": "params.copies.view",
        "moves": "params.copies.moves[: params.copies.view._count]",
        "memory": "memory.values" if signature.memory is PlainMemory else "memory",
        "rng": "rng",
    }
    arguments = [f"{name}={supplied[name]}" for name in signature.supplied]
    fields = {"copies": nested(copies)}
    for place, (name, field) in enumerate(signature.params.items()):
        fields[f"value_{place}"] = whole() if field.item is np.int64 else real()
        arguments.append(f"{name}=params.value_{place}{' != 0' * (name in signature.switches)}")
    source = f"def call(params, memory, rng):\n    return strategy({', '.join(arguments)})"
    call, allows = kernel(generated(source, {"strategy": function})), game.allows

    def choose(view: Any, params: Any, memory: Any, rng: Stream) -> int:
        fill(view, params.copies)
        move = as_move(call(params, memory, rng))
        return move if move != FAILED and allows(view, move) else FAILED

    return Wrapper((game.view, record_type("Params", fields), signature.memory or Nothing, Stream), fill, call, choose)
