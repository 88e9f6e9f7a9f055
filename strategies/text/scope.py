"""Resolves the names in a text rule's expressions to a game's features, labels and the strategy's parameters."""

from collections.abc import Collection
from dataclasses import dataclass

from montecard.sim.errors import InputError, quoted, refusal, suggestion, unknown
from montecard.sim.language import joined, msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.parts import FieldFeature
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.hints import no_feature, no_seat_word
from montecard.strategies.text.seats import FIRST, HIGHEST, LOWEST, ME, all_facts, facts_of, seat_word, seats_of
from montecard.strategies.text.vocabulary import features_of, labels_of, word_for

KEYWORDS = ("extends", "param", "never", "only", "when", "prefer", "but")
FUNCTIONS = ("min", "max", "abs", "chance")
TRUTHS = {"false": 0.0, "true": 1.0}
_EXTREMES = ("low", "lower", "lowest", "small", "smallest", "least", "high", "higher", "highest", "largest", "most")

_OVER_SEATS = {"max": HIGHEST, "min": LOWEST, "any": HIGHEST, "all": LOWEST}


@dataclass(frozen=True)
class Scope:
    """The words that a rule for one action may use."""

    game: Game
    action: str
    params: Collection[str]

    def settle(self, node: Node) -> Node:
        """The tree with each word made a node of the kind `feature`, `param` or `number`."""
        if node.kind in ("word", "quote"):
            return self._meaning(node)
        if about_seats := self._over_seats(node) or self._same_seat(node):
            return about_seats
        if node.kind == "call":
            _check_call(node)
        if node.kind in ("and", "or") and any(part.kind == "number" for part in node.parts):
            raise refusal(
                "bad_text_rule",
                'each side of "{kind}" must be a whole condition, as in "x == 3 or x == 4"',
                kind=node.kind,
            )
        if node.kind == "compare":
            return node._replace(parts=tuple(self._side(node.parts, place) for place in range(len(node.parts))))
        settle = self.condition if node.kind in ("and", "or", "not") else self.settle
        return node._replace(parts=tuple(map(settle, node.parts))) if node.parts else node

    def condition(self, node: Node) -> Node:
        """Resolves a condition.

        A numeric value is refused: `when truth` would also match half-truths, and `when 30%` would always hold.
        """
        settled = self.settle(node)
        if settled.kind == "number" and settled.value not in (0, 1):
            example = f"chance({settled.value if 0 < settled.value < 1 else 0.3:g})"
            message = msg("the number {number:g} is not a condition: write {example} or a comparison")
            raise InputError(tr(message, number=settled.value, example=example), code="bad_text_rule")
        if settled.kind == "feature":
            self._require_yes_or_no(settled.value)
        return settled

    def preference(self, node: Node) -> Node:
        """Resolves what follows `prefer`. A number or a feature of the view is refused, since all moves would tie."""
        settled, features = self.settle(node), features_of(self.game)
        bare = settled.parts[0] if settled.kind == "minus" else settled
        own = [word for word, each in features.items() if self.action in map(word_for, each.actions)]
        if bare.kind == "number":
            what = f"{bare.value:g}"
            advice = joined(
                tr('Say what it is compared with, as in "prefer FEATURE == {what}".', what=what), suggestion("", own)
            )
        elif bare.kind == "feature" and not features[bare.value].actions:
            what, advice = bare.value, suggestion(bare.value, own)
        else:
            return settled
        advice = advice if own else tr('Leave "prefer" out.')
        raise refusal(
            "bad_text_rule",
            "{what} is the same for every move, so it cannot say which to prefer. {advice}",
            what=what,
            advice=advice,
        )

    def _require_yes_or_no(self, word: str) -> None:
        feature = features_of(self.game)[word]
        if labels := labels_of(self.game).get(word):
            raise refusal(
                "bad_text_rule",
                '{word} is one of {labels}: write a test such as "{word} == {label}"',
                word=word,
                labels=", ".join(labels),
                label=min(labels),
            )
        # Only the words of a game's own features tell, and a user's game need not keep to them.
        if self.game.built_in and not feature.is_yes_or_no:
            raise refusal(
                "bad_text_rule",
                "{word} is a number, not true or false: compare it with one, as "
                'in "{word} == 2" or "{word} > 0". ({word}: {doc})',
                word=word,
                doc=tr(feature.doc),
            )

    def _side(self, sides: tuple[Node, ...], place: int) -> Node:
        """Resolves one side of a comparison. Beside a feature with labels, a word is first tried as a label."""
        side, labels = sides[place], labels_of(self.game)
        beside = (*sides[max(place - 1, 0) : place], *sides[place + 1 : place + 2])
        labelled = [other.value for other in beside if other.kind == "word" and other.value in labels]
        if labelled and side.kind in ("word", "quote"):
            values = labels[labelled[0]]
            if word_for(side.value) in values:
                return Node("number", float(values[word_for(side.value)]))
            if "." not in side.value and not any(
                side.value in words for words in (self.params, features_of(self.game))
            ):
                raise unknown("value", side.value, values, tr("of {name}", name=labelled[0]))
        for other in beside if side.kind in ("word", "quote") and side.value in TRUTHS else ():
            if other.kind == "word" and (settled := self.settle(other)).kind == "feature":
                self._require_yes_or_no(settled.value)
        return self.settle(side)

    def _meaning(self, node: Node) -> Node:
        word, features = node.value, features_of(self.game)
        if word in self.params:
            return Node("param", word)
        if word in TRUTHS:
            return Node("number", TRUTHS[word])
        if word in features:
            self._require_action(word, features[word].actions)
            return Node("feature", word)
        if "." in word:
            return self._about_seat(word, FIRST)
        if word in FUNCTIONS:
            raise refusal(
                "bad_text_rule",
                "{word} needs brackets, as in {word}({arguments})",
                word=word,
                arguments="a, b" if word in ("min", "max") else "0.5",
            )
        for name, values in labels_of(self.game).items():
            if word in values:
                raise refusal(
                    "bad_text_rule", '{word} is a value of {name}: write "{name} == {word}"', word=word, name=name
                )
        if word in facts_of(self.game):
            return self._about_seat(seat_word(ME, word), FIRST)
        if word in _EXTREMES:
            raise refusal(
                "bad_text_rule",
                'did not expect "{word}": "prefer x" takes the highest x, and "prefer -x" the lowest',
                word=word,
            )
        raise no_feature(self.game, self.action, word, self.params)

    def _require_action(self, word: str, actions: Collection[str]) -> None:
        about = [word_for(action) for action in actions]
        if about and self.action not in about:
            raise refusal(
                "bad_text_rule",
                "{word} is a feature of {about}, so a rule for {action} cannot use it",
                word=word,
                about=", ".join(about),
                action=self.action,
            )

    def _about_seat(self, word: str, way: int) -> Node:
        who, _, fact = word.partition(".")
        seats, facts = seats_of(self.game), all_facts(self.game)
        if who not in seats or fact not in facts:
            raise no_seat_word(self.game, who, fact)
        if seats[who].several and way == FIRST:
            one, other = ("any", "all") if facts[fact].is_yes_or_no else ("max", "min")
            raise refusal(
                "bad_text_rule",
                "{who} are several seats: write {one}({who}.{fact}) or {other}({who}.{fact})",
                who=who,
                one=one,
                fact=fact,
                other=other,
            )
        self._require_action(who, seats[who].actions)
        self._require_action(fact, facts[fact].actions)
        return Node("feature", seat_word(who, fact, way))

    def _over_seats(self, node: Node) -> Node | None:
        """Resolves `max(others.hand)`, `any(rivals.lacks)` and the like."""
        if node.kind != "call" or node.value not in _OVER_SEATS:
            return None
        first, is_logic = node.parts[0], node.value not in FUNCTIONS
        if len(node.parts) == 1 and first.kind == "word" and "." in first.value:
            settled = self._about_seat(first.value, _OVER_SEATS[node.value])
            if not is_logic or features_of(self.game)[settled.value].is_yes_or_no:
                return settled
        if is_logic and seats_of(self.game):
            raise refusal(
                "bad_text_rule",
                "{function} takes one fact that is 1 or 0, about several seats. For a number, "
                'compare its highest or lowest, as in "max(others.offset) > 2"',
                function=node.value,
            )
        return None

    def _same_seat(self, node: Node) -> Node | None:
        """Resolves `owner == leader`, which holds if the two words have a seat in common."""
        if node.kind != "compare" or node.value not in (("==",), ("!=",)):
            return None
        taken = (self.params, features_of(self.game), *labels_of(self.game).values())
        words = [part.value for part in node.parts if part.kind == "word" and part.value in seats_of(self.game)]
        if len(words) < 2 or any(word in each for word in words for each in taken):
            return None
        self._require_action(words[1], seats_of(self.game)[words[1]].actions)
        same = self._about_seat(seat_word(words[0], f"is_{words[1]}"), HIGHEST)
        return same if node.value == ("==",) else Node("not", None, (same,))


