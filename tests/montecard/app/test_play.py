import copy
import html
import random
import re
from pathlib import Path

import pytest

import montecard
from benchmarks.app import HTMX, any_move, next_step
from montecard.analyses.advice.decisions import real_choices
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.play.replay import moves_of
from montecard.app import sessions
from montecard.app.tables import look_of
from montecard.app.tables.moments import Moment
from montecard.kit import house_rules
from montecard.reports.phrases.names import display_name
from montecard.sim.games import BUILT_IN
from montecard.sim.games.moustache.rounds import star_count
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
        told = [html.unescape(line) for line in re.findall("<li>(.*?)</li>", board.partition('<ol class="told"')[2])]
        assert told == position.story(session.seat)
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
    table = look_of(game).table(Moment(position, position.mover, 0))
    shown = [(each.seat, [face.name for face, _ in each.cards]) for each in table["spreads"]]
    assert shown == [(0, [str(card)]), (1, []), (2, [])]
    assert [each["name"] for each in table["facts"]] == ["card", "pot", "left", "purse", "cost"]


def test_house_rules_keep_the_table_and_the_words_of_their_game():
    game = house_rules("spicy", name="hot", rules={"hand_size": 7})
    assert look_of(game).template == "spicy"
    assert (
        display_name(set_up(game, ["random"], 4, None, 1).conditions(), "option", "end_depth")
        == "depth of the end card"
    )


def played_out(name, players, seed, **rules):
    """Each moment of a game of random moves, for seat 0."""
    position, rng = Position(find_game(name), players, rules, seed), random.Random(seed)
    while not position.over:
        position.play(rng.choice(position.moves()))
        yield position, Moment(position, 0, 0)


@pytest.mark.parametrize(
    ("name", "players", "rules"),
    [
        ("spicy", 2, {"hand_size": 2, "end_depth": 20}),
        ("rummy111", 5, {"hand_size": 4, "target": 25, "max_turns": 3}),
        ("rummy111", 2, {"hand_size": 9, "target": 20, "max_turns": 2, "run": "richest"}),
        ("moustache", 3, {"objectives": "most_blue,fewest_stars,three_tricks"}),
        ("cheese", 3, {}),
    ],
)
def test_every_score_is_the_sum_of_the_parts_that_are_shown(name, players, rules):
    look, rounds = look_of(find_game(name)), {}
    for played in played_out(name, players, 2, **rules):
        position, moment = played
        if found := look.last_round(moment):
            rounds[found.title] = found
    assert [each.total for each in look.scores(moment).scores] == position.scores
    assert len(rounds) > 1 or not look.round_start
    for score in (score for tally in (look.scores(moment), *rounds.values()) for score in tally.scores):
        assert sum(points for _, points in score.parts) == score.total
        if score.cards:  # the clowns on the cards that are marked
            assert sum(len(face.foot) for face, counts in score.cards if counts) == score.parts[0][1]
    if name == "moustache":
        parts = [part for tally in rounds.values() for each in tally.scores for part in each.parts]
        assert {points for name, points in parts if "blue" in name} == {-5} and "Monkey" in str(parts)
    if name == "cheese":
        cards = [card for queue in look.table(moment)["queues"] for card in queue["cards"]]
        assert all(card["face"].icon for card in cards)
        assert [sum(card["points"] for card in cards if card["owner"] == seat) for seat in range(3)] == position.scores


def test_moustache_keeps_the_others_tokens_secret_and_shows_the_stars_that_would_count():
    look = look_of(find_game("moustache"))
    for position, moment in played_out("moustache", 4, 2, objectives="most_blue"):
        others = [score for score in look.scores(moment).scores[1:] if score.parts]
        assert position.over or all(each.total is None and each.parts[0][1] is None for each in others)
        view, ours = moment.view, moment.view.team[0]
        assert look.table(moment)["stars"] == (star_count(view, ours), star_count(view, 1 - ours))


def test_the_others_moves_are_shown_step_by_step_and_a_round_waits(client):
    (here, session), rng, pauses = sit(client, "moustache", **{"rule.objectives": "none"}), random.Random(1), 0
    board = client.get(here).text
    while not pauses:
        told, before = [], len(session.position.story(1))
        board = client.post(here, data=any_move(board, rng), headers=HTMX).text
        while later := next_step(board):
            assert 'name="move"' not in board
            told += re.findall("<li>(.*?)</li>", board.partition("data-news")[2].partition("</ol>")[0])
            if 'id="next-round"' in board:
                pauses += 1
                assert "load delay" not in board and "Round 2" not in board
            board = client.get(ORIGIN + later, headers=HTMX).text
        assert [*map(html.unescape, told)] == session.position.story(1)[before : before + len(told)]
    assert told and "Round 2" in board


def test_play_again_keeps_the_set_up_and_the_table_names_the_variants(client):
    here, first = sit(client, "spicy", "threshold", players=3, **{"rule.copy_cat": "true"})
    again = settled(client, client.post(f"{here}/again"))
    second = client.app.sessions.get(Path(str(again.url)).name).saved
    assert (second.opponents, second.players, second.seat, second.rules) == ("threshold", 3, 1, {"copy_cat": "true"})
    assert second.seed != first.saved.seed and "With Copy Cat" in again.text
    assert 'value="true" selected' in client.get(f"/play?game=spicy&like={Path(here).name}").text


@pytest.mark.slow
def test_a_review_speaks_of_choices_and_keeps_its_table_when_the_game_is_deleted(client, monkeypatch):
    monkeypatch.setattr(sessions, "USUAL_TABLE", ("casual",))
    here, _ = sit(client, "spicy", "casual", **{"rule.end_depth": 8})
    while move := any_move(client.get(here).text, random.Random(1)):
        client.post(here, data=move)
    review = settled(client, client.post(f"{here}/review"))
    assert not re.search(
        r"(?i)\bline\b(?! follows)|seat \d", re.sub("<[^>]*>", " ", review.text.partition("<aside")[0])
    )
    client.post(f"{here}/delete")
    assert not client.app.sessions.all() and 'class="felt"' in client.get(f"{here}/choices/1").text
    client.post(f"{review.url}/delete")
    assert not any(Path("games").iterdir())


def test_a_lost_game_names_its_winner(client):
    here, session = sit(client, "spicy", "threshold", players=2, **{"rule.end_depth": 8})
    while not session.position.over:  # passing wherever it may, the player only gathers cards
        moves = session.position.named_moves()
        client.post(here, data={"turn": session.turn, "move": moves.get("pass", session.position.moves()[0])})
    assert session.position.winners == [0]
    assert ">Winner: First seat</h2>" in client.get(here).text
