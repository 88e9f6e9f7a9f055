import pickle

import pytest

from montecard.sim.errors import InputError, refusal
from montecard.sim.language import speaking


def test_a_code_outlives_translation_rewording_and_pickling():
    with speaking("ja"), pytest.raises(InputError) as raised:
        try:
            raise refusal("bad_study", 'a question needs its wording: write title = "..."').blaming("title", "")
        except InputError as error:
            raise InputError(f"study.toml: {error}") from None
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (error.code, error.option, str(error).isascii()) == ("bad_study", "title", False)
