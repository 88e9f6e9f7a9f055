"""Writes and replays game records of MyRummy 111. They list each round's scores, which depend on hidden hands."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.events import cards_in
from montecard.sim.games.rummy111.hands import leaving, put
from montecard.sim.games.rummy111.rules import end_round, start, start_round
from montecard.sim.games.rummy111.state import View
from montecard.sim.kit import OVER, clear
from montecard.sim.language import tr_in
from montecard.sim.notation import BREAK, HIDDEN, Happening, RecordReader, impossible, read_items, read_whole

VERBS = ("dealt", "refresh", "take", "add", "replace", "call", "play", "scores")
SECRET_VERBS = ("dealt", "play")

_TAKE = re.compile(r"(?:slot (\d+)|face[ -]?down|blind|\?)?[ ,;:]*(\d*)")
_PLACE = re.compile(r"(?:(left|right)|position (\d+)|(?:card )?(\d+))(?:[ ,;:]+(?:and )?drops? (\d+))?")


def write(happenings: Sequence[Happening], knows: Callable[[int], bool]) -> Iterator[str]:
    """The lines of a game's record."""
    points: list[int] = []
    for name, event in happenings:
        if points and name != "score":
            yield f"scores: {', '.join(map(str, points))}"
            points = []
        if name == "deal":
            yield f"round {event.round}"
        elif name == "hand" and event.dealt and knows(event.seat):
            yield f"{event.seat}: dealt {cards_in(event)}"
        elif name == "refresh":
            yield f"{event.seat}: refresh"
        elif name == "take":
            blind = f"slot {event.slot}" + f", {event.card}" * knows(event.seat)
            yield f"{event.seat}: take {event.card if event.face_up else blind}"
        elif name == "place":
            how = ("add left", "add right", f"replace position {event.position}")[event.placing]
            yield f"{event.seat}: {how}, drop {event.dropped}"
        elif name == "sorted" and (event.called or knows(event.seat)):
            yield f"{event.seat}: {'call' if event.called else 'play on'}"
        elif name == "score":
            points.append(event.points)
    if points:
        yield f"scores: {', '.join(map(str, points))}"


def reword(verb: str, words: Sequence[str]) -> str:
    """The English line that the words of a Japanese one stand for."""
    numbers = [word for word in words if word.isdigit()]
    others = [word for word in words if word not in (*numbers, *VERBS, BREAK, "drop", "drops", "card", "and")]
    places = [word for word in others if word != "face down"] or others
    joint = ", drop " if verb in ("add", "replace") else ", "
    return f"{verb} {joint.join([*places, *numbers])}".strip()


def read_numbers(text: str) -> list[int]:
    """Cards, with 0 for each that is hidden."""
    words = [word for item in read_items(text) for word in ([item] if item in HIDDEN else item.split())]
    return [
        0 if word in HIDDEN else read_whole(tr_in("kind", "card"), word, rummy.LOWEST, rummy.HIGHEST) for word in words
    ]


def _check_unseen(view: View, card: int, known: int) -> None:
    """Checks that a card can have been at a hidden place, of which the table knows `known`."""
    if card in view.hand.cards[: view.hand.size]:
        raise impossible("{card} is in the hand of seat {seat}", card=card, seat=view.seat)
    if card in view.market[:] or rummy.has_card(view.out_of_reach, card):
        raise impossible("{card} is already in the market, set aside, or known to be elsewhere in a hand", card=card)
    if view.reshuffled_in[card] != -known:
        raise impossible("{card} cannot have been in the draw pile when that card was drawn", card=card)


def _deal(reader: RecordReader) -> None:
    hands, cards = reader.state.hands, read_numbers(reader.take(reader.seat, "dealt").text)
    if len(cards) != hands[reader.seat].size or len({*cards} - {0}) < len(cards):
        raise impossible("seat {seat} is dealt {size} different cards", seat=reader.seat, size=hands[reader.seat].size)
    for hand in hands:
        clear(hand.cards)
    hands[reader.seat].cards[: len(cards)] = cards


def _take(reader: RecordReader) -> None:
    state, view = reader.state, reader.view()
    entry = reader.take(state.mover, "take", "refresh")
    if entry.verb == "refresh":
        if min(view.market) <= 0:
            raise impossible("the market can be refreshed only when all three cards lie face up")
        return reader.play(rummy.REFRESH)
    if not entry.text or not (match := _TAKE.fullmatch(entry.text)):
        raise impossible(
            'write "take 45" for a face-up card, or "take slot 1" for a face-down one; for your own, "take slot 1, 45"'
        )
    card = read_whole(tr_in("kind", "card"), match[2], rummy.LOWEST, rummy.HIGHEST) if match[2] else 0
    is_face_up = entry.text == match[2]
    slots = [slot for slot, lying in enumerate(view.market) if (lying == card if is_face_up else lying <= 0)]
    slots = [read_whole(tr_in("kind", "slot"), match[1], 0, rummy.SLOTS - 1)] if match[1] else slots
    if not slots or (view.market[slots[0]] > 0 and card not in (0, view.market[slots[0]])):
        raise impossible(
            "the market has {items}", items=", ".join(str(each) if each > 0 else "?" for each in view.market)
        )
    slot = slots[0]
    if view.market[slot] <= 0 and state.mover == reader.seat:
        if not card:
            raise impossible('say which card you got, as in "take slot {slot}, 45"', slot=slot)
        _check_unseen(view, card, view.market[slot])
    state.market[slot] = view.market[slot] if view.market[slot] > 0 else card * (state.mover == reader.seat)
    return reader.play(slot)


