"""The hill-climbing search of `exploit` and `guide`, which keeps each change to a strategy that games support."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from montecard.analyses.best_reply.replies import Neighbourhood, Reply, RulesPolicy, SimpleRule, simpler
from montecard.analyses.comparison.candidates import Candidate, Label, MeasureSet, goals_for, play_up_to, spent_on
from montecard.analyses.comparison.measures import Measure, measures_of
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.play.recorder import with_first
from montecard.analyses.results.players import SearchAccount
from montecard.analyses.results.shared import Spent
from montecard.analyses.stats.intervals import CONFIDENCE, Estimate, shared_confidence
from montecard.analyses.stats.sampling import Goals, Race, run_races
from montecard.sim.errors import refusal, unknown
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import normalize
from montecard.strategies.contract import InPython, Policy

METRICS = ("win_rate", "score")
PRUNING, WIDE_ROUND = 1 / 10, 1 / 7  # as shares of the budget
LEAST_WIDE_ROUND = 200_000  # games, or half of a budget that is smaller
NARROW_ROUND = 0.3  # of a wide one
SIFTED_GAMES = 768  # that a round needs for each candidate
PROOF_SHARE = 0.25  # of a round, for the finalists on fresh deals
FEWEST_GAMES = 128  # for a candidate
FINALISTS, SHORTLIST, THINNING = 3, 30, 3
TRUSTED_GAMES = 1500  # what a coach expects of a reply counts as much as so many games of it
DOUBT = 0.5  # standard errors by which a coached change must seem to gain
TRIFLE = 0.02  # the share of all that was gained which one part less to remember may cost


def _wants_less(setup: Setup, measure: Measure) -> bool:
    return setup.game.score_sign < 0 and not measure.share


def gain_over(candidate: Candidate, other: Candidate, measure: Measure) -> Estimate:
    """How much better the first candidate does than the other."""
    more = candidate.estimate(measure) - other.estimate(measure)
    return -more if _wants_less(candidate.setups[0], measure) else more


def read_search_metric(game: Game, metric: str | None) -> Measure:
    """What a search aims at: the win rate or the score."""
    if (name := normalize(metric or METRICS[0])) not in METRICS:
        raise unknown("metric", metric, METRICS, tr("to search for"))
    return measures_of(game)[name]


def refuse_unsearchable(setup: Setup) -> None:
    """Refuses a start or a game for which no reply could be written as a SPEC."""
    if isinstance(setup.players[0].spec, InPython):
        raise refusal(
            "bad_strategy",
            "a reply is a SPEC, which cannot name the function {spec}. Give another start, such as "
            'start="random", or save the function and name it as "file.py:function"',
            spec=setup.players[0].policy.spec,
        )
    if not setup.game.actions:
        message = msg("{game} names no actions, so there are no rules to search: tune can vary parameters")
        raise refusal("game_lacks_part", message, game=setup.game.name)


def round_budget(games: float, least: int, most: int) -> int:
    """A default budget, to one significant digit. Callers count work and not time, so that a seed fixes the result."""
    return int(float(f"{min(max(games, least), most):.1g}"))


def _shrunk(gain: Estimate, expected: float, players: int) -> Estimate:
    """A measured gain, shrunk towards the one that a coach expected."""
    games = gain.blocks * players
    weight = games / (games + TRUSTED_GAMES)
    return replace(gain, value=weight * gain.value + (1 - weight) * expected, errors=gain.errors * math.sqrt(weight))


class HalvingRace(Race[Candidate[Reply]]):
    """Successive halving (Karnin, Koren and Somekh, 2013) of some replies, by their gain over the present one.

    Each round has an equal share of the games, and a third go on. An idle reply is one that changes no move.
    """

    def __init__(
        self,
        candidates: Sequence[Candidate[Reply]],
        games: float,
        finalists: int,
        keeps_idle: bool,
        expected: Mapping[Reply, float] | None,
    ) -> None:
        self.present, *others = candidates
        self.games, self.finalists, self.keeps_idle, self.expected = games, finalists, keeps_idle, expected
        self.games_each, self.dropped, self.gains = 0.0, list[Candidate[Reply]](), dict[Reply, Estimate]()
        super().__init__(others, max(math.ceil(math.log(max(len(others), 1) / finalists, THINNING)), 1))

    def goals(self, number: int) -> Goals:
        self.games_each += self.games / self.rounds / (len(self.standing) + 1)
        return goals_for([self.present, *self.standing], max(int(self.games_each), FEWEST_GAMES))

    def survivors(self, number: int) -> list[Candidate[Reply]]:
        (measure,), promise = self.present.measured.measures, {}
        # While there are games to come, one that may be good counts for more than one that is surely harmless.
        optimism = number < self.rounds - 1
        for candidate in (each for each in self.standing if each.has_played):
            gain = self.gains[candidate.label] = gain_over(candidate, self.present, measure)
            if gain.value or gain.standard_error or self.keeps_idle:
                if self.expected:
                    gain = _shrunk(gain, self.expected[candidate.label], len(candidate.setups[0].players))
                promise[candidate] = gain.value + optimism * gain.standard_error
        ranked = sorted(promise, key=lambda candidate: (-promise[candidate], candidate.label.size))
        kept = max(len(self.standing) // THINNING, self.finalists)
        self.dropped = ranked[kept:] + self.dropped
        return ranked[:kept]


class ReplySearch:
    """Hill-climbs from the starting strategy, one change at a time.

    `climb` tries all changes blindly, so it keeps one only if it gains again on fresh deals, and `prune` drops what is
    not shown to gain. The other methods are for the few changes that a coach proposes, and need less evidence.
    """

    def __init__(
        self, runner: Runner, setup: Setup, measure: Measure, base_for: Callable[[Reply], Policy] | None = None
    ) -> None:
        self.runner, self.setup, self.measure = runner, setup, measure
        self.base_for = base_for or (lambda reply: setup.players[0].policy)
        self.reply, self.path = Reply(), list[Reply]()
        self.games, self.seconds, self.deals, self.gained = 0, 0.0, 0, 0.0
        self.refused = set[Reply]()
        self.tried, self.untried = set[Reply](), 0  # the second is what the last wide round had to leave out

    def _candidate(self, label: Label, setup: Setup, policy: Policy, deals: str) -> Candidate[Label]:
        fresh = Setup(setup.rules, setup.players, derived_seed(setup.seed, deals))
        return Candidate(label, [with_first(fresh, policy)], MeasureSet([self.measure]))

    def _fresh_candidates(self, replies: Sequence[Reply]) -> list[Candidate[Reply]]:
        """Candidates for the present reply and then for these, on deals not yet seen."""
        self.deals += 1
        return [
            self._candidate(reply, self.setup, RulesPolicy(reply.rules, self.base_for(reply)), f"deals {self.deals}")
            for reply in dict.fromkeys([self.reply, *replies])
        ]

    def checker(self, setup: Setup, policy: Policy) -> Candidate[str]:
        """A candidate with `policy` as first player, on deals that no search sees and that all policies share."""
        return self._candidate(setup.players[-1].name, setup, policy, "check")

    def count(self, spent: Spent) -> None:
        """Adds to the games and the time that the search has taken."""
        self.games, self.seconds = self.games + spent["games"], self.seconds + spent["seconds"]

    def account(self) -> SearchAccount:
        """The keys that the result of any search has."""
        return {
            "metric": self.measure.about(),
            "lower_is_better": _wants_less(self.setup, self.measure),
            "tried": len(self.tried),
            "games": self.games,
            "seconds": self.seconds,
            "confidence": CONFIDENCE,
            "partial": self.runner.interrupted,
        }

    def _gains(self, replies: Sequence[Reply], games: float) -> dict[Reply, Estimate]:
        """Each reply's gain over the present one, in `games` fresh games each. Empty after Ctrl-C."""
        present, *others = candidates = self._fresh_candidates(replies)
        if others:
            play_up_to(self.runner, candidates, max(int(games), FEWEST_GAMES))
            self.count(spent_on(candidates))
        return {each.label: gain_over(each, present, self.measure) for each in others if not self.runner.interrupted}

    def _race(
        self,
        replies: Sequence[Reply],
        games: float,
        finalists: int,
        keeps_idle: bool = False,
        expected: Mapping[Reply, float] | None = None,
    ) -> dict[Reply, Estimate]:
        """The replies' gains in a race of `games` games in all, the most promising first. Empty after Ctrl-C."""
        self.tried.update(replies)
        candidates = self._fresh_candidates(replies)
        race = HalvingRace(candidates, games, finalists, keeps_idle, expected)
        run_races(self.runner, [race])
        self.count(spent_on(candidates))
        ranked = [] if self.runner.interrupted else race.standing + race.dropped
        return {each.label: race.gains[each.label] for each in ranked}

    def _round(self, replies: Sequence[Reply], games: float) -> tuple[bool, list[Reply]]:
        """Tries as many replies as the games allow. Returns whether one was adopted, and their ranking."""
        replies = [reply for reply in dict.fromkeys(replies) if reply != self.reply]
        entrants = replies[: max(int(games / SIFTED_GAMES), SHORTLIST)]
        ranked = list(self._race(entrants, games * (1 - PROOF_SHARE), FINALISTS))
        gains = self._gains(ranked[:FINALISTS], games * PROOF_SHARE / (FINALISTS + 1))
        proven = [reply for reply, gain in gains.items() if gain.bounds(shared_confidence(FINALISTS))[0] > 0]
        if proven:
            self.reply = max(proven, key=lambda reply: (gains[reply].value, -reply.size))
            self.path.append(self.reply)
        return bool(proven), ranked

    def climb(self, neighbourhood: Neighbourhood, budget: float) -> None:
        """Improves the reply in rounds: wide ones try every change, narrow ones adjustments and the best new rules."""
        rng, rules = np.random.default_rng(self.setup.seed), neighbourhood.new_rules()
        shortlist: list[SimpleRule] = []
        spent: set[Reply] = set()  # these wait for the others, in case the budget cannot try them all
        is_wide, failures, wide = True, 0.0, max(budget * WIDE_ROUND, min(budget / 2, LEAST_WIDE_ROUND))
        while failures < 2 and (left := budget - self.games) >= wide * NARROW_ROUND and not self.runner.interrupted:
            self.runner.progress.describe(tr("Searching: {count} improvements so far", count=len(self.path)))
            before, plain_rules = self.reply, [rule for rule in rules if not rule.tests]
            near = [*neighbourhood.with_new_rule(before, shortlist), *neighbourhood.adjusted(before), *simpler(before)]
            far = [*neighbourhood.narrowed(before), *neighbourhood.with_new_rule(before, rules * is_wide)]
            if not is_wide:  # only the rule that is on top, which is mostly the newest
                far = [reply for reply in far if reply.rules[1:] == before.rules[1:]]
            near += neighbourhood.with_new_rule(before, plain_rules * is_wide)
            replies = [*near, *(far[place] for place in rng.permutation(len(far)))]
            replies.sort(key=lambda reply: reply in spent)
            gained, ranked = self._round(replies, min(wide * (1 if is_wide else NARROW_ROUND), left))
            spent = self.tried - set(ranked[:FINALISTS]) if is_wide and not gained else set()
            if is_wide:
                self.untried = len(set(replies) - self.tried - {before})
                shortlist = [reply.rules[0] for reply in ranked if len(reply.rules) > len(before.rules)][:SHORTLIST]
            # A wide round that could try only some of the changes is only part of a failure.
            failures = 0 if gained else failures + is_wide * min(wide / SIFTED_GAMES / max(len(replies), 1), 1)
            is_wide = not gained

    def prune(self, budget: float) -> None:
        """Drops, one at a time, the parts that are not shown to earn anything."""
        while (replies := list(simpler(self.reply))) and not self.runner.interrupted:
            gains = self._gains(replies, budget / 3 / (len(set(replies)) + 1))
            idle = [reply for reply, gain in gains.items() if gain.bounds()[1] >= 0]
            if not idle:
                return
            self.reply = max(idle, key=lambda reply: (gains[reply].value, -reply.size))
            budget *= 2 / 3

    def drop_unproven(self, setup: Setup, games: float) -> None:
        """Drops, one at a time, the rules that are not shown to gain at the table `setup`. The last one stays."""
        practice, self.setup = self.setup, setup
        while len(rules := self.reply.rules) > 1 and not self.runner.interrupted:
            gains = self._gains([self.reply.with_rule(place) for place in range(len(rules))], games)
            if not (idle := [reply for reply, gain in gains.items() if gain.bounds()[1] >= 0]):
                break
            self.reply = max(idle, key=lambda reply: gains[reply].value)
        self.setup = practice

    def _coached_race(self, expected: Mapping[Reply, float], games: float, keeps_idle: bool) -> dict[Reply, Estimate]:
        return self._race(list(expected), games, 1, keeps_idle, expected) if expected else {}

    def take_best(self, expected: Mapping[Reply, float], games: float) -> dict[Reply, Estimate]:
        """Races replies, given with their expected gains, and adopts the best if it seems to gain. Returns gains."""
        gains = self._coached_race(expected, games, keeps_idle=False)
        for best in list(gains)[:1]:
            gain = _shrunk(gains[best], expected[best], len(self.setup.players))
            if gain.value > DOUBT * gain.standard_error:
                self.reply, self.gained = best, self.gained + gain.value
                self.path.append(best)
        return gains

    def drop_least(self, expected: Mapping[Reply, float], games: float) -> None:
        """Races some simpler replies, and adopts the best of them even if it loses."""
        self.reply = next(iter(self._coached_race(expected, games, keeps_idle=True)), self.reply)

    def drop_trifle(self, expected: Mapping[Reply, float], games: float) -> bool:
        """Tries the best of some simpler replies again on fresh deals, and says whether it was adopted.

        That reply must lose little, with a standard error to spare unless it drops a whole rule. Each gets one chance.
        """
        untried = {reply: gain for reply, gain in expected.items() if reply not in self.refused}
        for best in list(self._coached_race(untried, games / 2, keeps_idle=True))[:1]:
            self.refused.add(best)
            for measured in self._coached_race({best: expected[best]}, games / 2, keeps_idle=True).values():
                gain = _shrunk(measured, expected[best], len(self.setup.players))
                is_part = len(best.rules) == len(self.reply.rules)
                if gain.value - is_part * gain.standard_error >= -TRIFLE * self.gained:
                    self.reply = best
                    return True
        return False
