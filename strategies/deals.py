"""What a compiled strategy can tell of the deal from its seat's random key, so that all seats can make one choice."""

from montecard.sim.engine.driver import FIRST_SEAT_STREAM
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.streams import advanced

_UNDO_FIRST, _UNDO_SECOND = (
    (pow(factor, -1, 2**64) + 2**63) % 2**64 - 2**63 for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)


@kernel
def _unshifted(value: int, by: int) -> int:
    """Undoes `value ^= value >> by` on 64 bits with no sign."""
    once = value >> by & (1 << 64 - by) - 1
    return value ^ once ^ once >> by


@kernel
def _unmixed(key: int) -> int:
    """Undoes `mix`. Only the low 64 bits of the result count."""
    return _unshifted(_unshifted(_unshifted(key, 31) * _UNDO_SECOND, 27) * _UNDO_FIRST, 30)


@kernel
def key_of_block(seat_key: int, seat: int) -> int:
    """Recovers the block's random key from a seat's, which is all that a strategy gets, by inverting `subkey`."""
    return advanced(_unmixed(seat_key), -(FIRST_SEAT_STREAM + seat + 1))


@kernel
def parity_of_block(seat_key: int, seat: int) -> int:
    """0 for every other block of a seed, and 1 for the rest: their keys are mixed from numbers an odd step apart."""
    return _unmixed(key_of_block(seat_key, seat)) & 1
