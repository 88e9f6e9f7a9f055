"""One deal of Hearts for four, under the rules that OpenSpiel has by default.

- Three cards are passed left, across or right, or none are: each is drawn for a quarter of the deals.
- The two of clubs leads. Players follow suit if they can, and the highest card of the led suit takes the trick.
- No heart and no queen of spades on the first trick, and no heart led until one of those has been played, unless the
  hand has nothing else.
- A heart is 1 point and the queen of spades 13. Whoever takes all 26 shoots the moon: they get 0, the others 26.

The score is 26 less the points, so that higher is better. A card is 13 * suit + rank, a set of cards is the bits of a
number, and a move is the card that is passed or played.

    montecard run examples/hearts.py -p ducker -p random --players 4
"""

from montecard.kit import (
    OVER, Action, BaseState, BaseView, Event, Feature, Game, Record, Strategy, Switch, below, blank, count_bits,
    draw_card, has_bit, kernel, list_bits, lowest_bit, nested, random_bit, small, whole, wholes,
    without_lowest,
)  # fmt: skip

SEATS, RANKS, CARDS, PASSED, ALL_POINTS = 4, 13, 52, 3, 26
SUIT_NAMES, RANK_NAMES = ("clubs", "diamonds", "hearts", "spades"), (*"23456789", "10", *"JQKA")
CARD_NAMES = [rank + suit[0].upper() for suit in SUIT_NAMES for rank in RANK_NAMES]
DIRECTIONS = ("none", "left", "across", "right")  # by the number of seats that the cards travel

ONE_SUIT, DECK = (1 << RANKS) - 1, (1 << CARDS) - 1
TWO_OF_CLUBS, QUEEN_OF_SPADES = 1 << 0, 1 << 3 * RANKS + 10
HEARTS = ONE_SUIT << 2 * RANKS
POINT_CARDS = HEARTS | QUEEN_OF_SPADES


class View(BaseView):
    passing = whole("the option")
    queen_breaks_hearts = whole("the option")
    direction = whole("how many seats to the left the passed cards go")
    passes_left = whole("cards that are still to be passed, by all seats together")
    played = wholes(SEATS, "by seat, the cards that it has played")
    gone = whole("all the cards that have been played")
    lacks = wholes(SEATS, "by seat, the cards that its play has shown it not to hold")
    points = wholes(SEATS, "by seat, the points that it has taken")
    broken = whole("1 once a heart may be led")
    trick = whole("the cards in this trick")
    led = whole("all the cards of the suit that was led, or 0")
    best = whole("the card that is winning this trick")
    best_seat = whole("who played that card")
    hand = whole("your cards")
    given = whole("the cards that you passed")
    received = whole("the cards that you were passed")
    legal = whole("the cards that you may pass or play now")


class Metrics(Record):
    tricks = whole("tricks played")
    moons = whole("1 if someone shot the moon")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    deck = small(CARDS)
    hands = wholes(SEATS)
    given = wholes(SEATS, "by seat, the cards that it passed")


def names(cards):
    return " ".join(name for card, name in enumerate(CARD_NAMES) if cards >> card & 1)


def tell_hand(event, seat):
    cards = sum(getattr(event, suit) << RANKS * place for place, suit in enumerate(SUIT_NAMES))
    return f"Seat {event.seat + 1} holds {names(cards)}." if seat in (None, event.seat) else None


def tell_deal(event, seat):
    return f"Cards are passed {DIRECTIONS[event.direction]}." if event.direction else "No cards are passed."


def tell_pass(event, seat):
    return f"Seat {event.seat + 1} passes {CARD_NAMES[event.card]}." if seat in (None, event.seat) else None


DEAL = Event("deal", "a deal begins", {"direction": "of the pass"}, tell_deal, {"direction": DIRECTIONS})
HAND = Event(
    "hand",
    "a hand, as dealt and again after the pass",
    {"seat": "whose", "final": "1 if play starts with it", **dict.fromkeys(SUIT_NAMES, "the ranks held, as bits")},
    tell_hand,
)
PASS = Event("pass", "a card is passed", {"seat": "who passes", "card": "which"}, tell_pass, {"card": CARD_NAMES})
PLAY = Event(
    "play",
    "a card is played",
    {"seat": "who plays", "card": "which", "trick": "counted from 1"},
    lambda event, seat: f"Seat {event.seat + 1} plays {CARD_NAMES[event.card]}.",
    {"card": CARD_NAMES},
)
TRICK = Event(
    "trick",
    "a trick is taken",
    {"seat": "who takes it", "points": "in it", "trick": "counted from 1"},
    lambda event, seat: f"Seat {event.seat + 1} takes trick {event.trick}. Points in it: {event.points}.",
)
MOON = Event(
    "moon", "all points are taken", {"seat": "by whom"}, lambda event, seat: f"Seat {event.seat + 1} shoots the moon."
)


