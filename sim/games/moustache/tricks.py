"""Finds a trick's winner and the cards won. Only public facts are read, so strategies may try made-up tricks."""

import numpy as np

from montecard.sim.games.moustache.cards import (
    ANIMALS,
    CHAMELEONS,
    FIRST_CHAMELEON,
    GREENS,
    NO_CARD,
    NUMBERS,
    PLAIN,
    THREES,
    TWOS,
    UNICORN,
    ZEROS,
    all_of_colour,
    colour_of,
    in_every_colour,
)
from montecard.sim.games.moustache.objectives import (
    CHAMELEON_STRONGEST,
    REVERSE_COLOURS,
    SAME_NUMBERS,
    SECOND_CHAMELEON,
    SHIFTING_LEAD,
    THREES_LOW,
    TWOS_WIN,
)
from montecard.sim.games.moustache.state import Trick, View, applies
from montecard.sim.kit import either, has_bit, highest_bit, kernel, lowest_bit, rarely, without_lowest

CHAMELEON_FOR = FIRST_CHAMELEON + np.arange(64) % NUMBERS  # by plain card: the one of its number


@kernel
def lay(view: View, trick: Trick, card: int) -> None:
    """Adds a card to a trick. A chameleon takes the lead colour, or waits until there is one."""
    laid, colour = 1 << card, all_of_colour(colour_of(card)) & PLAIN
    chameleons = either(trick.lead == 0, trick.cards, laid) >> FIRST_CHAMELEON & GREENS
    trick.lead = either((colour != 0) & ((trick.lead == 0) | applies(view, SHIFTING_LEAD)), colour, trick.lead)
    trick.disguises |= in_every_colour(chameleons) & trick.lead
    lying = trick.lying | laid
    if applies(view, SECOND_CHAMELEON):
        lying = either((laid & CHAMELEONS != 0) & (trick.lying & CHAMELEONS != 0), lying & ~CHAMELEONS, lying)
    trick.size, trick.cards, trick.lying = trick.size + 1, trick.cards | laid, lying


@kernel
def _repeated_numbers(animals: int) -> int:
    green, pink, orange = animals, animals >> NUMBERS, animals >> 2 * NUMBERS
    blue, chameleon = animals >> 3 * NUMBERS, animals >> FIRST_CHAMELEON
    weak, strong = green | pink, orange | blue
    return (green & pink | orange & blue | weak & strong | (weak | strong) & chameleon) & GREENS


@kernel
def animals_left(view: View, trick: Trick) -> int:
    """The set of a trick's animals that no objective discards."""
    animals = trick.lying & ANIMALS
    return animals & ~(_repeated_numbers(animals) * ZEROS) if applies(view, SAME_NUMBERS) else animals


@kernel
def strongest_colour(view: View, plain: int) -> int:
    """The strongest colour in a set of plain cards that is not empty."""
    return colour_of(either(applies(view, REVERSE_COLOURS), lowest_bit(plain), highest_bit(plain)))


@kernel
def _disguises_left(view: View, trick: Trick, left: int) -> int:
    """The plain cards that the chameleons left count as. Where no colour is given them, green will do."""
    numbers = left >> FIRST_CHAMELEON
    if applies(view, CHAMELEON_STRONGEST):
        return numbers << NUMBERS * strongest_colour(view, left & PLAIN) if left & PLAIN else numbers
    return trick.disguises & in_every_colour(numbers) if trick.lead else numbers


@kernel
def _best_of(view: View, rivals: int) -> int:
    """The strongest of a set of plain cards that is not empty."""
    if not (applies(view, TWOS_WIN) | applies(view, THREES_LOW) | applies(view, REVERSE_COLOURS)):
        return highest_bit(rivals)
    twos = applies(view, TWOS_WIN) & (rivals & TWOS != 0)
    low = applies(view, THREES_LOW) & (rivals & THREES != 0)
    rivals = either(twos & ((not low) | (view.twos_later != 0)), rivals & TWOS, rivals)
    rivals &= all_of_colour(strongest_colour(view, rivals))
    return either(low, lowest_bit(rivals), highest_bit(rivals))


@kernel
def winning_card(view: View, trick: Trick, left: int) -> int:
    """The card that wins a trick with these animals left, or NO_CARD."""
    has_unicorn = has_bit(trick.cards, UNICORN)
    if rarely(left == 0):
        return either(has_unicorn, UNICORN, NO_CARD)
    disguises = _disguises_left(view, trick, left)
    card = _best_of(view, left & PLAIN | disguises)
    return either(has_unicorn, UNICORN, either(has_bit(disguises, card), CHAMELEON_FOR[card & 63], card))


@kernel
def stars_on(view: View, cards: int) -> int:
    """The stars on a set of cards, under the objectives in force."""
    total = 0
    while cards:
        total += view.stars[lowest_bit(cards)]
        cards = without_lowest(cards)
    return total
