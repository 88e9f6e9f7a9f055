"""A newcomer to Go da Cheese, who judges each queue by its look and plans nothing."""

from montecard.sim.games.cheese.cards import CAT, DOG, DRAW, HIDE, PICK, PLACE, SHOW
from montecard.sim.games.cheese.features import is_cat, last_rival, prey
from montecard.sim.games.cheese.moves import may_place, random_move
from montecard.sim.games.cheese.state import FACING, PICKING, TURN, View
from montecard.sim.kit import Record, Stream, below, chance, kernel, random_bit
from montecard.strategies.contract import Strategy, param

MICE, DOGS = (1 << CAT) - 1, 1 << DOG
CATS = DOGS - 1 - MICE


class Casual(Record):
    """The newcomer's parameters."""

    slip: float = param(0.1, 0, 1, "the chance of a random move")


@kernel
def roomiest_queue(view: View, rng: Stream) -> int:
    """The queue with the most cheese to spare; of several, a random one."""
    best, most, first = 0, -(2**31), below(rng, view.queue_count)
    for step in range(view.queue_count):
        number = (first + step) % view.queue_count
        room = view.queues[number].cheese - view.queues[number].length
        if room > most:
            best, most = number, room
    return best


@kernel
def fitting_cards(view: View) -> int:
    """The cards to pick from: a dog behind a cat, a cat behind two or more mice, else a mouse, else any held."""
    held, length = view.own.held, view.queues[view.queue].length
    if held & DOGS and is_cat(last_rival(view, view.queue, length)):
        return DOGS
    if held & CATS and prey(view, view.queue, length) >= 2:
        return held & CATS
    return held & MICE if held & MICE else held


def casual(view: View, params: Casual, memory: Record, rng: Stream) -> int:
    """Places as soon as it can, and lays whatever looks fitting."""
    if chance(rng, params.slip):
        return random_move(view, rng)
    if view.phase == TURN:
        return PLACE if may_place(view) else DRAW
    if view.phase == PICKING:
        return PICK + roomiest_queue(view, rng)
    if view.phase == FACING:
        return HIDE if below(rng, 2) else SHOW
    return random_bit(rng, fitting_cards(view))


CASUAL = Strategy(
    "casual",
    "places as soon as it can, starts at the roomiest queue, and lays a cat or a dog at the first fair chance",
    casual,
    Casual,
)
