import pytest

from montecard.analyses.experiment.setup import player_from
from montecard.app.published import shipped_guide
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking
from montecard.sim.loading.registry import find_game
from tests.guides import PAGES, section


@pytest.mark.parametrize("game", BUILT_IN)
def test_a_games_page_shows_its_shipped_guide_whose_rules_can_be_read(game):
    assert section(game) in (PAGES / f"{game}.md").read_text("utf-8"), f"run python -m tests.guides {game}"
    guide = shipped_guide(game)
    assert 1 <= len(guide.advice) <= 7
    assert player_from(find_game(game), guide.strategy).policy.rule_count == len(guide.advice)


def test_a_shipped_guide_speaks_the_readers_language():
    with speaking("ja"):
        assert "攻略ガイド" in repr(shipped_guide("spicy"))


def test_another_game_has_none():
    assert shipped_guide("examples/kuhn.py") is None
