"""Stored results, and the types that they are upgraded to."""

import json
from pathlib import Path

import pytest

from montecard.analyses.results import AnyResult
from montecard.analyses.results.upgrade import upgraded
from tests.analyses.results.conforming import misfits, only_keys_of

ROOT = Path(__file__).parents[3]
STORED = [*sorted((ROOT / "tests/fixtures").rglob("result.json")), *sorted((ROOT / "montecard/guides").glob("*.json"))]


def stored(name):
    return json.loads((ROOT / "tests/fixtures/format-1" / name / "result.json").read_bytes())


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_stored_result_gets_todays_keys_and_keeps_its_own(file):
    before, after = json.loads(file.read_bytes()), upgraded(json.loads(file.read_bytes()))
    assert misfits(after, AnyResult) == []
    assert only_keys_of(before, after) == before
    assert upgraded(json.loads(json.dumps(after))) == after


def test_what_was_not_measured_is_none():
    claim = upgraded(stored("claim"))
    (row,) = claim["fields"]
    assert (row["applies"], row["turning_point"], row["margin"]) == (None, None, claim["margin"])
    assert upgraded(stored("exploit"))["check"]["ahead"] is None


def test_a_claim_under_a_studys_other_rules_is_upgraded():
    study = stored("study")
    (version,) = study["questions"][1]["entries"][0]["versions"]
    version["variations"] = [{"rules": {}, "result": stored("claim"), "compared": []}]
    assert misfits(upgraded(study), AnyResult) == []


def test_a_misshapen_result_is_left_as_it_is():
    assert upgraded({"kind": [], "check": 3, "answers": [None]}) == {"kind": [], "check": 3, "answers": [None]}


def test_a_missing_key_and_a_wrong_type_are_noticed():
    assert misfits(stored("run"), AnyResult) == [".ahead is missing"]
    assert misfits(upgraded(stored("run")) | {"games": "many"}, AnyResult) == [".games is of the wrong type"]
