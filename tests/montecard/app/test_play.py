import copy
import html
import random
import re
from pathlib import Path

import pytest

import montecard
from benchmarks.app import any_move
from montecard.analyses.advice.decisions import real_choices
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.play.replay import moves_of
from montecard.app.tables import look_of
from montecard.kit import house_rules
from montecard.reports.phrases.names import display_name
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_record
from tests.montecard.app.visiting import ORIGIN, settled, visiting

SEED = 987654321
SHORT = {
    "rummy111": {"rule.hand_size": 4, "rule.target": 10},
    "moustache": {"rule.objectives": "pass_three,reserve_last"},
}
EXAMPLES = Path(__file__).parents[3] / "examples"
KUHN = EXAMPLES / "kuhn.py"
HTMX = {"HX-Request": "true"}


def sit(client, game, other="random", **fields):
    fields = {"table": "other", "other": other, "seed": SEED, "seat": 1} | SHORT.get(game, {}) | fields
    here = str(settled(client, client.post(f"/play?game={game}", data=fields)).url)
    return here, client.app.sessions.get(Path(here).name)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name != "spicy")) for name in BUILT_IN]
)
def test_no_page_of_a_game_depends_on_what_the_player_cannot_know(client, name):
    (here, session), rng, changed = sit(client, name), random.Random(1), 0
    while move := any_move(board := client.get(here, headers=HTMX).text, rng):
        position = session.position
        true, position.state = position.state, copy.copy(position.state)
        position.game.scramble(position.state, session.seat, rng)
        changed += bytes(position.state) != bytes(true)
        assert client.get(here, headers=HTMX).text == board
        assert str(SEED) not in board
        told = [html.unescape(line) for line in re.findall("<li>(.*?)</li>", board.partition("sheet story")[2])]
        assert sorted(told) == sorted(position.story(session.seat))
        position.state = true
        assert client.post(f"{here}/review").status_code == 404
        assert 'role="alert"' not in client.post(here, data=move, headers=HTMX).text
    assert session.position.over and changed and str(SEED) in board
    # A review numbers the choices of the record, and its links lead to those of the game.
    Path("record.txt").write_text(session.record())
    game = session.setup.game
    reviewed = real_choices(game, read_record(read_document(game, "record.txt", "record", None, None), session.seat))
    assert [choice.move for choice in reviewed] == [move for *_, move in session.choices()]


def test_the_opponents_play_as_in_a_run_also_after_a_restart(tmp_path):
    with visiting(tmp_path) as client:
        here, session = sit(client, "spicy", "threshold")
        moves, _ = moves_of(session.setup, 0)
        for _ in range(5):
            client.post(here, data={"turn": session.turn, "move": moves[session.turn]})
    with visiting(tmp_path) as client:
        settled(client, client.get(here))
        session = client.app.sessions.get(Path(here).name)
        while not session.saved.over:
            assert session.saved.moves == moves[: session.turn]
            client.post(here, data={"turn": session.turn, "move": moves[session.turn]})
    replayed = montecard.replay("spicy", ["threshold"], seed=SEED).to_dict()
    assert session.position.scores == [seat["score"] for seat in replayed["seats"]]


def test_a_stale_or_illegal_move_changes_nothing(client):
    here, session = sit(client, "spicy", seat=0)
    legal = session.position.moves()[0]
    for fields in ({"move": 99999}, {"move": "x"}, {"part": legal}, {}, {"move": legal, "turn": 1}):
        assert 'role="alert"' in client.post(here, data={"turn": 0} | fields, headers=HTMX).text
    assert session.turn == 0


@pytest.mark.slow
def test_a_game_that_was_named_at_the_start_is_played_from_its_moves(tmp_path):
    with visiting(tmp_path, KUHN) as client:
        assert all(client.get(path).status_code == 200 for path in ("/advice", "/tune", "/choose"))
        here, session = sit(client, "kuhn")
        board = client.get(here).text
        assert all(f">{name}</button>" in board for name in session.position.named_moves())
        client.post(f"{here}/hint?turn={session.turn}")
        assert 'class="chances"' in settled(client, client.get(here)).text
        while move := any_move(board, random.Random(1)):
            board = client.post(here, data=move).text
        assert session.position.story(1)[-1] in board
        review = settled(client, client.post(f"{here}/review"))
        assert f'href="{here.removeprefix(ORIGIN)}/choices/1"' in review.text
        assert client.get(f"{here}/choices/1").text.count('class="chances"') == 2
        assert client.get(f"{here}/choices/9").status_code == 404


def test_a_users_game_shows_the_piles_and_numbers_of_the_view():
    position = Position(game := find_game(EXAMPLES / "no_thanks.py"), 3, {}, 1)
    card = position.view().card
    position.play(0)
    table = look_of(game).table(position.view(), position.moves())
    assert [each["rows"] for each in table["lists"]] == [
        [("First seat", [card]), ("Second seat", []), ("Third seat", [])]
    ]
    assert [each["name"] for each in table["facts"]] == ["card", "pot", "left", "purse", "cost"]


def test_house_rules_keep_the_table_and_the_words_of_their_game():
    game = house_rules("spicy", name="hot", rules={"hand_size": 7})
    assert look_of(game).template == "spicy"
    assert (
        display_name(set_up(game, ["random"], 4, None, 1).conditions(), "option", "end_depth")
        == "depth of the end card"
    )
