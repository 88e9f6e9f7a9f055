"""How the app displays a game of MyRummy 111: its cards, its table, its scores and the lines of a position."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, cast

from montecard.app.tables.look import Look, from_left
from montecard.app.tables.moments import Moment
from montecard.app.tables.pieces import CardsLine, Face, Line, NumbersLine, Score, Tally, WordsLine, seat_names
from montecard.sim.games.rummy111 import state
from montecard.sim.games.rummy111.events import cards_in
from montecard.sim.games.rummy111.hands import scoring_run
from montecard.sim.language import msg, tr, tr_n
from montecard.sim.model.rules import Rules

_MOVES = {
    state.REFRESH: msg("Refresh the market"),
    state.CALL: msg("Call"),
    state.PLAY_ON: msg("Play on"),
    state.ADD_LEFT: msg("Add it at the left"),
    state.ADD_RIGHT: msg("Add it at the right"),
}
_PROMPTS = {
    state.TAKING: msg("Take a card from the market."),
    state.PLACING: msg("Pick the card that it replaces, or add it at one end."),
    state.CALLING: msg("Your hand is sorted. Do you end the round?"),
}


def face(view: Any, card: int) -> Face:
    """A card's appearance on screen, with its clowns."""
    if card <= 0:
        return Face(tr("a face-down card"))
    clowns = view.rules.clowns[card]
    name = tr_n("{card}, with {n} clown", "{card}, with {n} clowns", clowns, card=card)
    return Face(name, f"band-{(card - state.LOWEST) * 6 // state.CARDS}", str(card), foot="●" * clowns)


def label(view: Any, move: int) -> str:
    """A move, as its button says it."""
    if move in _MOVES:
        return tr(_MOVES[move])
    if move >= state.REPLACE:
        return tr("Replace {card}", card=view.hand.cards[move - state.REPLACE])
    if view.market[move] > 0:
        return tr("Take {card}", card=view.market[move])
    return tr("Take the face-down card in the {slot:nth} place", slot=move)


def _run(view: Any, hand: Sequence[int]) -> range:
    """The places in a hand of the run that scores: the first stretch that makes the same run when taken alone."""

    def run_of(cards: Sequence[int]) -> tuple[int, int]:
        return scoring_run(view.rules, SimpleNamespace(size=len(cards), cards=cards))

    length, _ = best = run_of(hand)
    return next(range(at, at + length) for at in range(len(hand)) if run_of(hand[at : at + length]) == best)


def last_round(moment: Moment) -> Tally | None:
    """Every hand as the last round ended, with the cards that scored."""
    view, hands, scored, number = moment.view, {}, {}, 0
    for event, fields in moment.log:
        if event.name == "hand":
            hands[fields.seat] = fields
        elif event.name == "score":
            scored[fields.seat], number = (fields, hands[fields.seat]), fields.round
    rows = []
    for seat, (score, held) in scored.items():
        hand, bonus = [*map(int, cards_in(held).split())], view.rules.finish_bonus
        run, parts = _run(view, hand), [(tr("Clowns in the run"), score.points)]
        if score.called:
            run, parts = range(len(hand)), [(tr("All clowns"), score.hand_clowns), (tr("For calling"), bonus)]
        rows.append(Score([seat], score.points, parts, [(face(view, card), at in run) for at, card in enumerate(hand)]))
    note = tr("Each dot is a clown, and 1 point. The cards that are not dimmed scored.")
    return Tally(tr("Round {round}", round=number), rows, note) if rows else None


def scores(moment: Moment) -> Tally:
    """Each seat's points, round by round."""
    view, scored = moment.view, moment.events("score")
    rows = [
        Score(
            [seat],
            view.totals[seat],
            [(tr("Round {round}", round=at.round), at.points) for at in scored if at.seat == seat],
        )
        for seat in range(view.players)
    ]
    note = tr(
        "Whoever calls scores all their clowns and {bonus} more. The others score the clowns of one run. "
        "A tie goes to the higher score in the last round.",
        bonus=view.rules.finish_bonus,
    )
    return Tally(tr("Scores"), rows, note)


def table(moment: Moment) -> dict[str, object]:
    """What the template draws: the seats, the market and the hand."""
    view, moves = moment.view, moment.moves
    hand = list(view.hand.cards[: view.hand.size])
    run = _run(view, hand)

    def known(seat: int) -> list[Face]:
        return [face(view, card) for card in view.known[seat].cards[: view.hand_sizes[seat]]]

    return {
        "seats": [{"seat": seat, "total": view.totals[seat], "known": known(seat)} for seat in from_left(view)],
        "round": view.round,
        "target": view.rules.target,
        "pile": view.pile,
        "market": [
            (None if view.taken and slot == view.slot else face(view, card), slot)
            for slot, card in enumerate(view.market)
        ],
        "taken": face(view, view.taken) if view.taken else None,
        "prompt": tr(_PROMPTS[view.phase]),
        "hand": [(face(view, card), state.REPLACE + at, at in run) for at, card in enumerate(hand)],
        "run": {"length": len(run), "points": sum(view.rules.clowns[hand[at]] for at in run)},
        "buttons": [move for move in moves if move in _MOVES],
    }


def lines(rules: Rules) -> list[Line]:
    """The lines of a position."""
    view, seats = cast(Any, rules.prepared).view, seat_names(rules.players)
    deck = {str(card): face(view, card) for card in range(state.LOWEST, state.HIGHEST + 1)}
    or_hidden = {"?": face(view, 0)} | deck
    decisions = {"take": tr("which card to take"), "place": tr("where to put it"), "call": tr("whether to call")}
    return [
        CardsLine("hand", tr("Your hand, from the left"), deck),
        CardsLine("market", tr("The market's three cards"), or_hidden, state.SLOTS),
        CardsLine("taken", tr("The card that you have taken, if any"), deck, 1),
        WordsLine("decide", tr("You must decide"), decisions),
        NumbersLine("scores", tr("Scores"), seats, is_main=False),
        NumbersLine("round", tr("This round"), is_main=False),
        NumbersLine("turn", tr("Your turn in this round"), is_main=False),
        NumbersLine("in order", tr("Cards that are already in their place"), seats, is_main=False),
        CardsLine("aside", tr("Cards set aside"), deck, is_main=False),
        *(
            CardsLine(
                f"known {seat}", tr("The {seat:nth} seat's hand, from the left", seat=seat), or_hidden, is_main=False
            )
            for seat in range(rules.players)
        ),
    ]


_HOW_TO_PLAY = (
    msg("Get your hand into rising or falling order. You may not move the cards within it."),
    msg(
        "On your turn, take a card from the market. Put it in place of one of yours, or add it at one end, which "
        "pushes out the card at the other. If the whole market is face up, you may first refresh it."
    ),
    msg("With your whole hand in order you may call, which ends the round. A run is neighbouring cards in order."),
)

LOOK = Look(
    template="rummy111",
    table=table,
    label=label,
    scores=scores,
    last_round=last_round,
    round_start="deal",
    how_to_play=_HOW_TO_PLAY,
    lines=lines,
    rule="refresh when missing >= 5",
    position="hand: 5, 12, 80, 31, 44, 9, 58, 66, 71, 20, 95, 104\nmarket: 37, ?, 101",
    tuning=("hand_size", 6, 14, 60),
    decisions=150,
)
