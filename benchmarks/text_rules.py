"""Text and Python strategies against the built-in one that does the same, in runs long enough to be fused."""

from functools import partial
from typing import Any

import montecard
from benchmarks.measure import games_a_processor_second, report, side_by_side
from montecard.kit import lowest_bit
from montecard.strategy import below, words

GAMES, LONG_RUN = 400_000, 2_500_000
BUILT_IN = "threshold(pile=3)"
ONE_RULE = "threshold but challenge only when pile >= 3"
THREE_RULES = (
    "threshold(pile=3) but play when truth == 2 prefer -declared_number;"
    " play when truth == 1 prefer -declared_number; play prefer -card_number"
)
ONES, CHILIES = 1 | 1 << 10 | 1 << 20, 2**10 - 1  # sets of cards, as a view has them

spicy = words("spicy")


def in_python(view: object, moves: list[int], rng: object, pile: int = 3) -> int:
    """A strategy that rates each legal play in turn."""
    challenges, plays = spicy.challenge_moves(view), spicy.play_moves(view)
    if len(challenges) > 0 and spicy.pile(view) >= pile:
        return challenges[below(rng, len(challenges))]
    best, best_truth = moves[-1], -1
    for move in plays:
        if spicy.truth(view, move) > best_truth:
            best, best_truth = move, spicy.truth(view, move)
    return best


def threshold_in_python(view: Any, rng: object, pile: int = 3) -> int:
    """A strategy that plays the very games of BUILT_IN under the default rules, and looks at no single play."""
    challenges = spicy.challenge_moves(view)
    if len(challenges) > 0:
        return challenges[below(rng, 2)] if view.pile >= pile else spicy.decline_moves(view)[0]
    held, legal = view.held, view.legal
    half_true = ((held | held >> 10) & CHILIES | held >> 20 & CHILIES) * ONES
    for first in (0, 10, 20):
        half_true |= (held >> first & CHILIES != 0) * CHILIES << first
    true, half_true = held & legal, legal if held >> 30 else half_true & legal
    best = true or half_true or legal
    number = lowest_bit((best | best >> 10 | best >> 20) & CHILIES)
    declared = number + lowest_bit(best >> number & ONES)
    on_spice, on_number = view.rules.spice_right[declared], view.rules.number_right[declared]
    fitting = on_spice & on_number if true else on_spice | on_number if half_true else held
    return 32 * lowest_bit(held & fitting) + declared


TABLES = {  # with the games of a trial, and the least share of the built-in's speed
    "the built-in strategy": (BUILT_IN, GAMES, None),
    "one challenge rule": (ONE_RULE, GAMES, 0.7),
    "three play rules": (THREE_RULES, GAMES, 0.6),
    "the same strategy as a Python function": (threshold_in_python, GAMES, 0.5),
    "a Python function that rates each play": (in_python, GAMES // 8, 0.5),
}


def main() -> None:
    def seats(spec: Any) -> Any:
        return montecard.run("spicy", [spec], games=2000, seed=1).to_dict()["seats"]

    assert seats(threshold_in_python) == seats(BUILT_IN)
    for spec, _, _ in TABLES.values():
        games_a_processor_second("spicy", [spec], LONG_RUN if isinstance(spec, str) else LONG_RUN // 5)
    trials = {name: partial(games_a_processor_second, "spicy", [row[0]], row[1]) for name, row in TABLES.items()}
    speeds = side_by_side(trials, 5)
    built_in = next(iter(TABLES))
    for name, (_, _, least) in TABLES.items():
        report(f"{name}: games a second", speeds[name], ",.0f")
        if least:
            report("  share of the built-in's", speeds[name] / speeds[built_in], ".0%", least=least)
