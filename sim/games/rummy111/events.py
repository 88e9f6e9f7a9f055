"""The events that MyRummy 111 reports: their fields for statistics, and their text for replays."""

from types import SimpleNamespace

from montecard.sim.games.rummy111.hands import all_clowns, fewest_missing, landing, leaning, scoring_run
from montecard.sim.games.rummy111.state import ADD_LEFT, EITHER, MAX_HAND, REPLACE, SLOTS, State, starter, turn_number
from montecard.sim.kit import Event, Row, kernel
from montecard.sim.language import joined, msg, tr

PLACINGS = ("add_left", "add_right", "replace")
DIRECTIONS = ("ascending", "descending", "either")
_PACKED = {
    f"cards_{first}": f"for replays: the cards at positions {first} to {first + 3}, a byte each"
    for first in range(0, MAX_HAND, 4)
}
_WHEN = {"round": "1 for the first round", "turn": "1 for the player's first turn of the round"}


def cards_in(event: SimpleNamespace) -> str:
    """The cards of a `hand` event, from the left."""
    packed = b"".join(getattr(event, name).to_bytes(4, "little") for name in _PACKED)
    return " ".join(map(str, packed[: event.size]))


def _tell_hand(event: SimpleNamespace, seat: int | None) -> str | None:
    if seat not in (None, event.seat):
        return tr("The {seat:nth} seat is dealt {size} cards.", **vars(event)) if event.dealt else None
    told = msg("The {seat:nth} seat is dealt {cards}.") if event.dealt else msg("The {seat:nth} seat holds {cards}.")
    return tr(told, seat=event.seat, cards=cards_in(event))


def _tell_refresh(event: SimpleNamespace, seat: int | None) -> str:
    told = tr("The {seat:nth} seat refreshes: {first}, {second} and {third} are set aside.", **vars(event))
    return joined(told, tr("All cards set aside are shuffled and go beneath the draw pile.") * event.reshuffled)


def _tell_take(event: SimpleNamespace, seat: int | None) -> str:
    if event.face_up:
        return tr("The {seat:nth} seat takes {card} from the {slot:nth} place.", **vars(event))
    if seat in (None, event.seat):
        return tr("The {seat:nth} seat takes the face-down card from the {slot:nth} place: {card}.", **vars(event))
    return tr("The {seat:nth} seat takes the face-down card from the {slot:nth} place.", **vars(event))


_PLACES = (
    msg("The {seat:nth} seat adds it at the left end, and {dropped} goes face up into the {slot:nth} place."),
    msg("The {seat:nth} seat adds it at the right end, and {dropped} goes face up into the {slot:nth} place."),
    msg("The {seat:nth} seat puts it {position:nth} in hand, and {dropped} goes face up into the {slot:nth} place."),
)


def _tell_sorted(event: SimpleNamespace, seat: int | None) -> str | None:
    if event.called:
        return tr("The {seat:nth} seat calls.", seat=event.seat)
    return tr("The {seat:nth} seat could call, and plays on.", seat=event.seat) if seat in (None, event.seat) else None


def _tell_score(event: SimpleNamespace, seat: int | None) -> str:
    if event.called:
        return tr(
            "The {seat:nth} seat scores {points} for {hand_clowns} clowns and the call, and has {total}.", **vars(event)
        )
    if seat in (None, event.seat):
        return tr("The {seat:nth} seat scores {points} for a run of {run_length}, and has {total}.", **vars(event))
    return tr("The {seat:nth} seat scores {points}, and has {total}.", **vars(event))


def _tell_round(event: SimpleNamespace, seat: int | None) -> str:
    if event.stalled:
        return tr("Round {round} stops with no caller after {turns} turns.", **vars(event))
    return tr("Round {round} ends after {turns} turns.", **vars(event))


