"""What the forms ask: their defaults, the box, clubs, titles and waits. Questions are checked here, and not played."""

import csv
import html
import re
import threading
from pathlib import Path

import pytest

from montecard.analyses.commands import REQUESTS
from montecard.analyses.fitting.notes import Headings
from montecard.app import estimates, published, questions
from montecard.app.questions import Asked
from montecard.app.settings import settings_of, without_flags
from montecard.jobs import Job
from montecard.reports.forms.progress import follower
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules
from tests.montecard.app.visiting import CLAIM, TABLE, form_on, mistakes, value_of, visiting
from tests.refusals import refused

EXAMPLES = Path(__file__).parents[3] / "examples"
OWN = {name: EXAMPLES / f"{name}.py" for name in ("no_thanks", "kuhn", "climb", "draft")}
BAZAAR = EXAMPLES.parent / "benchmarks/bazaar.py"
CLUB = {"club": ("Friday.csv", (EXAMPLES / "spicy_club.csv").read_bytes())}


@pytest.fixture
def checked(monkeypatch):
    """The requests that were asked. Each is checked as its command checks it, and then waits to be cancelled."""
    found = []

    def wait():
        while not threading.Event().wait(0.002):
            follower.get().check()

    def start(self, name, asked):
        found.append(request := REQUESTS[asked.command](self.games[asked.game], **{"seed": 1} | asked.options))
        request.ask()
        return Job(wait)

    monkeypatch.setattr(questions.Questions, "_start", start)
    return found


def changed(client, address, page, **fields):
    """The form after a change, as the page's script has it drawn."""
    return client.post(address, data=form_on(page).values | fields | {"preview": 1})


def every_form(client, address):
    """The form with its defaults, for each kind of question, and for each rule that it can vary.

    A record has to be uploaded.
    """
    first = client.get(address)
    for mode in form_on(first).choices.get("mode", [""]):
        page = changed(client, address, first, mode=mode)
        if mode in ("show", "tune"):
            for option in form_on(page).choices["option"]:
                yield changed(client, address, page, option=option, edit="option")
        elif mode == "sweep":
            yield from (changed(client, address, page, variants=each) for each in form_on(page).choices["variants"])
        elif mode != "record" and 'id="question"' in page.text:
            yield page
        if mode == "show":
            yield changed(client, address, page, measures=form_on(page).choices["measures"])


@pytest.mark.browser  # with the app's other long tests
@pytest.mark.parametrize("game", [*BUILT_IN, *OWN])
def test_no_form_is_refused_with_its_defaults(tmp_path, checked, game):
    with visiting(tmp_path, *[OWN[game]] if game in OWN else []) as client:
        for path in ("/advice", "/tune", "/choose", "/balance"):
            for page in every_form(client, address := f"{path}?game={game}"):
                before, sent = len(checked), form_on(page).values
                assert re.search('id="wait">[^<]', page.text), sent
                response = client.post(address, data=sent, follow_redirects=False)
                assert (response.status_code, mistakes(response), len(checked)) == (303, {}, before + 1), sent
                client.post(client.base_url.join(response.headers["location"] + "/delete"))
        sent = form_on(client.get(f"/play?game={game}")).values
        dealt = client.post(f"/play?game={game}", data=sent, follow_redirects=False)
        assert dealt.status_code == 303
        client.post(client.base_url.join(dealt.headers["location"] + "/delete"))
    assert len(checked) >= 3


def test_tuning_begins_with_what_a_number_does_and_passes_over_what_cannot_be_played(client, checked):
    page = changed(client, address := "/tune?game=cheese", client.get(address), option="copies.cat", edit="option")
    client.post(address, data=form_on(page).values)
    (request,) = checked
    assert (request.name, request.vary, request.skip_invalid) == ("sweep", ["copies.cat=0:7"], True)


def test_a_rule_that_depends_on_the_count_takes_a_number_for_each():
    found = [settle_rules(find_game("spicy"), count, {"end_depth": "30 / 40/３5/50/45"}) for count in (2, 4)]
    assert [(each.values["end_depth"], each.given, each.stand_ins) for each in found] == [
        (depth, {"end_depth": "30/40/35/50/45"}, []) for depth in (30, 35)
    ]
    with refused("bad_value"):
        settle_rules(find_game("spicy"), 2, {"end_depth": "30/40"})


