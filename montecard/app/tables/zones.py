"""The table and the clickable position of any game with zones: each zone's cards by name, and its numbers."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from montecard.app.tables.look import Look, label_in
from montecard.app.tables.moments import Moment
from montecard.app.tables.pieces import CardsLine, Face, Line, NumbersLine, Spread, WordsLine, seat_names
from montecard.reports.phrases.names import capital
from montecard.sim.cards.options import figures_under
from montecard.sim.cards.reading import COUNT
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules
from montecard.sim.zones.fields import ALL, NOBODY
from montecard.sim.zones.layout import ZoneInfo
from montecard.sim.zones.lines import number_lines, sizes_key, zone_key, zone_keys, zones_in_play
from montecard.sim.zones.positions import DECIDE
from montecard.sim.zones.story import field_title, zone_title
from montecard.strategies.text.vocabulary import actions_of

SUITS = {"clubs": ("♣", "black"), "diamonds": ("♦", "red"), "hearts": ("♥", "red"), "spades": ("♠", "black")}
BANDS = {"red": 0, "orange": 1, "yellow": 1, "green": 2, "blue": 4, "purple": 5}
BAND_COUNT, MOST_FIGURES, MOST_SPREAD = 6, 2, 16
# A description with a figure or a sum, as in "who leads, plus 1", does not count seats from 0.
HOLDS_A_SEAT = re.compile(r"(who|whose turn|the seat (that|to|who|whose))\b(?!.*(\d|\b(one|plus)\b))", re.IGNORECASE)
HOW_TO_MOVE = msg("Click a card with a gold edge, or a button. A card that has several moves has a button for each.")


def faces_of(game: Game, columns: Mapping[str, Sequence[int]]) -> list[Face]:
    """Each card's face, with its first few figures beneath its name. A column of words gives it its colour."""
    cards, faces = game.cards, []
    figures = [name for name in columns if name != COUNT and name not in cards.labels]
    worded = next(iter(cards.labels), None)
    for card, name in enumerate(cards.names):
        band = columns[worded][card] if worded else card
        word = cards.labels[worded][band] if worded else ""
        if word in SUITS and name[-1] == word[0].upper():
            faces.append(Face(name, SUITS[word][1], name[:-1] + SUITS[word][0]))
            continue
        told = [each for each in figures if str(columns[each][card]) not in name.split()][:MOST_FIGURES]
        foot = tr(", ").join(f"{each.replace('_', ' ')} {columns[each][card]}" for each in told)
        faces.append(Face(name, f"band-{BANDS.get(word, band % BAND_COUNT)}", name * name.isdecimal(), foot=foot))
    return faces


def _clicks(game: Game, view: Any, moves: Sequence[int]) -> dict[tuple[ZoneInfo, int], int]:
    """The move that a click makes, by zone and card: for each card that just one legal move names.

    It is offered where the card lies: in the seat's own hand if it can be, or else on the table.
    """
    by_card: dict[int, list[int]] = {}
    for move in moves:
        by_card.setdefault(game.zoning.card_of[move], []).append(move)
    zones = [zone for zone in zones_in_play(game, view.players) if zone.owner in (view.seat, -1)]
    hand, table = ([zone for zone in zones if (zone.seen_by == ALL) == is_open] for is_open in (False, True))
    table.sort(key=lambda zone: zone.owner)
    found: dict[tuple[ZoneInfo, int], int] = {}
    for card, (move, *others) in by_card.items():
        # What is gained from a market must not be offered on its like in the hand.
        has_all = any(all(each in zone.of(view) for each in by_card if each >= 0) for zone in hand)
        is_gained = game.card_taken and game.card_taken(view, move) >= 0 and not has_all
        places = [zone for zone in (table if is_gained else hand + table) if card >= 0 and card in zone.of(view)]
        found |= {(places[0], card): move} if places and not others else {}
    return found


def _spread(game: Game, moment: Moment, zone: ZoneInfo, faces: Sequence[Face], clicks: Mapping[Any, int]) -> Spread:
    title, owner, cards = zone_title(game, zone), zone.owner if zone.owner >= 0 else None, list(zone.of(moment.view))
    if not game.zoning.sees(moment.seat, zone.seen_by, zone.owner):
        return Spread(title, owner, hidden=len(cards))
    if zone.seen_by != ALL and owner == moment.seat and max(game.zoning.card_of) >= 0:  # else moves go by places
        cards.sort()
    shown = [(faces[card], clicks.get((zone, card))) for card in cards]
    if len(cards) > MOST_SPREAD and len(set(cards)) <= MOST_SPREAD:  # a supply: each kind once, with its count
        shown = [
            (replace(faces[card], name=f"{faces[card].name} ×{cards.count(card)}", rank=""), clicks.get((zone, card)))
            for card in sorted(set(cards))
        ]
    elif len(cards) > MOST_SPREAD and zone.seen_by == ALL and not any(place == zone for place, _ in clicks):
        title, shown = tr("{zone}: the last {shown} of {count}", zone=title, shown=8, count=len(cards)), shown[-8:]
    return Spread(title, owner, shown)


def _number(value: int, doc: str, players: int) -> str:
    """A number as the table shows it: by the seat's name, if its description says that it is a seat."""
    return seat_names(players)[value] if HOLDS_A_SEAT.match(doc) and 0 <= value < players else str(value)


