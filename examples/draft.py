"""Sushi Draft: all pick a card at once, and pass the rest of the hand on. Three rounds, in which sets score."""

from montecard.kit import ALL, NOBODY, OVER, OWNER, BaseState, Cards, Game, pass_on, whole, wholes, zone, zones

CARDS = Cards("draft.csv")
ROUNDS = 3


class State(BaseState):
    deck = zone(seen_by=NOBODY)
    hands = zones(5, 10, seen_by=OWNER)
    tables = zones(5, 30, seen_by=ALL)
    discards = zone(seen_by=ALL)
    banked = wholes(5, "points from earlier rounds")
    round = whole("the round, from 0")


def deal(state):
    for seat in range(state.players):
        state.deck.deal(state.hands[seat], 12 - state.players)


def start(state):
    state.deck.shuffle()
    deal(state)


def legal_moves(view):
    return [card for card in range(CARDS.kinds) if card in view.hands[view.seat]]


def count(state, seat, card, sign):
    """How many seats have more of a card than this one (with a sign of -1, fewer), and how many just as many."""
    more = [sign * (state.tables[other].count(card) - state.tables[seat].count(card)) for other in range(state.players)]
    return sum(each > 0 for each in more), more.count(0)


def round_points(state, seat):
    table, points, wasabi = state.tables[seat], state.sheet.points, 0
    dumplings = min(table.count(CARDS.dumpling), 5)
    total = dumplings * (dumplings + 1) // 2 * points[CARDS.dumpling]
    total += table.count(CARDS.tempura) // 2 * points[CARDS.tempura]
    total += table.count(CARDS.sashimi) // 3 * points[CARDS.sashimi]
    for card in table:
        if card in (CARDS.salmon, CARDS.squid):
            total += points[card] * (points[CARDS.wasabi] if wasabi else 1)
            wasabi = max(wasabi - 1, 0)
        wasabi += card == CARDS.wasabi
    ahead, tied = count(state, seat, CARDS.maki, 1)
    return total + (points[CARDS.maki] // (1 + ahead) // tied if ahead < 2 and CARDS.maki in table else 0)


def resolve(state, moves):
    for seat in range(state.players):
        state.hands[seat].give(moves[seat], state.tables[seat])
    if state.hands[0]:
        pass_on(state.hands)
    elif state.round == ROUNDS - 1:
        state.mover = OVER
    else:
        for seat in range(state.players):
            state.banked[seat] += round_points(state, seat)
        for seat in range(state.players):
            for card in [card for card in state.tables[seat] if card != CARDS.pudding]:
                state.tables[seat].give(card, state.discards)
        state.round += 1
        deal(state)


def score(state, scores):
    for seat in range(state.players):
        (ahead, tied), (behind, _) = count(state, seat, CARDS.pudding, 1), count(state, seat, CARDS.pudding, -1)
        share = state.sheet.points[CARDS.pudding] // tied
        scores[seat] = state.banked[seat] + round_points(state, seat) + share * (ahead == 0) - share * (behind == 0)


GAME = Game(
    name="draft", title="Sushi Draft", players=range(2, 6), usual_players=4, cards=CARDS, state=State,
    moves=CARDS.moves("pick"), start=start, legal_moves=legal_moves, resolve=resolve, score=score,
    seconds={"pick": 30},
)  # fmt: skip