@kernel
def suit_of(card):
    """All the cards of this one's suit."""
    return ONE_SUIT << card // RANKS * RANKS


@kernel
def points_in(cards):
    return count_bits(cards & HEARTS) + (13 if cards & QUEEN_OF_SPADES else 0)


@kernel
def giver_to(view, seat):
    return (seat - view.direction) % SEATS


@kernel
def asked_for(view):
    """The cards that must be played if the hand has any: the led suit aside, which comes first."""
    if view.gone == 0:
        return TWO_OF_CLUBS
    if count_bits(view.gone) < SEATS:
        return DECK & ~POINT_CARDS
    return DECK & ~HEARTS if view.trick == 0 and not view.broken else DECK


def take_up_hands(state):
    """Once no more cards are to be passed, the two of clubs has the lead."""
    for seat in range(SEATS):
        hand = state.hands[seat]
        HAND.emit(
            state,
            seat=seat,
            final=state.view.passes_left == 0,
            clubs=hand & ONE_SUIT,
            diamonds=hand >> RANKS & ONE_SUIT,
            hearts=hand >> 2 * RANKS & ONE_SUIT,
            spades=hand >> 3 * RANKS,
        )
        if state.view.passes_left == 0 and hand & TWO_OF_CLUBS:
            state.mover = seat


def start(state):
    view = state.view
    for card in range(CARDS):
        state.deck[card] = card
    for drawn in range(CARDS):
        state.hands[drawn % SEATS] |= 1 << draw_card(state.deck, drawn, CARDS, state.cards)
    view.direction = below(state.order, len(DIRECTIONS)) if view.passing else 0
    view.passes_left = SEATS * PASSED if view.direction else 0
    DEAL.emit(state, direction=view.direction)
    state.mover = 0
    take_up_hands(state)


@kernel
def observe(state, seat):
    view, hand = state.view, state.hands[seat]
    view.hand, view.given = hand, state.given[seat]
    if view.passes_left:
        view.received, view.legal = 0, hand
    else:
        view.received = state.given[giver_to(view, seat)]
        view.legal = hand & view.led or hand & asked_for(view) or hand


def pass_card(state, seat, card):
    view = state.view
    state.hands[seat] ^= 1 << card
    state.given[seat] |= 1 << card
    view.passes_left -= 1
    PASS.emit(state, seat=seat, card=card)
    if view.passes_left == 0:
        for taker in range(SEATS):
            state.hands[taker] |= state.given[giver_to(view, taker)]
        take_up_hands(state)
    elif view.passes_left % PASSED == 0:
        state.mover = seat + 1


@kernel
def take_trick(state):
    view, taker, points = state.view, state.view.best_seat, points_in(state.view.trick)
    view.points[taker] += points
    view.trick = view.led = 0
    state.metrics.tricks += 1
    TRICK.emit(state, seat=taker, points=points, trick=state.metrics.tricks)
    if points and view.points[taker] == ALL_POINTS:
        state.metrics.moons = 1
        MOON.emit(state, seat=taker)
    state.mover = OVER if view.gone == DECK else taker


