"""How the app displays a game of Go da Cheese: its cards, its table, its scores and the lines of a position."""

from dataclasses import replace
from typing import Any

from montecard.app.tables.look import Look, from_left, label_in
from montecard.app.tables.moments import Moment
from montecard.app.tables.pieces import CardsLine, Face, Line, NumbersLine, Score, Tally, WordsLine, seat_names
from montecard.sim.games.cheese import GAME, cards, events, state
from montecard.sim.language import msg, tr
from montecard.sim.model.rules import Rules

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


def _queue(moment: Moment, number: int) -> dict[str, object]:
    view, new = moment.view, {(each.queue, each.ahead) for each in moment.events("lay", moment.since)}
    queue, laid = view.queues[number], list[dict[str, object]]()
    for place in range(queue.length):
        owner = queue.owners[place]
        shown = face(state.known_card(view, queue, place), owner)
        laid.append({"face": shown, "owner": owner, "is_down": state.is_face_down(queue, place)})
        laid[-1]["is_new"] = (number, place) in new
    is_next = bool(moment.moves) and view.phase in (state.LAYING, state.FACING) and view.queue == number
    return {"number": number, "cheese": queue.cheese, "cards": laid, "move": cards.PICK + number, "is_next": is_next}


def _turned_up(moment: Moment, number: int) -> dict[str, object]:
    """A queue at the end, with every card face up, and what became of it."""
    laid = [
        {"face": face(each.card, each.seat), "owner": each.seat, "points": each.earned, "is_caught": each.caught}
        | {"fate": events.FATE.tell(each, moment.seat)}
        for each in moment.events("fate")
        if each.queue == number
    ]
    return {
        "number": number,
        "cheese": moment.view.queues[number].cheese,
        "cards": laid,
        "move": None,
        "is_next": False,
    }


def scores(moment: Moment) -> Tally:
    """Each seat's points from cheese, mice and cats, which are counted only at the end."""
    rows = [
        Score(
            [each.seat],
            each.score,
            [
                (tr("Mice that ate"), each.cheese_points),
                (tr("Mice caught"), each.catch_points),
                (tr("Cats caught"), each.cat_points),
            ],
        )
        for each in moment.events("result") * moment.over
    ]
    points = moment.view.rules.points
    note = tr(
        "At the end you score your mice that eat, the mice that your cats catch, and the cats that your dog catches. "
        "A mouse is worth {mouse}, a fat mouse {fat}, a king {king} and a cat {cat}.",
        mouse=points[cards.MOUSE],
        fat=points[cards.FAT_MOUSE],
        king=points[cards.KING_MOUSE],
        cat=points[cards.CAT],
    )
    return Tally(tr("Scores"), rows, note)


def table(moment: Moment) -> dict[str, object]:
    """What the template draws: the seats and the queues."""
    view, moves, queue = moment.view, moment.moves, _turned_up if moment.over else _queue
    held = [card for card in range(cards.KINDS) for _ in range(view.own.copies[card])]
    return {
        "seats": [{"seat": at, "hand": view.seats[at].hand, "deck": view.seats[at].deck} for at in from_left(view)],
        "queues": [queue(moment, number) for number in range(view.queue_count)],
        "prompt": _prompt(view),
        "hand": [(face(card, view.seat, True), card) for card in held],
        "buttons": [move for move in moves if cards.DRAW <= move < cards.PICK],
    }


def lines(rules: Rules) -> list[Line]:
    """The lines of a position. A card in a queue is written after its owner's seat."""
    names, queues = cards.CARD_NAMES[: cards.KINDS], range(state.CHEESES_A_PLAYER * rules.players)
    words = {name: card for card, name in enumerate(names)} | {"?": cards.UNKNOWN, "marked ?": cards.UNKNOWN_MARKED}
    words |= {f"{names[card]} face down": card for card in (cards.MARKED_MOUSE, cards.MARKED_CAT)}
    laid = {}
    for seat in range(rules.players):
        for word, card in words.items():
            own = face(card, seat)
            name = tr("{name} ({detail})", name=own.name, detail=tr("face down")) if "down" in word else own.name
            about = tr("{seat:Nth} seat: {card}", seat=seat, card=name)
            laid[f"{seat} {word}"] = replace(own, name=about, foot=str(seat + 1) + "↓" * ("down" in word))
    titles = [tr("{queue:Nth} queue", queue=queue) for queue in queues]
    owners = {f"{seat} {names[0]}": name for seat, name in enumerate(seat_names(rules.players))}
    decisions = {"turn": tr("whether to draw or place"), "pick": tr("at which queue to begin")}
    return [
        CardsLine("hand", tr("Your hand"), {name: face(card, 4, True) for card, name in enumerate(names)}),
        NumbersLine("cheeses", tr("How many mice each cheese feeds"), titles),
        *(
            CardsLine(f"queue {queue}", tr("{name}, from the cheese back", name=titles[queue]), laid, headings=owners)
            for queue in queues
        ),
        WordsLine("decide", tr("You must decide"), decisions),
        WordsLine("at", tr("Or which card to lay, in this queue"), {str(queue): titles[queue] for queue in queues}),
    ]


_HOW_TO_PLAY = (
    msg(
        "On your turn, draw three cards or place three. The first goes face down at the back of any queue, and the "
        "others face up in the next two queues. A marked card may stay face down."
    ),
    msg(
        "When all cards are placed, the queues are turned up. A dog catches other players' cats next to it. A cat "
        "catches other players' mice in front of it, back to the next cat or dog. Kings then go to the front, and as "
        "many mice eat as the cheese's number."
    ),
)

LOOK = Look(
    template="cheese",
    table=table,
    label=label_in(GAME),
    scores=scores,
    how_to_play=_HOW_TO_PLAY,
    lines=lines,
    rule="draw when hand <= 6",
    position="hand: mouse, mouse, cat\nat: 2",
    decisions=130,
)
