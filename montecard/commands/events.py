"""`montecard events`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.result import Result


def events(
    game: Any,
    strategies: Any = None,
    *,
    event: str | None = None,
    by: str | Sequence[str] | None = None,
    mean: str | Sequence[str] | None = None,
    where: str | None = None,
    players: int | str | None = None,
    games: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Counts one kind of event in groups, and averages its fields. The result's table is `rows`."""
    from montecard.analyses.play.events import ask_events

    asked = {"event": event, "by": by, "mean": mean, "where": where, "players": players, "games": games}
    return answer(lambda seed: ask_events(game, strategies, **asked, rules=rules, seed=seed), seed, how)


@flags.analysis(events)
def command(
    game: flags.GameName,
    strategies: flags.Strategies = None,
    event: Annotated[str | None, flags.text_option("--event", "NAME", "The kind of event.")] = None,
    by: Annotated[list[str] | None, flags.text_option("--by", "FIELD", "Group by a field, or by player.")] = None,
    mean: Annotated[list[str] | None, flags.text_option("--mean", "FIELD", "Average a field or a condition.")] = None,
    where: Annotated[str | None, flags.text_option("--where", "CONDITION", "Only events that meet this.")] = None,
    players: flags.Players = None,
    games: flags.Games = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Count and average what happens within games.

    Example: montecard events spicy -p casual --event challenge --by pile --mean won
    """
