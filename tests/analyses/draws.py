"""Draws: each player has one card face down, and draws more face up until they stand. Over the limit scores nothing."""

from montecard.kit import (
    OVER,
    Action,
    BaseState,
    BaseView,
    Event,
    Feature,
    Game,
    Record,
    Strategy,
    Whole,
    draw_card,
    nested,
    param,
    small,
    whole,
)  # fmt: skip

SEATS = 6
HIGHEST, COPIES = 10, 4  # the cards run from 1 to 10, four of each
DECK = HIGHEST * COPIES
STAND, DRAW = 0, 1  # moves are whole numbers from 0 up

OPTIONS = [Whole("limit", "the highest total that scores", default=21, low=10, high=40)]


class View(BaseView):
    """All that a player may know. It already has `players` and `seat`. Every field starts at 0."""

    limit = whole("each option is written to the field of its name")
    face_up = small(SEATS, "by seat, the total of its face-up cards")
    shown = small(HIGHEST + 1, "by value, how many such cards lie face up")
    cards_left = whole("in the deck")
    card = whole("your own face-down card")


class Metrics(Record):
    """Counted in each game, and reported as means."""

    draws = whole("cards drawn face up")
    busts = whole("players who went over the limit")


class State(BaseState):
    """The view, and all that is hidden. It already has `mover`, and `cards`, the luck of the cards."""

    view = nested(View)
    metrics = nested(Metrics)
    deck = small(DECK)
    face_down = small(SEATS, "by seat")


# Events make replays and statistics. `seat` is who listens, or None for someone who sees everything.


def tell_deal(event, seat):
    card = event.card if seat in (None, event.seat) else "a card"
    return f"Seat {event.seat + 1} is dealt {card} face down."


DEALT = Event("deal", "a card is dealt face down", {"seat": "who gets it", "card": "its value"}, tell_deal)
DREW = Event(
    "draw",
    "a card is drawn face up",
    {"seat": "who draws", "card": "its value", "before": "the total before it", "bust": "1 if the total is now over"},
    lambda event, seat: f"Seat {event.seat + 1} draws {event.card}.",
)
STOOD = Event("stand", "a turn ends", {"seat": "who stands"}, lambda event, seat: f"Seat {event.seat + 1} stands.")


def take_card(state):
    """The deck is shuffled as it is drawn."""
    card = draw_card(state.deck, DECK - state.view.cards_left, DECK, state.cards)
    state.view.cards_left -= 1
    return card


def total(state, seat):
    return state.face_down[seat] + state.view.face_up[seat]


def start(state):
    for place in range(DECK):
        state.deck[place] = 1 + place // COPIES
    state.view.cards_left = DECK
    for seat in range(state.view.players):
        state.face_down[seat] = take_card(state)
        DEALT.emit(state, seat=seat, card=state.face_down[seat])
    state.mover = 0


def observe(state, seat):
    """Writes this seat's secrets into the view, over those of the seat before."""
    state.view.card = state.face_down[seat]


def stand_moves(view, moves):
    """A list of moves is written into `moves`, and its length returned."""
    moves[0] = STAND
    return 1


def draw_moves(view, moves):
    moves[0] = DRAW
    return 1 if view.cards_left > 0 and view.face_up[view.seat] < view.limit else 0


def legal_moves(view, moves):
    count = draw_moves(view, moves)
    moves[count] = STAND
    return count + 1


def apply(state, move):
    view, seat = state.view, state.mover
    if move == DRAW:
        before, card = total(state, seat), take_card(state)
        view.face_up[seat] += card
        view.shown[card] += 1
        state.metrics.draws += 1
        DREW.emit(state, seat=seat, card=card, before=before, bust=before + card > view.limit)
    else:
        state.metrics.busts += total(state, seat) > view.limit
        state.mover = seat + 1 if seat + 1 < view.players else OVER
        STOOD.emit(state, seat=seat)


def score(state, scores):
    for seat in range(state.view.players):
        scores[seat] = total(state, seat) if total(state, seat) <= state.view.limit else 0


def name_move(view, move):
    return "draw" if move == DRAW else "stand"


def all_cards(state):
    """Lets `check` see that no card is lost."""
    view = state.view
    face_up = [value for value in range(HIGHEST + 1) for _ in range(view.shown[value])]
    return [*state.deck[DECK - view.cards_left :], *state.face_down[: view.players], *face_up]


def sample(state, rng):
    """Lets `search` play: makes up the hidden fields, from the view alone."""
    view, place = state.view, DECK
    for value in range(1, HIGHEST + 1):
        for _ in range(COPIES - view.shown[value] - (value == view.card)):
            place -= 1
            state.deck[place] = value
    for seat in range(view.players):
        state.face_down[seat] = view.card if seat == view.seat else draw_card(state.deck, place, DECK, rng)
        place += seat != view.seat


def own_total(view):
    return view.card + view.face_up[view.seat]


GAME = Game(
    name="draws",
    title="Draws",
    doc="Draw cards to come close to the limit without passing it.",
    players=range(2, SEATS + 1),
    usual_players=3,
    state=State,
    max_moves=2,
    length="draws",
    options=OPTIONS,
    start=start,
    observe=observe,
    legal_moves=legal_moves,
    apply=apply,
    score=score,
    name_move=name_move,
    all_cards=all_cards,
    sample=sample,
    events=[DEALT, DREW, STOOD],
    # The words of text rules, as in: -p "random but draw only when room >= 5"
    actions=[Action("draw", "take a card face up", draw_moves), Action("stand", "end your turn", stand_moves)],
    features=[
        Feature("total", "your total, the face-down card included", own_total),
        Feature("room", "the limit less your total", lambda view: view.limit - own_total(view)),
    ],
)


class Careful(Record):
    room = param(5, 1, 20, "it draws while it is at least this far below the limit")


def careful(view, params, memory, rng):
    return DRAW if view.cards_left > 0 and view.limit - own_total(view) >= params.room else STAND


STRATEGIES = [Strategy("careful", "draws while there is room", careful, params=Careful)]
