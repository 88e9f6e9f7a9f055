"""A learned player's observation: named integers about its view of the game, and about each legal move.

They come from the view alone. By default they are the view's fields, the game's features and the move's number. A
built-in game declares better ones, as `Observation`.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from montecard.sim.cards.options import OtherSheet
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.piles import Pile
from montecard.sim.kernel.records import Record, record_type, wholes
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Handicap, Names
from montecard.sim.model.parts import MAX_PLAYERS, Action, FieldFeature
from montecard.sim.model.programs import Nothing
from montecard.sim.model.rules import Rules
from montecard.sim.zones.fields import ALL, NOBODY, OWNER
from montecard.sim.zones.memory import memory_type, remember
from montecard.sim.zones.moving import SeenZone
from montecard.strategies.learned.network import RULE

SURE = "sure wins"
FRACTIONS = 256  # a number that may have a fraction is held as so many times itself
SET_SIZE, COUNTED_CARDS, TOP_CARDS = 63, 14, 3
SHORT_ZONE, MOST_REMEMBERED = 8, 256  # the order of a zone with so little room is observed
MOST_ITEMS, MOST_VALUES = 128, 768  # in one field of the view, and in all: what is longer is mostly a history


@dataclass(frozen=True)
class Observation:
    """The inputs that a game declares for its learned players.

    `look(view, params, memory, rng, facts)` runs once a decision, and `look_at(view, params, memory, move, facts)` once
    a move. Both fill records of `whole` and `wholes`, zero at first. Stored players refer to facts by name, so a fact
    must never change its meaning. `params` holds its defaults. `teacher` is the strategy that learning starts by
    imitating. `temperature` is for a player trained in a league: 1 where it must be unpredictable, and less where it
    has little to hide. `sure_move(view)` gives a move that wins for certain, or -1. A player that has SURE among its
    sources makes that move without asking its network. `cheap_talk` names facts that an opponent can set at little
    cost, and so mislead a player with. Only a reply to a fixed field is given them.
    """

    look: Callable[[Any, Any, Any, Stream, Any], None]
    look_at: Callable[[Any, Any, Any, int, Any], None]
    facts: type[Any]
    move_facts: type[Any]
    memory: type[Record] = Nothing
    params: type[Record] = Nothing
    teacher: str = ""
    temperature: float = 1.0
    sure_move: Callable[[Any], int] | None = None
    cheap_talk: frozenset[str] = frozenset()


@dataclass(frozen=True)
class InputSource:
    """Some values that come together: a field of the view or a feature.

    `code` is an expression for one of them, within loops that count `i0`, `i1`, ... up to the sizes in `shape`.
    A feature of a move has `actions`.
    """

    name: str
    code: str
    shape: tuple[int, ...] = ()
    feature: Callable[..., float] | None = None
    actions: tuple[str, ...] = ()

    @property
    def values(self) -> list[str]:
        return [self.name.format(*index) for index in product(*map(range, self.shape))]


def observation_of(game: Game) -> Observation | None:
    """The observation that a game declares, if any."""
    return game.extra("observation") or (_remembering(game) if game.zoning and game.zoning.zones else None)


@functools.lru_cache(maxsize=64)
def _remembering(game: Game) -> Observation:
    """The observation of a game with zones: what the mover remembers of the hands that it cannot see."""
    zoning, kinds, seats = game.zoning, game.cards.kinds, game.players[-1]
    hands = [at for at, zone in enumerate(zoning.zones) if zone.index == zone.owner == 0 and zone.seen_by != ALL]
    firsts = np.array(hands[: MOST_REMEMBERED // (seats * kinds)], np.int64)
    facts = record_type("Facts", {"remembered": wholes(max(len(firsts) * seats * kinds, 1))})

    @kernel
    def look(view: Any, params: Any, memory: Any, rng: Stream, found: Any) -> None:
        remember(view, memory)
        for place in range(len(firsts)):
            for step in range(1, view.players):
                known, start = memory.known[firsts[place] + seat_after(view, step)], (place * seats + step) * kinds
                for card in range(kinds):
                    found.remembered[start + card] = known[card]

    return Observation(look, kernel(lambda view, params, memory, move, found: None), facts, Nothing, memory_type(game))


def actions_in(game: Game) -> tuple[Action, ...]:
    """A game's actions, or one that has all its moves."""
    return tuple(game.actions) or (Action("move", "any move", game.legal_moves),)


def fact_names(facts: type[Any]) -> list[str]:
    """The name of each number in a record of facts."""
    return [
        name if field.length is None else f"{name}[{place}]"
        for name, field in facts.layout.items()
        for place in range(field.length or 1)
    ]


@kernel
def in_fractions(value: float) -> int:
    """A real number in fixed point, as a count of 1 / FRACTIONS. NaN becomes 0."""
    return int(min(max(value, -1e12), 1e12) * FRACTIONS) if value == value else 0


@kernel
def seat_after(view: Any, seats: int) -> int:
    """The seat `seats` places to the left. From the player count up, `seats` itself, which is an unused seat."""
    return (view.seat + seats) % view.players if seats < view.players else seats


