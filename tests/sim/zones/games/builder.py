"""A deck-builder: spend your hand's coins on one card, discard, and draw five. It ends when the estates run out."""

from montecard.kit import ALL, NOBODY, OVER, OWNER, BaseState, Cards, Game, zone, zones

CARDS = Cards(
    {"copper": 40, "silver": 20, "gold": 15, "hut": 20, "estate": 6},
    cost=[0, 3, 6, 2, 6], coins=[1, 2, 3, 0, 0], points=[0, 0, 0, 1, 4],
)  # fmt: skip
PASS = CARDS.kinds


class State(BaseState):
    supply = zone(seen_by=ALL)
    decks = zones(seen_by=NOBODY)
    hands = zones(3, 5, seen_by=OWNER)
    discards = zones(seen_by=ALL)


def draw(state, seat):
    for _ in range(5):
        if not state.decks[seat]:
            state.discards[seat].give_all(state.decks[seat])
            state.decks[seat].shuffle()
        state.decks[seat].deal(state.hands[seat])


def start(state):
    for seat in range(state.players):
        for card in [CARDS.copper] * 7 + [CARDS.hut] * 3:
            state.supply.give(card, state.discards[seat])
        draw(state, seat)


def legal_moves(view):
    coins = sum(CARDS.coins[card] for card in view.hands[view.seat])
    return [card for card in range(CARDS.kinds) if card in view.supply and CARDS.cost[card] <= coins] + [PASS]


def apply(state, move):
    seat = state.mover
    if move != PASS:
        state.supply.give(move, state.discards[seat])
    state.hands[seat].give_all(state.discards[seat])
    draw(state, seat)
    is_over = CARDS.estate not in state.supply or state.metrics.turns == 30 * state.players
    state.mover = OVER if is_over else (seat + 1) % state.players


def score(state, scores):
    for seat in range(state.players):
        for place in (state.decks[seat], state.hands[seat], state.discards[seat]):
            scores[seat] += sum(CARDS.points[card] for card in place)


GAME = Game(
    name="builder", players=range(2, 4), cards=CARDS, state=State, moves=[*CARDS.moves("buy"), "pass"],
    start=start, legal_moves=legal_moves, apply=apply, score=score,
)  # fmt: skip
