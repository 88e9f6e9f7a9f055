"""Goofspiel: a prize is turned up, and all bid a card for it at once. The highest bid takes it, unless that is tied."""

from montecard.kit import ALL, NOBODY, OVER, OWNER, BaseState, Cards, Game, Whole, zone, zones

SEATS, RANKS = 4, range(1, 14)
# The bids come first, so that the move "bid 7" and the card have the same number.
CARDS = Cards({**dict.fromkeys(RANKS, SEATS), **{f"prize {rank}": 1 for rank in RANKS}}, value=[*RANKS, *RANKS])


class State(BaseState):
    box = zone(seen_by=NOBODY)
    prizes = zone(13, seen_by=NOBODY)
    prize = zone(1, seen_by=ALL)
    hands = zones(SEATS, 13, seen_by=OWNER)
    bids = zones(SEATS, 13, seen_by=ALL)
    won = zones(SEATS, 13, "won prizes", seen_by=ALL)
    tied = zone(13, "tied prizes", seen_by=ALL)


def start(state):
    for card in range(state.ranks):
        state.box.give(len(RANKS) + card, state.prizes)
        for seat in range(state.players):
            state.box.give(card, state.hands[seat])
    state.prizes.shuffle()
    state.prizes.deal(state.prize)


def resolve(state, moves):
    bids = [moves[seat] for seat in range(state.players)]
    for seat in range(state.players):
        state.hands[seat].give(bids[seat], state.bids[seat])
    state.prize.deal(state.won[bids.index(max(bids))] if bids.count(max(bids)) == 1 else state.tied)
    if state.prizes:
        state.prizes.deal(state.prize)
    else:
        state.mover = OVER


def score(state, scores):
    for seat in range(state.players):
        scores[seat] = sum(CARDS.value[card] for card in state.won[seat])


GAME = Game(
    name="goofspiel", title="Goofspiel", players=range(2, SEATS + 1), cards=CARDS, state=State,
    moves=[f"bid {rank}" for rank in RANKS], options=[Whole("ranks", "cards in each hand", 13, low=1, high=13)],
    start=start, legal_moves=lambda view: view.hands[view.seat], resolve=resolve, score=score,
)  # fmt: skip
