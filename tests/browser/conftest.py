"""The explorer in a real Chromium: the one on PATH, or in $CHROMIUM, or else Playwright's own."""

import os
import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

import muehle
from helpers import save_variant, serving, variant_toml

expect.set_options(timeout=60_000)  # the first search for traps compiles its kernels


class Explorer:
    """A page, as a player uses it. `explorer["#id"]` is a locator."""

    def __init__(self, page):
        self.page = page

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, link):
        self.page.goto(link)
        return self.settled()

    def settled(self):
        expect(self["main"]).to_have_attribute("aria-busy", "false")
        return self

    def click(self, *targets):
        """Points by name, and anything else by its selector."""
        for target in targets:
            self.settled()[f"[data-point={target}]" if len(target) == 2 else target].first.click()

    def reload(self):
        self.settled().page.reload()
        return self.settled()

    def press(self, *keys):
        for key in keys:
            self.settled().page.keyboard.press(key)

    def paste(self, text):
        self.click("#tab-import")
        self["#paste"].fill(text)
        self.click("#load")

    def choose_game(self, index):
        self.click("#tab-import")
        self["#games .open"].nth(index).click()

    def enter(self, move):
        self.click(*re.findall(r"[a-w]\d", str(move)))

    def download(self):
        self.click("#share")
        with self.page.expect_download() as download:
            self.click("#download")
        return download.value.path().read_text("utf-8")

    def position(self):
        return self.settled()["#position"].text_content()

    def hold_requests(self, pattern):
        """Keep such requests from the server. Return a function that waits for the first, and gives its route."""
        held = []

        def hold(route):
            held.append(route)
            self.page.evaluate("window.isHolding = true")

        def first():
            self.page.wait_for_function("() => window.isHolding")
            return held[0]

        self.page.route(pattern, hold)
        return first

    def lacks(self, selector):
        expect(self[selector]).to_be_hidden()

    def shows(self, selector, text):
        expect(self[selector]).to_contain_text(text)
        expect(self[selector]).to_be_visible()

    def is_at(self, position):
        expect(self["#position"]).to_have_text(position)

    def moves(self):
        """The tree of moves in its link."""
        return self.settled().page.evaluate("new URLSearchParams(location.search).get('moves') ?? ''")


@pytest.fixture(scope="session")
def address(db, tmp_path_factory):
    variant = save_variant(tmp_path_factory.mktemp("variant"), 'title = "<b>Mine</b>"\n' + variant_toml(stones=4))
    rules = 'move_limit = 2\ndouble_mill = "two"\ncapture = "optional"\nblocked = "pass"'
    house = save_variant(tmp_path_factory.mktemp("house"), f'name = "house"\nextends = "nine"\n[rules]\n{rules}')
    with serving(variant.source, house.source, "--db", db) as served:
        yield served


@pytest.fixture(scope="session")
def limited(tmp_path_factory):
    """The address of a server that has `six-limit10`."""
    root = tmp_path_factory.mktemp("limited")
    muehle.solve("six-limit10", root)
    with serving("--db", root) as served:
        yield served


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def new_explorer(browser, address):
    """Makes pages that must neither throw nor load anything from elsewhere."""
    faults = []

    def make(served=address, **options):
        page = stack.enter_context(browser.new_context(base_url=served, **{"locale": "en-GB"} | options)).new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: served in request.url or faults.append(request.url))
        return Explorer(page)

    with ExitStack() as stack:
        yield make
    assert faults == []


@pytest.fixture
def explorer(new_explorer):
    return new_explorer()
