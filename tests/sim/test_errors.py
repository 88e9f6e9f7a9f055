import pickle
import re
from pathlib import Path
from typing import get_args

import pytest

from montecard.sim.errors import Code, InputError, refusal
from montecard.sim.language import speaking

ROOT = Path(__file__).parents[2]


def test_the_manual_explains_every_code_and_no_other():
    table = (ROOT / "docs/reference.md").read_text("utf-8").partition("# Error codes")[2]
    rows = [line.split("|")[2] for line in table.splitlines() if line[:1] == "|"]
    assert sorted(re.findall(r"`(\w+)`", " ".join(rows))) == sorted(get_args(Code))


def test_a_code_outlives_translation_rewording_and_pickling():
    with speaking("ja"), pytest.raises(InputError) as raised:
        try:
            raise refusal("bad_study", 'a question needs its wording: write title = "..."').blaming("title", "")
        except InputError as error:
            raise InputError(f"study.toml: {error}") from None
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (error.code, error.option, str(error).isascii()) == ("bad_study", "title", False)
