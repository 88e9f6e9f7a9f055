"""Reads a kind of situation for `advise`, and groups its legal moves into the options that a player thinks of."""

import contextlib
import functools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from montecard.analyses.results.advice import OptionName
from montecard.sim.errors import quoted, refusal, unknown, within
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import nested, reals, record_type, whole, wholes
from montecard.sim.kernel.streams import Stream
from montecard.sim.language import msg
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules
from montecard.sim.notation import notation_of
from montecard.sim.parsing.values import format_value, normalize
from montecard.strategies.text.expressions import parse_expression
from montecard.strategies.text.interpreter import encode, feature_reader, interpreter_of
from montecard.strategies.text.rules import read_script
from montecard.strategies.text.scope import Scope
from montecard.strategies.text.steps import action_lister, holds, steps_of
from montecard.strategies.text.vocabulary import actions_of, features_of, word_for

MOST_BY = 2
WHOLE, BY_MOVE = -1, -2  # in place of a feature's number: all of an action's moves are one option, or each is one
OUTSIDE = -math.inf  # the value of the asked action's moves that fail the condition
OWN, NAMED, HIGHEST, LOWEST = range(4)  # how a move is picked from its group
NAMING_STEPS = 2000


class GroupOption(NamedTuple):
    """A group of moves, and `how` one is picked from it. `what` is the number of the named move, or of the feature.

    A group is the moves of an action, by its number, for which the feature that splits it has one value.
    """

    action: int
    value: float
    how: int = OWN
    what: int = 0

    @property
    def group(self) -> "GroupOption":
        return GroupOption(self.action, self.value)


@dataclass(frozen=True)
class Situation:
    """An action and a condition. `splits` has, for each action, the feature that divides its moves into options."""

    action: str
    when: str
    by: tuple[str, ...]
    splits: tuple[int, ...]

    def encoded(self, game: Game) -> bytes:
        """The condition as a rule for the interpreter."""
        text = f"{self.action} when {self.when}" if self.when else self.action
        script = read_script(game, text)
        if len(script.rules) > 1 or script.params or script.rules[0].preference:
            message = msg('--when takes one condition, and {when} is more: join tests with "and"')
            raise refusal("bad_situation", message, when=quoted(self.when))
        return encode(game, script.rules[0], {})


def read_situation(game: Game, action: Any, when: Any, by: list[Any], split: Any) -> Situation:
    """Checks the options of `advise` that name a kind of situation."""
    if not game.actions:
        message = msg("{name} has no actions, and a situation is named by one: give its Game some")
        raise refusal("game_lacks_part", message, name=game.name)
    if (word := word_for(str(action))) not in actions_of(game):
        raise unknown("action", action, actions_of(game), within(game.name))
    names = tuple(dict.fromkeys(_feature_for(game, word, part) for each in by for part in normalize(each).split(",")))
    if len(names) > MOST_BY:
        message = msg("--by takes one or two features, and was given {count}: a chart has no room for more")
        raise refusal("bad_situation", message, count=len(names))
    splits = {each: _usual_split(game, each) for each in actions_of(game)}
    if split is not None:
        if not features_of(game)[feature := _feature_for(game, word, split)].actions:
            message = msg("{feature} is the same for every move, so it cannot split them. Use --by {feature}")
            raise refusal("bad_situation", message, feature=feature)
        splits[word] = features_of(game).number(feature)
    condition = "" if when is None else str(when).strip()
    situation = Situation(word, condition.removeprefix("when "), names, tuple(splits.values()))
    situation.encoded(game)
    return situation


def _feature_for(game: Game, action: str, name: Any) -> str:
    word = word_for(str(name))
    node = Scope(game, action, ()).settle(parse_expression(word if word in features_of(game) else str(name)))
    if node.kind != "feature":
        raise refusal("bad_situation", "{name} is not the name of one feature", name=quoted(name))
    return node.value


def _usual_split(game: Game, action: str) -> int:
    if game.zoning or not (notation := notation_of(game.home)):
        return BY_MOVE
    feature = notation.options.get(action, ("",))[0]
    return features_of(game).number(feature) if feature else WHOLE


def described(rules: Rules, situation: Situation, option: GroupOption, options: Sequence[GroupOption]) -> OptionName:
    """An option's `action` and `name`, and the parts of that name, from which a report words it."""
    game, split = rules.game, situation.splits[option.action]
    named, notation = _named(rules, situation, option, options), notation_of(game.home)
    if option.value == OUTSIDE:
        return named | {"is_outside": True}
    if split in (WHOLE, BY_MOVE) or (notation and split == _usual_split(game, named["action"])):
        return named
    feature = features_of(game).word(split)
    return named | {"test": f"{feature} == {value_name(game, feature, option.value).replace(' ', '_')}"}


def _named(rules: Rules, situation: Situation, option: GroupOption, options: Sequence[GroupOption]) -> OptionName:
    group, action = _group_name(rules, situation, option), list(actions_of(rules.game))[option.action]
    if option.how == NAMED:
        move = _move_name(rules, option.action, option.what)
        if situation.splits[option.action] == WHOLE and option.value != OUTSIDE:
            return {"action": action, "name": move}
        return {"action": action, "name": f"{group}: {move}", "group": group, "move": move}
    if option.how != OWN:
        feature, is_lowest = features_of(rules.game).word(option.what), option.how == LOWEST
        name = f"{group}, with the {'lowest' if is_lowest else 'highest'} {feature}"
        return {"action": action, "name": name, "group": group, "feature": feature, "lowest": is_lowest}
    if any(other.group == option != other for other in options):
        return {"action": action, "name": f"{group}, by your usual pick", "group": group}
    return {"action": action, "name": group}


