"""A position of Spicy, as a player tells it."""

import random

from montecard.sim.games.spicy.cards import CARD_NAMES, DECLARATIONS, OPENINGS, number_of
from montecard.sim.games.spicy.notation.record import check_copies, read_declaration
from montecard.sim.games.spicy.state import CHALLENGING, HISTORY, PASSED, PLAYED, State, View, remember
from montecard.sim.kit import InputError, has_bit
from montecard.sim.language import tr
from montecard.sim.notation import Sheet, read_cards

KEYS = ("hand", "declared", "by", "pile", "before", "decide", "hands", "won", "scores", "trophies", "deck", "shown")


def _members(declarations: int) -> list[int]:
    return [each for each in range(DECLARATIONS) if has_bit(declarations, each)]


def _declarations(sheet: Sheet, view: View, top: int, luck: random.Random) -> list[int]:
    """A run of declarations that leads to the top one, last first."""
    rules, possible = view.rules, [OPENINGS]
    while len(possible) < max(min(view.pile, HISTORY // 2), 2):
        possible.append(0)
        for each in _members(possible[-2]):
            possible[-1] |= rules.legal_after[each]
    length = min(view.pile, len(possible))
    if not has_bit(possible[length - 1], top):
        if not (rules.spice_raider or rules.change_your_luck or rules.copy_cat):
            sheet.blame("pile")
            raise InputError(
                tr("{card} cannot be declared on card {pile} of a pile", card=CARD_NAMES[top], pile=view.pile)
            )
        length = 1 if has_bit(OPENINGS, top) else 2
    run = [top]
    for place in range(length - 2, -1, -1):
        earlier = [each for each in _members(possible[place]) if has_bit(rules.legal_after[each], run[-1])]
        if len(run) == 1 and "before" in sheet:
            if (told := read_declaration(sheet.text("before"))) not in earlier:
                raise InputError(
                    tr(
                        "{card} cannot come before {top} in a pile of {pile}",
                        card=CARD_NAMES[told],
                        top=CARD_NAMES[top],
                        pile=view.pile,
                    )
                )
            earlier = [told]
        elif len(run) == 1:
            sheet.assume("before")
        run.append(luck.choice(earlier))
    return run


def _lay_pile(sheet: Sheet, view: View, luck: random.Random) -> int:
    """It gives the number of moves since the top card was laid, that one included."""
    me, players = view.seat, view.players
    if "declared" not in sheet:
        for key in ("by", "before"):
            if key in sheet:
                sheet.text("declared")
        if ("pile" in sheet and sheet.whole("pile", 0, view.rules.deck_size, 0)) or sheet.word(
            "decide", ("play", "challenge"), "play"
        ) != "play":
            sheet.text("declared")
        return 0
    top = view.declaration = read_declaration(sheet.text("declared"))
    view.pile = sheet.whole("pile", 1, view.rules.deck_size, (1, 1, 1, 2, 2, 2, 3, 3, 3, 3)[number_of(top) - 1])
    view.owner, view.legal = sheet.seat_of("by", (me - 1) % players), view.rules.legal_after[top]
    if view.owner == me:
        raise InputError(tr("the top card is another seat's: you cannot challenge your own"))
    run = _declarations(sheet, view, top, luck)
    if "before" in sheet and len(run) == 1:
        sheet.blame("before")
        raise InputError(tr("nothing comes before the first card of a pile"))
    for age, declaration in reversed(list(enumerate(run))):
        remember(view, PLAYED, (view.owner - age) % players, declaration, 0)
    if sheet.word("decide", ("challenge", "play"), "challenge") == "challenge":
        view.phase = CHALLENGING
        return 1
    between = [seat % players for seat in range(view.owner + 1, view.owner + (me - view.owner) % players)]
    for seat in between:
        view.passer = seat
        remember(view, PASSED, seat, 0, 0)
    return 1 + len(between)


def _hand_sizes(sheet: Sheet, view: View, held: int) -> tuple[list[int], list[int]]:
    """The sizes, and the seats whose size is a guess."""
    told = sheet.wholes("hands", view.players, 0, view.rules.deck_size)
    if told[view.seat] not in (None, held):
        raise InputError(
            tr(
                "you are seat {seat}, and your hand has {held} cards, not {told}",
                seat=view.seat,
                held=held,
                told=told[view.seat],
            )
        )
    told[view.seat] = held
    for seat, size in enumerate(told):
        if size == 0 and (seat != view.owner or view.phase != CHALLENGING):
            raise InputError(
                tr("seat {seat} would have drawn a new hand: only a card that can be challenged leaves none", seat=seat)
            )
    usual = min(max(held, 3), view.rules.hand_size)
    sizes = [max(usual - (seat == view.owner), 1) if size is None else size for seat, size in enumerate(told)]
    return sizes, [seat for seat, size in enumerate(told) if size is None]


def _count_cards(sheet: Sheet, view: View, held: int) -> None:
    """Every card drawn is in a hand, in the pile or won. Guesses are moved until that adds up."""
    rules, players = view.rules, view.players
    sizes, guessed_sizes = _hand_sizes(sheet, view, held)
    won, scores = sheet.wholes("won", players, 0, rules.deck_size), sheet.wholes("scores", players, -999, 9999)
    if "won" in sheet and "scores" in sheet:
        raise InputError(tr('give "won" or "scores", not both: one follows from the other'))
    dealt = players * rules.hand_size
    least, most = dealt, min(dealt + rules.end_depth + rules.end_jitter, rules.deck_size) - 1
    if "deck" in sheet:
        least = most = dealt + rules.end_depth - sheet.whole("deck", 1, rules.end_depth, 0)

    def winnings() -> list[int]:
        trophies = [rules.trophy_points * count for count in view.trophies]
        return [
            (won[seat] or 0) if score is None else score - trophies[seat] + sizes[seat]
            for seat, score in enumerate(scores)
        ]

    def total() -> int:
        return sum(sizes) + sum(winnings()) + view.pile

    guessed_won = [seat for seat in range(players) if won[seat] is None and scores[seat] is None]
    for step in range(max(least, min(dealt + rules.end_depth // 2, most)) - total() if guessed_won else 0):
        seat = guessed_won[step % len(guessed_won)]
        won[seat] = (won[seat] or 0) + 1
    for seat in guessed_sizes:
        sizes[seat] -= min(winnings()[seat], 0)
    while guessed_sizes and total() < least:
        sizes[min(guessed_sizes, key=sizes.__getitem__)] += 1
    while total() > most and (
        spare := [seat for seat in guessed_sizes if sizes[seat] > 1 and (scores[seat] is None or winnings()[seat])]
    ):
        sizes[max(spare, key=sizes.__getitem__)] -= 1
    if min(winnings()) < 0:
        sheet.blame("scores")
        raise InputError(
            tr("a score is too low for that seat's hand and trophies: it is cards won, plus trophies, less the hand")
        )
    if not least - ("deck" in sheet and "scores" in sheet) <= total() <= most:
        sheet.blame()
        raise InputError(
            tr(
                "the hands, the pile and the cards won come to {total} cards, and at this point of a game they "
                "must be {least} to {most}",
                total=total(),
                least=least,
                most=most,
            )
        )
    view.hand_sizes[:players], view.cards_won[:players], view.drawn = sizes, winnings(), max(total(), dealt)
    if guessed_sizes:
        sheet.assume("hands", sizes)
    if guessed_won:
        sheet.assume("won", winnings())


def position(sheet: Sheet, state: State, luck: random.Random) -> int:
    view, rules = state.view, state.view.rules
    hand = read_cards(sheet.text("hand"), CARD_NAMES)
    if not hand:
        raise InputError(tr("a seat with no cards has no choice to make"))
    for card in hand:
        view.own.copies[card] += 1
        view.held |= 1 << card
        check_copies(view, card)
    shown = sheet.cards("shown", CARD_NAMES)
    for card in shown:
        view.shown[card] += 1
        check_copies(view, card)
    moves_told = _lay_pile(sheet, view, luck)
    view.trophies[: view.players] = sheet.filled("trophies", 0, rules.trophies, [0] * view.players)
    if max(view.trophies) >= rules.trophies_to_win or sum(view.trophies) >= rules.trophies:
        raise InputError(tr("with those trophies the game would be over"))
    _count_cards(sheet, view, len(hand))
    if len(shown) > sum(view.cards_won):
        sheet.blame("shown")
        raise InputError(tr("a card that is shown is won, and only {won} have been won", won=sum(view.cards_won)))
    return moves_told
