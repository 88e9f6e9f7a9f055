"""The twenty objectives, and what the white ones do to a card's stars."""

from montecard.sim.games.moustache.cards import CHAMELEONS, EIGHTS, GREENS, ONES, ORANGES, PINKS
from montecard.sim.kit import Row, Stream, kernel, lowest_bit, random_bit, without_lowest

EFFECTS = {
    "green_negative": "a green card's stars change sign",
    "orange_double": "an orange card's stars double",
    "ones_three": "a 1 is worth 3 stars",
    "pass_three": "everyone passes three cards left before the first trick",
    "pink_plus": "a pink card is worth one star more",
    "pink_open": "pink cards in hands are public",
    "most_blue": "the team that takes more blue cards loses 5 stars",
    "eights_minus": "an 8 is worth -3 stars",
    "chameleon_minus": "a chameleon is worth -1 star",
    "three_tricks": "a team that alone wins exactly 3 tricks wins the round",
    "twos_win": "the 2 of the strongest colour wins a trick",
    "zero_passes": "after a trick with a 0, everyone passes a card left",
    "fewest_stars": "the team with fewer stars wins the round",
    "reserve_last": "everyone lays a card aside for the last trick",
    "same_numbers": "animals that share a number in a trick are discarded",
    "threes_low": "in a trick with a 3, the lowest number of the strongest colour wins",
    "shifting_lead": "each plain card makes its colour the lead colour",
    "reverse_colours": "green is the strongest colour and blue the weakest",
    "chameleon_strongest": "chameleons have the strongest colour left in the trick",
    "second_chameleon": "two chameleons in a trick are discarded at once",
}
NAMES = tuple(EFFECTS)
(
    GREEN_NEGATIVE, ORANGE_DOUBLE, ONES_THREE, PASS_THREE, PINK_PLUS,
    PINK_OPEN, MOST_BLUE, EIGHTS_MINUS, CHAMELEON_MINUS, THREE_TRICKS,
    TWOS_WIN, ZERO_PASSES, FEWEST_STARS, RESERVE_LAST, SAME_NUMBERS,
    THREES_LOW, SHIFTING_LEAD, REVERSE_COLOURS, CHAMELEON_STRONGEST, SECOND_CHAMELEON,
    NO_OBJECTIVE,
) = range(len(NAMES) + 1)  # fmt: skip

# Sets of objectives. Each colour lists its four for beginners first, and the expansion's two last.
WHITE = (1 << TWOS_WIN) - 1
BLACK = WHITE << TWOS_WIN
BEGINNER = 0b1111 | 0b1111 << TWOS_WIN
EXPANSION = 0b11 << CHAMELEON_MINUS | 0b11 << CHAMELEON_STRONGEST
ABOUT_CHAMELEONS = EXPANSION & ~(1 << THREE_TRICKS)

BLUE_PENALTY = 5


@kernel
def draw_objective(pool: int, place: int, rng: Stream) -> int:
    """Draws a round's objective: white, black, white, black."""
    return random_bit(rng, pool & (BLACK if place & 1 else WHITE))


@kernel
def _effect_on_stars(objective: int) -> tuple[int, int, int]:
    """The cards that it concerns, what it multiplies their stars by, and what it then adds."""
    if objective == GREEN_NEGATIVE:
        return GREENS, -1, 0
    if objective == ORANGE_DOUBLE:
        return ORANGES, 2, 0
    if objective == ONES_THREE:
        return ONES, 0, 3
    if objective == PINK_PLUS:
        return PINKS, 1, 1
    if objective == EIGHTS_MINUS:
        return EIGHTS, 0, -3
    if objective == CHAMELEON_MINUS:
        return CHAMELEONS, 0, -1
    return 0, 1, 0


@kernel
def change_stars(stars: Row, deck: int, objective: int) -> int:
    """Applies an objective to the running stars of a deck's cards, and returns the change in their sum."""
    cards, factor, bonus = _effect_on_stars(objective)
    cards, change = cards & deck, 0
    while cards:
        card = lowest_bit(cards)
        before = stars[card]
        stars[card] = factor * before + bonus
        change += stars[card] - before
        cards = without_lowest(cards)
    return change
