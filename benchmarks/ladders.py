"""The tables of docs/opponents.md: each master among each field, and what a learned reply wins against each rung."""

import tempfile
from pathlib import Path

import montecard
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game

GAMES = 2400
REPLY_GAMES = {"spicy": 100_000, "rummy111": 30_000, "moustache": 80_000, "cheese": 80_000}
FIELDS = {"spicy": ["threshold"], "rummy111": ["bands"], "moustache": [], "cheese": []}


def _wins(name: str, player: str, field: str, players: int) -> str:
    run = montecard.run(name, [player, field], players=players, games=GAMES, seed=1).to_dict()
    return f"{run['players'][0]['win_rate']:.0%}"


def ladder(name: str) -> None:
    counts = find_game(name).players
    for field in ("random", *FIELDS[name], "casual", "crowd", "expert"):
        cells = [" / ".join(_wins(name, player, field, count) for player in ("master", "expert")) for count in counts]
        print(f"| `{field}` | {' | '.join(cells)} |", flush=True)


def replies(name: str) -> None:
    cells = []
    with tempfile.TemporaryDirectory() as folder:
        for field in ("expert", "master"):
            options = {"start": "master", "against": field, "games": REPLY_GAMES[name], "seed": 1}
            check = montecard.learn(name, save=Path(folder, f"{field}.player"), **options).check
            cells.append(f"{check['players'][0]['win_rate']:.0%}")
    print(f"| A reply to expert, and to master | {' | '.join(cells)} |", flush=True)


def main() -> None:
    for name in BUILT_IN:
        print(f"{name}: master's and expert's win rates among each field, from the fewest players to the most")
        ladder(name)
        replies(name)
