"""The search that `exploit` and `guide` share: it changes a reply one step at a time, as far as games bear that out."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from montecard.analyses.best_reply.replies import Neighbourhood, Reply, simpler
from montecard.analyses.best_reply.simple_rules import RulesPlan, SimpleRule, with_first
from montecard.analyses.comparison.batch_means import RISK, Estimate
from montecard.analyses.comparison.candidates import Candidate, MeasureSet, play_up_to
from montecard.analyses.comparison.measures import Measure, measures_of
from montecard.analyses.experiment.question import Data, derived_seed
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.sim.errors import refusal, unknown
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import normalize
from montecard.strategies.contract import InPython, Plan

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


def wants_less(setup: Setup, measure: Measure) -> bool:
    return setup.game.score_sign < 0 and not measure.share


def gain_over(candidate: Candidate, other: Candidate, measure: Measure) -> Estimate:
    """Above 0 if the first does better."""
    more = candidate.read(measure) - other.read(measure)
    return -more if wants_less(candidate.setups[0], measure) else more


def standard_error(gain: Estimate) -> float:
    return math.sqrt(gain.errors @ gain.errors)


def read_measure(game: Game, metric: Any) -> Measure:
    if (name := normalize(metric or METRICS[0])) not in METRICS:
        raise unknown("metric", metric, METRICS, tr("to search for"))
    return measures_of(game)[name]


def refuse_unsearchable(setup: Setup) -> None:
    if isinstance(setup.players[0].spec, InPython):
        raise refusal(
            "bad_strategy",
            "a reply is a SPEC, which cannot name the function {spec}. Give another start, such as "
            'start="random", or save the function and name it as "file.py:function"',
            spec=setup.players[0].plan.spec,
        )
    if not setup.game.actions:
        raise refusal(
            "game_lacks_part",
            "{game} names no actions, so there are no rules to search: tune can vary parameters",
            game=setup.game.name,
        )


def round_budget(games: float, least: int, most: int) -> int:
    """A budget goes by the work in a game and not by the clock, so that a seed fixes the result."""
    return int(float(f"{min(max(games, least), most):.1g}"))


class ReplySearch:
    """Climbs from the start, one change at a time.

    `climb` tries all changes blindly, so it keeps one only if it gains again on fresh deals, and `prune` drops what is
    not shown to earn. The other steps are for a few changes that a coach vouches for, and ask less.
    """

    def __init__(
        self, runner: Runner, setup: Setup, measure: Measure, base_for: Callable[[Reply], Plan] | None = None
    ) -> None:
        self.runner, self.setup, self.measure = runner, setup, measure
        self.base_for = base_for or (lambda reply: setup.players[0].plan)
        self.reply, self.path = Reply(), list[Reply]()
        self.games, self.seconds, self.deals, self.gained = 0, 0.0, 0, 0.0
        self.refused = set[Reply]()
        self.tried, self.untried = set[Reply](), 0  # the second is what the last wide round had to leave out

    def _fresh_candidates(self, replies: Sequence[Reply]) -> list[Candidate]:
        """For the present reply and then these, on deals not yet seen."""
        self.deals += 1
        setup = Setup(self.setup.rules, self.setup.players, derived_seed(self.setup.seed, f"deals {self.deals}"))
        plans = {reply: RulesPlan(reply.rules, self.base_for(reply)) for reply in (self.reply, *replies)}
        return [
            Candidate(reply, [with_first(setup, plan)], MeasureSet([self.measure])) for reply, plan in plans.items()
        ]

    def checker(self, setup: Setup, plan: Plan) -> Candidate:
        """A plan in the first player's place, on deals that no search sees, and that are the same for every plan."""
        fresh = Setup(setup.rules, setup.players, derived_seed(setup.seed, "check"))
        return Candidate(setup.players[-1].name, [with_first(fresh, plan)], MeasureSet([self.measure]))

    def account(self, checkers: Sequence[Candidate]) -> Data:
        """The keys that the result of any search has."""
        return {
            "metric": self.measure.about(),
            "lower_is_better": wants_less(self.setup, self.measure),
            "tried": len(self.tried),
            "games": self.games + sum(each.games for each in checkers),
            "seconds": self.seconds + sum(each.seconds for each in checkers),
            "confidence": CONFIDENCE,
            "partial": self.runner.interrupted,
        }

    def _gains(self, present: Candidate, others: Sequence[Candidate], games: float) -> dict[Candidate, Estimate]:
        """After each has played so many games. There are none after Ctrl-C."""
        candidates = [present, *others]
        before = [(candidate.games, candidate.seconds) for candidate in candidates]
        play_up_to(self.runner, candidates, max(int(games), FEWEST_GAMES))
        self.games += sum(candidate.games - games for candidate, (games, _) in zip(candidates, before, strict=True))
        self.seconds += sum(
            candidate.seconds - seconds for candidate, (_, seconds) in zip(candidates, before, strict=True)
        )
        if self.runner.interrupted:
            return {}
        return {candidate: gain_over(candidate, present, self.measure) for candidate in others}

    def _sift(
        self,
        replies: Sequence[Reply],
        games: float,
        finalists: int,
        keeps_idle: bool = False,
        expected: Mapping[Reply, float] | None = None,
    ) -> dict[Reply, Estimate]:
        """Successive halving. It gives the gains, the most promising first. An idle reply changes nothing."""
        present, *left = self._fresh_candidates(replies)
        stages = max(math.ceil(math.log(max(len(left), 1) / finalists, THINNING)), 1)
        so_far, out, latest = 0.0, list[Candidate](), dict[Candidate, Estimate]()
        self.tried.update(replies)
        for stage in range(stages):
            so_far += games / stages / (len(left) + 1)
            gains = self._gains(present, left, so_far)
            latest |= gains
            if expected:
                gains = {each: self._believed(gain, expected[each.label]) for each, gain in gains.items()}
            # While there are games to come, one that may be good counts for more than one that is surely harmless.
            hope = stage < stages - 1
            worth = {
                candidate: gain.value + hope * standard_error(gain)
                for candidate, gain in gains.items()
                if latest[candidate].value or gain.errors.any() or keeps_idle
            }
            ranked = sorted(worth, key=lambda candidate: (-worth[candidate], candidate.label.size))
            kept = max(len(left) // THINNING, finalists)
            left, out = ranked[:kept], ranked[kept:] + out
        return {candidate.label: latest[candidate] for candidate in left + out}

    def _round(self, replies: Sequence[Reply], games: float) -> tuple[bool, list[Reply]]:
        """Tries some replies, as many as the games allow. Whether one was taken, and their ranking."""
        replies = [reply for reply in dict.fromkeys(replies) if reply != self.reply]
        ranked = list(
            self._sift(replies[: max(int(games / SIFTED_GAMES), SHORTLIST)], games * (1 - PROOF_SHARE), FINALISTS)
        )
        present, *finalists = self._fresh_candidates(ranked[:FINALISTS])
        gains = self._gains(present, finalists, games * PROOF_SHARE / (FINALISTS + 1)) if finalists else {}
        proven = [candidate for candidate, gain in gains.items() if gain.bounds(RISK / FINALISTS)[0] > 0]
        if proven:
            self.reply = max(proven, key=lambda candidate: (gains[candidate].value, -candidate.label.size)).label
            self.path.append(self.reply)
        return bool(proven), ranked

    def climb(self, neighbourhood: Neighbourhood, budget: float) -> None:
        """A wide round tries every change; narrow ones then try the adjustments and the best new rules again."""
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
            present, *others = self._fresh_candidates(replies)
            gains = self._gains(present, others, budget / 3 / (len(others) + 1))
            idle = [candidate for candidate, gain in gains.items() if gain.bounds()[1] >= 0]
            if not idle:
                return
            self.reply = max(idle, key=lambda candidate: (gains[candidate].value, -candidate.label.size)).label
            budget *= 2 / 3

    def _race(self, expected: Mapping[Reply, float], games: float, keeps_idle: bool) -> dict[Reply, Estimate]:
        gains = self._sift(list(expected), games, 1, keeps_idle, expected) if expected else {}
        return {} if self.runner.interrupted else gains

    def _believed(self, gain: Estimate, expected: float) -> Estimate:
        """What was measured and what was expected, weighed together."""
        games = gain.blocks * len(self.setup.players)
        weight = games / (games + TRUSTED_GAMES)
        value = weight * gain.value + (1 - weight) * expected
        return replace(gain, value=value, errors=gain.errors * math.sqrt(weight))

    def take_best(self, expected: Mapping[Reply, float], games: float) -> dict[Reply, Estimate]:
        """Of some replies, each with the gain expected of it, takes the best if it seems to gain. Gives their gains."""
        gains = self._race(expected, games, keeps_idle=False)
        for best in list(gains)[:1]:
            if (believed := self._believed(gains[best], expected[best])).value > DOUBT * standard_error(believed):
                self.reply, self.gained = best, self.gained + believed.value
                self.path.append(best)
        return gains

    def drop_least(self, expected: Mapping[Reply, float], games: float) -> None:
        """Of some simpler replies, takes the best."""
        self.reply = next(iter(self._race(expected, games, keeps_idle=True)), self.reply)

    def drop_trifle(self, expected: Mapping[Reply, float], games: float) -> bool:
        """Of some simpler replies, tries the best again on fresh deals, and takes it if it loses little: surely, unless
        it is a whole rule shorter. Each gets one chance. Whether one was taken."""
        untried = {reply: gain for reply, gain in expected.items() if reply not in self.refused}
        for best in list(self._race(untried, games / 2, keeps_idle=True))[:1]:
            self.refused.add(best)
            for gain in self._race({best: expected[best]}, games / 2, keeps_idle=True).values():
                believed, is_part = self._believed(gain, expected[best]), len(best.rules) == len(self.reply.rules)
                if believed.value - is_part * standard_error(believed) >= -TRIFLE * self.gained:
                    self.reply = best
                    return True
        return False
