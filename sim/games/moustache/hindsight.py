"""Works out where the cards that one seat cannot see may lie.

Each is a blank, with the set of cards that it may be. The round is run backwards to the deal: played cards return to
their hands, passes are undone, and whatever a hand showed narrows the blanks that were in it then. Once the blanks are
filled at random, the cards have a legal history that the seat could not tell from the true one.
"""

from collections.abc import Sequence

from montecard.sim.games.moustache.cards import ANIMALS, CARDS, JOKERS, PINKS
from montecard.sim.games.moustache.objectives import PINK_OPEN
from montecard.sim.games.moustache.state import MOST_PASSES, SEATS, View, applies, hand_size, in_small_team
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    below,
    blank,
    copy_record,
    count_bits,
    has_bit,
    kernel,
    left_of,
    lowest_bit,
    many,
    nested,
    outlined,
    random_bit,
    small,
    whole,
    wholes,
    without_lowest,
)

MOST_EVICTIONS, SWEEPS = 200, 3


class Lot(Record):
    """Some cards for each seat: a set of known ones, and a set of blanks."""

    known: Row = wholes(SEATS)
    blanks: Row = wholes(SEATS)


class Draft(Record):
    """An attempt at a determinization: the blanks, and where each lies."""

    count: int = whole("blanks")
    allowed: Row = wholes(CARDS, "by blank, the set of cards that it may be")
    cards: Row = small(CARDS, "by blank, what it turns out to be")
    hands: Lot = nested(Lot)
    reserves: Lot = nested(Lot)
    passes: Sequence[Lot] = many(Lot, MOST_PASSES, "what each seat gave")


class Holders(Record):
    """For each card, the blank (unknown card) to which it is assigned."""

    blanks: Row = small(CARDS, "by card, the blank that has it")


@kernel
def new_blanks(draft: Draft, count: int, allowed: int) -> int:
    """Adds blanks that may be any of some cards, and returns their set."""
    for place in range(draft.count, draft.count + count):
        draft.allowed[place] = allowed
    draft.count += count
    return (1 << count) - 1 << draft.count - count


@kernel
def narrow(draft: Draft, blanks: int, cards: int) -> None:
    """Allows some blanks only these cards."""
    while blanks:
        draft.allowed[lowest_bit(blanks)] &= cards
        blanks = without_lowest(blanks)


@kernel
def able_to_be(draft: Draft, blanks: int, cards: int) -> int:
    """The set of those blanks that may be one of the cards."""
    fitting = 0
    while blanks:
        fitting |= int(draft.allowed[lowest_bit(blanks)] & cards != 0) << lowest_bit(blanks)
        blanks = without_lowest(blanks)
    return fitting


@outlined
def fill(draft: Draft, hidden: int, rng: Stream) -> bool:
    """Gives each blank a card. One that finds none free evicts another; swaps then even out the chances."""
    holders, free, evictions, narrowed = blank(Holders).blanks, hidden, 0, False
    for first in range(draft.count):
        place = first
        narrowed |= draft.allowed[first] != hidden
        while not draft.allowed[place] & free:
            evictions += 1
            if evictions > MOST_EVICTIONS or not draft.allowed[place]:
                return False
            card = random_bit(rng, draft.allowed[place])
            draft.cards[place], holders[card], place = card, place, holders[card]
        card = random_bit(rng, draft.allowed[place] & free)
        draft.cards[place], holders[card], free = card, place, free ^ 1 << card
    for _ in range(SWEEPS if narrowed else 0):
        for place in range(draft.count):
            old, new = draft.cards[place], random_bit(rng, draft.allowed[place])
            if has_bit(free, new):
                free ^= 1 << old | 1 << new
            elif has_bit(draft.allowed[holders[new]], old):
                draft.cards[holders[new]], holders[old] = old, holders[new]
            else:
                continue
            draft.cards[place], holders[new] = new, place
    return True


@kernel
def cards_of(draft: Draft, lot: Lot, seat: int) -> int:
    """A seat's set of cards in a lot, once the blanks are filled."""
    cards, blanks = lot.known[seat], lot.blanks[seat]
    while blanks:
        cards |= 1 << draft.cards[lowest_bit(blanks)]
        blanks = without_lowest(blanks)
    return cards


ATTEMPTS = 300


class Evidence(Record):
    """What is known of each seat's hand in one stretch between passes."""

    spent: Row = wholes(SEATS, "the set of cards known to have been played or laid aside in it")
    possible: Row = wholes(SEATS, "the set of cards that may have been in the hand at its end")


