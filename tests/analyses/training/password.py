"""Each player names a number once, and scores for naming the one that the rules ask for. The view does not show it."""

from montecard.kit import OVER, BaseState, BaseView, Game, Record, Whole, nested, whole, wholes


class View(BaseView):
    named = whole()


class Metrics(Record):
    turns = whole()


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    asked = whole()
    right = wholes(3)


def prepare(state, rules):
    state.asked = rules["asked"]


def apply(state, move):
    state.right[state.mover] = move == state.asked
    state.view.named += 1
    state.mover = state.mover + 1 if state.view.named < state.view.players else OVER


def score(state, scores):
    for seat in range(state.view.players):
        scores[seat] = state.right[seat]


GAME = Game(
    name="password",
    players=range(2, 4),
    state=State,
    moves=[f"name {n}" for n in range(4)],
    options=[Whole("asked", "the number to name", 0, low=0, high=3)],
    prepare=prepare,
    start=lambda state: None,
    legal_moves=lambda view: [0, 1, 2, 3],
    apply=apply,
    score=score,
)
