"""No Thanks!: take the card with the chips on it, or pay a chip to pass. The lowest score wins."""

from montecard.kit import OVER, BaseState, BaseView, Event, Game, Record, Whole, nested, pile, piles, whole, wholes

TAKE, PASS = range(2)
FLIP = Event("flip", "a card is turned up", {"card": "its number"}, lambda e, _: f"The {e.card} is turned up.")
FIELDS = {"seat": "who decides", "card": "its number", "pot": "the chips on it", "taken": "1 if it is taken"}
NTH = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")
TURN = Event("turn", "a decision", FIELDS, lambda e, _: f"The {NTH[e.seat]} seat {'takes it' if e.taken else 'pays'}.")


class View(BaseView):
    chips = whole("that each player starts with")
    card = whole("the card on offer")
    pot = whole("the chips on it")
    left = whole("cards still to be turned up")
    taken = piles(7, 24, "by seat")
    purse = whole("your own chips")
    cost = whole("the points that taking would add to your score")


class Metrics(Record):
    turns = whole("turns taken")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    deck = pile(33)
    gained = wholes(7, "by seat, the chips taken less those paid")


def flip(state):
    state.view.card, state.view.pot, state.view.left = state.deck.pop(), 0, len(state.deck) - 9  # nine are never used
    FLIP.emit(state, card=state.view.card)


def start(state):
    state.deck.extend(range(3, 36))
    state.deck.shuffle(state.cards)
    flip(state)


def observe(state, seat):
    view, card, held = state.view, state.view.card, state.view.taken[seat]
    view.purse = view.chips + state.gained[seat]
    view.cost = (0 if card - 1 in held else card) - (card + 1 if card + 1 in held else 0) - view.pot


def legal_moves(view):
    return [TAKE, PASS] if view.purse > 0 else [TAKE]


def apply(state, move):
    view, seat = state.view, state.mover
    state.metrics.turns += 1
    TURN.emit(state, seat=seat, card=view.card, pot=view.pot, taken=move == TAKE)
    if move == PASS:
        state.gained[seat], view.pot = state.gained[seat] - 1, view.pot + 1
        state.mover = (seat + 1) % view.players
    else:
        state.gained[seat] += view.pot
        view.taken[seat].append(view.card)
        if view.left > 0:
            flip(state)
        else:
            state.mover = OVER


def score(state, scores):
    for seat in range(state.view.players):
        held = state.view.taken[seat]  # a run of cards counts only its lowest
        scores[seat] = sum(card for card in held if card - 1 not in held) - state.view.chips - state.gained[seat]


GAME = Game(
    name="no_thanks", title="No Thanks!", players=range(3, 8), state=State, moves=["take", "pass"], lowest_wins=True,
    options=[Whole("chips", "that each player starts with", {3: 11, 4: 11, 5: 11, 6: 9, 7: 7}, low=0, high=30)],
    start=start, observe=observe, legal_moves=legal_moves, apply=apply, score=score, events=[FLIP, TURN],
)  # fmt: skip
