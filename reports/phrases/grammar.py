"""Joins phrases into sentences, and inflects them as each language needs.

English phrases mark their forms: `card|cards` agrees with an amount, and `has/have` with "you". A Japanese translation
may ask for a form of a value that it is given: `{order:negative}`, `{condition:te}` or `{condition:attributive}`.
"""

import re
from collections.abc import Callable, Sequence

from montecard.sim.language import language, tr_in

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DETERMINER = re.compile(r"(the|an?|your|their|its|each|how|what|whether|where|who|whose)\b|[A-Z“]")
_AFTER_HEAD = re.compile(r" (?:in|on|of|to|for|at|that|after|before|behind|from|with|by|since|is|still|where)\b")
_PLURAL = re.compile(r"(?<![su'i])s\b|\bmice\b")

# By the last syllable of a Japanese verb: how its negative and its te form end. The first that fits counts.
_ENDINGS = {
    "する": ("しない", "して"),
    **{f"{kana}る": (f"{kana}ない", f"{kana}て") for kana in "いきえけげせてねべめれ"},
    "う": ("わない", "って"),
    "く": ("かない", "いて"),
    "す": ("さない", "して"),
    "つ": ("たない", "って"),
    "ぶ": ("ばない", "んで"),
    "む": ("まない", "んで"),
    "る": ("らない", "って"),
    "い": ("くない", "くて"),
    "た": ("ていない", "ていて"),
}


def _conjugated(words: str, form: int, of_a_noun: str) -> str:
    ending = next((each for each in _ENDINGS if words.endswith(each)), "")
    return words.removesuffix(ending) + (_ENDINGS[ending][form] if ending else of_a_noun)


_FORMS: dict[str, Callable[[str], str]] = {
    "": str,
    "negative": lambda words: _conjugated(words, 0, "はしない"),
    "te": lambda words: _conjugated(words, 1, "で"),
    "attributive": lambda words: words if words.endswith(tuple(_ENDINGS)) else f"{words}の",
}


class _Inflected(str):
    """Words whose format specification names a grammatical form."""

    __slots__ = ()

    def __format__(self, form: str) -> str:
        return _FORMS[form](self[:])


def phrase(message: str, /, **parts: object) -> str:
    """A part of a sentence in the present language, made of other parts, which its translation may inflect."""
    return tr_in("phrase", message, **{name: _Inflected(part) for name, part in parts.items()})


def all_of(clauses: Sequence[str]) -> str:
    """Clauses that all hold, as in "A, B and C"."""
    *others, words = clauses
    if others:
        words = phrase("{first} and {second}", first=others.pop(), second=words)
    for clause in reversed(others):
        words = phrase("{first}, {rest}", first=clause, rest=words)
    return words


def any_of(clauses: Sequence[str]) -> str:
    """Clauses of which one holds, as in "A or B or C"."""
    *others, words = clauses
    for clause in reversed(others):
        words = phrase("{first} or {second}", first=clause, second=words)
    return words


def spelled(number: float) -> str:
    """A count as a sentence has it: in English, a word up to twelve."""
    return _NUMBERS[int(number) - 1] if language() == "en" and number in range(1, 13) else in_digits(number)


def in_digits(number: float) -> str:
    """A number in digits, with as many as it has, up to six."""
    return f"{number + 0.0:,.0f}" if abs(number) >= 1e5 else f"{number + 0.0:,.6f}".rstrip("0").rstrip(".")


def agreeing(words: str, is_one: bool = False, is_you: bool = False) -> str:
    """English words with one of each pair of forms chosen."""
    words = re.sub(r"\b([a-z]+)\|([a-z]+)\b", r"\1" if is_one else r"\2", words)
    return re.sub(r"\b([a-z]+)/([a-z]+)\b", r"\2" if is_you else r"\1", words)


def quantity(name: str, is_share: bool = False) -> str:
    """A name as a singular subject, as in "the declared number" or "the number of cards in the pile"."""
    is_plural = not re.match(r"(how|what|whether|where)\b", name) and _PLURAL.search(_AFTER_HEAD.split(name)[0])
    if is_plural and language() == "en":
        return f"the {'share' if is_share else 'number'} of {name.removeprefix('the ')}"
    return definite(name)


def definite(name: str) -> str:
    """A name with "the", unless it has such a word already or is a proper name."""
    return name if _DETERMINER.match(name) else phrase("the {thing}", thing=name)


def negated(clause: str) -> str:
    """The opposite of a clause in a user's words."""
    plain, verbs = re.subn(r"\b(is|are|was|were)\b", r"\1 not", clause)
    is_simple = (
        verbs == 1 and language() == "en" and not re.search(r"\b(not|no|and|or|that|who|an?y?|some\w*)\b", clause)
    )
    return plain if is_simple else phrase("it is not so that {clause}", clause=clause)


def capital(words: str) -> str:
    """Capitalizes the first letter, unless the first word looks like a code name."""
    return words if re.match(r"[^ ]*[_(.=]", words) else words[:1].upper() + words[1:]