class Puzzle(Record):
    """All that a view says about the hidden cards."""

    hidden: int = whole("the set of cards that a blank may be, whatever its place")
    own_deal: int = whole("the set of cards that the viewer was dealt")
    stretches: Sequence[Evidence] = many(Evidence, MOST_PASSES + 1)
    outline: Draft = nested(Draft, "the blanks of the present, from which each attempt starts")


@kernel
def _note_spent(view: View, puzzle: Puzzle, seat: int) -> None:
    reserve = view.open_reserves[seat] | (view.own.reserve if seat == view.seat else 0)
    if view.reserved_in >= 0 and not view.reserved:
        reserve |= view.own.hand if seat == view.seat else view.trick.cards & view.stretches[view.passes].played[seat]
    for stretch in range(view.passes + 1):
        laid_aside = reserve if stretch == view.reserved_in else 0
        puzzle.stretches[stretch].spent[seat] = view.stretches[stretch].played[seat] & ~reserve | laid_aside


@kernel
def _own_deal(view: View, puzzle: Puzzle) -> int:
    hand = view.own.hand | puzzle.stretches[view.passes].spent[view.seat]
    for stretch in range(view.passes - 1, -1, -1):
        hand = (
            hand & ~view.own.received[stretch] | view.own.passed[stretch] | puzzle.stretches[stretch].spent[view.seat]
        )
    return hand


@kernel
def _note_possible(view: View, puzzle: Puzzle) -> None:
    """Follows each card forwards from the deal, through every other hand that it may have reached."""
    now = blank(Evidence).possible
    for seat in range(view.players):
        now[seat] = view.rules.deck & ~puzzle.own_deal & ~(0 if in_small_team(view, seat) else JOKERS)
    for stretch in range(view.passes + 1):
        evidence, spent = puzzle.stretches[stretch], 0
        for seat in range(view.players):
            spent |= evidence.spent[seat]
        for seat in range(view.players):
            evidence.possible[seat] = now[seat] & ~spent & ~view.stretches[stretch].lacks[seat]
        for giver in range(view.players if stretch < view.passes else 0):
            taker = left_of(view, giver)
            given = view.own.passed[stretch] if giver == view.seat else evidence.possible[giver]
            now[taker] = (evidence.possible[taker] | given) & ~view.own.received[stretch]


@outlined
def pose(view: View, puzzle: Puzzle) -> None:
    """Gathers what the view says about the hidden cards."""
    seen = view.played | view.own.hand | view.own.reserve | (PINKS if applies(view, PINK_OPEN) else 0)
    puzzle.hidden, draft = view.rules.deck & ~seen, puzzle.outline
    last_trick = view.reserved_in >= 0 and not view.reserved
    for seat in range(view.players):
        _note_spent(view, puzzle, seat)
        if seat == view.seat:
            continue
        if not last_trick:
            draft.hands.known[seat] = view.open_cards[seat]
            unknown = hand_size(view, seat) - count_bits(view.open_cards[seat])
            draft.hands.blanks[seat] = new_blanks(draft, unknown, puzzle.hidden)
        if view.reserved or (last_trick and hand_size(view, seat)):
            draft.reserves.known[seat] = view.open_reserves[seat]
            draft.reserves.blanks[seat] = new_blanks(draft, int(view.open_reserves[seat] == 0), puzzle.hidden)
    puzzle.own_deal = _own_deal(view, puzzle)
    _note_possible(view, puzzle)


@kernel
def _find_passed(draft: Draft, hands: Lot, lot: Lot, giver: int, taker: int, cards: int, rng: Stream) -> bool:
    """Finds in the taker's hand the cards that the viewer gave it."""
    lot.known[giver] = cards & hands.known[taker]
    cards &= ~hands.known[taker]
    while cards:
        fitting = able_to_be(draft, hands.blanks[taker] & ~lot.blanks[giver], cards & -cards)
        if not fitting:
            return False
        chosen = random_bit(rng, fitting)
        draft.allowed[chosen] = cards & -cards
        lot.blanks[giver] |= 1 << chosen
        cards = without_lowest(cards)
    return True


