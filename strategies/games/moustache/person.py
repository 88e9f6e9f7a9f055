"""A simulated human for Moustache: mostly judges the trick as it lies, with habits of leading and of giving stars."""

from montecard.sim.games.moustache.features import is_ours, star_sign, strength, winning_seat
from montecard.sim.games.moustache.moves import is_legal
from montecard.sim.games.moustache.state import PLAYING, View
from montecard.sim.kit import Record, Stream, chance, either, has_bit, kernel, lowest_bit, random_bit, without_lowest
from montecard.sim.language import msg
from montecard.sim.model.programs import ask
from montecard.strategies.contract import Strategy
from montecard.strategies.crowd.dials import Style, dial, lean
from montecard.strategies.games.moustache.casual import most_appealing

SLIPS = 0.4  # the share of its unconsidered cards that it picks at random
USUAL_BOLDNESS = 0.27  # about a strong player's. At this setting its leads are left as they are.


class Dials(Style):
    """A person's habits at Moustache."""

    boldness: float = dial(
        USUAL_BOLDNESS,
        (0.05, 0.9),
        msg("about the share of its leads on which it plays its strongest card"),
        msg("people lead so high that {share} of the tricks go to the player who led"),
        ("leader_tricks", "tricks"),
    )
    generosity: float = dial(
        0.9,
        (0.2, 1),
        msg("when it plays last to a trick that its team is winning, how often it adds the best stars that it can"),
        msg("people who play last give a winning partner their best stars on {share} of their chances"),
    )


@kernel
def best_cards(view: View, by_stars: bool) -> int:
    """The set of the strongest legal cards, or of those with the most welcome stars."""
    cards, best, most = view.legal, 0, -(2**31)
    while cards:
        card = lowest_bit(cards)
        worth = star_sign(view) * view.stars[card] if by_stars else strength(view, card)
        best, most = either(worth > most, 0, best) | int(worth >= most) << card, max(most, worth)
        cards = without_lowest(cards)
    return best


@kernel
def steered(view: View, move: int, best: int, wanted: bool, rng: Stream) -> int:
    """Returns `move` or, where possible, a random substitute, so that it is among `best` exactly when `wanted`."""
    cards = either(wanted, best, view.legal & ~best)
    return move if cards == 0 or has_bit(cards, move) else random_bit(rng, cards)


def person(view: View, dials: Dials, memory: Record, rng: Stream) -> int:
    """Picks a card as the strong player would or by a glance, then adjusts leads and last cards to its habits."""
    considers = chance(rng, dials.skill)
    if considers:
        move = ask(dials.base, view, memory, 0, rng)
        if not is_legal(view, move):
            return move
    else:
        move = random_bit(rng, view.legal) if chance(rng, SLIPS) else most_appealing(view)
    if view.phase == PLAYING and view.trick.size == 0:
        best = best_cards(view, False)
        if considers:
            return steered(view, move, best, lean(has_bit(best, move), dials.boldness, USUAL_BOLDNESS, rng), rng)
        return steered(view, move, best, chance(rng, dials.boldness), rng)
    if view.phase == PLAYING and view.trick.size == view.players - 1 and is_ours(view, winning_seat(view)):
        return steered(view, move, best_cards(view, True), chance(rng, dials.generosity), rng)
    return move


PERSON = Strategy(
    "person", msg("a fallible player, who leads high and feeds a partner as its dials say"), person, Dials
)
