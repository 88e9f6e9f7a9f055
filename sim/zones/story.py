"""The events that every game with zones has, and how they are told to each seat."""

import re
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace

from montecard.sim.language import msg, tr, tr_n
from montecard.sim.model.events import Event, RunEvent
from montecard.sim.model.game import Game
from montecard.sim.zones.layout import ZoneInfo

MOST_WORDS = 3  # in a description that serves as a name


def field_title(game: Game, name: str) -> str:
    """What one item of a field is called: its description if that is short, or else its name, as "hand" for hands."""
    field = game.zoning.fields[name]
    if field.doc and len(field.doc.split()) <= MOST_WORDS and not field.doc.startswith("by "):
        return field.doc.removeprefix("the ")
    is_plural = field.length is not None and hasattr(field, "room")
    return (singular(name) if is_plural else name).replace("_", " ")


def singular(name: str) -> str:
    """An English plural in the singular. Other words stay as they are."""
    return re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", re.sub(r"(ch|sh|ss|x)es$", r"\1", name)))


def zone_title(game: Game, zone: ZoneInfo) -> str:
    """What a zone is called, without its owner."""
    if zone.index is None or zone.owner >= 0:
        return field_title(game, zone.field)
    return f"{field_title(game, zone.field)} {zone.label or zone.index}"


def _place(game: Game, number: int) -> str:
    zone = game.zoning.zones[number]
    if zone.owner >= 0:
        return tr("the {seat:nth} seat's {zone}", seat=zone.owner, zone=zone_title(game, zone))
    return tr("the {zone}", zone=zone_title(game, zone))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _tell_cards(game: Game, run: Sequence[SimpleNamespace], listener: int | None) -> list[str]:
    """One sentence for the cards that go the same way. A card that its move has named is not told again."""
    ways: dict[tuple[int, int, bool], list[str]] = {}
    for event in run:
        is_seen = listener is None or bool(event.seen_by >> listener & 1)
        is_told = event.is_named and (listener in (None, event.seat) or event.seen_by == event.everyone)
        if not is_told and (is_seen or event.source != event.target):
            ways.setdefault((event.source, event.target, is_seen), []).append(game.cards.names[event.card])
    lines = []
    for (source, target, is_seen), names in ways.items():
        cards = tr(", ").join(names) if is_seen else tr_n("{n} card", "{n} cards", len(names))
        said = (
            msg("{source} is seen to be: {cards}.") if source == target else msg("From {source} to {target}: {cards}.")
        )
        lines.append(_capital(tr(said, source=_place(game, source), target=_place(game, target), cards=cards)))
    return lines


def events_of(game: Game) -> list[Event]:
    """The events of the layer. The first is that of a move."""
    names = game.cards.names if game.cards else ()
    zones = ["_".join(map(str, filter(lambda part: part is not None, each[:2]))) for each in game.zoning.zones]

    def tell_move(event: SimpleNamespace, listener: int | None) -> str:
        if event.is_secret and listener not in (None, event.seat):
            return tr("The {seat:nth} seat moves in secret.", seat=event.seat)
        return tr("The {seat:nth} seat: {move}.", seat=event.seat, move=game.moves[event.move])

    def tell_card(event: SimpleNamespace, listener: int | None) -> str | None:
        return next(iter(_tell_cards(game, [event], listener)), None)

    def tell_shuffle(event: SimpleNamespace, _: int | None) -> str:
        return _capital(tr("{zone} is shuffled.", zone=_place(game, event.zone)))

    def tell_swap(event: SimpleNamespace, _: int | None) -> str:
        one, other = _place(game, event.zone), _place(game, event.other)
        return _capital(tr("{one} and {other} change places.", one=one, other=other))

    def tell_passing(event: SimpleNamespace, _: int | None) -> str:
        zone = zone_title(game, game.zoning.zones[event.zone])
        if 1 < event.steps == event.players - 1:
            return tr("Each {zone} is passed to the right.", zone=zone)
        if event.steps == 1:
            return tr("Each {zone} is passed to the left.", zone=zone)
        return tr("Each {zone} is passed {steps} seats to the left.", zone=zone, steps=event.steps)

    def tell_roll(event: SimpleNamespace, _: int | None) -> str:
        return tr("The roll gives {number}, of 0 to {most}.", number=event.number, most=event.sides - 1)

    moved = {
        "seat": "who moves",
        "move": "which",
        "card": "in its name, or -1",
        "is_secret": "1 if only its seat knows it",
    }
    given = {
        "seat": "whose zone it enters, or else leaves, or else the mover",
        "card": "which",
        "source": "the zone that it leaves",
        "target": "the zone that it enters, which is the same if it is only shown",
        "seen_by": "the seats that see it, as bits",
        "is_named": "1 if a move names it",
        "everyone": "all seats, as bits",
    }
    labels = {"card": names, "source": zones, "target": zones}
    passed = {"zone": "the first seat's", "steps": "seats to the left", "players": "how many there are"}
    return [
        Event("move", "a move is made", moved, tell_move, {"move": game.moves, "card": names}),
        RunEvent("card", "a card moves or is shown", given, tell_card, labels, partial(_tell_cards, game)),
        Event("shuffle", "a zone is shuffled", {"zone": "which", "cards": "in it"}, tell_shuffle, {"zone": zones}),
        Event("swap", "two zones change cards", {"zone": "one", "other": "the other"}, tell_swap),
        Event("passing", "each seat passes a zone's cards on", passed, tell_passing),
        Event("roll", "a number is drawn", {"number": "from 0", "sides": "how many there are"}, tell_roll),
    ]
