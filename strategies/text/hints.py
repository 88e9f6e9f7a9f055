"""What to say about a word that a rule cannot use, so that the next try succeeds."""

import difflib
import re
from collections.abc import Collection, Iterator

from montecard.sim.errors import InputError, quoted, suggestion
from montecard.sim.model.game import Game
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
    """The choice that a word is a slip for, or another name of."""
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
    words = {**facts_of(game), **features_of(game)}
    return {word: each.doc for word, each in words.items() if _is_for(action, each.actions)}


def _ways_to_split(game: Game, word: str) -> Iterator[str]:
    """`next.hand` for `next_hand` or `left_cards`."""
    for gap in re.finditer("_", word):
        who, fact = _meant(word[: gap.start()], seats_of(game)), _meant(word[gap.end() :], facts_of(game))
        if who and fact:
            yield _example(game, who, fact)


def no_feature(game: Game, action: str, word: str, params: Collection[str]) -> InputError:
    meanings, start = _meanings(game, action), f"no feature {quoted(word)} in {game.name}."
    near = next(_ways_to_split(game, word), None) or _meant(word, [*features_of(game), *meanings, *params])
    if near and word not in seats_of(game):
        return InputError(f'{start} Did you mean "{near}"?', "feature", word, [near])
    if who := _meant(word, seats_of(game)):
        usable = [fact for fact, each in facts_of(game).items() if _is_for(action, each.actions)]
        return InputError(
            f'{who} is a word for a seat: join it to a fact, as in "{_example(game, who, usable[0])}", '
            f'or compare it with another, as in "{who} == {"next" if who != "next" else "me"}". '
            f"The facts are: {', '.join(usable)}."
        )
    stem = re.compile(rf"\b{re.escape(word.replace('_', ' ').removesuffix('s'))}", re.IGNORECASE)
    spoken = [
        each for each, doc in meanings.items() if len(word) > 2 and stem.search(f"{each} {doc}".replace("_", " "))
    ]
    if spoken:
        listed = "; ".join(f"{each} ({meanings[each]})" for each in spoken[:MOST_MEANINGS])
        return InputError(f"{start} These speak of it: {listed}.", "feature", word, spoken)
    choices = [*params, *meanings]
    return InputError(
        f'{start} {suggestion("", choices)} "montecard games {game.spec}" says what each means.',
        "feature",
        word,
        choices,
    )


def no_seat_word(game: Game, who: str, fact: str) -> InputError:
    if not seats_of(game):
        return InputError(f"{game.name} lists no facts about seats, so a rule cannot say {quoted(f'{who}.{fact}')}")
    kind, word, choices = ("seat", who, seats_of(game)) if who not in seats_of(game) else ("fact", fact, facts_of(game))
    if near := _meant(word, choices):
        return InputError(f'no {kind} {quoted(word)} in {game.name}. Did you mean "{near}"?', kind, word, [near])
    return InputError(f"no {kind} {quoted(word)} in {game.name}. {suggestion('', choices)}", kind, word, choices)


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
