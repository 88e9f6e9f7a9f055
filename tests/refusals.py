"""Tests match a refusal by its code, and by the facts in its message, so that its wording is free to change."""

from contextlib import contextmanager

import pytest

from montecard.sim.errors import InputError


@contextmanager
def refused(code, *facts):
    """The block must raise an InputError with that code, whose message names each fact, such as a line or a value."""
    with pytest.raises(InputError) as raised:
        yield raised
    assert raised.value.code == code, f"{raised.value.code}: {raised.value}"
    assert [fact for fact in facts if str(fact) not in str(raised.value)] == [], str(raised.value)