def _facts(game: Game, view: Any) -> Iterator[dict[str, str]]:
    for key, line in number_lines(game, view.players).items():
        if line.seen_by != NOBODY:
            doc = game.zoning.fields[line.field].doc
            told = [
                _number(value, doc, view.players) if game.zoning.sees(view.seat, line.seen_by, owner) else "?"
                for value, owner in zip(line.of(view).tolist(), line.owners, strict=True)
            ]
            name = (
                key
                if line.row is None or line.owners[0] < 0
                else _of_seat(view.players, key.rpartition(" ")[0], line.row)
            )
            yield {"name": name, "doc": doc, "value": " · ".join(told)}


def _of_seat(players: int, title: str, seat: int) -> str:
    return tr("{name} ({detail})", name=title, detail=seat_names(players)[seat])


def _table(moment: Moment) -> dict[str, object]:
    game, view = moment.game, moment.view
    columns = {name: list(getattr(view.sheet, name)) for name in game.cards.columns} if game.cards else {}
    faces, clicks = faces_of(game, columns) if game.cards else [], _clicks(game, view, moment.moves)
    zones = zones_in_play(game, view.players)
    # An empty zone that only holds cards for a moment would just take room.
    shown = [zone for zone in zones if len(zone.of(view)) or (zone.owner < 0 and zone.seen_by == ALL)]
    return {
        "spreads": [
            _spread(game, moment, zone, faces, clicks) for zone in sorted(shown, key=lambda each: each.seen_by != ALL)
        ],
        "facts": list(_facts(game, view)),
        "buttons": [move for move in moment.moves if move not in clicks.values()],
    }


def _lines(rules: Rules) -> Iterator[Line]:
    """The lines of a position. Those of hands that can be seen, and of the middle of the table, are the main ones."""
    game, players, sizes = rules.game, rules.players, dict[str, Line]()
    faces = (
        dict(zip(game.cards.names, faces_of(game, figures_under(game.cards, rules.values)), strict=True))
        if game.cards
        else {}
    )
    for zone in zones_in_play(game, players):
        title, is_own = capital(zone_title(game, zone)), zone.owner == 0 and zone.seen_by != ALL
        if zone.seen_by != ALL:
            labels = seat_names(players) if zone.owner >= 0 else [""] * (game.zoning.fields[zone.field].length or 0)
            heading = tr("Cards in {zone}", zone=field_title(game, zone.field))
            sizes[zone.field] = NumbersLine(sizes_key(game, zone), heading, labels, is_main=False)
        if is_own and game.zoning.sees(0, zone.seen_by, 0):
            yield CardsLine(zone_key(game, zone, 0), tr("Your {zone}", zone=zone_title(game, zone)), faces, zone.room)
        if zone.seen_by == ALL or (
            zone.owner >= 0 and game.zoning.viewers(zone.seen_by, zone.owner) & ~(1 << zone.owner)
        ):
            title = _of_seat(players, title, zone.owner) if zone.owner >= 0 else title
            is_main = zone.seen_by != ALL or (zone.owner < 0 and zone.room <= MOST_SPREAD)
            yield CardsLine(zone_key(game, zone), title, faces, zone.room, is_main=is_main)
    if len(game.actions) > 1:
        yield WordsLine(
            DECIDE, tr("What you must decide"), {each.name: each.name for each in game.actions}, is_main=False
        )
    for key, line in number_lines(game, players).items():
        by_seat = line.field in game.zoning.by_seat and line.row is None
        labels = seat_names(players) if by_seat else list(map(str, range(len(line.owners)))) * (len(line.owners) > 1)
        doc = game.zoning.fields[line.field].doc
        title = tr("{name} ({detail})", name=capital(key), detail=doc) if doc else capital(key)
        yield NumbersLine(key, title, labels, is_signed=True, is_main=False)
    yield from sizes.values()


def _first_position(game: Game) -> str:
    """The first seat's first decision in one deal, as the main lines of a position."""
    position = Position(game, game.usual_players)
    while position.mover > 0:
        position.play(position.moves()[0])
    keys, lines = zone_keys(game, game.usual_players, 0), _lines(position.rules)
    zones = {each.key: keys[each.key] for each in lines if each.is_main and isinstance(each, CardsLine)}
    seen = {
        key: zone.of(position.state) for key, zone in zones.items() if game.zoning.sees(0, zone.seen_by, zone.owner)
    }
    told = [f"{key}: {', '.join(game.cards.names[card] for card in cards)}" for key, cards in seen.items() if cards]
    return "\n".join(told or [f"{DECIDE}: {game.actions[0].name}"])


def _how_to_play(game: Game) -> list[str]:
    """The paragraphs of the game's `doc`, or else of its file's docstring, and then how to make a move."""
    text = game.doc
    if not text and game.origin and (sources := game.origin.sources):
        text = ast.get_docstring(ast.parse(sources.files[sources.main].text)) or ""
    return [*filter(None, text.split("\n\n")), HOW_TO_MOVE]


def look(game: Game) -> Look | None:
    """How the app shows a game, if it has zones."""
    if not game.zoning:
        return None
    return Look(
        template="any",
        table=_table,
        label=label_in(game),
        how_to_play=_how_to_play(game),
        lines=lambda rules: list(_lines(rules)),
        position=_first_position(game),
        rule=next(iter(actions_of(game)), ""),
    )
