"""The players that come with the built-in games: for each player count, two that were trained independently."""

import functools
from dataclasses import replace

from montecard.sim.model.game import Game
from montecard.strategies.learned.file import SUFFIX, PlayerFile, read_player_file


@functools.cache
def masters_of(game: Game) -> tuple[PlayerFile, ...]:
    """A game's masters, each with its twin. Each serves some player counts, and the first serves the usual one."""
    by_counts: dict[tuple[str, ...], list[PlayerFile]] = {}
    for file in map(read_player_file, sorted(game.extra("master").glob(f"*{SUFFIX}"))):
        by_counts.setdefault(tuple(file.training["rules"]), []).append(file)
    pairs = [replace(first, twin=next(iter(others), None)) for first, *others in by_counts.values()]
    return tuple(sorted(pairs, key=lambda file: not file.serves(game.usual_players)))
