"""Reads a typed position of Spicy, and guesses what it leaves out."""

import functools
import itertools
import random

from montecard.sim.games.spicy.cards import CARD_NAMES, DECLARATIONS, OPENINGS, number_of
from montecard.sim.games.spicy.notation.record import check_copies, read_declaration
from montecard.sim.games.spicy.state import CHALLENGING, HISTORY, PASSED, PLAYED, State, View, remember
from montecard.sim.kit import has_bit
from montecard.sim.language import msg
from montecard.sim.notation import PositionLines, impossible, read_cards

KEYS = ("hand", "declared", "by", "pile", "before", "decide", "hands", "won", "scores", "trophies", "deck", "shown")

# What is left out is drawn roughly as it is spread in games among `crowd`, with 2 to 6 players.
HAND_SHARE, HAND_SHARE_A_PLAYER, HAND_SPREAD = 0.55, 0.075, 0.37  # of the cards dealt
TROPHY_CHANCE = 4.0  # over the cube of the number of players: that a seat has one by the end
EVENNESS = 2.0  # of the cards won: the parameter of a Dirichlet distribution
NOBODY_PASSED = 0.9


@functools.cache
def _members(declarations: int) -> list[int]:
    return [each for each in range(DECLARATIONS) if has_bit(declarations, each)]


