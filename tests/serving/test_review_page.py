"""The review page in a real browser, against the real server."""

from browsers import chromium
from selenium.webdriver import Keys

from raytaxo.formats import read_taxonomy


def test_build_review_extend_and_download(server, tmp_path):
    with chromium(tmp_path) as browser:
        browser.open(server.url)
        browser.find("#terms").send_keys("drink\ntea\ngreen tea\nbeer\nstout")
        browser.find("#text").send_keys("The bar serves beers such as stout and lager.")
        browser.find("#root").send_keys("drink", Keys.ENTER)
        browser.wait_for("#key").send_keys(server.key, Keys.ENTER)
        browser.wait_for("#viewer")
        assert browser.texts(".row .label")[0] == "drink"
        shown = [int(text.strip("? %")) for text in browser.texts("#queue .badge")]
        assert (len(shown), shown) == (4, sorted(shown))

        browser.press("/", "stout", Keys.ENTER)
        assert browser.texts("blockquote") == ["The bar serves beers such as stout and lager."]
        browser.press("m", "tea", Keys.ENTER)
        browser.find("#add").click()
        browser.press("espresso", Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER)
        browser.wait(lambda: browser.find("#summary").text == "6 terms")

        browser.find("#format").send_keys("SKOS in Turtle")
        parents = read_taxonomy(browser.download("#download", "taxonomy.ttl")).parents()
        assert (parents["stout"], len(parents["espresso"])) == (["tea"], 1)
        assert browser.script_errors() == []
