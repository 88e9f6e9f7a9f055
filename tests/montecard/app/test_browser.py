"""The app as it is started, in Chromium. Most tables here are of quick players, and all runs are small."""

import json
import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import montecard
from benchmarks.app import served
from montecard.app import labels
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from tests.montecard.app.tabs import FAULTS, NEW_BOARD, PHONE, Tab, both
from tests.montecard.app.tabs import address as address
from tests.montecard.app.tabs import browser as browser
from tests.montecard.app.tabs import context as context
from tests.montecard.app.tabs import language as language
from tests.montecard.app.tabs import tab as tab
from tests.montecard.app.test_asking import BAZAAR
from tests.montecard.app.test_picker import clicks_for as position_clicks
from tests.montecard.app.test_picker import manual_position
from tests.montecard.app.test_rule_lists import clicks_for as rule_clicks

pytestmark = pytest.mark.browser

EXAMPLES = Path(__file__).parents[3] / "examples"
SHORT = {
    "rummy111": {"rule.hand_size": "4", "rule.target": "16"},
    "moustache": {"rule.objectives": "most_blue"},
    "spicy": {"rule.end_depth": "15"},
}
IN_VIEW = """selector => {
    const box = [...document.querySelectorAll(selector)].at(-1)?.getBoundingClientRect();
    return !box || Boolean(document.elementFromPoint(box.left + 9, box.bottom - 5)?.closest(selector));
}"""


def test_a_newcomer_gets_a_verdict_and_a_chart_with_one_click(tab):
    tab.press("Test it")
    assert tab.answer()["verdict"] == tab.get_attribute(".answer .verdict", "data-verdict")


@both
def test_a_rule_is_built_from_lists_or_typed_and_mended(tab):
    tab.open("Test advice", among="threshold")
    tab.select_option("[data-part=what]", "owner_hand")
    tab.select_option("[data-part=sign]", "<=")
    tab.fill("[data-part=value]", "5")
    tab.select_option("[data-part=how]", "only")
    expect(tab.locator("#rule")).to_have_value("challenge only when owner_hand <= 5")
    tab.fill("#rule", "challenge when pille >= 3")
    expect(tab.locator("mark")).to_have_text("pille")
    tab.click("[data-fills]")
    expect(tab.locator("[data-part=what]")).to_have_value("pile")
    tab.select_option("#base", "threshold")
    tab.set({"margin": "3%", "seed": "1"})
    tab.press("Test it")
    asked = {"strategy": "threshold but challenge when pile >= 3", "beats": "threshold", "margin": 0.03, "seed": 1}
    assert tab.answer()["fields"] == montecard.claim("spicy", **asked).to_dict()["fields"]


def test_a_published_claim_is_one_click_and_can_be_cancelled(tab):
    tab.locator(".examples button").first.click()
    tab.page.click("#cancel")
    expect(tab.locator("#resume")).to_be_visible()


@both
def test_a_rule_is_tuned_for_each_player_count(tab):
    tab.open("Tune a rule", among="threshold")
    tab.check("[name=mode][value=tune]")
    for count in (2, 3, 4):
        tab.click(f'[name=players][value="{count}"]')
    tab.set({"low": "10", "high": "16", "target": "16", "games": "500"})
    tab.press("Find out")
    assert [pick["players"] for pick in tab.answer()["answers"]] == [2, 3]


def test_variants_are_compared_with_uploaded_figures(tab):
    tab.open("Tune a rule", "rummy111", among="casual")
    tab.check("[name=mode][value=sweep]")
    tab.check("[name=variants][value=run]")
    tab.set({"games": "100"})
    table = "digit,clowns\n" + "".join(f"{digit},2\n" for digit in range(10))
    tab.set_input_files(
        '[type=file][name="rule.clowns"]', {"name": "box.csv", "mimeType": "", "buffer": table.encode()}
    )
    tab.press("Find out")
    data = tab.answer()
    tab.open("Play a game", "rummy111")
    expect(tab.locator('[id="rule.clowns"]')).to_have_value("files/box.csv")
    tab.set({"rule.clowns": ""})
    assert (data["kind"], data["stand_ins"], set(data["changed_rules"]["clowns"])) == ("sweep", {}, {2})


