"""Moustache's options."""

from collections.abc import Mapping, Sequence
from typing import Any

from montecard.sim.games.moustache import objectives
from montecard.sim.games.moustache.cards import ANIMALS, CHAMELEON, COLOURS, JOKER, JOKERS, NUMBERS, PLAIN
from montecard.sim.games.moustache.state import ROUNDS, State
from montecard.sim.kit import Choice, Figures, Names, Switch, Whole, refusal
from montecard.sim.language import msg

HAND_SIZES = {3: 12, 4: 10, 5: 8, 6: 7}
JOKERS_EACH = {3: 3, 4: 0, 5: 1, 6: 0}
CROWNS = ("any", "small", "large")
ANY_TEAM, SMALL_TEAM, LARGE_TEAM = range(3)

OPTIONS = (
    Figures(
        "stars",
        "stars printed on the animals: by number, or by colour and then number",
        (0, 0, 1, 1, 2, 3, 2, 1, 1, 0, 0),
        0,
        50,
        "stars",
        forms=(
            {"number": range(NUMBERS)},
            {"colour": COLOURS[:CHAMELEON], "number": range(NUMBERS)},
            {"colour": COLOURS[:JOKER], "number": range(NUMBERS)},
        ),
        stand_in="a guess, as the sources say only that the middle numbers carry the stars",
    ),
    Names("objectives", "the objectives, in order; drawn at random unless given", None, objectives.NAMES, ROUNDS),
    Choice("pool", "the objectives that are drawn from", "all", ("all", "beginner")),
    Whole("objective_count", "only so many rounds add an objective", ROUNDS, 0, ROUNDS),
    Switch("chameleons", "the expansion: 11 chameleons and four more objectives"),
    Switch("jokers", "with 3 or 5 players, the smaller team is dealt jokers", True),
    Choice("crown", "the team that has the crown when teams are uneven", "any", CROWNS),
    Switch("token_luck", "round r's tokens are worth r, r + 1 and r + 2; if false, all r + 1", True),
)


def _printed_stars(stars: Sequence[int], chameleons: bool) -> Sequence[int]:
    animals = NUMBERS * (JOKER if chameleons else CHAMELEON)
    if len(stars) == NUMBERS:
        return (list(stars) * JOKER)[:animals]
    if len(stars) < animals:
        message = msg(
            "stars has {count} numbers and none for the chameleons: with chameleons=true, give {animals} "
            "(the chameleons last), or {numbers} that hold for every colour"
        )
        raise refusal("rules_do_not_fit", message, count=len(stars), animals=animals, numbers=NUMBERS)
    return stars[:animals]


def prepare(state: State, options: Mapping[str, Any]) -> None:
    """Checks the options, and sets out the deck, its stars and the objectives."""
    view, rules, chameleons = state.view, state.view.rules, options["chameleons"]
    rules.hand_size = HAND_SIZES[view.players]
    rules.jokers_each = JOKERS_EACH[view.players] if options["jokers"] else 0
    rules.deck = (ANIMALS if chameleons else PLAIN) | (JOKERS if rules.jokers_each else 0)
    rules.crown = CROWNS.index(options["crown"]) if view.players % 2 else ANY_TEAM
    every_objective = (objectives.WHITE | objectives.BLACK) & ~(0 if chameleons else objectives.EXPANSION)
    rules.pool = objectives.BEGINNER if options["pool"] == "beginner" else every_objective
    rules.token_luck = options["token_luck"]
    stars = _printed_stars(options["stars"], chameleons)
    view.stars[: len(stars)], view.deck_stars = stars, sum(stars)

    rules.objective_count = options["objective_count"]
    view.objectives[:] = state.objectives[:] = rules.fixed_objectives[:] = objectives.NO_OBJECTIVE
    if options["objectives"] is not None:
        rules.objective_count = min(rules.objective_count, len(options["objectives"]))
        for place, name in enumerate(options["objectives"][: rules.objective_count]):
            if objectives.ABOUT_CHAMELEONS >> objectives.NAMES.index(name) & 1 and not chameleons:
                message = msg("the objective {name} does nothing without chameleons: set chameleons=true")
                raise refusal("rules_do_not_fit", message, name=name)
            rules.fixed_objectives[place] = objectives.NAMES.index(name)
