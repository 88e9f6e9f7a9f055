"""The tables of docs/opponents.md: each master among each field; and how players do in games that are new to them."""

import tempfile
from pathlib import Path
from typing import Any

import montecard
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game

GAMES = 2400
YARDSTICKS = {"spicy": ["threshold"], "rummy111": ["bands"], "moustache": [], "cheese": []}
HEARTS = Path(__file__).parents[1] / "examples" / "hearts.py"


def _wins(name: str, player: str, field: str, players: int) -> str:
    run = montecard.run(name, [player, field], players=players, games=GAMES, seed=1).to_dict()
    return f"{run['players'][0]['win_rate']:.0%}"


def ladder(name: str) -> None:
    """Prints the win rates of a game's master and expert among each field, as rows of Markdown."""
    counts = find_game(name).players
    for field in ("random", *YARDSTICKS[name], "casual", "crowd", "expert"):
        cells = [" / ".join(_wins(name, player, field, count) for player in ("master", "expert")) for count in counts]
        print(f"| `{field}` | {' | '.join(cells)} |", flush=True)


def learned(game: Any, **options: Any) -> str:
    """What the player wins in its check on fresh seeds."""
    with tempfile.TemporaryDirectory() as folder:
        player = montecard.learn(game, save=Path(folder, "a.player"), seed=1, **options).check["players"][0]
    return f"{player['win_rate']:.1%} ({player['win_low']:.1%} to {player['win_high']:.1%})"


def main() -> None:
    for name in BUILT_IN:
        print(f"{name}: master's and expert's win rates among each field, from the fewest players to the most")
        ladder(name)
    with tempfile.TemporaryDirectory() as folder:
        template = montecard.new("game", "mine", Path(folder, "mine.py"))
        print(f"the template: the default player, among careful: {learned(template)}", flush=True)
    print(f"Hearts: a player of 100,000 games, among duckers: {learned(HEARTS, games=100_000)}")
