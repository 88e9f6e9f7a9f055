"""`montecard tune`."""

from collections.abc import Mapping
from typing import Annotated, Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.commands.sweep import Measures, PlayerCounts, SkipInvalid, Stronger, Vary, Weaker
from montecard.flags import text_option
from montecard.result import Result


def tune(
    game: Any,
    strategies: Any = None,
    *,
    vary: Any = None,
    target: Any = None,
    minimize: Any = None,
    maximize: Any = None,
    require: Any = None,
    against: Any = None,
    measures: Any = None,
    players: Any = None,
    games: float | str | None = None,
    budget: float | str | None = None,
    precision: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    stronger: Any = None,
    weaker: Any = None,
    skip_invalid: bool = False,
    **how: Unpack[How],
) -> Result:
    """Finds the values in `vary` that best meet an aim, such as `target={"length": 30}`, for each player count.

    The result has `best` and `check`, and the tables `picks` and `tried`.
    """
    from montecard.analyses.tuning.tune import ask_tune

    options = {
        **{"vary": vary, "target": target, "minimize": minimize, "maximize": maximize, "require": require},
        **{"against": against, "players": players, "rules": rules, "skip_invalid": skip_invalid},
        **{"measures": measures, "stronger": stronger, "weaker": weaker},
        **{"games": games, "budget": budget, "precision": precision},
    }
    return answer(lambda seed: ask_tune(game, strategies, **options, seed=seed), seed, how)


@flags.analysis(tune)
def command(
    game: flags.GameName,
    strategies: flags.Strategies = None,
    vary: Vary = None,
    target: Annotated[list[str] | None, text_option("--target", "MEASURE=VALUE", "Come close to this.")] = None,
    minimize: Annotated[list[str] | None, text_option("--minimize", "MEASURE", "Make this small.")] = None,
    maximize: Annotated[list[str] | None, text_option("--maximize", "MEASURE", "Make this large.")] = None,
    require: Annotated[
        list[str] | None, text_option("--require", "BOUND", 'Such as "ties<=0.05" or length=25:35. May be repeated.')
    ] = None,
    against: Annotated[
        list[str] | None, text_option("--against", "FIELD", "Fills the other seats. Repeat it to average over several.")
    ] = None,
    measures: Measures = None,
    players: PlayerCounts = None,
    games: Annotated[
        str | None, text_option("--games", "N", "Games for the check, and at most for one value; by default 100000.")
    ] = None,
    budget: Annotated[str | None, text_option("--budget", "N", "Games for the search, at each player count.")] = None,
    precision: Annotated[str | None, text_option("--precision", "X", "A difference too small to matter.")] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
    stronger: Stronger = None,
    weaker: Weaker = None,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Find the rules or parameters that best meet an aim, for each player count.

    Example: montecard tune spicy -p threshold --players 2:6 --vary end_depth=10:70 --target plays=30
    """
