"""One deal of Hearts for four, under the rules that OpenSpiel has by default.

- Three cards are passed left, across or right, or none are: each is drawn for a quarter of the deals.
- The two of clubs leads. Players follow suit if they can, and the highest card of the led suit takes the trick.
- No heart and no queen of spades on the first trick, and no heart led until one of those has been played, unless the
  hand has nothing else.
- A heart is 1 point and the queen of spades 13. Whoever takes all 26 shoots the moon: they get 0, the others 26.
  The score is 26 less the points, so that higher is better.
"""

from montecard.kit import (
    ALL,
    NOBODY,
    OVER,
    OWNER,
    BaseState,
    Cards,
    Feature,
    Game,
    Record,
    Strategy,
    Switch,
    nested,
    roll,
    whole,
    wholes,
    zone,
    zones,
)  # fmt: skip

CARDS = Cards.standard()
SEATS, PASS, PLAY, ALL_POINTS = 4, 0, CARDS.kinds, 26
TWO_OF_CLUBS = CARDS["2C"]
POINTS = (CARDS.suit == CARDS.hearts) + 13 * (CARDS.suit == CARDS.spades) * (CARDS.rank == 12)


class Metrics(Record):
    tricks = whole("tricks played")
    moons = whole("1 if someone shot the moon")


class State(BaseState):
    deck = zone(seen_by=NOBODY)
    hands = zones(SEATS, 13, seen_by=OWNER)
    passed = zones(SEATS, 3, "passed cards", seen_by=NOBODY)
    trick = zone(SEATS, seen_by=ALL)
    played = zone("played cards", seen_by=ALL)
    taken = wholes(SEATS, "points taken")
    direction = whole("how many seats to the left cards are still to be passed, or 0")
    broken = whole("1 once a heart may be led")
    metrics = nested(Metrics)


def first_to_lead(state):
    return sum(seat for seat in range(SEATS) if TWO_OF_CLUBS in state.hands[seat])


def start(state):
    state.deck.shuffle()
    for seat in range(SEATS):
        state.deck.deal(state.hands[seat], 13)
    state.direction = roll(state, SEATS) if state.passing else 0
    state.mover = 0 if state.direction else first_to_lead(state)


def legal_moves(view):
    hand, trick = view.hands[view.seat], view.trick
    if view.direction:
        return [PASS + card for card in hand]
    if len(hand) == 13 and not trick:
        return [PLAY + TWO_OF_CLUBS]
    if not trick:
        return [PLAY + card for card in hand if view.broken or POINTS[card] != 1] or [PLAY + card for card in hand]
    led = CARDS.suit[trick[0]]
    return (
        [PLAY + card for card in hand if CARDS.suit[card] == led]
        or [PLAY + card for card in hand if len(hand) < 13 or POINTS[card] == 0]
        or [PLAY + card for card in hand]
    )


def best_in(trick):
    best = trick[0]
    for card in trick:
        best = max(best, card * (CARDS.suit[card] == CARDS.suit[best]))
    return best


def apply(state, move):
    seat, card = state.mover, move % CARDS.kinds
    state.hands[seat].give(card, state.passed[seat] if state.direction else state.trick)
    if not state.direction:
        state.broken |= POINTS[card] > 0 if state.queen_breaks_hearts else POINTS[card] == 1
        state.mover = (seat + 1) % SEATS
    elif len(state.passed[SEATS - 1]) == 3:
        for giver in range(SEATS):
            state.passed[giver].give_all(state.hands[(giver + state.direction) % SEATS])
        state.direction, state.mover = 0, first_to_lead(state)
    elif len(state.passed[seat]) == 3:
        state.mover = seat + 1
    if len(state.trick) == SEATS:
        state.mover = (seat + 1 + state.trick.index(best_in(state.trick))) % SEATS
        state.taken[state.mover] += sum(POINTS[each] for each in state.trick)
        state.trick.give_all(state.played)
        state.metrics.tricks += 1
        if not state.hands[0]:
            state.metrics.moons = any(state.taken[each] == ALL_POINTS for each in range(SEATS))
            state.mover = OVER


def score(state, scores):
    for seat in range(SEATS):
        scores[seat] = state.taken[seat] if state.metrics.moons else ALL_POINTS - state.taken[seat]


def is_winning(view, move):
    best = best_in(view.trick) if view.trick else move - PLAY
    return CARDS.suit[move - PLAY] == CARDS.suit[best] and move - PLAY >= best


def duck(view, params, memory, rng):
    ranks = [(CARDS.rank[move % CARDS.kinds], POINTS[move % CARDS.kinds], move) for move in legal_moves(view)]
    return max([(-r if move >= PLAY and is_winning(view, move) else r + points, move) for r, points, move in ranks])[1]


GAME = Game(
    name="hearts", title="Hearts", players=SEATS, cards=CARDS, state=State, moves=CARDS.moves("pass", "play"),
    start=start, legal_moves=legal_moves, apply=apply, score=score, length="tricks", max_moves=13, history=256,
    options=[
        Switch("passing", "in three deals of four, three cards are passed first", True),
        Switch("queen_breaks_hearts", "hearts may be led once the queen of spades has been played", True),
    ],
    features=[
        Feature("points", "what the card counts", lambda view, move: POINTS[move % CARDS.kinds], ["pass", "play"]),
        Feature("winning", "1 if it would be the best card in the trick so far", is_winning, ["play"]),
    ],
)  # fmt: skip
STRATEGIES = [Strategy("ducker", "sheds its worst card that cannot take the trick, or else plays its lowest", duck)]
