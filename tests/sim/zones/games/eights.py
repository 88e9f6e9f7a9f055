"""Crazy Eights: match the top card's suit or rank, or play an eight and name a suit. Draw only if you cannot play."""

from montecard.kit import ALL, NOBODY, OVER, OWNER, BaseState, Cards, Game, whole, zone, zones

CARDS = Cards.standard()
DRAW, NAME = CARDS.kinds, CARDS.kinds + 1
MOVES = [*CARDS.moves("play"), "draw", *(f"name {suit}" for suit in CARDS.labels["suit"])]


class State(BaseState):
    deck = zone(seen_by=NOBODY)
    hands = zones(seen_by=OWNER)
    top = zone(1, seen_by=ALL)
    discards = zone(seen_by=ALL)
    suit = whole("the suit to follow")
    naming = whole("1 if a suit is to be named")


def start(state):
    state.deck.shuffle()
    for _ in range(5):
        for seat in range(state.players):
            state.deck.deal(state.hands[seat])
    state.deck.deal(state.top)
    state.suit = CARDS.suit[state.top[0]]


def legal_moves(view):
    if view.naming:
        return [NAME + suit for suit in range(4)]
    hand, rank = view.hands[view.seat], CARDS.rank[view.top[0]]
    return [card for card in hand if CARDS.suit[card] == view.suit or CARDS.rank[card] in (8, rank)] or [DRAW]


def apply(state, move):
    hand = state.hands[state.mover]
    if move == DRAW:
        if not state.deck:
            state.discards.give_all(state.deck)
            state.deck.shuffle()
        state.deck.deal(hand, min(2, len(state.deck)))
    elif move >= NAME:
        state.suit, state.naming = move - NAME, 0
    else:
        state.top.deal(state.discards)
        hand.give(move, state.top)
        state.suit, state.naming = CARDS.suit[move], CARDS.rank[move] == 8
    if not hand or state.metrics.turns >= 150:
        state.mover = OVER
    elif not state.naming:
        state.mover = (state.mover + 1) % state.players


def score(state, scores):
    for seat in range(state.players):
        scores[seat] = len(state.hands[seat])


GAME = Game(
    name="eights", players=range(2, 6), usual_players=4, cards=CARDS, state=State, moves=MOVES, lowest_wins=True,
    start=start, legal_moves=legal_moves, apply=apply, score=score,
)  # fmt: skip
