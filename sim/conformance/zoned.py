"""The one way in which a game with zones can leak: a move that is meant to be secret, and is not said to be."""

import copy
import random

from montecard.sim.conformance.secrets import view_of
from montecard.sim.model.fault import Fault
from montecard.sim.model.parts import action_names
from montecard.sim.model.position import Position
from montecard.sim.zones.moving import KIND, MOVE, SHAPE

MOVES_TRIED = 3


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
    other, afters, actions = (seat + 1) % position.rules.players, [], action_names(game.moves)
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
