"""Wraps a user's game so that a fault stops it, where the driver would trust a built-in game and give wrong figures."""

import dataclasses
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from montecard.sim.errors import InputError, MontecardError, quoted, suggestion
from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, blank, reals
from montecard.sim.loading.loops import limit_loops
from montecard.sim.loading.reach import Reach, failed_in, place_of
from montecard.sim.model.definition import KERNELS, hooks
from montecard.sim.model.game import MAX_PLAYERS, OVER, Game

LARGEST_SCORE = 2**53
NO_FIRST_MOVER = "`start` must set state.mover to a seat, from 0 to players - 1"
NO_NEXT_MOVER = "`apply` must set state.mover to a seat, from 0 to players - 1, or to OVER"
NOT_WHOLE = "`score` must give whole numbers: count in a smaller unit, such as half points"
NO_WINNER = "`winners` must return one seat or more, as bits: 1 << seat, joined with |"
# For each of those, the check that it belongs to and the function to blame.
BREACHES = {
    NO_FIRST_MOVER: ("moves", "start"),
    NO_NEXT_MOVER: ("moves", "apply"),
    NOT_WHOLE: ("score", "score"),
    NO_WINNER: ("winners", "winners"),
}


class HookError(InputError):
    """One of a game's plain functions failed, which is not the same as `prepare` refusing some options."""


class _Exact(Record):
    scores: Row = reals(MAX_PLAYERS)


def _guarded_kernels(game: Game) -> dict[str, Any]:
    own_start, own_apply, own_score, own_winners = game.start, game.apply, game.score, game.winning_seats

    @kernel
    def start(state: Any) -> None:
        own_start(state)
        if rarely(not OVER <= state.mover < state.view.players):
            raise RuntimeError(NO_FIRST_MOVER)

    @kernel
    def apply(state: Any, move: int) -> None:
        own_apply(state, move)
        if rarely(not OVER <= state.mover < state.view.players):
            raise RuntimeError(NO_NEXT_MOVER)

    @kernel
    def score(state: Any, scores: Row) -> None:
        # An array of whole numbers would drop a fraction in silence, and would still hold the last game's scores.
        exact = blank(_Exact).scores
        own_score(state, exact)
        for seat in range(state.view.players):
            if rarely(not (abs(exact[seat]) < LARGEST_SCORE and exact[seat] == int(exact[seat]))):
                raise RuntimeError(NOT_WHOLE)
            scores[seat] = int(exact[seat])

    @kernel
    def winners(state: Any, scores: Row) -> int:
        seats = own_winners(state, scores)
        if rarely(seats <= 0 or seats >> state.view.players != 0):
            raise RuntimeError(NO_WINNER)
        return seats

    return {"start": start, "apply": apply, "score": score, "winners": winners if game.winners else None}


def cause_of(error: BaseException) -> str:
    if isinstance(error, AttributeError) and isinstance(error.obj, Record | SimpleNamespace):
        fields = error.obj.layout if isinstance(error.obj, Record) else vars(error.obj)
        return f"there is no field {quoted(error.name)}. {suggestion(str(error.name), fields)}"
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _explaining(game: Game, name: str, function: Callable[..., Any], *results: Any) -> Callable[..., Any]:
    """A plain function whose failures name their line. It must return one of `results`, if any are given."""

    def explained(*arguments: Any) -> Any:
        try:
            result = function(*arguments)
        except MontecardError:
            raise
        except Exception as error:
            step = failed_in(game, error)
            raise HookError(f"{place_of(*step) if step else name}: {cause_of(error)}") from None
        if results and not isinstance(result, results):
            where = place_of(function) if hasattr(function, "__code__") else game.name
            raise HookError(f"{where}: {name} must return text, and gave {quoted(result)}")
        return result

    return explained


def guarded(game: Game) -> Game:
    kernels = [function for _, function, _ in hooks(game, KERNELS)]
    for function in Reach(game, [kernels, game.strategies]).functions:
        limit_loops(function)
    events = [
        dataclasses.replace(event, tell=_explaining(game, f"the event {event.name}", event.tell, str, type(None)))
        for event in game.events
    ]
    prepare, name_move = _explaining(game, "prepare", game.prepare), _explaining(game, "name_move", game.name_move, str)
    return dataclasses.replace(game, **_guarded_kernels(game), events=events, prepare=prepare, name_move=name_move)
