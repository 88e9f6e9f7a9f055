"""The players that come with a game. Two that were trained for the same player counts are twins."""

import functools
from dataclasses import replace

from montecard.sim.model.game import Game
from montecard.strategies.learned.file import SUFFIX, PlayerFile, read_player_file


@functools.cache
def masters_of(game: Game) -> tuple[PlayerFile, ...]:
    """A game's masters, each with any twin. Each serves some player counts, and the first serves the usual one."""
    by_counts: dict[tuple[str, ...], list[PlayerFile]] = {}
    given = game.extra("master")
    for file in map(read_player_file, sorted(given.glob(f"*{SUFFIX}")) if given.is_dir() else [given]):
        by_counts.setdefault(tuple(file.training["rules"]), []).append(file)
    pairs = [replace(first, twin=next(iter(others), None)) for first, *others in by_counts.values()]
    return tuple(sorted(pairs, key=lambda file: not file.serves(game.usual_players)))
