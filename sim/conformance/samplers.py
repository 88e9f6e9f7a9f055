"""Compares a game's sampler with the hidden cards of real games.

Among random players, the real game is one more draw from the worlds that fit the mover's view. So it stands out from
sampled worlds no more often than any of them does (a rank test, as in simulation-based calibration: Talts and others,
2018). A sequential probability ratio test decides how many games to look at. Only what a seat would see is compared,
so a field that play never reads again may be left blank, and a sampler that is only close to uniform passes.
"""

import copy
import functools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from montecard.sim.conformance.secrets import determinize, view_of
from montecard.sim.kernel.piles import Pile
from montecard.sim.kernel.records import Record
from montecard.sim.model.fault import Fault
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules

SAMPLES, MOST_GAMES, MOST_STEPS, MOVES_AHEAD = 11, 300, 150, 4
SOUND, FAULTY = 0.1, 0.3  # the share of games in which the real one stands out. An exact sampler has 1 in 12 at most
FALSE_ALARMS = 1e-6
LARGEST_CARD = 255  # a field with a larger number is also compared bit by bit, as a set of cards

Contents = dict[tuple[int, str], list[int]]  # by seat and field of its view


def _contents(record: Record, path: str = "") -> Iterator[tuple[str, list[int]]]:
    for name, field in record.layout.items():
        value = getattr(record, name)
        if not field.holds_records:
            yield path + name, np.ravel(value).astype(int).tolist()
            continue
        for part in value if field.length else [value]:
            yield from [(path + name, list(part))] if isinstance(part, Pile) else _contents(part, f"{path}{name}.")


def _seen(position: Position) -> Contents:
    seen: Contents = defaultdict(list)
    for seat in range(position.rules.players):
        for name, values in _contents(view_of(position, seat)):
            seen[seat, name] += values
    return seen


def _seen_later(position: Position, picks: list[float]) -> Contents:
    """The seats' views and scores after the moves that `picks` select, which expose deck order and secret moves."""
    position = copy.copy(position)
    for pick in picks:
        if moves := position.moves():
            position.play(moves[int(pick * len(moves))])
    return _seen(position) | {(seat, "score"): [score] for seat, score in enumerate(position.scores)}


@functools.lru_cache(maxsize=4096)
def _bits(value: int) -> list[int]:
    return [bit for bit in range(64) if value >> bit & 1]


def _odd_fields(positions: list[Contents]) -> list[str]:
    """The fields in which the first position differs from all others; none unless it is the greatest outlier."""
    oddities: list[list[str]] = [[] for _ in positions]
    for key in positions[0]:
        fields = [position[key] for position in positions]
        if fields.count(fields[0]) == len(fields):
            continue
        is_set = any(abs(value) > LARGEST_CARD for values in fields for value in values)
        marks: list[set[Any]] = [
            {(place, bit) for place, value in enumerate(values) if value for bit in _bits(value)}
            if is_set
            else {(value, nth) for value, count in Counter(values).items() for nth in range(count)}
            for values in fields
        ]
        for mark, count in Counter(mark for own in marks for mark in own).items():
            if count in (1, len(positions) - 1):
                oddities[[mark in own for own in marks].index(count == 1)].append(key[1])
    return oddities[0] if len(oddities[0]) > max(map(len, oddities[1:])) else []


def _real_position(rules: Rules, rng: random.Random) -> Position | None:
    """A random position from a new game. Later ones are likelier, as they give a sampler more to respect."""
    position, chosen = Position(rules.game, rules.players, rules.given, rng.getrandbits(63)), None
    for step in range(MOST_STEPS):
        if not (moves := position.moves()):
            break
        if rng.random() * (step + 2) < 2:
            chosen = copy.copy(position)
        position.play(rng.choice(moves))
    return chosen


def check_determinizations(rules: Rules, rng: random.Random, misses: float) -> None:
    """Checks that a game's determinizations (sampled guesses at the hidden cards) are like real games.

    `misses` is the chance of wrongly passing a sampler under which the real game stands out in a share `FAULTY` of
    games.
    """
    oddities: list[list[list[str]]] = [[], []]  # at once, and some moves later: the fields of each game that stood out
    for games in range(1, MOST_GAMES + 1):
        if not (real := _real_position(rules, rng)):
            return
        positions = [real, *(determinize(real, rng) for _ in range(SAMPLES))]
        picks, evidence = [rng.random() for _ in range(MOVES_AHEAD)], []
        for odd, seen in zip(oddities, (_seen, lambda position: _seen_later(position, picks)), strict=True):  # noqa: B023
            odd += filter(None, [_odd_fields([seen(position) for position in positions])])
            usual = games - len(odd)
            evidence.append(len(odd) * math.log(FAULTY / SOUND) + usual * math.log((1 - FAULTY) / (1 - SOUND)))
            if evidence[-1] > -math.log(FALSE_ALARMS):
                fields = ", ".join(name for name, _ in Counter(each for own in odd for each in own).most_common(3))
                message = (
                    f"sampled worlds are unlike real games: in {len(odd)} of {games} games, the seats had or were "
                    f"about to get what none of {SAMPLES} sampled worlds gave them, in: {fields}. Deal all that the "
                    "view hides, at random, and in every way that fits the view"
                )
                raise Fault("sampler", message, "sample")
        if max(evidence) < math.log(misses):
            return
