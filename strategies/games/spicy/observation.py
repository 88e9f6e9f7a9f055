"""A learned player's inputs in Spicy: how its hand fits the pile, and what each player has been seen to do.

Seats are counted from its own, and spices are told apart only as the declared one and the others.
"""

from collections.abc import Sequence

from montecard.sim.games.spicy import cards
from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.determinization import unseen
from montecard.sim.games.spicy.moves import best_truth, true_declarations
from montecard.sim.games.spicy.rules import points
from montecard.sim.games.spicy.state import View
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    count_bits,
    either,
    kernel,
    left_of,
    lowest_bit,
    many,
    outlined,
    seats_to,
    small,
    whole,
    wholes,
)
from montecard.strategies.learned.observation import Observation

SMALL_PILE, LARGE_PILE = 2, 5


class Tally(Record):
    """What one seat has been seen to do."""

    plays: int = whole("on a pile, with a choice of number")
    lowest: int = whole("of those, the ones that declared the lowest legal number")
    passes: int = whole()
    shown: Row = wholes(4, "its cards that challenges showed, by wrong traits: 1 for the spice, 2 for the number")
    chances: Row = wholes(3, "the others' plays, by the size of the pile: small, middling or large")
    challenges: Row = wholes(3, "its challenges, likewise")
    on_number: int = whole("its challenges of the number, less those of the spice")
    in_spice: Row = wholes(3, "by spice, its plays since it last had a new hand")
    passed_on: int = whole("the set of spices on which it has passed")
    since_draw: int = whole("its plays since it last drew")


class Memory(Record):
    """What the learner has gathered from the history."""

    read: int = whole("entries of the history taken in")
    pile: int = whole()
    owner: int = whole()
    declaration: int = whole()
    step: int = whole("how far the top card's number lay above the lowest legal one")
    choices: int = whole("the numbers that were legal for it")
    in_spice: Row = small(4, "by spice, the cards in hand")
    tallies: Sequence[Tally] = many(Tally, spicy.SEATS)


@kernel
def _size_of(pile: int) -> int:
    return int(pile > SMALL_PILE) + int(pile >= LARGE_PILE)


@kernel
def _read_play(view: View, memory: Memory, seat: int, declaration: int) -> None:
    tally = memory.tallies[seat]
    numbers = cards.numbers_in(either(memory.pile == 0, cards.OPENINGS, view.rules.legal_after[memory.declaration]))
    memory.step, memory.choices = cards.number_of(declaration) - 1 - lowest_bit(numbers), count_bits(numbers)
    if memory.pile and memory.choices > 1:
        tally.plays += 1
        tally.lowest += memory.step == 0
    tally.in_spice[cards.spice_of(declaration)] += 1
    tally.since_draw += 1
    memory.pile, memory.owner, memory.declaration = memory.pile + 1, seat, declaration
    for other in range(view.players):
        memory.tallies[other].chances[_size_of(memory.pile)] += other != seat


@kernel
def _read_challenge(view: View, memory: Memory, seat: int, card: int, trait: int) -> None:
    tally, rules = memory.tallies[seat], view.rules
    tally.challenges[_size_of(memory.pile)] += 1
    tally.on_number += int(trait == 1) - int(trait == 0)
    wrong = 3 - (rules.spice_right[memory.declaration] >> card & 1)
    wrong -= 2 * (rules.number_right[memory.declaration] >> card & 1)
    memory.tallies[memory.owner].shown[wrong] += 1
    memory.tallies[either(wrong & trait + 1 != 0, memory.owner, seat)].since_draw = 0
    memory.pile = 0