@kernel
def members(pile: Pile, word: int) -> int:
    """A bit set of the pile's cards: those from 0 to 62 if `word` is 0, and the next 63 if it is 1."""
    found = 0
    for card in pile:
        found |= int(card // SET_SIZE == word) << card % SET_SIZE
    return found


@kernel
def from_top(pile: Pile, depth: int) -> int:
    """The card at some depth in a pile, or -1."""
    return pile[-1 - depth] if depth < len(pile) else -1


def _pile(layout: type[Any], name: str, code: str, shape: tuple[int, ...]) -> Iterator[InputSource]:
    """The inputs for a pile: its size, which cards it holds and how many, and the order of only the top few."""
    index = f"i{len(shape)}"
    yield InputSource(f"{name}.size", f"len({code})", shape)
    yield InputSource(f"{name}.members[{{}}]", f"members({code}, {index})", (*shape, 2))
    yield InputSource(f"{name}.count[{{}}]", f"{code}.count({index})", (*shape, COUNTED_CARDS))
    yield InputSource(
        f"{name}.top[{{}}]", f"from_top({code}, {index})", (*shape, min(layout.layout["cards"].length, TOP_CARDS))
    )


def _zone(game: Game, word: str) -> Iterator[InputSource]:
    """The inputs for a field of zones, counted from the mover if there is one for each seat."""
    field, kinds = game.zoning.fields[word], game.cards.kinds
    name, code, shape = f"view.{word}", f"view.{word}", tuple[int, ...]()
    if word in game.zoning.by_seat:
        name, code, shape = f"{name}[+{{}}]", f"{code}[seat_after(view, i0)]", (game.players[-1],)
    elif field.length:
        name, code, shape = f"{name}[{{}}]", f"{code}[i0]", (field.length,)
    yield InputSource(f"{name}.size", f"len({code})", shape)
    if field.seen_by == OWNER:
        name, code, shape = f"view.{word}[+0]", f"view.{word}[view.seat]", ()
    if field.seen_by != NOBODY:
        index, copies = f"i{len(shape)}", max(game.cards.columns["count"])
        if copies > 1 and kinds * max(shape, default=1) <= MOST_ITEMS:
            yield InputSource(f"{name}.count[{{}}]", f"{code}.count({index})", (*shape, kinds))
        else:
            yield InputSource(f"{name}.members[{{}}]", f"members({code}, {index})", (*shape, -(-kinds // SET_SIZE)))
        if field.seen_by != OWNER and field.room <= SHORT_ZONE:
            yield InputSource(
                f"{name}.at[{{}}]", f"({code}[{index}] if {index} < len({code}) else -1)", (*shape, field.room)
            )
        if field.seen_by == ALL:
            yield InputSource(f"{name}.top", f"from_top({code}, 0)", shape)


def _fields(game: Game, layout: type[Any], name: str, code: str, shape: tuple[int, ...]) -> Iterator[InputSource]:
    """The inputs for a record's fields. A per-seat array comes twice: as it is, and from the mover, as `[+1]`."""
    for word, field in layout.layout.items():
        if game.zoning and layout is game.view and (word in ("_past", "sheet") or issubclass(field.item, SeenZone)):
            yield from _zone(game, word) if issubclass(field.item, SeenZone) else ()
            continue
        index, forms = f"i{len(shape)}", [("", "", shape)]
        if field.length is not None:
            forms = [("[{}]", f"[{index}]", (*shape, field.length))]
            if 1 < field.length in (game.players[-1], MAX_PLAYERS) and "[+" not in name:
                forms.append(("[+{}]", f"[seat_after(view, {index})]", (*shape, field.length)))
        for label, subscript, sizes in forms:
            path, reading = f"{name}.{word}{label}", f"{code}.{word}{subscript}"
            if field.width:
                path, reading, sizes = f"{path}[{{}}]", f"{reading}[i{len(sizes)}]", (*sizes, field.width)
            if issubclass(field.item, Pile):
                yield from _pile(field.item, path, reading, sizes)
            elif field.holds_records:
                yield from _fields(game, field.item, path, reading, sizes)
            else:
                yield InputSource(path, f"in_fractions({reading})" if field.item is np.float64 else reading, sizes)


def _all_sources(game: Game) -> Iterator[InputSource]:
    yield from _fields(game, game.view, "view", "view", ())
    yield InputSource("move", "move", actions=tuple(action.name for action in actions_in(game)))
    for feature in (each for each in game.features if not isinstance(each, FieldFeature)):
        code = "in_fractions({}(view, move))" if feature.actions else "in_fractions({}(view))"
        name = f"feature {feature.name}".replace("{", "{{").replace("}", "}}")
        yield InputSource(name, code, (), feature.value, tuple(feature.actions))


@functools.lru_cache(maxsize=64)
def sources_of(game: Game) -> dict[str, InputSource]:
    """All that a learned player could observe of a game by default, by name."""
    return {source.name: source for source in _all_sources(game)}


def rule_inputs(rules: Rules) -> dict[str, int]:
    """The options as whole numbers, by input name. A view need not show them, but every player knows the rules."""
    found: dict[str, int] = {}
    for option in rules.game.options:
        name, value = f"{RULE}{option.name}", rules.values[option.name]
        if isinstance(option, Choice | Names):
            chosen = [value] if isinstance(value, str) else value or ()
            found |= {f"{name}[{choice}]": int(choice in chosen) for choice in option.choices}
        elif isinstance(value, int):
            found[name] = int(value)
        elif value is not None and not isinstance(option, Handicap | OtherSheet):
            found |= {f"{name}[{place}]": int(figure) for place, figure in enumerate(value)}
    return found


def usual_sources(game: Game) -> tuple[str, ...]:
    """The sources of a new player. In a game that declares its observation, only what house rules have added."""
    covered = sources_of(game.home) if game.extras.observation else {}
    sizes = {name: int(np.prod(source.shape)) for name, source in sources_of(game).items() if name not in covered}
    names = sorted((name for name in sizes if sizes[name] <= MOST_ITEMS), key=sizes.__getitem__)
    totals = np.cumsum([sizes[name] for name in names])
    kept = [name for name, total in zip(names, totals, strict=True) if total <= MOST_VALUES]
    return (*kept, SURE) if (observation := observation_of(game)) and observation.sure_move else tuple(kept)
