"""Puts the conditions and the arithmetic of text rules, and of events, into words.

A phrase in `names.toml` is for one test (`truth >= 2`), and so for any that means the same within the word's `bounds`.
Or it is for any test of a word, and has one of these for the amount:

    {amount}   a number or a label; a count, if the phrase has a word such as `card|cards`
    {share}    a percentage
    {rank}     an ordinal
    {place}    an ordinal, for a word that counts from 0
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from montecard.analyses.results.shared import GameNaming
from montecard.reports.phrases import comparisons, lexicon
from montecard.reports.phrases.comparisons import BETWEEN, CONDITIONS, HOLE, as_tests, settled, values_passing
from montecard.reports.phrases.grammar import agreeing, all_of, any_of, in_digits, negated, phrase, quantity, spelled
from montecard.reports.phrases.lexicon import entries, entry, filled_in, label_name, name_of
from montecard.sim.errors import InputError
from montecard.sim.language import ordinal, tr
from montecard.strategies.text.expressions import Node, parse_expression
from montecard.strategies.text.seats import ME
from montecard.strategies.text.vocabulary import word_for

LETTERS = "NMKLPQ"  # that stand for placeholders
_AMOUNT = re.compile(r"\{(amount|share|rank|place)\}")
_OVER_SEATS = {"max": True, "any": True, "min": False, "all": False}  # whether it takes the highest


def _bounded(sign: str, words: list[str], style: str) -> str:
    """An amount with its comparison, such as "at least three". `style` is count, ordinal, is, or anything else."""
    amount = words[0]
    if sign == BETWEEN:
        return phrase("between {low} and {high}", low=amount, high=words[1])
    if style == "ordinal" and sign in ("<", "<=", ">", ">="):
        return {
            "<": phrase("earlier than {nth}", nth=amount),
            "<=": phrase("{nth} or earlier", nth=amount),
            ">": phrase("later than {nth}", nth=amount),
            ">=": phrase("{nth} or later", nth=amount),
        }[sign]
    if style == "count" and sign in ("<", "==", "!="):
        return {
            "<": phrase("fewer than {amount}", amount=amount),
            "==": phrase("exactly {amount}", amount=amount),
            "!=": phrase("more or fewer than {amount}", amount=amount),
        }[sign]
    return {
        "<": phrase("less than {amount}", amount=amount),
        "<=": phrase("at most {amount}", amount=amount),
        ">": phrase("more than {amount}", amount=amount),
        ">=": phrase("at least {amount}", amount=amount),
        "!=": phrase("not {amount}", amount=amount)
        if style == "is"
        else phrase("anything but {amount}", amount=amount),
    }.get(sign) or any_of(words)


@dataclass(frozen=True)
class Subject:
    """What a test is about: a word, the table that has its phrases and, for a fact, whom it is about."""

    table: str
    keys: tuple[str, ...]  # the word, after any narrower key
    who: str = ""
    is_you: bool = False


@dataclass(frozen=True)
class Speaker:
    """Says settled trees in a game's words: those of its text rules or, with an `event`, that event's fields."""

    data: GameNaming
    event: str = ""
    letters: dict[str, str] = field(default_factory=dict)  # by placeholder

    def condition(self, node: Node, is_nested: bool = False) -> str:
        """A condition from `as_tests`, as a clause."""
        if node.kind in ("and", "or"):
            clauses = [self.condition(part, True) for part in node.parts]
            if node.kind == "or":
                return phrase("either {clauses}", clauses=any_of(clauses)) if is_nested else any_of(clauses)
            return phrase("both {clauses}", clauses=all_of(clauses)) if is_nested else all_of(clauses)
        if node.kind == "number":
            return phrase("anything happens") if node.value else phrase("the impossible happens")
        if node.kind == "call":
            return phrase("a chance of {share} comes up", share=self.share(node.parts[0]))
        return self._same_seats(node) or self._from_table(node) or self._described(node) or self._compared(node)

    def share(self, node: Node) -> str:
        """A probability as a percentage."""
        if node.kind == "arithmetic" and node.value == ("/",) and node.parts[1] == Node("number", 100.0):
            return f"{self.noun(node.parts[0])}%"
        return f"{in_digits(float(f'{100 * node.value:.3g}'))}%" if node.kind == "number" else self.noun(node)

    def noun(self, node: Node, is_nested: bool = False) -> str:
        """A number as the subject or the object of a clause."""
        if node.kind == "number":
            return in_digits(node.value)
        if node.kind == "hole":
            return self.letters.setdefault(node.value, LETTERS[len(self.letters) % len(LETTERS)])
        if node.kind == "quote":
            return label_name(self.data, node.value)
        if node.kind in CONDITIONS or node[:2] == ("call", "chance") or self.is_yes_or_no(node):
            return phrase("(1 if {condition}, or else 0)", condition=self.condition(as_tests(node)))
        if node.kind == "word":
            return self._word(node.value)
        if self._over_seats(node):
            seats, _, fact = node.parts[0].value.partition(".")
            told = {"fact": name_of(self.data, "fact", fact), "seats": self.seats(seats)}
            if _OVER_SEATS[node.value]:
                return phrase("the highest {fact} among {seats}", **told)
            return phrase("the lowest {fact} among {seats}", **told)
        return worked_out(node, [self.noun(part, True) for part in node.parts], is_nested)

    def name(self, node: Node) -> str:
        """A number's name for an axis or a heading, with no article. That of a yes or no is the clause for yes."""
        kind = "event_field" if self.event else "feature"
        subject = self._plain_subject(node.value) if node.kind == "word" else None
        if subject and not subject.who and (words := entry(self.data, kind, *subject.keys)):
            return words
        if node.kind in CONDITIONS or self.is_yes_or_no(node):
            return self.condition(as_tests(node))
        return name_of(self.data, kind, *subject.keys) if subject and not subject.who else self.noun(node)

    def seats(self, word: str) -> str:
        """Whom a word for seats means, such as "the leader" or "your opponents"."""
        if word.startswith(HOLE):
            return phrase("the chosen player")
        return entry(self.data, "several", word) or name_of(self.data, "who", word)

    def is_seat(self, node: Node) -> bool:
        """Whether a node is a word for seats."""
        if node.kind != "word" or self.event or self._has("feature", node.value):
            return False
        return self._has("who", node.value) or self._has("several", node.value)

    def key_for(self, test: Node, table: Mapping[str, Any], start: str = "") -> str:
        """The key of a table that names this very test, or one that means the same. Keys may have a `start`."""
        subject = self._subject(test) if test.kind == "test" else None
        for word in subject.keys if subject else ():
            own = {key: key.split()[-2:] for key in table if key.startswith(f"{start}{word} ")}
            amounts, bounds = test.parts[1:], self._bounds(cast(Subject, subject))
            for key, (sign, value) in own.items():
                if not all(each.kind == "number" for each in amounts):
                    is_same = sign == test.value and word_for(str(amounts[0].value)) == value
                elif not re.fullmatch(r"-?\d+", value):
                    is_same = False
                elif bounds:
                    passing = values_passing(test.value, [each.value for each in amounts], *bounds)
                    is_same = passing == values_passing(sign, [int(value)], *bounds)
                else:
                    is_same = (sign, int(value)) == (test.value, amounts[0].value)
                if is_same:
                    return key
        return ""

    def growing(self, test: Node) -> str:
        """What has happened once a count that only grows passes this test: "the pile holds three cards". Or empty."""
        if test.kind != "test" or test.value != ">=" or test.parts[0].kind != "word":
            return ""
        (_, word, _), amount = test.parts
        if amount.kind not in ("number", "hole") or amount.value == 0 or not (words := entry(self.data, "once", word)):
            return ""
        reached = phrase("{amount}", amount=spelled(amount.value) if amount.kind == "number" else self.noun(amount))
        return filled_in(agreeing(words, amount.value == 1), amount=reached)

    def _has(self, kind: str, word: str) -> bool:
        return word in entries(self.data, kind) or lexicon.description(self.data, kind, word) is not None

    def _over_seats(self, node: Node) -> bool:
        first, *others = node.parts or [node]
        is_fact = first.kind == "word" and "." in first.value
        return node.kind == "call" and node.value in _OVER_SEATS and is_fact and not others

    def _word(self, word: str) -> str:
        subject = self._plain_subject(word)
        if subject.table != "fact_condition":
            return quantity(name_of(self.data, "event_field" if self.event else "feature", *subject.keys))
        fact = name_of(self.data, "fact", *subject.keys)
        return (
            phrase("your {fact}", fact=fact) if subject.is_you else phrase("{who}'s {fact}", who=subject.who, fact=fact)
        )

    def _plain_subject(self, word: str) -> Subject:
        if self.event:
            return Subject("event_condition", (f"{self.event}.{word}", word))
        if "." not in word and (self._has("feature", word) or not self._has("fact", word)):
            return Subject("condition", (word,))
        who, _, fact = word.rpartition(".")
        return Subject("fact_condition", (fact,), self.seats(who or ME), who in ("", ME))

    def _subject(self, test: Node) -> Subject | None:
        """None for a subject that is worked out. The highest of several is above a bound if any of them is."""
        node = test.parts[0]
        if node.kind == "word":
            return self._plain_subject(node.value)
        if not self._over_seats(node):
            return None
        subject = self._plain_subject(node.parts[0].value)
        is_high = test.value in (">", ">=")
        if self._bounds(subject) == (0, 1) and all(each.kind == "number" for each in test.parts[1:]):
            is_high = 1 in values_passing(test.value, [each.value for each in test.parts[1:]], 0, 1)
        elif test.value not in (">", ">=", "<", "<="):
            return None
        if is_high == _OVER_SEATS[node.value]:
            return Subject(subject.table, subject.keys, phrase("one of {seats}", seats=subject.who))
        return Subject(subject.table, subject.keys, phrase("each of {seats}", seats=subject.who))

    def _clause(self, subject: Subject) -> str:
        """What a user's game says that a yes-or-no word means."""
        kind = {"condition": "feature", "event_condition": "event_field"}.get(subject.table, "fact")
        found = (lexicon.description(self.data, kind, key) for key in subject.keys)
        return lexicon.clause_in(next(filter(None, found), ""))

    def _is_objective(self, subject: Subject) -> bool:
        return subject.table == "condition" and subject.keys[0] in entries(self.data, "label").keys() - entries(
            self.data, "feature"
        )

    def _bounds(self, subject: Subject) -> tuple[int, int] | None:
        """The least and the most that a word can be, if it is a whole number and these are known."""
        table, bounds = entries(self.data, subject.table), entries(self.data, "bounds")
        if subject.table != "fact_condition" and (known := next(filter(None, map(bounds.get, subject.keys)), None)):
            return known[0], known[1]
        has_both = any(f"{key} == 0" in table and f"{key} == 1" in table for key in subject.keys)
        is_named_so = subject.keys[-1].startswith("is_")
        return (0, 1) if has_both or is_named_so or self._is_objective(subject) or self._clause(subject) else None

    def is_yes_or_no(self, node: Node) -> bool:
        """Whether a node is a word that is 1 or 0."""
        word = node.parts[0] if self._over_seats(node) else node
        return word.kind == "word" and self._bounds(self._plain_subject(word.value)) == (0, 1)

    def _answer(self, test: Node) -> bool | None:
        """Whether a test of a yes-or-no word asks for yes or for no. None for any other test."""
        if not self.is_yes_or_no(test.parts[0]) or any(each.kind != "number" for each in test.parts[1:]):
            return None
        passing = values_passing(test.value, [each.value for each in test.parts[1:]], 0, 1)
        return 1 in passing if len(passing) == 1 else None

    def _same_seats(self, test: Node) -> str:
        """Words for `owner == leader`, and for `owner.is_leader`, which means the same."""
        subject, is_same = self._subject(test), self._answer(test)
        if subject and subject.who and self.is_seat(Node("word", word := subject.keys[0].removeprefix("is_"))):
            who, is_you = subject.who, subject.is_you
        elif test.value in ("==", "!=") and all(map(self.is_seat, test.parts)):
            first, word = sorted((part.value for part in test.parts), key=lambda each: each != ME)
            who, is_you, is_same = self._one_of(first), first == ME, test.value == "=="
        else:
            return ""
        if is_same is None:
            return ""
        told = {"who": who, "other": self._one_of(word)}
        said = phrase("{who} is/are {other}", **told) if is_same else phrase("{who} is/are not {other}", **told)
        return agreeing(said, is_you=is_you)

    def _one_of(self, word: str) -> str:
        is_several = word in entries(self.data, "several")
        return phrase("one of {seats}", seats=self.seats(word)) if is_several else self.seats(word)

    def _is_amount(self, node: Node) -> bool:
        """Whether a node can stand in a phrase as it is: a number, a placeholder, a label or a parameter."""
        if node.kind != "word":
            return node.kind in ("number", "hole", "quote")
        subject = self._plain_subject(node.value)
        kind = "event_field" if self.event else "feature"
        is_known = any(self._has(kind, key) for key in subject.keys) or self._bounds(subject)
        return not (is_known or subject.who)

    def _amount(self, node: Node, slot: str, is_count: bool) -> str:
        if node.kind == "word":
            return label_name(self.data, node.value)
        if slot == "share":
            return self.share(node)
        if node.kind != "number":
            return self.noun(node)
        if slot in ("rank", "place"):
            return ordinal(int(node.value) + (slot == "place"))
        return spelled(node.value) if is_count else in_digits(node.value)

    def _from_table(self, test: Node) -> str:
        """The game's own phrase for a test, if it has one."""
        if not (subject := self._subject(test)):
            return ""
        table, amounts, sign = entries(self.data, subject.table), test.parts[1:], test.value
        if key := self.key_for(test, table):
            return filled_in(agreeing(tr(table[key]), is_you=subject.is_you), who=subject.who)
        english = next((table[key] for key in subject.keys if key in table), "")
        if not (found := _AMOUNT.search(english)) or not all(map(self._is_amount, amounts)):
            return ""
        slot, is_count, last = found[1], "|" in english, amounts[-1]
        is_ordinal = slot in ("rank", "place")
        if is_ordinal and not all(
            each.kind == "number" and each.value in range(slot == "rank", 99) for each in amounts
        ):
            return ""
        style = "ordinal" if is_ordinal else "count" if is_count else "is" if " is {" in english else ""
        if is_count and last == comparisons.ZERO and (self._bounds(subject) or (0,))[0] >= 0 and sign in (">", "!="):
            sign, amounts, last = ">=", (comparisons.ONE,), comparisons.ONE
        amount = _bounded(sign, [self._amount(each, slot, is_count) for each in amounts], style)
        if is_count and last == comparisons.ZERO and sign in ("==", "<=" * ((self._bounds(subject) or (0,))[0] >= 0)):
            amount = phrase("no")
        words = agreeing(tr(english), last == comparisons.ONE and sign != BETWEEN, subject.is_you)
        return filled_in(words, who=subject.who, **{slot: amount})

    def _described(self, test: Node) -> str:
        """Words for a test of a yes-or-no word that has no phrase."""
        subject, is_yes = self._subject(test), self._answer(test)
        if subject is None or is_yes is None:
            return ""
        if self._is_objective(subject) and (words := entry(self.data, "condition", f"* == {int(is_yes)}")):
            return filled_in(words, label=label_name(self.data, subject.keys[0]))
        clause = self._clause(subject) or phrase(
            "it is {kind}", kind=lexicon.spaced(subject.keys[-1].removeprefix("is_"))
        )
        clause = clause if is_yes else negated(clause)
        return phrase("for {who}, {clause}", who=subject.who, clause=clause) if subject.who else clause

    def _compared(self, test: Node) -> str:
        subject, *amounts = test.parts
        words = [self._amount(each, "", False) if self._is_amount(each) else self.noun(each) for each in amounts]
        return phrase("{subject} is {amount}", subject=self.noun(subject), amount=_bounded(test.value, words, "is"))


