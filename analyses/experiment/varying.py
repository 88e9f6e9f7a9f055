"""What a comparison varies: the names and values after `--vary`, the placeholders that they fill, and other games.

One seed gives several games, such as a game and its house rules, the deals that they share.
"""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from montecard.analyses.request import as_list
from montecard.sim.errors import given_for, quoted, refusal
from montecard.sim.language import msg
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.model.options import Option
from montecard.sim.model.rules import find_option
from montecard.sim.parsing.ranges import MAX_POINTS, split_items
from montecard.sim.parsing.values import format_value, normalize, read_list

GAME = "game"
MOST_GAMES = 20
PLACEHOLDER_PATTERN = re.compile(r"[{｛]\s*(\w+)\s*[}｝]")


def read_vary(vary: Any) -> dict[str, Any]:
    """Each name with its values as given, or with None for all of them. It takes a mapping, or NAME=VALUES texts."""
    if isinstance(vary, Mapping):
        items = [(str(name), _kept(values)) for name, values in vary.items()]
    else:
        parts = [re.split("[=＝]", str(text), maxsplit=1) for text in as_list(vary)]
        items = [(name, values[0] if values else None) for name, *values in parts]
    found: dict[str, Any] = {}
    for name, values in items:
        for typed in read_list(name) or [""] if values is None else [name]:
            each = normalize(typed).strip("{} ")
            if not each:
                raise refusal("bad_pair", "--vary takes NAME=VALUES, such as end_depth=10:70, and one has no name")
            if each in found:
                message = msg("--vary names {each} twice: list all its values in one, with commas")
                raise refusal("given_twice", message, each=quoted(each))
            found[each] = values
    return found


def _kept(values: Any) -> Any:
    """The values, with an iterator turned into a list, since they are read more than once."""
    return list(itertools.islice(values, MAX_POINTS + 1)) if isinstance(values, Iterator) else values


def filled(given: Any, values: Mapping[str, Any]) -> Any:
    """A text, or a list or mapping of texts, with its placeholders filled in. Those with no value are left alone."""
    if isinstance(given, Mapping):
        return {filled(key, values): filled(item, values) for key, item in given.items()}
    if isinstance(given, list | tuple):
        return type(given)(filled(item, values) for item in given)
    if not isinstance(given, str):
        return given
    return PLACEHOLDER_PATTERN.sub(lambda name: format_value(values.get(normalize(name[1]), name[0])), given)


def label_of(game: Game) -> str:
    """A game's label in a comparison: its SPEC, or for a compiled game from a file, the name as it was typed."""
    return (game.origin.typed if game.origin and not game.uncompiled else "") or game.spec


def games_compared(first: Game, given: Any) -> dict[str, Game]:
    """The games that `--vary game` names, by label, in the order given. `first` leads, unless it is among them."""
    is_one = isinstance(given, Game | os.PathLike)
    names = split_items(given) if isinstance(given, str) else [given] if is_one else given
    if not isinstance(names, Sequence) or not names or "" in names:
        raise refusal(
            "missing_option", "name the games to compare, as in --vary game={game},other.py", game=label_of(first)
        )
    if len(names) > MOST_GAMES:
        raise refusal("over_limit", "at most {most} games can be compared at once", most=MOST_GAMES)
    with given_for(GAME, given):
        listed = [find_game(name) for name in names]
    games: dict[str, Game] = {}
    for game in listed if any(each.identity == first.identity for each in listed) else [first, *listed]:
        if games.setdefault(label := label_of(game), game).identity != game.identity:
            raise refusal(
                "given_twice", "two of the games are named {name}: give each its own name", name=quoted(label)
            )
    return games


def has_option(game: Game, name: Any) -> bool:
    """Whether a game has an option of that name."""
    return any(normalize(option.name) == normalize(name) for option in game.options)


def option_in(games: Sequence[Game], name: str) -> Option:
    """The option of the first game that has it. If none has, the game with most options suggests the nearest."""
    found = next((game for game in games if has_option(game, name)), None)
    return find_option(found or max(games, key=lambda game: len(game.options)), name)


def rules_for(game: Game, rules: Mapping[str, Any]) -> dict[str, Any]:
    """The entries of `rules` that name an option of this game."""
    return {name: value for name, value in rules.items() if has_option(game, name)}
