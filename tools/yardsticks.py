"""Measures skill and the deal in the built-in games, beside which `balance` shows any other: `make yardsticks`."""

from collections.abc import Iterator

from montecard.analyses.balance.table import YARDSTICKS, Table
from montecard.analyses.experiment.setup import player_from, set_up
from montecard.analyses.stats.sampling import extend
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.runner import Progress, Runner, Workers
from montecard.sim.saving import write_file
from montecard.strategies.learned.policy import MASTER

GAMES, SEED = 16_000, 1


def entries(runner: Runner) -> Iterator[str]:
    """An entry of the TOML file for each game and player count."""
    for game in map(find_game, BUILT_IN):
        for count in game.players:
            table = Table(set_up(game, None, count, None, SEED), player_from(game, MASTER), None, GAMES, False)
            extend(runner, table.skill_goals)
            lines = ["[[yardstick]]", f'game = "{game.name}"', f'title = "{game.title}"', f"players = {count}"]
            for name, estimate in table.skill_estimates().items():
                ends = ", ".join(f"{end} = {value:.3f}" for end, value in estimate.interval().figure().items())
                lines.append(f"{name} = {{ {ends} }}")
            yield "\n".join(lines) + "\n"


if __name__ == "__main__":
    heading = "# Multiples of the fair share, with 95% intervals. `make yardsticks` writes this file.\n"
    write_file(YARDSTICKS, "\n".join([heading, *entries(Runner(Workers(2), Progress()))]))
