"""Questions about rare and skewed quantities, whose true answers are known, for each command that gives a verdict.

Each takes a seed, plays with the command's default budget, and says whether its verdict was right, or None for none.
"""

import functools
from collections.abc import Callable
from typing import Any

from benchmarks.lottery import LOTTERY
from montecard.analyses.commands import (
    ClaimRequest,
    EventsRequest,
    ExploitRequest,
    RunRequest,
    SweepRequest,
    TournamentRequest,
    TuneRequest,
)
from montecard.sim.parallel.runner import Runner

KEEPER, GAMBLER = "random but keep", "random but gamble"
SPICY_SUM = "sum(challenge.pile where pile >= 12)"  # about 0.0173 among `casual`

Question = Callable[[int], bool | None]


def claim(right: str, game: Any = LOTTERY, **options: Any) -> Question:
    """A question that asks a claim whose true verdict is `right`. With the truth on the bound, no verdict is."""
    options = options if "beats" in options else {"strategies": "random", **options}

    def judged(seed: int) -> bool | None:
        verdict = ClaimRequest(game, **options, seed=seed).ask().answer(Runner(1))["verdict"]
        return None if verdict == "undecided" else verdict == right

    return judged


def tuning(seed: int, **options: Any) -> bool | None:
    """The jackpot comes to prize / 2000, so that the highest prize to keep it below 0.4 is 400."""
    options = {"vary": "prize=100,400,1600,6400", "maximize": "stake", "require": "jackpot<=0.4", **options}
    (answer,) = TuneRequest(LOTTERY, "random", **options, seed=seed).ask().answer(Runner(1))["answers"]
    met = answer["requirements"][0]["met"]
    return None if met is None else met and answer["best"]["prize"] == 400


def sweep(seed: int, vary: str, highest: int | None) -> bool | None:
    """Whether a sweep names the `highest` point. That is None where the points are alike, and no finding is right."""
    data = (
        SweepRequest(LOTTERY, "random", vary=vary, measures="takings", rules={"doubling": True}, seed=seed)
        .ask()
        .answer(Runner(1))
    )
    (found,) = data["extremes"]
    if highest is None:
        return not found["differ"]
    return highest in found["highest"] if found["differ"] else None


def tournament(seed: int) -> bool | None:
    """A gambler's twin is no better than it, and a keeper is."""
    data = (
        TournamentRequest(LOTTERY, [KEEPER, GAMBLER, f"twin={GAMBLER}"], players=3, seed=seed).ask().answer(Runner(1))
    )
    ranks = {row["name"]: (row["rank"], row["worst_rank"]) for row in data["ranking"]}
    return ranks[KEEPER] == (1, 1) and ranks[GAMBLER] == ranks["twin"] == (2, 3)


def exploit(seed: int) -> bool | None:
    """Whether `exploit` rightly finds no gain.

    To gamble is worth 1.5 points and to keep 1, though few games show it.
    """
    options = {"against": KEEPER, "start": GAMBLER, "metric": "score", "rules": {"prize": 30_000, "odds": 20_000}}
    return ExploitRequest(LOTTERY, **options, budget=100_000, seed=seed).ask().answer(Runner(1))["gain"]["low"] <= 0


def run(seed: int) -> bool | None:
    """Gamblers seldom beat a keeper, and no seat is better than another."""
    data = RunRequest(LOTTERY, [KEEPER, GAMBLER], players=4, seed=seed).ask().answer(Runner(1))
    return data["ahead"] == {"seats": [], "players": [[0, 1]]}


def events(seed: int) -> bool | None:
    """The interval of a rare event's skewed size holds the truth."""
    data = (
        EventsRequest(LOTTERY, "random", event="payout", mean="size", rules={"doubling": True}, seed=seed)
        .ask()
        .answer(Runner(1))
    )
    size = data["rows"][0]["means"]["size"]
    return size["low"] <= 4000 / 3 <= size["high"]


DOUBLING = {"rules": {"doubling": True}}
DECIDABLE: dict[str, Question] = {
    "claim, a rare sum in Spicy": claim("refuted", "spicy", strategies="casual", metric=SPICY_SUM, below=0.012),
    "claim, a rare sum of events": claim("refuted", metric="sum(payout.size)", below=0.35, margin=0.1),
    "claim, a rare metric": claim("supported", metric="jackpot", above=0.35),
    "claim, a very rare metric": claim("refuted", metric="jackpot", below=0.02, rules={"odds": 25_000}),
    "claim, a rare large value among small ones": claim("refuted", metric="takings", below=4.8),
    "claim, a rare large value added to a constant": claim("refuted", metric="stake + jackpot", below=1000.3),
    "claim, a rare sum with a long tail": claim("supported", metric="jackpot", between=(0.5, 0.9), **DOUBLING),
    "claim, the mean size of a rare event": claim(
        "refuted", metric="mean(payout.size)", below=1100, margin=100, rules={"odds": 200, "doubling": True}
    ),
    "claim, advice that seldom pays": claim(
        "supported", strategy=GAMBLER, beats=KEEPER, metric="score", rules={"prize": 3000}
    ),
    "claim, a rule that changes a rare prize": claim(
        "supported", metric="takings", above=0, versus_rules={"prize": 500}
    ),
    "tune, a requirement on a rare metric": tuning,
    "sweep, a rare prize": functools.partial(sweep, vary="odds=500,2000,8000", highest=0),
    "sweep, points that are alike": functools.partial(sweep, vary="shuffle=0:5", highest=None),
    "tournament, rare wins": tournament,
    "exploit, a start that seldom pays": exploit,
    "run, rare wins": run,
    "events, a long tail": events,
}
# These need not be decided: the truth is on the bound, or the games are far fewer than by default.
HARD: dict[str, Question] = {
    "tune, a requirement on a rare metric, with 1,000 games": functools.partial(tuning, games=1000),
    "claim, a rare sum, bound at the truth": claim("", metric="jackpot", above=0.5),
    "claim, a long tail, bound at the truth": claim("", metric="takings", above=4.5 + 2 / 3, **DOUBLING),
    "claim, a very rare sum, bound at the truth": claim(
        "", metric="jackpot", above=0.004, rules={"prize": 150, "odds": 50_000, "doubling": True}
    ),
}


def record(question: Question, repetitions: int) -> tuple[float, float]:
    """The shares of seeds with a wrong verdict, and with any."""
    verdicts = [question(seed) for seed in range(repetitions)]
    return verdicts.count(False) / repetitions, 1 - verdicts.count(None) / repetitions
