"""Reads a typed position of a game with zones.

What it leaves out is taken from the decisions of random games that are most like it. The cards that nobody named are
then dealt evenly, since a position has no history to go by.
"""

import random
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.errors import MontecardError, quoted, refusal
from montecard.sim.model.game import Game
from montecard.sim.model.parts import action_names
from montecard.sim.model.rules import Rules
from montecard.sim.notation import PositionLines, impossible
from montecard.sim.zones.examples import Example, Examples, examples_of, hint_keys
from montecard.sim.zones.fields import ALL
from montecard.sim.zones.layout import ZoneInfo
from montecard.sim.zones.lines import (
    UNKNOWN,
    number_lines,
    read_cards,
    read_numbers,
    sizes_key,
    zone_key,
    zone_keys,
    zones_in_play,
)
from montecard.sim.zones.moving import CARDS_AT, NO_CARD, SMALL_ROOM
from montecard.sim.zones.sampling import write_guess

DECIDE = "decide"
STEPS_PLAYED = (1200, 5000)  # the second, if at first no decision is just like it
Group = tuple[int, int]  # a pool and a kind: cards that could change places

HIDDEN_WEIGHT = 100  # the sizes of the other hands follow from that of one's own, and must be right
WRONG_ACTION = 10**9


def keys_of(game: Game) -> list[str]:
    """The words that may begin the lines of a position, at any table."""
    most = game.players[-1]
    sizes = [sizes_key(game, zone) for zone in game.zoning.zones if zone.seen_by != ALL]
    return list(dict.fromkeys([*zone_keys(game, most, 0), *sizes, *number_lines(game, most), DECIDE]))


@dataclass
class _Typed:
    """What a position says."""

    cards: dict[ZoneInfo, list[int]]
    sizes: dict[ZoneInfo, int]
    numbers: dict[str, list[int | None]]
    action: str
    keys: dict[ZoneInfo, str]  # as they were typed

    def distance(self, example: Example) -> int:
        """How unlike it a decision is."""
        sizes = sum(
            abs(size - len(example.cards[zone])) * (1 if zone.seen_by == ALL else HIDDEN_WEIGHT)
            for zone, size in self.sizes.items()
        )
        sizes += sum(max(len(own) - len(example.cards[zone]), 0) for zone, own in self.cards.items())
        pairs = (pair for key, own in self.numbers.items() for pair in zip(own, example.lines[key], strict=True))
        numbers = sum(own not in (None, other) for own, other in pairs)
        return 4 * sizes + numbers + WRONG_ACTION * (self.action not in ("", *example.actions))


def _read(lines: PositionLines, state: Any) -> _Typed:
    game, typed = lines.document.rules.game, _Typed({}, {}, {}, "", {})
    keys, numbers = zone_keys(game, lines.players, lines.seat), number_lines(game, lines.players)
    for key in (key for key in keys_of(game) if key in lines):
        if key in numbers:
            typed.numbers[key] = read_numbers(
                key, lines.text(key), numbers[key], np.iinfo(numbers[key].of(state).dtype)
            )
        elif key == DECIDE:
            actions = list(dict.fromkeys(action_names(game.moves)))
            typed.action = lines.word(key, actions, "")
        elif own := [zone for zone in zones_in_play(game, lines.players) if sizes_key(game, zone) == key]:
            sizes = zip(own, lines.wholes(key, len(own), 0, own[0].room), strict=True)
            for zone, size in ((zone, size) for zone, size in sizes if size is not None):
                if typed.sizes.setdefault(zone, size) != size or len(typed.cards.get(zone, ())) > size:
                    raise impossible("that is not the number of cards in {key}", key=quoted(zone_key(game, zone)))
        else:
            _read_zone(lines, key, keys.get(key), typed)
    return typed


def _read_zone(lines: PositionLines, key: str, zone: ZoneInfo | None, typed: _Typed) -> None:
    game, text = lines.document.rules.game, lines.text(key)
    if zone is None:
        raise impossible("with {players} players there is no such seat", players=lines.players)
    if zone in typed.cards:
        raise refusal("given_twice", "{name} has already been given another value", name=quoted(key))
    cards = typed.cards[zone] = read_cards(game.cards, text)
    if len(cards) > zone.room:
        raise impossible("{key} holds at most {room} cards", key=quoted(key), room=zone.room)
    if game.zoning.sees(lines.seat, zone.seen_by, zone.owner) or UNKNOWN in cards or not cards:
        typed.sizes[zone] = len(cards)
    typed.keys[zone] = key


