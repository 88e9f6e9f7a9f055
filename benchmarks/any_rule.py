"""Thirty text rules over all four games, each against its base, in runs of ordinary length and in fused ones.

The list was fixed before any tuning. Add no rule because it is quick, and drop none because it is slow.
"""

import math
import statistics
import time
from functools import partial
from unittest import mock

import montecard
from benchmarks.measure import ratio_of, report
from montecard.sim.engine import fusing

SECONDS, ROUNDS = 0.1, 5  # of a trial
RULES = {
    "spicy": (
        "threshold but never play when truth < 2 and next.challenge_rate > 0.2",
        "threshold but play when spice_right == 1 prefer -step",
        "threshold but challenge when owner == leader and pile >= 3",
        "threshold but challenge only when challenges_made == 0 and pile >= 3",
        "casual but challenge when owner.passed_on_spice and trait == spice",
        "casual but pass when best_truth < 2 and chance(1/3); play when best_truth < 2 prefer truth",
        "expert but challenge when owner_lies > owner_truths and unseen <= 1 prefer trait == number",
        "expert but play when best_truth == 1 and truth == 1 prefer 100 * is_wild - step",
        "crowd but challenge when pile >= 5",
    ),
    "cheese": (
        "casual but lay when card == cat and behind",
        "casual but pick prefer total_room",
        "casual but never lay when card == cat and prey < 2",
        "casual but draw only when hand < 6 and placements_left > 1; hide when chance(0.7)",
        "expert but lay when card == cat and leader.prey >= 2",
        "expert but pick when cats_held > 0 and prey >= 3 prefer cheese; lay when card == cat and slot == 1",
        "crowd but lay when card == dog and in_front.hidden_cats > 0 and (behind_cat or behind_unknown)",
    ),
    "moustache": (
        "random but play when is_last and ally_winning prefer stars",
        "casual but play when position == 1 and partner.lacks",
        "casual but play when wins and trick_stars >= 2 prefer -strength",
        "casual but never play when is_unicorn and trick_stars / max(hand, 1) < 0.5",
        "expert but play when position == 1 prefer -colour_length",
        "expert but play when winner == leader and not ally_winning prefer swing - stronger_out / 10",
        "master but never play when any(rivals.lacks) and stars >= 2 and position == 1",
    ),
    "rummy111": (
        "bands but take when face_up and clowns >= 3 prefer clowns",
        "casual but take when next.wants",
        "casual but place when off_band_up <= 1 prefer -gap",
        "expert but never place when next.wants_dropped and dropped_clowns >= 2",
        "expert but take when turn >= 7 and missing >= 3 and run_clowns_after > run_clowns prefer run_clowns_after;"
        " place when turn >= 7 and missing >= 3 prefer run_clowns_after",
        "expert but take when new_keepers >= 1 prefer clowns",
        "crowd but call only when call_points >= min(to_target, 20) or max(others.score) > score + 10",
    ),
}


def decisions_a_processor_second(game: str, spec: str, games: int) -> float:
    """The speed of a whole run on one core, with the strategy in every seat."""
    began = time.process_time()
    result = montecard.run(game, [spec], games=games, seed=1, jobs=1).to_dict()
    return result["games"] * result["metrics"]["decisions"] / (time.process_time() - began)


def trial_of(game: str, spec: str) -> partial[float]:
    """A run that takes about SECONDS, and has been compiled."""
    games, took = 600, 0.0
    while took < SECONDS / 2:
        games = round(games * SECONDS / (took or SECONDS))
        trial = partial(decisions_a_processor_second, game, spec, games)
        trial()  # a longer run may be the first to fuse
        began = time.process_time()
        trial()
        took = time.process_time() - began
    return partial(decisions_a_processor_second, game, spec, round(games * SECONDS / took))


def share_of_base(game: str, spec: str) -> float:
    """The decisions a second of `BASE but RULES`, over those of BASE."""
    return ratio_of(trial_of(game, spec), trial_of(game, spec.partition(" but ")[0]), ROUNDS)


def main() -> None:
    for kind, decisions in (("unfused", math.inf), ("fused", 0)):
        fusing._fusion.cache_clear()
        shares = []
        with mock.patch.multiple(fusing, WORTH_LOADING=decisions, WORTH_COMPILING=decisions):
            for game, specs in RULES.items():
                for spec in specs:
                    shares.append(share_of_base(game, spec))
                    report(f"{game}: {spec}"[:66], shares[-1], ".0%")
        report(f"{kind}: the slowest rule's share of its base", min(shares), ".0%", least=0.35)
        report(f"{kind}: the median rule's", statistics.median(shares), ".0%", least=0.65)
    fusing._fusion.cache_clear()
