"""The parts of which a game is put together: view, state, actions and features, and small kernels on them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from montecard.sim.kernel.bits import has_bit, lowest_bit, without_lowest
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, blank, nested, small, whole
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.metrics import rates_among

MAX_PLAYERS = 8
OVER = -1
GRID_SIDE = 32
NO_MORE = (-1, 0)  # what `take_back` gives once no move is left to undo


class BaseView(Record):
    """The start of every game's view: all that a strategy may know, and nothing else."""

    players: int = whole("the number of seats")
    seat: int = whole("the seat whose view this is")


class BaseState(Record):
    """The start of every game's state, which must add `view` (a BaseView) and `metrics` (a record of whole numbers).

    What lies open on the table is kept in `view` itself, so that it is never copied; all other fields are hidden.
    """

    mover: int = whole("the seat that decides next, or OVER")
    cards: Stream = nested(Stream, "the luck of the cards")
    order: Stream = nested(Stream, "all other luck at the table, such as who is quickest")
    seating: Row = small(MAX_PLAYERS, "for each seat, its player's place in the list of players")


@dataclass(frozen=True)
class GridVariants:
    """Some features of a grid's moves that depend only on the move and on `number(view)`, which counts from 0.

    `views()` gives a view for each number.
    """

    features: Sequence[str]
    number: Callable[[Any], int]
    views: Callable[[], Sequence[Any]]


@dataclass(frozen=True)
class MoveGrid:
    """Describes a built-in action whose legal moves are `GRID_SIDE * row + column` for all pairs, in rising order.

    `rows(view)` and `columns(view)` give bit sets, and `rows` is empty exactly when the action has no legal move. Each
    of the `variants` is finer than the one before: its number, modulo that one's count, is that one's number.
    """

    rows: Callable[[Any], int]
    columns: Callable[[Any], int]
    variants: Sequence[GridVariants]


