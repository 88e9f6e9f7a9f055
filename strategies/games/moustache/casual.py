"""A newcomer to Moustache: looks at the trick as it lies, counts no cards, and sometimes loses track of the rules."""

from montecard.sim.games.moustache.cards import NO_CARD
from montecard.sim.games.moustache.features import is_ally, is_ours, star_sign, strength, winning_seat_after
from montecard.sim.games.moustache.state import PASSING, RESERVING, SNATCHING, View
from montecard.sim.games.moustache.tricks import animals_left, stars_on
from montecard.sim.kit import Record, Stream, chance, kernel, left_of, lowest_bit, random_bit, without_lowest
from montecard.strategies.contract import Strategy, param

STAR = 100  # outweighs any difference in strength


class Casual(Record):
    """The newcomer's parameters."""

    slips: float = param(0.25, 0.0, 1.0, "the share of its cards that it picks at random")


@kernel
def appeal(view: View, card: int) -> int:
    """How good a card looks on the trick as it lies, or to pass, reserve or snatch."""
    stars, power = star_sign(view) * view.stars[card], star_sign(view) * strength(view, card)
    if view.phase == SNATCHING:
        return stars
    if view.phase == PASSING:
        return power if is_ally(view, left_of(view, view.seat)) else -power
    if view.phase == RESERVING:
        return -power
    if view.trick.size == 0:
        return power
    stars += star_sign(view) * stars_on(view, animals_left(view, view.trick))
    return STAR * (stars if is_ours(view, winning_seat_after(view, card)) else -stars) - power


@kernel
def most_appealing(view: View) -> int:
    """The legal card that looks best."""
    cards, best, best_appeal = view.legal, NO_CARD, 0
    while cards:
        card = lowest_bit(cards)
        card_appeal = appeal(view, card)
        if best == NO_CARD or card_appeal > best_appeal:
            best, best_appeal = card, card_appeal
        cards = without_lowest(cards)
    return best


def casual(view: View, params: Casual, memory: Record, rng: Stream) -> int:
    """Picks the card that looks best, but for its slips."""
    return random_bit(rng, view.legal) if chance(rng, params.slips) else most_appealing(view)


CASUAL = Strategy(
    "casual", "leads high, takes or feeds the trick as it lies, counts no cards, and slips now and then", casual, Casual
)
