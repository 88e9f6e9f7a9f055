"""Climb: together, lay every card on two rising and two falling piles. If a player cannot lay one, all lose."""

from montecard.kit import OVER, BaseState, BaseView, Feature, Game, Record, Whole, nested, pile, piles, whole, wholes


class View(BaseView):
    size = whole("cards in the deck at the start")
    left = whole("cards not yet laid")
    tops = wholes(4, "the top cards: two rising piles, two falling")
    hand = pile(4, "your hand")


class Metrics(Record):
    turns = whole("cards laid")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    deck = pile(99)
    hands = piles(4, 4, "by seat")


def gap(view, move):
    card, stack = view.hand[move // 4], move % 4
    return card - view.tops[stack] if stack < 2 else view.tops[stack] - card


def start(state):
    view = state.view
    state.deck.extend(range(1, view.size + 1))
    state.deck.shuffle(state.cards)
    view.tops[2], view.tops[3], view.left = view.size + 1, view.size + 1, view.size
    for seat in range(view.players):
        state.deck.deal(state.hands[seat], 4)


def observe(state, seat):
    state.view.hand[:] = sorted(state.hands[seat])


def legal_moves(view):
    return [move for move in range(4 * len(view.hand)) if gap(view, move) > 0]


def apply(state, move):
    view, hand = state.view, state.hands[state.mover]
    card = view.hand[move // 4]
    view.tops[move % 4], view.left = card, view.left - 1
    hand.remove(card)
    state.deck.deal(hand, min(len(state.deck), 1))
    state.metrics.turns += 1
    seat = (state.mover + 1) % view.players
    low, high = min(view.tops[0], view.tops[1]), max(view.tops[2], view.tops[3])
    state.mover = seat if any(card > low or card < high for card in state.hands[seat]) else OVER


def score(state, scores):
    scores[:] = state.metrics.turns


GAME = Game(
    name="climb", title="Climb", players=range(1, 5), usual_players=3, state=State,
    moves=[f"lay card {card} on pile {stack}" for card in range(4) for stack in range(4)],
    options=[Whole("size", "cards in the deck", 30, low=16, high=98)],
    features=[Feature("gap", "numbers skipped", gap, actions=["lay"])],
    start=start, observe=observe, legal_moves=legal_moves, apply=apply, score=score,
    won=lambda state: state.view.left == 0,
)  # fmt: skip
