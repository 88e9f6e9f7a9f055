"""Features about seats in text rules, such as `owner.hand` and `max(others.score)`: a seat word and a fact."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from montecard.sim.kernel.bits import either, has_bit, lowest_bit, without_lowest
from montecard.sim.kernel.lanes import larger
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Record, Row, reals, unwritten
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS, BaseFeature, BulkFact, Fact, Feature, Seats, left_of, seats_to
from montecard.strategies.contract import generated

ME, SCORE = "me", "score"
WAYS = ("", "max", "min")  # to make one number of several seats': that of the first clockwise, the highest, the lowest
FIRST, HIGHEST, LOWEST = range(3)


@kernel
def _everyone(view: Any) -> int:
    return (1 << view.players) - 1


_SEATS = (
    Seats(ME, "you", lambda view: 1 << view.seat),
    Seats("next", "your left neighbour", lambda view: 1 << left_of(view, view.seat)),
    Seats("previous", "your right neighbour", lambda view: 1 << either(view.seat == 0, view.players, view.seat) - 1),
    Seats("others", "everyone but you", lambda view: _everyone(view) ^ 1 << view.seat, several=True),
)
_OFFSET = Fact("offset", "seats from you to it, clockwise: 1 is your left neighbour", seats_to)


class _BySeat(Record):
    """A fact's value for each seat."""

    values: Row = reals(MAX_PLAYERS)


def _reader(fact: Fact) -> tuple[Callable[..., None], Callable[..., float]]:
    """The kernels `prepare(view, ready)` and `read(view, seat, ready)`, which read a fact about several seats."""
    value = fact.value
    if isinstance(fact, BulkFact):
        return fact.values, kernel(lambda view, seat, ready: ready[seat])
    return kernel(lambda view, ready: None), kernel(lambda view, seat, ready: value(view, seat))


def _standings(game: Game) -> tuple[tuple[Seats, ...], tuple[Fact, ...]]:
    """The words that follow from a game's `score`, if it has one."""
    scores = [fact for fact in game.facts if fact.name == SCORE and not fact.actions]
    if not scores:
        return (), ()
    (prepare, score), sign = _reader(scores[0]), game.score_sign

    @kernel
    def best(view: Any, direction: int) -> int:
        seats, most, ready = 0, -math.inf, unwritten(_BySeat).values
        prepare(view, ready)
        for seat in range(view.players):
            value = direction * score(view, seat, ready) * 1.0
            seats, most = either(value > most, 0, seats) | int(value >= most) << seat, larger(most, value)
        return seats

    @outlined
    def rank(view: Any, seat: int) -> int:
        ready = unwritten(_BySeat).values
        prepare(view, ready)
        own, better = sign * score(view, seat, ready), 0
        for other in range(view.players):
            better += sign * score(view, other, ready) > own
        return better + 1

    return (
        Seats("leader", "whoever has the best score", lambda view: best(view, sign)),
        Seats("trailer", "whoever has the worst score", lambda view: best(view, -sign)),
    ), (
        Fact("rank", "its place by score, from 1; those who tie share the better place", rank),
        Fact("behind", "1 if someone has a better score", lambda view, seat: int(not has_bit(best(view, sign), seat))),
        Fact("leading", "1 if it alone has the best score", lambda view, seat: int(best(view, sign) == 1 << seat)),
    )


@functools.lru_cache(maxsize=64)
def seats_of(game: Game) -> dict[str, Seats]:
    """The words for seats that every game has, and the game's own. There are none in a game with no facts."""
    known = (*_SEATS, *_standings(game)[0], *game.seats) if game.facts or game.seats else ()
    return {each.name: each for each in known}


@functools.lru_cache(maxsize=64)
def facts_of(game: Game) -> dict[str, Fact]:
    """What a rule can say about a seat: the game's own facts, and those that every game has."""
    own = {fact.name: fact for fact in game.facts}
    common = (*_standings(game)[1], _OFFSET) if seats_of(game) else ()
    return own | {fact.name: fact for fact in common if fact.name not in own}


def _membership(word: str, seats: Seats) -> Fact:
    members = seats.value
    if seats.actions:
        return Fact(
            f"is_{word}", f"1 if it is {word}", lambda view, seat, move: members(view, move) >> seat & 1, seats.actions
        )
    return Fact(f"is_{word}", f"1 if it is {word}", lambda view, seat: members(view) >> seat & 1)


@functools.lru_cache(maxsize=64)
def all_facts(game: Game) -> dict[str, Fact]:
    """A game's facts, with those that `owner == leader` stands for, such as `is_leader`."""
    return {f"is_{word}": _membership(word, seats) for word, seats in seats_of(game).items()} | facts_of(game)


