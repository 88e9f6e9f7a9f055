"""Builds a new Game from an existing one and some house rules."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any

from montecard.sim.compiler.reach import Reach, plain_function
from montecard.sim.errors import quoted, refusal, unknown, within
from montecard.sim.games import BUILT_IN
from montecard.sim.house.hooks import Hook, Move, Noted, Rewiring, follower, hooked, nothing
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import RecordField, Row, blank, nested, record_type, whole
from montecard.sim.language import msg
from montecard.sim.loading.registry import find_game
from montecard.sim.loading.rewriting import rewriter
from montecard.sim.model.events import Event
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Option, Switch, Whole
from montecard.sim.model.parts import BaseState, Feature
from montecard.sim.model.rules import find_option
from montecard.sim.parsing.values import normalize
from montecard.sim.zones.fields import NOBODY, ZoneField
from montecard.sim.zones.layout import CountedTurns

START, MOVE = "start", "move"


def _base(game: Any) -> Game:
    """The game to be changed, as its author wrote it. A path is refused: only an import is sent on to workers."""
    if not isinstance(game, Game) and normalize(game).endswith(".py"):
        module = str(game).rpartition("/")[2].removesuffix(".py")
        message = msg("to change a game of your own, write `from {module} import GAME as BASE`, and give BASE")
        raise refusal("bad_game", message, module=module)
    found = game if isinstance(game, Game) else find_game(game)
    return found.origin.game if found.origin else found


def steps(game: str) -> ModuleType:
    """What a house rule can do in a built-in game, and the names of its cards, as in `steps("spicy").draw`."""
    if not (found := _base(game).extra("steps")):
        raise unknown("built-in game", _base(game).home.name, BUILT_IN)
    return found


def _checked(function: Any, what: str, arguments: str) -> Hook:
    found = plain_function(function)
    wanted = arguments.count(",") + 1
    if not (isinstance(found, FunctionType) and found.__code__.co_argcount == wanted):
        raise refusal("bad_game", "{what} needs a function that takes ({arguments})", what=what, arguments=arguments)
    return found


def _hooks(base: Game, when: str, given: Mapping[str, Hook] | None) -> dict[str, Hook]:
    if not isinstance(given, Mapping | None):
        raise refusal(
            "bad_game", '{when} maps a step or an event to a function, as in {when}={{"move": my_function}}', when=when
        )
    arguments = {event.name: "state, event" for event in base.events} | {START: "state", MOVE: "state, move"}
    names, found = {normalize(name): name for name in arguments}, {}
    for word, function in (given or {}).items():
        if (name := names.get(normalize(word))) is None:
            raise unknown("step or event", word, arguments, within(base.name))
        found[name] = _checked(function, f"{when} {quoted(name)}", arguments[name])
    return found


def _extended(layout: type[Any], what: str, added: Mapping[str, RecordField] | None) -> type[Any]:
    """A record type with the `added` fields at its end, so that code written for `layout` still works."""
    if not isinstance(added or {}, Mapping) or not all(isinstance(f, RecordField) for f in (added or {}).values()):
        raise refusal(
            "bad_game", '{what} maps each new name to a field, as in {what}={{"bonus": whole("points won")}}', what=what
        )
    for name in added or ():
        if name in layout.layout:
            raise refusal(
                "bad_game", "the game already has a field named {name}: give yours another name", name=quoted(name)
            )
    fields = {name: copy.copy(field) for name, field in (added or {}).items()}
    return record_type(layout.__name__, fields, layout) if fields else layout


def _state(base: Game, fields: Mapping[str, Any]) -> type[Any]:
    own = {name: field for name, field in base.state.layout.items() if name not in BaseState.layout}
    return record_type("State", {name: copy.copy(field) for name, field in {**own, **fields}.items()}, BaseState)


def _parts(base: Game, options: Sequence[Option], fields: Any, metrics: Any, noted: str | None) -> dict[str, Any]:
    """The fields of the state that house rules add or extend. A game with zones has its view made later."""
    own_metrics = base.state.layout["metrics"].item if "metrics" in base.state.layout else CountedTurns
    parts = {"metrics": nested(_extended(own_metrics, "metrics", metrics)), **({noted: nested(Noted)} if noted else {})}
    if base.is_declared:
        if noted:
            parts[noted].seen_by = NOBODY
        return {name: _extended(base.state, "fields", fields).layout[name] for name in fields or ()} | parts
    view = _extended(base.view, "options", {option.name: whole(option.doc) for option in options})
    return {"view": nested(_extended(view, "fields", fields))} | parts


def _options(base: Game, added: Sequence[Option], defaults: Mapping[str, Any]) -> list[Option]:
    if not (isinstance(added, Sequence) and all(isinstance(option, Whole | Switch | Choice) for option in added)):
        raise refusal(
            "bad_game", "the options of a house rule are a list, in which each is a Whole, a Switch or a Choice"
        )
    options = {option.name: option for option in base.options}
    for name in options.keys() & {option.name for option in added}:
        message = msg('{base} has the option {name} already. To change its default: rules={{"{name}": ...}}')
        raise refusal("bad_game", message, base=base.name, name=name)
    for name, value in defaults.items():
        option = find_option(base, name)
        options[option.name] = dataclasses.replace(option, default=option.read(value), stand_in="")
    return [*options.values(), *added]


def _preparing(base: Game, added: Sequence[Option]) -> Callable[[Any, Mapping[str, Any]], None]:
    def prepare(state: Any, rules: Mapping[str, Any]) -> None:
        base.prepare(state, {option.name: rules[option.name] for option in base.options})
        for option in added:
            value = rules[option.name]
            setattr(state.view, option.name, option.choices.index(value) if isinstance(option, Choice) else value)

    return prepare


def _kernels(base: Game, before: dict[str, Hook], after: dict[str, Hook], score: Hook, noted: str) -> dict[str, Any]:
    # Guards cannot see through the kernels below, so what they call is rewritten here, with a limit on its loops.
    zones = [name for name, field in base.state.layout.items() if isinstance(field, ZoneField)]
    limited = rewriter(Reach([base.start, base.apply, base.resolve, base.score, score, before, after]).functions, zones)
    before, after = ({name: limited(hook) for name, hook in hooks.items()} for hooks in (before, after))
    before_start, before_move = before.pop(START, nothing), before.pop(MOVE, nothing)
    after_start, after_move = after.pop(START, nothing), after.pop(MOVE, nothing)
    places, events = {name: place for place, name in enumerate(after)}, {event.name: event for event in base.events}
    changes = {
        name: functools.partial(hooked, before=before.get(name), place=places.get(name), noted=noted)
        for name in before | after
    }
    rewired = Rewiring(changes)
    own: list[Any] = [rewired(limited(each)) if each else None for each in (base.start, base.apply, base.resolve)]
    own_start, own_apply, own_resolve = own
    own_score, rescore = limited(base.score), limited(score)
    for name in rewired.changes.keys() - rewired.met:
        message = msg("the rules of {base} never call the `emit` of the event {name}, so nothing can follow it")
        raise refusal("bad_game", message, base=base.name, name=name)
    follow = follower([(events[name], hook) for name, hook in after.items()], noted)

    @kernel
    def start(state: Any) -> None:
        before_start(state)
        own_start(state)
        follow(state)
        after_start(state)

    @kernel
    def apply(state: Any, number: int) -> None:
        move = blank(Move)
        move.seat, move.number = state.mover, number
        before_move(state, move)
        own_apply(state, number)
        follow(state)
        after_move(state, move)

    @kernel
    def resolve(state: Any, numbers: Row) -> None:
        move = blank(Move)
        for seat in range(state.view.players):
            move.seat, move.number = seat, numbers[seat]
            before_move(state, move)
        own_resolve(state, numbers)
        follow(state)
        for seat in range(state.view.players):
            move.seat, move.number = seat, numbers[seat]
            after_move(state, move)

    @kernel
    def changed_score(state: Any, scores: Row) -> None:
        own_score(state, scores)
        rescore(state, scores)

    return {"start": start, "apply": own_apply and apply, "resolve": own_resolve and resolve, "score": changed_score}


def house_rules(
    game: str | Game,
    *,
    name: str,
    title: str = "",
    doc: str = "",
    before: Mapping[str, Hook] | None = None,
    after: Mapping[str, Hook] | None = None,
    score: Callable[[Any, Row], None] | None = None,
    winners: Callable[[Any, Row], int] | None = None,
    rules: Mapping[str, Any] | None = None,
    options: Sequence[Option] = (),
    fields: Mapping[str, RecordField] | None = None,
    metrics: Mapping[str, RecordField] | None = None,
    events: Sequence[Event] = (),
    features: Sequence[Feature] = (),
) -> Game:
    """A new game: `game`, with all that it has, and with these changes. `docs/kit.md` explains each."""
    base = _base(game)
    earlier, later = _hooks(base, "before", before), _hooks(base, "after", after)
    rescore = nothing if score is None else _checked(score, "score", "state, scores")
    all_options = _options(base, options, rules or {})
    noted = f"noted_{len(base.state.layout)}"  # each layer of house rules has its own
    parts = _parts(base, options, fields, metrics, noted if later.keys() - {START, MOVE} else None)
    return dataclasses.replace(
        base,
        **_kernels(base, earlier, later, rescore, noted),
        name=name,
        title=title,
        doc=doc or f"{base.title} with house rules.",
        base=base,
        house_rules=(*base.house_rules, *earlier.values(), *later.values(), rescore),
        state=_state(base, parts),
        prepare=base.prepare if base.is_declared else _preparing(base, options),
        winners=winners or base.winners,
        take_back=None,  # it would undo only what the base's own rules did
        vary=None,
        extras=dataclasses.replace(base.extras, notation=None),
        options=all_options,
        events=[*base.events, *events],
        features=[*base.features, *features],
    )
