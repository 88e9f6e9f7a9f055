"""Says what is wrong with a user's game, in its author's terms and at a line of its file.

The quick checks run once for each version of a game, before any question about it is answered.
Compiled code has no tracebacks, so the game that failed is played again uncompiled.
"""

import copy
import dataclasses
import functools
import linecache
import random
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from montecard.analyses.experiment.question import check_command, digest
from montecard.sim.compiler import cache
from montecard.sim.compiler.reach import place_in, place_of
from montecard.sim.conformance.batches import check_direction, random_match
from montecard.sim.conformance.playthrough import Attempt, check_playthrough, checked_moves, look_closely
from montecard.sim.conformance.samplers import check_determinizations
from montecard.sim.conformance.tables import tables_to_check
from montecard.sim.engine.match import Match
from montecard.sim.errors import InputError, MontecardError, PlayError, refusal
from montecard.sim.kernel.records import copy_record
from montecard.sim.loading.guards import NO_WINNER, NOT_WHOLE, cause_of, kernels_of, reach_of
from montecard.sim.loading.rewriting import EndlessLoopError
from montecard.sim.model.fault import Fault
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules, settle_rules
from montecard.sim.parallel.build_fingerprint import source_hash
from montecard.strategies import failures
from montecard.strategies.python.random_numbers import refuse_other_luck

WALKS, MOST_STEPS, LOOKS = 8, 200, 20
SILENT = ("leak", "cards", "sampler", "score", "winners")  # the checks whose faults would not stop a run
QUICK_STEPS, QUICK_WALKS, QUICK_TABLES, QUICK_GAMES, SAMPLERS_MISSED = 120, 12, 6, 200, 0.02
ENDLESS = "no move had set state.mover to OVER after {:,} decisions. If a game can really be so long, raise step_limit"

_passed: set[str] = set()  # for a machine whose cache cannot be written


def _written(game: Game) -> Game:
    return game.origin.game if game.origin else game


@functools.lru_cache(maxsize=64)
def refuse_own_luck(game: Game) -> None:
    """Refuses a user's game that draws random numbers which the seed does not fix."""
    if game.origin:
        advice = "Use below(state.cards, n), chance(state.cards, p) or draw_card; where there is an `rng`, use that"
        refuse_other_luck(reach_of(game, [kernels_of(_written(game)), _written(game).prepare]), advice)


def refuse_faulty(game: Game) -> None:
    """Raises an InputError if a user's game has a fault that would give wrong figures in silence."""
    refuse_own_luck(game)
    key = digest(["quick checks", game.identity, source_hash()])
    if key in _passed or cache.load(key):
        return
    if found := _quick_fault(game):
        raise refusal(
            "faulty_game",
            "{game} fails the check `{check}`, so no figure about it could be trusted: {fault}\n"
            "To see all its faults: {command}",
            game=game.spec,
            check=found.check,
            fault=found,
            command=check_command(game),
        )
    _passed.add(key)
    cache.save(key, b"passed")


def _quick_fault(game: Game) -> Fault | None:
    """The first `SILENT` fault in a few uncompiled games, if any. Other faults stop a run when it meets them."""
    rng, tables = random.Random(0), dict[str, Rules]()
    for players, given in tables_to_check(game, rng):
        with suppress(InputError):
            rules = settle_rules(game, players, given)
            tables.setdefault(repr((players, rules.values)), rules)
    if not tables:
        return None
    usual, *others = tables.values()
    # House rules cannot mend the sampler of a built-in game, whose own options have been checked already.
    is_own = not game.home.built_in
    others = rng.sample(others, min(len(others), QUICK_TABLES if is_own else 2))
    attempt = _only(*(check for check in SILENT if is_own or check != "sampler"))
    checks: list[Callable[[], None]] = [partial(_walk, usual, QUICK_STEPS, rng, attempt)]
    checks += [partial(_walk, rules, QUICK_STEPS // max(len(others), 3), rng, attempt) for rules in others]
    if game.sample and is_own and not game.zoning:
        checks.append(partial(check_determinizations, usual, rng, SAMPLERS_MISSED))
    if game.winners and is_own:
        checks.append(lambda: check_direction(random_match(usual, 0).play(0, QUICK_GAMES)))
    for check in checks:
        try:
            check()
        except Exception as error:
            if isinstance(error, Fault) and error.check in SILENT and str(error) not in (NOT_WHOLE, NO_WINNER):
                return explained(game, error)
            if check is checks[0]:
                break
    return None


def _walk(rules: Rules, steps: int, rng: random.Random, attempt: Attempt) -> None:
    """Checks games move by move, for about `steps` decisions in all."""
    position, length = Position(rules.game, rules.players, rules.given), 0
    while length < steps and (moves := position.moves()):
        position.play(rng.choice(moves))
        length += 1
    for seed in range(steps // max(length, steps // QUICK_WALKS, 1)):
        check_playthrough(rules.game, rules.players, rules.given, seed, rng, attempt, steps)


def _ran_out_of_moves(game: Game, error: BaseException) -> bool:
    """Whether the place just past the end of a function's `moves` was written to."""
    *outer, innermost = (frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__))
    row, index = innermost.get("self"), innermost.get("index")
    return isinstance(index, int) and index == game.max_moves and any(row is each.get("moves", ()) for each in outer)


def explained(game: Game, error: BaseException, check: str = "") -> Fault:
    """A Fault for an error in the game's code, prefixed with its file and line. `check` is the running check."""
    written = _written(game)
    if isinstance(error, Fault):
        hook = getattr(written, error.hook, None)
        return Fault(error.check, f"{place_of(hook)}: {error}" if hasattr(hook, "__code__") else str(error))
    if isinstance(error, MontecardError):
        return Fault(check or "runs", str(error))
    cause, check = cause_of(error), "bounds" if isinstance(error, IndexError) else check or "runs"
    if isinstance(error, EndlessLoopError):
        cause, check = str(error), "ends"
    if isinstance(error, IndexError) and _ran_out_of_moves(game, error):
        cause += f". If that is the list of moves, raise max_moves from {game.max_moves}"
    if not (step := reach_of(game).last_line(error)):
        return Fault(check, cause)
    code = linecache.getline(*step).strip()[:200]
    return Fault(check, f"{place_in(*step)}: {cause.replace(' for axis 0', '')}" + f"\n    {code}" * bool(code))


def _only(*checks: str) -> Attempt:
    def attempt(check: str, function: Any, *arguments: Any) -> None:
        if check in checks:
            function(*arguments)

    return attempt


def _replayed(match: Match, index: int) -> tuple[Position | None, BaseException | None]:
    """Replays a game uncompiled. Returns the position at its last decision, or else the error that its rules raised."""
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
            check_playthrough(rules.game, rules.players, rules.given, seed, random.Random(seed), attempt, MOST_STEPS)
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
    reach = reach_of(game, kernels_of(_written(game)))
    if mistake := failures.misspelt(reach, layouts, error):
        return Fault("runs", mistake)
    how = f'name it as "uncompiled {game.spec}"' if game.origin.sources else "give its Game uncompiled=True"
    return Fault(
        "runs",
        f"the game cannot be compiled: {failures.not_compiled(reach, error, game.spec)}\n"
        f"To run it as plain Python, with the same results but thousands of times more slowly, {how}",
    )