def test_true_figures_are_kept_for_the_workspace_and_used_in_every_part(tmp_path, checked, monkeypatch):
    with visiting(tmp_path) as client:
        old = client.get(address := "/advice?game=spicy")
        changed(client, address, old, edit="box", **{"box.end_depth.4": "35", "box.end_depth.2": "28"})
        changed(client, address, old, edit="box")  # a tab that was open before undoes nothing
    with visiting(tmp_path) as client:
        asked = [("/advice", {}), ("/choose", {}), ("/tune", {"option": "trophies", "low": 2, "high": 3})]
        for path, fields in [*asked, ("/advice", {"players": [2, 4]}), ("/tune", {})]:
            client.post(path, data=form_on(client.get(f"{path}?game=spicy")).values | fields)
        assert [each.rules.get("end_depth") for each in checked] == ["35", "35", "35", "28/45/35/55/49", None]
        assert "only some of these" in changed(client, "/advice", client.get("/advice"), players=[3, 4]).text
        client.post("/play", data=TABLE | {"players": 2})
        assert [each.rules for each in client.app.sessions.all().values()] == [{"end_depth": "28"}]
        changed(client, "/play", client.get("/play"), edit="box", **{"box.end_depth.4": ""})
        assert value_of(client.get("/tune"), "box.end_depth.4") == ""
    monkeypatch.setattr(published, "answer", lambda request: request.claim.topics[0].entries)
    game = find_game("moustache")
    entries = published.published(game, claim=next(iter(published.published_claims(game))), box={"rule.stars": "1,2"})
    assert all(each.options["rules"]["stars"] == "1,2" and "stars" not in str(each.also_with) for each in entries)


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_clubs_sheet_is_headed_in_words_that_a_fit_reads(client, name, language):
    sheet = client.get(f"/club.csv?game={name}", headers={"Accept-Language": language}).content.decode("utf-8-sig")
    headings = next(csv.reader(sheet.splitlines()))
    assert [*map(Headings(find_game(name)).name_of, headings)] == ["players", *find_game(name).metrics]
    assert not any("_" in each for each in headings)


def test_two_questions_share_a_new_club_and_outlive_each_other(client, checked):
    def ask(rule, files=None, **fields):
        response = client.post("/advice?game=spicy", data=CLAIM | {"table": "club", "rule": rule} | fields, files=files)
        return Path(str(response.url)).name

    first, known = ask("never pass", CLUB), client.app.questions
    offered = changed(client, "/tune", client.get("/tune"), table="club")
    assert form_on(offered).choices["club"] == ["", "files/Friday.csv"]
    second = ask("challenge", club="files/Friday.csv")
    fit = known.get(second).after
    assert fit == known.get(first).after and len(checked) == 1
    client.post(f"/results/{first}/delete")
    assert known.waiting(second).doing.startswith("Fitting") and known.waiting(fit).doing != "Stopping"
    client.post(f"/results/{fit}/delete")
    client.post(f"/results/{second}/cancel")
    client.post(f"/results/{second}/resume")
    assert known.waiting(known.get(second).after) and len(checked) == 2
    client.post(f"/results/{second}/delete")
    assert all(known.waiting(name) is None or known.waiting(name).doing == "Stopping" for name in known.all())


def test_the_same_question_is_not_started_twice_and_deleting_it_is_no_trouble(client, checked):
    first, second = (str(client.post("/advice?game=spicy", data=CLAIM).url) for _ in range(2))
    assert first == second and len(checked) == 1
    assert [client.post(f"{first}/delete").status_code for _ in range(2)] == [200, 200]
    assert client.get(f"{first}/progress", headers={"HX-Request": "true"}).headers["HX-Redirect"].endswith("/results")