DEAL = Event(
    "deal",
    "a round begins",
    {"round": _WHEN["round"], "seat": "who starts"},
    lambda event, seat: tr("Round {round}: the {seat:nth} seat starts, and the market lies face down.", **vars(event)),
)
HAND = Event(
    "hand",
    "a hand as it was dealt, or after a turn",
    {"seat": "who holds it", "dealt": "1 in the deal", "size": "its cards", **_PACKED},
    _tell_hand,
)
REFRESHING = Event(
    "refresh",
    "the market is refreshed",
    {
        "seat": "who refreshes",
        **_WHEN,
        "first": "the card set aside from slot 0",
        "second": "the one from slot 1",
        "third": "the one from slot 2",
        "reshuffled": "1 if the draw pile ran out",
    },
    _tell_refresh,
)
TAKE = Event(
    "take",
    "a card is taken from the market",
    {"seat": "who takes", **_WHEN, "slot": "0 to 2", "card": "the card", "clowns": "its clowns", "face_up": "1 if so"},
    _tell_take,
)
PLACE = Event(
    "place",
    "the card taken goes into the hand",
    {
        "seat": "who places",
        **_WHEN,
        "slot": "where the card came from",
        "card": "the card",
        "placing": "the kind of move",
        "position": "where it now stands, from 0 at the left",
        "dropped": "the card pushed out",
        "run_length": "cards in the run that would now score",
        "run_clowns": "that run's clowns",
    },
    lambda event, seat: tr(_PLACES[event.placing], **vars(event)),
    {"placing": PLACINGS},
)
SORTED = Event(
    "sorted",
    "a player with a sorted hand calls or plays on",
    {
        "seat": "who decides",
        **_WHEN,
        "called": "1 for a call",
        "direction": "the hand's order",
        "hand_clowns": "clowns in the hand",
    },
    _tell_sorted,
    {"direction": DIRECTIONS[:EITHER]},
)
SCORE = Event(
    "score",
    "a player scores a round",
    {
        "seat": "who scores",
        "round": _WHEN["round"],
        "turns": "the player's turns in the round",
        "size": "cards in the hand",
        "started": "1 if the player started the round",
        "called": "1 for the caller",
        "points": "the round's score",
        "total": "the player's total, this round included",
        "hand_clowns": "clowns in the whole hand",
        "run_length": "cards in the run that scores",
        "missing": "the fewest cards that were still to be replaced",
        "direction": "the order that the hand was nearer to",
    },
    _tell_score,
    {"direction": DIRECTIONS},
)
ROUND = Event(
    "round",
    "a round ends",
    {"round": _WHEN["round"], "turns": "turns of all players", "stalled": "1 if max_turns stopped it"},
    _tell_round,
)

EVENTS = (TAKE, PLACE, REFRESHING, SORTED, SCORE, ROUND, DEAL, HAND)


@kernel
def _four(cards: Row, first: int) -> int:
    return cards[first] | cards[first + 1] << 8 | cards[first + 2] << 16 | cards[first + 3] << 24


@kernel
def report_hand(state: State, seat: int, dealt: bool) -> None:
    """Reports a seat's hand, after the deal or a turn."""
    cards = state.hands[seat].cards
    HAND.emit(
        state,
        seat=seat,
        dealt=dealt,
        size=state.hands[seat].size,
        cards_0=_four(cards, 0),
        cards_4=_four(cards, 4),
        cards_8=_four(cards, 8),
        cards_12=_four(cards, 12),
        cards_16=_four(cards, 16),
        cards_20=_four(cards, 20),
        cards_24=_four(cards, 24),
        cards_28=_four(cards, 28),
    )


@kernel
def report_refresh(state: State) -> None:
    """Reports the cards that a refresh sets aside."""
    view = state.view
    REFRESHING.emit(
        state,
        seat=state.mover,
        round=view.round,
        turn=turn_number(view),
        first=view.market[0],
        second=view.market[1],
        third=view.market[2],
        reshuffled=view.pile < SLOTS,
    )


@kernel
def report_take(state: State, slot: int) -> None:
    """Reports a card taken from the market."""
    view, card = state.view, state.market[slot]
    TAKE.emit(
        state,
        seat=state.mover,
        round=view.round,
        turn=turn_number(view),
        slot=slot,
        card=card,
        clowns=view.rules.clowns[card],
        face_up=view.market[slot] > 0,
    )


@kernel
def report_place(state: State, move: int, dropped: int) -> None:
    """Reports a card placed, and the hand that it makes."""
    view, hand = state.view, state.hands[state.mover]
    run_length, run_clowns = scoring_run(view.rules, hand)
    PLACE.emit(
        state,
        seat=state.mover,
        round=view.round,
        turn=turn_number(view),
        slot=view.slot,
        card=state.market[view.slot],
        placing=min(move, REPLACE) - ADD_LEFT,
        position=landing(hand.size, move),
        dropped=dropped,
        run_length=run_length,
        run_clowns=run_clowns,
    )
    report_hand(state, state.mover, False)


@kernel
def report_sorted(state: State, called: bool) -> None:
    """Reports a call, or playing on with a sorted hand."""
    view, hand = state.view, state.hands[state.mover]
    SORTED.emit(
        state,
        seat=state.mover,
        round=view.round,
        turn=turn_number(view),
        called=called,
        direction=hand.cards[0] > hand.cards[1],
        hand_clowns=all_clowns(view.rules, hand),
    )


@kernel
def report_score(state: State, seat: int, called: bool) -> None:
    """Reports a seat's points for the round."""
    view, hand = state.view, state.hands[seat]
    waited = (seat - starter(view)) % view.players
    SCORE.emit(
        state,
        seat=seat,
        round=view.round,
        turns=(view.turns - waited + view.players - 1) // view.players,
        size=hand.size,
        started=waited == 0,
        called=called,
        points=view.last_scores[seat],
        total=view.totals[seat],
        hand_clowns=all_clowns(view.rules, hand),
        run_length=scoring_run(view.rules, hand)[0],
        missing=fewest_missing(hand),
        direction=leaning(hand),
    )
