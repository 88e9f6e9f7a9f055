"""Wraps a user's game so that a fault stops it, where the driver would trust a built-in game and give wrong figures."""

import dataclasses
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from montecard.sim.compiler.reach import Reach, place_in, place_of
from montecard.sim.errors import InputError, MontecardError, quoted, suggestion
from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, blank, reals
from montecard.sim.loading.loops import limiter
from montecard.sim.model.definition import KERNELS, hooks
from montecard.sim.model.fault import Fault
from montecard.sim.model.game import MAX_PLAYERS, OVER, Game

LARGEST_SCORE = 2**53
NO_FIRST_MOVER = "`start` must set state.mover to a seat, from 0 to players - 1"
NO_NEXT_MOVER = "`apply` must set state.mover to a seat, from 0 to players - 1, or to OVER"
NOT_WHOLE = "`score` must give whole numbers: count in a smaller unit, such as half points"
NO_WINNER = "`winners` must return one seat or more, as bits: 1 << seat, joined with |"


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
            raise Fault("moves", NO_FIRST_MOVER, "start")

    @kernel
    def apply(state: Any, move: int) -> None:
        own_apply(state, move)
        if rarely(not OVER <= state.mover < state.view.players):
            raise Fault("moves", NO_NEXT_MOVER, "apply")

    @kernel
    def score(state: Any, scores: Row) -> None:
        # An array of whole numbers would drop a fraction in silence, and would still hold the last game's scores.
        exact = blank(_Exact).scores
        own_score(state, exact)
        for seat in range(state.view.players):
            if rarely(not (abs(exact[seat]) < LARGEST_SCORE and exact[seat] == int(exact[seat]))):
                raise Fault("score", NOT_WHOLE, "score")
            scores[seat] = int(exact[seat])

    @kernel
    def winners(state: Any, scores: Row) -> int:
        seats = own_winners(state, scores)
        if rarely(seats <= 0 or seats >> state.view.players != 0):
            raise Fault("winners", NO_WINNER, "winners")
        return seats

    return {"start": start, "apply": apply, "score": score, "winners": winners if game.winners else None}


def reach_of(game: Game, part: Any = None) -> Reach:
    """Of the whole game as its author wrote it, or of a part."""
    return Reach((game.origin.game if game.origin else game) if part is None else part, game.state.__module__)


def kernels_of(game: Game) -> list[Any]:
    """All that is compiled."""
    return [function for _, function, _ in hooks(game, KERNELS)] + [
        getattr(each, "choose", None) for each in game.strategies
    ]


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
            step = reach_of(game).last_line(error)
            raise HookError(f"{place_in(*step) if step else name}: {cause_of(error)}") from None
        if results and not isinstance(result, results):
            where = place_of(function) if hasattr(function, "__code__") else game.name
            raise HookError(f"{where}: {name} must return text, and gave {quoted(result)}")
        return result

    return explained


def guarded(game: Game) -> Game:
    limited = limiter(reach_of(game, kernels_of(game)).functions)

    def with_limits(part: Any, *names: str) -> Any:
        changed = {name: limited(getattr(part, name)) for name in names if hasattr(part, name)}
        return dataclasses.replace(part, **changed) if changed else part

    safe = dataclasses.replace(
        with_limits(game, *KERNELS),
        actions=[with_limits(action, "moves") for action in game.actions],
        features=[with_limits(feature, "value") for feature in game.features],
        facts=[with_limits(fact, "value") for fact in game.facts],
        seats=[with_limits(word, "value") for word in game.seats],
        strategies=[with_limits(strategy, "choose") for strategy in game.strategies],
    )
    events = [
        dataclasses.replace(event, tell=_explaining(game, f"the event {event.name}", event.tell, str, type(None)))
        for event in game.events
    ]
    prepare, name_move = _explaining(game, "prepare", game.prepare), _explaining(game, "name_move", game.name_move, str)
    return dataclasses.replace(safe, **_guarded_kernels(safe), events=events, prepare=prepare, name_move=name_move)
