"""The player counts and options under which a game is checked."""

import random
from collections.abc import Iterator
from typing import Any

from montecard.sim.cards.options import OfSheet
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Figures, Handicap, Names, Option, Switch, Whole

MIXED_TABLES = 8


def _extremes(option: Option, players: int, rng: random.Random) -> list[Any]:
    """Values that are likely to break a game, and one drawn at random."""
    if isinstance(option, Switch):
        return [not option.default_for(players)]
    if isinstance(option, Choice):
        return list(option.choices)
    if isinstance(option, Names):
        return [rng.sample(list(option.choices), min(count, len(option.choices))) for count in (0, option.most)]
    if isinstance(option, Whole):
        return [option.low, option.high, rng.randint(option.low, option.high)]
    if isinstance(option, Handicap | Figures):
        length = players if isinstance(option, Handicap) else rng.choice(option.lengths)
        drawn = [rng.randint(option.low, option.high) for _ in range(length)]
        return [[option.low] * length, [option.high] * length, drawn]
    return []


def tables_to_check(game: Game, rng: random.Random) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields player counts with options, simplest first, so that a fault is reported in its simplest set-up."""
    yield from ((players, {}) for players in (game.usual_players, *game.players))
    options = [each for each in game.options if not isinstance(each, OfSheet)]  # a cell has no range of its own
    for option in options:
        for place, players in enumerate(dict.fromkeys([game.players[-1], game.players[0]])):
            values = _extremes(option, players, rng)
            yield from ((players, {option.name: value}) for value in values[: 2 if place else None])
    for _ in range(MIXED_TABLES):
        players = rng.choice(game.players)
        choices = {option.name: _extremes(option, players, rng) for option in options if rng.random() < 0.5}
        yield players, {name: rng.choice(values) for name, values in choices.items() if values}
