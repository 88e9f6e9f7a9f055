"""`montecard advise`."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.flags import text_option
from montecard.result import Result
from montecard.sim.errors import refusal


def advise(
    game: Any,
    strategies: Any = None,
    *,
    action: str | None = None,
    when: str | None = None,
    by: Any = None,
    split: str | None = None,
    position: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    seat: int | str | None = None,
    metric: str | None = None,
    players: int | str | None = None,
    games: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Values each choice of the first player. The result has the table `options`, best first.

    It is about a kind of situation (`action`), one `position`, or a `record`, which adds the table `choices`.
    """
    from montecard.analyses.advice.ask import ask_advice

    for name in (name for name, wanted in how.items() if name.startswith("keep_") and wanted):
        raise refusal(
            "conflicting_options",
            "advise takes no --{flag}, since its games branch. Use it with run",
            flag=name.replace("_", "-"),
        )
    about = {
        "action": action,
        "when": when,
        "by": by,
        "split": split,
        "position": position,
        "record": record,
        "seat": seat,
    }
    table: dict[str, Any] = {"players": players, "rules": rules}
    return answer(
        lambda seed: ask_advice(game, strategies, about, **table, metric=metric, games=games, seed=seed), seed, how
    )


@flags.analysis(advise)
def command(
    game: flags.GameName,
    strategies: Annotated[
        list[str] | None, text_option("--player", "SPEC", "First how you play on, then the others.", "-p")
    ] = None,
    action: Annotated[str | None, text_option("--action", "NAME", "The choice that you are weighing.")] = None,
    when: Annotated[str | None, text_option("--when", "CONDITION", "The situation, as in a text rule.")] = None,
    by: Annotated[list[str] | None, text_option("--by", "FEATURE", "Chart the choice by one or two features.")] = None,
    split: Annotated[str | None, text_option("--split", "FEATURE", "Part the action's moves by this.")] = None,
    position: Annotated[str | None, text_option("--position", "FILE", "One position, as a player tells it.")] = None,
    record: Annotated[str | None, text_option("--record", "FILE", "The record of a game to review.")] = None,
    seat: Annotated[
        str | None, text_option("--seat", "S", "Whose choices in the record; by default its writer's.")
    ] = None,
    metric: Annotated[str | None, text_option("--metric", "NAME", "win_rate (the default) or score.")] = None,
    players: flags.Players = None,
    games: Annotated[
        str | None, text_option("--games", "N", "Games, or worlds for each move; by default enough.")
    ] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Say what each choice is worth: in a kind of situation, one position or a recorded game.

    Example: montecard advise spicy --action challenge --when "pile == 4 and declared_number == 7"
    """
