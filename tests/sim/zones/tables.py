"""The games with zones that the tests play, and ways to set up their positions."""

import functools
import random
from pathlib import Path

from montecard.kit import Position
from montecard.sim.loading.registry import find_game
from montecard.sim.zones.moving import NO_CARD

FOLDERS = (Path(__file__).with_name("games"), Path(__file__).parents[3] / "examples")


def path_of(name):
    return str(next(folder / f"{name}.py" for folder in FOLDERS if (folder / f"{name}.py").exists()))


@functools.cache
def game_named(name):
    return find_game(path_of(name))


def edited(folder, name, *edits):
    """A game with some of its text replaced: the old, then the new."""
    text = Path(path_of(name)).read_text()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (folder / "game.py").write_text(text)
    return str(folder / "game.py")


def after(name, steps, seed=0, players=None, rules=None):
    """A position after so many random moves, or at the end if that is sooner, and those moves."""
    position, rng, moves = Position(game_named(name), players, rules, seed), random.Random(seed), []
    while len(moves) < steps and not position.over:
        moves.append(rng.choice(position.moves()))
        position.play(moves[-1])
    return position, moves


def put(zone, cards):
    """Gives a zone just these cards, behind the back of the history."""
    zone.size, zone.cards[:] = len(cards), [*cards, *[NO_CARD] * (len(zone.cards) - len(cards))]
