"""Decisions from random games, which show what a typed position may have left out, and where each card can lie."""

import copy
import functools
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from montecard.sim.model.parts import action_names
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules
from montecard.sim.zones.fields import ALL, OTHERS
from montecard.sim.zones.layout import ZoneInfo
from montecard.sim.zones.lines import number_lines, zones_in_play
from montecard.sim.zones.moving import GIVE, KIND, POUR, SOURCE, SWAP, TARGET, ZONE
from montecard.sim.zones.records import telling_numbers

LEAST_GAMES, MOST_STEPS_A_GAME, STEPS_PROBED = 4, 600, 80


class Example(NamedTuple):
    """A decision of a random game."""

    cards: Mapping[ZoneInfo, list[int]]
    numbers: tuple[bytes, ...]
    lines: Mapping[str, list[int]]
    actions: frozenset[str]
    is_choosing: int


@dataclass(frozen=True, eq=False)
class Examples:
    """A seat's decisions in random games.

    The zones of a pool always hold the same cards between them. Cards of a kind have shared a hidden zone.
    """

    decisions: Sequence[Example]
    pool_of: Mapping[ZoneInfo, int]
    kind_of: Sequence[int]  # by card
    kinds_in: Mapping[ZoneInfo, set[int]]


def _joined(sets: Iterable[set[Any]]) -> list[set[Any]]:
    """The unions of the sets that overlap, the largest first."""
    found: list[set[Any]] = []
    for each in filter(None, sets):
        found = [
            *(other for other in found if not other & each),
            each.union(*(other for other in found if other & each)),
        ]
    return sorted(found, key=len, reverse=True)


def _steps(rules: Rules, steps: int, ways: set[frozenset[ZoneInfo]]) -> Iterator[Position]:
    """The decisions of random games. It adds to `ways` each pair of zones between which cards move after the deal."""
    rng, block, zones = random.Random(0), 0, rules.game.zoning.zones
    while steps > 0 or block < LEAST_GAMES:
        position, block, steps = Position(rules.game, rules.players, rules.given, block=block), block + 1, steps - 1
        past = position.state.view._past
        dealt = past.count
        for _ in range(MOST_STEPS_A_GAME):
            if position.over:
                break
            yield position
            position.log.clear()
            position.play(rng.choice(position.moves()))
            steps -= 1
        moving = {each for each in past.entries[dealt : past.count].tolist() if each & KIND in (GIVE, POUR, SWAP)}
        ways |= {frozenset([zones[each >> SOURCE & ZONE], zones[each >> TARGET & ZONE]]) for each in moving}


def _pools(ways: set[frozenset[ZoneInfo]], held: Mapping[ZoneInfo, set[int]], tables: Sequence[Any]) -> list[set[Any]]:
    """Joins zones by the ways between them, then by the cards that they share, and at last all that still vary."""

    def varies(pool: set[ZoneInfo]) -> bool:
        first, *others = (Counter(card for zone in pool for card in table[zone]) for table in tables)
        return any(other != first for other in others)

    pools = _joined([*({zone} for zone in held), *(set(way) & held.keys() for way in sorted(map(sorted, ways)))])
    sharing = _joined(pool.union(*(held[zone] for zone in pool)) for pool in pools if varies(pool))
    pools = _joined([*pools, *(each & held.keys() for each in sharing)])
    return _joined([*pools, set().union(*filter(varies, pools))])


@functools.lru_cache(maxsize=8)
def hint_keys(rules: Rules, seat: int) -> frozenset[str]:
    """In a game with hands that their owners cannot see, the keys of the numbers that tell a seat of hidden cards."""
    found, rng, block = set[str](), random.Random(0), 0
    position = Position(rules.game, rules.players, rules.given)
    for _ in range(STEPS_PROBED * any(zone.seen_by == OTHERS for zone in rules.game.zoning.zones)):
        before, move = copy.copy(position), rng.choice(position.moves())
        position.play(move)
        if position.over:
            position = Position(rules.game, rules.players, rules.given, block=(block := block + 1))
        else:
            found |= telling_numbers(before, position, move, seat)
    return frozenset(found)


@functools.lru_cache(maxsize=8)
def examples_of(rules: Rules, seat: int, steps: int) -> Examples:
    """The examples from about so many decisions of all seats."""
    game, found, ways = rules.game, [], set[frozenset[ZoneInfo]]()
    held: dict[ZoneInfo, set[int]] = {zone: set() for zone in zones_in_play(game, rules.players)}
    for position in _steps(rules, steps, ways):
        state = position.state
        cards = {zone: list(zone.of(state)) for zone in held}
        for zone, own in cards.items():
            held[zone].update(own)
        if position.mover == seat:
            numbers = tuple(state.raw[span].tobytes() for span in game.zoning.numbers)
            lines = {key: line.of(state).tolist() for key, line in number_lines(game, rules.players).items()}
            actions = frozenset(action_names([game.moves[move] for move in position.moves()]))
            found.append(Example(cards, numbers, lines, actions, state.view._past.is_choosing))
    pools = _pools(ways, held, [each.cards for each in found]) if found else []
    # A card that no random game hid, such as a dear one in a market, is of the largest kind.
    kinds = _joined(own for zone, own in held.items() if zone.seen_by != ALL)
    kind_of = [next((at for at, each in enumerate(kinds) if card in each), 0) for card in range(len(game.cards or ()))]
    pool_of = {zone: at for at, pool in enumerate(pools) for zone in pool}
    return Examples(found, pool_of, kind_of, {zone: {kind_of[card] for card in own} for zone, own in held.items()})
