"""A coach: it proposes the few changes that would make a reply play most like a teacher. Games then judge them."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from montecard.analyses.best_reply.agreement import Agreement
from montecard.analyses.best_reply.lessons import Lesson
from montecard.analyses.best_reply.replies import Repertoire, Reply, simpler
from montecard.analyses.best_reply.simple_rules import DO, NEVER, ONLY, SimpleRule
from montecard.strategies.text.vocabulary import features_of

STEPS = 4  # by which a rule grows
# What a lost mark counts while a rule grows. At 1 alone, a rule that starts badly would shrink until it never applied.
CAUTIONS = (1.0, 0.4)
PLAINNESS = 0.88  # a gain counts so much for each further thing to remember
VARIETY = 0.5  # and so much for each proposal of its theme that is ahead of it, or round that its theme has failed
PROPOSALS, SHIFTS = 15, 3

Rules = tuple[SimpleRule, ...]


class Coach:
    def __init__(self) -> None:
        self._failures, self._refuted, self._rounds = Counter[Hashable](), set[SimpleRule](), 0
        self._themes: dict[Reply, tuple[Hashable, SimpleRule]] = {}

    def proposals(self, reply: Reply, lesson: Lesson) -> list[Reply]:
        """The best first. The last few move a number, since the teacher's best is not always the pupil's."""
        self._rounds += 1
        grower = _Grower(lesson, reply, by_odds=self._rounds % 2 == 1)
        found: dict[Hashable, dict[int, tuple[float, Reply, SimpleRule]]] = {}
        for theme, gain, rule, changed in grower.changes():
            worth = gain * PLAINNESS ** (changed.size - reply.size) * VARIETY ** self._failures[theme]
            alike = found.setdefault(theme, {})  # those with one gain make the same moves
            if gain > 0 and rule not in self._refuted and worth > alike.get(gain, (0,))[0]:
                alike[gain] = worth, changed, rule
        ranked = [
            (worth * VARIETY**place, changed, theme, rule)
            for theme, alike in found.items()
            for place, (worth, changed, rule) in enumerate(sorted(alike.values(), key=lambda each: -each[0]))
        ]
        ranked.sort(key=lambda each: -each[0])
        self._themes = {changed: (theme, rule) for _, changed, theme, rule in ranked[:PROPOSALS]}
        shifts = list(grower.shifts())
        picks = np.random.default_rng(self._rounds).permutation(len(shifts))[:SHIFTS]
        return list(dict.fromkeys([*self._themes, *(shifts[pick] for pick in picks)]))

    def hear(self, gains: Mapping[Reply, float], losers: Collection[Reply]) -> None:
        """What the games made of its last proposals. It does not propose the rules of the clear losers again."""
        self._refuted |= {rule for changed, (_, rule) in self._themes.items() if changed in losers}
        for theme in {theme for theme, _ in self._themes.values()}:
            own = [gains.get(changed, 0) for changed, (its, _) in self._themes.items() if its == theme]
            self._failures[theme] = self._failures[theme] + 1 if max(own) <= 0 else max(self._failures[theme] - 1, 0)


class _Grower:
    """Grows rules a part at a time, by their agreement with the teacher in one lesson."""

    def __init__(self, lesson: Lesson, reply: Reply, by_odds: bool) -> None:
        self.reply, self.rivals = reply, lesson.rivals
        self.repertoire, features = Repertoire(lesson.game, lesson.survey(), {}), features_of(lesson.game)
        self.preferences = {
            action: [each for each in own if not features[each[0]].labels]
            for action, own in self.repertoire.preferences.items()
        }
        tests = [test for own in self.repertoire.tests.values() for test in own]
        self.agreement = Agreement(lesson, [*tests, *(test for rule in reply.rules for test in rule.tests)], by_odds)

    def changes(self) -> Iterator[tuple[Hashable, int, SimpleRule, Reply]]:
        """Each with its theme, its gain in marks, the rule that is new in it, and the reply that it makes."""
        rules = self.reply.rules
        for action in self.repertoire.tests:
            is_contested = any(rule.action in self.rivals[action] for rule in rules)
            for above, below in [((), rules), *[(rules, ())] * is_contested]:
                for mode in (DO, NEVER):
                    for rule, gain in self._grown(above, [SimpleRule(action, mode)], below).items():
                        yield (action, mode), gain, rule, Reply(rules=(*above, rule, *below))
        for place, old in enumerate(rules):
            if old.action in self.repertoire.tests:
                above, below = rules[:place], rules[place + 1 :]
                parts = [each.rules[0] for each in simpler(Reply(rules=(old,))) if each.rules]
                grown = self._grown(above, [old, *parts], below)
                for rule, gain in grown.items():
                    yield old, gain - grown[old], rule, self.reply.with_rule(place, rule)

    def shifts(self) -> Iterator[Reply]:
        for place, rule in enumerate(self.reply.rules):
            yield from (self.reply.with_rule(place, each) for each in self.repertoire.shifted(rule, 1))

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
            kept |= {trials[place]: int(gained[place] - lost[place]) for place in places + leaders}
            beam = [trials[place] for place in dict.fromkeys(leaders)]
        return kept

    def _extended(self, rule: SimpleRule) -> Iterator[SimpleRule]:
        yield from self.repertoire.with_one_more_test(rule)
        if rule.mode == DO and rule.tests and len(self.rivals[rule.action]) > 1:
            yield replace(rule, mode=ONLY)
        for word, low in self.preferences[rule.action] if rule.mode != NEVER and not rule.then else ():
            if not rule.prefer:
                yield replace(rule, prefer=word, low=low)
            elif word != rule.prefer and (lead := self.repertoire.lead(rule.action, rule.prefer, word)):
                yield replace(rule, then=word, then_low=low, lead=lead)