def _group_name(rules: Rules, situation: Situation, option: GroupOption) -> str:
    game, split = rules.game, situation.splits[option.action]
    action, notation = list(actions_of(game))[option.action], notation_of(game.home)
    spoken = action.replace("_", " ")
    if option.value == OUTSIDE:
        return msg("{action}, outside the condition", action=spoken)
    if split == BY_MOVE:
        return _move_name(rules, option.action, int(option.value))
    feature = "" if split == WHOLE else features_of(game).word(split)
    if notation and (known := notation.options.get(action)) and known[0] == feature:
        names = known[1]
        return msg(names, value=format_value(option.value)) if isinstance(names, str) else names[int(option.value)]
    if not feature:
        return spoken
    return msg(
        "{action} with {feature} {value}", action=spoken, feature=feature, value=value_name(game, feature, option.value)
    )


def value_name(game: Game, feature: str, value: float) -> str:
    """A feature's value as a user reads it: its label, or the number to four significant digits."""
    labels = features_of(game)[feature].labels
    return labels[int(value)] if value in range(len(labels)) else format_value(float(f"{value:.4g}"))


def _move_name(rules: Rules, action: int, move: int) -> str:
    """A move's name. Naming needs a view in which the move is legal, so random play looks for one."""
    game, rng, position = rules.game, random.Random(0), None
    for block in range(NAMING_STEPS):
        if position is None or position.over:
            position = Position(game, rules.players, rules.given, block=block)
        if move in (moves := position.moves()):
            break
        position.play(rng.choice(moves))
    name = str(move)
    with contextlib.suppress(Exception):  # if it never was legal, the game may be unable to name it
        name = game.name_move(position.state.view, move) if position else name
    return name if name != str(move) else f"{game.actions[action].name} (move {move})"


@functools.lru_cache(maxsize=64)
def sorting_record(game: Game) -> type[Any]:
    """The layout in which a situation's legal moves are sorted into groups."""
    fields = {
        "rule": whole("the address of the encoded condition"),
        "rule_size": whole(),
        "action": whole(),
        "by": wholes(MOST_BY, "the features' numbers, or -1"),
        "splits": wholes(len(game.actions)),
        "rng": nested(Stream, "for a condition's `chance`"),
        "work": nested(steps_of(game).work),
        "cell": reals(MOST_BY, "the values of the `by` features; NaN if they differ from move to move"),
        "count": whole("legal moves"),
        "moves": wholes(game.max_moves),
        "groups": wholes(game.max_moves, "by move, its group's place"),
        "is_played": wholes(game.max_moves, "by move"),
        "outcomes": wholes(game.max_moves, "by move, once it is played"),
        "group_count": whole(),
        "actions": wholes(game.max_moves, "by group"),
        "values": reals(game.max_moves, "by group"),
        "own_picks": wholes(game.max_moves, "by group, the place of the player's own pick, or -1 until it is asked"),
    }
    return record_type("Sorting", fields)


@kernel
def group_place(sorting: Any, action: int, value: float) -> int:
    """The index of a group, or `group_count` if there is no such group."""
    group = 0
    while group < sorting.group_count and (sorting.actions[group] != action or sorting.values[group] != value):
        group += 1
    return group


@kernel
def _file_move(sorting: Any, move: int, action: int, value: float) -> None:
    group, place = group_place(sorting, action, value), sorting.count
    sorting.actions[group], sorting.values[group], sorting.own_picks[group] = action, value, -1
    sorting.group_count = max(sorting.group_count, group + 1)
    sorting.moves[place], sorting.groups[place], sorting.is_played[place] = move, group, 0
    sorting.count += 1


@functools.lru_cache(maxsize=64)
def sorter_of(game: Game) -> Callable[[Any, Any], bool]:
    """The kernel `sort_moves(view, sorting)`, which says whether the situation applies, and if so groups the moves."""
    read, interpret, list_action = feature_reader(game), interpreter_of(game), action_lister(game)
    actions = len(game.actions)

    @outlined
    def list_moves(view: Any, action: int, listed: Any) -> int:
        listed.count = listed.left = list_action(view, action, listed.moves)
        return listed.count

    @kernel
    def find_cell(view: Any, sorting: Any, meeting: int) -> None:
        for axis in range(MOST_BY):
            for place in range(meeting):
                value = read(view, sorting.work.kept[place], sorting.by[axis])
                sorting.cell[axis] = value if place == 0 or value == sorting.cell[axis] else math.nan

    @outlined
    def sort_moves(view: Any, sorting: Any) -> bool:
        work = sorting.work
        if list_moves(view, sorting.action, work.lists[sorting.action]) == 0:
            return False
        meeting = interpret(view, work, sorting.rule, sorting.rule_size, sorting.rng)
        if meeting == 0:
            return False
        find_cell(view, sorting, meeting)
        sorting.count = sorting.group_count = 0
        for action in range(actions):
            listed, split = work.lists[action], sorting.splits[action]
            for place in range(list_moves(view, action, listed)):
                move = listed.moves[place]
                value = 1.0 * move if split == BY_MOVE else read(view, move, split)
                if action == sorting.action and not holds(work.kept, 0, meeting, move):
                    value = OUTSIDE
                _file_move(sorting, move, action, value)
        return True

    return sort_moves
