"""Go da Cheese's cards and moves, as numbers. A set of either is a bit mask."""

from montecard.sim.kit import Cards

MOUSE, MARKED_MOUSE, FAT_MOUSE, KING_MOUSE, CAT, MARKED_CAT, DOG = range(7)
KINDS = 7
CARDS = ("mouse", "marked_mouse", "fat_mouse", "king_mouse", "cat", "marked_cat", "dog")
MARKED = 1 << MARKED_MOUSE | 1 << MARKED_CAT

# What a queue shows of a card that is face down. One laid second or third can only be a marked one.
UNKNOWN, UNKNOWN_MARKED = KINDS, KINDS + 1
CARD_NAMES = (*(card.replace("_", " ") for card in CARDS), "card", "marked card")
PACK = Cards(CARD_NAMES[:KINDS], count=(7, 2, 2, 1, 1, 1, 1))  # of each player

# The move that lays a card is the card itself. PICK has a queue's number added.
DRAW, PLACE, SHOW, HIDE, PICK = range(KINDS, KINDS + 5)
_PLAIN_MOVES = {DRAW: "draw", PLACE: "place", SHOW: "show", HIDE: "hide"}


def name_move(view: object, move: int) -> str:
    """A move in words."""
    if move < KINDS:
        return f"lay {CARD_NAMES[move]}"
    return _PLAIN_MOVES.get(move) or f"pick queue {move - PICK}"
