import io
from pathlib import Path

import pandas as pd
import pytest

import montecard
from montecard.cli import invoke
from montecard.reports.forms.folder import as_parquet
from tests.refusals import refused
from tests.storing import command_fixture, contents, watching_all  # noqa: F401


def test_a_folder_holds_the_tables_and_its_report_is_drawn_again_without_playing(tmp_path, capsys):
    result = montecard.run("spicy", [("../=1+1", "threshold")], games=100, seed=1, out=tmp_path)
    for name in ("players", "seats", "metrics"):
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / f"{name}.parquet"), result.tables[name])
    names = set(contents(tmp_path))
    (tmp_path / "index.html").unlink()
    played = []
    with watching_all(played.append):
        assert invoke(["report", str(tmp_path)]) == 0
    assert not played and set(contents(tmp_path)) == names and str(tmp_path / "index.html") in capsys.readouterr().out
    before = contents(tmp_path)
    assert montecard.load(tmp_path).to_dict() == result.to_dict() and contents(tmp_path) == before


@pytest.mark.parametrize(("name", "words"), [("missing", 'no folder "missing"'), (".", "holds no stored result")])
def test_a_folder_with_no_result_is_named(command, name, words):
    refused = command(f"report {name}")
    assert refused.status == 2 and words in refused.said and not list(Path().iterdir())


@pytest.mark.parametrize("name", [None, 3, b"out", "", "a\0b"])
def test_load_takes_only_a_folders_name(name):
    with refused("wrong_type"):
        montecard.load(name)


def test_a_column_with_no_one_type_is_stored_as_text():
    rows = [{"mixed": 1, "huge": 2**70, "real": 1}, {"mixed": True, "real": 0.5}, {"mixed": "\udc80"}]
    table = pd.read_parquet(io.BytesIO(as_parquet(rows)))
    assert list(table.mixed) == ["1", "true", "?"] and table.huge[0] == str(2**70) and table.real.sum() == 1.5