def _check_call(call: Node) -> None:
    name, count = call.value, len(call.parts)
    if name not in FUNCTIONS:
        raise unknown("function", name, FUNCTIONS)
    if name in ("min", "max") and count < 2:
        raise refusal("bad_text_rule", "{name} takes two or more numbers, with commas between them", name=name)
    if name in ("abs", "chance") and count > 1:
        raise refusal(
            "bad_text_rule",
            "{name} takes one number, not {count}. A fraction is written with a point, as in 0.5",
            name=name,
            count=count,
        )


def check_param_name(game: Game, name: str) -> None:
    """Refuses a parameter name that is taken. A parameter may shadow a seat word, a fact or a field of the view."""
    if "." in name:
        raise refusal("bad_text_rule", "the name of a parameter has no point in it, and {name} has", name=quoted(name))
    taken: dict[str, Collection[str]] = {
        tr("a word of the language"): (*KEYWORDS, *FUNCTIONS, *TRUTHS, "and", "or", "not"),
        tr("a feature of {game}", game=game.name): [
            word for word, feature in features_of(game).items() if not isinstance(feature, FieldFeature)
        ],
        **{tr("a value of {feature}", feature=feature): values for feature, values in labels_of(game).items()},
    }
    for what, words in taken.items():
        if name in words:
            raise refusal(
                "bad_text_rule", "{name} is {what}: give the parameter another name", name=quoted(name), what=what
            )
