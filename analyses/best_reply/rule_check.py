"""Sets a trained player against the best one-line rule that a quick search finds. Beating `random` shows little."""

from dataclasses import replace
from typing import NamedTuple

from montecard.analyses.best_reply.one_line import best_one_line
from montecard.analyses.comparison.candidates import Candidate, MeasureSet, play_up_to
from montecard.analyses.comparison.measures import measures_of
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results.players import OneLineCheck
from montecard.analyses.stats.intervals import win_rate_margin
from montecard.analyses.training.config import TrainingConfig
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Runner
from montecard.strategies.contract import Policy
from montecard.strategies.learned.file import PlayerFile
from montecard.strategies.learned.network import Network
from montecard.strategies.learned.policy import LEARNED, Trained
from montecard.strategies.spec import Player

CHECK_GAMES, FEWEST_GAMES = 10_000, 200
TRAINING_EFFORT = 0.3  # of the search, at the end of each training
MARGINS, SCORE_MARGIN = 2, 0.1  # what a rule may lead by: in margins of the win rate, or in standard deviations


class Challenger(NamedTuple):
    """The best rule that was found, and how it did."""

    policy: Policy
    data: OneLineCheck


def one_line_check(runner: Runner, setup: Setup, metric: str, effort: float) -> Challenger | None:
    """What the best one-line rule gains over the first player, at a table that this player fills, on fresh deals."""
    own = replace(setup, players=setup.players[:1] * len(setup.players))
    measure = measures_of(setup.game)[metric]
    runner.progress.describe(tr("Trying one-line rules"))
    if not (rule := best_one_line(runner, own, measure, effort)):
        return None
    own = replace(own, seed=derived_seed(setup.seed, "against one line"))
    ruled, learned = (Candidate(None, [each], MeasureSet([measure])) for each in (rule.seated(own), own))
    play_up_to(runner, [ruled, learned], max(round(CHECK_GAMES * effort), FEWEST_GAMES))
    if runner.interrupted:
        raise KeyboardInterrupt
    gain = ruled.estimate(measure) - learned.estimate(measure)
    interval = (gain if metric == "win_rate" or setup.game.score_sign > 0 else -gain).interval()
    margin = MARGINS * win_rate_margin(max(len(own.players), 2))
    if metric != "win_rate":
        margin = SCORE_MARGIN * float(own.play(0, FEWEST_GAMES).scores.std())
    data: OneLineCheck = {"strategy": rule.spec, "gain": interval.figure(), "is_stronger": interval.low > margin}
    return Challenger(ruled.setups[0].players[0].policy, data)


def stronger_rule(runner: Runner, config: TrainingConfig, network: Network) -> Policy | None:
    """A one-line rule that clearly does better than a trained network under the usual rules of its training, if any."""
    league = config.league
    rules = next((each for each in league.rules if each.players == league.game.usual_players), league.rules[0])
    training = {"finished": True, "rules": {str(rules.players): {}}, "varied": {}}
    player = Player(LEARNED, Trained.of(PlayerFile(network, league.game.identity, training)))
    setup = Setup(rules, (player,) * rules.players, config.seed[0])
    found = one_line_check(runner, setup, config.rewards.metric, TRAINING_EFFORT)
    return found.policy if found and found.data["is_stronger"] else None
