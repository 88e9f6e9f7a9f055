"""The coach of `guide`, which proposes changes that make text rules play more like a strong strategy (the teacher).

Games then judge the proposals. Agreement with the teacher is scored in marks, by following the rules through logged
choices without playing. A set of a choice's moves is a bit mask over its rows, so that a test costs one `&`.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from montecard.analyses.best_reply import replies
from montecard.analyses.best_reply.decision_log import ACTION, FEATURES, MOVE, TEACHER_CHANCE, DecisionLog
from montecard.analyses.best_reply.replies import DO, NEVER, ONLY, FeatureTest, Neighbourhood, Reply, SimpleRule
from montecard.analyses.stats.intervals import Estimate
from montecard.sim.compiler.lazy import compiled_once
from montecard.sim.kernel.bits import count_bits, lowest_bit, without_lowest
from montecard.sim.kernel.marks import kernel
from montecard.strategies.text.vocabulary import actions_of, features_of

MODES = (DO, ONLY, NEVER)
IS_ONLY, IS_NEVER = MODES.index(ONLY), MODES.index(NEVER)
# A rule as a row of numbers. Its action and its tests are columns of the sets.
MODE, OWN, TEST_1, TEST_2, TEST_3, PREFER, PREFER_WEIGHT, THEN, THEN_WEIGHT, WIDTH = range(10)
# The first columns of the sets: all moves, and the base's. One for each action follows, and one for each test.
ALL, USUAL, FIRST_ACTION = range(3)
UNDECIDED = -1
FULL_MARKS = 1024  # marks are whole numbers, so that their sums are the same on any machine
UNLIKELY = 2**-8  # all moves that the teacher likes less than this are equally bad

STEPS = 4  # by which a rule grows
# What a lost mark counts while a rule grows. At 1 alone, a rule that starts badly would shrink until it never applied.
CAUTIONS = (1.0, 0.4)
PLAINNESS = 0.88  # a gain counts so much for each further thing to remember
VARIETY = 0.5  # and so much for each proposal of its theme that is ahead of it, or round that its theme has failed
MEMORY = 0.7  # later proposals earn less for their marks
PROPOSALS, SHIFTS, OPENING_STEPS = 15, 3, 3

Rules = tuple[SimpleRule, ...]


def _fill_sets(rows: np.ndarray, starts: np.ndarray, tests: np.ndarray, sets: np.ndarray) -> None:
    first_test = sets.shape[1] - len(tests)
    for choice in range(len(sets)):
        own, head = sets[choice], starts[choice]
        for place in range(1, starts[choice + 1] - head):
            row = rows[head + place]
            own[ALL] |= 1 << place
            own[USUAL] |= int(row[MOVE] == rows[head, MOVE]) << place
            own[FIRST_ACTION + int(row[ACTION])] |= 1 << place
            for test in range(len(tests)):
                value = row[int(tests[test, 0])]
                is_within = (value >= tests[test, 1]) & (value <= tests[test, 2])
                own[first_test + test] |= int(is_within != (tests[test, 3] > 0)) << place


@kernel
def _preferred(rule: np.ndarray, rows: np.ndarray, head: int, moves: int) -> int:
    best, top = 0, -np.inf
    while moves:
        row = head + lowest_bit(moves)
        score = rows[row, rule[PREFER]] * rule[PREFER_WEIGHT] + rows[row, rule[THEN]] * rule[THEN_WEIGHT]
        if score > top:
            best, top = 0, score
        if score == top:
            best |= 1 << row - head
        moves = without_lowest(moves)
    return best


@kernel
def _mark(marks: np.ndarray, head: int, moves: int, usual: int) -> int:
    """The mark of the base strategy's move if it is among `moves`, and otherwise the mean mark of `moves`."""
    if moves & usual:
        return marks[head]
    total, count = 0, count_bits(moves)
    while moves:
        total += marks[head + lowest_bit(moves)]
        moves = without_lowest(moves)
    return total // count


@kernel
def _apply(rule: np.ndarray, sets: np.ndarray, left: int) -> tuple[int, int]:
    """Applies one rule. Returns the moves that it picks among (0 if it does not decide), and the moves still left."""
    own = left & sets[rule[OWN]]
    met = own & sets[rule[TEST_1]] & sets[rule[TEST_2]] & sets[rule[TEST_3]]
    if met and rule[MODE] != IS_NEVER:
        return met, left
    struck = own if rule[MODE] == IS_ONLY else met
    return 0, left if struck == left else left & ~struck


@kernel
def _follow(
    rules: np.ndarray, sets: np.ndarray, rows: np.ndarray, marks: np.ndarray, head: int, left: int
) -> tuple[int, int]:
    """The mark of the move that some rules make, or UNDECIDED; and the moves that they leave."""
    for place in range(len(rules)):
        met, left = _apply(rules[place], sets, left)
        if met:
            met = _preferred(rules[place], rows, head, met) if rules[place, PREFER_WEIGHT] else met
            return _mark(marks, head, met, sets[USUAL]), left
    return UNDECIDED, left


@kernel
def _finish(rules: np.ndarray, sets: np.ndarray, rows: np.ndarray, marks: np.ndarray, head: int, left: int) -> int:
    mark, left = _follow(rules, sets, rows, marks, head, left)
    if mark != UNDECIDED:
        return mark
    return _mark(marks, head, left, sets[USUAL]) if sets[USUAL] else marks[head]


