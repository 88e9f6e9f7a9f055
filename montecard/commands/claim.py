"""`montecard claim`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Unpack

from montecard import flags
from montecard.answering import How, answer
from montecard.flags import text_option
from montecard.result import Result


def claim(
    game: Any,
    strategies: Any = None,
    *,
    strategy: Any = None,
    beats: Any = None,
    against: Any = None,
    metric: str | None = None,
    between: Sequence[float | str] | None = None,
    above: float | str | None = None,
    below: float | str | None = None,
    versus_rules: Mapping[str, Any] | None = None,
    versus_game: Any = None,
    margin: float | str | None = None,
    min_games: float | str | None = None,
    max_games: float | str | None = None,
    players: int | str | Sequence[int] | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Tests a claim, with as many games as it needs. The result has `verdict`, and the tables `fields` and `firings`.

    Either `strategy` `beats` another, or `metric` lies `above`, `below` or `between` bounds. With `versus_rules`,
    the bounds are for the metric under `rules` less the metric with those changes; with `versus_game`, less the
    metric in that game.
    """
    from montecard.analyses.claim.verdict import ask_claim

    options: dict[str, Any] = {"strategy": strategy, "beats": beats, "against": against, "metric": metric}
    options |= {"between": between, "above": above, "below": below, "margin": margin}
    options |= {"min_games": min_games, "max_games": max_games}
    options |= {"players": players, "rules": rules, "versus_rules": versus_rules, "versus_game": versus_game}
    return answer(lambda seed: ask_claim(game, strategies, seed=seed, **options), seed, how)


@flags.analysis(claim)
def command(
    game: flags.GameName,
    strategy: Annotated[str | None, text_option("--strategy", "SPEC", "The strategy claimed to be better.")] = None,
    beats: Annotated[str | None, text_option("--beats", "SPEC", "The one that it is compared with.")] = None,
    against: Annotated[
        list[str] | None, text_option("--against", "FIELD", "The opponents' strategy. May be repeated.")
    ] = None,
    strategies: flags.Strategies = None,
    metric: Annotated[
        str | None, text_option("--metric", "EXPRESSION", "What is measured. With --beats, win_rate by default.")
    ] = None,
    between: Annotated[
        tuple[str, str] | None, text_option("--between", "LOW HIGH", "The metric lies between these.")
    ] = None,
    above: Annotated[str | None, text_option("--above", "X", "The metric lies above this.")] = None,
    below: Annotated[str | None, text_option("--below", "X", "The metric lies below this.")] = None,
    versus_rules: Annotated[
        list[str] | None,
        text_option("--versus-rule", "NAME=VALUE", "Judge the metric less its value with this rule changed."),
    ] = None,
    versus_game: Annotated[
        str | None, text_option("--versus-game", "GAME", "Judge the metric less its value in this other game.")
    ] = None,
    margin: Annotated[
        str | None,
        text_option("--margin", "X", "The smallest difference that matters. For a win rate, 1/25 of the fair share."),
    ] = None,
    min_games: Annotated[
        str | None, text_option("--min-games", "N", "The fewest games to play in all, for a narrower interval.")
    ] = None,
    max_games: Annotated[str | None, text_option("--max-games", "N", "The most games to play in all.")] = None,
    players: Annotated[str | None, text_option("--players", "N", "Player counts, such as 4 or 3,5 or 2:6.")] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Test a claim and give a verdict, with as many games as it needs.

    Example: montecard claim spicy --strategy "threshold(pile=3)" --beats threshold --players 3:5

    Example: montecard claim spicy -p threshold --metric "challenges_won / challenges" --between 0.45 0.55
    """