@pytest.mark.parametrize(("game", "language"), [*zip(BUILT_IN, ["ja", "en"] * 2, strict=True)])
def test_a_position_is_set_up_by_clicking_and_drawn_with_its_answer(tab, game):
    (rules, goal), cards = manual_position(game), 0
    tab.open("What should I do?", game, among="casual")
    tab.check(f'[name=players][value="{rules.players}"]')
    tab.click('[data-edit="empty:"]')
    tab.evaluate("document.getElementById('more-lines').open = true")
    for key, verb, to in position_clicks(rules, goal):
        control = f'[data-edit="{verb}:{key}"]'
        if tab.locator(opener := f'[data-edit="open:{key}"]').count():
            if not tab.locator(control).count():
                tab.click(opener)
                assert tab.evaluate(FAULTS) == []
            tab.page.click(f'{control}[value="{to}"]')  # without a wait: quick taps must all count
            cards += 1
        else:
            (tab.fill if verb.isdigit() else tab.select_option)(control, to)
    tab.select_option("#base", "casual")
    tab.set({"games": "16"})
    tab.press("Show me")
    assert tab.answer()["subject"] == "position"
    expect(tab.locator(".asked .card")).to_have_count(cards)


def test_a_card_is_taken_out_with_one_tap_and_the_example_is_not_added_to(tab):
    tab.open("What should I do?")
    tab.click('[data-edit="open:hand"]')
    for card in ("pepper 2", "pepper 2", "number wild"):
        tab.click(f'.deck [value="{card}"]')
    tab.click("[data-line=hand] .held .card >> nth=0")
    tab.click('[data-edit="clear:declared"]')
    assert tab.input_value("#position") == "hand: pepper 2, number wild\npile: 4\ndecide: challenge"


@pytest.mark.parametrize(
    ("game", "rule", "language"),
    [
        ("spicy", "never play when truth < 2 and next.challenge_rate > 0.2; challenge when owner == leader", "en"),
        ("moustache", "play when any(rivals.lacks) or not wins prefer -100 * colour_length + stars", "ja"),
    ],
)
def test_a_rule_about_other_players_is_built_from_the_lists_alone(tab, game, rule):
    tab.open("Test advice", game)
    tab.fill("#rule", "")
    for edit, to in rule_clicks(find_game(game), rule)[0]:
        control = f'[data-edit="{edit}"]'
        kind = tab.locator(control).evaluate("each => each.localName")
        tab.click(control) if kind == "button" else (tab.fill if kind == "input" else tab.select_option)(control, to)
    assert tab.input_value("#rule") == rule and tab.evaluate(FAULTS) == []
    assert tab.language == "ja" or tab.inner_text("#reads") == labels.rule(find_game(game), rule)


def test_a_form_outlasts_back_and_a_change_of_language_and_sends_what_it_shows(tab):
    def shown():
        tab.settle()
        lists = [each.input_value() for each in tab.locator("[data-part]").all()]
        return lists, tab.is_visible("#other"), tab.input_value("#when"), tab.is_checked("[value=situation]")

    tab.open("What should I do?", among="casual")
    tab.check("[name=mode][value=situation]")
    tab.select_option("[data-part=what]", "hand")
    tab.select_option("#base", "casual")
    tab.set({"games": "2000"})
    before = shown()
    tab.evaluate("window.isCached = true")
    tab.press("Show me")
    assert "hand >= 1" in (first := tab.answer())["command"]
    tab.go_back()
    assert tab.evaluate("window.isCached") is None and shown() == before
    tab.get_by_role("button", name="日本語").click()
    expect(tab.locator("html")).to_have_attribute("lang", "ja")
    tab.wait_for_load_state()
    tab.language = "ja"
    assert shown() == before
    tab.press("Show me")
    assert tab.answer()["command"].partition("--seed")[0] == first["command"].partition("--seed")[0]


def test_a_double_click_starts_one_run_and_a_running_one_is_deleted_without_trouble(context, tmp_path):
    with served(tmp_path) as (address, _):
        tab = Tab(context, address, "en")
        for pause in (0, 150, 390):
            tab.open("Test advice", among="threshold")
            tab.set({"margin": "0.001%"})
            tab.dblclick("#ask")
            tab.wait_for_selector("#cancel")
            assert len([*tmp_path.glob("questions/*")]) == 1
            tab.wait_for_timeout(pause)
            tab.press("Delete")
            tab.wait_for_url("**/results")
            expect(tab.locator(".empty")).to_be_visible()
        tab.open("Play a game", among="casual")
        tab.dblclick("#ask")
        tab.wait_for_selector(".board")
        assert len([*tmp_path.glob("games/*")]) == 1


