"""A tab of Chromium on the app, and the fixtures that open one."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.app import served
from montecard.sim.language import speaking, tr
from tests.browsing import browser as browser

PATIENCE = 300_000  # milliseconds, since the first run compiles
WIDTHS = {"en": 1280, "ja": 320}
PHONE = {"width": 390, "height": 720}
FAULTS = """() => [
    ...document.documentElement.scrollWidth > innerWidth ? ["the page is wider than the window"] : [],
    ...[...document.querySelectorAll("main *:not(input, select, textarea)")]
        .filter(each => each.scrollWidth > each.clientWidth + 1 && getComputedStyle(each).overflowX == "auto")
        .map(each => `scrolls sideways: ${each.outerHTML.slice(0, 200)}`),
    ...[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button")]
        .filter(each => !(each.labels.length || each.ariaLabel || (each.matches("button") && each.textContent.trim())))
        .map(each => `no name: ${each.outerHTML}`),
    ...[...document.querySelectorAll(":is(button, label).card, button.cheese, .declarations button")]
        .filter(each => innerWidth < 500 && each.offsetWidth && Math.min(each.offsetWidth, each.offsetHeight) < 44)
        .map(each => `too small for a thumb: ${each.outerHTML}`),
]"""
ANY_MOVE = """luck => {
    const pick = selector => (found => found[Math.floor(luck * found.length)])(document.querySelectorAll(selector));
    document.getElementById("board").dataset.old = true;
    pick("input[name=part]")?.click();
    (pick("#skip, #next-round") ?? pick("button[name=part]") ?? pick("button[name=move]")).click();
}"""
NEW_BOARD = "#board:not([data-old], .htmx-settling, .htmx-added)"
expect.set_options(timeout=PATIENCE)
both = pytest.mark.parametrize("language", WIDTHS)


class Tab:
    def __init__(self, context, address, language):
        self.page, self.language, self.origin = context.new_page(), language, address.partition("/?")[0]
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(address)
        self.home = self.page.url.rpartition("/")[0]

    def __getattr__(self, name):
        """The page's own methods. After one that changes a form, it waits until the form is drawn again."""
        found = getattr(self.page, name)
        if name not in ("check", "uncheck", "select_option", "click", "set_input_files"):
            return found
        return lambda *arguments, **options: (found(*arguments, **options), self.settle())

    def settle(self):
        self.page.wait_for_selector("body:not(:has([aria-busy=true], [inert]))")

    def fill(self, selector, text):
        self.page.fill(selector, text)
        self.page.locator(selector).blur()
        self.settle()

    def says(self, english):
        with speaking(self.language):
            words = tr(english)
        assert (words == english) == (self.language == "en")
        return words

    def press(self, english):
        assert self.evaluate(FAULTS) == []
        self.get_by_role("button", name=re.compile(f"^{self.says(english)}")).click()

    def open(self, part, game="spicy", among=None):
        self.locator(".rail").get_by_role("link", name=self.says(part)).click()
        self.page.click(f'.games a[href$="={game}"]')
        self.wait_for_url(f"**={game}")
        if among:
            self.check("[name=table][value=other]")
            self.fill("#other", among)

    def set(self, fields):
        for name, value in fields.items():
            self.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            field = self.locator(f'[id="{name}"]')
            (self.select_option if field.evaluate("each => !!each.options") else self.fill)(f'[id="{name}"]', value)

    def answer(self):
        """Waits for the result and its chart, and gives its data."""
        self.wait_for_selector(".answer:not(.waiting + *), .waiting .bad, .mistake")
        assert self.locator(".waiting, .mistake").all_inner_texts() == []
        self.wait_for_load_state()
        assert self.locator("figure img").first.evaluate("image => image.naturalWidth") > 200
        assert bool(re.search("[ぁ-ん]", self.inner_text(".finding"))) == (self.language == "ja")
        assert not re.search(r"--[a-z]", self.text_content(".answer"))
        assert self.evaluate(FAULTS) == []
        return self.request.get(f"{self.url}/data.json").json()

    def deal(self, game="spicy", **fields):
        self.open("Play a game", game, among="casual")
        self.set({"seed": "1"} | fields)
        self.press("Deal the cards")
        self.wait_for_selector(".board")

    def go_on(self, rng):
        """Makes any move, or skips the others'."""
        self.evaluate(ANY_MOVE, rng.random())
        self.wait_for_selector(NEW_BOARD)

    def move(self, rng):
        """Makes any move, and skips to the next turn."""
        self.go_on(rng)
        while self.locator("#board[data-step]").count():
            self.go_on(rng)

    def test_a_rule(self, margin="3%"):
        self.open("Test advice", among="threshold")
        self.select_option("#base", "threshold")
        self.set({"rule": "challenge when pile >= 3", "margin": margin, "seed": "1"})
        self.press("Test it")


@pytest.fixture(scope="session")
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
