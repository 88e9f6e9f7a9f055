"""The events that Spicy reports: their fields for statistics, and their text for replays."""

from types import SimpleNamespace

from montecard.sim.games.spicy.cards import CARD_NAMES, OPENINGS, SPICE_WILD, TRAITS, number_of
from montecard.sim.games.spicy.moves import best_truth, true_cards, truth
from montecard.sim.games.spicy.state import NOBODY, State
from montecard.sim.kit import Event, kernel, seats_to
from montecard.sim.language import joined, msg, tr, tr_n

ENDINGS = ("two_trophies", "all_trophies", "worlds_end")
_TRUTHS = (msg("a lie"), msg("half true"), msg("true"))
_CARDS = {"card": CARD_NAMES, "declaration": CARD_NAMES}


def _name(card: int) -> str:
    return tr(CARD_NAMES[card])


def _secret(event: SimpleNamespace, seat: int | None) -> str:
    return _name(event.card) if seat in (None, event.seat) else tr("a card")


def _tell_draw(event: SimpleNamespace, seat: int | None) -> str | None:
    if not event.dealt:
        return tr("The {seat:nth} seat draws {cards}.", seat=event.seat, cards=_secret(event, seat))
    if seat in (None, event.seat):
        return tr("The {seat:nth} seat is dealt {cards}.", seat=event.seat, cards=_name(event.card))
    return None


_PLAYS = (  # by whether it is a copy, and whether the card is known
    (
        msg("The {seat:nth} seat declares {declared}."),
        msg("The {seat:nth} seat declares {declared} with {card} ({truth})."),
    ),
    (
        msg("The {seat:nth} seat copies {declared}."),
        msg("The {seat:nth} seat copies {declared} with {card} ({truth})."),
    ),
)
_CHALLENGES = (
    msg("The {seat:nth} seat challenges the spice of {declared}."),
    msg("The {seat:nth} seat challenges the number of {declared}."),
    msg("The {seat:nth} seat challenges the copy of {declared}."),
)
_ENDS = (msg("One player's trophies win the game."), msg("The last trophy is taken."), msg("World's End shows."))


def _tell_play(event: SimpleNamespace, seat: int | None) -> str:
    told = _PLAYS[event.is_copy][seat in (None, event.seat)]
    names = {"declared": _name(event.declaration), "card": _name(event.card), "truth": tr(_TRUTHS[event.truth])}
    sizes = tr("Pile {pile}, hand {hand}.", pile=event.pile, hand=event.hand - 1)
    return joined(tr(told, seat=event.seat, **names), sizes)


def _tell_challenge(event: SimpleNamespace, seat: int | None) -> str:
    shown = {"card": _name(event.card), "seat": event.seat if event.won else event.owner}
    outcome = tr_n(
        "It is {card}: the {seat:nth} seat takes {n} card.",
        "It is {card}: the {seat:nth} seat takes {n} cards.",
        event.pile,
        **shown,
    )
    return joined(tr(_CHALLENGES[event.trait], seat=event.seat, declared=_name(event.declaration)), outcome)


def _tell_raid(event: SimpleNamespace, seat: int | None) -> str:
    return tr_n(
        "The {seat:nth} seat raids {n} card from beneath the next card.",
        "The {seat:nth} seat raids {n} cards from beneath the next card.",
        event.cards,
        seat=event.seat,
    )