def _nearest(rules: Rules, seat: int, typed: _Typed) -> tuple[Examples, list[Example]]:
    for steps in STEPS_PLAYED:
        examples = examples_of(rules, seat, steps)
        distances = list(map(typed.distance, examples.decisions))
        if (least := min(distances, default=WRONG_ACTION)) < 4:
            break
    if least >= WRONG_ACTION:
        raise impossible("seat {seat} was never seen to have such a choice", seat=seat)
    nearest = [each for each, distance in zip(examples.decisions, distances, strict=True) if distance == least]
    # A small zone in the middle of the table would have been typed if it had cards, as a trick would.
    middle = [zone for zone in examples.pool_of if zone.seen_by == ALL and zone.owner < 0 and zone.room <= SMALL_ROOM]
    bare = [each for each in nearest if not any(each.cards[zone] for zone in middle if zone not in typed.cards)]
    return examples, bare or nearest


class _Dealer:
    """Gives each zone its cards: those that were typed, the example's where they can be seen, and others at random."""

    def __init__(self, lines: PositionLines, typed: _Typed, examples: Examples, example: Example) -> None:
        self.game, self.seat, self.typed, self.examples = lines.document.rules.game, lines.seat, typed, examples
        self.example, self.cards = example, dict[ZoneInfo, list[int]]()
        self.gaps: list[tuple[ZoneInfo, int, Group]] = []  # each with its place
        self.spare = Counter((examples.pool_of[zone], card) for zone, own in example.cards.items() for card in own)
        for zone, cards in typed.cards.items():
            self.spare.subtract(named := [(examples.pool_of[zone], card) for card in cards if card != UNKNOWN])
            for _, card in (each for each in named if self.spare[each] < 0):
                lines.blame(typed.keys[zone])
                raise impossible("the game has too few of {card} for that", card=quoted(self.game.cards.names[card]))
        self.left = Counter((pool, examples.kind_of[card]) for pool, card in self.spare.elements())

    def is_seen(self, zone: ZoneInfo) -> bool:
        return bool(self.game.zoning.sees(self.seat, zone.seen_by, zone.owner))

    def is_settled(self, zone: ZoneInfo) -> bool:
        """Whether its size must stay as it is, as that of a hand must."""
        return zone in self.typed.sizes or (zone.owner >= 0 and zone.seen_by != ALL)

    def deal(self, rng: random.Random) -> None:
        for zone in sorted(self.example.cards, key=lambda zone: (not self.is_settled(zone), not self.is_seen(zone))):
            self._fill(zone)
        for group in self.left.elements():
            self._add_gap(group)
        spare = rng.sample(list(self.spare.elements()), len(self.gaps))
        spare.sort(key=lambda each: (each[0], self.examples.kind_of[each[1]]))
        for (zone, place, _), (_, card) in zip(sorted(self.gaps, key=lambda gap: gap[2]), spare, strict=True):
            self.cards[zone][place] = card

    def _fill(self, zone: ZoneInfo) -> None:
        usual, told, pool = self.example.cards[zone], self.typed.cards.get(zone, []), self.examples.pool_of[zone]
        kinds = [self.examples.kind_of[card] for card in usual] or sorted(self.examples.kinds_in[zone]) or [0]
        cards = self.cards[zone] = []
        for place in range(self.typed.sizes.get(zone, max(len(usual), len(told)))):
            card, group = told[place] if place < len(told) else UNKNOWN, (pool, kinds[place % len(kinds)])
            if card == UNKNOWN and not self.left[group]:
                if self.is_settled(zone):
                    raise impossible("there are too few cards left for {key}", key=quoted(zone_key(self.game, zone)))
                continue
            self.left[group] -= card == UNKNOWN
            if self.is_seen(zone) and not told and usual[place:] and self.spare[pool, usual[place]]:
                card = usual[place]
                self.spare[pool, card] -= 1
            self.gaps += [(zone, len(cards), group)] * (card == UNKNOWN)
            cards.append(card)

    def _add_gap(self, group: Group) -> None:
        """Makes room for a card that is left over: in a deck if there is one."""
        roomy = [zone for zone, cards in self.cards.items() if not self.is_settled(zone) and len(cards) < zone.room]
        fitting = [
            zone
            for zone in roomy
            if self.examples.pool_of[zone] == group[0] and group[1] in self.examples.kinds_in[zone]
        ]
        if not fitting:
            raise impossible("some cards are in no zone. Name them, or leave out the line of a zone that may have them")
        zone = min(fitting, key=lambda zone: (self.is_seen(zone), -zone.room, len(self.cards[zone])))
        self.gaps.append((zone, len(self.cards[zone]), group))
        self.cards[zone].append(UNKNOWN)


