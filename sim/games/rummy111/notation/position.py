"""Reads a typed position of MyRummy 111, and guesses what it leaves out."""

import random

from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.hands import band_of, fewest_missing, is_sorted
from montecard.sim.games.rummy111.notation.record import read_numbers
from montecard.sim.games.rummy111.state import State, View
from montecard.sim.language import msg
from montecard.sim.notation import PositionLines, check_count, impossible

KEYS = ("hand", "market", "taken", "decide", "scores", "round", "turn", "aside", "known N", "in order")
DEALT_IN_ORDER = 0.4  # about so much of a fresh hand can stay where it is
ROUND_POINTS = 35  # about the most that a round brings
IN_ORDER_SPREAD = 0.15  # of a hand: by so much another seat is ahead of you or behind
FACE_UP_SHARE = 0.7  # of the market


def _cards(
    lines: PositionLines, key: str, seen: set[int], count: int | None = None, may_hide: bool = False
) -> list[int]:
    cards = read_numbers(lines.text(key))
    if count and key in ("market", "taken"):
        check_count(cards, count)
    if count not in (None, len(cards)):
        message = msg('a hand has {count} cards, and the line has {given}. For another size, add "rule: hand_size=N"')
        raise impossible(message, count=count, given=len(cards))
    if 0 in cards and not may_hide:
        raise impossible("each of these cards must be named")
    for card in filter(None, cards):
        if card in seen:
            raise impossible("{card} is in the position twice", card=card)
        seen.add(card)
    return cards


def _read_market(lines: PositionLines, view: View, seen: set[int], rng: random.Random) -> None:
    if "market" in lines:
        view.market[:] = _cards(lines, "market", seen, rummy.SLOTS, may_hide=True)
    decide = lines.word("decide", ("take", "place", "call"), "place" if "taken" in lines else "take")
    if "market" not in lines:
        if decide != "take":  # otherwise its cards are the choice itself, and none that was not told can be advised
            named = seen | set(read_numbers(lines.text("taken")) if "taken" in lines else ())
            cards = rng.sample(sorted(set(range(rummy.LOWEST, rummy.HIGHEST + 1)) - named), rummy.SLOTS - 1)
            view.market[1:] = [card * (rng.random() < FACE_UP_SHARE) for card in cards]
            seen.update(filter(None, view.market))
        lines.assume("market", [card or None for card in view.market])
    if decide == "call" and not is_sorted(view.hand):
        raise impossible("only a hand that is in order can call")
    if decide != "place":
        if "taken" in lines:
            raise impossible('a card that has been taken must be placed first: leave out "decide"')
        view.phase = rummy.CALLING if decide == "call" else view.phase
        return
    market = list(view.market)
    (view.taken,) = _cards(lines, "taken", seen - set(market), 1)
    if view.taken not in market and 0 not in market:
        raise impossible("the market still lists the card that you took: by its number, or as ? if it lay face down")
    view.phase, view.slot = rummy.PLACING, market.index(view.taken if view.taken in market else 0)
    seen.add(view.taken)


def _fill_hand(view: View, seat: int, in_order: int, seen: set[int], rng: random.Random) -> None:
    """Makes up known cards for another seat until it has about `in_order` in order, as if taken face up."""
    size, cards = view.hand_sizes[seat], view.known[seat].cards
    told = [(place, card) for place, card in enumerate(cards[:size]) if card]
    falls = told[0][1] > told[-1][1] if len(told) > 1 else rng.random() < 0.5
    if len(told) == 1:
        falls = (2 * told[0][0] < size) != (2 * told[0][1] < rummy.LOWEST + rummy.HIGHEST)
    gaps = [place for place in range(size) if not cards[place]]
    for place in rng.sample(gaps, min(max(in_order - len(told), 0), len(gaps))):
        band = size - 1 - place if falls else place
        if free := [
            card for card in range(rummy.LOWEST, rummy.HIGHEST + 1) if band_of(card, size) == band and card not in seen
        ]:
            cards[place] = rng.choice(free)
            seen.add(cards[place])


