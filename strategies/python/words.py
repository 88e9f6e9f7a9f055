"""A game's actions and features as functions, so that a Python strategy need not know the numbers of moves."""

import functools
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from montecard.sim.compiler.reach import Reach
from montecard.sim.errors import InputError, suggestion
from montecard.sim.kernel.bits import has_bit, rarely
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Row, record_type, small, whole, wholes
from montecard.sim.loading.registry import game_in_play
from montecard.sim.model.game import Feature, Game
from montecard.strategies.text.vocabulary import actions_of, features_of, labels_of, word_for

# The steps that follow a value which is compared, reckoned with or tested.
_OPERATION = re.compile(
    r"(LOAD_(CONST|SMALL_INT|FAST\w*) \d+ )?(COMPARE|BINARY)_OP|POP_JUMP\w*_(TRUE|FALSE)|TO_BOOL|UNARY"
)


@functools.lru_cache(maxsize=64)
def users_view(game: Game) -> type[Any]:
    """The copy of the view that users' code gets. It also has the legal moves, sorted by action."""
    listing = {
        "_count": whole("of the legal moves"),
        "_place": whole("where the last move that was looked up lies"),
        "_starts": wholes(len(game.actions) + 1, "by action, the place of its first move"),
        "_moves": wholes(game.max_moves),
        "_actions": small(game.max_moves, "by place"),
    }
    return record_type("View", listing, game.view)


@kernel
def _is_move_of(view: Any, move: int, actions: int) -> bool:
    """The search starts where the last one ended, since moves are mostly looked at in order."""
    place = view._place
    for _ in range(view._count):
        if view._moves[place] == move:
            view._place = place
            return has_bit(actions, view._actions[place])
        place = place + 1 if place + 1 < view._count else 0
    return False


def _moves_of(action: int) -> Callable[[Any], Row]:
    @kernel
    def moves_of(view: Any) -> Row:
        return view._moves[view._starts[action] : view._starts[action + 1]]

    return moves_of


def _about_a_move(game: Game, word: str, feature: Feature) -> Callable[[Any, int], float]:
    """The feature, which refuses a move that it would give a meaningless number for."""
    value, own = feature.value, [word_for(action) for action in feature.actions]
    actions = sum(1 << number for number, action in enumerate(actions_of(game)) if action in own)
    refusal = f"{word}(view, move) takes only a legal move of the action {' or '.join(own)}"

    @kernel
    def of_move(view: Any, move: int) -> float:
        if rarely(not _is_move_of(view, move, actions)):
            raise ValueError(refusal)
        return value(view, int(move))

    return of_move


class Words(ModuleType):
    """A module, since that is what the compiler can look into."""

    def __init__(self, game: Game) -> None:
        super().__init__(f"montecard.words.{game.name}")
        names = vars(self)
        names["_game"] = game
        for word, labels in labels_of(game).items():
            names.update({f"{word}_{label}".upper(): value for label, value in labels.items()})
        for word, feature in features_of(game).items():
            names[word] = _about_a_move(game, word, feature) if feature.actions else feature.value
        names.update({f"{word}_moves": _moves_of(number) for number, word in enumerate(actions_of(game))})

    def __getattr__(self, name: str) -> Any:
        known = [word for word in vars(self) if not word.startswith("_")]
        raise AttributeError(f'{self._game.name} has no word "{name}". {suggestion(name, known)}')

    def __reduce__(self) -> tuple[Any, ...]:
        return words, (self._game,)


def _vocabulary(game: Game) -> tuple[list[str], ...]:
    return list(actions_of(game)), list(game.view.layout)


def check_words(game: Game, reach: Reach) -> None:
    """Refuses two slips that would play on with wrong values: another game's words, and a feature with no call."""
    found = [use for use in reach.uses if isinstance(use.owner, Words)]
    if (
        found
        and not any(use.owner._game is game.home for use in found)
        and all(_vocabulary(use.owner._game) != _vocabulary(game) for use in found)
    ):
        raise InputError(
            f"{found[0].place}: these are the words of {found[0].owner._game.name}, and the game is {game.name}. "
            f'Write words("{game.spec}")'
        )
    for use in found:
        if callable(use.value) and _OPERATION.match(use.then):
            feature = features_of(use.owner._game).get(use.name)
            arguments = "view, move" if feature and feature.actions else "view"
            raise InputError(f"{use.place}: {use.name} is a function: write {use.name}({arguments})")


def words(game: str | Game) -> Words:
    """A game's words, for use in a Python strategy. With `spicy = words("spicy")` there are:

    spicy.play_moves(view)     an action's legal moves, which may be none
    spicy.pile(view)           a feature of the view
    spicy.truth(view, move)    a feature of a move
    spicy.TRAIT_SPICE          a named value of a feature
    """
    return _words(game_in_play(game))


_words = functools.lru_cache(maxsize=64)(Words)
