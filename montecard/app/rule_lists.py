"""A text rule as lists to choose from. The text is all that is kept: the lists are drawn from it, and edit it.

The text is cut into tests and wishes, and put together again without loss. A piece that no list can say stays as text.
What a rule means, and what is wrong with it, is left to `strategies.text`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from montecard.app import labels
from montecard.reports.phrases.conditions import Speaker
from montecard.reports.phrases.lexicon import label_name, name_of
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseFeature
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.seats import ME, facts_of, seats_of
from montecard.strategies.text.tokens import NARROW, tidy
from montecard.strategies.text.vocabulary import actions_of, features_of, labels_of, word_for

CHANCE, OTHER = "chance", "*"  # the latter follows a sign that compares with another feature
OUTWEIGHS = 100  # a wish's weight over the next one's
_HOW = {"": msg("whenever"), "only": msg("only when"), "never": msg("never when")}
_SIGNS = {
    ">=": msg("is at least"), "<=": msg("is at most"), "==": msg("is exactly"), "!=": msg("is not"),
    ">": msg("is more than"), "<": msg("is less than"),
}  # fmt: skip
_RULE = re.compile(r"(never )?(\w+)( only(?= when))?(?: when (.+?))?(?: prefer (.+))?")
_NUMBER = r"-?[\d.]+(?:%|/\d+)?"
_TEST = re.compile(rf"(not )?(\w+\(\w+\.\w+\)|[\w.]+)(?: ?([<>]=?|==?|!=) ?({_NUMBER}|\w+))?")
_WISH = re.compile(r"(?:([\d.]+) ?\* ?)?(\w+)")


@dataclass(frozen=True)
class Slot:
    """A list, or with no `choices` a box to type in. `groups` has the heading that begins at some of the choices."""

    part: str
    label: str
    value: str
    choices: Mapping[str, str] = field(default_factory=dict)
    groups: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Piece:
    """A test after its `joint`, "and" or "or"; or a wish after its "+" or "-"."""

    joint: str
    text: str


def _cut(text: str, joints: str, first: str) -> list[Piece]:
    """Text cut at those joints that are outside brackets and quotes."""
    pieces, depth, start = [Piece(first, "")], 0, 0
    for found in re.finditer(rf"\"[^\"]*\"|'[^']*'|[()]|({joints})", text):
        depth += (found[0] == "(") - (found[0] == ")")
        if found[1] and not depth:
            pieces[-1].text, start = text[start : found.start()].strip(), found.end()
            pieces.append(Piece(found[1], ""))
    pieces[-1].text = text[start:].strip()
    return pieces[1:] if not pieces[0].text else pieces


class Rule:
    """One statement of the text. One that is no rule of this game has no `action`, and is kept as it was typed."""

    def __init__(self, game: Game, typed: str) -> None:
        self.game, self.typed, self.action, self.how = game, typed.strip(), "", ""
        self.tests, self.wishes = list[Piece](), list[Piece]()
        if (found := _RULE.fullmatch(tidy(typed))) and found[2] in actions_of(game) and not (found[1] and found[3]):
            self.action, self.how = found[2], (found[1] or found[3] or "").strip()
            self.tests = _cut(found[4] or "", r"\b(?:and|or)\b", "and")
            self.wishes = _cut(found[5] or "", r"(?<![*/<>=])(?<![*/<>=] )(?<!\de)[+-]", "+")

    @property
    def condition(self) -> str:
        return " ".join(word for each in self.tests for word in (each.joint, each.text)).partition(" ")[2]

    def __str__(self) -> str:
        if not self.action:
            return self.typed
        wishes = re.sub(r"^\+ |(?<=^-) ", "", " ".join(f"{each.joint} {each.text}" for each in self.wishes))
        when = f"{' only' * (self.how == 'only')} when {self.condition}" * bool(self.tests)
        return f"{'never ' * (self.how == 'never')}{self.action}{when}{' prefer ' * bool(wishes)}{wishes}"

    def _usable(self, words: Mapping[str, BaseFeature]) -> dict[str, BaseFeature]:
        """Those words that a rule for this action may use."""
        return {
            word: each for word, each in words.items() if not each.actions or self.action in map(word_for, each.actions)
        }

    def _named(self, words: Iterable[str]) -> dict[str, str]:
        return {word: labels.name(self.game, "feature", word) for word in words}

    @property
    def of_move(self) -> dict[str, BaseFeature]:
        """The features that tell this action's moves apart."""
        return {word: each for word, each in self._usable(features_of(self.game)).items() if each.actions}

    def head(self, is_situation: bool) -> list[Slot]:
        """The lists for what to do, and how strictly."""
        if not self.action:
            return [Slot("text", tr("As you typed it"), self.typed)]
        actions = {word: labels.capital(labels.name(self.game, "action", word)) for word in actions_of(self.game)}
        hows = _HOW if self.tests else {"": msg("whenever you can"), "never": msg("never")}
        how = Slot("how", tr("How strictly"), self.how, {word: tr(said) for word, said in hows.items()})
        return [Slot("action", tr("What to do"), self.action, actions), *[how] * (not is_situation)]

    def _subjects(self, who: str) -> dict[str, str]:
        """What can be said of some seats, by the words that a rule has for it."""
        naming, found = labels.naming(self.game), {}
        for word, fact in self._usable(facts_of(self.game)).items():
            name = name_of(naming, "fact", word)
            if not seats_of(self.game)[who].several:
                found[f"{who}.{word}"] = name
            elif fact.is_yes_or_no:
                found[f"any({who}.{word})"] = tr("{fact} (any of them)", fact=name)
                found[f"all({who}.{word})"] = tr("{fact} (all of them)", fact=name)
            else:
                found[f"max({who}.{word})"] = tr("{fact} (the highest)", fact=name)
                found[f"min({who}.{word})"] = tr("{fact} (the lowest)", fact=name)
        return found | {who: tr("who that is")}

    def _seats(self) -> dict[str, str]:
        return {word: Speaker(labels.naming(self.game)).seats(word) for word in self._usable(seats_of(self.game))}

    def _meaning(self, subject: str) -> BaseFeature | None:
        word = subject.partition(".")[2].rstrip(")")
        return facts_of(self.game).get(word) if word else features_of(self.game).get(subject)

    def _is_yes_or_no(self, subject: str) -> bool:
        """Asks the wording too, since a description such as "1 in the first round" only looks like a yes or a no."""
        meaning, word = self._meaning(subject), Node("word", subject.rpartition("(")[2].rstrip(")"))
        is_said_so = not self.game.home.built_in or Speaker(labels.naming(self.game)).is_yes_or_no(word)
        return bool(meaning and meaning.is_yes_or_no and is_said_so)

    def _values(self, subject: str) -> dict[str, str]:
        """The words that a subject is compared with: its labels, or other seats."""
        if subject in seats_of(self.game) and subject not in features_of(self.game):
            return {word: name for word, name in self._seats().items() if word != subject}
        return {word: label_name(labels.naming(self.game), word) for word in labels_of(self.game).get(subject, ())}

    def _numbers(self, but: str) -> dict[str, str]:
        others = self._usable(features_of(self.game)).keys() - {but, *labels_of(self.game)}
        return self._named(word for word in features_of(self.game) if word in others and not self._is_yes_or_no(word))

    def _first_test(self, subject: str) -> str:
        """A whole test about a subject, to begin with."""
        if subject == CHANCE:
            return f"{CHANCE}(50%)"
        if values := self._values(subject):
            return f"{subject} == {'leader' if 'leader' in values else next(iter(values))}"
        return subject if self._is_yes_or_no(subject) else f"{subject} >= 1"

    def _comparison(self, subject: str, is_negated: bool, sign: str, value: str) -> Iterator[Slot]:
        label, values = tr("Comparison"), self._values(subject)
        if not values and self._is_yes_or_no(subject):
            truth = {("", ""): "yes", ("==", "1"): "yes", ("==", "0"): "no"}.get((sign, value), "?")
            answer = {"yes": "no", "no": "yes"}.get(truth, "?") if is_negated else truth
            yield Slot("answer", label, answer, {"yes": tr("yes"), "no": tr("no")})
            return
        sign = "?" if is_negated else sign
        if values:
            yield Slot("sign", label, sign, {"==": tr("is"), "!=": tr("is not")})
            yield Slot("value", tr("Value"), value, values)
            return
        is_number, numbers = bool(re.fullmatch(_NUMBER, value)), self._numbers(subject)
        signs = {each + mark: tr(said) for mark in ("", *[OTHER] * bool(numbers)) for each, said in _SIGNS.items()}
        groups = {f">={OTHER}": tr("Compared with another figure")}
        yield Slot("sign", label, sign + OTHER * (not is_number), signs, groups)
        yield Slot("value", tr("Value"), value, {} if is_number else numbers or {"": ""})

    def test_slots(self, text: str) -> list[Slot]:
        """The lists that say a test, or else a box with its text."""
        features, seats = self._usable(features_of(self.game)), self._seats()
        of_view = {word: each for word, each in features.items() if not each.actions}
        parts = {
            tr("The situation"): self._named(of_view),
            tr("The move"): self._named(self.of_move),
            tr("A player"): {word: name for word, name in seats.items() if word not in features},
            tr("Luck"): {CHANCE: tr("at random, this often")},
        }
        choices = {word: name for part in parts.values() for word, name in part.items()}
        groups = {next(iter(part)): heading for heading, part in parts.items() if part}
        slots = []
        if found := re.fullmatch(rf"{CHANCE} ?\(({_NUMBER})\)", text):
            slots = [Slot("what", tr("What to look at"), CHANCE, choices, groups), Slot("share", tr("Value"), found[1])]
        elif found := _TEST.fullmatch(text):
            subject = f"{ME}.{found[2]}" if found[2] not in choices and found[2] in facts_of(self.game) else found[2]
            what = subject.rpartition("(")[2].partition(".")[0]
            slots = [Slot("what", tr("What to look at"), what if what != CHANCE else "?", choices, groups)]
            if what in seats and subject not in features:
                slots.append(Slot("subject", tr("What about that player"), subject, self._subjects(what)))
            slots += self._comparison(subject, bool(found[1]), re.sub("^=$", "==", found[3] or ""), found[4] or "")
        return _or_text(slots, text)

    def wish_slots(self, wish: Piece) -> list[Slot]:
        """The lists that say which of several moves to go for."""
        slots, ways = [], {"+": tr("go for the highest"), "-": tr("go for the lowest")}
        if found := _WISH.fullmatch(wish.text):
            slots = [Slot("what", tr("What to look at"), found[2], self._named(self.of_move))]
            slots += [Slot("weight", tr("Its weight"), found[1] or "1")] * bool(found[1] or self.wishes[1:])
        is_said = bool(self.of_move) or not slots
        return [Slot("joint", tr("Which move"), wish.joint, ways), *_or_text(slots * is_said, wish.text)]

    def about(self, test: Piece) -> str:
        """What the game says of a test's subject, if that says more than its name."""
        found = _TEST.fullmatch(test.text)
        if not (found and (meaning := self._meaning(found[2]))) or self._is_yes_or_no(found[2]):
            return ""
        return "" if tr(meaning.doc) == labels.name(self.game, "feature", found[2]) else labels.capital(tr(meaning.doc))

    def _changed_test(self, text: str, part: str, to: str) -> str:
        now = {slot.part: slot.value for slot in self.test_slots(text)}
        subject = now.get("subject") or now.get("what", "")
        if part == "sign" and part in now:
            was_other, value = now["sign"].endswith(OTHER), now["value"]
            if to.endswith(OTHER) != was_other:
                value = "1" if was_other else next(iter(self._numbers(subject)), "1")
            return f"{subject} {to.rstrip(OTHER)} {value}"
        if part == "what" and to in seats_of(self.game) and to not in features_of(self.game):
            return self._first_test(next(iter(self._subjects(to))))
        if part in ("what", "subject"):
            return self._first_test(to)
        written = {
            "value": f"{subject} {now.get('sign', '').rstrip(OTHER)} {to}",
            "share": f"{CHANCE}({to})",
            "text": to,
        }
        return (written | {"answer": "not " * (to == "no") + subject})[part] if part in now else text

    def _changed_wish(self, wish: Piece, part: str, to: str) -> str:
        now = {slot.part: slot.value for slot in self.wish_slots(wish)} | {part: to}
        weight = now.get("weight", "1")
        return now.get("text") or f"{weight} * " * (weight != "1") + now["what"]

    def _add(self, kind: str) -> None:
        if kind == "test":
            self.tests.append(Piece("and", self._first_test(next(iter(self._usable(features_of(self.game)))))))
            return
        for wish in self.wishes:  # so that the new one only breaks ties
            if found := _WISH.fullmatch(wish.text):
                wish.text = f"{float(found[1] or 1) * OUTWEIGHS:g} * {found[2]}"
        self.wishes.append(Piece("+", next(iter(self.of_move))))

    def change(self, kind: str, place: int, part: str, to: str) -> None:
        """Sets one slot of the head, a test or a wish. The parts `add` and `remove` do that to a test or a wish."""
        pieces = self.tests if kind == "test" else self.wishes
        if kind == "head":
            setattr(self, {"action": "action", "how": "how", "text": "typed"}[part], to)
        elif part == "add":
            self._add(kind)
        elif part == "remove":
            del pieces[place]
        elif part == "joint":
            pieces[place].joint = to
        elif to and kind == "test":
            pieces[place].text = self._changed_test(pieces[place].text, part, to)
        elif to:
            pieces[place].text = self._changed_wish(pieces[place], part, to)


def _or_text(slots: list[Slot], text: str) -> list[Slot]:
    is_said = slots and all(not slot.choices or slot.value in slot.choices for slot in slots)
    return slots if is_said else [Slot("text", tr("As you typed it"), text)]


def rules_in(game: Game, text: str) -> list[Rule]:
    """The statements of a text. With a note in it, all of it is kept as it was typed."""
    narrow = text.translate(NARROW)
    return [Rule(game, each) for each in ([text] if "#" in narrow else narrow.split(";")) if each.strip()]


def edited(game: Game, text: str, address: str, to: str) -> list[Rule]:
    """The rules after the edit at `RULE.KIND.PLACE.PART`. One from an old page, that does not fit, does nothing."""
    rules = rules_in(game, text)
    with suppress(LookupError, ValueError, StopIteration):
        number, kind, place, part = address.split(".")
        if (kind, part) == ("head", "add"):
            rules.append(Rule(game, next(iter(actions_of(game)))))
        elif (kind, part) == ("head", "remove"):
            del rules[int(number)]
        else:
            rules[int(number)].change(kind, int(place), part, tidy(to))
    return rules
