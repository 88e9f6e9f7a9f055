"""A pile does what a list does, compiled or not, and a table takes two indexes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.kit import Record, Stream, clear, nested, pile, piles, small, whole
from montecard.sim.compiler.graph import compiled
from montecard.sim.kernel.records import address_of, record_at


class Cards(Record):
    deck = pile(40)
    hands = piles(2, 30)
    rng = nested(Stream)
    grid = small(3, 5, "by seat and suit")
    after = whole()


def change(cards, kind, number):
    """Only what a list can do too."""
    place = number % 7 - 3
    if kind == 0:
        cards.append(number)
    elif kind == 1:
        return cards.pop() if cards else -1
    elif kind == 2:
        return cards.pop(place)
    elif kind == 3:
        cards.remove(number)
    elif kind == 4:
        cards.insert(place, number)
    elif kind == 5:
        cards[place] = cards[0] + cards[-1]
    elif kind == 6:
        cards.sort()
    elif kind == 7:
        cards.reverse()
    elif kind == 8:
        cards[:] = cards[1:]
        cards.extend(range(number % 3))
    elif kind == 9:
        return cards.index(number) + 10 * cards.count(number)
    elif kind == 10:
        return 0 if not cards else sum(cards) + max(cards) * sorted(cards)[0]
    elif kind == 11:
        for at, card in enumerate(cards):
            if card == number:
                cards.pop(at)
    elif number == 0:
        cards.clear()
    return len(cards) + 100 * (number in cards)


def change_deck(address, kind, number):
    return change(record_at(Cards, address).deck, kind, number)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (IndexError, ValueError) as error:
        return type(error)


@pytest.mark.parametrize("is_compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
@given(
    st.lists(st.integers(-3, 6), max_size=6), st.lists(st.tuples(st.integers(0, 12), st.integers(-3, 6)), max_size=10)
)
def test_a_pile_does_what_a_list_does_and_keeps_no_trace(is_compiled, model, steps):
    cards, run = Cards(), compiled(change_deck, checked=True) if is_compiled else change_deck
    cards.deck[:] = model
    for step in steps:
        assert outcome(run, address_of(cards), *step) == outcome(change, model, *step)
        assert cards.deck == model and not cards.deck.cards[len(model) :].any()


def deal(address):
    cards = record_at(Cards, address)
    cards.deck.extend(range(10))
    cards.deck.shuffle(cards.rng)
    cards.deck.deal(cards.hands[0], 3)
    cards.deck.deal(cards.hands[1])
    cards.hands[0].swap(cards.hands[1])
    cards.after = 4 + len(set(cards.hands[1]))
    cards.grid[0, 0] = 9
    clear(cards.grid)
    cards.grid[2, 4] = len(cards.hands[1])
    cards.grid[1][2] = cards.grid[2].sum() + 1


def test_dealing_and_tables_are_the_same_compiled_and_plain():
    plain, fast = Cards(), Cards()
    deal(address_of(plain))
    compiled(deal, checked=True)(address_of(fast))
    assert bytes(plain) == bytes(fast)
    assert [len(hand) for hand in fast.hands] == [1, 3]
    assert sorted([*fast.deck, *fast.hands[0], *fast.hands[1]]) == list(range(10))
    assert (fast.grid.tolist(), fast.after) == ([[0] * 5, [0, 0, 4, 0, 0], [0, 0, 0, 0, 3]], 7)


class Sizes(Record):
    one, word, wide = pile(1), pile(64), pile(200)


def counts(address, card):
    held = record_at(Sizes, address)
    return held.one.count(card), held.word.count(card), held.wide.count(card)


@pytest.mark.slow
def test_counting_is_right_for_any_room_and_any_number():
    held = Sizes()
    held.word[:], held.wide[:] = [0] + [5] * 63, [-1, 0] + [5] * 150
    for card in (0, 5, -1, 65_541, 65_535, 2**40):
        expected = tuple(list(each).count(card) for each in (held.one, held.word, held.wide))
        assert counts(address_of(held), card) == compiled(counts, checked=True)(address_of(held), card) == expected


def test_every_order_is_as_likely():
    cards, orders = Cards(), []
    for _ in range(1200):
        cards.deck[:] = range(3)
        cards.deck.shuffle(cards.rng)
        orders.append(str(cards.deck))
    counts = np.unique(orders, return_counts=True)[1]
    assert len(counts) == 6 and abs(counts - 200).max() < 50


def exchange(address):
    cards = record_at(Cards, address)
    cards.hands[0], cards.hands[1] = cards.hands[1], cards.hands[0]


def test_what_would_lose_cards_is_refused():
    cards = Cards()
    for run in (exchange, compiled(exchange, checked=True)):
        with pytest.raises(Exception, match=r"hand.swap\(other\)"):
            run(address_of(cards))
    with pytest.raises(IndexError, match="the pile is full"):
        cards.deck.extend(range(41))
    for card in (40_000, 1.5):
        with pytest.raises(ValueError, match="whole number from"):
            cards.deck[0] = card


@pytest.mark.parametrize(
    ("field", "words"),
    [
        (list, r"deck is an ordinary attribute of State.* pile\(52\)"),
        (lambda: [0] * 4, "ordinary attribute"),
        (lambda: whole(5), "5 stands where the description"),
        (lambda: pile(7, 36), r"36 stands where the description.* piles\(4, 13\)"),
        (lambda: piles(7), "4 piles of at most 13"),
        (lambda: small("cards"), "size of a field comes first"),
    ],
)
def test_a_field_that_is_declared_wrongly_is_explained(field, words):
    with pytest.raises(TypeError, match=words):
        type("State", (Record,), {"deck": field()})
