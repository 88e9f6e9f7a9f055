"""Writes and replays game records of Spicy. A decline is written only if another seat then challenged or copied."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from montecard.sim.games.spicy.cards import (
    CARD_NAMES,
    CHALLENGE_COPY,
    CHALLENGE_SPICE,
    COPY,
    DECLARATIONS,
    DECLINE,
    PASS,
    STOP,
    TRAITS,
    TUCK,
    play_move,
)
from montecard.sim.games.spicy.determinization import unseen
from montecard.sim.games.spicy.rules import start
from montecard.sim.games.spicy.state import CHALLENGING, TUCKING, TURN, View
from montecard.sim.kit import clear, has_bit, seats_to
from montecard.sim.notation import BREAK, Happening, RecordReader, impossible, read_card, read_cards

VERBS = ("dealt", "draw", "play", "declare", "pass", "challenge", "decline", "copy", "tuck")
SECRET_VERBS = ("dealt", "draw")

_CHALLENGE = re.compile(r"(?:the )?(spice|number|copy)?[ ,;:]*(?:shows?|it is|it was)? ?(.*)")


def write(happenings: Sequence[Happening], knows: Callable[[int], bool]) -> Iterator[str]:
    """The lines of a game's record."""
    declined: list[int] = []
    for (name, seat), group in groupby(happenings, lambda each: (each[0], getattr(each[1], "seat", -1))):
        events = [event for _, event in group]
        if name == "draw":
            cards = ", ".join(CARD_NAMES[event.card] for event in events)
            yield from [f"{seat}: {'dealt' if events[0].dealt else 'draw'} {cards}"] * knows(seat)
        for event in events if name != "draw" else ():
            card = CARD_NAMES[event.card] if hasattr(event, "card") and knows(seat) else ""
            if name == "move" and event.move == DECLINE:
                # Once all have declined, another round begins.
                declined = [*declined, seat][: (len(declined) + 1) % (event.view.players - 1)]
            elif name == "move":
                yield from (f"{other}: decline" for other in declined if knows(other))
                declined = []
            elif name == "play" and event.is_copy:
                yield f"{seat}: copy" + f" with {card}" * bool(card)
            elif name == "play":
                yield f"{seat}: {f'play {card} as' if card else 'declare'} {CARD_NAMES[event.declaration]}"
            elif name == "challenge":
                yield f"{seat}: challenge {('spice', 'number', 'copy')[event.trait]}, shows {CARD_NAMES[event.card]}"
            elif name in ("pass", "tuck"):
                yield f"{seat}: {name} {card}".strip()


def reword(verb: str, words: Sequence[str]) -> str:
    """The English line that the words of a Japanese one stand for."""
    words = [word for word in words if word != BREAK]
    cards = [word for word in words if word not in (*VERBS, *TRAITS, "shows", "show", "as", "with")]
    if verb == "challenge":
        trait = next((word for word in words if word in (*TRAITS, "copy")), "")
        return f"challenge {trait}, shows {cards[-1]}" if cards else f"challenge {trait}"
    if verb not in ("play", "declare", "copy") or not cards:
        return f"{verb} {', '.join(cards)}".strip()
    if len(cards) == 2:  # where the verb comes last, what follows a card says which of the two it is
        after = [following for word, following in pairwise([*words, ""]) if word in cards]
        is_turned = after[0] in ("as", "declare") or after[1] == "with" if words[0] in cards else words[0] == "declare"
        laid, declared = cards[:: -1 if is_turned else 1]
        return f"copy with {laid}" if verb == "copy" else f"play {laid} as {declared}"
    return f"{'declare' if 'as' in words or 'declare' in words else verb} {', '.join(cards)}"


def read_declaration(text: str) -> int:
    """The plain card that text declares."""
    return read_card(text, CARD_NAMES[:DECLARATIONS], "declaration")


def check_copies(view: View, card: int, more: int = 0) -> None:
    """Checks that the deck has as many of a card as have been held and shown, and `more`."""
    if unseen(view, card) < more:
        raise impossible("that would be one {card} more than the deck has", card=CARD_NAMES[card])


