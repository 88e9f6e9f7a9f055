"""How the app displays a game of Spicy: card faces, pile, hand and prompt."""

from collections.abc import Sequence
from typing import Any

from montecard.app.tables import Face, Look, from_left, label_in
from montecard.sim.games.spicy import GAME, cards, state
from montecard.sim.games.spicy.rules import points
from montecard.sim.language import msg, tr

_PROMPTS = {
    state.TURN: msg("Pick a card, and then what you declare it to be."),
    state.CHALLENGING: msg("Do you believe it?"),
    state.COPYING: msg("You may copy that play with any card."),
    state.TUCKING: msg("You may tuck a card beneath your 5."),
}


def face(card: int) -> Face:
    """A card's appearance on screen."""
    if card == cards.SPICE_WILD:
        return Face(tr("spice wild"), "wild", "", "spices", tr("any spice"))
    if card == cards.NUMBER_WILD:
        return Face(tr("number wild"), "wild", "1–10", "", tr("any number"))
    spice, number = cards.spice_of(card), cards.number_of(card)
    return Face(tr(cards.CARD_NAMES[card]), cards.SPICES[spice], str(number), cards.SPICES[spice])


def _last_shown(view: Any) -> Face | None:
    entries = (state.entry_at(view, at) for at in reversed(range(state.oldest_entry(view), view.history_length)))
    return next((face(state.entry_card(each)) for each in entries if state.entry_kind(each) == state.CHALLENGED), None)


def table(view: Any, moves: Sequence[int]) -> dict[str, object]:
    """The template's values. A play is chosen in two steps: its card, and then its declaration."""
    laying = {cards.card_of(move): move for move in moves if move >= cards.TUCK}
    declarations = sorted({cards.declaration_of(move) for move in moves if move < cards.PASS})
    held = [card for card in range(cards.KINDS) for _ in range(view.own.copies[card])]
    rules = view.rules
    return {
        "seats": [
            {"seat": seat, "hand": view.hand_sizes[seat], "trophies": view.trophies[seat], "score": points(view, seat)}
            for seat in from_left(view)
        ],
        "deck": max(view.players * rules.hand_size + rules.end_depth - view.drawn, 0),
        "pile": view.pile,
        "declared": face(view.declaration) if view.pile else None,
        "owner": view.owner if view.pile and view.owner != state.NOBODY else None,
        "shown": _last_shown(view),
        "prompt": tr(_PROMPTS[view.phase]),
        "hand": [(face(card), cards.play_move(card, 0), laying.get(card)) for card in held],
        "declarations": [(face(each), each) for each in declarations],
        "buttons": [move for move in moves if cards.PASS <= move < cards.TUCK],
    }


LOOK = Look(
    template="spicy",
    table=table,
    label=label_in(GAME),
    rule="challenge when pile >= 5",
    position="hand: chili 3, wasabi 9, spice wild\ndeclared: wasabi 7\npile: 4\nby: right\ndecide: challenge",
    tuning=("end_depth", 10, 60, 30),
    deck=lambda: {name: face(card) for card, name in enumerate(cards.CARD_NAMES)},
)