@kernel
def _guess_passed(
    draft: Draft, hands: Lot, lot: Lot, giver: int, taker: int, before: Evidence, count: int, rng: Stream
) -> bool:
    """Picks what an unseen pass brought: all that the taker cannot have held before, and then anything."""
    known = hands.known[taker] & ~before.possible[taker]
    blanks = hands.blanks[taker] & ~able_to_be(draft, hands.blanks[taker], before.possible[taker])
    may_know = hands.known[taker] & before.possible[giver]
    may_blank = able_to_be(draft, hands.blanks[taker], before.possible[giver])
    spare = count - count_bits(known) - count_bits(blanks)
    if spare < 0 or known & ~may_know or blanks & ~may_blank or count_bits(may_know) + count_bits(may_blank) < count:
        return False
    for _ in range(spare):
        if below(rng, count_bits(may_know ^ known) + count_bits(may_blank ^ blanks)) < count_bits(may_know ^ known):
            known |= 1 << random_bit(rng, may_know ^ known)
        else:
            blanks |= 1 << random_bit(rng, may_blank ^ blanks)
    lot.known[giver], lot.blanks[giver] = known, blanks
    return True


@kernel
def _undo_pass(view: View, puzzle: Puzzle, draft: Draft, hands: Lot, index: int, rng: Stream) -> bool:
    lot, count = draft.passes[index], view.stretches[index].passed
    for giver in range(view.players):
        taker, found = left_of(view, giver), True
        if taker == view.seat:
            lot.known[giver] = view.own.received[index]
        elif giver == view.seat:
            found = _find_passed(draft, hands, lot, giver, taker, view.own.passed[index], rng)
        else:
            found = _guess_passed(draft, hands, lot, giver, taker, puzzle.stretches[index], count, rng)
        if not found:
            return False
    for giver in range(view.players):
        hands.known[left_of(view, giver)] &= ~lot.known[giver]
        hands.blanks[left_of(view, giver)] &= ~lot.blanks[giver]
    for giver in range(view.players):
        hands.known[giver] |= lot.known[giver]
        hands.blanks[giver] |= lot.blanks[giver]
    return True


@kernel
def _deal_jokers(view: View, draft: Draft, hands: Lot, seat: int, rng: Stream) -> bool:
    """Leaves a hand of the deal with just the jokers that it was due."""
    due = view.rules.jokers_each * in_small_team(view, seat) - count_bits(hands.known[seat] & JOKERS)
    jokers = hands.blanks[seat] & ~able_to_be(draft, hands.blanks[seat], ANIMALS)
    fitting = able_to_be(draft, hands.blanks[seat], JOKERS)
    if not count_bits(jokers) <= due <= count_bits(fitting):
        return False
    for _ in range(due - count_bits(jokers)):
        jokers |= 1 << random_bit(rng, fitting & ~jokers)
    narrow(draft, jokers, JOKERS)
    narrow(draft, hands.blanks[seat] & ~jokers, ANIMALS)
    return True


@outlined
def _run_backwards(view: View, puzzle: Puzzle, draft: Draft, rng: Stream) -> bool:
    hands = blank(Lot)
    copy_record(hands, draft.hands)
    for stretch in range(view.passes, -1, -1):
        evidence = puzzle.stretches[stretch]
        for seat in range(view.players):
            if seat == view.seat:
                hands.known[seat] = hands.blanks[seat] = 0
                continue
            if hands.known[seat] & ~evidence.possible[seat]:
                return False
            narrow(draft, hands.blanks[seat], evidence.possible[seat])
            hands.known[seat] |= evidence.spent[seat]
            hands.blanks[seat] |= draft.reserves.blanks[seat] if stretch == view.reserved_in else 0
        if stretch and not _undo_pass(view, puzzle, draft, hands, stretch - 1, rng):
            return False
    for seat in range(view.players):
        if seat != view.seat:
            narrow(draft, hands.blanks[seat], ~puzzle.own_deal)
            if hands.known[seat] & puzzle.own_deal or not _deal_jokers(view, draft, hands, seat, rng):
                return False
    return True


@kernel
def solve(view: View, puzzle: Puzzle, draft: Draft, rng: Stream) -> None:
    """Fills the blanks at random, so that the cards have a legal history."""
    for _ in range(ATTEMPTS):
        copy_record(draft, puzzle.outline)
        if _run_backwards(view, puzzle, draft, rng) and fill(draft, puzzle.hidden, rng):
            return
    # With no history found, each card at least lies where it could be. Only an edited position fails that too.
    copy_record(draft, puzzle.outline)
    for seat in range(view.players):
        narrow(draft, draft.hands.blanks[seat], puzzle.stretches[view.passes].possible[seat])
    if not fill(draft, puzzle.hidden, rng):
        copy_record(draft, puzzle.outline)
        fill(draft, puzzle.hidden, rng)