def _read_others(lines: PositionLines, view: View, seen: set[int], rng: random.Random) -> None:
    for key, name in lines.each("known"):
        lines.blame(key)
        if (seat := lines.document.read_seat(name)) == view.seat:
            raise impossible('your own cards belong under "hand"')
        view.known[seat].cards[: view.hand_sizes[seat]] = _cards(lines, key, seen, view.hand_sizes[seat], may_hide=True)
    # As far along as you are. A hand's other cards will add one or two by chance.
    share = 1 - fewest_missing(view.hand) / view.hand.size
    sizes, told = view.hand_sizes[: view.players], lines.wholes("in order", view.players, 0, max(view.hand_sizes))
    usual = [max(round(rng.gauss(share, IN_ORDER_SPREAD) * size) - 2, 0) for size in sizes]
    usual[view.seat], left = round(share * view.hand.size), (view.seat + 1) % view.players
    lines.suppose_by_seat("in order", told, dict.fromkeys(range(view.players), 0), {left: sizes[left] - 1})
    for seat, in_order in enumerate(lines.filled("in order", 0, max(view.hand_sizes), usual)):
        if seat != view.seat:
            _fill_hand(view, seat, min(in_order, view.hand_sizes[seat] - 1), seen, rng)
            for card in filter(None, view.known[seat].cards):
                rummy.mark_card(view.out_of_reach, card, True)


def position(lines: PositionLines, state: State, rng: random.Random) -> int:
    """Fills the view from a position's lines. Returns 0, since such a position gives no earlier moves."""
    view, players, seen = state.view, state.view.players, set[int]()
    view.hand_sizes[:players] = state.sizes_by_player[:players]
    view.hand.size = view.hand_sizes[view.seat]
    view.hand.cards[: view.hand.size] = _cards(lines, "hand", seen, view.hand.size)
    _read_market(lines, view, seen, rng)
    aside = _cards(lines, "aside", seen) if "aside" in lines else []
    view.pile, view.aside_count = rummy.CARDS - sum(view.hand_sizes) - rummy.SLOTS - len(aside), len(aside)
    if view.pile < 0:
        raise impossible("only {number} cards are outside the hands and the market", number=view.pile + len(aside))
    view.aside[: len(aside)] = aside
    for card in aside:
        rummy.mark_card(view.out_of_reach, card, True)
    _read_others(lines, view, seen, rng)

    target = view.rules.target
    done = lines.whole("round", 1, 1000, 1 + rng.randrange(1 + -(-target // ROUND_POINTS))) - 1
    totals = [min(sum(rng.randrange(ROUND_POINTS) for _ in range(done)), target - 1) for _ in range(players)]
    view.totals[:players] = lines.filled("scores", 0, 100_000, totals)
    told = lines.wholes("scores", players, 0, 100_000)
    left, nothing = (view.seat + 1) % players, dict.fromkeys(range(players), 0)
    lines.suppose_by_seat("scores", told, *(nothing | {seat: target * 9 // 10} for seat in (view.seat, left)))
    if max(view.totals) >= view.rules.target:
        raise impossible("the game ends when a total reaches {target}", target=view.rules.target)
    done = -(-max(view.totals) // ROUND_POINTS) if "scores" in lines else done
    view.round = lines.whole("round", 1, 1000, 1 + done)
    placed = view.hand.size * (1 - DEALT_IN_ORDER) - fewest_missing(view.hand)
    usual_turn = max(round(rng.uniform(1.2, 2.8) * placed), 1 + any(view.market))
    turn = lines.whole("turn", 1, view.rules.max_turns, min(usual_turn, view.rules.max_turns))
    view.turns = (turn - 1) * players + (view.seat - rummy.starter(view)) % players + (view.phase == rummy.CALLING)
    return 0