@outlined
def _catch_up(view: View, memory: Memory) -> None:
    for index in range(max(memory.read, spicy.oldest_entry(view)), view.history_length):
        entry = spicy.entry_at(view, index)
        kind, seat = spicy.entry_kind(entry), spicy.entry_seat(entry)
        tally = memory.tallies[seat]
        if kind <= spicy.COPIED:
            _read_play(view, memory, seat, spicy.entry_card(entry))
        elif kind == spicy.CHALLENGED:
            _read_challenge(view, memory, seat, spicy.entry_card(entry), spicy.entry_trait(entry))
        elif kind == spicy.PASSED:
            tally.passes, tally.since_draw = tally.passes + 1, 0
            tally.passed_on |= int(memory.pile > 0) << cards.spice_of(memory.declaration)
        elif kind == spicy.TOOK_TROPHY:
            tally.in_spice[0] = tally.in_spice[1] = tally.in_spice[2] = tally.passed_on = tally.since_draw = 0
    memory.read = view.history_length


class Facts(Record):
    """The learner's inputs about a decision. Stored players know them by these names.

    `habits` are for the top card's owner, the others together, and the seat itself, as in `_add_habits`.
    """

    phase: int = whole()
    players: int = whole()
    pile: int = whole()
    deck_left: int = whole()
    trophies_left: int = whole()
    lead: int = whole()
    variants: Row = wholes(6)
    is_copy: int = whole()
    tucked: int = whole()
    raider: int = whole()
    next_player: int = whole()
    top_number: int = whole()
    top_step: int = whole()
    top_choices: int = whole()
    top_unseen: int = whole()
    spice_unseen: int = whole()
    higher_unseen: int = whole()
    owner: int = whole()
    owner_hand: int = whole()
    owner_trophies: int = whole()
    owner_lead: int = whole()
    owner_in_spice: int = whole()
    owner_passed_on: int = whole()
    owner_since_draw: int = whole()
    best_truth: int = whole()
    true_plays: int = whole()
    in_spice: int = whole()
    wilds: Row = wholes(2)
    numbers: Row = wholes(4, "cards in hand from 1 to 3, 4 to 6, 7 to 9, and 10")
    hands: Row = wholes(spicy.SEATS)
    leads: Row = wholes(spicy.SEATS)
    trophies: Row = wholes(spicy.SEATS)
    habits: Row = wholes(3 * 10)


@kernel
def _add_habits(tally: Tally, habits: Row, start: int) -> None:
    for wrong in range(4):
        habits[start + wrong] += tally.shown[wrong]
    for size in range(3):
        habits[start + 4 + size] += tally.challenges[size]
    habits[start + 7] += tally.on_number
    habits[start + 8] += tally.passes
    habits[start + 9] += 3 * tally.lowest - tally.plays


@kernel
def _see_habits(view: View, memory: Memory, habits: Row) -> None:
    if view.owner != spicy.NOBODY:
        _add_habits(memory.tallies[view.owner], habits, 0)
    for seat in range(view.players):
        _add_habits(memory.tallies[seat], habits, either(seat == view.seat, 20, 10))
    for size in range(3):
        chances = 0
        for seat in range(view.players):
            chances += memory.tallies[seat].chances[size] * (seat != view.seat)
        habits[14 + size] = int(24 * (habits[14 + size] + 0.3) / (chances + 2))


@kernel
def _see_pile(view: View, memory: Memory, facts: Facts) -> None:
    spice = cards.spice_of(view.declaration)
    facts.top_number, facts.top_unseen = cards.number_of(view.declaration), unseen(view, view.declaration)
    facts.top_step, facts.top_choices, facts.in_spice = memory.step, memory.choices, memory.in_spice[spice]
    for card in range(10 * spice, 10 * spice + 10):
        facts.spice_unseen += unseen(view, card)
        facts.higher_unseen += unseen(view, card) * (view.legal >> card & 1)
    if view.owner != spicy.NOBODY:
        tally = memory.tallies[view.owner]
        facts.owner, facts.owner_hand = 1 + seats_to(view, view.owner), 1 + view.hand_sizes[view.owner]
        facts.owner_trophies = view.trophies[view.owner]
        facts.owner_lead = points(view, view.owner) - points(view, view.seat)
        facts.owner_in_spice, facts.owner_passed_on = tally.in_spice[spice], tally.passed_on >> spice & 1
        facts.owner_since_draw, facts.is_copy = tally.since_draw, view.is_copy
        last_mover = either(view.passer == spicy.NOBODY, view.owner, view.passer)
        facts.next_player = 1 + seats_to(view, left_of(view, last_mover))


