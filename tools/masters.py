"""Trains the players that ship as `master`: `python -m tools.masters FOLDER [GAME[-PLAYERS[-TWIN]] ...]`.

Each is trained from nothing into FOLDER/GAME, on one core, and goes on from there if it was interrupted.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from montecard.analyses.training.checkpoints import checkpoint_of, file_at, resume, train
from montecard.analyses.training.config import LEAGUE, Schedule, configure
from montecard.analyses.training.league import rule_sets
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.trainer import Trainer
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules
from montecard.sim.parallel.runner import Progress
from montecard.sim.saving import write_file
from montecard.strategies.learned.file import SUFFIX, PlayerFile
from montecard.strategies.learned.network import VIEW

SEED, TWINS, SWITCH = 1, "ab", (False, True)
SPICE_IT_UP = ("we_love_chili", "start_it_up", "turn_it_up", "spice_raider", "change_your_luck", "copy_cat")

# The rules that a master meets in its training. The lists are other guesses at the stand-ins.
VARIED: Mapping[str, Mapping[str, Sequence[Any]]] = {
    "spicy": {"end_depth": range(10, 81), **dict.fromkeys(SPICE_IT_UP, SWITCH)},
    "rummy111": {
        "hand_size": range(9, 16),
        "finish_bonus": range(11),
        "target": range(30, 101, 10),
        "run": ("longest", "richest"),
        "hand_sizes": ["12,13", "12,14", "13,12", "14,12", "11,14", "14,11"],
        "clowns": ["1,1,1,1,1,1,1,1,1,1", "4,1,2,1,3,1,2,1,3,2", "1,2,3,4,1,2,3,4,1,2", "2,2,2,2,2,3,3,3,3,4"],
    },
    "moustache": {
        "pool": ("all", "beginner"),
        "chameleons": SWITCH,
        "jokers": SWITCH,
        "crown": ("any", "small", "large"),
        "token_luck": SWITCH,
        "objective_count": range(5),
        "stars": ["0,0,0,1,2,3,2,1,0,0,0", "0,1,1,2,2,3,2,2,1,1,0", "0,0,1,1,1,2,1,1,1,0,0", "1,1,1,1,1,1,1,1,1,1,1"],
    },
    "cheese": {
        "marked": ("may", "must"),
        "cat_reach": ("mice", "places"),
        "hand_limit": (3, 6, 9),
        "cat_catch": range(1, 6),
        "cheeses": ["2,2,3,3,3,3,4,4,4,5,5", "2,2,2,2,3,3,3,4,4,5,5", "2,3,3,3,4,4,4,4,5,5,5", "2,2,2,2,2,3,3,3,3,4,5"],
    },
}


class Table(NamedTuple):
    """The player counts that one network serves, and its budget as a multiple of `learn`'s.

    It does without the inputs whose names start with any of `blind_to`.
    """

    game: str
    counts: range
    effort: float
    schedule: Schedule = LEAGUE
    blind_to: tuple[str, ...] = ()


# A bluffer needs more of the reply's attention, and its moves are soon rewarded. It must also go on mixing its moves to
# the end: a player that grows sure of them has lines of play that a reply can steer it into.
BLUFFING = LEAGUE._replace(
    line_ups=16,
    kept=0.25,
    learning_rate=(4e-3, 3e-4),
    ent_coef=(0.06, 0.028),
    averaged_from=0.75,
    gae_lambda=0.72,
    reply_share=0.56,
)
# Spicy is another game with two players and with three, where most cards are challenged. A single opponent can stage
# all that is known of its habits, so with two players the master knows nothing of them.
TABLES = (
    Table("spicy", range(2, 3), 2.5, BLUFFING, ("habits", "owner_ledger", "own_ledger")),
    Table("spicy", range(3, 4), 4, BLUFFING),
    Table("spicy", range(4, 7), 4.5, BLUFFING),
    Table("rummy111", range(2, 6), 1),
    Table("moustache", range(3, 7), 1),
    Table("cheese", range(3, 6), 3),
)


def train_master(table: Table, twin: int, path: Path) -> None:
    """Trains one network in the league, which even a master of two players needs if it is to punish weak ones."""
    game = find_game(table.game)
    usual = settle_rules(game, game.usual_players if game.usual_players in table.counts else table.counts[0])
    recipe = Recipe(rule_sets(usual, table.counts, VARIED[table.game], SEED), SEED, effort=table.effort, twin=twin)
    config = configure(recipe)
    seen = tuple(each for each in config.network.inputs[VIEW] if not each.name.startswith(table.blind_to))
    network = replace(config.network, inputs={**config.network.inputs, VIEW: seen})
    trainer = Trainer(replace(config, network=network, schedule=table.schedule, stops_early=False))
    if (begun := file_at(path)) and begun.training["recipe"] == recipe.key:
        if begun.training["finished"]:
            return
        resume(trainer, path)

    def save(**more: Any) -> PlayerFile:
        write_file(path, bytes(file := checkpoint_of(recipe, trainer, **more)))
        return file

    train(trainer, 1, Progress(), save, lambda: None)


def masters(folder: Path) -> Iterator[tuple[str, Table, int, Path]]:
    """Each network's name, table, twin and file."""
    for table in TABLES:
        for twin, letter in enumerate(TWINS):
            stem = f"{table.counts[0]}-{letter}"
            yield f"{table.game}-{stem}", table, twin, folder / table.game / f"{stem}{SUFFIX}"


def main(folder: str, *wanted: str) -> None:
    for name, table, twin, path in masters(Path(folder)):
        if name.startswith(wanted or ""):
            path.parent.mkdir(parents=True, exist_ok=True)
            train_master(table, twin, path)
            print(f"{path} is trained", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
