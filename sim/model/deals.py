"""Derives a deal's random streams from the seed: for the cards, other chance events, the seating and each seat."""

from typing import Any

from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.streams import mix, open_stream, subkey

CARDS_STREAM, ORDER_STREAM, SEATING_STREAM, FIRST_SEAT_STREAM = range(4)


@kernel
def block_key(seed: int, block: int) -> int:
    """The key from which all the streams of a block are made."""
    return subkey(mix(seed), block)


@kernel
def open_table_streams(state: Any, key: int) -> None:
    """Starts a state's two random streams, `cards` and `order`, from a block's key."""
    open_stream(state.cards, subkey(key, CARDS_STREAM))
    open_stream(state.order, subkey(key, ORDER_STREAM))
