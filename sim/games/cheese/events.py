"""The events that Go da Cheese reports: their fields for statistics, and their text for replays."""

from types import SimpleNamespace

from montecard.sim.games.cheese.cards import CARD_NAMES, CARDS, DOG, UNKNOWN
from montecard.sim.kit import Event
from montecard.sim.language import msg, tr, tr_n

FATES = ("idle", "ate", "hunted", "caught")
IDLE, ATE, HUNTED, CAUGHT = range(4)

_QUEUE = {"queue": "the queue, numbered clockwise from 0", "cheese": "how many mice its cheese feeds"}
_AHEAD = {"ahead": "cards in front in the queue"}


def _name(card: int) -> str:
    return tr(CARD_NAMES[card])


def _tell_draw(event: SimpleNamespace, seat: int | None) -> str:
    cards = tr("3 cards")
    if seat in (None, event.seat):
        cards = tr(", ").join(map(_name, sorted((event.first, event.second, event.third))))
    told = msg("The {seat:nth} seat is dealt {cards}.") if event.dealt else msg("The {seat:nth} seat draws {cards}.")
    return tr(told, seat=event.seat, cards=cards)


def _tell_lay(event: SimpleNamespace, seat: int | None) -> str:
    if event.shows >= UNKNOWN:
        told = msg(
            "The {seat:nth} seat lays a {card} face down in the {queue:nth} queue (cheese {cheese}, {ahead} ahead)."
        )
    else:
        told = msg(
            "The {seat:nth} seat lays a {card} face up in the {queue:nth} queue (cheese {cheese}, {ahead} ahead)."
        )
    return tr(told, **vars(event) | {"card": _name(event.card if seat in (None, event.seat) else event.shows)})


def _tell_face(event: SimpleNamespace, seat: int | None) -> str:
    if event.hidden:
        return tr("The {seat:nth} seat keeps it face down.", seat=event.seat)
    return tr("The {seat:nth} seat turns it up: a {card}.", seat=event.seat, card=_name(event.card))


def _tell_reveal(event: SimpleNamespace, seat: int | None) -> str:
    return tr_n(
        "The {queue:nth} queue (cheese {cheese}) is turned up: {n} card.",
        "The {queue:nth} queue (cheese {cheese}) is turned up: {n} cards.",
        event.length,
        **vars(event),
    )


def _fate(event: SimpleNamespace) -> str:
    if event.fate == CAUGHT and event.is_cat:
        return msg("The {seat:nth} seat's {card} is caught by the {captor:nth} seat's dog.")
    if event.fate == CAUGHT:
        return msg("The {seat:nth} seat's {card} is caught by the {captor:nth} seat's cat.")
    if event.fate == HUNTED:
        return msg("The {seat:nth} seat's {card} catches {prey}, for {points}.")
    if event.fate == ATE:
        return msg("The {seat:nth} seat's {card} eats, for {points}.")
    return (
        msg("The {seat:nth} seat's {card} goes hungry.")
        if event.is_mouse
        else msg("The {seat:nth} seat's {card} catches nothing.")
    )


def _tell_fate(event: SimpleNamespace, seat: int | None) -> str:
    count = event.catches
    prey = tr_n("{n} cat", "{n} cats", count) if event.card == DOG else tr_n("{n} mouse", "{n} mice", count)
    points = tr_n("{n} point", "{n} points", event.earned)
    told = tr(_fate(event), seat=event.seat, card=_name(event.card), captor=event.captor, prey=prey, points=points)
    return f"  {event.ahead + 1}. {told}"


def _tell_result(event: SimpleNamespace, seat: int | None) -> str:
    return tr(
        "The {seat:nth} seat scores {score}: {cat_points} for cats, {catch_points} for caught mice and "
        "{cheese_points} for fed mice.",
        **vars(event),
    )


CHEESE = Event(
    "cheese",
    "a cheese is laid in the circle",
    _QUEUE,
    lambda event, seat: tr(
        "The cheese of the {queue:nth} queue feeds {cheese}.", queue=event.queue, cheese=event.cheese
    ),
)
DRAWING = Event(
    "draw",
    "three cards are dealt or drawn",
    {
        "seat": "who gets them",
        "first": "the first card",
        "second": "the second card",
        "third": "the third card",
        "hand": "the player's cards, these included",
        "dealt": "1 in the deal",
    },
    _tell_draw,
    dict.fromkeys(("first", "second", "third"), CARDS),
)
PICKED = Event(
    "pick",
    "a player picks the first of three queues",
    {"seat": "who picks", **_QUEUE, **_AHEAD, "hand": "the player's cards", "deck": "cards in the player's deck"},
    lambda event, seat: tr(
        "The {seat:nth} seat places 3 of {hand} cards, starting at the {queue:nth} queue.", **vars(event)
    ),
)
LAY = Event(
    "lay",
    "a card joins a queue",
    {
        "seat": "who lays it",
        "card": "the card",
        "shows": "what the others see, before any choice to turn a marked card up",
        "slot": "1 for the turn's first card, then 2 and 3",
        **_QUEUE,
        **_AHEAD,
    },
    _tell_lay,
    {"card": CARDS, "shows": (*CARDS, "unknown", "unknown_marked")},
)
FACE = Event(
    "face",
    "a player chooses the side of a marked card laid second or third",
    {"seat": "who chooses", "card": "the card", "hidden": "1 for face down"},
    _tell_face,
    {"card": CARDS},
)
REVEAL = Event(
    "reveal",
    "a queue is turned up at the end",
    {**_QUEUE, "length": "its cards", "mice_caught": "its mice that cats took", "mice_fed": "its mice that ate"},
    _tell_reveal,
)
FATE = Event(
    "fate",
    "what became of a card, when its queue was turned up",
    {
        "seat": "its owner",
        "card": "the card",
        "is_mouse": "1 for a mouse of any kind",
        "is_cat": "1 for a cat, marked or not",
        "face_down": "1 if it lay face down",
        "placement": "1 if it was among its owner's first three cards, and so on",
        **_QUEUE,
        **_AHEAD,
        "behind": "cards behind it in the queue",
        "behind_cat": "1 if the card directly in front was a face-up cat",
        "cats_ahead": "face-up cats anywhere in front",
        "fate": "what became of it",
        "ate": "1 if it ate",
        "caught": "1 if it was caught",
        "captor": "the seat that caught it; its owner if none did",
        "catches": "cards that it caught",
        "earned": "points that it won for its owner, by eating or catching",
        "given": "points that it gave to its captor",
    },
    _tell_fate,
    {"card": CARDS, "fate": FATES},
)
RESULT = Event(
    "result",
    "a seat's points at the end",
    {
        "seat": "whose points",
        "score": "all its points",
        "cat_points": "points for the cats that its dogs caught",
        "catch_points": "points for the mice that its cats caught",
        "cheese_points": "points for its mice that ate",
        "idle_cats": "its cats that caught nothing, those that dogs took included",
        "idle_dogs": "its dogs that caught nothing",
        "rank": "1 plus the number of higher scores",
        "won_alone": "1 for a win that is not shared",
    },
    _tell_result,
)

EVENTS = (FATE, RESULT, LAY, PICKED, FACE, DRAWING, CHEESE, REVEAL)
