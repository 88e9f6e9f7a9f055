"""How the app displays a game of MyRummy 111: card faces, market, hand and prompt."""

from collections.abc import Sequence
from typing import Any

from montecard.app.tables import Face, Look, from_left
from montecard.sim.games.rummy111 import state
from montecard.sim.language import msg, tr, tr_n

_MOVES = {
    state.REFRESH: msg("Refresh the market"),
    state.CALL: msg("Call"),
    state.PLAY_ON: msg("Play on"),
    state.ADD_LEFT: msg("Add it at the left"),
    state.ADD_RIGHT: msg("Add it at the right"),
}
_PROMPTS = {
    state.TAKING: msg("Take a card from the market."),
    state.PLACING: msg("Pick the card that it replaces, or add it at one end."),
    state.CALLING: msg("Your hand is sorted. Do you end the round?"),
}


def face(view: Any, card: int) -> Face:
    """A card's appearance on screen, with its clowns."""
    if card <= 0:
        return Face(tr("a face-down card"))
    clowns = view.rules.clowns[card]
    name = tr_n("{card}, with {n} clown", "{card}, with {n} clowns", clowns, card=card)
    return Face(name, f"band-{(card - state.LOWEST) * 6 // state.CARDS}", str(card), foot="●" * clowns)


def label(view: Any, move: int) -> str:
    """A move, as its button says it."""
    if move in _MOVES:
        return tr(_MOVES[move])
    if move >= state.REPLACE:
        return tr("Replace {card}", card=view.hand.cards[move - state.REPLACE])
    if view.market[move] > 0:
        return tr("Take {card}", card=view.market[move])
    return tr("Take the face-down card in the {slot:nth} place", slot=move)


def table(view: Any, moves: Sequence[int]) -> dict[str, object]:
    """What the template draws: the seats, the market and the hand."""

    def known(seat: int) -> list[Face]:
        return [face(view, card) for card in view.known[seat].cards[: view.hand_sizes[seat]]]

    return {
        "seats": [{"seat": seat, "total": view.totals[seat], "known": known(seat)} for seat in from_left(view)],
        "round": view.round,
        "target": view.rules.target,
        "pile": view.pile,
        "market": [
            (None if view.taken and slot == view.slot else face(view, card), slot)
            for slot, card in enumerate(view.market)
        ],
        "taken": face(view, view.taken) if view.taken else None,
        "prompt": tr(_PROMPTS[view.phase]),
        "hand": [(face(view, view.hand.cards[at]), state.REPLACE + at) for at in range(view.hand.size)],
        "buttons": [move for move in moves if move in _MOVES],
    }


LOOK = Look(
    template="rummy111",
    table=table,
    label=label,
    rule="refresh when missing >= 5",
    position="hand: 5 12 80 31 44 9 58 66 71 20 95 104\nmarket: 37, ?, 101",
    tuning=("hand_size", 6, 14, 60),
)
