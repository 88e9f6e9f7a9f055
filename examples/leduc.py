"""Leduc poker: six cards, two players, two rounds of betting. The score is the chips won.

The deck has two jacks, two queens and two kings. Each player antes one chip and is dealt one card. A round of betting
follows, with at most two raises of 2 chips each. Then one card is turned up, and the raises of a second round are of 4.
A pair with that card wins the showdown; otherwise the higher card does.

    montecard learn examples/leduc.py --metric score --save leduc.player
    montecard run examples/leduc.py -p leduc.player -p random
"""

from montecard.kit import (
    OVER,
    Action,
    BaseState,
    BaseView,
    Event,
    Feature,
    Game,
    Record,
    draw_card,
    nested,
    small,
    whole,
)  # fmt: skip

CARDS = ("jack", "queen", "king")
MOVES = ("fold", "call", "raise")  # a call with nothing to pay is a check
FOLD, CALL, RAISE = range(3)
DECK, MOST_RAISES, FACE_DOWN = 6, 2, 3


class View(BaseView):
    card = whole("your card: 0 is the jack, 1 the queen, 2 the king")
    board = whole("the card turned up, or FACE_DOWN")
    staked = small(2, "by seat, its chips in the pot")
    raises = whole("in this round")
    moves = whole("in this round")
    first_round = whole("the moves that the first round took, once it is over")


class Metrics(Record):
    moves = whole("moves made")
    showdowns = whole("1 if the cards were compared")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    deck = small(DECK, "the first seat's card, the second's, the board, and the rest")
    won = whole("chips, by the first seat")


def tell_deal(event, seat):
    return f"Seat {event.seat + 1} is dealt a {CARDS[event.card]}." if seat in (None, event.seat) else None


DEAL = Event("deal", "a card is dealt", {"seat": "who gets it", "card": "which"}, tell_deal, {"card": CARDS})
BOARD = Event(
    "board",
    "a card is turned up",
    {"card": "which"},
    lambda event, seat: f"The board is a {CARDS[event.card]}.",
    {"card": CARDS},
)
MOVE = Event(
    "move",
    "a player folds, calls or raises",
    {"seat": "who moves", "move": "what they do", "card": "what they hold"},
    lambda event, seat: f"Seat {event.seat + 1} {MOVES[event.move]}s.",
    {"move": MOVES, "card": CARDS},
)
SHOW = Event(
    "show",
    "a card is shown",
    {"seat": "whose", "card": "which"},
    lambda event, seat: f"Seat {event.seat + 1} shows a {CARDS[event.card]}.",
    {"card": CARDS},
)


def start(state):
    for place in range(DECK):
        state.deck[place] = place // 2
    for seat in range(2):
        DEAL.emit(state, seat=seat, card=draw_card(state.deck, seat, DECK, state.cards))
        state.view.staked[seat] = 1
    state.view.board = FACE_DOWN
    state.mover = 0


def observe(state, seat):
    state.view.card = state.deck[seat]


def to_call(view):
    return view.staked[1 - view.seat] - view.staked[view.seat]


def allows(view, move):
    return to_call(view) > 0 if move == FOLD else move == CALL or view.raises < MOST_RAISES


def legal_moves(view, moves):
    count = 0
    for move in range(3):
        if allows(view, move):
            moves[count] = move
            count += 1
    return count


def strength(state, seat):
    return state.deck[seat] + len(CARDS) * (state.deck[seat] == state.view.board)


def settle(state, winner):
    state.won = state.view.staked[1] if winner == 0 else -state.view.staked[0]
    state.mover = OVER


def end_round(state):
    view = state.view
    if view.board == FACE_DOWN:
        view.board = draw_card(state.deck, 2, DECK, state.cards)
        BOARD.emit(state, card=view.board)
        view.first_round, view.moves, view.raises = view.moves, 0, 0
        state.mover = 0
        return
    state.metrics.showdowns = 1
    for seat in range(2):
        SHOW.emit(state, seat=seat, card=state.deck[seat])
    state.mover = OVER
    if strength(state, 0) != strength(state, 1):
        settle(state, 0 if strength(state, 0) > strength(state, 1) else 1)


def apply(state, move):
    view, seat = state.view, state.mover
    state.metrics.moves += 1
    view.moves += 1
    MOVE.emit(state, seat=seat, move=move, card=state.deck[seat])
    state.mover = 1 - seat
    if move == FOLD:
        settle(state, 1 - seat)
    elif move == RAISE:
        view.staked[seat] = view.staked[1 - seat] + (2 if view.board == FACE_DOWN else 4)
        view.raises += 1
    else:
        view.staked[seat] = view.staked[1 - seat]
        if view.moves > 1:
            end_round(state)


def score(state, scores):
    scores[0], scores[1] = state.won, -state.won


def put(state, place, card):
    """Swaps a copy of the card, from this place or a later one, into this place."""
    for other in range(place, DECK):
        if state.deck[other] == card:
            state.deck[other], state.deck[place] = state.deck[place], card
            return


def sample(state, rng):
    view = state.view
    for place in range(DECK):
        state.deck[place] = place // 2
    put(state, 0, view.card)
    if view.board != FACE_DOWN:
        put(state, 1, view.board)
        draw_card(state.deck, 2, DECK, rng)
        state.deck[1], state.deck[2] = state.deck[2], state.deck[1]
    else:
        draw_card(state.deck, 1, DECK, rng)
    state.deck[0], state.deck[view.seat] = state.deck[view.seat], state.deck[0]


def action(move, doc):
    def only_move(view, moves):
        moves[0] = move
        return 1 if allows(view, move) else 0

    return Action(MOVES[move], doc, only_move)


GAME = Game(
    name="leduc",
    title="Leduc poker",
    doc="Poker with six cards and two rounds of betting, small enough to be solved exactly.",
    players=2,
    state=State,
    max_moves=3,
    length="moves",
    start=start,
    observe=observe,
    legal_moves=legal_moves,
    apply=apply,
    score=score,
    name_move=lambda view, move: MOVES[move],
    all_cards=lambda state: state.deck,
    sample=sample,
    events=[DEAL, BOARD, MOVE, SHOW],
    actions=[action(FOLD, "give up the pot"), action(CALL, "match the bet, or check"), action(RAISE, "bet more")],
    features=[
        Feature("card", "your card", lambda view: view.card, labels=CARDS),
        Feature("board", "the card turned up", lambda view: view.board, labels=(*CARDS, "face_down")),
        Feature("pair", "1 if your card pairs the board", lambda view: view.card == view.board),
        Feature("pot", "chips in the pot", lambda view: view.staked[0] + view.staked[1]),
        Feature("to_call", "chips that a call costs", to_call),
        Feature("raises", "raises in this round", lambda view: view.raises),
    ],
)
