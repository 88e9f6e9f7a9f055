"""How well rules agree with a teacher: they are followed through logged choices, and no game is played.

A set of a choice's moves is a whole number, with a bit for each of its rows, so that a test costs one `&`.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from montecard.analyses.best_reply.decision_log import ACTION, FEATURES, MOVE, TEACHER_CHANCE, DecisionLog
from montecard.analyses.best_reply.simple_rules import DO, MOST_TESTS, NEVER, ONLY, FeatureTest, SimpleRule
from montecard.analyses.stats.blocks import compiled_once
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
    """The mark of the base's move if it is among these, and otherwise the mean mark of these."""
    if moves & usual:
        return marks[head]
    total, count = 0, count_bits(moves)
    while moves:
        total += marks[head + lowest_bit(moves)]
        moves = without_lowest(moves)
    return total // count


@kernel
def _apply(rule: np.ndarray, sets: np.ndarray, left: int) -> tuple[int, int]:
    """The moves among which a rule decides, if it does; and those that are left after it."""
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
    """Marks rules by how like a teacher's their moves are.

    A move's mark is the teacher's chance of making it, which rewards making the teacher's favourite; or with `by_odds`
    the logarithm of that, which rewards avoiding what the teacher would never do.
    """

    def __init__(self, log: DecisionLog, tests: Iterable[FeatureTest], by_odds: bool) -> None:
        self._log, actions = log, actions_of(log.game)
        self._columns = {word: FEATURES + place for place, word in enumerate(features_of(log.game))}
        self._sets_of = {each: FIRST_ACTION + place for place, each in enumerate([*actions, *sorted(set(tests))])}
        teacher_chance = log.rows[:, TEACHER_CHANCE]
        teacher_chance = (
            1 - np.log2(np.maximum(teacher_chance, UNLIKELY)) / np.log2(UNLIKELY) if by_odds else teacher_chance
        )
        self._marks = np.rint(FULL_MARKS * teacher_chance).astype(np.int64)
        ranges = [self._range(each) for each in self._sets_of if isinstance(each, FeatureTest)]
        self._sets = np.zeros((len(log.starts) - 1, FIRST_ACTION + len(self._sets_of)), np.int64)
        compiled_once(_fill_sets)(log.rows, log.starts, np.array(ranges, float).reshape(-1, 4), self._sets)

    def _range(self, test: FeatureTest) -> list[float]:
        """A test's column, its two ends, and whether values must lie outside them."""
        low, high = -np.inf if test.sign == "<=" else test.value, np.inf if test.sign == ">=" else test.value
        return [self._columns[test.feature], low, high, test.sign == "!="]

    def _row(self, rule: SimpleRule) -> list[int]:
        row = [MODES.index(rule.mode), self._sets_of[rule.action], *[ALL] * MOST_TESTS, 0, 0, 0, 0]
        row[TEST_1 : TEST_1 + len(rule.tests)] = map(self._sets_of.__getitem__, rule.tests)
        for place, (word, weight) in zip((PREFER, THEN), rule.weights if rule.prefer else (), strict=False):
            row[place : place + 2] = self._columns[word], weight
        return row

    def effects(
        self, above: Sequence[SimpleRule], trials: Sequence[SimpleRule], below: Sequence[SimpleRule]
    ) -> np.ndarray:
        """The marks that each of some rules for one action gains and loses, when it is put between others."""
        effects, log = np.zeros((len(trials), 2), np.int64), self._log
        if trials:
            tables = [np.array([*map(self._row, each)], np.int64).reshape(-1, WIDTH) for each in (above, trials, below)]
            compiled_once(_add_effects)(log.rows, log.starts, self._marks, self._sets, *tables, effects)
        return effects
