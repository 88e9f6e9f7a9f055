"""No Thanks! as one would write it for speed: the deck and the hands are sets of bits."""

from typing import Any

from montecard import kit
from montecard.kit import OVER, Row, has_bit, kernel, nested, whole, wholes

TAKE, PASS = range(2)
ALL_CARDS = 2**36 - 2**3


class View(kit.BaseView):
    chips, card, pot, left, purse, cost = (whole() for _ in range(6))
    taken = wholes(7)


class Metrics(kit.Record):
    turns = whole()


class State(kit.BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    deck = whole()
    gained = wholes(7)


@kernel
def flip(state: Any) -> None:
    state.view.card, state.view.pot = kit.random_bit(state.cards, state.deck), 0
    state.deck ^= 1 << state.view.card
    state.view.left -= 1


@kernel
def start(state: Any) -> None:
    state.deck, state.view.left = ALL_CARDS, 24
    flip(state)


@kernel
def observe(state: Any, seat: int) -> None:
    view, card, held = state.view, state.view.card, state.view.taken[seat]
    view.purse = view.chips + state.gained[seat]
    view.cost = card * (1 - has_bit(held, card - 1)) - (card + 1) * has_bit(held, card + 1) - view.pot


@kernel
def legal_moves(view: Any, moves: Row) -> int:
    moves[0], moves[1] = TAKE, PASS
    return 1 + (view.purse > 0)


@kernel
def apply(state: Any, move: int) -> None:
    view, seat = state.view, state.mover
    state.metrics.turns += 1
    if move == PASS:
        state.gained[seat] -= 1
        view.pot += 1
        state.mover = kit.left_of(view, seat)
    else:
        state.gained[seat] += view.pot
        view.taken[seat] |= 1 << view.card
        if view.left > 0:
            flip(state)
        else:
            state.mover = OVER


@kernel
def score(state: Any, scores: Row) -> None:
    for seat in range(state.view.players):
        held, points = state.view.taken[seat], -state.view.chips - state.gained[seat]
        lowest = held & ~(held << 1)
        while lowest:
            points += kit.lowest_bit(lowest)
            lowest = kit.without_lowest(lowest)
        scores[seat] = points


GAME = kit.Game(
    name="no_thanks_bits", players=range(3, 8), state=State, moves=["take", "pass"], lowest_wins=True,
    options=[kit.Whole("chips", "", {3: 11, 4: 11, 5: 11, 6: 9, 7: 7}, 0, 30)],
    start=start, observe=observe, legal_moves=legal_moves, apply=apply, score=score,
    is_legal=kernel(lambda view, move: (move == TAKE) | ((move == PASS) & (view.purse > 0))),
    random_move=kernel(lambda view, rng: kit.below(rng, 1 + (view.purse > 0))),
)  # fmt: skip
