"""Reads and writes `.crowd` files, in which `fit` saves simulated groups of players (clubs).

Each `person(...)` line is one club, and gives ranges for its parameters (dials). One club fills all seats of a game.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import read_text
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.values import call_text, normalize
from montecard.strategies.contract import Policy, settle_params
from montecard.strategies.crowd.draws import Drawn
from montecard.strategies.crowd.person import PERSON, dials_of
from montecard.strategies.crowd.ranges import Range, at_lows, read_ranges
from montecard.strategies.spec_syntax import split_arguments, split_parts
from montecard.strategies.text.tokens import NARROW

CLUBS_SUFFIX = ".crowd"
MAX_CLUBS = 2000
NO_FIT = "No crowd fits these notes. These are only the nearest."


def clubs_text(game: Game, clubs: Iterable[Mapping[str, Any]], comments: Sequence[str]) -> str:
    """The text of a `.crowd` file."""
    lines = [*(f"# {' '.join(each.split())}" for each in comments), f"game {game.name}"]
    return "\n".join([*lines, *(call_text(PERSON, club) for club in clubs), ""])


def read_clubs(game: Game, path: Path) -> list[dict[str, str]]:
    """Reads a `.crowd` file, and returns each club's parameters as they were typed."""
    clubs: list[dict[str, str]] = []
    for number, typed in enumerate(read_text(path, "crowd file").splitlines(), 1):
        line = typed.translate(NARROW).partition("#")[0].strip("\ufeff \t")
        try:
            if typed.strip("# ") == NO_FIT:
                raise refusal(
                    "failed_fit",
                    "no crowd fitted the notes behind this file, so its clubs say nothing about yours. Mend the "
                    "notes and fit again, or use crowd",
                )
            if (named := re.fullmatch(r"(\w+)[\s:=]+(.+)", line)) and as_english(
                normalize(named[1]), ["game"]
            ) == "game":
                if not (game.is_called(named[2]) or game.home.is_called(named[2])):
                    raise refusal("wrong_game", "these clubs play {value}, not {game}", value=named[2], game=game.name)
            elif line:
                clubs.append(_read_club(game, line))
                if clubs[-1].get("base") != clubs[0].get("base"):
                    raise refusal("bad_crowd", "all clubs must have the same base")
            if len(clubs) > MAX_CLUBS:
                raise refusal("over_limit", "more than {max_clubs:,} clubs, the limit", max_clubs=MAX_CLUBS)
        except InputError as error:
            raise InputError(tr("{path}, line {number}: {error}", path=path, number=number, error=error)) from None
    if not clubs:
        raise refusal("bad_crowd", "{path} has no clubs: each is a line such as person(skill=0.2:0.6)", path=path)
    return clubs


def _read_club(game: Game, line: str) -> dict[str, str]:
    parts = split_parts(line)
    if as_english(normalize(parts.name), [PERSON]) != PERSON or parts.layers:
        raise refusal("bad_crowd", "a club is a line such as person(skill=0.2:0.6), not {line}", line=quoted(line))
    given = split_arguments(parts.arguments)
    _ranges(dials_of(game), given)
    return given


def _ranges(dials: Mapping[str, Any], club: Mapping[str, Any]) -> dict[str, Range]:
    """A club's range for every dial. A dial that was not given a range gets one of zero width."""
    given = {name: value for name, value in club.items() if name != "base"}
    values = settle_params(PERSON, dials, at_lows(given))
    fixed = {name: Range(name, value, value, whole=False) for name, value in values.items()}
    return fixed | read_ranges(PERSON, dials, given)


def in_clubs(text: str, people: Policy, clubs: Iterable[Mapping[str, Any]]) -> Drawn:
    """A `person` whose dials are drawn, for each game, from the ranges of one of the clubs."""
    return Drawn(text, people, tuple(_ranges(people.parameters, club) for club in clubs))