def test_titles_name_the_table_the_count_the_rules_and_the_position(client, checked):
    for fields in ({}, {"players": 4}, {"other": "casual"}, {"rule.copy_cat": "true"}):
        client.post("/advice?game=spicy", data=CLAIM | fields)
    client.post("/choose", data=CLAIM | {"mode": "position", "position": "hand: chili 3\ndeclared: wasabi 2"})
    client.app.questions._repository.put("old", Asked("published", "spicy", {"claim": "Never pass."}))
    titles = [*map(html.unescape, re.findall(r"<h2><a [^>]*>(.*?)</a>", client.get("/results").text))]
    assert titles[::-1] == [
        "Spicy: Challenge once the pile holds three cards (5-card challengers; 3 players)",
        "Spicy: Challenge once the pile holds three cards (5-card challengers; 4 players)",
        "Spicy: Challenge once the pile holds three cards (casual players; 3 players)",
        "Spicy: Challenge once the pile holds three cards (5-card challengers; 3 players; with Copy Cat)",
        "Spicy: Your hand: chili 3; What the top card was declared as: wasabi 2 (5-card challengers; 3 players)",
        "Spicy: Never pass.",
    ]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize(
    ("message", "label"),
    [
        ("No practical difference means at most {margin} either way (--margin).", ""),
        ("Undecided means that the games ran out first. A larger --max-games may settle it.", "Most games to play"),
        ("Give the true value with --rule {name}=...", "True figures from your box"),
        ("The notes do not say how many played, so {n} were assumed: see --players.", ""),
    ],
)
def test_a_flag_is_put_as_its_field_or_left_out(language, message, label):
    with speaking(language):
        said = without_flags(tr(message, margin="1%", name="end_depth", n=4), "claim")
        assert said and "--" not in said and "=" not in said and tr(label) in said


def test_a_requests_options_are_fields_unless_a_screen_places_them():
    assert list(settings_of("claim")) == ["metric", "margin", "min_games", "max_games", "seed"]
    assert {"budget", "precision", "stronger"} <= settings_of("tune").keys()


def test_the_wait_grows_with_the_question_and_counts_training(client):
    game, options = find_game("spicy"), {"vary": ["end_depth=30:33"], "games": 10**6, "strategies": ["casual"]}
    small, large = (estimates.estimate(game, "sweep", options | each) for each in ({}, {"players": "2:5"}))
    assert 3 < large.playing / small.playing <= 4 and not large.training
    assert estimates.estimate(game, "sweep", options | {"strategies": ["crowd"], "rules": {"pass_draw": 97}}).training
    assert "with training" in changed(client, "/play", client.get("/play?game=spicy"), **{"rule.pass_draw": 97}).text


def test_an_edited_sheet_is_compared_with_the_last_and_can_be_saved_and_loaded(tmp_path, checked):
    def ask(**cells):
        client.post(address, data=form_on(client.get(address)).values | cells)
        return checked[-1].rules, checked[-1].versus_rules

    with visiting(tmp_path, BAZAAR) as client:
        address = "/balance?game=bazaar"
        assert ask(table="other", other="greedy", stronger="greedy") == ({}, None)
        assert ask(**{"cell.amber.points": "９"}) == ({"amber.points": "9"}, {"amber.points": "4"})
        assert ask(**{"cell.amber.points": "4", "cell.coral.count": "18"}) == (
            {"coral.count": "18"},
            {"amber.points": "9", "coral.count": "20"},
        )
        page = client.get(address)
        assert list(mistakes(changed(client, address, page, **{"cell.coral.count": "-1"}))) == ["cell.coral.count"]
        link = html.unescape(re.search(r'id="download-sheet" href="([^"]*)"', page.text)[1])
        own = changed(client, address, page, edit="own")
        assert value_of(own, "cell.coral.count") == "20"
        upload = {"sheet": ("mine.csv", client.get(client.base_url.join(link)).content)}
        loaded = client.post(address, data=form_on(own).values | {"preview": 1, "edit": "file"}, files=upload)
        assert value_of(loaded, "cell.coral.count") == "18"


def test_a_list_of_names_is_picked_one_by_one_in_words(client, checked):
    page = changed(client, address := "/advice?game=moustache", client.get(address), **{"rule.objectives": "twos_win"})
    assert page.text.count('name="rule.objectives"') == 2
    client.post(address, data=form_on(page).values | {"rule.objectives": ["twos_win", "most_blue", ""]})
    assert checked[0].rules == {"objectives": "twos_win,most_blue"}


def test_a_stand_ins_sheet_is_downloaded_and_taken_back(client):
    upload = {"rule.stars": ("stars.csv", client.get("/figures.csv?game=moustache&option=stars").content)}
    page = client.post("/advice?game=moustache", data={"preview": 1, "edit": "box", "players": 4}, files=upload)
    assert not mistakes(page) and value_of(client.get("/tune?game=moustache"), "rule.stars") == "files/stars.csv"
