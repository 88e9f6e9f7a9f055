import json
from pathlib import Path

import pytest

import montecard
from montecard.reports.pages import page_of

STORED = {
    "exploit": Path(__file__).parents[2] / "fixtures" / "format-1" / "exploit" / "result.json",
    "guide": Path(montecard.__file__).with_name("guides") / "spicy.json",
}


@pytest.mark.parametrize("kind", STORED)
@pytest.mark.parametrize(("gain", "said"), [(0.4, "no practical difference"), (1, "too close to the margin"), (2, "")])
def test_a_search_judges_its_gain_by_a_claims_margin(kind, gain, said):
    data = json.loads(STORED[kind].read_text("utf-8"))
    margin = 1 / 25 / data["player_count"]
    data["gain"] = {"value": gain * margin, "low": (gain - 0.2) * margin, "high": (gain + 0.2) * margin}
    finding = page_of(data).finding
    assert said in finding and ("margin" in finding) == bool(said)
