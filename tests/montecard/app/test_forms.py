import hashlib
import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import montecard
from montecard.analyses.fitting import fit
from montecard.app.published import published_claims
from montecard.app.tables import look_of
from montecard.cli import invoke
from montecard.sim.games import BUILT_IN
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_position
from montecard.strategies.text.rules import read_script
from tests.montecard.app.visiting import CLAIM, TABLE, mistakes, settled, visiting

TUNE = TABLE | {"mode": "tune", "option": "end_depth", "low": "10", "high": "20", "measure": "length", "target": "20"}
CHOOSE = TABLE | {"base": "threshold", "mode": "position"}


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_game_has_its_forms_and_they_begin_with_valid_text(client, name):
    game = client.app.games[name]
    for path in ("/advice", "/tune", "/choose", "/play"):
        page = client.get(f"{path}?game={name}").text
        assert all(f'name="rule.{option.name}"' in page for option in game.options)
    assert read_script(game, look_of(game).rule).rules
    Path("position.txt").write_text(look_of(game).position)
    assert read_position(read_document(game, "position.txt", "position", None, None)).views
    assert published_claims(game)


@pytest.mark.parametrize(
    ("path", "fields", "name", "typed", "said"),
    [
        ("/advice", CLAIM, "rule", "challenge when pille >= 5", '"pile"'),
        ("/advice", CLAIM, "rule", "", "needed"),
        ("/advice", CLAIM, "other", "treshold", '"threshold"'),
        ("/advice", CLAIM, "seed", "soon", "whole number"),
        ("/advice", CLAIM, "margin", "wide", "“Smallest difference that matters”"),
        ("/advice", CLAIM, "rule.hand_size", "<b>", "whole number"),
        ("/advice", CLAIM, "rule.end_depth", "99", "“Depth of the end card”=99 is deeper"),
        ("/tune", TUNE, "low", "-4", "from 1"),
        ("/tune", TUNE, "target", "long", "number"),
        ("/tune", TUNE, "games", "many", "whole number"),
        ("/choose", CHOOSE, "position", "hand: chili 3\npille: 2", "ine 2"),
        ("/choose", CHOOSE | {"mode": "situation", "action": "challenge"}, "when", "pille > 2", '"pile"'),
        ("/tune", TUNE, "high", "5", "higher than the lowest"),
        ("/tune", TUNE, "rule.hand_size", "40", "Hand size"),
        ("/tune", TUNE, "pace.play", "slow", "number"),
        ("/advice", CLAIM, "box.end_depth.3", "deep", "whole number"),
        ("/advice", CLAIM | {"rule.copy_cat": "true"}, "rule.end_depth", "99", "deeper"),
        ("/choose", CHOOSE | {"position": "hand: chili 3"}, "rule.end_depth", "99", "deeper"),
        ("/play", TABLE, "rule.end_depth", "99", "deeper"),
    ],
)
def test_bad_input_is_explained_beside_its_field_and_kept(client, path, fields, name, typed, said):
    response = client.post(f"{path}?game=spicy", data=fields | {name: typed})
    assert list(mistakes(response)) == [name]
    assert said in mistakes(response)[name] and "--" not in mistakes(response)[name]
    assert re.search(rf'id="{name}"[^<]*{re.escape(html.escape(typed))}', response.text)
    assert sorted([file for file in Path().rglob("*") if file.is_file()]) == [Path(".address"), Path(".lock")]


def test_a_slip_is_marked_where_it_is_and_can_be_mended(client):
    checked = client.post("/advice?game=spicy", data=CLAIM | {"rule": "challenge when Pille >= 5", "preview": 1}).text
    assert "challenge when <mark>Pille</mark>" in checked
    assert 'value="challenge when pile &gt;= 5"' in checked


def test_an_upload_is_kept_after_a_mistake_elsewhere(client):
    table = ("ピエロ.csv", "\n".join(["数字;枚数", *(f"{digit};2" for digit in range(10))]).encode("cp932"))
    response = client.post(
        "/play?game=rummy111", data=TABLE | {"other": "random", "seed": "soon"}, files={"rule.clowns": table}
    )
    assert list(mistakes(response)) == ["seed"]
    assert 'value="files/ピエロ.csv"' in response.text


def test_a_result_has_the_command_lines_figures_and_outlasts_the_app(tmp_path, capsys):
    with visiting(tmp_path) as client:
        page = settled(client, client.post("/advice?game=spicy", data=CLAIM))
        here, shown = str(page.url), client.get(f"{page.url}/data.json").json()
        client.post(f"{here}/rename", data={"title": "<script>Five</script>"})
    command = html.unescape(re.sub("</?span>", "", re.search(r'<pre id="command">(.*?)</pre>', page.text)[1]))
    assert invoke([*shlex.split(command)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["fields"] == shown["fields"]
    with visiting(tmp_path) as client:
        assert "&lt;script&gt;Five" in client.get("/results").text
        assert 'value="challenge when pile &gt;= 3"' in client.get(f"/advice?again={Path(here).name}").text
        client.post(f"{here}/delete")
        assert client.get(here).status_code == 404
        assert not any(Path("results").iterdir())


def test_results_from_the_command_line_are_listed_and_so_are_damaged_ones(client):
    result = montecard.run("spicy", ["threshold"], games=100, seed=1, out="results/my run")
    Path("results/torn").mkdir()
    Path("results/torn/result.json").write_text("{")
    Path("questions/torn.json").write_text("[")
    listing = html.unescape(client.get("/results").text)
    assert result._page.opening[0] in listing
    assert '/results/torn"' in listing
    assert client.get("/results/my%20run/tables/seats.csv").content == Path("results/my run/seats.csv").read_bytes()


@pytest.mark.slow
def test_a_club_is_fitted_once_and_then_sits_at_the_table(client, monkeypatch):
    monkeypatch.setattr(fit, "MOST_GAMES", 600)
    notes = {"club": ("Friday.csv", (Path(__file__).parents[3] / "examples" / "spicy_club.csv").read_bytes())}
    fields = TUNE | {"table": "club", "mode": "sweep", "variants": "copy_cat", "measures": "length", "games": "50"}
    for _ in range(2):
        page = settled(client, client.post("/tune?game=spicy", data=fields, files=notes))
    (crowd,) = Path("files").glob("Friday-*.crowd")
    (fitted,) = Path("results").glob("fit-*")
    assert crowd.as_posix() in client.get(f"{page.url}/data.json").json()["command"]
    assert f'/results/{fitted.name}"' in page.text


def test_every_kind_of_stored_result_has_a_page_and_a_study_of_one_question_is_that_question(client):
    shutil.copytree(Path(__file__).parents[2] / "fixtures" / "format-1", "results", dirs_exist_ok=True)
    study = json.loads((file := Path("results/study/result.json")).read_bytes())
    file.write_text(json.dumps(study | {"questions": study["questions"][:1]}))
    manifest = json.loads(file.with_name("manifest.json").read_bytes())
    manifest["files"]["result.json"] = [hashlib.sha256(file.read_bytes()).hexdigest()]
    file.with_name("manifest.json").write_text(json.dumps(manifest))
    for name in client.app.questions.all():
        page = montecard.load(f"results/{name}")._page
        opening = (page.sections[0] if name == "study" else page).opening[0]
        assert f'class="finding">{opening}' in html.unescape(client.get(f"/results/{name}").text)
