"""Wraps a user's game in run-time checks, so that a fault raises an error instead of giving wrong figures."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from types import FunctionType, SimpleNamespace
from typing import Any

from montecard.sim.cards.cards import Cards
from montecard.sim.cards.options import with_sheet
from montecard.sim.cards.reading import MOST_KINDS
from montecard.sim.compiler.reach import Reach, place_in, place_of, plain_function
from montecard.sim.errors import InputError, MontecardError, quoted, suggestion
from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.bridge import Reader, bridged, kept_at
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.piles import Pile
from montecard.sim.kernel.records import Record, Row, blank, not_a_field, reals, wholes
from montecard.sim.kernel.streams import Stream
from montecard.sim.language import msg
from montecard.sim.loading.rewriting import rewriter
from montecard.sim.loading.sources import import_hint
from montecard.sim.model.definition import KERNELS, hooks
from montecard.sim.model.fault import Fault
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS, OVER, BaseView, Feature, FieldFeature, action_names, named_actions
from montecard.sim.parsing.values import normalize
from montecard.sim.zones.layout import laid_out
from montecard.sim.zones.notation import notation_for
from montecard.sim.zones.playing import played

LARGEST_SCORE = 2**53
NO_FIRST_MOVER = "`start` must set state.mover to a seat, from 0 to players - 1"
NO_NEXT_MOVER = "`apply` must set state.mover to a seat, from 0 to players - 1, or to OVER"
NOT_WHOLE = "`score` must give whole numbers: count in a smaller unit, such as half points"
NO_WINNER = "`winners` must return one seat or more, as bits: 1 << seat, joined with |"
# What an uncompiled function gives, where that is no whole number.
GIVES = {"is_legal": "call.fraction != 0", "won": "call.fraction != 0", "take_back": "call.result, call.second"}


class HookError(InputError):
    """A failure in one of a game's uncompiled functions, as opposed to `prepare` refusing some options."""

    usual_code = "faulty_game"


class _Exact(Record):
    """The scores as a user's `score` writes them, so that a fraction can be noticed."""

    scores: Row = reals(MAX_PLAYERS)


class _Scores(Record):
    """The scores as an uncompiled `winners` reads them."""

    scores: Row = wholes(MAX_PLAYERS)


class _Counts(Record):
    """The counts that an uncompiled `count_held` adds to."""

    counts: Row = wholes(MOST_KINDS)


def _check_cards(game: Game) -> None:
    """Refuses code that names a card which there is not, or a column of the sheet that cannot be read."""
    for use in reach_of(game, kernels_of(game)).uses:
        if isinstance(use.owner, Cards) and use.name not in use.owner.constants:
            raise InputError(f"{use.place}: {use.owner.why_no(use.name)}", code="bad_game")
        if isinstance(use.value, Cards) and not use.next_name:
            advice = f"write {use.name}.kinds for their number, and look a card up by its name outside any function"
            raise InputError(f"{use.place}: compiled code cannot take the cards as a whole: {advice}", code="bad_game")
        if use.name == "sheet" and game.cards and (fault := game.cards.faults.get(use.next_name)):
            raise InputError(fault, code="bad_game")


def _check_luck(game: Game) -> None:
    """Refuses luck that a replay could not follow, in a game with zones."""
    for use in reach_of(game, [game.start, game.apply, game.resolve]).uses:
        if use.is_attribute and use.name in ("cards", "order"):
            advice = "all luck comes from a zone's shuffle(), which takes no argument, and from roll(state, sides)"
            raise InputError(f"{use.place}: in a game with zones, {advice}", code="bad_game")


def _guarded_kernels(game: Game) -> dict[str, Any]:
    own_start, own_apply, own_score, own_winners = game.start, game.apply, game.score, game.winners or game.best_scores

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
    """The `Reach` (all accessible code and data) of a game as its author wrote it, or of one of its parts."""
    return Reach((game.origin.game if game.origin else game) if part is None else part, game.state.__module__)


