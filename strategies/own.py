"""The strategies that a user's game brings in its `STRATEGIES`: their mistakes, in their author's terms."""

import dataclasses
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from types import FunctionType
from typing import Any

from montecard.sim.compiler.reach import as_written
from montecard.sim.errors import PlayError, quoted, refusal
from montecard.sim.kernel.records import Record
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.strategies.contract import Strategy
from montecard.strategies.failures import plain_program


def check_own(game: Game, strategy: Any, taken: Collection[str]) -> None:
    """Refuses an entry of a user's `STRATEGIES` that is not a sound Strategy with a free name."""
    if not isinstance(strategy, Strategy):
        raise refusal("bad_game", "{spec}: each of STRATEGIES must be a Strategy(name, doc, choose)", spec=game.spec)
    where = f"{game.spec}: the strategy {quoted(strategy.name)}"
    if strategy.name in taken:
        raise refusal("bad_game", "{where} needs another name, since that one is taken", where=where)
    if not re.fullmatch(r"[a-z][a-z0-9_]*", str(strategy.name)):
        raise refusal("bad_game", "{where} needs a name of small letters, digits and _", where=where)
    if not (isinstance(strategy.choose, FunctionType) and strategy.choose.__code__.co_argcount == 4):
        raise refusal("bad_game", "{where} needs a function that takes (view, params, memory, rng)", where=where)
    if not all(isinstance(each, type) and issubclass(each, Record) for each in (strategy.params, strategy.memory)):
        raise refusal("bad_game", "{where} needs classes that extend Record for its params and its memory", where=where)
    for name, field in strategy.parameters.items():
        if not float("-inf") < field.low <= field.default <= field.high < float("inf"):
            raise refusal(
                "bad_game",
                "{where} needs {name} = param(default, low, high, doc), with the default in that range",
                where=where,
                name=name,
            )


def why_it_failed(
    game: Game, strategy: Strategy, program: CompiledPolicy, replay: Callable[[CompiledPolicy], None]
) -> str | None:
    """Plays the failed game again with the strategy uncompiled."""
    found: list[str] = []
    layouts = (game.view, strategy.params, strategy.memory, Stream)
    address, owner = plain_program(game, choose := as_written(strategy.choose), layouts, choose, found)
    with suppress(PlayError):
        replay(dataclasses.replace(program, address=address, owners=(owner,)))
    return next(iter(found), None)
