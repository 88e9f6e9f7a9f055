"""`montecard learn`."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.flags import text_option
from montecard.result import Result


def learn(
    game: Any,
    *,
    save: str | os.PathLike[str] | None = None,
    against: Any = None,
    start: Any = None,
    players: Any = None,
    vary: Any = None,
    metric: str | None = None,
    games: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Trains a player. The result has `strategy`, a SPEC; `check`, a run on fresh seeds; and the table `curve`."""
    from montecard.analyses.learning.learn import ask_learn, unfinished_seed

    options = {"save": save, "against": against, "start": start, "players": players, "vary": vary, "rules": rules}
    seed = unfinished_seed(save) if seed is None else seed
    return answer(lambda seed: ask_learn(game, **options, metric=metric, games=games, seed=seed), seed, how)


@flags.analysis(learn)
def command(
    game: flags.GameName,
    save: Annotated[str | None, text_option("--save", "FILE.player", "Where the player is written.")] = None,
    against: Annotated[
        list[str] | None, text_option("--against", "FIELD", "Learn the best reply to these opponents. May be repeated.")
    ] = None,
    start: Annotated[
        str | None, text_option("--start", "SPEC", "A learned player to train further, or a strategy to imitate first.")
    ] = None,
    players: Annotated[
        str | None, text_option("--players", "N", "The number of players, or a range such as 2:6.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        text_option("--vary", "NAME=RANGE", "Also train under these values of a rule. May be repeated."),
    ] = None,
    metric: Annotated[str | None, text_option("--metric", "NAME", "win_rate (the default) or score.")] = None,
    games: Annotated[
        str | None, text_option("--games", "N", "Games to train on; by default a few minutes' worth.")
    ] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Train a player for any game, as a file that -p takes. After Ctrl-C, the same command goes on.

    Example: montecard learn spicy --players 4 --against expert --save reply.player
    """
