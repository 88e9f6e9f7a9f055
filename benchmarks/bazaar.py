"""A tiny, sound game, with options that plant faults in it.

Each turn, a player sees two cards and the kind that is in demand, and takes a card or works for a wage. A card scores
its points, twice over if it is in demand. A die adds some luck to each final score.
"""

# ruff: noqa: ANN001, ANN201 (it is written as a game's author would write it)
from montecard.kit import (
    OVER,
    BaseState,
    BaseView,
    Cards,
    Game,
    Record,
    Strategy,
    Whole,
    below,
    nested,
    whole,
    wholes,
)

CARDS = Cards("bazaar.csv")
WORK, TURNS = 4, 6


class View(BaseView):
    sheet = nested(CARDS.sheet)
    wage = whole()
    head_start = whole()
    die = whole()
    left = whole("one card on offer")
    right = whole("the other")
    demand = whole()


class Metrics(Record):
    turns = whole("turns by all players")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    points = wholes(4)


def offer(state):
    view = state.view
    view.left, view.demand = below(state.cards, 4), below(state.cards, 4)
    view.right = (view.left + 1 + below(state.cards, 3)) % 4


def start(state):
    state.points[0] = 100 * state.view.head_start
    offer(state)


def gain(view, move):
    return view.wage if move == WORK else view.sheet.points[move] * (2 if move == view.demand else 1)


def apply(state, move):
    view = state.view
    state.points[state.mover] += 100 * gain(view, move) + below(state.order, 100 * view.die)
    state.metrics.turns += 1
    state.mover = OVER if state.metrics.turns == TURNS * view.players else (state.mover + 1) % view.players
    offer(state)


def score(state, scores):
    for seat in range(state.view.players):
        scores[seat] = state.points[seat]


def greedy(view, params, memory, rng):
    best = view.left if gain(view, view.left) >= gain(view, view.right) else view.right
    return best if gain(view, best) > view.wage else WORK


STRATEGIES = [Strategy("greedy", "makes the move that scores most", greedy)]
GAME = Game(
    name="bazaar",
    players=range(2, 5),
    usual_players=3,
    state=State,
    cards=CARDS,
    moves=[*CARDS.moves("take"), "work"],
    options=[
        Whole("wage", "points for working", 5, low=0, high=20),
        Whole("head_start", "points for the first seat", 0, low=0, high=20),
        Whole("die", "the most points of luck in a turn", 6, low=1, high=10_000),
    ],
    start=start,
    legal_moves=lambda view: [view.left, view.right, WORK],
    apply=apply,
    score=score,
    card_taken=lambda view, move: -1 if move == WORK else move,
)
