"""A quick search for the best one-line rule: a single text rule, with every other move made at random.

It is a yardstick. A game in which such a rule holds its own has a dominant plan, and a player that it beats has not
finished learning.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from montecard.analyses.best_reply.decision_log import SurveyTask
from montecard.analyses.best_reply.replies import Neighbourhood, Reply, RulesPolicy, SimpleRule, text_policy
from montecard.analyses.best_reply.search import FEWEST_GAMES, HalvingRace
from montecard.analyses.comparison.candidates import Candidate, MeasureSet, spent_on
from montecard.analyses.comparison.measures import Measure, measures_of
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup, player_from
from montecard.analyses.results.shared import Spent
from montecard.analyses.stats.sampling import run_races, sample_of
from montecard.sim.parallel.runner import Runner
from montecard.strategies.spec import DEFAULT_BASE, Player

SURVEY_BLOCKS = 32
RACE_DECISIONS, MOST_RACE_GAMES = 2_000_000, 60_000  # of each of the three races
FIELD_COST = 3  # random players decide about so many times as quickly, but their games may be far longer
MOST_ENTRANTS, REFINED, FINALISTS = 300, 4, 9


@dataclass(frozen=True)
class OneLine:
    """The best rule that was found, and the games that the search took. It has not been measured on fresh deals."""

    rule: SimpleRule
    spec: str  # such as "random but take prefer points"
    spent: Spent

    def seated(self, setup: Setup) -> Setup:
        """The set-up with this rule for its first player or, in a cooperative game, for the whole team."""
        return _seated(setup, Reply(rules=(self.rule,)), self.spec)


def _seated(setup: Setup, reply: Reply, name: str = DEFAULT_BASE) -> Setup:
    player = Player(name, RulesPolicy(reply.rules, player_from(setup.game, DEFAULT_BASE).policy))
    others = [player] * (len(setup.players) - 1) if setup.game.is_cooperative else setup.players[1:]
    return replace(setup, players=(player, *others))


def best_one_line(runner: Runner, setup: Setup, measure: Measure | None = None, effort: float = 1.0) -> OneLine | None:
    """The one-line rule that does best in the first player's place, or None if no rule changes any move.

    `measure` is the win rate or the score, by default the first. Where games are long, the rules are sifted among
    random players, who are quick, and only the finalists meet the set-up's field.
    """
    game, anyone = setup.game, player_from(setup.game, DEFAULT_BASE)
    if not game.actions:
        return None
    tables = _seated(setup, Reply()), replace(setup, players=(anyone,) * len(setup.players))
    surveys = [sample_of(runner, SurveyTask(table), SURVEY_BLOCKS) for table in tables]
    in_field, at_random = (
        effort * min(RACE_DECISIONS * each.games / max(each.tally["decisions"][0], 1), MOST_RACE_GAMES)
        for each in surveys
    )
    needs_practice = in_field < MOST_ENTRANTS * FEWEST_GAMES * effort and in_field < FIELD_COST * at_random
    practice, games = (tables[1], at_random) if needs_practice else (setup, in_field)
    entrants = max(int(min(MOST_ENTRANTS * effort, games * (1 + needs_practice) / FEWEST_GAMES)), 2 * FINALISTS)
    raced = list[Candidate[Reply]]()
    measured, rng = MeasureSet([measure or measures_of(game)["win_rate"]]), np.random.default_rng(setup.seed)

    def best_of(table: Setup, likely: Sequence[Reply], others: Sequence[Reply], count: int) -> list[Reply]:
        replies = [*likely, *(others[place] for place in rng.permutation(len(others)))]
        fresh = replace(table, seed=derived_seed(setup.seed, f"one line {len(raced)}"))
        replies = [Reply(), *list(dict.fromkeys(replies))[:entrants]]
        candidates = [Candidate(reply, [_seated(fresh, reply)], measured) for reply in replies]
        run_races(runner, [race := HalvingRace(candidates, in_field if table is setup else games, count, False, None)])
        if runner.interrupted:
            raise KeyboardInterrupt
        raced.extend(candidates)
        return [each.label for each in race.standing[:count]]

    near = Neighbourhood(game, surveys[needs_practice].tally, {}, most_rules=1)
    rules = near.with_new_rule(Reply(), near.new_rules())
    sifted = best_of(practice, [each for each in rules if not each.rules[0].tests], rules, FINALISTS)
    adjusted = [each for reply in sifted[:REFINED] for each in near.adjusted(reply)]
    narrowed = [each for reply in sifted[:REFINED] for each in near.narrowed(reply)]
    refined = best_of(practice, [*sifted, *adjusted], narrowed, FINALISTS)
    for best in best_of(setup, [*refined, *sifted[:REFINED]], [], 1):
        spent = spent_on(raced)
        spent["games"] += sum(each.games for each in surveys)
        spent["seconds"] += sum(each.played.seconds for each in surveys)
        return OneLine(best.rules[0], text_policy(game, best.rules, anyone.policy).spec, spent)
    return None