@kernel
def in_grid(rows: int, columns: int, move: int) -> bool:
    """Whether a move's row and column are both in these sets."""
    return 0 <= move < GRID_SIDE * GRID_SIDE and has_bit(rows, move // GRID_SIDE) and has_bit(columns, move % GRID_SIDE)


@dataclass(frozen=True)
class Action:
    """A kind of move, as text strategies name it.

    `moves(view, moves) -> count` lists the action's legal moves, and gives 0 at a decision that has none.
    `moves(view)` may return them instead.
    Each legal move belongs to exactly one action.
    """

    name: str
    doc: str
    moves: Callable[..., Any]


@dataclass(frozen=True)
class GridAction(Action):
    """An action with so many moves that strategies do better not to list them."""

    grid: MoveGrid


@dataclass(frozen=True)
class BaseFeature:
    """A value that text strategies can name: a `Feature`, a `Fact` or `Seats`.

    With `actions`, it is about a move of one of those actions, which `value` takes as its last argument.
    """

    kind: ClassVar[str]  # what messages call it
    about: ClassVar[str] = "view"  # the arguments of `value`, but for the move
    name: str
    doc: str
    value: Callable[..., Any]
    actions: Sequence[str] = ()

    @property
    def arguments(self) -> str:
        """The arguments of `value`, as they are written in a call."""
        return f"{self.about}, move" if self.actions else self.about

    @cached_property
    def is_yes_or_no(self) -> bool:
        """Whether its name or its description says that it is 1 or 0."""
        return self.name.startswith("is_") or bool(rates_among({self.name: self.doc}))


@dataclass(frozen=True)
class Feature(BaseFeature):
    """A number about the view, `value(view)`, or about a move, `value(view, move)`. `labels` names 0, 1, ..."""

    kind = "feature"
    labels: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class BulkFeature(Feature):
    """A feature of a move that takes little longer for all the legal moves than for one.

    `values(view, moves, count, values)` writes `value(view, moves[i])` to `values[i]`, for moves of one action.
    """

    values: Callable[[Any, Row, int, Row], None]


class FieldFeature(Feature):
    """A feature that a user's game gets without declaring it, for a field of its view."""


class Fact(BaseFeature):
    """A number that the mover knows of any seat, `value(view, seat)`. One named `score` says who the `leader` is."""

    kind, about = "fact", "view, seat"


@dataclass(frozen=True, kw_only=True)
class BulkFact(Fact):
    """A fact that takes little longer for all the seats than for one. `values(view, values)` writes it by seat."""

    values: Callable[[Any, Row], None]


@dataclass(frozen=True)
class Seats(BaseFeature):
    """A word for one seat or `several`, such as `owner` in `owner.hand`. `value(view)` gives them as a bit mask."""

    kind = "seat word"
    several: bool = False


def options_to_view(state: Any, rules: Mapping[str, Any]) -> None:
    """Writes each option into the view's field of the same name."""
    for name, value in rules.items():
        setattr(state.view, name, value)


@kernel
def _best_scores(players: int, scores: Row, sign: int) -> int:
    best, seats = sign * scores[0], 0
    for seat in range(1, players):
        best = max(best, sign * scores[seat])
    for seat in range(players):
        seats |= int(sign * scores[seat] == best) << seat
    return seats


@kernel
def highest_scores(state: Any, scores: Row) -> int:
    """The set of seats that have the highest score."""
    return _best_scores(state.view.players, scores, 1)


@kernel
def lowest_scores(state: Any, scores: Row) -> int:
    """The set of seats that have the lowest score."""
    return _best_scores(state.view.players, scores, -1)


@kernel
def list_bits(members: int, moves: Row) -> int:
    """Lists a set as moves, lowest first, and returns their count."""
    count = 0
    while members:
        moves[count] = lowest_bit(members)
        members = without_lowest(members)
        count += 1
    return count


@kernel
def left_of(view: BaseView, seat: int) -> int:
    """The next seat clockwise."""
    return seat + 1 if seat + 1 < view.players else 0


@kernel
def random_rival(view: BaseView, rng: Stream) -> int:
    """A random seat other than the view's own."""
    return (view.seat + 1 + below(rng, view.players - 1)) % view.players


@kernel
def seats_to(view: BaseView, seat: int) -> int:
    """How many seats clockwise from the view's own another one is: 1 is the left neighbour."""
    return seat - view.seat if seat >= view.seat else seat - view.seat + view.players


Lister = Callable[[Any, Row], int]


def lister(function: Any) -> Any:
    """Adapts a function that returns or yields its moves to the form `function(view, moves) -> count`."""
    written = getattr(function, "py_func", function)
    takes_one = inspect.isfunction(written) and written.__code__.co_argcount == 1
    if not takes_one or written.__code__.co_flags & inspect.CO_VARARGS:
        return function

    @kernel
    def list_returned(view: Any, moves: Row) -> int:
        count = 0
        for move in written(view):
            moves[count] = move
            count += 1
        return count

    vars(list_returned)["stands_for"] = written
    return list_returned


def action_names(moves: Sequence[str]) -> list[str]:
    """The action of each named move: the first word of its name."""
    return [name.split()[0] for name in moves]


def named_actions(moves: Sequence[str], legal_moves: Lister, move_list: type[Any]) -> list[Action]:
    """The actions of a game that only names its moves: one for each first word."""
    names = action_names(moves)

    def action(name: str) -> Action:
        is_own = np.array([each == name for each in names])

        @kernel
        def list_own(view: Any, moves: Row) -> int:
            legal, count = blank(move_list).moves, 0
            for place in range(legal_moves(view, legal)):
                if is_own[legal[place]]:
                    moves[count] = legal[place]
                    count += 1
            return count

        first, *others = (move for move, each in zip(moves, names, strict=True) if each == name)
        return Action(name, f'"{first}" and the like' if others else f'the move "{first}"', list_own)

    return [action(name) for name in dict.fromkeys(names)]
