from typing import get_args

from montecard.sim.errors import Code
from tools import reference


def test_the_page_is_what_the_code_gives():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run `make reference`"


def test_every_error_code_is_explained():
    table = reference.page().partition("## Error codes")[2]
    assert [line.split("`")[1] for line in table.splitlines() if line.startswith("| `")] == list(get_args(Code))
