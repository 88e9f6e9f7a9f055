"""Spicy's cards, declarations and moves, as numbers.

A plain card or a declaration is `10 * spice + number - 1`; the wilds follow. A set of either is a bit mask.
"""

import numpy as np

from montecard.sim.kit import Cards, kernel

SPICES = ("chili", "wasabi", "pepper")
SPICE_WILD, NUMBER_WILD, KINDS = 30, 31, 32
DECLARATIONS = 30
CARD_NAMES = (*(f"{spice} {number}" for spice in SPICES for number in range(1, 11)), "spice wild", "number wild")

NUMBERS = np.array([*range(1, 11)] * len(SPICES) + [0, 0])  # by card: quicker than Python's remainder
PACK = Cards(
    CARD_NAMES,
    count=[3] * DECLARATIONS + [5, 5],
    spice=[spice for spice in SPICES for _ in range(10)] + ["none"] * 2,
    number=NUMBERS.tolist(),
)

CHILIES = 2**10 - 1
ONES = 1 | 1 << 10 | 1 << 20
SIXES, TENS = ONES << 5, ONES << 9
PLAIN = CHILIES * ONES
ONE_TO_THREE = 0b111
OPENINGS = ONE_TO_THREE * ONES

# A play is `KINDS * card + declaration`. TUCK and COPY have the card added.
PASS = KINDS * KINDS
DECLINE, CHALLENGE_SPICE, CHALLENGE_NUMBER, CHALLENGE_COPY, STOP = range(PASS + 1, PASS + 6)
TUCK, COPY = PASS + KINDS, PASS + 2 * KINDS
TRAITS = ("spice", "number", "both")

_PLAIN_MOVES = {
    PASS: "pass",
    DECLINE: "decline",
    CHALLENGE_SPICE: "challenge spice",
    CHALLENGE_NUMBER: "challenge number",
    CHALLENGE_COPY: "challenge",
    STOP: "stop",
}


@kernel
def spice_of(card: int) -> int:
    """0 to 2 for a plain card or a declaration, 3 for a wild."""
    return card * 13 >> 7  # card // 10, for cards below 64


@kernel
def number_of(card: int) -> int:
    """1 to 10 for a plain card or a declaration, 0 for a wild."""
    return int(NUMBERS[card & KINDS - 1])


@kernel
def numbers_in(cards: int) -> int:
    """The numbers in a set of plain cards, as the set of the chilies that have them."""
    return (cards | cards >> 10 | cards >> 20) & CHILIES


@kernel
def whole_spices(plain_cards: int) -> int:
    """All ten cards of each spice that a set has any of. The sum carries into the bit of a spice's 10."""
    tens = ((plain_cards & PLAIN - TENS) + (PLAIN - TENS) | plain_cards) & TENS
    return (tens << 1) - (tens >> 9)


@kernel
def play_move(card: int, declaration: int) -> int:
    # The move that plays a card with a declaration.
    return KINDS * card + declaration


@kernel
def card_of(move: int) -> int:
    """The card that a play, a copy or a tuck lays."""
    return move >> 5 if move < PASS else move & KINDS - 1


@kernel
def declaration_of(play: int) -> int:
    # What a play declares.
    return play & KINDS - 1


def name_move(view: object, move: int) -> str:
    """A move in words."""
    if move < PASS:
        return f"play {CARD_NAMES[card_of(move)]} as {CARD_NAMES[declaration_of(move)]}"
    return _PLAIN_MOVES.get(move) or f"{'copy with' if move >= COPY else 'tuck'} {CARD_NAMES[card_of(move)]}"
