"""What can still go wrong in a game with zones: a secret move that is announced, and a history that no deal fits."""

import copy
import functools
import random
from collections.abc import Callable
from typing import Any

from montecard.sim.conformance.secrets import view_of
from montecard.sim.kernel.records import address_of, blank, copy_record, record_at
from montecard.sim.kernel.streams import Stream, open_stream
from montecard.sim.model.fault import Fault
from montecard.sim.model.game import Game
from montecard.sim.model.parts import OVER, action_names
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules
from montecard.sim.zones.moving import KIND, MOVE, SHAPE

MOVES_TRIED, GAMES_TRIED, DECISIONS_TRIED, MOST_STEPS = 3, 3, 3, 200


def _without_moves(position: Position, seat: int) -> bytes:
    """A seat's view, less the moves that it was told of."""
    view = view_of(position, seat)
    entries = view._past.entries
    entries[entries & KIND == MOVE] &= SHAPE
    return bytes(view)


def check_secret_moves(position: Position, rng: random.Random) -> None:
    """Checks that moves which differ only in what they do to hidden fields are not announced to the others."""
    game, seat = position.game, position.mover
    if game.secret is not None or position.rules.players == 1:
        return
    other, afters, actions = (seat + 1) % position.rules.players, list[Any](), action_names(game.moves)
    for move in rng.sample(position.moves(), min(len(position.moves()), MOVES_TRIED)):
        (after := copy.copy(position)).play(move)
        while after.state.view._past.is_choosing and after.mover > seat:
            after.play(after.moves()[0])
        for earlier, twin in afters:
            hidden = game.zoning.hidden
            if (
                actions[earlier] == actions[move]
                and _without_moves(twin, other) == _without_moves(after, other)
                and bytes(view_of(twin, other)) != bytes(view_of(after, other))
                and twin.state.raw[hidden].tobytes() != after.state.raw[hidden].tobytes()
            ):
                raise Fault(
                    "leak",
                    f'"{game.moves[earlier]}" and "{game.moves[move]}" change only what is hidden, and yet the others '
                    f'are told which was made. If they must not know, give the Game secret=["{actions[move]}"]. '
                    "If they may, give it secret=[]",
                )
        afters.append((move, after))


def world_for(game: Game, view: Any, key: int) -> Any:
    """A state that fits a view, from the game's compiled sampler. Its mover is OVER if none was found."""
    _sampler(game)(address_of(world := game.state()), address_of(view), key)
    return world


@functools.lru_cache(maxsize=16)
def _sampler(game: Game) -> Callable[[int, int, int], None]:
    from montecard.sim.compiler.graph import compiled

    sample, layout, view_layout = game.sample, game.state, game.view
    assert sample

    def sample_at(world_at: int, view_at: int, key: int) -> None:
        world, rng = record_at(layout, world_at), blank(Stream)
        copy_record(world.view, record_at(view_layout, view_at))
        open_stream(rng, key)
        sample(world, rng)

    return compiled(sample_at, checked=True)


def check_worlds_found(rules: Rules, rng: random.Random) -> None:
    """Checks that, at some decisions of random games, a deal is found that fits all that the mover has seen."""
    game = rules.game
    for _ in range(GAMES_TRIED):
        position, views = Position(game, rules.players, rules.given, rng.getrandbits(63)), list[Any]()
        while not position.over and len(views) < MOST_STEPS:
            views.append(position.view())
            position.play(rng.choice(position.moves()))
        whole = [view for view in views if view._past.count <= view._past.room >= 4 * view._past.own_count]
        for view in rng.sample(whole, min(len(whole), DECISIONS_TRIED)):
            if world_for(game, view, rng.getrandbits(63)).mover == OVER:
                raise Fault(
                    "sampler",
                    f"no deal was found that fits what a seat had seen after {views.index(view)} moves, so there would "
                    "be no hints. The rules may say something of hidden cards that few deals fit: let the cards "
                    "themselves be seen, with show() or give(..., shown=True)",
                )
