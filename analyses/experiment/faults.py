"""Says what is wrong with a user's game, in its author's terms and at a line of its file.

Compiled code has no tracebacks, so the game that failed is played again uncompiled.
"""

import copy
import dataclasses
import functools
import linecache
import random
import traceback
from pathlib import Path
from typing import Any

from montecard.sim.conformance import Fault
from montecard.sim.conformance.walk import Attempt, check_walk, checked_moves, look_closely
from montecard.sim.engine.match import Match
from montecard.sim.errors import InputError, MontecardError, PlayError, quoted
from montecard.sim.kernel.records import copy_record, nested, record_type
from montecard.sim.loading.guards import BREACHES, cause_of
from montecard.sim.loading.loops import ENDLESS_LOOP
from montecard.sim.loading.reach import failed_in, place_of
from montecard.sim.model.definition import KERNELS, hooks
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules
from montecard.strategies.python import failures
from montecard.strategies.python.reach import refuse_other_luck, uses
from montecard.strategies.python.signature import Signature, where_defined

WALKS, MOST_STEPS, LOOKS = 8, 200, 20
ENDLESS = "no move had set state.mover to OVER after {:,} decisions. If a game can really be so long, raise step_limit"


def _written(game: Game) -> Game:
    return game.origin.game if game.origin else game


def _kernels(game: Game) -> list[Any]:
    found = [function for _, function, _ in hooks(_written(game), KERNELS)] + [each.choose for each in game.strategies]
    return [getattr(function, "py_func", function) for function in found]


@functools.lru_cache(maxsize=64)
def refuse_unseeded(game: Game) -> None:
    if not game.origin:
        return
    for function in (*_kernels(game), game.origin.game.prepare):
        try:
            if hasattr(function, "__code__"):
                refuse_other_luck(function)
        except InputError as error:
            advice = "Use below(state.cards, n), chance(state.cards, p) or draw_card; where there is an `rng`, use that"
            raise InputError(f"{str(error).rpartition('. Give')[0]}. {advice}") from None


def explained(game: Game, error: BaseException, check: str = "") -> Fault:
    """A Fault for whatever the game's code raised, with the place in front. `check` is the one that was running."""
    written = _written(game)
    if isinstance(error, RuntimeError) and str(error) in BREACHES:
        error = Fault(BREACHES[str(error)][0], str(error), BREACHES[str(error)][1])
    if isinstance(error, Fault):
        hook = getattr(written, error.hook, None)
        return Fault(error.check, f"{place_of(hook)}: {error}" if hasattr(hook, "__code__") else str(error))
    if isinstance(error, MontecardError):
        return Fault(check or "runs", str(error))
    cause, check = cause_of(error), "bounds" if isinstance(error, IndexError) else check or "runs"
    if str(error) == ENDLESS_LOOP:
        cause, check = ENDLESS_LOOP, "ends"
    if isinstance(error, IndexError) and any(
        isinstance(moves := frame.f_locals.get("moves"), type(game.move_list().moves))
        and f"index {len(moves)} is out of bounds for axis 0 with size {game.max_moves}" == str(error)
        for frame, _ in traceback.walk_tb(error.__traceback__)
    ):
        cause += f". If that is the list of moves, raise max_moves from {game.max_moves}"
    if not (step := failed_in(written, error)):
        return Fault(check, cause)
    code = linecache.getline(step[0].__code__.co_filename, step[1]).strip()[:200]
    return Fault(check, f"{place_of(*step)}: {cause.replace(' for axis 0', '')}" + f"\n    {code}" * bool(code))


def _only(*checks: str) -> Attempt:
    def attempt(check: str, function: Any, *arguments: Any) -> None:
        if check in checks:
            function(*arguments)

    return attempt


def _replayed(match: Match, index: int) -> tuple[Position | None, BaseException | None]:
    """A game's last decision, and what its rules raised."""
    game, last = match.rules.game, list[Any]()

    def observe(state: Any, seat: int) -> None:
        game.observe(state, seat)
        last[:] = [copy.copy(state)]

    rules = dataclasses.replace(match.rules, game=dataclasses.replace(game, observe=observe))
    try:
        dataclasses.replace(match, rules=rules, uncompiled=True).play(index, 1)
    except PlayError as error:
        if error.__cause__:
            return None, error.__cause__
    if not last:
        return None, None
    position = Position(game, rules.players, rules.given, match.seed, index // match.rotations)
    copy_record(position.state, last[0])
    return position, None


def game_fault(match: Match, error: PlayError) -> Fault | None:
    """The Fault for which a game stopped, if it is a user's game and plainly to blame."""
    game = match.rules.game
    if not game.origin:
        return None
    if error.player is None and error.__cause__ is None:
        return explained(game, Fault("ends", ENDLESS.format(game.step_limit), "apply"))
    position, raised = _replayed(match, error.game_index)
    try:
        if position:
            checked_moves(position)
            look_closely(position, random.Random(0), _only("moves", "actions"))
    except Exception as found:
        raised = found
    if raised is None and error.__cause__:
        only = "which happens only when it is compiled, where whole numbers wrap round at 64 bits"
        return Fault("runs", f"{game.spec} raised {type(error.__cause__).__name__}: {error.__cause__}, {only}")
    return explained(game, raised) if raised else None


def hidden_fault(match: Match, error: PlayError) -> Fault | None:
    """A Fault that may have made a sound strategy fail: in the actions, the features, the sampler or a rollout."""
    game = match.rules.game
    if not game.origin or not (position := _replayed(match, error.game_index)[0]):
        return None

    try:
        for seed in range(LOOKS):
            look_closely(position, random.Random(seed), _only("actions", "sampler"))
    except Exception as found:
        return explained(game, found)
    return _met_at_random(match.rules)


def _met_at_random(rules: Rules) -> Fault | None:
    """The first error that the game's code raises in a few games played uncompiled."""

    attempt = _only("moves", "actions", "sampler")
    try:
        for seed in range(WALKS):
            check_walk(rules.game, rules.players, rules.given, seed, random.Random(seed), attempt, MOST_STEPS)
    except Exception as found:
        return None if isinstance(found, Fault) and found.check != "moves" else explained(rules.game, found)
    return None


def compile_fault(rules: Rules, error: Exception) -> Fault | None:
    """Why a user's game does not compile, if that is what the error is about."""
    game, frames = rules.game, traceback.walk_tb(error.__traceback__)
    if not (game.origin and any(str(frame.f_globals.get("__name__")).startswith("numba.") for frame, _ in frames)):
        return None
    if fault := _met_at_random(rules):
        return fault
    layouts = [game.state, *(layout for each in game.strategies for layout in (each.params, each.memory))]
    fields = record_type("Fields", {f"_{place}": nested(layout) for place, layout in enumerate(layouts)})
    kernels, signature = _kernels(game), Signature((), {}, (), fields)
    for function in kernels:
        if mistake := failures.misspelt(game, function, signature, error) or failures.walrus(function, error):
            return Fault("runs", mistake)
    for use in (use for function in kernels for use in uses(function)):
        if use.owner is None and f"name '{use.name}' is not defined" in str(error):
            return Fault("runs", f"{use.place}: {quoted(use.name)} is not defined")
    function = next((each for each in kernels if Path(each.__code__.co_filename).name in str(error)), kernels[0])
    # Where the compiler names no line, this function's would only mislead.
    why = failures.not_compiled(function, error)
    why = why if "\n" in why else why.replace(where_defined(function), game.spec, 1)
    return Fault("runs", f"the game cannot be compiled: {why}")
