"""Spicy's reference strategies: fixed baselines, which never change."""

from montecard.sim.games.spicy import cards
from montecard.sim.games.spicy.moves import half_true_declarations, true_cards, true_declarations
from montecard.sim.games.spicy.state import CHALLENGING, COPYING, TURN, View
from montecard.sim.kit import Record, Stream, below, either, kernel, lowest_bit, rarely
from montecard.strategies.contract import Strategy, param


class Threshold(Record):
    """The parameter of `threshold`."""

    pile: int = param(5, 0, 1000, "the smallest pile that it challenges")


@kernel
def first_declaration(declarations: int) -> int:
    """Of a set of declarations, the one with the lowest number, and then the first spice."""
    number = lowest_bit(cards.numbers_in(declarations))
    return number + lowest_bit(declarations >> number & cards.ONES)


@kernel
def best_pair(view: View) -> int:
    """The play that is right on the most traits. Ties go to the first declaration, and then to card order."""
    true, half_true = true_declarations(view), half_true_declarations(view)
    declaration = first_declaration(either(true != 0, true, either(half_true != 0, half_true, view.legal)))
    on_spice, on_number = view.rules.spice_right[declaration], view.rules.number_right[declaration]
    fitting = either(true != 0, on_spice & on_number, either(half_true != 0, on_spice | on_number, view.held))
    return cards.play_move(lowest_bit(view.held & fitting), declaration)


@kernel
def copy_if_true(view: View) -> int:
    """Copies with a true card, and never tucks."""
    if view.phase != COPYING:
        return cards.STOP
    true = view.held & true_cards(view, view.declaration)
    return cards.COPY + lowest_bit(true) if true else cards.DECLINE


@kernel
def challenge_at_random(view: View, rng: Stream) -> int:
    """A challenge of the copy, or else of either trait."""
    return cards.CHALLENGE_COPY if view.is_copy else cards.CHALLENGE_SPICE + below(rng, 2)


def honest(view: View, params: Record, memory: Record, rng: Stream) -> int:
    """Plays a true card or passes, and never challenges."""
    if view.phase == CHALLENGING:
        return cards.DECLINE
    if view.phase == TURN:
        return best_pair(view) if true_declarations(view) else cards.PASS
    return copy_if_true(view)


def threshold(view: View, params: Threshold, memory: Record, rng: Stream) -> int:
    """Plays its truest card, and challenges once the pile is large enough."""
    if view.phase == CHALLENGING:
        if rarely(view.pile >= params.pile):
            return challenge_at_random(view, rng)
        return cards.DECLINE
    return copy_if_true(view) if rarely(view.phase != TURN) else best_pair(view)


HONEST = Strategy("honest", "plays only true cards, passes otherwise, and never challenges", honest)
THRESHOLD = Strategy(
    "threshold", "plays its truest card, and challenges once the pile is large enough", threshold, Threshold
)
