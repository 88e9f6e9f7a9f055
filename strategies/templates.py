"""The commented starter files that `montecard new strategy` writes, with a game's own actions and features."""

import keyword
import textwrap
from collections.abc import Iterable

from montecard.sim.errors import refusal
from montecard.sim.language import msg, tr, tr_in
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseFeature
from montecard.strategies.built_in import strategies_of
from montecard.strategies.spec_syntax import file_text
from montecard.strategies.text.seats import facts_of, seats_of
from montecard.strategies.text.vocabulary import actions_of, features_of, labels_of, word_for

WIDTH = 118

_TEXT = msg("""\
# A strategy for {title}. Try it, change it, and try it again:
#
#   montecard run {game} -p {file} -p {base}
#
# At each decision the rules are tried from the top, and the first one that fits a legal move decides:
#
#   ACTION when CONDITION                 make such a move if there is one
#   ACTION when CONDITION prefer NUMBER   of several, the one with the highest number
#   ACTION only when CONDITION            the same, and otherwise never
#   never ACTION when CONDITION           strike such moves out, unless no move would be left
#
# Conditions may use + - * / < <= > >= == != and, or, not, min(a, b), max(a, b), abs(a) and chance(0.3).

# If no rule decides, this strategy does. There are: {bases}.
extends {base}

# A parameter can be set without editing the file: -p "{inner_file}(eagerness=0.9)"
param eagerness = 0.5 from 0 to 1

{action} when chance(eagerness){prefer}

{words}
""")

_PYTHON = '''\
# A strategy for {title}. Try it, change it, and try it again:
#
#   montecard run {game} -p {file}:mine -p {base}
#
# It is compiled, so keep to numbers, tuples, NumPy arrays, loops and functions of your own.

from montecard.strategy import below{imports}
{preamble}

def mine(view, moves, memory, rng, eagerness=0.5):
    """Returns one of the legal moves. Leave out any argument that you do not need.

    view       all that your seat knows
    moves      the legal moves
    memory     256 numbers of your own, which are 0 at the start of each game
    rng        your random stream, for below(rng, n), chance(rng, p) and uniform(rng)
    eagerness  a parameter, which can be set without editing the file: -p "{inner_file}:mine(eagerness=0.9)"
    """
    memory[0] += 1  # decisions so far
{body}
    return moves[below(rng, len(moves))]


{words}
'''

_BEST_MOVE = """
    choices = game.{action}_moves(view)
    if len(choices) > 0 and chance(rng, eagerness):
        best = choices[0]
        for move in choices:
            if game.{feature}(view, move) > game.{feature}(view, best):
                best = move
        return best
"""

_ANY_MOVE = """
    choices = {choices}
    if len(choices) > 0 and chance(rng, eagerness):
        return choices[0]
"""


def strategy_template(game: Game, file: str, *, python: bool = False, game_name: str | None = None) -> str:
    """The text of a file that will be saved as `file`. `game_name` is how commands name the game."""
    bases = list(strategies_of(game))
    shown = "".join(letter if letter.isprintable() and letter not in '"\\' else "/" for letter in file)
    common = {
        "title": " ".join(tr(game.title).split()),
        "game": game_name or game.name,
        "file": file_text(shown) if file_text(shown) == shown else f"'{file_text(shown)}'",
        "inner_file": shown,
        "base": "casual" if "casual" in bases else bases[-1],
    }
    action, feature = _example(game)
    if python:
        body = _BEST_MOVE if feature else _ANY_MOVE
        return _PYTHON.format(
            **common,
            imports=", chance, words" if action else ", chance",
            preamble=f"\ngame = words({common['game']!r})\n".replace("'", '"') if action else "",
            body=body.format(
                action=action, feature=feature, choices=f"game.{action}_moves(view)" if action else "moves"
            ),
            words=_python_words(game),
        )
    if not action:
        raise refusal(
            "game_lacks_part",
            "{game} names no actions, so its strategies can only be written in Python: add --python",
            game=game.name,
        )
    prefer = f" prefer {feature}" if feature else ""
    return tr(_TEXT, **common, bases=", ".join(bases), action=action, prefer=prefer, words=_text_words(game))


def _example(game: Game) -> tuple[str | None, str | None]:
    """An action and a feature that can rank its moves; failing that, the first action."""
    for word, feature in features_of(game).items():
        if feature.actions and not feature.labels and word.isidentifier() and not keyword.iskeyword(word):
            return word_for(feature.actions[0]), word
    return next(iter(actions_of(game)), None), None


def _meaning(word: BaseFeature, values: Iterable[str]) -> str:
    notes = [
        note
        for note in (
            tr_in("actions", "for {actions}", actions=", ".join(word.actions)) * bool(word.actions),
            ", ".join(values),
        )
        if note
    ]
    return tr("{name} ({detail})", name=tr(word.doc), detail="; ".join(notes)) if notes else tr(word.doc)


def _listing(heading: str, entries: dict[str, str]) -> str:
    width = max(map(len, entries), default=0) + 2
    indent = "#   " + " " * width
    lines = [
        textwrap.fill(tr(doc) or "-", WIDTH, initial_indent=f"#   {name:<{width}}", subsequent_indent=indent)
        for name, doc in entries.items()
    ]
    return "\n".join([f"# {heading}", *lines])


def _text_words(game: Game) -> str:
    labels = labels_of(game)
    features = {word: _meaning(feature, labels.get(word, ())) for word, feature in features_of(game).items()}
    actions = {word: action.doc for word, action in actions_of(game).items()}
    listings = [_listing(tr("Actions"), actions), _listing(tr("Features"), features)]
    for heading, words in ((tr("Seats, for SEAT.FACT or SEAT == SEAT"), seats_of(game)), (tr("Facts"), facts_of(game))):
        listings += [_listing(heading, {word: _meaning(each, ()) for word, each in words.items()})] * bool(words)
    return "\n#\n".join(listings)


def _python_words(game: Game) -> str:
    fields = _listing("The view", {f"view.{name}": field.doc for name, field in game.view.layout.items()})
    if not game.actions:
        return fields
    features = {
        f"game.{word}(view{', move' * bool(feature.actions)})": _meaning(
            feature, (f"game.{f'{word}_{label}'.upper()}" for label in labels_of(game).get(word, ()))
        )
        for word, feature in features_of(game).items()
    }
    actions = {f"game.{word}_moves(view)": action.doc for word, action in actions_of(game).items()}
    return "\n#\n".join([_listing("The legal moves of each action", actions), _listing("Features", features), fields])
