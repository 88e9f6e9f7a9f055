"""MyRummy 111's options."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from montecard.sim.games.rummy111.state import CARDS, HIGHEST, LOWEST, MAX_HAND, SLOTS, State
from montecard.sim.kit import Choice, Figures, Handicap, Whole, refusal
from montecard.sim.language import msg

STEP_LIMIT = 1_000_000
MOST_DECISIONS_A_TURN = 4  # refresh, take, place, play on
SHORTEST_RUN = 2
NUMBERS = range(LOWEST, HIGHEST + 1)

OPTIONS = (
    Figures(
        "clowns",
        "clowns on a card: by its last digit from 0 to 9, or by card from 2 to 111",
        (1, 2, 3, 1, 2, 4, 1, 2, 3, 3),
        1,
        4,
        "clowns",
        ({"digit": range(10)}, {"card": NUMBERS}),
        stand_in="a guess, since no source lists the clowns on the cards",
    ),
    Whole("hand_size", "cards in a hand", 12, SHORTEST_RUN, MAX_HAND),
    Handicap("hand_sizes", "a hand size for each player, in place of hand_size", None, SHORTEST_RUN, MAX_HAND),
    Whole("finish_bonus", "points for calling, on top of the clowns", 5, 0, 1000),
    Whole("target", "the total that ends the game", 60, 1, 1000),
    Choice("run", "which run scores for those who did not call", "longest", ("longest", "richest")),
    Whole("max_turns", "turns for each player after which a round stops with no caller", 100, 1, 1000),
)


def prepare(state: State, options: Mapping[str, Any]) -> None:
    """Checks the options, and sets the hand sizes and each card's clowns."""
    players, rules, clowns = state.view.players, state.view.rules, options["clowns"]
    sizes = options["hand_sizes"] or (options["hand_size"],) * players
    _check_deal(sizes, "hand_sizes" if options["hand_sizes"] else "hand_size")
    _check_length(players, options["target"], options["max_turns"], min(clowns))
    state.sizes_by_player[:players] = sizes
    rules.finish_bonus, rules.target, rules.max_turns = options["finish_bonus"], options["target"], options["max_turns"]
    rules.richest_run = options["run"] == "richest"
    rules.clowns[LOWEST:] = clowns if len(clowns) == CARDS else [clowns[card % 10] for card in NUMBERS]


def _check_deal(sizes: Sequence[int], option: str) -> None:
    count, left = len(sizes), CARDS - SLOTS
    if sum(sizes) > left:
        message = msg(
            "{option} deals {sizes} cards to {count} players, and only {cards} are left beside the market: "
            "that is {cards2} each at most"
        )
        raise refusal(
            "rules_do_not_fit", message, option=option, sizes=sum(sizes), count=count, cards=left, cards2=left // count
        )


def _check_length(players: int, target: int, max_turns: int, fewest_clowns: int) -> None:
    most_rounds = math.ceil(target / (SHORTEST_RUN * fewest_clowns))
    most_turns = STEP_LIMIT // (most_rounds * players * MOST_DECISIONS_A_TURN)
    if max_turns > most_turns:
        raise refusal(
            "rules_do_not_fit",
            "max_turns={max_turns} with target={target} could take {players} players past {step_limit:,} "
            "decisions, the limit for a game: lower target, or set max_turns to {most_turns} at most",
            max_turns=max_turns,
            target=target,
            players=players,
            step_limit=STEP_LIMIT,
            most_turns=most_turns,
        )