def _declarations(lines: PositionLines, view: View, top: int, rng: random.Random) -> list[int]:
    """A run of declarations that leads to the top one, last first."""
    rules, possible, legal_after = view.rules, [OPENINGS], view.rules.legal_after.tolist()
    while len(possible) < max(min(view.pile, HISTORY // 2), 2):
        possible.append(0)
        for each in _members(possible[-2]):
            possible[-1] |= legal_after[each]
    length = min(view.pile, len(possible))
    if not has_bit(possible[length - 1], top):
        if not (rules.spice_raider or rules.change_your_luck or rules.copy_cat):
            lines.blame("pile")
            raise impossible("{card} cannot be declared on card {pile} of a pile", card=CARD_NAMES[top], pile=view.pile)
        length = 1 if has_bit(OPENINGS, top) else 2
    run = [top]
    for place in range(length - 2, -1, -1):
        earlier = [each for each in _members(possible[place]) if has_bit(legal_after[each], run[-1])]
        if len(run) == 1 and "before" in lines:
            if (told := read_declaration(lines.text("before"))) not in earlier:
                message = msg("{card} cannot come before {top} in a pile of {pile}")
                raise impossible(message, card=CARD_NAMES[told], top=CARD_NAMES[top], pile=view.pile)
            earlier = [told]
        run.append(rng.choice(earlier))
    if len(run) > 1 and "before" not in lines:
        lines.assume("before", CARD_NAMES[run[1]])
    return run


def _lay_pile(lines: PositionLines, view: View, rng: random.Random) -> int:
    """Makes up the pile's history, and returns the number of moves since the top card was laid, that one included."""
    me, players = view.seat, view.players
    if "declared" not in lines:
        has_pile = (
            "by" in lines or "before" in lines or ("pile" in lines and lines.whole("pile", 0, view.rules.deck_size, 0))
        )
        if has_pile or lines.word("decide", ("play", "challenge"), "play") != "play":
            lines.text("declared")  # refuses, and asks for that line
        return 0
    top = view.declaration = read_declaration(lines.text("declared"))
    is_challenge = lines.word("decide", ("challenge", "play"), "challenge") == "challenge"
    least = 1 if has_bit(OPENINGS, top) else 2
    beneath = int(rng.expovariate(1 / (0.3 if least == 1 else number_of(top) / (2 * players))))
    view.pile = lines.whole("pile", 1, view.rules.deck_size, least + beneath)
    lines.suppose("pile", least, 5, 9)
    is_neighbour = not is_challenge and rng.random() < NOBODY_PASSED
    view.owner = lines.seat_of("by", (me - (1 if is_neighbour else rng.randrange(1, players))) % players)
    view.legal = view.rules.legal_after[top]
    if view.owner == me:
        raise impossible("the top card is another seat's: you cannot challenge your own")
    run = _declarations(lines, view, top, rng)
    if "before" in lines and len(run) == 1:
        lines.blame("before")
        raise impossible("nothing comes before the first card of a pile")
    for age, declaration in reversed(list(enumerate(run))):
        remember(view, PLAYED, (view.owner - age) % players, declaration, 0)
    if is_challenge:
        view.phase = CHALLENGING
        return 1
    between = [seat % players for seat in range(view.owner + 1, view.owner + (me - view.owner) % players)]
    for seat in between:
        view.passer = seat
        remember(view, PASSED, seat, 0, 0)
    return 1 + len(between)


def _rivals(lines: PositionLines, view: View) -> list[int]:
    """The seats that bear most on the choice: who laid the card, or else the right neighbour; and the left one."""
    return [view.owner if "by" in lines else (view.seat - 1) % view.players, (view.seat + 1) % view.players]


def _hand_sizes(lines: PositionLines, view: View, held: int, rng: random.Random) -> tuple[list[int], list[int]]:
    """Returns each seat's hand size, and the seats whose size is a guess."""
    told = lines.wholes("hands", view.players, 0, view.rules.deck_size)
    if told[view.seat] not in (None, held):
        message = msg("you are seat {seat}, and your hand has {held} cards, not {told}")
        raise impossible(message, seat=view.seat, held=held, told=told[view.seat])
    told[view.seat] = held
    for seat, size in enumerate(told):
        if size == 0 and (seat != view.owner or view.phase != CHALLENGING):
            raise impossible(
                "seat {seat} would have drawn a new hand: only a card that can be challenged leaves none", seat=seat
            )
    dealt, (rival, left) = view.rules.hand_size, _rivals(lines, view)

    def guess(seat: int) -> int:
        mean = dealt * (HAND_SHARE + HAND_SHARE_A_PLAYER * view.players) - (seat == view.owner)
        least, sizes = seat != view.owner or view.phase != CHALLENGING, itertools.count()
        return next(size for _ in sizes if (size := round(rng.gauss(mean, dealt * HAND_SPREAD))) >= least)

    sizes = [guess(seat) if size is None else size for seat, size in enumerate(told)]
    lines.suppose_by_seat("hands", told, {rival: 0}, {rival: 1}, {rival: dealt + 2}, {left: 1})
    return sizes, [seat for seat, size in enumerate(told) if size is None]


def _trophies(lines: PositionLines, view: View, progress: float, rng: random.Random) -> None:
    rules, players = view.rules, view.players
    scores = lines.wholes("scores", players, -999, 9999)
    could = [score is None or score >= rules.trophy_points / 2 for score in scores]
    guesses = [int(each and rng.random() < progress * TROPHY_CHANCE / players**3) for each in could]
    view.trophies[:players] = lines.filled("trophies", 0, rules.trophies, guesses)
    told = lines.wholes("trophies", players, 0, rules.trophies)
    lines.suppose_by_seat("trophies", told, {view.seat: 1}, {_rivals(lines, view)[0]: 1})
    if max(view.trophies) >= rules.trophies_to_win or sum(view.trophies) >= rules.trophies:
        raise impossible("with those trophies the game would be over")


def _count_cards(lines: PositionLines, view: View, held: int, progress: float, rng: random.Random) -> None:
    """Sets hand sizes and cards won, adjusting guesses until each card drawn is in a hand, in the pile or won."""
    rules, players = view.rules, view.players
    sizes, guessed_sizes = _hand_sizes(lines, view, held, rng)
    won, scores = lines.wholes("won", players, 0, rules.deck_size), lines.wholes("scores", players, -999, 9999)
    if "won" in lines and "scores" in lines:
        raise impossible('give "won" or "scores", not both: one follows from the other')
    dealt = players * rules.hand_size
    least, most = dealt, min(dealt + rules.end_depth + rules.end_jitter, rules.deck_size) - 1
    if "deck" in lines:
        least = most = dealt + rules.end_depth - lines.whole("deck", 1, rules.end_depth, 0)

    def winnings() -> list[int]:
        trophies = [rules.trophy_points * count for count in view.trophies]
        return [
            (won[seat] or 0) if score is None else score - trophies[seat] + sizes[seat]
            for seat, score in enumerate(scores)
        ]

    def total() -> int:
        return sum(sizes) + sum(winnings()) + view.pile

    guessed_won = [seat for seat in range(players) if won[seat] is None and scores[seat] is None]
    if guessed_won and "scores" not in lines:
        lead, nothing = rules.end_depth // 2, dict.fromkeys(range(players), 0)
        lines.suppose_by_seat("won", won, nothing | {view.seat: lead}, nothing | {_rivals(lines, view)[0]: lead})
    if guessed_won:
        short = max(least, min(dealt + int(progress * rules.end_depth), most)) - total()
        for seat in rng.choices(guessed_won, [rng.gammavariate(EVENNESS, 1) for _ in guessed_won], k=short):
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
        lines.blame("scores")
        raise impossible(
            "a score is too low for that seat's hand and trophies: it is cards won, plus trophies, less the hand"
        )
    if not least - ("deck" in lines and "scores" in lines) <= total() <= most:
        lines.blame()
        message = msg(
            "the hands, the pile and the cards won come to {total} cards, and at this point of a game they "
            "must be {least} to {most}"
        )
        raise impossible(message, total=total(), least=least, most=most)
    view.hand_sizes[:players], view.cards_won[:players], view.drawn = sizes, winnings(), max(total(), dealt)
    if guessed_sizes:
        lines.assume("hands", sizes)
    if guessed_won:
        lines.assume("won", winnings())
    if "deck" not in lines and (guessed_won or guessed_sizes):
        lines.assume("deck", dealt + rules.end_depth - view.drawn)
        lines.suppose("deck", 2, rules.end_depth - view.pile)


def position(lines: PositionLines, state: State, rng: random.Random) -> int:
    """Fills the view from a position's lines, and returns how many of the last moves were told."""
    view, rules = state.view, state.view.rules
    hand = read_cards(lines.text("hand"), CARD_NAMES)
    if not hand:
        raise impossible("a seat with no cards has no choice to make")
    for card in hand:
        view.own.copies[card] += 1
        view.held |= 1 << card
        check_copies(view, card)
    shown = lines.cards("shown", CARD_NAMES)
    for card in shown:
        view.shown[card] += 1
        check_copies(view, card)
    moves_told = _lay_pile(lines, view, rng)
    progress = rng.random()
    if "deck" in lines:
        progress = 1 - lines.whole("deck", 1, rules.end_depth, 0) / rules.end_depth
    _trophies(lines, view, progress, rng)
    _count_cards(lines, view, len(hand), progress, rng)
    if len(shown) > sum(view.cards_won):
        lines.blame("shown")
        raise impossible("a card that is shown is won, and only {won} have been won", won=sum(view.cards_won))
    return moves_told