def kernels_of(game: Game) -> list[Any]:
    """A game's functions that are compiled: its kernels, strategies and house rules."""
    choosers = [getattr(each, "choose", None) for each in game.strategies]
    return [function for _, function, _ in hooks(game, KERNELS)] + choosers + list(game.house_rules)


def no_field(name: str, layouts: Sequence[type[Record]]) -> str:
    """An error message for a field `name` that none of these records has, with a hint."""
    for layout in layouts:
        if hasattr(layout, name) and name not in layout.layout and not issubclass(layout, Pile):
            return not_a_field(layout, name)
    if all(issubclass(layout, Stream) for layout in layouts):
        return f"a stream has no method {quoted(name)}: use below(rng, n), chance(rng, p) or uniform(rng)"
    if all(issubclass(layout, Pile) for layout in layouts):
        methods = [each for each, member in vars(Pile).items() if callable(member) and each[0] != "_"]
        return f"a pile has no {quoted(name)}. {suggestion(name, methods)}"
    own = [layout for layout in layouts if not issubclass(layout, Pile | Stream)]
    fields = [each for layout in own for each in layout.layout if each[0] != "_" and each not in ("trace", "seating")]
    return f"there is no field {quoted(name)}. {suggestion(name, fields)}"


def cause_of(error: BaseException) -> str:
    """An exception of a user's code in words, with a hint if it names a field that does not exist."""
    if isinstance(error, AttributeError) and isinstance(error.obj, Record):
        return no_field(str(error.name), [type(error.obj)])
    if isinstance(error, AttributeError) and isinstance(error.obj, SimpleNamespace):
        return f"there is no field {quoted(error.name)}. {suggestion(str(error.name), vars(error.obj))}"
    return f"{type(error).__name__}: {error}".removesuffix(": ") + import_hint(error)


def _explaining(game: Game, name: str, function: Callable[..., Any], *results: Any) -> Callable[..., Any]:
    """Wraps a function so that its errors name the user's line. It must return one of the types `results`, if any."""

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


def _with_kernels(game: Game, change: Callable[[Any, str, str], Any]) -> Game:
    """A copy of the game with each kernel, strategies aside, replaced by `change(kernel, name, arguments)`."""
    changed = iter([change(function, name, arguments) for name, function, arguments in hooks(game, KERNELS)])
    own: dict[str, Any] = {name: next(changed) for name in KERNELS if getattr(game, name) is not None}
    for kind, part in (("actions", "moves"), ("features", "value"), ("facts", "value"), ("seats", "value")):
        own[kind] = [dataclasses.replace(each, **{part: next(changed)}) for each in getattr(game, kind)]
    return dataclasses.replace(game, **own)


def _with_strategies(game: Game, change: Callable[[Any], Any]) -> Game:
    """The game with each strategy's function changed. A malformed one is left for `strategies_of` to explain."""

    def is_sound(each: Any) -> bool:
        return isinstance(choose := getattr(each, "choose", None), FunctionType) and choose.__code__.co_argcount == 4

    changed = [dataclasses.replace(each, choose=change(each)) if is_sound(each) else each for each in game.strategies]
    return dataclasses.replace(game, strategies=changed)


def _rewritten(game: Game) -> Game:
    zones = {zone.field for zone in game.zoning.zones} if game.zoning else ()
    change = rewriter(reach_of(game, kernels_of(game)).functions, zones)
    changed = _with_kernels(game, lambda function, *_: change(function))
    return _with_strategies(changed, lambda each: change(each.choose))