DRAW = Event(
    "draw",
    "a card is dealt or drawn",
    {"seat": "who gets it", "card": "the card", "card_number": "its number, 0 for a wild", "dealt": "1 in the deal"},
    _tell_draw,
    {"card": CARD_NAMES},
)
PLAY = Event(
    "play",
    "a card is played or copied",
    {
        "seat": "who plays",
        "card": "the card",
        "declaration": "what it is declared as",
        "card_number": "the card's number, 0 for a wild",
        "declared_number": "the number declared",
        "truth": "traits on which the card is right: 0, 1 or 2",
        "lie": "1 unless both traits are right",
        "best_truth": "the highest truth that the player could have played",
        "must_lie": "1 if the player had no true card to play",
        "restart": "1 if the numbers go back to 1-3 on a pile that goes on",
        "is_wild": "1 for a wild",
        "is_copy": "1 for a copy",
        "pile": "cards in the pile, this one included",
        "hand": "the player's cards, this one included",
        "play_number": "1 for the game's first play, and so on",
    },
    _tell_play,
    _CARDS,
)
PASSING = Event(
    "pass",
    "a player passes",
    {
        "seat": "who passes",
        "pile": "cards in the pile",
        "hand": "the player's cards, before drawing",
        "best_truth": "the highest truth that the player could have played",
    },
    lambda event, seat: tr("The {seat:nth} seat passes.", seat=event.seat),
)
CHALLENGE = Event(
    "challenge",
    "the top card is challenged",
    {
        "seat": "the challenger",
        "owner": "who laid the card",
        "owner_offset": "seats from the challenger to the owner: 1 is the left neighbour",
        "trait": "what is challenged",
        "card": "the card",
        "declaration": "what it was declared as",
        "declared_number": "the number declared",
        "truth": "traits on which the card is right: 0, 1 or 2",
        "is_wild": "1 for a wild",
        "is_copy": "1 for a copy",
        "after_pass": "1 if someone has passed since the card was laid",
        "won": "1 if the challenger wins",
        "pile": "cards in the pile",
        "hand": "the challenger's cards",
        "owner_hand": "the owner's cards",
    },
    _tell_challenge,
    {**_CARDS, "trait": TRAITS},
)
RAID = Event("raid", "a Spice Raider takes the pile", {"seat": "the raider", "cards": "cards taken"}, _tell_raid)
TUCKING_CARD = Event(
    "tuck",
    "a card is tucked beneath a 5",
    {"seat": "who tucks", "card": "the card"},
    lambda event, seat: tr("The {seat:nth} seat tucks {card}.", seat=event.seat, card=_secret(event, seat)),
    {"card": CARD_NAMES},
)
TROPHY = Event(
    "trophy",
    "a trophy is taken",
    {"seat": "who takes it", "trophies": "that player's trophies, this one included"},
    lambda event, seat: tr(
        "The {seat:nth} seat takes a trophy, and has {trophies}.", seat=event.seat, trophies=event.trophies
    ),
)
END = Event(
    "end",
    "the game ends",
    {"ending": "how", "plays": "cards played", "pile": "cards left in the pile"},
    lambda event, seat: tr(_ENDS[event.ending]),
    {"ending": ENDINGS},
)

EVENTS = (PLAY, PASSING, CHALLENGE, DRAW, RAID, TUCKING_CARD, TROPHY, END)


@kernel
def report_play(state: State, card: int, declaration: int, lie: bool, is_copy: bool) -> None:
    """Reports a card played or copied."""
    view = state.view
    either_right = view.rules.spice_right[declaration] | view.rules.number_right[declaration]
    best_copy = int(view.held & true_cards(view, declaration) != 0) + int(view.held & either_right != 0)
    best = best_copy if is_copy else best_truth(view)
    PLAY.emit(
        state,
        seat=state.mover,
        card=card,
        declaration=declaration,
        card_number=number_of(card),
        declared_number=number_of(declaration),
        truth=truth(view, card, declaration),
        lie=lie,
        best_truth=best,
        must_lie=best < 2,
        restart=not is_copy and view.legal != OPENINGS and number_of(declaration) < number_of(view.declaration),
        is_wild=card >= SPICE_WILD,
        is_copy=is_copy,
        pile=view.pile + 1,
        hand=view.hand_sizes[state.mover],
        play_number=state.metrics.plays,
    )


@kernel
def report_challenge(state: State, trait: int, caught: bool) -> None:
    """Reports a challenge, and the card that it shows."""
    view = state.view
    CHALLENGE.emit(
        state,
        seat=state.mover,
        owner=view.owner,
        owner_offset=seats_to(view, view.owner),
        trait=trait,
        card=state.top_card,
        declaration=view.declaration,
        declared_number=number_of(view.declaration),
        truth=truth(view, state.top_card, view.declaration),
        is_wild=state.top_card >= SPICE_WILD,
        is_copy=view.is_copy,
        after_pass=view.passer != NOBODY,
        won=caught,
        pile=view.pile,
        hand=view.hand_sizes[state.mover],
        owner_hand=view.hand_sizes[view.owner],
    )
