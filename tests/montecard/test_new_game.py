import re
from pathlib import Path

import pytest

import montecard
from montecard import kit
from montecard.cli import invoke


@pytest.mark.slow
def test_the_template_passes_every_check_and_is_never_written_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("montecard.analyses.inspection.check.MOST_WALKS", 2)
    assert invoke(["new", "game", "duel"]) == 0
    assert set(montecard.check("duel.py").checks["status"]) == {"passed"}
    assert invoke(["new", "game", "duel.py"]) == 2


@pytest.mark.parametrize("name", ["spicy", "my game", 'a"b', ""])
def test_a_name_that_no_game_could_have_is_refused(tmp_path, name):
    with pytest.raises(montecard.InputError):
        montecard.new("game", name, tmp_path / "game.py")
    assert not list(tmp_path.iterdir())


def test_the_manual_names_all_of_the_kit():
    manual = "".join((Path(__file__).parents[2] / "docs" / page).read_text() for page in ("your-game.md", "kit.md"))
    assert [name for name in kit.__all__ if not re.search(rf"`@?{name}\b", manual)] == []