class _SeatFollower:
    """Replays a record as one seat knew it. `hand` has that seat's real cards; all others are placeholders."""

    def __init__(self, reader: RecordReader) -> None:
        self.reader, self.state, self.view, self.me = reader, reader.state, reader.state.view, reader.seat
        self.hand: list[int] = []

    def take_up(self, verb: str) -> None:
        """Reads the cards that the seat has just been given."""
        reader, rules = self.reader, self.view.rules
        due = self.view.hand_sizes[self.me] - len(self.hand)
        has_line = due and (not reader.over or reader.comes(self.me, verb))
        cards = read_cards(reader.take(self.me, verb).text, CARD_NAMES) if has_line else []
        is_cut_short = rules.end_jitter and len(cards) < due and (reader.peek() is None or reader.comes(None, "end"))
        if len(cards) != due and not (is_cut_short or (reader.over and not cards)):
            raise impossible(
                "seat {seat} gets {due} here, and the line has {count}", seat=self.me, due=due, count=len(cards)
            )
        self.hand += cards
        for seat in range(self.view.players):
            clear(self.state.hands[seat].copies if seat == self.me else self.state.hands[seat])
        for card in self.hand:
            self.state.hands[self.me].copies[card] += 1
        self.state.held[self.me] = sum(1 << card for card in set(self.hand))
        for card in cards:
            check_copies(reader.view(), card)

    def play(self, move: int, card: int | None = None) -> None:
        is_mine = self.state.mover == self.me
        self.reader.play(move)
        if is_mine and card is not None:
            self.hand.remove(card)
        self.take_up("draw")

    def card_laid(self, text: str) -> int:
        """The card that `text` names, which must be in hand, or a placeholder if another seat is moving."""
        if self.state.mover != self.me:
            return 0
        if (card := read_card(text, CARD_NAMES)) not in self.hand:
            held = ", ".join(CARD_NAMES[each] for each in sorted(self.hand))
            raise impossible(
                "seat {seat} has no {card}. It holds: {held}", seat=self.me, card=CARD_NAMES[card], held=held
            )
        return card

    def turn(self) -> None:
        entry = self.reader.take(self.state.mover, "play", "declare", "pass")
        if entry.verb == "pass":
            return self.play(PASS)
        laid, _, declared = entry.text.rpartition(" as ")
        if entry.verb == "declare":
            declared, _, laid = entry.text.partition(" with ")
            if not laid and self.state.mover == self.me:
                raise impossible('say which card you laid, as in "play CARD as {declared}"', declared=declared)
        declaration, card = read_declaration(declared), self.card_laid(laid or declared)
        if not has_bit(self.view.legal, declaration):
            legal = ", ".join(name for each, name in enumerate(CARD_NAMES) if has_bit(self.view.legal, each))
            raise impossible(
                "{card} cannot be declared now. These can: {legal}", card=CARD_NAMES[declaration], legal=legal
            )
        return self.play(play_move(card, declaration), card)

    def tuck(self) -> None:
        if self.reader.peek() is not None and not self.reader.comes(self.state.mover, "tuck"):
            return self.play(STOP)
        card = self.card_laid(self.reader.take(self.state.mover, "tuck").text)
        return self.play(TUCK + card, card)

    def ask_round(self) -> None:
        """Replays a challenge or copy round. Our seat declined if nobody acted, a line says so or it was first."""
        reader, view, verb = self.reader, self.view, "challenge" if self.view.phase == CHALLENGING else "copy"
        declines = 0
        while (entry := reader.peek(declines)) and entry.verb == "decline":
            declines += 1
        if entry is None and not declines:
            reader.take(None, verb)
        actor = entry.seat if entry and entry.verb == verb else None
        is_later = verb == "challenge" and entry is not None and entry.verb == "copy"
        declined = [reader.take(None, "decline").seat for _ in range(0 if is_later else declines)]
        owner = seats_to(reader.view(), view.owner)
        is_first = actor is None or (view.rules.ask_orders == 1 and 0 < seats_to(view, actor) < owner)
        if view.owner != self.me and actor != self.me and (is_first or self.me in declined):
            self.state.mover = self.me
            reader.note(DECLINE)
        if entry is None or entry.verb != verb:
            self.state.mover, self.state.to_ask = view.owner, 0
            self.reader.game.apply(self.state, DECLINE)
            return self.take_up("draw")
        self.state.mover = reader.actor(reader.take(None, verb))
        if self.state.mover == view.owner:
            raise impossible("seat {owner} laid that card, and cannot challenge or copy its own card", owner=view.owner)
        return self.challenge(entry.text) if verb == "challenge" else self.copy(entry.text)

    def copy(self, text: str) -> None:
        if not self.view.hand_sizes[self.state.mover]:
            raise impossible("seat {seat} has no cards", seat=self.state.mover)
        card = self.card_laid(text.removeprefix("with "))
        self.play(COPY + card, card)

    def challenge(self, text: str) -> None:
        view, match = self.view, _CHALLENGE.fullmatch(text)
        assert match
        trait, shown = match.groups()
        if not view.is_copy and trait not in TRAITS:
            raise impossible('a challenge names the spice or the number, as in "challenge spice, shows chili 8"')
        if view.owner != self.me and not shown:
            raise impossible('say what the card was, as in "challenge {number}, shows chili 8"', number=trait or "copy")
        card = read_card(shown, CARD_NAMES) if shown else self.state.top_card
        if view.owner == self.me and card != self.state.top_card:
            raise impossible("seat {seat} laid {card} there", seat=self.me, card=CARD_NAMES[self.state.top_card])
        if view.owner != self.me:
            check_copies(self.reader.view(), card, more=1)
        self.state.top_card = card
        self.play(CHALLENGE_COPY if view.is_copy else CHALLENGE_SPICE + TRAITS.index(trait))


def follow(reader: RecordReader) -> None:
    """Plays a record through the rules."""
    state, rules, follower = reader.state, reader.state.view.rules, _SeatFollower(reader)
    start(state)
    state.worlds_end = min(state.view.drawn + rules.end_depth + rules.end_jitter, rules.deck_size)
    follower.take_up("dealt")
    while not reader.over:
        {TURN: follower.turn, TUCKING: follower.tuck}.get(state.view.phase, follower.ask_round)()
