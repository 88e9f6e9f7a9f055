"""`montecard guide`."""

import json
from collections.abc import Mapping
from importlib import resources
from typing import Annotated, Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.flags import text_option
from montecard.result import Result


def guide(
    game: Any,
    *,
    against: Any = None,
    practice: Any = None,
    start: Any = None,
    teacher: Any = None,
    metric: str | None = None,
    players: int | str | None = None,
    games: float | str | None = None,
    budget: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Boils strong play down to at most seven rules. The result has `strategy`, a SPEC, and `check`, a fresh run."""
    from montecard.analyses.best_reply.guide import ask_guide

    table = {"against": against, "practice": practice, "start": start, "teacher": teacher}
    table |= {"players": players, "rules": rules}
    return answer(
        lambda seed: ask_guide(game, **table, metric=metric, games=games, budget=budget, seed=seed), seed, how
    )


def shipped_guide(game: str) -> Result | None:
    """The guide that comes with a built-in game, at its usual table. `make guides` writes them."""
    from montecard.sim.games import BUILT_IN

    file = resources.files("montecard") / "guides" / f"{game}.json"
    return Result(json.loads(file.read_bytes())) if game in BUILT_IN and file.is_file() else None


@flags.analysis(guide)
def command(
    game: flags.GameName,
    against: Annotated[
        list[str] | None, text_option("--against", "FIELD", "The strategy of all opponents; by default crowd.")
    ] = None,
    practice: Annotated[
        str | None, text_option("--practice", "FIELD", "Quicker opponents, for the search alone.")
    ] = None,
    start: Annotated[
        str | None, text_option("--start", "SPEC", "Who follows the rules; by default casual, or random in your game.")
    ] = None,
    teacher: Annotated[
        str | None, text_option("--teacher", "SPEC", "Whom they come from; by default master, or learned in your game.")
    ] = None,
    metric: Annotated[str | None, text_option("--metric", "NAME", "win_rate (the default) or score.")] = None,
    players: flags.Players = None,
    games: Annotated[str | None, text_option("--games", "N", "Games for each final figure; by default 20000.")] = None,
    budget: Annotated[str | None, text_option("--budget", "N", "Games for the search.")] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Turn strong play into at most seven rules that a person can remember, each with its worth.

    Example: montecard guide spicy --players 4
    """
