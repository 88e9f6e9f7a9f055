"""A simulated human for Go da Cheese: judges queues at a glance, with habits of drawing, hiding and hunting."""

from montecard.sim.games.cheese.cards import DRAW, HIDE, PICK, PLACE, SHOW
from montecard.sim.games.cheese.moves import may_draw, may_place, random_move
from montecard.sim.games.cheese.state import FACING, LAYING, PICKING, TURN, View
from montecard.sim.kit import Record, Stream, chance, random_bit
from montecard.sim.language import msg
from montecard.sim.model.programs import ask
from montecard.strategies.contract import Strategy
from montecard.strategies.crowd.dials import Style, dial
from montecard.strategies.games.cheese.casual import MICE, fitting_cards, roomiest_queue

SLIPS = 0.25  # the share of its unconsidered moves that it picks at random


class Dials(Style):
    """A person's habits at Go da Cheese."""

    patience: float = dial(
        0.9,
        (0, 1),
        msg("the share of the turns with both choices on which it draws rather than places"),
        msg("people who could place draw instead on {share} of their chances"),
    )
    secrecy: float = dial(
        0.9,
        (0.2, 1),
        msg("the share of its marked cards that it hides when it may"),
        msg("people hide {share} of the marked cards that they may"),
    )
    haste: float = dial(
        0.0,
        (0, 0.4),
        msg("the share of its chances at which it lays a cat or a dog without looking for prey"),
        msg("people throw in a cat or a dog, prey or no prey, on {share} of their chances"),
    )


def person(view: View, dials: Dials, memory: Record, rng: Stream) -> int:
    """Draws, hides and hunts by habit, and thinks some of the other moves through."""
    if view.phase == TURN:
        return DRAW if not may_place(view) or (may_draw(view) and chance(rng, dials.patience)) else PLACE
    if view.phase == FACING:
        return HIDE if chance(rng, dials.secrecy) else SHOW
    hunters = view.own.held & ~MICE
    if view.phase == LAYING and hunters and chance(rng, dials.haste):
        return random_bit(rng, hunters)
    if chance(rng, dials.skill):
        return ask(dials.base, view, memory, 0, rng)
    if chance(rng, SLIPS):
        return random_move(view, rng)
    return PICK + roomiest_queue(view, rng) if view.phase == PICKING else random_bit(rng, fitting_cards(view))


PERSON = Strategy("person", msg("a fallible player, who draws, hides and hunts as its dials say"), person, Dials)
