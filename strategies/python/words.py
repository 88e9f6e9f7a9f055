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
from montecard.sim.kernel.records import Row, record_type, whole, wholes
from montecard.sim.loading.registry import game_in_play
from montecard.sim.model.game import Game
from montecard.sim.model.parts import GRID_SIDE, Feature
from montecard.strategies.contract import generated
from montecard.strategies.text.steps import grid_of
from montecard.strategies.text.vocabulary import actions_of, features_of, labels_of, word_for

# The steps that follow a value which is compared, reckoned with or tested.
_OPERATION = re.compile(
    r"(LOAD_(CONST|SMALL_INT|FAST\w*) \d+ )?(COMPARE|BINARY)_OP|POP_JUMP\w*_(TRUE|FALSE)|TO_BOOL|UNARY"
)
_IS_LISTED = "is_listed(view, view._moves_{0}, view._count_{0}, move)"
_IS_IN_GRID = f"(in_grid(view, move) if view._has_grid else {_IS_LISTED})"


@functools.lru_cache(maxsize=64)
def users_view(game: Game) -> type[Any]:
    """The copy of the view that users' code gets. It also has each action's legal moves, and the sets of a grid."""
    listing = {"_place": whole("where the last move that was looked up lies")}
    listing["_columns"] = wholes(GRID_SIDE, "by row of a grid, the set of its legal columns", bits=32)
    listing["_has_grid"] = whole("0 under house rules, where the game's words still serve")
    for action in range(len(game.actions)):
        listing |= {f"_count_{action}": whole(), f"_moves_{action}": wholes(max(game.max_moves, 2))}
    return record_type("View", listing, game.view)


@kernel
def _is_listed(view: Any, moves: Row, count: int, move: int) -> bool:
    """The search starts where the last one ended, since moves are mostly looked at in order."""
    place = view._place
    for _ in range(count):
        place = place if place < count else 0
        if moves[place] == move:
            view._place = place
            return True
        place += 1
    return False


@kernel
def _is_in_grid(view: Any, move: Any) -> bool:
    if move is None or not 0 <= move < GRID_SIDE * GRID_SIDE or move != int(move):
        return False
    return has_bit(view._columns[int(move) // GRID_SIDE], int(move) % GRID_SIDE)


def _moves_of(action: int) -> Callable[[Any], Row]:
    return kernel(generated(f"def moves_of(view):\n    return view._moves_{action}[: view._count_{action}]", {}))


def _about_a_move(game: Game, word: str, feature: Feature) -> Callable[[Any, int], float]:
    """The feature, which refuses a move that it would give a meaningless number for."""
    value, own, grid = feature.value, [word_for(action) for action in feature.actions], grid_of(game)
    refusal = f"{word}(view, move) takes only a legal move of the action {' or '.join(own)}"
    tests = (
        (_IS_IN_GRID if grid and grid[0] == number else _IS_LISTED).format(number)
        for number, action in enumerate(actions_of(game))
        if action in own
    )
    source = f"def is_own(view, move):\n    return {' or '.join(tests)}"
    is_own = kernel(generated(source, {"in_grid": _is_in_grid, "is_listed": _is_listed}))

    @kernel
    def of_move(view: Any, move: int) -> float:
        if rarely(not is_own(view, move)):
            raise ValueError(refusal)
        return value(view, int(move))

    return of_move


class GameFunctions(ModuleType):
    """A game's actions, features and labels as attributes. It is a module, since Numba can look into those."""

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
    """Refuses two mistakes that would give wrong values silently: another game's `words`, and an uncalled feature."""
    found = [use for use in reach.uses if isinstance(use.owner, GameFunctions)]
    if (
        found
        and not any(use.owner._game is game.home for use in found)
        and all(_vocabulary(use.owner._game) != _vocabulary(game) for use in found)
    ):
        raise InputError(
            f"{found[0].place}: these are the words of {found[0].owner._game.name}, and the game is {game.name}. "
            f'Write words("{game.spec}")',
            code="bad_strategy",
        )
    for use in found:
        if callable(use.value) and _OPERATION.match(use.then):
            feature = features_of(use.owner._game).get(use.name)
            arguments = "view, move" if feature and feature.actions else "view"
            raise InputError(
                f"{use.place}: {use.name} is a function: write {use.name}({arguments})", code="bad_strategy"
            )


def words(game: str | Game) -> GameFunctions:
    """A game's words, for use in a Python strategy. With `spicy = words("spicy")` there are:

    spicy.play_moves(view)     an action's legal moves, which may be none
    spicy.pile(view)           a feature of the view
    spicy.truth(view, move)    a feature of a move
    spicy.TRAIT_SPICE          a named value of a feature
    """
    return _words(game_in_play(game))


_words = functools.lru_cache(maxsize=64)(GameFunctions)