def _bridged(game: Game, spec: str) -> Game:
    """A copy of the game whose functions run as plain Python, called from the rest of montecard's compiled code."""
    key, states = (reach_of(game).digest, spec), {each.nbytes: each for each in (game.state, game.recording_state)}

    def record(layout: Any) -> Reader:
        return lambda address, _: kept_at(layout, address)

    readers: dict[str, Reader] = {
        "state": lambda address, size: kept_at(states.get(size, game.state), address),
        "view": record(game.view),
        "rng": record(Stream),
        "choices": lambda address, _: kept_at(_Scores, address).scores,
        "counts": lambda address, _: kept_at(_Counts, address).counts,
        "moves": lambda address, _: kept_at(game.move_list, address).moves,
    }

    def hook(function: Any, name: str, arguments: str) -> Any:
        scores = _Exact if name == "score" else _Scores
        known = readers | {"scores": lambda address, _: kept_at(scores, address).scores}
        reading = [known.get(argument, lambda number, _: number) for argument in arguments.split(", ")]
        gives = "call.fraction" if function in numbers else GIVES.get(name, "call.result")
        return bridged((key, name), plain_function(function), reading, gives)

    def choose(each: Any) -> Any:
        reading = [record(layout) for layout in (game.view, each.params, each.memory, Stream)]
        return bridged((key, "strategy", each.name), each.choose, reading, "call.result")

    numbers = [each.value for each in game.features] + [each.value for each in game.facts]
    return _with_strategies(_with_kernels(game, hook), choose)


def _field_features(game: Game) -> list[FieldFeature]:
    """A feature for each number in the view and for each pile's size, unless the game has another use for the word."""
    taken = {normalize(word) for feature in game.features for word in (feature.name, *feature.labels)}
    taken |= {"true", "false", *(fact.name for fact in game.facts), *(word.name for word in game.seats)}
    ours = [BaseView, *(each for each in game.view.__mro__ if each.__module__.startswith("montecard.sim.games."))]
    features = []
    for name, field in game.view.layout.items():
        is_pile = issubclass(field.item, Pile)
        is_taken = normalize(name) in taken or any(hasattr(each, name) for each in ours)
        is_free = re.fullmatch(r"[^\W\d_]\w*", name) and not is_taken
        if is_free and field.length is None and (is_pile or not field.holds_records):
            doc = f"how many cards: {field.doc or name}" if is_pile else field.doc
            value = eval(f"lambda view: view.{name}{'.size' * is_pile}", {"__name__": __name__})
            features.append(FieldFeature(name, doc, kernel(value)))
    return features


def _move_feature(game: Game, taken: Sequence[Feature]) -> list[FieldFeature]:
    """The feature `which`, as in `bid when which == bid_7`, for actions whose moves no other feature tells apart."""
    told = {action for feature in game.features for action in feature.actions}
    names = action_names(game.moves) if not game.actions else []
    actions = [name for name in dict.fromkeys(names) if names.count(name) > 1 and name not in told]
    # A label of one word would take that word from users' parameters.
    moves = [move if " " in move else f"{move} move" for move in game.moves]
    labels = [normalize(move).replace(" ", "_") for move in moves]
    words = {normalize(word) for feature in taken for word in (feature.name, *feature.labels)}
    if not actions or words & {"which", *labels} or not all(map(str.isidentifier, labels)):
        return []
    return [FieldFeature("which", msg("the move itself"), kernel(lambda view, move: move), actions, moves)]


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    from montecard.sim.compiler.graph import compiled

    return compiled(function, checked=True)


def guarded(game: Game, spec: str) -> Game:
    """A user's game with its kernels checked, its failures explained, and features for its view's fields."""
    if not game.uncompiled:
        _check_cards(game)
    if game.is_declared:
        _check_luck(game)
        game = laid_out(game)
    safe = _bridged(game, spec) if game.uncompiled else _rewritten(game)
    if game.zoning:
        safe = played(safe)
        safe = dataclasses.replace(
            safe, extras=dataclasses.replace(safe.extras, notation=notation_for(safe, _compiled))
        )
    safe = with_sheet(safe)
    actions = safe.actions or named_actions(safe.moves, safe.legal_moves, safe.move_list)
    features = [*safe.features, *_field_features(safe)]
    safe = dataclasses.replace(safe, actions=actions, features=[*features, *_move_feature(game, features)])
    events = [
        dataclasses.replace(event, tell=_explaining(game, f"the event {event.name}", event.tell, str, type(None)))
        for event in safe.events
    ]
    prepare, name_move = _explaining(game, "prepare", safe.prepare), _explaining(game, "name_move", game.name_move, str)
    return dataclasses.replace(safe, **_guarded_kernels(safe), events=events, prepare=prepare, name_move=name_move)
