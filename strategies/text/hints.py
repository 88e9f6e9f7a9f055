"""Error messages, with suggestions, for a word that a text rule cannot use."""

import difflib
import re
from collections.abc import Collection, Iterator

from montecard.sim.errors import InputError, quoted, refusal, suggestion
from montecard.sim.language import joined, tr
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseFeature
from montecard.strategies.text.seats import facts_of, seats_of
from montecard.strategies.text.vocabulary import features_of, labels_of, word_for

MOST_MEANINGS = 4
_LIKE_A_SLIP = 0.75  # of the letters; any lower, and "behind" is a slip for "hand"
_SAID_FOR = {
    "me": "i my myself you your own self",
    "next": "left neighbour neighbor next_player",
    "previous": "right prev previous_player",
    "others": "other opponent opponents anyone anybody someone somebody everyone everybody",
    "rivals": "rival opponent opponents enemy",
    "partner": "ally teammate team_mate mate friend",
    "owner": "he she they his her their",
    "leader": "best first",
    "trailer": "last worst loser",
    "behind": "losing trailing",
    "leading": "ahead winning",
    "score": "points total",
    "hand": "cards",
    "lies": "bluff bluffs lied liar caught",
    "lacks": "void out",
}


def _meant(word: str, choices: Collection[str]) -> str | None:
    """The choice of which a word is a synonym or a misspelling, if any."""
    slips = difflib.get_close_matches(word[:100], choices, 1, _LIKE_A_SLIP)
    return next(
        iter([*(each for each, said in _SAID_FOR.items() if word in said.split() and each in choices), *slips]), None
    )


def _is_for(action: str, actions: Collection[str]) -> bool:
    return not actions or action in map(word_for, actions)


def _example(game: Game, who: str, fact: str) -> str:
    if not seats_of(game)[who].several:
        return f"{who}.{fact}"
    return f"{'any' if facts_of(game)[fact].is_yes_or_no else 'max'}({who}.{fact})"


def _meanings(game: Game, action: str) -> dict[str, str]:
    """The features and the mover's own facts that a rule for the action may use."""
    words: dict[str, BaseFeature] = {**facts_of(game), **features_of(game)}
    return {word: each.doc for word, each in words.items() if _is_for(action, each.actions)}


def _ways_to_split(game: Game, word: str) -> Iterator[str]:
    """The words about seats that a word with underscores may stand for: `next.hand` for `next_hand`."""
    for gap in re.finditer("_", word):
        who, fact = _meant(word[: gap.start()], seats_of(game)), _meant(word[gap.end() :], facts_of(game))
        if who and fact:
            yield _example(game, who, fact)


def _unknown(kind: str, word: str, start: str, near: str | None, choices: Collection[str]) -> InputError:
    hint = tr('Did you mean "{near}"?', near=near) if near else suggestion("", choices)
    return InputError(joined(start, hint), kind, word, [near] if near else choices, code="bad_text_rule")


def _about_a_seat(game: Game, action: str, who: str) -> str:
    usable = [fact for fact, each in facts_of(game).items() if _is_for(action, each.actions)]
    return tr(
        '{who} is a word for a seat: join it to a fact, as in "{joined}", or compare it with another, as in '
        '"{compared}". The facts are: {facts}.',
        who=who,
        joined=_example(game, who, usable[0]),
        compared=who + (" == me" if who == "next" else " == next"),
        facts=", ".join(usable),
    )


def no_feature(game: Game, action: str, word: str, params: Collection[str]) -> InputError:
    """The error for a word that is no feature, with the likeliest thing that was meant."""
    meanings, start = _meanings(game, action), tr("no feature {word} in {game}.", word=quoted(word), game=game.name)
    near = next(_ways_to_split(game, word), None) or _meant(word, [*features_of(game), *meanings, *params])
    if (who := _meant(word, seats_of(game))) and (who == word or not near):
        return InputError(_about_a_seat(game, action, who), "feature", word, code="bad_text_rule")
    stem = re.compile(rf"\b{re.escape(word.replace('_', ' ').removesuffix('s'))}", re.IGNORECASE)
    spoken = [each for each, doc in meanings.items() if stem.search(f"{each} {doc}".replace("_", " "))]
    if near or not spoken or len(word) < 3:
        return _unknown("feature", word, start, near, [*params, *meanings])
    listed = "; ".join(f"{each} ({tr(meanings[each])})" for each in spoken[:MOST_MEANINGS])
    return InputError(
        joined(start, tr("These speak of it: {features}.", features=listed)),
        "feature",
        word,
        spoken,
        code="bad_text_rule",
    )


def no_seat_word(game: Game, who: str, fact: str) -> InputError:
    """The error for a `who.fact` whose seat word or fact the game does not have."""
    seats, facts, typed = seats_of(game), facts_of(game), quoted(f"{who}.{fact}")
    if not seats:
        return refusal(
            "game_lacks_part",
            "{game} lists no facts about seats, so a rule cannot say {word}",
            game=game.name,
            word=typed,
        )
    if who not in seats:
        start = tr("no seat {word} in {game}.", word=quoted(who), game=game.name)
        return _unknown("seat", who, start, _meant(who, seats), seats)
    start = tr("no fact {word} in {game}.", word=quoted(fact), game=game.name)
    return _unknown("fact", fact, start, _meant(fact, facts), facts)


def condition_for(game: Game, action: str, word: str) -> str | None:
    """The condition that a word just after an action stands for: `card == dog` in "never lay dog"."""
    usable = {name: each for name, each in features_of(game).items() if _is_for(action, each.actions)}
    for name, labels in labels_of(game).items():
        if name in usable and word in labels:
            return f"{name} == {word}"
    for name in (word, f"is_{word}"):
        if name in usable and usable[name].is_yes_or_no:
            return name
    own = [who for who, each in seats_of(game).items() if each in game.seats and _is_for(action, each.actions)]
    who = _meant(word, seats_of(game))
    return f"{own[0]} == {who}" if own and who and who != own[0] else None
