"""Lays out a training from a first look at the game: its inputs, its rewards, its schedule and its usual budget."""

from collections.abc import Iterator

import numpy as np

from montecard.analyses.training.course import Course
from montecard.analyses.training.inputs import choose_inputs, widened
from montecard.analyses.training.league import League, Table
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.recording import Recording
from montecard.analyses.training.schedules import BEST_REPLY, EQUILIBRIUM, LEAGUE
from montecard.analyses.training.tables import Rewards, recorded
from montecard.sim.engine.match import Outcomes
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.strategies.built_in import built_in_plan, strategies_of
from montecard.strategies.learned.network import Network, blank_network
from montecard.strategies.learned.observation import actions_in, senses_of, usual_sources
from montecard.strategies.learned.plan import ToTrain, Trained, under_rules
from montecard.strategies.learned.playing import Wiring

TABLES, UNCOMPILED_TABLES, TABLE_DECISIONS, MOST_TRIES = 160, 16, 125, 6
USUAL_DECISIONS = 40_000_000  # a few minutes on two cores


def _survey(wiring: Wiring, league: League, recipe: Recipe) -> Iterator[tuple[Recording, Outcomes]]:
    """The written strategies, the fields and the start play each other, and one seat of each table is watched."""
    game, rng = league.game, np.random.default_rng(recipe.seed)
    plans = [
        *(built_in_plan(strategy, {}) for strategy in league.written),
        *league.fields,
        *filter(None, [recipe.start]),
    ]
    blank = wiring.program(blank_network(()))
    order = np.resize(rng.permutation(len(league.rules)), UNCOMPILED_TABLES if game.uncompiled else TABLES)
    by_count = {rules.players: rules for rules in league.rules}  # no player count may be missed
    for rules in [*by_count.values(), *(league.rules[place] for place in order.tolist())]:
        picks = rng.integers(len(plans), size=1 if rng.random() < 0.5 else rules.players)
        seats = [plans[pick] for pick in np.resize(picks, rules.players)]
        watched, programs = (
            int(rng.integers(rules.players)),
            [under_rules(seat, rules).program(game) for seat in seats],
        )
        recording, seed = Recording(wiring, blank, programs[watched], raw=True), int(rng.integers(2**62))
        programs[watched] = recording.program
        for tries in range(MOST_TRIES):
            recording.rewind()
            outcomes = recorded(Table(rules, list(seats)), programs, [recording], seed, 2 * 3**tries)
            if len(recording.decisions) >= TABLE_DECISIONS:
                break
        yield recording, outcomes


def lay_out(recipe: Recipe) -> Course:
    """A start that is a learned player is trained further, and any other is first imitated."""
    game, start = recipe.game, recipe.start
    if game.uncompiled and not recipe.games:
        message = tr(
            "{game} runs uncompiled, so the usual training would take days. Make it compile (montecard check says what "
            "stops that), seat players that need no training with -p random, or give a small budget: "
            "learn --games 2000, or learned(games=300)",
            game=game.name,
        )
        raise InputError(message, "games", code="not_compiled")
    league = League(game, recipe.rule_sets, recipe.fields, len(actions_in(game)))
    known = start.file.network if isinstance(start, Trained | ToTrain) else None
    sources = tuple(dict.fromkeys([*(known.sources if known else ()), *usual_sources(game)]))
    wiring = Wiring(game, blank_network(sources))
    recordings, outcomes = zip(*_survey(wiring, league, recipe), strict=True)
    inputs = choose_inputs(wiring.perception, recordings, recipe.rule_sets)
    senses = senses_of(game)
    if start is None and senses and senses.teacher:
        start = built_in_plan(strategies_of(game)[senses.teacher], {})
    rewards = Rewards.fitted(recipe.metric, outcomes)
    rates = [len(recording.decisions) / len(each.rows) for recording, each in zip(recordings, outcomes, strict=True)]
    decisions = max(float(np.median(rates)), 1.0)
    is_duel = all(rules.players == 2 for rules in league.rules) and (
        rewards.metric == "win_rate" or len({total for each in outcomes for total in each.scores.sum(axis=1)}) == 1
    )
    schedule = BEST_REPLY if recipe.fields else EQUILIBRIUM if is_duel else LEAGUE
    usual = recipe.effort * USUAL_DECISIONS / (decisions + 2) / (1 if recipe.fields else 1.3)
    if not any(rates):  # nobody ever has a choice
        usual = 1
    return Course(
        league,
        widened(known, sources, inputs) if known else Network(sources, inputs, {}),
        None if known else start,
        rewards,
        schedule.for_a_trained_start() if known else schedule,
        decisions,
        recipe.games or max(int(float(f"{usual:.2g}")), 1),
        recipe.seed,
        senses.temperature if senses and not recipe.fields else schedule.temperature,
    )
