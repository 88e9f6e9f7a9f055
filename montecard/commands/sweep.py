"""`montecard sweep`."""

from collections.abc import Mapping
from typing import Annotated, Any, Unpack

import typer

from montecard import flags
from montecard.answering import How, answer
from montecard.result import Result

Vary = Annotated[
    list[str] | None,
    flags.text_option(
        "--vary",
        "NAME=VALUES",
        "A rule, a {placeholder} or a parameter of the first player, with a list (1,2,5) or a range (10:70:5). "
        "A switch needs no values. In a sweep, game=a,b.py compares games. May be repeated.",
    ),
]
Measures = Annotated[
    list[str] | None,
    flags.text_option(
        "--measure",
        "NAME",
        "What to report: win_rate, score, a metric, a balance measure, or all those of balance or endings. "
        "May be repeated.",
    ),
]
PlayerCounts = Annotated[str | None, flags.text_option("--players", "N", "The number of players, or several: 2:6.")]
SkipInvalid = Annotated[bool, typer.Option("--skip-invalid", help="Skip the points that cannot be played.")]
Stronger = Annotated[str | None, flags.text_option("--stronger", "SPEC", "For skill_gap; by default expert.")]
Weaker = Annotated[str | None, flags.text_option("--weaker", "SPEC", "For skill_gap; by default casual.")]


def sweep(
    game: Any,
    strategies: Any = None,
    *,
    vary: Any = None,
    measures: Any = None,
    players: Any = None,
    games: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    stronger: Any = None,
    weaker: Any = None,
    skip_invalid: bool = False,
    **how: Unpack[How],
) -> Result:
    """Plays every combination of the values in `vary`, such as `{"end_depth": "10:70"}`, `games` games each.

    The result has the tables `points`, `changes` and `effects`.
    """
    from montecard.analyses.tuning.sweep import ask_sweep

    table = {"vary": vary, "players": players, "games": games, "rules": rules, "skip_invalid": skip_invalid}
    options = {**table, "measures": measures, "stronger": stronger, "weaker": weaker}
    return answer(lambda seed: ask_sweep(game, strategies, **options, seed=seed), seed, how)


@flags.analysis(sweep)
def command(
    game: flags.GameName,
    strategies: flags.Strategies = None,
    vary: Vary = None,
    measures: Measures = None,
    players: PlayerCounts = None,
    games: Annotated[str | None, flags.text_option("--games", "N", "Games for each point; by default 100000.")] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
    stronger: Stronger = None,
    weaker: Weaker = None,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Play every combination of some settings, on the same deals. With no --vary, measure one table's balance.

    Example: montecard sweep spicy -p "threshold(pile={k})" -p threshold --players 4 --vary k=1:10
    """