@kernel
def play_card(state, seat, card):
    view, bit = state.view, 1 << card
    PLAY.emit(state, seat=seat, card=card, trick=count_bits(view.gone) // SEATS + 1)
    if not bit & view.led:
        view.lacks[seat] |= view.led if bit & asked_for(view) else view.led | asked_for(view)
    if view.trick == 0 or (bit & view.led and card > view.best):
        view.led, view.best, view.best_seat = suit_of(card), card, seat
    if bit & (POINT_CARDS if view.queen_breaks_hearts else HEARTS):
        view.broken = 1
    state.hands[seat] ^= bit
    view.played[seat] |= bit
    view.gone |= bit
    view.trick |= bit
    state.mover = (seat + 1) % SEATS
    if count_bits(view.trick) == SEATS:
        take_trick(state)


@kernel
def apply(state, move):
    if state.view.passes_left:
        pass_card(state, state.mover, move)
    else:
        play_card(state, state.mover, move)


def score(state, scores):
    shot = False
    for seat in range(SEATS):
        shot |= state.view.points[seat] == ALL_POINTS
    for seat in range(SEATS):
        scores[seat] = state.view.points[seat] if shot else ALL_POINTS - state.view.points[seat]


def all_cards(state):
    sets = [*state.hands, *state.view.played, *(state.given if state.view.passes_left else ())]
    return [name for cards in sets for name in names(cards).split()]


class Gaps(Record):
    room = wholes(SEATS, "by seat, how many more cards it needs")
    weight = wholes(SEATS)


def can_be_dealt(view, cards, room):
    """Whether each group of seats has room for the cards that no other seat can hold."""
    for group in range(1 << SEATS):
        theirs, space = cards, 0
        for seat in range(SEATS):
            if has_bit(group, seat):
                space += room[seat]
            elif seat != view.seat:
                theirs &= view.lacks[seat]
        if count_bits(theirs) > space:
            return False
    return True


def deal_unseen(state, cards, gaps, rng):
    """Each card goes to a seat that can hold it, in proportion to its room: close to uniform, and never stuck."""
    while cards:
        card, cards, total = lowest_bit(cards), without_lowest(cards), 0
        for seat in range(SEATS):
            gaps.room[seat] -= 1
            fits = gaps.room[seat] >= 0 and not has_bit(state.view.lacks[seat], card)
            fits = fits and can_be_dealt(state.view, cards, gaps.room)
            gaps.room[seat] += 1
            total += gaps.room[seat] if fits else 0
            gaps.weight[seat] = total
        pick, taker = below(rng, total), 0
        while pick >= gaps.weight[taker]:
            taker += 1
        state.hands[taker] |= 1 << card
        gaps.room[taker] -= 1


def some_of(cards, count, rng):
    chosen = 0
    for _ in range(count):
        chosen |= 1 << random_bit(rng, cards & ~chosen)
    return chosen


def sample(state, rng):
    view, me, gaps = state.view, state.view.seat, blank(Gaps)
    state.hands[me], state.given[me] = view.hand, view.given
    if view.direction and not view.passes_left:
        state.hands[(me + view.direction) % SEATS] = view.given & ~view.gone
    for seat in range(SEATS):
        gaps.room[seat] = 0 if seat == me else RANKS - count_bits(view.played[seat] | state.hands[seat])
    deal_unseen(state, DECK & ~(view.hand | view.given | view.gone), gaps, rng)
    for seat in range(SEATS):
        taker = (seat + view.direction) % SEATS
        if view.passes_left and seat < me:
            state.given[seat] = some_of(state.hands[seat], PASSED, rng)
            state.hands[seat] ^= state.given[seat]
        elif view.direction and not view.passes_left and seat != me:
            theirs = state.hands[taker] | view.played[taker]
            state.given[seat] = view.received if taker == me else some_of(theirs, PASSED, rng)


def leads_trick(view, move):
    return view.trick == 0 or (has_bit(view.led, move) and move > view.best)


ANY = ("pass", "play")

GAME = Game(
    name="hearts",
    title="Hearts",
    doc="Trick-taking: avoid the hearts and the queen of spades, or take them all.",
    players=SEATS,
    state=State,
    max_moves=RANKS,
    length="tricks",
    options=[
        Switch("passing", "in three deals of four, three cards are passed first", True),
        Switch("queen_breaks_hearts", "hearts may be led once the queen of spades has been played", True),
    ],
    start=start,
    observe=observe,
    legal_moves=lambda view, moves: list_bits(view.legal, moves),
    is_legal=kernel(lambda view, move: 0 <= move < CARDS and has_bit(view.legal, move)),
    random_move=kernel(lambda view, rng: random_bit(rng, view.legal)),
    apply=apply,
    score=score,
    name_move=lambda view, move: CARD_NAMES[move],
    all_cards=all_cards,
    sample=sample,
    events=[DEAL, HAND, PASS, PLAY, TRICK, MOON],
    actions=[
        Action("pass", "pass a card", lambda view, moves: list_bits(view.legal if view.passes_left else 0, moves)),
        Action("play", "play a card", lambda view, moves: list_bits(0 if view.passes_left else view.legal, moves)),
    ],
    features=[
        Feature("trick", "the number of this trick, from 1", lambda view: count_bits(view.gone) // SEATS + 1),
        Feature("position", "cards already in the trick: 0 if you lead", lambda view: count_bits(view.trick)),
        Feature("trick_points", "points already in the trick", lambda view: points_in(view.trick)),
        Feature("taken", "points that you have taken", lambda view: view.points[view.seat]),
        Feature("queen_gone", "1 if the queen of spades is played", lambda view: (view.gone & QUEEN_OF_SPADES) != 0),
        Feature("rank", "from 2 to 14, the ace", lambda view, move: 2 + move % RANKS, ANY),
        Feature("suit", "the card's suit", lambda view, move: move // RANKS, ANY, SUIT_NAMES),
        Feature("points", "what the card counts", lambda view, move: points_in(1 << move), ANY),
        Feature("suit_length", "your cards of its suit", lambda view, move: count_bits(view.hand & suit_of(move)), ANY),
        Feature("winning", "1 if it would be the best card in the trick so far", leads_trick, ["play"]),
    ],
)


def duck(view, params, memory, rng):
    best, best_worth, cards = 0, -RANKS, view.legal
    while cards:
        card, cards = lowest_bit(cards), without_lowest(cards)
        rank = card % RANKS
        worth = 1 + rank + points_in(1 << card) if view.passes_left or not leads_trick(view, card) else -rank
        if worth > best_worth:
            best, best_worth = card, worth
    return best


STRATEGIES = [Strategy("ducker", "sheds its worst card that cannot take the trick, or else plays its lowest", duck)]