def seat_word(who: str, fact: str, way: int = FIRST) -> str:
    """The word for a fact about some seats, such as `owner.hand` or `max(others.score)`."""
    return f"{WAYS[way]}({who}.{fact})" if way else f"{who}.{fact}"


@functools.lru_cache(maxsize=64)
def seat_words(game: Game) -> dict[str, tuple[int, str, str]]:
    """Every `seat_word`, with its way (an index in WAYS), seats and fact, in the order that `seat_reader` uses."""
    return {
        seat_word(who, fact, way): (way, who, fact)
        for fact in all_facts(game)
        for who in seats_of(game)
        for way in range(len(WAYS))
    }


@kernel
def _considered(view: Any, seats: int, way: int) -> int:
    """The seats, or just the first of them clockwise from the mover's left."""
    seats &= _everyone(view)
    later = seats & -(2 << view.seat)
    first = either(later != 0, later, seats)
    return either(way == FIRST, first & -first, seats)


@kernel
def _joined(way: int, is_first: bool, so_far: float, value: float) -> float:
    return value if is_first else max(so_far, value) if way == HIGHEST else min(so_far, value)


_OVER_SEATS = """\
def over({arguments}, seats):
    left, result = seats, 0.0
    {prepare}
    while left:
        seat = lowest_bit(left)
        result, left = joined({way}, left == seats, result, {fact} * 1.0), without_lowest(left)
    return result
"""
_OF_ONE_SEAT = """\
def over({arguments}, seats):
    seat = lowest_bit(seats)
    return {fact} * 1.0 if seats else 0.0
"""
_PREPARE = "ready = unwritten(BySeat).values; all_at_once(view, ready)"
_NAMES: dict[str, Any] = {"joined": _joined, "lowest_bit": lowest_bit, "without_lowest": without_lowest}
_NAMES |= {"unwritten": unwritten, "BySeat": _BySeat}


@dataclass(frozen=True, kw_only=True)
class SeatFeature(Feature):
    """A fact about some seats. Where those are the same for every move, `seats(view)` gives them, and the feature of a
    move is `over(view, move, seats)`.
    """

    seats: Callable[[Any], int] | None
    over: Callable[..., float]


@functools.lru_cache(maxsize=1024)
def seat_feature(game: Game, word: str) -> Feature:
    """The feature for one of `seat_words`. It is 0 when no seat matches. Any other word raises KeyError."""
    way, who, name = seat_words(game)[word]
    seats, fact = seats_of(game)[who], all_facts(game)[name]
    actions = [each for each in fact.actions or seats.actions if each in (seats.actions or fact.actions)]
    arguments, at_once = "view, move" if actions else "view", fact.values if isinstance(fact, BulkFact) else None
    source = (_OF_ONE_SEAT if way == FIRST else _OVER_SEATS).format(
        arguments=arguments,
        way=way,
        prepare=_PREPARE if at_once else "",
        fact="ready[seat]" if at_once and way != FIRST else f"fact({fact.arguments})",
    )
    over = kernel(generated(source, _NAMES | {"fact": fact.value, "all_at_once": at_once}))
    source = f"def among({seats.arguments}): return considered(view, members({seats.arguments}), {way})"
    among = kernel(generated(source, {"considered": _considered, "members": seats.value}))
    source = f"def value({arguments}): return over({arguments}, among({seats.arguments}))"
    value = kernel(generated(source, {"over": over, "among": among}))
    return SeatFeature(name, fact.doc, value, actions, seats=None if seats.actions else among, over=over)


def _by_number(arguments: str, words: list[BaseFeature]) -> Callable[..., Any]:
    lines = [
        f"if number == {number}:\n        return word_{number}({each.arguments})" for number, each in enumerate(words)
    ]
    exact = " * 1.0" if isinstance(words[0], Fact) else " + 0"
    source = "\n    ".join([f"def read({arguments}, number):", *(line + exact for line in lines), f"return 0{exact}"])
    return outlined(generated(source, {f"word_{number}": each.value for number, each in enumerate(words)}))


@functools.lru_cache(maxsize=64)
def seat_reader(game: Game) -> Callable[[Any, int, int], float]:
    """The kernel `read(view, move, the place of a word in seat_words)`, for a game that has any."""
    ways, count = len(WAYS), len(seats_of(game))
    members = _by_number("view, move", list(seats_of(game).values()))
    fact = _by_number("view, seat, move", list(all_facts(game).values()))
    source = _OVER_SEATS.format(
        arguments="view, move, number",
        prepare="",
        way=f"number % {ways}",
        fact=f"fact(view, seat, move, number // {ways * count})",
    )
    over = kernel(generated(source, _NAMES | {"fact": fact}))

    @outlined
    def read(view: Any, move: int, number: int) -> float:
        return over(view, move, number, _considered(view, members(view, move, number // ways % count), number % ways))

    return read
