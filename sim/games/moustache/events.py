"""The events that Moustache reports: their fields for statistics, and their text for replays."""

from types import SimpleNamespace

from montecard.sim.games.moustache.cards import CARD_NAMES, COLOURS, NUMBERS, listed
from montecard.sim.games.moustache.objectives import EFFECTS, NAMES, NO_OBJECTIVE
from montecard.sim.kit import Event
from montecard.sim.language import joined, msg, ordinal, tr, tr_n

# A field has 32 bits, so a set of cards takes two.
HALF = 29
LOW_HALF = (1 << HALF) - 1

_CARD = {"card": CARD_NAMES}
_OBJECTIVE = {"objective": (*NAMES, "none")}
_ROUND = {"round": "1 to 4"}
_STACK = {"objective": "the one revealed in this round", "objectives": "how many are in force"}
_HALVES = {"low_cards": f"the set of cards below {HALF}, as bits", "high_cards": "the set of the other cards, as bits"}


def _name(card: int) -> str:
    return tr(CARD_NAMES[card])


def _cards(low: int, high: int = 0) -> str:
    return tr(", ").join(map(_name, listed(high << HALF | low)))


def _seats(seats: int) -> str:
    *others, last = (ordinal(seat + 1) for seat in listed(seats))
    if others:
        return tr("the {others} and {last} seats", others=tr(", ").join(others), last=last)
    return tr("the {seat:nth} seat", seat=listed(seats)[0])


def _stars(count: int) -> str:
    return tr_n("{count} star", "{count} stars", abs(count), count=count)


def _tell_round(event: SimpleNamespace, seat: int | None) -> str:
    news = tr("No new objective.")
    if event.objective != NO_OBJECTIVE:
        name = NAMES[event.objective]
        news = tr("New objective: {effect}.", effect=tr(EFFECTS[name]))
    return joined(
        tr("Round {round}.", round=event.round),
        news,
        tr("Teams: {one} against {other}.", one=_seats(event.crown_team), other=_seats(event.other_team)),
        tr("The {seat:nth} seat has the crown.", seat=event.crown),
    )


def _tell_deal(event: SimpleNamespace, seat: int | None) -> str | None:
    if seat not in (None, event.seat):
        return None
    return tr("The {seat:nth} seat is dealt {cards}.", seat=event.seat, cards=_cards(event.low_cards, event.high_cards))


def _tell_show(event: SimpleNamespace, seat: int | None) -> str:
    told = (
        msg("The {seat:nth} seat shows {cards}.") if event.numbers else msg("The {seat:nth} seat shows no pink card.")
    )
    return tr(told, seat=event.seat, cards=_cards(event.numbers << NUMBERS))


def _tell_pick(event: SimpleNamespace, seat: int | None) -> str:
    card = _name(event.card) if seat in (None, event.seat) else tr("a card")
    if event.reserved:
        return tr("The {seat:nth} seat picks {card} for the last trick.", seat=event.seat, card=card)
    return tr("The {seat:nth} seat picks {card} to pass.", seat=event.seat, card=card)


def _tell_pass(event: SimpleNamespace, seat: int | None) -> str | None:
    if seat not in (None, event.seat, event.to):
        return None
    cards = _cards(event.low_cards, event.high_cards)
    return tr("The {seat:nth} seat passes {cards} to the {to:nth} seat.", seat=event.seat, cards=cards, to=event.to)


def _tell_play(event: SimpleNamespace, seat: int | None) -> str:
    card = _name(event.card)
    if event.stars:
        card = tr("{name} ({detail})", name=card, detail=_stars(event.stars))
    if event.position == 1:
        return tr("The {seat:nth} seat leads trick {trick} with {card}.", seat=event.seat, trick=event.trick, card=card)
    told = (
        msg("The {seat:nth} seat plays {card}, off colour.")
        if event.off_colour
        else msg("The {seat:nth} seat plays {card}.")
    )
    return tr(told, seat=event.seat, card=card)


def _tell_trick(event: SimpleNamespace, seat: int | None) -> str:
    discards = _cards(event.low_discards, event.high_discards)
    opening = discards and tr("Discarded: {cards}.", cards=discards)
    if event.winner < 0:
        return joined(opening, tr("Nobody wins the trick."))
    if event.pigeon:
        told = msg("The {seat:nth} seat wins the trick with {card}, but the Pigeon discards it.")
    else:
        told = msg("The {seat:nth} seat wins the trick with {card} and takes {stars}.")
    return joined(opening, tr(told, seat=event.winner, card=_name(event.card), stars=_stars(event.stars)))


_COUNTS = (  # by the reason
    msg("Round {round} goes to {seats}: {count}."),
    msg("Round {round} goes to {seats}, as a tie goes to the crown: {count}."),
    msg("Round {round} goes to {seats}, for winning exactly 3 tricks: {count}."),
)


def _tell_count(event: SimpleNamespace, seat: int | None) -> str:
    count = tr_n(
        "{stars} to {loser_stars}, {n} trick to {loser_tricks}",
        "{stars} to {loser_stars}, {n} tricks to {loser_tricks}",
        event.winner_tricks,
        stars=_stars(event.winner_stars),
        **vars(event),
    )
    return tr(_COUNTS[event.reason], round=event.round, seats=_seats(event.winners), count=count)