def test_a_double_tap_makes_one_move(tab):
    tab.set_viewport_size(PHONE)
    tab.deal("cheese")
    for name in ("Place three cards", "The first queue"):
        tab.wait_for_timeout(450)
        tab.get_by_role("button", name=name).click()
    tab.wait_for_timeout(450)
    card = tab.locator(".hand button").first.bounding_box()
    for _ in range(2):  # the second lands on the next table, which has a card in the same place
        tab.mouse.click(card["x"] + card["width"] - 3, card["y"] + 20)
        tab.wait_for_selector('#board:not([data-turn="2"])')
    assert tab.evaluate(
        "([x, y]) => !!document.elementFromPoint(x, y).closest('button')",
        [card["x"] + card["width"] - 3, card["y"] + 20],
    )
    tab.reload()
    assert tab.get_attribute("#board", "data-turn") == "3"


def test_the_others_moves_come_one_by_one_without_a_tap(tab):
    tab.deal("moustache", **{"rule.objectives": "none"})
    tab.go_on(random.Random(1))
    actors = []
    while tab.locator("#board[data-step]").count():
        actors.append(
            tab.evaluate(
                "document.getElementById('board').dataset.old = 1, document.querySelector('.acting h3')?.textContent"
            )
        )
        tab.wait_for_selector(NEW_BOARD)
    assert actors[0].startswith("You") and len(actors) > 1 and tab.locator("button[name=move]").count()


@both
def test_what_a_number_does_is_one_click(tab):
    tab.open("Tune a rule", "cheese", among="casual")
    tab.select_option("#option", "copies.cat")
    expect(tab.locator("#wait")).not_to_be_empty()
    tab.set({"games": "200"})
    tab.press("Find out")
    data = tab.answer()
    assert [row["values"]["copies.cat"] for row in data["rows"]] == [1, 4, 7] and len(data["skipped"]) == 5


@pytest.mark.parametrize("language", ["ja"])
def test_a_cell_of_the_sheet_is_edited_and_its_effect_shown(context, tmp_path, language):
    with served(tmp_path, str(BAZAAR)) as (address, _):
        tab = Tab(context, address, language)
        tab.open("Balance", "bazaar", among="greedy")
        for count in (2, 4):
            tab.uncheck(f'[name=players][value="{count}"]')
        tab.set({"stronger": "greedy", "games": "300"})
        tab.press("Check the balance")
        tab.answer()
        tab.open("Balance", "bazaar")
        tab.page.fill('[id="cell.amber.points"]', "12")
        tab.press("Check the balance")
        assert "--rule amber.points=12" in (command := tab.answer()["command"])
        assert "--versus-rule amber.points=4" in command


def test_a_mistake_is_brought_into_view_and_a_stopped_app_says_so_where_one_is_looking(context, tmp_path):
    with served(tmp_path) as (address, process):
        tab = Tab(context, address, "en")
        tab.set_viewport_size(PHONE)
        tab.set({"rule.end_depth": "99"})
        tab.evaluate("scrollTo(0, 0), document.querySelectorAll('details').forEach(each => each.open = false)")
        tab.press("Test it")
        expect(tab.locator('[id="rule.end_depth-mistake"] .mistake')).to_be_in_viewport()
        process.kill()
        tab.press("Test it")
        expect(tab.locator("#stopped")).to_be_in_viewport()
        assert tab.input_value('[id="rule.end_depth"]') == "99"


def test_training_is_announced_and_outlasts_a_cancel_and_a_kill(context, tmp_path):
    def wait_for_training():
        tab.wait_for_selector(".doing:has-text('Training') .quiet")

    game = str(EXAMPLES / "no_thanks.py")
    with served(tmp_path, game) as (address, process):
        tab = Tab(context, address, "en")
        tab.open("Test advice", "no_thanks", among="learned(games=100000000)")
        expect(tab.locator("#wait")).to_contain_text("with training")
        tab.press("Test it")
        wait_for_training()
        tab.page.click("#cancel")
        tab.page.click("#resume")
        wait_for_training()
        process.kill()
        expect(tab.locator("#stopped")).to_be_visible()
    with served(tmp_path, game, "--port", tab.origin.rpartition(":")[2]) as (address, _):
        Tab(context, address, "en")
        expect(tab.locator("#lost p:visible")).to_have_count(0)
        wait_for_training()
        tab.press("Delete")
        expect(tab.locator(".empty")).to_be_visible()


@both
@pytest.mark.parametrize("game", BUILT_IN)
def test_a_whole_game_is_played_with_the_news_in_view(tab, game):
    if tab.language == "en":
        tab.set_viewport_size(PHONE)
    tab.deal(game, **SHORT.get(game, {}))
    rng = random.Random(1)
    while not tab.locator(".outcome").count():
        assert tab.evaluate(FAULTS) == []
        assert all(tab.evaluate(IN_VIEW, each) for each in (".news li", ".dock .card", ".trick .spot"))
        tab.go_on(rng)
    assert tab.locator(".outcome .won .sum").count() and tab.evaluate(FAULTS) == []
    assert bool(re.search("[ぁ-ん]", tab.inner_text("[data-news]"))) == (tab.language == "ja")