def _note_assumptions(lines: PositionLines, typed: _Typed, dealer: _Dealer, state: Any) -> None:
    game, sizes = dealer.game, dict[str, list[ZoneInfo]]()
    for zone, cards in dealer.cards.items():
        if not dealer.is_seen(zone) and dealer.examples.kinds_in[zone]:
            sizes.setdefault(sizes_key(game, zone), []).append(zone)
        elif zone not in typed.cards and dealer.examples.kinds_in[zone]:
            lines.assume(zone_key(game, zone, lines.seat), [game.cards.names[card] for card in cards] or "none")
    for key, hidden in sizes.items():
        if any(zone not in typed.sizes for zone in hidden):
            lines.assume(key, [len(own) for zone, own in sorted(dealer.cards.items()) if zone.field == hidden[0].field])
    for key, line in number_lines(game, lines.players).items():
        if None in typed.numbers.get(key, [None]):
            lines.assume(key, line.of(state).tolist())


def read_position(lines: PositionLines, state: Any, rng: random.Random) -> int:
    """Fills a prepared state from a position, with guesses for what it leaves out, and makes its view a typed one."""
    rules, typed = lines.document.rules, _read(lines, state)
    for key in sorted(hint_keys(rules, lines.seat)):  # an even deal would pay no heed to them
        at_first = number_lines(rules.game, lines.players)[key].of(state).tolist()
        if any(own not in (None, usual) for own, usual in zip(typed.numbers.get(key, at_first), at_first, strict=True)):
            lines.blame(key)
            raise impossible("that tells of hidden cards, so give the moves so far instead, as in a record")
        typed.numbers[key] = at_first
        if key not in lines:
            lines.assume(key, at_first)
    lines.blame()
    game, (examples, nearest) = rules.game, _nearest(rules, lines.seat, typed)
    dealer = _Dealer(lines, typed, examples, example := rng.choice(nearest))
    dealer.deal(rng)
    for span, numbers in zip(game.zoning.numbers, example.numbers, strict=True):
        state.raw[span] = np.frombuffer(numbers, np.uint8)
    for key, values in typed.numbers.items():
        row = number_lines(game, lines.players)[key].of(state)
        row[:] = [usual if value is None else value for usual, value in zip(row, values, strict=True)]
    for zone, cards in dealer.cards.items():
        own = zone.of(state)
        own.size, own.cards[:] = len(cards), [*cards, *[NO_CARD] * (len(own.cards) - len(cards))]
    state.view._past.is_choosing = example.is_choosing
    _observe(game, state, typed.action)
    hidden = [gap for gap in dealer.gaps if not dealer.is_seen(gap[0])]
    groups = sorted({group for _, _, group in hidden})
    write_guess(
        game, state, [(groups.index(group), zone.offset + CARDS_AT + 2 * place) for zone, place, group in hidden]
    )
    _note_assumptions(lines, typed, dealer, state)
    return 0


def _observe(game: Game, state: Any, action: str) -> None:
    try:
        game.observe(state, state.mover)
    except (MontecardError, ArithmeticError, LookupError, ValueError) as error:
        raise impossible("the rules fail in such a position ({error})", error=error) from None
    actions = action_names([game.moves[move] for move in state.view._past.legal])
    if not actions or action not in ("", *actions):
        raise impossible("in such a position, you have no such move")