def _read_placing(reader: RecordReader, cards: list[int]) -> tuple[int, int]:
    """The move, and the card that it drops. `cards` is the mover's hand as far as the seat knows it."""
    if not (match := _PLACE.fullmatch(reader.take(reader.state.mover, "add", "replace").text)):
        raise impossible('write "replace position 3, drop 17", "add left, drop 17" or "add right, drop 17"')
    end, position, card, drop = match.groups()
    if card and int(card) not in cards:
        raise impossible(
            'that hand is not known to hold {card}. For a position, write "replace position {card}"', card=card
        )
    if end:
        move = rummy.ADD_LEFT if end == "left" else rummy.ADD_RIGHT
    else:
        move = rummy.REPLACE + (cards.index(int(card)) if card else read_whole("position", position, 0, len(cards) - 1))
    known = cards[leaving(len(cards), move)]
    if not drop and known <= 0:
        raise impossible('say which card went to the market, as in "replace position 3, drop 17"')
    dropped = read_whole(tr_in("kind", "card"), drop, rummy.LOWEST, rummy.HIGHEST) if drop else known
    if known <= 0:
        _check_unseen(reader.view(), dropped, known)
    elif dropped != known:
        raise impossible("the card that this pushes out is {known}. Positions count from 0 at the left", known=known)
    return move, dropped


def _place(reader: RecordReader) -> None:
    state, view, seat = reader.state, reader.state.view, reader.state.mover
    hand = state.hands[seat]
    known = hand.cards if seat == reader.seat else view.known[seat].cards
    move, dropped = _read_placing(reader, list(known[: hand.size]))
    if seat == reader.seat:
        reader.play(move)
        if view.phase != rummy.CALLING and reader.comes(seat, "call", "play"):
            reader.take(seat, "call", "play")
            raise impossible("that hand is not in order")
        return
    if reader.comes(seat, "call"):
        reader.take(seat, "call")
        put(known, hand.size, move, view.market[view.slot])
        if len({low < high for low, high in pairwise(card for card in known[: hand.size] if card > 0)}) > 1:
            raise impossible("the cards that this seat took face up are not in order")
        rummy.remember_turn(view, seat, move, dropped)
        return end_round(state, seat)
    clear(hand.cards)
    hand.cards[leaving(hand.size, move)] = dropped
    reader.play(move)
    if view.phase == rummy.CALLING:  # the stand-ins happen to be in order
        reader.play(rummy.PLAY_ON)


def _call(reader: RecordReader) -> None:
    if reader.peek() is None or reader.comes(reader.seat, "call", "play"):
        return reader.play(rummy.CALL if reader.take(reader.seat, "call", "play").verb == "call" else rummy.PLAY_ON)
    return reader.play(rummy.PLAY_ON)


def _score(reader: RecordReader, totals: list[int], target: int) -> None:
    view, words = reader.state.view, reader.take(None, "scores").text.replace(",", " ").replace(";", " ").split()
    if len(words) != view.players:
        raise impossible("the line needs this round's points for each of the {players} seats", players=view.players)
    points = [read_whole(tr_in("kind", "score"), word, 0, 10_000) for word in words]
    if points[reader.seat] != view.last_scores[reader.seat]:
        raise impossible(
            "seat {seat} scores {points} in this round, by the clowns in the rules. If your cards have "
            'other clowns, give them with "rule: clowns=..."',
            seat=reader.seat,
            points=view.last_scores[reader.seat],
        )
    view.last_scores[: view.players] = points
    view.totals[: view.players] = [total + more for total, more in zip(totals, points, strict=False)]
    if max(view.totals) >= target:
        reader.state.mover = OVER


def follow(reader: RecordReader) -> None:
    """Plays a record through the rules."""
    view = reader.state.view
    start(reader.state)
    while not reader.over:
        _deal(reader)
        number, totals = view.round, list(view.totals)
        while view.round == number and not reader.over:
            {rummy.TAKING: _take, rummy.CALLING: _call}.get(view.phase, _place)(reader)
        if reader.over:  # by the stand-ins' scores, which may be wrong
            start_round(reader.state)
        _score(reader, totals, view.rules.target)
