"""A user's game can bring what the built-in ones do."""

import json
import shutil
from pathlib import Path

import montecard
from tests.refusals import refused

ROOT = Path(__file__).parents[3]
EXTRAS = """
import dataclasses
from pathlib import Path
from montecard.kit import Extras

GAME = dataclasses.replace(
    GAME, extras=Extras(names={"metric": {"decisions": "calls made"}}, master=Path(__file__).with_name("k.player"))
)
"""


def test_its_names_are_in_reports_and_its_player_is_the_master(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/kuhn.py", "kuhn.py")
    with refused("game_lacks_part"):
        montecard.run("kuhn.py", "master")
    montecard.learn("kuhn.py", save="k.player", games=20_000, seed=1, jobs=1)
    Path("kuhn.py").write_text(Path("kuhn.py").read_text("utf-8") + EXTRAS, "utf-8")
    ours, saved = (
        montecard.run("kuhn.py", [spec, "random"], games=400, seed=1) for spec in ("master(adapt=false)", "k.player")
    )
    assert ours.players.win_rate.tolist() == saved.players.win_rate.tolist()
    assert "calls made" in repr(montecard.Result(json.loads(json.dumps(ours.to_dict()))))
