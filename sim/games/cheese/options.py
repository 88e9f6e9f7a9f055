"""Go da Cheese's options."""

from collections.abc import Mapping
from typing import Any

from montecard.sim.games.cheese.cards import CARDS, PACK
from montecard.sim.games.cheese.state import BATCH, CHEESES_A_PLAYER, MAX_CHEESES, MAX_DECK, MAX_QUEUE, State
from montecard.sim.kit import Choice, Figures, Whole, counted_cards, refusal
from montecard.sim.language import msg

COPIES = dict(zip(CARDS, PACK.columns["count"], strict=True))
POINTS = {"mouse": 1, "fat_mouse": 2, "king_mouse": 1, "cat": 3}

OPTIONS = (
    Figures(
        "cheeses",
        "how many mice each cheese in the box feeds",
        (2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5),
        1,
        MAX_QUEUE,
        "cheese",
        counts=(3 * CHEESES_A_PLAYER, MAX_CHEESES),
        stand_in="estimated from the range of their numbers, which is all that sources give",
    ),
    Whole("hand_limit", "the most cards that a hand may hold", 6, BATCH, MAX_DECK),
    Choice("marked", "whether a marked card laid second or third may or must be face down", "may", ("may", "must")),
    Whole("cat_catch", "the most mice that a cat takes", 3, 0, MAX_QUEUE),
    Choice("cat_reach", "what cat_catch counts: mice taken, or places looked at", "mice", ("mice", "places")),
    *(Whole(f"copies.{card}", f"{card} cards in each deck", count, 0, MAX_DECK) for card, count in COPIES.items()),
    *(Whole(f"points.{card}", f"points for a {card}", points, 0, 1000) for card, points in POINTS.items()),
)


def prepare(state: State, options: Mapping[str, Any]) -> None:
    """Checks the options, and sets out the decks and the box of cheeses."""
    view, rules = state.view, state.view.rules
    copies = [options[f"copies.{card}"] for card in CARDS]
    deck = counted_cards(copies)
    if len(deck) % BATCH or not BATCH <= len(deck) <= MAX_DECK:
        listed = ", ".join(f"copies.{card}={count}" for card, count in zip(CARDS, copies, strict=True))
        message = msg(
            "a deck must be a multiple of {batch} cards, from {batch} to {max_deck}, and has {count} with {listed}"
        )
        raise refusal("rules_do_not_fit", message, batch=BATCH, max_deck=MAX_DECK, count=len(deck), listed=listed)
    cheeses = sorted(options["cheeses"])
    view.queue_count = CHEESES_A_PLAYER * view.players
    if len(cheeses) < view.queue_count:
        message = msg("cheeses has {count} numbers, and {players} players need {queue_count}")
        raise refusal(
            "rules_do_not_fit", message, count=len(cheeses), players=view.players, queue_count=view.queue_count
        )

    rules.hand_limit, rules.cat_catch, rules.deck_size = options["hand_limit"], options["cat_catch"], len(deck)
    rules.reach_by_places, rules.must_hide = options["cat_reach"] == "places", options["marked"] == "must"
    rules.copies[:] = copies
    rules.points[:] = [options.get(f"points.{card.removeprefix('marked_')}", 0) for card in CARDS]
    state.box_size = len(cheeses)
    state.box[: len(cheeses)] = cheeses
    for seat in range(view.players):
        state.decks[seat].cards[: len(deck)] = deck
        view.seats[seat].deck = len(deck)
