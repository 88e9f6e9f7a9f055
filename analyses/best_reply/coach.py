"""The coach of `guide`, which proposes changes that make a reply play more like a teacher. Games judge them."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from montecard.analyses.best_reply.agreement import Agreement
from montecard.analyses.best_reply.decision_log import DecisionLog
from montecard.analyses.best_reply.replies import Neighbourhood, Reply, simpler
from montecard.analyses.best_reply.simple_rules import DO, NEVER, ONLY, SimpleRule
from montecard.analyses.stats.intervals import Estimate
from montecard.strategies.text.vocabulary import features_of

STEPS = 4  # by which a rule grows
# What a lost mark counts while a rule grows. At 1 alone, a rule that starts badly would shrink until it never applied.
CAUTIONS = (1.0, 0.4)
PLAINNESS = 0.88  # a gain counts so much for each further thing to remember
VARIETY = 0.5  # and so much for each proposal of its theme that is ahead of it, or round that its theme has failed
MEMORY = 0.7  # later proposals earn less for their marks
PROPOSALS, SHIFTS, OPENING_STEPS = 15, 3, 3

Rules = tuple[SimpleRule, ...]


class _Proposal(NamedTuple):
    """A changed reply, and the rule that is new in it."""

    promise: float  # its marks a game, less what is taken off for its length and its theme's failures
    reply: Reply
    theme: Hashable
    rule: SimpleRule


class _Report(NamedTuple):
    """What the games made of a proposal."""

    round: int
    promise: float
    gain: Estimate


class Coach:
    """Proposes replies, each with the gain that it expects by what the marks of its earlier proposals were worth."""

    def __init__(self) -> None:
        self._failures, self._refuted, self._round = Counter[Hashable](), set[SimpleRule](), 0
        self._proposed, self._reports = list[_Proposal](), list[_Report]()

    @property
    def _by_odds(self) -> bool:
        return self._round % 2 == 1

    def _rate(self, memory: float) -> float:
        """The gain for a mark of this round's kind, by least squares. A report fades to `memory` in a round."""
        alike = [each for each in self._reports if each.round % 2 == self._round % 2]
        weighed = [(each.promise * each.gain.blocks * memory ** (self._round - each.round), each) for each in alike]
        whole = sum(weight * each.promise for weight, each in weighed)
        return max(sum(weight * each.gain.value for weight, each in weighed) / whole, 0.0) if whole else 0.0

    def _ranked(self, grower: "_Grower", reply: Reply) -> list[_Proposal]:
        """Changes to a reply, the most promising first."""
        found = dict[Hashable, dict[int, _Proposal]]()
        for theme, marks, rule, changed in grower.changes(reply):
            promise = marks / grower.games * PLAINNESS ** (changed.size - reply.size) * VARIETY ** self._failures[theme]
            alike = found.setdefault(theme, {})  # those with the same marks make the same moves
            if marks > 0 and rule not in self._refuted and (marks not in alike or promise > alike[marks].promise):
                alike[marks] = _Proposal(promise, changed, theme, rule)
        ranks = {
            proposal: -proposal.promise * VARIETY**place
            for alike in found.values()
            for place, proposal in enumerate(sorted(alike.values(), key=lambda each: -each.promise))
        }
        return sorted(ranks, key=ranks.__getitem__)

    def openings(self, log: DecisionLog) -> list[Reply]:
        """The first few rules together, by marks alone. A start that follows a policy of its own may lose by any one
        piece of a better policy, and gain by them all."""
        found = []
        for by_odds in (False, True):
            grower, reply = _Grower(log, Reply(), by_odds), Reply()
            for _ in range(OPENING_STEPS):
                for best in self._ranked(grower, reply)[:1]:
                    found.append(reply := best.reply)
        return found

    def proposals(self, reply: Reply, log: DecisionLog) -> dict[Reply, float]:
        """The next replies to try. A few only move a number, since the teacher's best is not always the pupil's."""
        self._round += 1
        grower = _Grower(log, reply, self._by_odds)
        self._proposed, shifts = self._ranked(grower, reply)[:PROPOSALS], list(grower.shifts())
        picks, rate = np.random.default_rng(self._round).permutation(len(shifts))[:SHIFTS], self._rate(MEMORY)
        return {shifts[pick]: 0.0 for pick in picks} | {each.reply: rate * each.promise for each in self._proposed}

    def hear(self, gains: Mapping[Reply, Estimate]) -> None:
        """Learns from the gains of its last proposals. It does not propose the rule of a loser again."""
        best = dict.fromkeys((each.theme for each in self._proposed), 0.0)
        for each in self._proposed:
            if gain := gains.get(each.reply):
                self._reports.append(_Report(self._round, each.promise, gain))
                self._refuted |= {each.rule} if gain.value < -gain.standard_error else set()
                best[each.theme] = max(best[each.theme], gain.value)
        for theme, most in best.items():
            self._failures[theme] = max(self._failures[theme] + (-1 if most > 0 else 1), 0)

    def rule_out(self, rules: set[SimpleRule]) -> None:
        self._refuted |= rules

    def cuts(self, reply: Reply, log: DecisionLog) -> dict[Reply, float]:
        """The reply without each of its rules, and without each part of one."""
        rate = self._rate(1.0) / log.games
        return {changed: rate * marks for changed, marks in _Grower(log, reply, self._by_odds).cuts()}


