"""The editor in a real browser, as the exported page has it: with no server."""

import pytest
from browsers import LAPTOP, fresh_tab
from selenium.webdriver import ActionChains, Keys

from raytaxo.formats import read_taxonomy
from raytaxo.policy.auditing.findings import Finding, dismissed_in, merge, move
from raytaxo.policy.auditing.fixes import fixed
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)><!--"
CURSOR = ".cursor .label"
ENTER, ESCAPE, SHIFT, CONTROL = Keys.ENTER, Keys.ESCAPE, Keys.SHIFT, Keys.CONTROL


@pytest.fixture
def browser():
    with fresh_tab("file://") as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(tree):
        tree.write(tmp_path / "tree.html")
        browser.open((tmp_path / "tree.html").as_uri())
        browser.wait_for("#tree")

    return show


def drinks():
    evidence = [{"sentence": "Oolong is no coffee.", "document": "notes.txt"}]
    edges = [
        Edge("tea", "drink", 0.9),
        Edge("coffee", "drink", 0.7),
        Edge("oolong", "coffee", 0.3, evidence, [Alternative("tea", 0.25)]),
    ]
    return Taxonomy([Concept("tea", "tea", synonyms=["茶"])], edges, {"review": ["oolong"]})


def under(parent, *children):
    return [Edge(child, parent) for child in children]


def saved(browser):
    browser.press((CONTROL, "s"))
    return read_taxonomy(browser.download("taxonomy.json"))


def row(browser, label):
    return browser.wait_for(".row .label", label)


def test_a_review_by_keyboard(browser, show):
    show(drinks())
    assert browser.texts("#queue bdi") == ["oolong", "coffee", "tea"]
    assert browser.texts(CURSOR) == ["oolong"]
    assert browser.texts("blockquote mark") == ["Oolong", "coffee"]
    assert browser.texts("#choices .badge") == ["25%"]
    browser.press("1", "n", "a")  # oolong goes under tea; coffee is right
    assert browser.texts("#queue bdi") == ["tea"]
    browser.press("m")
    assert browser.texts("#options .label") == ["coffee"]  # not its parent, itself or its child
    browser.press("cof", ENTER)
    assert browser.texts("#details .trail button") == ["drink", "coffee"]
    browser.press("u")
    tree = saved(browser)
    assert [(e.child, e.parent, e.metadata.get("reviewed")) for e in tree.edges] == [
        ("tea", "drink", None),
        ("coffee", "drink", "accepted"),
        ("oolong", "tea", "moved"),
    ]
    assert tree.metadata["review"] == []
    assert not browser.warns_on_leaving()
    show(tree)
    assert browser.texts("#queue bdi") == ["tea"]


def test_only_a_link_that_is_shown_can_be_accepted(browser, show):
    show(drinks())
    ActionChains(browser.driver).double_click(browser.find("#accept")).perform()
    assert browser.texts("#queue bdi") == ["coffee", "tea"]
    browser.press("/", "zzzz", ENTER, "a", "1", Keys.DELETE, ESCAPE)
    browser.press(Keys.SPACE, "a", ESCAPE)  # the panel shows the selection
    browser.run("document.body.dispatchEvent(new KeyboardEvent('keydown', arguments[0]))",
                {"key": "a", "repeat": True, "bubbles": True})  # fmt: skip
    assert (browser.texts("#queue bdi"), len(browser.outline())) == (["coffee", "tea"], 4)


def test_the_review_goes_on_from_where_it_was(browser, show):
    show(Taxonomy(edges=[Edge(name, "top", n / 10) for n, name in enumerate("abcd", 1)]))
    browser.press("n", "t", "n")  # a is passed over, and b is moved
    assert browser.texts(CURSOR) == ["c"]
    browser.press(Keys.HOME, "n")
    assert browser.texts(CURSOR) == ["c"]
    browser.press("a", "a", "u", "u")
    browser.reload()
    browser.press("n", "n", "p", "p")
    assert browser.texts(CURSOR) == ["a"]


