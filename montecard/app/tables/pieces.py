"""What a game's table, its scores and its clickable position are described with. Templates draw these as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar

from montecard.sim.language import tr


@dataclass(frozen=True)
class Face:
    """A card as it is drawn. `colour` is a class of the style sheet, and `icon` a symbol of `icons.svg.jinja`.

    A card with neither rank nor icon has its name written on it, unless it lies face down.
    """

    name: str
    colour: str = "back"
    rank: str = ""
    icon: str = ""
    foot: str = ""


@dataclass(frozen=True)
class Spread:
    """Cards that lie together, each with the move that a click on it makes, and `hidden` more that lie face down."""

    title: str
    seat: int | None = None
    cards: Sequence[tuple[Face, int | None]] = ()
    hidden: int = 0


@dataclass(frozen=True)
class Score:
    """The points of a seat or a team, and the `parts` that add up to them. A number that is still secret is None.

    `cards` are those that were scored, each with whether it counted.
    """

    seats: Sequence[int]
    total: int | None
    parts: Sequence[tuple[str, int | None]] = ()
    cards: Sequence[tuple[Face, bool]] = ()
    has_won: bool = False


@dataclass(frozen=True)
class Tally:
    """Everyone's scores, for the game or for one round, and a note on how they are counted.

    A round of tricks has its last one, as each card's face, its number and its seat, and the seat that won it.
    """

    title: str
    scores: Sequence[Score]
    note: str = ""
    last_trick: Sequence[tuple[Face, int, int]] = ()
    last_winner: int | None = None


@dataclass(frozen=True)
class Line:
    """A line of a typed position, `key: ...`, that can be set by clicking. One that is not main is folded away."""

    kind: ClassVar[str]
    key: str
    title: str
    _: KW_ONLY
    is_main: bool = True


@dataclass(frozen=True)
class CardsLine(Line):
    """A list of at `most` so many cards. `faces` has the cards to pick from, by the words that a position has.

    `headings` begin at some of those words.
    """

    kind = "cards"
    faces: Mapping[str, Face]
    most: int | None = None
    headings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class NumbersLine(Line):
    """A number for each label, or a single number if there are no labels. One that `is_signed` may be negative."""

    kind = "numbers"
    labels: Sequence[str] = ()
    is_signed: bool = False


@dataclass(frozen=True)
class WordsLine(Line):
    """One of some words or, in the order of their picking, at `most` so many. `choices` says each in full."""

    kind = "words"
    choices: Mapping[str, str]
    most: int = 1


def seat_names(players: int, own: int | None = None) -> list[str]:
    """What each seat is called at the table."""
    return [
        tr("You ({seat:nth} seat)", seat=seat) if seat == own else tr("{seat:Nth} seat", seat=seat)
        for seat in range(players)
    ]


def seat_choices(players: int) -> dict[str, str]:
    """The seats, as the choices of a `WordsLine`."""
    return {str(seat): name for seat, name in enumerate(seat_names(players))}
