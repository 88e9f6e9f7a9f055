"""Sets of up to 63 small numbers (cards, seats, moves), held as the bits of one whole number."""

from montecard.sim.kernel.lanes import LaneArray, Lanes, where
from montecard.sim.kernel.marks import kernel, primitive

_WORD = 2**64 - 1  # compiled code sees a negative number as its 64 bits


@primitive
def count_bits(members: int) -> int:
    """The size of a set."""
    return (int(members) & _WORD).bit_count()


@primitive
def lowest_bit(members: int) -> int:
    """The lowest member of a set, or 64 if it is empty."""
    return (int(members) & -int(members) & _WORD or 2**64).bit_length() - 1


@primitive
def highest_bit(members: int) -> int:
    """The highest member of a set, or -1 if it is empty."""
    return (int(members) & _WORD).bit_length() - 1


@primitive
def nth_bit(members: int, n: int) -> int:
    """The member that has `n` lower ones, or 64 if there is none."""
    members = int(members) & _WORD if 0 <= n < 64 else 0
    for _ in range(n & 63):
        members &= members - 1
    return lowest_bit(members)


@primitive
def has_bit(members: int, member: int) -> bool:
    """Whether a set holds a number from 0 to 63."""
    return bool(int(members) >> (int(member) & 63) & 1)


@kernel
def without_lowest(members: int) -> int:
    """The set less its lowest member: the step of a loop over a set."""
    return members & (members - 1)


@primitive
def rarely(condition: bool) -> bool:
    """The condition itself, with a hint that keeps the code which it guards out of the usual path."""
    return bool(condition)


@primitive
def either(condition: bool, if_true: Lanes, if_false: Lanes) -> Lanes:
    """Picks one of two whole numbers with no branch, which is faster where the condition is a matter of luck."""
    if LaneArray in (type(condition), type(if_true), type(if_false)):
        return where(condition, if_true, if_false)
    return int(if_true if condition else if_false)