def test_doubt_is_more_than_a_low_confidence(browser, show):
    sentence = {"sentence": "Neptune is an ice giant."}
    edges = [
        Edge("moon", "planet", 0.6, metadata={"chosen_by": "advisor"}),
        Edge("Neptune", "gas giant", 0.87, metadata={"contradicts": [sentence]}),
    ]
    tops = [Concept(top, top, metadata={"top_confidence": sure}) for top, sure in
            {"planet": 0.95, "gas giant": 0.2, "banana": 0.9}.items()]  # fmt: skip
    show(Taxonomy(tops, edges, {"unplaced": ["banana"]}))
    assert browser.texts("#queue bdi") == ["banana", "gas giant", "Neptune", "moon"]
    assert browser.text("#review-count") == "4 left, 3 doubtful"
    browser.press("a", "a")
    assert browser.texts("blockquote") == ["Neptune is an ice giant."]
    browser.press("a")
    assert "The advisor chose" in browser.text("#claim")
    assert browser.text("#review-count") == "1 left, from 60%"
    show(saved(browser))
    assert browser.texts("#queue bdi") == ["moon"]


def test_twins_and_top_terms(browser, show):
    top = {"top_confidence": 0.4, "top_alternatives": [{"parent": "tool", "confidence": 0.3}]}
    concepts = [
        Concept("fridge", "fridge", metadata={"same_as": "refrigerator"}),
        Concept("oven", "oven", metadata={"same_as": "refrigerator"}),
        Concept("saw", "saw", metadata=top),
    ]
    show(Taxonomy(concepts, under("tool", "refrigerator", "fridge", "oven")))
    browser.press("a", "d", "1")
    assert browser.outline() == ["tool", " refrigerator", " oven", " saw"]
    assert (browser.texts(".row .synonyms"), browser.texts("#queue li")) == (["fridge"], [])


def test_findings_are_fixed_or_dismissed_with_one_key(browser, show):
    tree = Taxonomy(
        edges=under("food", "tea", "teas", "ale", "stout", "misc") + under("tea", "pie")
    )
    group = {"op": "add", "concept": "beer", "label": "beer", "to": "food"}
    findings = [
        Finding("pie", "misplaced", 0.9, "It is no tea.", [move("pie", "tea", "food")]),
        Finding("teas", "duplicate", 0.8, "It is tea.", [merge("teas", "tea")]),
        Finding(
            "food",
            "crowded",
            0.7,
            "Many.",
            [group, *(move(b, "food", "beer") for b in ("ale", "stout"))],
        ),
        Finding("misc", "orphan", 0.6, "It is alone."),
        Finding("tea", "clash", 0.5, "It is there twice."),
    ]
    tree.metadata["findings"] = [finding.to_dict() for finding in findings]
    show(tree)
    assert browser.texts("#claim p") == ["It is no tea.", "Fix: move it under “food”."]
    browser.press("aaa", "a", "d")  # the fourth has no fix
    edited = saved(browser)
    expected = fixed(tree, findings)
    assert (edited.concepts, edited.parents()) == (expected.concepts, expected.parents())
    assert dismissed_in(edited) == {("misc", "orphan")}
    show(edited)
    assert browser.texts("#queue .muted") == ["proposed parent", "clash"]


def test_a_link_moved_away_and_back_keeps_its_evidence(browser, show):
    show(drinks())
    browser.press("t", "m", "tea", ENTER)
    browser.reload()
    browser.press("m", "coffee", ENTER)
    edge = next(edge for edge in saved(browser).edges if edge.child == "oolong")
    assert (edge.parent, edge.confidence) == ("coffee", 0.3)
    assert edge.evidence == drinks().edges[2].evidence