def _add_effects(
    rows: np.ndarray,
    starts: np.ndarray,
    marks: np.ndarray,
    all_sets: np.ndarray,
    above: np.ndarray,
    trials: np.ndarray,
    below: np.ndarray,
    effects: np.ndarray,
) -> None:
    for choice in range(len(all_sets)):
        sets, head = all_sets[choice], starts[choice]
        if not sets[trials[0, OWN]]:
            continue
        mark, left = _follow(above, sets, rows, marks, head, sets[ALL])
        if mark != UNDECIDED:
            continue
        without = _finish(below, sets, rows, marks, head, left)
        for place in range(len(trials)):
            met, after = _apply(trials[place], sets, left)
            if met:
                met = _preferred(trials[place], rows, head, met) if trials[place, PREFER_WEIGHT] else met
                change = _mark(marks, head, met, sets[USUAL]) - without
            else:
                change = _finish(below, sets, rows, marks, head, after) - without if after != left else 0
            effects[place, 0] += max(change, 0)
            effects[place, 1] += max(-change, 0)


class Agreement:
    """Scores rules, in marks, by how closely their moves agree with a teacher's.

    A move's mark is the teacher's chance of making it, which rewards making the teacher's favourite; or with `by_odds`
    the logarithm of that, which rewards avoiding what the teacher would never do.
    """

    def __init__(self, log: DecisionLog, tests: Iterable[FeatureTest], by_odds: bool) -> None:
        self._log, actions = log, actions_of(log.game)
        self._columns = {word: FEATURES + place for place, word in enumerate(features_of(log.game))}
        self._sets_of = {each: FIRST_ACTION + place for place, each in enumerate([*actions, *sorted(set(tests))])}
        teacher_chance = log.rows[:, TEACHER_CHANCE]
        if by_odds:
            teacher_chance = 1 - np.log2(np.maximum(teacher_chance, UNLIKELY)) / np.log2(UNLIKELY)
        self._marks = np.rint(FULL_MARKS * teacher_chance).astype(np.int64)
        ranges = [self._range(each) for each in self._sets_of if isinstance(each, FeatureTest)]
        self._sets = np.zeros((len(log.starts) - 1, FIRST_ACTION + len(self._sets_of)), np.int64)
        compiled_once(_fill_sets)(log.rows, log.starts, np.array(ranges, float).reshape(-1, 4), self._sets)

    def _range(self, test: FeatureTest) -> list[float]:
        """A test's column, its two ends, and whether values must lie outside them."""
        low, high = -np.inf if test.sign == "<=" else test.value, np.inf if test.sign == ">=" else test.value
        return [self._columns[test.feature], low, high, test.sign == "!="]

    def _row(self, rule: SimpleRule) -> list[int]:
        row = [MODES.index(rule.mode), self._sets_of[rule.action], *[ALL] * replies.MOST_TESTS, 0, 0, 0, 0]
        row[TEST_1 : TEST_1 + len(rule.tests)] = map(self._sets_of.__getitem__, rule.tests)
        for place, (word, weight) in zip((PREFER, THEN), rule.weights if rule.prefer else (), strict=False):
            row[place : place + 2] = self._columns[word], weight
        return row

    def effects(
        self, above: Sequence[SimpleRule], trials: Sequence[SimpleRule], below: Sequence[SimpleRule]
    ) -> np.ndarray:
        """The marks that each rule of `trials`, all for one action, gains and loses between `above` and `below`."""
        effects, log = np.zeros((len(trials), 2), np.int64), self._log
        if trials:
            tables = [np.array([*map(self._row, each)], np.int64).reshape(-1, WIDTH) for each in (above, trials, below)]
            compiled_once(_add_effects)(log.rows, log.starts, self._marks, self._sets, *tables, effects)
        return effects


class _Proposal(NamedTuple):
    """A changed reply, and the rule that is new in it."""

    promise: float  # its marks a game, less what is taken off for its length and its theme's failures
    reply: Reply
    theme: Hashable
    rule: SimpleRule


class _Report(NamedTuple):
    """The gain that games measured for a proposal, with the promise that it had."""

    round: int
    promise: float
    gain: Estimate


class Coach:
    """Proposes replies, and predicts each one's gain from what the marks of earlier proposals were worth in games."""

    def __init__(self) -> None:
        self._failures, self._refuted, self._round = Counter[Hashable](), set[SimpleRule](), 0
        self._proposed, self._reports = list[_Proposal](), list[_Report]()

    @property
    def _by_odds(self) -> bool:
        return self._round % 2 == 1

    def _rate(self, memory: float) -> float:
        """The gain per mark of this round's kind, by least squares. Weights decay by `memory` in each round."""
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
        """Learns from the measured gains of the last proposals. A rule that clearly lost is not proposed again."""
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
        """The reply without each rule, or each part of a rule, in turn, with the gain predicted for that cut."""
        rate = self._rate(1.0) / log.games
        return {changed: rate * marks for changed, marks in _Grower(log, reply, self._by_odds).cuts()}


def _parts(rule: SimpleRule) -> list[SimpleRule]:
    """The variants of a rule that each lack one of its parts."""
    return [each.rules[0] for each in replies.simpler(Reply(rules=(rule,))) if each.rules]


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
        """Beam search from `seeds`: returns them and each step's best rules, with their gains over no rule."""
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
