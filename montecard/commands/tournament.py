"""`montecard tournament`."""

from collections.abc import Mapping
from typing import Annotated, Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.flags import text_option
from montecard.result import Result


def tournament(
    game: Any,
    strategies: Any,
    *,
    players: int | str | None = None,
    games: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Plays each strategy against a field of each other one, `games` times, and all of them at mixed tables.

    The result has the tables `ranking`, `differences`, `pairings`, `fields` and `firings`, and `cycles` and `unbeaten`.
    """
    from montecard.analyses.tournament.ranking import ask_tournament

    options: dict[str, Any] = {"players": players, "games": games, "rules": rules}
    return answer(lambda seed: ask_tournament(game, strategies, seed=seed, **options), seed, how)


@flags.analysis(tournament)
def command(
    game: flags.GameName,
    strategies: Annotated[
        list[str] | None, text_option("--player", "SPEC", "An entrant. Give two or more.", "-p")
    ] = None,
    players: Annotated[str | None, text_option("--players", "N", "Players at a table. By default, the usual.")] = None,
    games: Annotated[str | None, text_option("--games", "N", "Games for each pairing. By default 20,000.")] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Rank strategies, and play each against a field of each other one.

    Example: montecard tournament spicy -p honest -p threshold -p "threshold(pile=3)" -p random
    """
