"""The encoder: generated kernels that gather a learned player's observation from the sources that it names."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, nested, record_type, wholes
from montecard.sim.model.game import Game
from montecard.sim.model.programs import Nothing
from montecard.strategies.contract import generated
from montecard.strategies.learned.observation import (
    SURE,
    InputSource,
    Observation,
    actions_in,
    fact_names,
    from_top,
    in_fractions,
    members,
    observation_of,
    seat_after,
    sources_of,
)


@kernel
def _see_nothing(view: Any, params: Any, memory: Any, rng_or_move: Any, facts: Any) -> None:
    pass


_NO_OBSERVATION = Observation(_see_nothing, _see_nothing, Nothing, Nothing)


@dataclass(frozen=True, eq=False)
class Encoder:
    """The kernels that encode a view and its legal moves as records of integers, in the order of their names.

    list_moves(view, spare, moves, actions, ends) -> count    lists the moves, their actions, and each action's end
    encode_view(view, params, memory, rng, values)            fills a record of the type `values`
    encode_move(view, params, memory, action, move, values)   fills a record of the type `move_values`
    """

    observation: Observation
    actions: list[str]
    names: list[str]
    move_names: list[str]
    values: type[Any]
    move_values: type[Any]
    list_moves: Callable[..., int]
    encode_view: Callable[..., None]
    encode_move: Callable[..., None]


def _reading(sources: Sequence[InputSource], actions: list[str]) -> Iterator[str]:
    start = 0
    for place, source in enumerate(sources):
        openings = [f"for i{depth} in range({size}):" for depth, size in enumerate(source.shape)]
        if source.actions:
            openings = [f"if {' or '.join(f'action == {actions.index(name)}' for name in source.actions)}:"]
        index = "0"
        for depth, size in enumerate(source.shape):
            index = f"({index}) * {size} + i{depth}"
        for depth, line in enumerate([*openings, f"values.rest[{start} + {index}] = {source.code}"]):
            yield "    " * depth + line.format(f"feature_{place}")
        start += len(source.values)


def _kernel(
    head: str, lines: Sequence[str], sources: Sequence[InputSource], names: dict[str, Any]
) -> Callable[..., Any]:
    features = {f"feature_{place}": source.feature for place, source in enumerate(sources)}
    scope = {**{each.__name__: each for each in (in_fractions, seat_after, members, from_top)}, **features, **names}
    return kernel(generated("\n    ".join([f"def {head}:", *lines]), scope))


def _lister(game: Game, sure_move: Callable[[Any], int] | None) -> Callable[..., int]:
    actions, lines = actions_in(game), ["count = 0"]
    if sure_move:
        lines += ["moves[0] = sure_move(view)", "if moves[0] >= 0:", "    return 1"]
    for place in range(len(actions)):
        lines += [
            f"for place in range(action_{place}(view, spare)):",
            f"    moves[count], actions[count], count = spare[place], {place}, count + 1",
            f"ends[{place}] = count",
        ]
    names = {f"action_{place}": action.moves for place, action in enumerate(actions)}
    return _kernel(
        "list_moves(view, spare, moves, actions, ends)", [*lines, "return count"], [], names | {"sure_move": sure_move}
    )


def _values(facts: type[Record], sources: Sequence[InputSource]) -> tuple[list[str], type[Any]]:
    rest = [name for source in sources for name in source.values]
    layout = record_type("Values", {"facts": nested(facts), "rest": wholes(max(len(rest), 1))})
    return [*fact_names(facts), *rest], layout


@functools.lru_cache(maxsize=64)
def encoder_of(game: Game, wanted: tuple[str, ...]) -> Encoder:
    """The encoder for some sources. Those that the game no longer has are left out."""
    observation, known = observation_of(game) or _NO_OBSERVATION, sources_of(game)
    actions = [action.name for action in actions_in(game)]
    of_view, of_move = (
        [known[name] for name in wanted if name in known and bool(known[name].actions) == kind]
        for kind in (False, True)
    )
    names, values = _values(observation.facts, of_view)
    move_names, move_values = _values(observation.move_facts, of_move)
    encode_view = _kernel(
        "encode_view(view, params, memory, rng, values)",
        ["look(view, params, memory, rng, values.facts)", *_reading(of_view, actions)],
        of_view,
        {"look": observation.look},
    )
    encode_move = _kernel(
        "encode_move(view, params, memory, action, move, values)",
        ["look_at(view, params, memory, move, values.facts)", *_reading(of_move, actions)],
        of_move,
        {"look_at": observation.look_at},
    )
    is_sure = SURE in wanted and not game.base  # a house rule may change what wins
    list_moves = _lister(game, observation.sure_move if is_sure else None)
    return Encoder(observation, actions, names, move_names, values, move_values, list_moves, encode_view, encode_move)