def _parts(rule: SimpleRule) -> list[SimpleRule]:
    """The rule, each time without one of its parts."""
    return [each.rules[0] for each in simpler(Reply(rules=(rule,))) if each.rules]


class _Grower:
    """Grows rules a part at a time, by their agreement with the teacher in one log of decisions."""

    def __init__(self, log: DecisionLog, reply: Reply, by_odds: bool) -> None:
        self.reply, self.rivals, self.games = reply, log.rivals, log.games
        self.neighbourhood, features = Neighbourhood(log.game, log.survey(), {}), features_of(log.game)
        self.preferences = {
            action: [each for each in own if not features[each[0]].labels]
            for action, own in self.neighbourhood.preferences.items()
        }
        tests = [test for own in self.neighbourhood.tests.values() for test in own]
        self.agreement = Agreement(log, [*tests, *(test for rule in reply.rules for test in rule.tests)], by_odds)

    def changes(self, reply: Reply) -> Iterator[tuple[Hashable, int, SimpleRule, Reply]]:
        """The changes to a reply, each with its theme, its gain in marks, its new rule, and the reply that it makes."""
        rules = reply.rules
        for action in self.neighbourhood.tests:
            is_contested = any(rule.action in self.rivals[action] for rule in rules)
            for above, below in [((), rules), *[(rules, ())] * is_contested]:
                for mode in (DO, NEVER):
                    for rule, gain in self._grown(above, [SimpleRule(action, mode)], below).items():
                        yield (action, mode), gain, rule, Reply(rules=(*above, rule, *below))
        for place, old in enumerate(rules):
            if old.action in self.neighbourhood.tests:
                above, below = rules[:place], rules[place + 1 :]
                grown = self._grown(above, [old, *_parts(old)], below)
                for rule, gain in grown.items():
                    yield old, gain - grown[old], rule, reply.with_rule(place, rule)

    def cuts(self) -> Iterator[tuple[Reply, int]]:
        rules = self.reply.rules
        for place, old in enumerate(rules):
            effects = self.agreement.effects(rules[:place], [old, *_parts(old)], rules[place + 1 :])
            whole, *others = (effects @ (1, -1)).tolist()
            yield self.reply.with_rule(place), -whole
            for part, marks in zip(_parts(old), others, strict=True):
                yield self.reply.with_rule(place, part), marks - whole

    def shifts(self) -> Iterator[Reply]:
        for place, rule in enumerate(self.reply.rules):
            yield from (self.reply.with_rule(place, each) for each in self.neighbourhood.shifted(rule, 1))

    def _grown(self, above: Rules, seeds: list[SimpleRule], below: Rules) -> dict[SimpleRule, int]:
        """The seeds and the best few rules of each step, with their gains over having no rule there."""
        effects = self.agreement.effects(above, seeds, below)
        kept, seen, beam = dict(zip(seeds, (effects @ (1, -1)).tolist(), strict=True)), set(seeds), seeds
        for _ in range(STEPS if len(seeds) == 1 else STEPS // 2):
            trials = list(dict.fromkeys(each for rule in beam for each in self._extended(rule) if each not in seen))
            seen.update(trials)
            gained, lost = self.agreement.effects(above, trials, below).T
            places = np.argsort(lost - gained, kind="stable")[:3].tolist()
            leaders = [int(np.argmax(gained - caution * lost)) for caution in CAUTIONS if trials]
            least = max(kept.values()) / PLAINNESS if len(seeds) == 1 else 0  # or the shorter rule will do
            marks = {trials[place]: int(gained[place] - lost[place]) for place in places + leaders}
            kept |= {rule: own for rule, own in marks.items() if own > least}
            beam = [trials[place] for place in dict.fromkeys(leaders)]
        return kept

    def _extended(self, rule: SimpleRule) -> Iterator[SimpleRule]:
        yield from self.neighbourhood.with_one_more_test(rule)
        if rule.mode == DO and rule.tests and len(self.rivals[rule.action]) > 1:
            yield rule._replace(mode=ONLY)
        for word, low in self.preferences[rule.action] if rule.mode != NEVER and not rule.then else ():
            if not rule.prefer:
                yield rule._replace(prefer=word, low=low)
            elif word != rule.prefer and (lead := self.neighbourhood.lead(rule.action, rule.prefer, word)):
                yield rule._replace(then=word, then_low=low, lead=lead)
