"""The app as it is started, in Chromium. Most tables here are of quick players, and all runs are small."""

import json
import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import montecard
from benchmarks.app import served
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking, tr
from tests.browsing import browser as browser

pytestmark = pytest.mark.browser

PATIENCE = 300_000  # milliseconds, since the first run compiles
WIDTHS = {"en": 1280, "ja": 360}
SHORT = {"rummy111": {"hand_size": "4", "target": "10"}}
FAULTS = """() => [
    ...document.documentElement.scrollWidth > innerWidth ? ["the page is wider than the window"] : [],
    ...[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button")]
        .filter(each => !(each.labels.length || each.ariaLabel || (each.matches("button") && each.textContent.trim())))
        .map(each => `no name: ${each.outerHTML}`),
]"""
expect.set_options(timeout=PATIENCE)


class Tab:
    def __init__(self, context, address, language):
        self.page, self.language, self.origin = context.new_page(), language, address.partition("/?")[0]
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(address)
        self.home = self.page.url.rpartition("/")[0]

    def __getattr__(self, name):
        return getattr(self.page, name)

    def says(self, english):
        with speaking(self.language):
            words = tr(english)
        assert (words == english) == (self.language == "en")
        return words

    def press(self, english):
        assert self.evaluate(FAULTS) == []
        self.get_by_role("button", name=self.says(english), exact=True).click()

    def open(self, part, game="spicy", among=None):
        self.locator(".rail").get_by_role("link", name=self.says(part)).click()
        self.click(f'.games a[href$="={game}"]')
        self.wait_for_url(f"**={game}")
        if among:
            self.check("[name=table][value=other]")
            self.fill("#other", among)

    def set(self, fields):
        self.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for name, value in fields.items():
            self.fill(f'[id="{name}"]', value)

    def answer(self):
        """Waits for the result and its chart, and gives its data."""
        self.wait_for_selector(".answer:not(.waiting + *), .waiting .bad")
        assert self.locator(".waiting").all_inner_texts() == []
        self.wait_for_load_state()
        assert self.locator("figure img").first.evaluate("image => image.naturalWidth") > 200
        assert bool(re.search("[ぁ-ん]", self.inner_text(".finding"))) == (self.language == "ja")
        assert self.evaluate(FAULTS) == []
        return self.request.get(f"{self.url}/data.json").json()

    def move(self, rng):
        turn = self.get_attribute("#board", "data-turn")
        if cards := self.locator("input[name=part]").all():
            rng.choice(cards).check()
        rng.choice(self.locator("button[name=part]" if cards else "button[name=move]").all()).click()
        self.wait_for_selector(f'#board:not([data-turn="{turn}"]):not(.htmx-settling, .htmx-added)')

    def test_a_rule(self, margin="3%"):
        self.open("Test advice", among="threshold")
        self.select_option("#base", "threshold")
        self.set({"rule": "challenge when pile >= 3", "margin": margin, "seed": "1"})
        self.press("Test it")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with served(tmp_path_factory.mktemp("workspace")) as (address, _):
        yield address


@pytest.fixture(params=["en"])
def language(request):
    return request.param


