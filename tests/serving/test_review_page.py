"""The page in a real browser, against the real server and the shipped policy."""

import pytest
from browsers import fresh_tab
from selenium.webdriver import Keys

from raytaxo.formats import read_taxonomy

SUBMIT = (Keys.CONTROL, Keys.ENTER)


@pytest.fixture
def browser(server):
    with fresh_tab(server.url) as browser:
        browser.patience = 240
        browser.open(server.url)
        browser.wait_for("#key").send_keys(server.key, Keys.ENTER)
        yield browser


def test_build_review_extend_and_download(browser):
    browser.paste("#terms", "drink\ntea\ngreen tea\nbeer\nstout")
    browser.paste("#text", "The bar serves beers such as stout and lager.")
    browser.press(SUBMIT)
    browser.wait_for("#tree")
    assert browser.outline()[0] == "drink"
    shown = [int(text.strip("? %")) for text in browser.texts("#queue .badge")]
    assert (len(shown), shown) == (4, sorted(shown))

    browser.press("/", "stout", Keys.ENTER)
    assert browser.texts(".trail button") == ["drink", "beer"]
    assert browser.find("blockquote").text == "The bar serves beers such as stout and lager."
    browser.press("m", "tea", Keys.ENTER, "i", "oolong, beers", SUBMIT)
    browser.wait_for("#message", "Added “oolong”. Already there: “beers” (as “beer”).")

    browser.press((Keys.CONTROL, "s"))
    browser.choose("#format", "turtle")
    parents = read_taxonomy(browser.download("taxonomy.ttl")).parents()
    assert (parents["stout"], parents["oolong"]) == (["tea"], ["tea"])


def test_organize_and_audit(browser):
    browser.click("#mode-organize")
    browser.paste("#terms", "apple, pear, plum, cherry, hammer, chisel, pliers, screwdriver")
    browser.press(SUBMIT)
    browser.wait_for("#queue", "proposed parent")
    browser.press("r", "apple", Keys.ENTER, (Keys.SHIFT, "a"))
    browser.wait_for("#queue", "clash")
