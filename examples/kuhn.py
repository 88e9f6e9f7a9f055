"""Kuhn poker: three cards, two players, one round of betting. The score is the chips won.

Each player antes one chip and is dealt one card. The first checks or bets one chip. After a check, the second does
the same. A bet is called or folded to. Unless someone folds, the higher card takes the pot.

    montecard run examples/kuhn.py --games 1e7
    montecard run examples/kuhn.py -p examples/kuhn_equilibrium.strategy --games 1e7
    montecard exploit examples/kuhn.py --against random --metric score
"""

from montecard.kit import OVER, Action, BaseState, BaseView, Event, Feature, Game, Record, below, nested, small, whole

CARDS = ("jack", "queen", "king")
MOVES = ("check", "bet", "fold", "call")
CHECK, BET, FOLD, CALL = range(4)


class View(BaseView):
    facing_bet = whole("1 while a bet waits for an answer")
    card = whole("your card: 0 is the jack, 1 the queen, 2 the king")


class Metrics(Record):
    moves = whole("moves made")
    showdowns = whole("1 if the cards were compared")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    dealt = small(3, "the first seat's card, the second's, and the one left over")
    won = whole("chips, by the first seat")


def tell_deal(event, seat):
    return f"Seat {event.seat + 1} is dealt the {CARDS[event.card]}." if seat in (None, event.seat) else None


DEAL = Event("deal", "a card is dealt", {"seat": "who gets it", "card": "which"}, tell_deal, {"card": CARDS})
MOVE = Event(
    "move",
    "a player checks, bets, folds or calls",
    {"seat": "who moves", "move": "what they do", "card": "what they hold"},
    lambda event, seat: f"Seat {event.seat + 1} {MOVES[event.move]}s.",
    {"move": MOVES, "card": CARDS},
)
SHOWDOWN = Event(
    "showdown",
    "the cards are compared",
    {"seat": "who wins", "high": "the winning card", "low": "the losing card"},
    lambda event, seat: f"Seat {event.seat + 1} wins with the {CARDS[event.high]} against the {CARDS[event.low]}.",
    {"high": CARDS, "low": CARDS},
)


def deal_around(state, seat, card, luck):
    """Gives one seat a card, and the other seat one of the two that are left."""
    other = (card + 1 + below(luck, 2)) % 3
    state.dealt[seat], state.dealt[1 - seat], state.dealt[2] = card, other, 3 - card - other


def start(state):
    deal_around(state, 0, below(state.cards, 3), state.cards)
    for seat in range(2):
        DEAL.emit(state, seat=seat, card=state.dealt[seat])
    state.mover = 0


def observe(state, seat):
    state.view.card = state.dealt[seat]


def legal_moves(view, moves):
    moves[0], moves[1] = (FOLD, CALL) if view.facing_bet else (CHECK, BET)
    return 2


def settle(state, winner, chips):
    state.won = chips if winner == 0 else -chips
    state.mover = OVER


def show_down(state, chips):
    winner = 0 if state.dealt[0] > state.dealt[1] else 1
    state.metrics.showdowns = 1
    SHOWDOWN.emit(state, seat=winner, high=state.dealt[winner], low=state.dealt[1 - winner])
    settle(state, winner, chips)


def apply(state, move):
    seat = state.mover
    state.metrics.moves += 1
    MOVE.emit(state, seat=seat, move=move, card=state.dealt[seat])
    if move == FOLD:
        settle(state, 1 - seat, 1)
    elif move == CALL:
        show_down(state, 2)
    elif move == CHECK and seat == 1:
        show_down(state, 1)
    else:
        state.view.facing_bet = move == BET
        state.mover = 1 - seat


def score(state, scores):
    scores[0], scores[1] = state.won, -state.won


def sample(state, rng):
    deal_around(state, state.view.seat, state.view.card, rng)


def action(move, doc):
    def only_move(view, moves):
        moves[0] = move
        return 1 if (move >= FOLD) == view.facing_bet else 0

    return Action(MOVES[move], doc, only_move)


GAME = Game(
    name="kuhn",
    title="Kuhn poker",
    doc="Poker with three cards and one round of betting, whose equilibria are known.",
    players=2,
    state=State,
    max_moves=2,
    length="moves",
    start=start,
    observe=observe,
    legal_moves=legal_moves,
    apply=apply,
    score=score,
    name_move=lambda view, move: MOVES[move],
    all_cards=lambda state: state.dealt,
    sample=sample,
    events=[DEAL, MOVE, SHOWDOWN],
    actions=[
        action(CHECK, "stake nothing more"),
        action(BET, "stake one more chip"),
        action(FOLD, "give up the pot"),
        action(CALL, "match the bet"),
    ],
    features=[Feature("card", "your card", lambda view: view.card, labels=CARDS)],
)
