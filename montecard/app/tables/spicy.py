"""How the app displays a game of Spicy: its cards, its table, its scores and the lines of a position."""

from typing import Any

from montecard.app.tables.look import Look, from_left, label_in
from montecard.app.tables.moments import Moment
from montecard.app.tables.pieces import (
    CardsLine,
    Face,
    Line,
    NumbersLine,
    Score,
    Tally,
    WordsLine,
    seat_choices,
    seat_names,
)
from montecard.sim.games.spicy import GAME, cards, state
from montecard.sim.games.spicy.rules import points
from montecard.sim.language import msg, tr
from montecard.sim.model.rules import Rules

_PROMPTS = {
    state.TURN: msg("Pick a card, and then what you declare it to be."),
    state.CHALLENGING: msg("Do you believe it?"),
    state.COPYING: msg("You may copy that play with any card."),
    state.TUCKING: msg("You may tuck a card beneath your 5."),
}


def face(card: int) -> Face:
    """A card's appearance on screen."""
    if card == cards.SPICE_WILD:
        return Face(tr("spice wild"), "wild", "", "spices", tr("any spice"))
    if card == cards.NUMBER_WILD:
        return Face(tr("number wild"), "wild", "1–10", "", tr("any number"))
    spice, number = cards.spice_of(card), cards.number_of(card)
    return Face(tr(cards.CARD_NAMES[card]), cards.SPICES[spice], str(number), cards.SPICES[spice])


def _this_pile(moment: Moment) -> dict[int, Face | None]:
    """What each seat last declared on the present pile, or None if it passed."""
    said: dict[int, Face | None] = {}
    for event, fields in reversed(moment.log):
        if event.name == "challenge":
            break
        if event.name in ("play", "pass"):
            said.setdefault(fields.seat, face(fields.declaration) if event.name == "play" else None)
    return said


def _score(view: Any, seat: int) -> Score:
    trophies = [(tr("Trophies"), view.trophies[seat] * view.rules.trophy_points)] * bool(view.trophies[seat])
    parts = [(tr("Cards won"), view.cards_won[seat]), *trophies, (tr("Cards in hand"), -view.hand_sizes[seat])]
    return Score([seat], points(view, seat), parts)


def scores(moment: Moment) -> Tally:
    """Each seat's cards won, trophies and hand."""
    view, rules = moment.view, moment.view.rules
    note = tr(
        "A card that you have won is 1 point, a trophy {points}, and a card in your hand costs 1. "
        "Whoever takes {count} trophies wins at once, whatever the scores.",
        points=rules.trophy_points,
        count=rules.trophies_to_win,
    )
    return Tally(tr("Scores"), [_score(view, seat) for seat in range(view.players)], note)


def table(moment: Moment) -> dict[str, object]:
    """The template's values. A play is chosen in two steps: its card, and then its declaration."""
    view, moves, challenges = moment.view, moment.moves, moment.events("challenge")
    laying = {cards.card_of(move): move for move in moves if move >= cards.TUCK}
    declarations = sorted({cards.declaration_of(move) for move in moves if move < cards.PASS})
    held = [card for card in range(cards.KINDS) for _ in range(view.own.copies[card])]
    rules, is_revealed = view.rules, bool(challenges) and not view.pile
    return {
        "seats": [
            {"seat": seat, "hand": view.hand_sizes[seat], "trophies": view.trophies[seat], "score": _score(view, seat)}
            for seat in from_left(view)
        ],
        "deck": max(view.players * rules.hand_size + rules.end_depth - view.drawn, 0),
        "pile": view.pile,
        "said": _this_pile(moment),
        "declared": face(view.declaration) if view.pile else None,
        "owner": view.owner if view.pile and view.owner != state.NOBODY else None,
        "challenged": (face(challenges[-1].declaration), face(challenges[-1].card)) if is_revealed else None,
        "prompt": tr(_PROMPTS[view.phase]),
        "hand": [(face(card), cards.play_move(card, 0), laying.get(card)) for card in held],
        "declarations": [(face(each), each) for each in declarations],
        "buttons": [move for move in moves if cards.PASS <= move < cards.TUCK],
    }


def lines(rules: Rules) -> list[Line]:
    """The lines of a position."""
    deck = {name: face(card) for card, name in enumerate(cards.CARD_NAMES)}
    plain, seats = {name: deck[name] for name in cards.CARD_NAMES[: cards.DECLARATIONS]}, seat_names(rules.players)
    decisions = {"challenge": tr("whether to challenge"), "play": tr("what to play")}
    return [
        CardsLine("hand", tr("Your hand"), deck),
        CardsLine("declared", tr("What the top card was declared as"), plain, 1),
        WordsLine("by", tr("Who laid it"), seat_choices(rules.players)),
        NumbersLine("pile", tr("Cards in the pile")),
        WordsLine("decide", tr("You must decide"), decisions),
        CardsLine("before", tr("The declaration before that"), plain, 1, is_main=False),
        NumbersLine("hands", tr("How many cards each holds"), seats, is_main=False),
        NumbersLine("won", tr("Cards won"), seats, is_main=False),
        NumbersLine("scores", tr("Scores"), seats, is_signed=True, is_main=False),
        NumbersLine("trophies", tr("Trophies"), seats, is_main=False),
        NumbersLine("deck", tr("Left to draw"), is_main=False),
        CardsLine("shown", tr("Cards that challenges have shown"), deck, is_main=False),
    ]


_HOW_TO_PLAY = (
    msg(
        "On your turn, lay any card face down and say what it is. You may lie. A pile begins at 1, 2 or 3, and then "
        "rises in the same spice, starting low again after a 10. Or pass, and draw a card."
    ),
    msg(
        "Anyone may challenge the top card, and must name its spice or its number as the lie. Whoever is right takes "
        "the pile. The other draws cards and begins a new pile. A wild is right on one of the two, and wrong on the "
        "other."
    ),
    msg(
        "Laying your last card without being caught earns a trophy and a new hand. The game ends when nothing is left "
        "to draw above the World's End card, or the trophies decide it."
    ),
)

LOOK = Look(
    template="spicy",
    table=table,
    label=label_in(GAME),
    scores=scores,
    trick_end="challenge",
    how_to_play=_HOW_TO_PLAY,
    lines=lines,
    rule="challenge when pile >= 5",
    position="hand: chili 3, wasabi 9, spice wild\ndeclared: wasabi 7\npile: 4\ndecide: challenge",
    tuning=("end_depth", 10, 60, 30),
    decisions=150,
)