def _tell_outcome(event: SimpleNamespace, seat: int | None) -> str | None:
    if event.won and seat in (None, event.seat):
        return tr("The {seat:nth} seat draws a token worth {token}.", seat=event.seat, token=event.token)
    return tr("The {seat:nth} seat draws a token.", seat=event.seat) if event.won else None


ROUND = Event(
    "round",
    "a round begins",
    {
        **_ROUND,
        "objective": _STACK["objective"],
        "crown": "who has the crown",
        "crown_team": "that team's set of seats, as bits",
        "other_team": "the other team's",
    },
    _tell_round,
    _OBJECTIVE,
)
DEAL = Event(
    "deal",
    "a hand is dealt",
    {"seat": "who gets it", **_ROUND, "top_cards": "its cards of the strongest colour, and the Unicorn", **_HALVES},
    _tell_deal,
)
SHOW = Event(
    "show",
    "pink_open shows a hand's pink cards",
    {"seat": "whose", "numbers": "the set of their numbers, as bits", "count": "how many"},
    _tell_show,
)
PICK = Event(
    "pick",
    "a card is picked to pass or to reserve",
    {"seat": "who picks", "card": "the card", "stars": "its stars", "reserved": "1 if it is for the last trick"},
    _tell_pick,
    _CARD,
)
PASS = Event("pass", "picked cards go left", {"seat": "who gives", "to": "who receives", **_HALVES}, _tell_pass)
PLAY = Event(
    "play",
    "a card is played to a trick",
    {
        "seat": "who plays",
        **_ROUND,
        "trick": "1 for the round's first, and so on",
        "position": "1 for the leader, and so on",
        "card": "the card",
        "colour": "its colour",
        "number": "its number; -1 for a joker",
        "stars": "its stars under the objectives in force",
        "off_colour": "1 for a plain card that is not of the lead colour",
    },
    _tell_play,
    {**_CARD, "colour": COLOURS},
)
SNATCH = Event(
    "snatch",
    "the Monkey's player picks an animal from the trick",
    {"seat": "who picks", "card": "the animal", "stars": "its stars"},
    lambda event, seat: tr("The {seat:nth} seat's Monkey snatches {card}.", seat=event.seat, card=_name(event.card)),
    _CARD,
)
TRICK = Event(
    "trick",
    "a trick is settled",
    {
        **_ROUND,
        "trick": "1 for the round's first, and so on",
        "objectives": _STACK["objectives"],
        "leader": "who led",
        "winner": "who won, or -1",
        "winner_position": "1 for the leader, and so on; 0 if nobody won",
        "leader_won": "1 if the leader won",
        "card": "the winning card",
        "stars": "stars that the winner's team takes",
        "pigeon": "1 if the Pigeon is in it",
        "low_discards": f"the set of cards below {HALF} that objectives discarded, as bits",
        "high_discards": "the set of the other cards that they discarded, as bits",
    },
    _tell_trick,
    {"card": (*CARD_NAMES, "none")},
)
COUNT = Event(
    "count",
    "a round's stars are counted",
    {
        **_ROUND,
        **_STACK,
        "winners": "the winning team's set of seats, as bits",
        "reason": "what decided",
        "crown_won": "1 if the crown's team won",
        "small_won": "1 if the smaller team won",
        "winner_stars": "the winning team's count",
        "loser_stars": "the losing team's count",
        "winner_tricks": "tricks won by the winning team",
        "loser_tricks": "tricks won by the losing team",
    },
    _tell_count,
    {**_OBJECTIVE, "reason": ("stars", "crown", "three_tricks")},
)
OUTCOME = Event(
    "outcome",
    "how a round went for one seat",
    {
        "seat": "the seat",
        **_ROUND,
        **_STACK,
        "won": "1 if its team won",
        "token": "the token that it drew, or 0",
        "has_crown": "1 if it had the crown",
        "crown_team": "1 if it was in the crown's team",
        "team_size": "players in its team",
        "deal_edge": "cards of the strongest colour, and the Unicorn, dealt to its team, less those dealt to the other",
    },
    _tell_outcome,
    _OBJECTIVE,
)
TOTAL = Event(
    "total",
    "a seat's tokens are shown at the end",
    {
        "seat": "the seat",
        "total": "its tokens added up",
        "won": "1 if it has a share of the win",
        "rounds_won": "rounds that it won",
        "par": "its total with each token at its mean, which is what the table could reckon",
        "par_lead_2": "its par after round 2, less the best of the others'",
        "par_lead_3": "its par after round 3, less the best of the others'",
        "par_lead_4": "its par after round 4, less the best of the others'",
    },
    lambda event, seat: tr("The {seat:nth} seat's tokens add up to {total}.", seat=event.seat, total=event.total),
)

EVENTS = (PLAY, TRICK, COUNT, OUTCOME, TOTAL, ROUND, DEAL, SHOW, PICK, PASS, SNATCH)
