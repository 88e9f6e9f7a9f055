"""Small games whose answers can be worked out by hand."""

import dataclasses

from montecard.sim.kit import (
    OVER,
    Action,
    BaseState,
    BaseView,
    Feature,
    Game,
    Record,
    Switch,
    Whole,
    below,
    nested,
    whole,
    wholes,
)


class View(BaseView):
    card: int = whole()
    bets: int = whole("1 while a bet waits for an answer")


class Metrics(Record):
    moves: int = whole("moves made")


class Poker(BaseState):
    view: View = nested(View)
    metrics: Metrics = nested(Metrics)
    hands: int = wholes(2)
    won: int = whole("by the first seat")


CHECK, BET, FOLD, CALL = range(4)


def deal(state):
    state.hands[0] = below(state.cards, 3)
    state.hands[1] = (state.hands[0] + 1 + below(state.cards, 2)) % 3


def show_card(state, seat):
    state.view.card = state.hands[seat]


def poker_moves(view, moves):
    moves[0], moves[1] = 2 * view.bets, 2 * view.bets + 1
    return 2


def wager(state, move):
    state.metrics.moves += 1
    if move == BET or (move == CHECK and state.mover == 0):
        state.view.bets, state.mover = move, 1 - state.mover
        return
    first_wins = state.mover == 1 if move == FOLD else state.hands[0] > state.hands[1]
    state.won, state.mover = (1 if first_wins else -1) * (2 if move == CALL else 1), OVER


def chips(state, scores):
    scores[0], scores[1] = state.won, -state.won


def only(move):
    def listed(view, moves):
        moves[0] = move
        return int(view.bets == move // 2)

    return listed


KUHN = Game(
    name="kuhn",
    title="Kuhn poker",
    doc="",
    version=1,
    players=range(2, 3),
    usual_players=2,
    state=Poker,
    max_moves=2,
    length="moves",
    prepare=lambda state, rules: None,
    start=deal,
    observe=show_card,
    legal_moves=poker_moves,
    apply=wager,
    score=chips,
    name_move=lambda view, move: str(move),
    actions=[Action(name, "", only(move)) for move, name in enumerate(["check", "bet", "fold", "call"])],
    features=[Feature("card", "", lambda view: view.card)],
)

LOW_KUHN = dataclasses.replace(KUHN, name="low_kuhn", lowest_wins=True)


class Tosses(Record):
    steps: int = whole("a die from 0 to 9, plus base, plus 2 with early, 3 with late, and 4 more with both")
    cost: int = whole("twice base")


class Dice(BaseState):
    view: View = nested(View)
    metrics: Tosses = nested(Tosses)
    extra: int = whole()
    tilt: int = whole()
    winner: int = whole()


def set_dice(state, rules):
    state.extra = rules["base"] + 2 * rules["early"] + 3 * rules["late"] + 4 * (rules["early"] and rules["late"])
    state.tilt, state.metrics.cost = rules["tilt"], 2 * rules["base"]


def toss(state):
    state.metrics.steps = below(state.cards, 10) + state.extra
    state.winner = 0 if below(state.cards, 100) < state.tilt else below(state.order, state.view.players)
    state.mover = OVER


def point_for_winner(state, scores):
    for seat in range(state.view.players):
        scores[seat] = seat == state.winner


DICE = Game(
    name="dice",
    title="Dice",
    doc="",
    version=1,
    players=range(2, 7),
    usual_players=4,
    state=Dice,
    max_moves=2,
    length="steps",
    options=[
        Whole("base", "", 0, 0, 1000),
        Whole("tilt", "the percentage of games that are given to the first seat", 0, 0, 100),
        Switch("early", ""),
        Switch("late", ""),
        Switch("idle", "does nothing"),
    ],
    prepare=set_dice,
    start=toss,
    observe=lambda state, seat: None,
    legal_moves=poker_moves,
    apply=lambda state, move: None,
    score=point_for_winner,
    name_move=lambda view, move: str(move),
)
