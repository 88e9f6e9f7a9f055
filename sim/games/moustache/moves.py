"""What a Moustache player sees and may do. At every decision, a move is a card."""

from montecard.sim.games.moustache.cards import CARD_NAMES, CARDS, PLAIN
from montecard.sim.games.moustache.state import SNATCHING, State, View
from montecard.sim.games.moustache.tricks import animals_left
from montecard.sim.kit import Row, Stream, copy_record, either, has_bit, kernel, list_bits, random_bit, rarely

MAX_MOVES = 12
ACTION_NAMES = ("play", "pass", "reserve", "snatch")  # by phase


@kernel
def observe(state: State, seat: int) -> None:
    """Shows a seat its cards and tokens, and which cards it may choose."""
    view, secrets = state.view, state.secrets[seat]
    copy_record(view.own, secrets)
    hand = secrets.hand & ~secrets.picked
    view.legal = either(hand & view.trick.lead != 0, hand & (view.trick.lead | ~PLAIN), hand)
    if rarely(view.phase == SNATCHING):
        view.legal = animals_left(view, view.trick)


@kernel
def legal_moves(view: View, moves: Row) -> int:
    """Lists the cards that may be chosen."""
    return list_bits(view.legal, moves)


@kernel
def is_legal(view: View, move: int) -> bool:
    """Whether a number is a card that may be chosen."""
    return 0 <= move < CARDS and has_bit(view.legal, move)


@kernel
def random_move(view: View, rng: Stream) -> int:
    """A uniform pick among the cards that may be chosen."""
    return random_bit(rng, view.legal)


def name_move(view: View, move: int) -> str:
    """A move in words."""
    return f"{ACTION_NAMES[view.phase]} {CARD_NAMES[move]}"