def worked_out(node: Node, parts: list[str], is_nested: bool) -> str:
    """Words for arithmetic or a function, given those for its parts. Arithmetic that `is_nested` gets brackets."""
    words = parts[0]
    if node.kind == "minus":
        return phrase("the negative of {number}", number=words)
    if node[:2] == ("call", "abs"):
        return phrase("the absolute value of {number}", number=words)
    if node.kind == "call":
        numbers = tr("{others} and {last}", others=tr(", ").join(parts[:-1]), last=parts[-1]) if parts[1:] else words
        is_highest = node.value == "max"
        return (
            phrase("the largest of {numbers}", numbers=numbers)
            if is_highest
            else phrase("the smallest of {numbers}", numbers=numbers)
        )
    for sign, other in zip(node.value, parts[1:], strict=True):
        words = {
            "+": phrase("{first} plus {second}", first=words, second=other),
            "-": phrase("{first} minus {second}", first=words, second=other),
            "*": phrase("{first} times {second}", first=words, second=other),
            "/": phrase("{first} divided by {second}", first=words, second=other),
        }[sign]
    return phrase("({sum})", sum=words) if is_nested else words


def condition_name(data: GameNaming, text: str, event: str | None = None) -> str:
    """A condition as a clause, such as "the pile holds at least three cards". Text that is none stays as it is.

    It is one of a text rule or, with an `event`, about that event's fields. A result of `events` knows its own event.
    """
    speaker = Speaker(data, str(data.get("event", "")) if event is None else event)
    try:
        return speaker.condition(as_tests(settled(parse_expression(comparisons.with_holes(text)), {})))
    except InputError:
        return text


def amount_name(data: GameNaming, text: str, event: str | None = None) -> str:
    """What a feature, a field or any arithmetic over them is called, without an article. A condition is a clause."""
    speaker = Speaker(data, str(data.get("event", "")) if event is None else event)
    try:
        node = settled(parse_expression(comparisons.with_holes(text)), {})
    except InputError:
        return text
    return speaker.name(node)