@both
def test_a_game_by_keyboard_has_hints_and_a_review_that_leads_back_to_the_table(tab):
    tab.deal(**{"rule.end_depth": "6"})
    tab.press("Give me a hint")
    expect(tab.locator(".chances li").first).to_contain_text("%")
    tab.focus("[data-focus]")
    while not tab.locator(".outcome").count():
        turn = tab.get_attribute("#board", "data-turn")
        for key in ["Tab", *["Space", "Tab"] * bool(tab.locator("input[name=part]").count()), "Enter"]:
            tab.keyboard.press(key)
        tab.wait_for_selector(f'#board:not([data-turn="{turn}"], [data-step]) [data-focus]:focus')
    tab.focus("#review")
    tab.keyboard.press("Enter")  # a click so soon after the last move would count as its second tap
    costliest = tab.answer()["choices"][0]
    tab.locator("#costly a").first.click()
    tab.wait_for_url(f"**/choices/{costliest['number'] if costliest['loss']['value'] > 0 else 1}")
    expect(tab.locator(".chances li")).to_have_count(2)
    expect(tab.locator(".past button").first).to_be_disabled()


@both
def test_a_result_is_renamed_extended_downloaded_and_deleted(tab):
    tab.test_a_rule()
    first, name = tab.answer(), "<script>document.title='x'</script> 五枚"
    tab.fill("#title", name)
    tab.press("Rename")
    expect(tab.locator("h1")).to_contain_text(name)
    tab.press("Play more games")
    expect(tab.locator("#command")).to_contain_text("--min-games")
    assert (larger := tab.answer())["games"] > first["games"]
    for ending, start in {"png": b"\x89PNG", "svg": b"<?xml", "csv": b"\xef\xbb\xbf", "html": b"<!doctype"}.items():
        with tab.expect_download() as download:
            tab.locator(f'a[download][href$=".{ending}"]').first.click()
        assert Path(download.value.path()).read_bytes().startswith(start)
    tab.press("Copy the command")
    assert tab.evaluate("navigator.clipboard.readText()") == larger["command"]
    tab.goto(f"{tab.home}/results")
    tab.get_by_role("link", name=name).click()
    tab.press("Delete")
    tab.wait_for_url("**/results")
    assert name not in tab.inner_text("main")


def test_the_language_is_switched_and_remembered(tab):
    tab.get_by_role("button", name="日本語").click()
    expect(tab.locator("html")).to_have_attribute("lang", "ja")
    tab.goto(f"{tab.home}/play")
    assert tab.get_attribute("html", "lang") == "ja"


def test_two_tabs_share_one_game_and_a_stale_move_is_not_made(tab, context, address):
    tab.deal()
    other = Tab(context, address, "en")
    other.goto(tab.url)
    tab.move(random.Random(1))
    other.move(random.Random(2))
    expect(other.locator("#board .notice")).to_contain_text("another tab")
    assert other.inner_text(".felt") == tab.inner_text(".felt")


def test_a_browser_without_the_token_is_kept_out(context, address):
    assert context.new_page().goto(address.partition("?")[0]).status == 403


def test_a_run_outlasts_a_reload_and_a_restart_with_the_games_that_it_had_played(context, tmp_path):
    def saved():
        return next(tmp_path.glob("results/*/sums.jsonl")).read_text().split("\n")[1:-1]

    with served(tmp_path) as (address, process):
        tab = Tab(context, address, "en")
        tab.open("Tune a rule", among="threshold")
        tab.check("[name=mode][value=sweep]")
        tab.check("[name=variants][value=copy_cat]")
        tab.set({"games": "1e10"})
        tab.press("Find out")
        tab.wait_for_selector("progress[value]")
        tab.reload()
        while not saved():
            tab.wait_for_timeout(50)
        process.kill()
        expect(tab.locator("#stopped")).to_be_visible()
    blocks = max(json.loads(line)["stop"] for line in saved())
    with served(tmp_path, "--port", tab.origin.rpartition(":")[2]) as (address, _):
        expect(tab.locator("#restarted")).to_be_in_viewport()
        Tab(context, address, "en")
        expect(tab.locator("#lost p:visible")).to_have_count(0)
        while max(json.loads(line)["stop"] for line in saved()) <= blocks:
            tab.wait_for_timeout(50)
        tab.page.click("#cancel")
        expect(tab.locator("#resume")).to_be_visible()