def test_writing_an_outline(browser, show):
    show(Taxonomy(edges=under("drink", "tea", "wine")))
    browser.press(Keys.DOWN, ENTER, "beer", ENTER, "stout", Keys.TAB, ENTER, "lagre", ENTER)
    browser.press((SHIFT, Keys.TAB), "Tea", ENTER)
    assert "already under" in browser.text("#message")
    browser.press(Keys.BACKSPACE * 3, "cider", ENTER, ENTER)
    browser.press(Keys.UP, "r", "lager", ENTER, "e", "A pale beer.", ENTER)
    browser.press("s", "pils", ENTER, "helles", ENTER, ESCAPE)
    assert browser.outline() == ["drink", " tea", " beer", "  stout", "  lager", " cider", " wine"]
    browser.press((CONTROL, "s"))
    assert browser.texts("#changes li")[:2] == ["“beer”, under “drink”", "“stout”, under “beer”"]
    lager = read_taxonomy(browser.download("taxonomy.json")).concepts["lager"]
    assert (lager.definition, lager.synonyms) == ("A pale beer.", ["pils", "helles"])


def test_a_click_elsewhere_keeps_what_was_typed(browser, show):
    show(Taxonomy(edges=under("drink", "tea", "wine")))
    browser.press(Keys.DOWN, "r", "chai")
    row(browser, "wine").click()
    browser.press("e", "From grapes.", Keys.TAB, "vino")
    row(browser, "drink").click()
    assert browser.find("#definition").get_property("value") == ""
    browser.press("r", "drinks")
    concepts = saved(browser).concepts
    assert concepts["drink"].label == "drinks"
    assert concepts["tea"].label == "chai"
    assert (concepts["wine"].definition, concepts["wine"].synonyms) == ("From grapes.", ["vino"])


def test_reshaping_and_undoing_all_of_it(browser, show):
    tree = Taxonomy(edges=under("drink", "stout", "lager", "tea", "chai") + under("chai", "masala"))
    show(tree)
    start = browser.outline()
    browser.press(Keys.DOWN, (SHIFT, Keys.DOWN), "g", "beer", ENTER)
    browser.press("/", "chai", ENTER, "j", "tea", ENTER)
    assert browser.outline() == ["drink", " beer", "  stout", "  lager", " tea", "  masala"]
    assert browser.texts("#synonyms .label") == ["chai"]
    browser.press(Keys.DELETE, (SHIFT, Keys.RIGHT))
    browser.press(Keys.SPACE, Keys.UP, Keys.UP, Keys.SPACE, (SHIFT, Keys.LEFT))
    assert browser.outline() == ["drink", " beer", "  lager", " stout", " masala"]
    browser.press("m", "soft drink", ENTER, "t", Keys.HOME, (SHIFT, Keys.DELETE))
    end = ["soft drink", " stout", " masala"]
    assert browser.outline() == end
    browser.reload()
    assert (browser.outline(), browser.warns_on_leaving()) == (end, True)
    browser.press("u" * 8, "*")
    assert (browser.outline(), browser.warns_on_leaving()) == (start, False)
    assert saved(browser).to_dict() == tree.to_dict()
    browser.press(*[(SHIFT, "u")] * 8, "*")
    assert browser.outline() == end


def test_dragging(browser, show):
    show(Taxonomy(edges=under("drink", "beer", "stout", "tea", "lager")))

    def drag(label, target):
        chain = ActionChains(browser.driver, duration=0)
        chain.click_and_hold(row(browser, label)).move_by_offset(0, 10).perform()
        chain.move_to_element(target()).release().perform()

    row(browser, "stout").click()
    chain = ActionChains(browser.driver, duration=0)
    chain.key_down(CONTROL).click(row(browser, "lager")).key_up(CONTROL).perform()
    drag("lager", lambda: row(browser, "beer"))
    drag("beer", lambda: row(browser, "stout"))  # into its own branch
    drag("tea", lambda: browser.find("#drop-at-top"))
    assert browser.outline() == ["drink", " beer", "  stout", "  lager", "tea"]


def test_several_parents(browser, show):
    show(Taxonomy(edges=under("food", "fruit", "vegetable") + under("fruit", "tomato")))
    browser.press("/", "tomato", ENTER, "l", "vegetable", ENTER)
    assert browser.outline() == ["food", " fruit", "  tomato", " vegetable", "  tomato"]
    browser.press(Keys.RIGHT, Keys.DELETE)  # to its first parent, and out of that one alone
    assert saved(browser).parents()["tomato"] == ["vegetable"]


