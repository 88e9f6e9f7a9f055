"""Checks a game's options for one player count, fills in the defaults, and prepares the starting state."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from montecard.sim.errors import InputError, given_for, quoted, refusal, unknown, within
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.options import Handicap, Option, Whole
from montecard.sim.model.parts import BaseState
from montecard.sim.parsing.components import TableFigures
from montecard.sim.parsing.japanese import in_digits
from montecard.sim.parsing.ranges import read_values, with_colons
from montecard.sim.parsing.values import GROUPED, normalize, read_list, read_whole


@dataclass(frozen=True, eq=False)
class Rules:
    """A game's settled options for one player count. `values` has every option, `given` those that the user set."""

    game: Game
    players: int
    values: dict[str, Any]
    given: dict[str, Any]
    prepared: BaseState

    def __reduce__(self) -> tuple[Any, ...]:
        return settle_rules, (self.game, self.players, self.given)

    @property
    def stand_ins(self) -> list[Option]:
        """The options that were left at a default which is only a guess at the published game's value."""
        return [option for option in self.game.options if option.stand_in and option.name not in self.given]

    @property
    def files_read(self) -> list[dict[str, Any]]:
        """The tables that options were given as, each with its `file`, and the `rows` and `columns` that were used."""
        return [{"option": name, **each.source} for name, each in self.given.items() if isinstance(each, TableFigures)]

    def briefer(self) -> "Rules | None":
        """The same rules with one redundant option left out of `given`, or None if no option is redundant."""
        for name in self.given:
            with suppress(InputError):
                rest = {other: value for other, value in self.given.items() if other != name}
                if bytes((without := settle_rules(self.game, self.players, rest)).prepared) == bytes(self.prepared):
                    return without
        return None

    def handicaps(self, player: int) -> dict[str, int]:
        """One player's value of each handicap option that is set. Handicaps follow a player from seat to seat."""
        names = [option.name for option in self.game.options if isinstance(option, Handicap)]
        return {name: self.values[name][player] for name in names if self.values[name] is not None}


def read_players(game: Game, players: Any) -> int:
    """One player count that the game allows, or a refusal that says what was wrong with it."""
    low, high = game.players[0], game.players[-1]
    try:
        return read_whole("players", players, low, high)
    except InputError:
        if GROUPED.fullmatch(normalize(players)):
            raise
        counts = tr("{low} to {high}", low=low, high=high) if low < high else low
        if span := re.fullmatch(r"(\d+) ?(?:[-–~]|to|\.\.) ?(\d+)", with_colons(str(players))):
            message = msg(
                "write a range of player counts with a colon, as in {span}:{span2}. A sweep or a claim takes one"
            )
            raise refusal("bad_players", message, span=span[1], span2=span[2]) from None
        if not re.search(r"\d", in_digits(normalize(players))):
            message = msg(
                "players is how many play ({counts}), not {players}. Name their strategies with -p, or in "
                "Python after the game"
            )
            raise refusal("bad_players", message, counts=counts, players=quoted(players)) from None
        if len(read_list(with_colons(str(players)).replace(":", ","))) > 1:
            message = msg("this takes one player count ({counts}), not several. A sweep or a claim takes {players}")
            raise refusal("bad_players", message, counts=counts, players=players) from None
        message = msg("{game} is for {counts} players, not {players}")
        raise refusal("bad_players", message, game=game.name, counts=counts, players=quoted(players)[1:-1]) from None


def read_player_counts(game: Game, players: Any) -> list[int]:
    """The player counts in 4, "3,4,5", "2:6", "2:6:2" or a sequence. None gives no counts."""
    counts = [] if players is None else read_values("players", players, 1)
    return list(dict.fromkeys(read_players(game, count) for count in counts))


def find_option(game: Game, name: str) -> Option:
    """The game's option of that name, in any letter case or width."""
    if option := game.option_named.get(normalize(name)) or game.option_named.get(re.sub(r"[ -]", "_", normalize(name))):
        return option
    family, dot, _ = normalize(name).partition(".")
    if dot and (members := [option.name for option in game.options if option.name.startswith(family + dot)]):
        # The nearest name would be another card's, which is never what was meant.
        message = msg("no option {name} in {game}. Choose from: {members}.")
        error = refusal("unknown_name", message, name=quoted(name), game=game.name, members=", ".join(members))
        raise error.blaming("rules", name, members)
    raise unknown("option", name, [option.name for option in game.options], within(game.name), "rules")


def values_by_count(option: Option, value: Any) -> dict[int, int] | None:
    """The numbers in a value such as "31/45/39/55/49", for an option whose default depends on the player count."""
    if not (isinstance(option, Whole) and isinstance(option.default, dict) and "/" in normalize(str(value))):
        return None
    if len(parts := normalize(value).split("/")) != len(option.default):
        message = msg("{name} takes one number, or one for each of {counts} players with / between them")
        error = refusal("bad_value", message, name=option.name, counts=", ".join(map(str, option.default)))
        raise error.blaming(option.name, value)
    return dict(zip(option.default, map(option.read, parts), strict=True))


def settle_rules(game: Game, players: Any, given: Mapping[str, Any] | None = None) -> Rules:
    """Checks what the user gave, each option alone and then all together, and fills in the rest."""
    players = read_players(game, players)
    if not isinstance(given, Mapping | None):
        raise refusal(
            "wrong_type", "rules must map each option's name to its value, and {given} does not", given=quoted(given)
        ).blaming("rules", given)
    read: dict[str, Any] = {}
    at_this_count = {}
    for name, value in (given or {}).items():
        option = find_option(game, name)
        if by_count := values_by_count(option, value):
            read[option.name], at_this_count[option.name] = "/".join(map(str, by_count.values())), by_count[players]
            continue
        read[option.name] = value = option.read(value)
        if isinstance(option, Handicap) and value is not None and len(value) != players:
            message = msg("{option} needs one number for each of the {players} players, and has {count}")
            error = refusal("rules_do_not_fit", message, option=option.name, players=players, count=len(value))
            raise error.blaming(option.name, value)
    values = {option.name: option.default_for(players) for option in game.options}
    for option in (each for each in game.options if read.get(each.name) is not None):
        values |= {name: find_option(game, name).read(each) for name, each in option.implies(read[option.name]).items()}
    values |= read | at_this_count
    prepared: Any = game.state()
    prepared.view.players = players
    with given_for(*next(iter(read.items()))) if len(read) == 1 else given_for("rules", given):
        game.prepare(prepared, values)
    return Rules(game, players, values, read, prepared)
