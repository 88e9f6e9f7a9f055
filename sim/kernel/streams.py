"""Seeded random number streams, one for each purpose in each deal. SplitMix64 mixes the keys, and wyrand draws."""

from montecard.sim.kernel.bits import count_bits, nth_bit
from montecard.sim.kernel.marks import kernel, primitive
from montecard.sim.kernel.records import Record, whole

STEP, SALT = 0xA0761D6478BD642F - 2**64, 0xE7037ED1A0B428DB - 2**64
_WORD = 2**64 - 1


class Stream(Record):
    """A source of random numbers."""

    key: int = whole("names the stream")
    position: int = whole("moves on with each draw")


@primitive
def advanced(position: int, steps: int) -> int:
    """A position so many draws on, wrapped to 64 bits."""
    return (int(position) + int(steps) * STEP + 2**63 & _WORD) - 2**63


@primitive
def mix(value: int) -> int:
    """Scrambles 64 bits, one to one."""
    value = int(value) & _WORD
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    value = (value ^ value >> 27) * 0x94D049BB133111EB & _WORD
    return ((value ^ value >> 31) + 2**63 & _WORD) - 2**63


@primitive
def folded(position: int) -> int:
    """The 64 random bits at a position: the two halves of a 128-bit product, one over the other."""
    product = (int(position) & _WORD) * ((int(position) ^ SALT) & _WORD)
    return ((product ^ product >> 64) + 2**63 & _WORD) - 2**63


@primitive
def scaled(bits: int, n: int) -> int:
    """Maps 64 random bits evenly to 0..n-1. The bias is under n / 2^64."""
    return ((int(bits) & _WORD) * (int(n) & _WORD) >> 64 ^ 2**63) - 2**63


@kernel
def subkey(key: int, label: int) -> int:
    """The key of an independent stream, one for each label."""
    return mix(advanced(key, label + 1))


@kernel
def open_stream(stream: Stream, key: int) -> None:
    """Starts a stream afresh from a key."""
    stream.key = key
    stream.position = key


@kernel
def branch(stream: Stream, label: int) -> None:
    """Jumps to the stream's part for `label`, such as a round, so that its luck does not depend on earlier draws."""
    stream.position = subkey(~stream.key, label)


@kernel
def random_bits(stream: Stream) -> int:
    # The next 64 random bits of a stream.
    stream.position = advanced(stream.position, 1)
    return folded(stream.position)


@kernel
def below(stream: Stream, n: int) -> int:
    """A whole number from 0 to n - 1."""
    return scaled(random_bits(stream), n)


@kernel
def uniform(stream: Stream) -> float:
    """A number from 0 up to, but not including, 1."""
    return (random_bits(stream) & 2**53 - 1) / 2.0**53


@kernel
def chance(stream: Stream, probability: float) -> bool:
    """True with the given probability."""
    return uniform(stream) < probability


@kernel
def random_bit(stream: Stream, members: int) -> int:
    """One member of a set that is not empty."""
    return nth_bit(members, below(stream, count_bits(members)))