@kernel
def look(view: View, params: Record, memory: Memory, rng: Stream, facts: Facts) -> None:
    """Works out the inputs about a decision."""
    _catch_up(view, memory)
    rules, own, seat = view.rules, view.own.copies, view.seat
    facts.phase, facts.players, facts.pile, facts.tucked = view.phase, view.players, view.pile, view.tucked
    facts.deck_left = min(view.players * rules.hand_size + rules.end_depth - view.drawn, 50)
    facts.variants[0], facts.variants[1], facts.variants[2] = rules.we_love_chili, rules.start_it_up, rules.turn_it_up
    facts.variants[3], facts.variants[4], facts.variants[5] = rules.spice_raider, rules.change_your_luck, rules.copy_cat
    facts.raider = either(view.raider == spicy.NOBODY, 0, 1 + int(view.raider == seat))
    facts.best_truth, facts.true_plays = best_truth(view), count_bits(true_declarations(view))
    facts.wilds[0], facts.wilds[1] = own[cards.SPICE_WILD], own[cards.NUMBER_WILD]
    for spice in range(3):
        memory.in_spice[spice] = 0
        for number in range(10):
            memory.in_spice[spice] += own[10 * spice + number]
            facts.numbers[number // 3] += own[10 * spice + number]
    facts.trophies_left, facts.lead = rules.trophies, 100
    for place in range(view.players):
        facts.hands[place], facts.trophies[place] = 1 + view.hand_sizes[seat], view.trophies[seat]
        facts.leads[place] = points(view, seat) - points(view, view.seat)
        facts.lead = min(facts.lead, either(place > 0, -facts.leads[place], 100))
        facts.trophies_left -= view.trophies[seat]
        seat = left_of(view, seat)
    if view.pile:
        _see_pile(view, memory, facts)
    _see_habits(view, memory, facts.habits)


class MoveFacts(Record):
    """The learner's inputs about one move."""

    trait: int = whole()
    right: int = whole("1 if on the spice, 2 if on the number, 3 if on both")
    card: int = whole("its number; 11 and 12 for the wilds")
    card_spice: int = whole("cards of its spice in hand")
    number: int = whole("as declared")
    step: int = whole()
    unseen: int = whole()
    followers: int = whole("cards in hand that could truly follow it")
    is_chili: int = whole()


@kernel
def look_at(view: View, params: Record, memory: Memory, move: int, facts: MoveFacts) -> None:
    """Works out the inputs about one move."""
    if cards.PASS <= move < cards.TUCK:
        facts.trait = move - cards.CHALLENGE_SPICE
        return
    card, rules = cards.card_of(move), view.rules
    declared = either(move < cards.PASS, cards.declaration_of(move), view.declaration)
    facts.right = (rules.spice_right[declared] >> card & 1) + 2 * (rules.number_right[declared] >> card & 1)
    facts.card = either(card < cards.SPICE_WILD, cards.number_of(card), card - cards.SPICE_WILD + 11)
    facts.card_spice, facts.number = memory.in_spice[cards.spice_of(card)], cards.number_of(declared)
    facts.step = count_bits(cards.numbers_in(view.legal) & cards.CHILIES >> 11 - facts.number)
    facts.unseen = rules.copies - view.shown[declared] - view.own.copies[declared] - view.own.laid[declared]
    facts.followers = count_bits(rules.legal_after[declared] & view.held & ~(1 << card))
    facts.is_chili = rules.we_love_chili * (declared < 10)


OBSERVATION = Observation(look, look_at, Facts, MoveFacts, Memory)
