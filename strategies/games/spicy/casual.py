"""A newcomer to Spicy: truthful when possible, shy of plain lies, and tempted by a large pile or a table of liars."""

from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.cards import DECLINE, PASS, play_move
from montecard.sim.games.spicy.moves import half_true_declarations, true_declarations, truth
from montecard.sim.games.spicy.state import View
from montecard.sim.kit import Record, Stream, chance, kernel, random_bit, whole
from montecard.strategies.contract import Strategy, param
from montecard.strategies.games.spicy.reference import best_pair, challenge_at_random, copy_if_true


class Casual(Record):
    """The newcomer's parameters."""

    suspicion: float = param(0.03, 0, 1, "its chance to challenge, for each card in the pile")
    shyness: float = param(0.25, 0, 1, "its chance to pass when it has no true card")


class Impression(Record):
    """How often the newcomer has seen a plain lie."""

    read: int = whole("entries of the history taken in")
    declaration: int = whole("the last one read")
    shown: int = whole("cards that challenges have shown")
    plain_lies: int = whole("those that were wrong on both traits")


@kernel
def distrust(view: View, impression: Impression) -> float:
    """About the share of the cards shown so far that were plain lies."""
    for index in range(max(impression.read, spicy.oldest_entry(view)), view.history_length):
        entry = spicy.entry_at(view, index)
        if spicy.entry_kind(entry) <= spicy.COPIED:
            impression.declaration = spicy.entry_card(entry)
        elif spicy.entry_kind(entry) == spicy.CHALLENGED:
            impression.shown += 1
            impression.plain_lies += truth(view, spicy.entry_card(entry), impression.declaration) == 0
    impression.read = view.history_length
    return impression.plain_lies / (impression.shown + 1)


@kernel
def take_turn(view: View, params: Casual, rng: Stream) -> int:
    """A true play if there is one; otherwise a half-true one, or a pass."""
    if true_declarations(view):
        return best_pair(view)
    half_true = half_true_declarations(view)
    if half_true == 0 or chance(rng, params.shyness):
        return PASS
    declaration = random_bit(rng, half_true)
    fitting = view.rules.spice_right[declaration] | view.rules.number_right[declaration]
    return play_move(random_bit(rng, view.held & fitting), declaration)


def casual(view: View, params: Casual, memory: Impression, rng: Stream) -> int:
    """Plays as truly as it can, and challenges last cards, and others on a whim."""
    if view.phase == spicy.TURN:
        return take_turn(view, params, rng)
    if view.phase != spicy.CHALLENGING:
        return copy_if_true(view)
    if view.hand_sizes[view.owner] == 0 or chance(rng, params.suspicion * view.pile + distrust(view, memory)):
        return challenge_at_random(view, rng)
    return DECLINE


CASUAL = Strategy(
    "casual",
    "plays true if it can, else half true or passes; challenges last cards, and others on a whim",
    casual,
    Casual,
    Impression,
)
