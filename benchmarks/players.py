"""The strong players' speed: `expert` beside the first release, `master` and `person` beside their untuned selves."""

from functools import partial

from benchmarks.commits import RELEASED, UNTUNED, at_commit
from benchmarks.measure import games_a_processor_second, ratio_of, report

GAMES = {"spicy": 20_000, "rummy111": 12_000, "moustache": 4000, "cheese": 8000}  # of experts, in one trial


def _beside(commit: str, strategy: str, share: float, least: float) -> None:
    with at_commit(commit) as old:
        for name, games in GAMES.items():
            trial = partial(games_a_processor_second, name, [strategy], round(share * games))
            ratio = ratio_of(trial, partial(old, trial), 15)
            report(f"{name}, {strategy}: games a second", trial(), ",.0f")
            report(f"{name}, {strategy}: over those at {commit}", ratio, least=least)


def main() -> None:
    _beside(RELEASED, "expert", 1, 1.5)
    _beside(UNTUNED, "master", 0.15, 1.3)
    _beside(UNTUNED, "person", 0.2, 1.3)