def test_browsing_and_searching(browser, show):
    tree = drinks()
    tree.concepts["x"] = Concept("x", "oolong")
    tree.edges.append(Edge("x", "tea"))
    show(tree)
    browser.press(Keys.LEFT, Keys.LEFT)
    assert browser.outline() == ["drink", " tea", "  oolong", " coffee"]
    browser.press(Keys.RIGHT, Keys.RIGHT)
    assert browser.texts(CURSOR) == ["oolong"]
    browser.press("/", "olong")
    assert browser.texts(".row .path") == ["drink › coffee", "drink › tea"]
    browser.press(ESCAPE, "/", "茶", ENTER)
    assert (len(browser.outline()), browser.texts(CURSOR)) == (5, ["tea"])
    browser.press("j", "oolong")
    assert browser.texts("#options .path") == ["drink › coffee", "drink › tea"]


def test_a_second_tab_does_not_overwrite_the_first(browser, show):
    show(drinks())
    browser.press("a")
    browser.wait_for("#storage", "Saved")
    first, address = browser.driver.current_window_handle, browser.driver.current_url
    browser.driver.switch_to.new_window("tab")
    browser.open(address)
    browser.wait_for("#tree")
    browser.press("r", "mocha", ENTER)
    browser.wait_for("#storage", "Saved")
    second = browser.driver.current_window_handle
    browser.driver.switch_to.window(first)
    browser.press("r", "java", ENTER)
    browser.wait_for("#message", "Another tab")
    for tab, label in ((first, " java"), (second, "  mocha")):
        browser.driver.switch_to.window(tab)
        browser.reload()
        assert label in browser.outline()


def test_a_full_disk_is_reported(browser, show):
    show(drinks())
    browser.run("IDBObjectStore.prototype.put = () => { throw new DOMException('full'); }")
    browser.press("a")
    browser.wait_for("#storage", "cannot save")
    assert browser.warns_on_leaving()


def test_terms_stay_text(browser, show):
    edges = [Edge("__proto__", MARKUP, 0.1, [{"sentence": MARKUP}])]
    show(Taxonomy([Concept("__proto__", "__proto__", MARKUP, [MARKUP])], edges))
    assert browser.outline() == [MARKUP, " __proto__"]
    assert browser.texts("#synonyms .label, blockquote") == [MARKUP, MARKUP]
    assert browser.find("#definition").get_property("value") == MARKUP
    browser.press("r", MARKUP + "(", ENTER, "/", "<!--(", ENTER, (CONTROL, "s"))
    assert MARKUP in browser.text("#changes")
    assert (browser.driver.title, browser.texts("img")) == (MARKUP, [])


def test_only_the_rows_in_sight_are_drawn(browser, show):
    edges = [Edge(f"t{n}", f"t{n // 10}") for n in range(1, 10_000)] + [Edge("t2", "t9999")]
    show(Taxonomy(edges=edges))
    browser.press("*", Keys.END)
    assert browser.texts(CURSOR) == ["t2"]
    assert len(browser.outline()) < 100
    browser.press(Keys.RIGHT)  # from its second parent to its first
    assert browser.texts("#details .trail button") == ["t0"]
    browser.press("/", "t7777", ENTER, "r", "far", ENTER)
    browser.reload()
    browser.press(Keys.UP)
    assert browser.texts(CURSOR) == ["t7776"]
    assert (
        130
        < browser.run("return document.querySelector('.cursor').getBoundingClientRect().top")
        < 600
    )


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible_and_fits_a_laptop(browser, show, scheme):
    browser.emulate(scheme)
    tree = drinks()
    tree.edges += [Edge(f"tea {n}", "tea", n / 100) for n in range(40, 100)]
    show(Taxonomy(tree.concepts.values(), tree.edges))
    for keys in ("", "a/tea", ENTER + ENTER, " m", "?", (CONTROL, "s")):
        browser.press(keys)
        assert browser.accessibility_faults() == [], keys
        size = "const {scrollWidth: w, scrollHeight: h} = document.documentElement; return [w, h]"
        assert tuple(browser.run(size)) == LAPTOP
        browser.press(ESCAPE)