@pytest.fixture
def context(browser, language):
    viewport, errors, hosts = {"width": WIDTHS[language], "height": 800}, [], set()
    context = browser.new_context(locale=language, viewport=viewport, permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
    context.on("request", lambda request: hosts.add(request.url.split("/")[2].partition(":")[0]))
    yield context
    context.close()
    assert (errors, hosts) == ([], {"127.0.0.1"})


@pytest.fixture
def tab(context, address, language):
    return Tab(context, address, language)


both = pytest.mark.parametrize("language", WIDTHS)


def test_a_newcomer_gets_a_verdict_and_a_chart_with_one_click(tab):
    tab.press("Test it")
    assert tab.answer()["verdict"] == tab.get_attribute(".answer .verdict", "data-verdict")


@both
def test_a_rule_is_built_from_lists_or_typed_and_mended(tab):
    tab.open("Test advice", among="threshold")
    tab.locator("[data-part=feature]").first.select_option("owner_hand")
    tab.locator("[data-part=sign]").first.select_option("<=")
    tab.select_option("[data-part=how]", "only when")
    expect(tab.locator("#rule")).to_have_value("challenge only when owner_hand <= 5")
    tab.fill("#rule", "challenge when pille >= 3")
    expect(tab.locator("mark")).to_have_text("pille")
    tab.click("[data-fills]")
    expect(tab.locator("[data-part=feature]").first).to_have_value("pile")
    tab.select_option("#base", "threshold")
    tab.set({"margin": "3%", "seed": "1"})
    tab.press("Test it")
    asked = {"strategy": "threshold but challenge when pile >= 3", "beats": "threshold", "margin": 0.03, "seed": 1}
    assert tab.answer()["fields"] == montecard.claim("spicy", **asked).to_dict()["fields"]


def test_a_published_claim_is_one_click_and_can_be_cancelled(tab):
    tab.locator(".examples button").first.click()
    tab.click("#cancel")
    expect(tab.locator("#resume")).to_be_visible()


@both
def test_a_rule_is_tuned_for_each_player_count(tab):
    tab.open("Tune a rule", among="threshold")
    for count in (4, 5, 6):
        tab.uncheck(f'[name=players][value="{count}"]')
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
    assert (data["kind"], data["stand_ins"], set(data["changed_rules"]["clowns"])) == ("sweep", {}, {2})


@both
def test_a_position_is_set_up_by_clicking_cards(tab):
    tab.open("What should I do?", among="casual")
    tab.click("[data-clears=hand]")
    for card in ("pepper 2", "pepper 2", "number wild"):
        tab.click(f'[data-line=hand] [value="{card}"]')
    tab.click('[data-line=declared] [value="chili 6"]')
    assert {"hand: pepper 2, pepper 2, number wild", "declared: chili 6"} <= {*tab.input_value("#position").split("\n")}
    tab.select_option("#base", "casual")
    tab.press("Show me")
    assert {each["name"] for each in tab.answer()["options"]} == {"challenge spice", "challenge number", "decline"}


def test_a_kind_of_situation_is_valued(tab):
    tab.open("What should I do?", among="casual")
    tab.check("[name=mode][value=situation]")
    tab.select_option("#base", "casual")
    tab.set({"games": "2000"})
    tab.press("Show me")
    assert "--when 'pile >= 5'" in tab.answer()["command"].replace('"', "'")


@both
@pytest.mark.parametrize("game", BUILT_IN)
def test_a_whole_game_is_played(tab, game):
    tab.open("Play a game", game, among="casual")
    tab.set({"seed": "1"} | {f"rule.{name}": value for name, value in SHORT.get(game, {}).items()})
    tab.press("Deal the cards")
    tab.wait_for_selector(".board")
    rng = random.Random(1)
    while not tab.locator(".outcome").count():
        assert tab.evaluate(FAULTS) == []
        tab.move(rng)
    assert tab.locator(".scores .won").count()
    assert bool(re.search("[ぁ-ん]", tab.inner_text("[data-news]"))) == (tab.language == "ja")


@both
def test_a_game_by_keyboard_has_hints_and_a_review_that_leads_back_to_the_table(tab):
    tab.open("Play a game", among="casual")
    tab.set({"seed": "1", "rule.end_depth": "6"})
    tab.press("Deal the cards")
    tab.press("Give me a hint")
    expect(tab.locator(".chances li").first).to_contain_text("%")
    tab.focus("[data-focus]")
    while not tab.locator(".outcome").count():
        turn = tab.get_attribute("#board", "data-turn")
        for key in ["Tab", *["Space", "Tab"] * bool(tab.locator("input[name=part]").count()), "Enter"]:
            tab.keyboard.press(key)
        tab.wait_for_selector(f'#board:not([data-turn="{turn}"]) [data-focus]:focus')
    tab.press("Review my game")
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
    tab.open("Play a game", among="casual")
    tab.set({"seed": "1"})
    tab.press("Deal the cards")
    tab.wait_for_selector(".board")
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
        expect(tab.locator("#lost")).to_be_visible()
    blocks = max(json.loads(line)["stop"] for line in saved())
    with served(tmp_path, "--port", tab.origin.rpartition(":")[2]) as (address, _):
        Tab(context, address, "en")
        expect(tab.locator("#lost")).to_be_hidden()
        while max(json.loads(line)["stop"] for line in saved()) <= blocks:
            tab.wait_for_timeout(50)
        tab.click("#cancel")
        expect(tab.locator("#resume")).to_be_visible()
