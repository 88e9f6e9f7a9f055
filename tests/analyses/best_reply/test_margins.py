import json
from pathlib import Path

import pytest

import montecard
from montecard.analyses.results.upgrade import upgraded
from montecard.reports.pages import page_of

STORED = {
    "exploit": Path(__file__).parents[2] / "fixtures" / "format-1" / "exploit" / "result.json",
    "guide": Path(montecard.__file__).with_name("guides") / "spicy.json",
}


@pytest.mark.parametrize("kind", STORED)
@pytest.mark.parametrize(("gain", "codes"), [(0.4, ["gain_within_margin"]), (1, ["gain_near_margin"]), (2, [])])
def test_a_search_judges_its_gain_by_a_claims_margin(kind, gain, codes):
    data = upgraded(json.loads(STORED[kind].read_text("utf-8")))
    margin = 1 / 25 / data["player_count"]
    data["gain"] = {"value": gain * margin, "low": (gain - 0.2) * margin, "high": (gain + 0.2) * margin}
    assert [code for code in page_of(data).finding.codes if "margin" in code] == codes
