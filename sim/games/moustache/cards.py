"""Moustache's cards. An animal is 11 * colour + number, with chameleons as a fifth colour; the jokers come last."""

from montecard.sim.kit import Cards, kernel

NUMBERS = 11
GREEN, PINK, ORANGE, BLUE, CHAMELEON, JOKER = range(6)
COLOURS = ("green", "pink", "orange", "blue", "chameleon", "joker")
FIRST_CHAMELEON = NUMBERS * CHAMELEON
PIGEON, UNICORN, MONKEY, CARDS = range(NUMBERS * JOKER, NUMBERS * JOKER + 4)
NO_CARD = -1

CARD_NAMES = (
    *(f"{colour} {number}" for colour in COLOURS[:JOKER] for number in range(NUMBERS)),
    "Pigeon",
    "Unicorn",
    "Monkey",
)
PACK = Cards(
    CARD_NAMES,
    colour=[colour for colour in COLOURS[:JOKER] for _ in range(NUMBERS)] + ["none"] * 3,
    number=[*range(NUMBERS)] * JOKER + [0] * 3,
)

# Sets of cards. Those of another colour or number are these, shifted.
GREENS = (1 << NUMBERS) - 1
ZEROS = sum(1 << NUMBERS * colour for colour in range(JOKER))

PINKS, ORANGES, BLUES, CHAMELEONS = (GREENS << NUMBERS * colour for colour in range(PINK, JOKER))
ONES, TWOS, THREES, EIGHTS = (ZEROS << number for number in (1, 2, 3, 8))
PLAIN = (1 << FIRST_CHAMELEON) - 1
ANIMALS = PLAIN | CHAMELEONS
JOKERS = 1 << PIGEON | 1 << UNICORN | 1 << MONKEY


@kernel
def colour_of(card: int) -> int:
    """A card's colour: CHAMELEON and JOKER count as colours."""
    return card * 47 >> 9  # card // 11, for cards below 64


@kernel
def number_of(card: int) -> int:
    """An animal's number."""
    return card - NUMBERS * colour_of(card)


@kernel
def all_of_colour(colour: int) -> int:
    """The set of a colour's cards."""
    return GREENS << NUMBERS * colour


@kernel
def in_every_colour(numbers: int) -> int:
    """The set of plain cards that have one of a set of numbers."""
    return numbers * (ZEROS & PLAIN)


def listed(cards: int) -> list[int]:
    """The members of a set of cards or seats, lowest first."""
    return [card for card in range(CARDS) if cards >> card & 1]
