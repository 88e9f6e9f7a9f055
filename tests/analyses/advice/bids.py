"""A game of one decision: pass, which wins half of the games, or bid. The rule `case` says what each bid wins."""

from montecard.kit import OVER, BaseState, BaseView, Feature, Game, Record, Whole, below, nested, whole

BIDS = 20
SEVEN, BY_STAKES, ALL_ALIKE, ALL_BAD, HIGH_STAKES, RARE_OFFERS = range(6)


class View(BaseView):
    case = whole("what the bids win")
    stakes = whole("0 or 1")
    luck = whole("from 0 to 99")


class Metrics(Record):
    turns = whole("turns")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    winner = whole("who won")


def start(state):
    state.view.stakes, state.view.luck, state.mover = below(state.cards, 2), below(state.cards, 100), 0


def legal_moves(view):
    """With RARE_OFFERS, bids 3 and 4 are seldom on offer, and bid 4 only in positions that are nearly won."""
    if view.case == RARE_OFFERS:
        return [move for move in range(5) if (move != 3 or view.luck < 8) and (move != 4 or view.luck >= 92)]
    return [move for move in range(BIDS + 1)]  # noqa: C416


def percent(view, move):
    if view.case == RARE_OFFERS:
        return (40, 30, 20, 55, 0)[move] + 55 * (view.luck >= 92)
    if move == 0:
        return 50
    if view.case == ALL_ALIKE:
        return 100 * ((view.luck * 7 + move * move * 13) % 100 < 50)
    best = 13 if view.case == BY_STAKES and view.stakes else 7
    is_good = view.stakes == 1 if view.case == HIGH_STAKES else move == best and view.case != ALL_BAD
    return 90 if is_good else 10


def apply(state, move):
    state.metrics.turns += 1
    state.winner, state.mover = int(below(state.cards, 100) >= percent(state.view, move)), OVER


def score(state, scores):
    scores[state.winner] = 1


GAME = Game(
    name="bids",
    players=range(2, 5),
    state=State,
    moves=["pass", *(f"bid {number}" for number in range(1, BIDS + 1))],
    options=[Whole("case", "what the bids win", SEVEN, low=0, high=RARE_OFFERS)],
    features=[
        Feature("stakes", "0 or 1", lambda view: view.stakes),
        Feature("odd", "whether the bid is odd", lambda view, move: move % 2, actions=["bid"]),
        Feature("size", "the bid's number", lambda view, move: move, actions=["bid"]),
    ],
    start=start,
    legal_moves=legal_moves,
    apply=apply,
    score=score,
)
