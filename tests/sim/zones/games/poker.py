"""Leduc poker with zones, or with `kuhn` Kuhn poker: one card of each rank, one raise of 1 and no board."""

from montecard.kit import ALL, NOBODY, OVER, OWNER, BaseState, Cards, Feature, Game, Switch, whole, wholes, zone, zones

CARDS = Cards(["jack", "queen", "king"], count=2)
FOLD, CALL, RAISE = range(3)


class State(BaseState):
    deck = zone(seen_by=NOBODY)
    hands = zones(2, 1, seen_by=OWNER)
    board = zone(1, seen_by=ALL)
    unused = zone(3, seen_by=ALL)
    staked = wholes(2, "chips in the pot")
    raises = whole("in this round")
    moves = whole("in this round")
    first_round = whole("the moves that the first round took, once it is over")
    folder = whole("1 more than the seat that folded")


def start(state):
    for card in range(CARDS.kinds * state.kuhn):
        state.deck.give(card, state.unused)
    state.deck.shuffle()
    for seat in range(2):
        state.deck.deal(state.hands[seat])
        state.staked[seat] = 1


def legal_moves(view):
    return [FOLD] * (view.staked[0] != view.staked[1]) + [CALL] + [RAISE] * (view.raises < 2 - view.kuhn)


def apply(state, move):
    seat, state.mover, state.moves = state.mover, 1 - state.mover, state.moves + 1
    if move == FOLD:
        state.folder, state.mover = seat + 1, OVER
    elif move == RAISE:
        state.staked[seat] = state.staked[1 - seat] + (1 if state.kuhn else 4 if state.board else 2)
        state.raises += 1
    elif state.moves > 1:
        state.staked[seat] = state.staked[1 - seat]
        if state.board or state.kuhn:
            state.hands[0].show()
            state.hands[1].show()
            state.mover = OVER
        else:
            state.deck.deal(state.board)
            state.first_round, state.moves, state.raises, state.mover = state.moves, 0, 0, 0


def score(state, scores):
    first, second = [state.hands[seat][0] + 3 * (state.hands[seat][0] in state.board) for seat in range(2)]
    loser = state.folder - 1 if state.folder else int(first > second)
    if state.folder or first != second:
        scores[loser], scores[1 - loser] = -state.staked[loser], state.staked[loser]


GAME = Game(
    name="poker", players=2, cards=CARDS, state=State, moves=["fold", "call", "raise"],
    options=[Switch("kuhn", "Kuhn poker instead")], start=start, legal_moves=legal_moves, apply=apply, score=score,
    features=[Feature("card", "your card", lambda view: view.hands[view.seat][0], labels=CARDS.names)],
)  # fmt: skip
