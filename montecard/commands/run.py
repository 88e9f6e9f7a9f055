"""`montecard run`."""

from collections.abc import Mapping
from typing import Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.result import Result


def run(
    game: Any,
    strategies: Any = None,
    *,
    players: int | str | None = None,
    games: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Plays one table many times. The result has the tables `players`, `seats`, `metrics` and `firings`."""
    from montecard.analyses.play.run import ask_run

    return answer(
        lambda seed: ask_run(game, strategies, players=players, games=games, rules=rules, seed=seed), seed, how
    )


@flags.analysis(run)
def command(
    game: flags.GameName,
    strategies: flags.Strategies = None,
    players: flags.Players = None,
    games: flags.Games = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Play one table many times: win rates, scores, seats and metrics.

    Example: montecard run spicy -p "threshold(pile=3)" -p threshold --players 4 --games 1e6
    """
