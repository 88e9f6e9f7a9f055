"""How the app displays a game of Go da Cheese: card faces, queues, hand and prompt."""

from collections.abc import Sequence
from typing import Any

from montecard.app.tables import Face, Look, from_left, label_in
from montecard.sim.games.cheese import GAME, cards, state
from montecard.sim.language import msg, tr

_FACES = (  # by card, and then for those that lie face down: the name, the icon and the corner
    (msg("mouse"), "mouse", ""),
    (msg("marked mouse"), "mouse", "◆"),
    (msg("fat mouse"), "fat-mouse", ""),
    (msg("king mouse"), "king-mouse", ""),
    (msg("cat"), "cat", ""),
    (msg("marked cat"), "cat", "◆"),
    (msg("dog"), "dog", ""),
    (msg("a face-down card"), "", "?"),
    (msg("a marked face-down card"), "", "◆"),
)


def face(card: int, seat: int, named: bool = False) -> Face:
    """A card's appearance on screen: its name, icon, corner mark and owner's colour."""
    name, icon, corner = _FACES[card]
    return Face(tr(name), f"owner-{seat}", corner, icon, tr(name) * named)


def _prompt(view: Any) -> str:
    if view.phase == state.LAYING and view.slot == 0:
        return tr("Pick the card that goes face down into the {queue:nth} queue.", queue=view.queue)
    if view.phase == state.LAYING:
        return tr("Pick the card that goes face up into the {queue:nth} queue.", queue=view.queue)
    if view.phase == state.PICKING:
        return tr("Pick the queue for your first card. The next two queues get the others.")
    return tr("Do you draw or place?") if view.phase == state.TURN else tr("A marked card may stay face down.")


def _queue(view: Any, number: int) -> dict[str, object]:
    queue, laid = view.queues[number], []
    for place in range(queue.length):
        owner = queue.owners[place]
        laid.append((face(state.known_card(view, queue, place), owner), owner, state.is_face_down(queue, place)))
    is_next = view.phase in (state.LAYING, state.FACING) and view.queue == number
    return {"number": number, "cheese": queue.cheese, "cards": laid, "move": cards.PICK + number, "is_next": is_next}


def table(view: Any, moves: Sequence[int]) -> dict[str, object]:
    """What the template draws: the seats and the queues."""
    held = [card for card in range(cards.KINDS) for _ in range(view.own.copies[card])]
    return {
        "seats": [{"seat": at, "hand": view.seats[at].hand, "deck": view.seats[at].deck} for at in from_left(view)],
        "queues": [_queue(view, number) for number in range(view.queue_count)],
        "prompt": _prompt(view),
        "hand": [(face(card, view.seat, True), card) for card in held],
        "buttons": [move for move in moves if cards.DRAW <= move < cards.PICK],
    }


LOOK = Look(
    template="cheese",
    table=table,
    label=label_in(GAME),
    rule="draw when hand <= 6",
    position="hand: mouse, mouse, cat\ncheeses: 2, 3, 3, 4, 4, 5, 2, 3\nat: 2",
)
