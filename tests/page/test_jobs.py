"""What people come to the server's page to do, in a real browser."""

from contextlib import suppress

import openpyxl
import psutil
import pytest
from browsers import LAPTOP, chromium, firefox
from selenium.webdriver import Keys

from raytaxo.formats import read_taxonomy
from raytaxo.policy.auditing.findings import Finding, move
from raytaxo.taxonomy import Concept, Edge, Taxonomy

pytestmark = pytest.mark.slow

ENTER, ESCAPE, CONTROL = Keys.ENTER, Keys.ESCAPE, Keys.CONTROL
SUBMIT, SAVE = (CONTROL, ENTER), (CONTROL, "s")
TEAS = "tea\ngreen tea\nblack tea"
MENU = "id;name;parent;owner\n1;drink;;Al\n2;tea;1;Bo\n3;oolong;{};Cy\n"


def build(browser, terms=TEAS):
    browser.paste("#terms", terms)
    browser.press(SUBMIT)
    browser.wait_for("#tree")


def add(browser, terms):
    browser.press("i")
    browser.paste("#newTerms", terms)
    browser.press(SUBMIT)


def open_file(browser, path, text=None):
    if text is not None:
        path.write_text(text)
    browser.upload("#taxonomy-file", path)
    if path.suffix in (".csv", ".xlsx"):
        browser.click("#use-table")
    browser.wait_for("#tree")


def save_as(browser, format, verdict):
    browser.press(SAVE)
    browser.choose("#format", format)
    return browser.wait_for("#verdict", verdict).text


def main_job(browser):
    """By keyboard alone: build, correct, add to it, come back later and download."""
    browser.press("tea, green tea, sweet tea, beer, dark beer")
    browser.wait_for("#terms-read", "5 terms")
    browser.press(SUBMIT)
    browser.wait_for("#tree")
    browser.press("a", "r", "iced tea", ENTER, "/", "beer", ENTER, (CONTROL, "a"))
    browser.press("g", "drink", ENTER, "i", "pale beer", SUBMIT)
    browser.wait_for("#message", "Added “pale beer”")
    outline = ["drink", " tea", "  green tea", "  iced tea", " beer", "  dark beer", "  pale beer"]
    browser.reload()
    assert browser.outline() == outline
    browser.press(SAVE)
    assert browser.texts("#changes h3") == ["Added 2", "Renamed 1", "Moved 2", "Reviewed 1"]
    tree = read_taxonomy(browser.download("taxonomy.json"))
    assert [" " * visit.depth + visit.concept.id for visit in tree.walk()] == outline
    assert browser.texts("#unsaved") == []


def test_the_main_job(browser):
    main_job(browser)


def test_the_main_job_in_firefox(url, tmp_path):
    with firefox(tmp_path) as browser:
        browser.open(url)
        browser.wait_for("#terms")
        main_job(browser)


@pytest.mark.parametrize(
    "pasted", ["Dog, cat, dog, dogs", "• Dog\n• cat\n• dog\n• dogs", "Dog、cat、dog、dogs"]
)
def test_what_was_read_is_shown_before_it_is_built(browser, pasted):
    browser.paste("#terms", pasted)
    browser.wait_for("#terms-read", "2 terms")
    assert browser.texts(".chips li") == ["Dog = dog = dogs", "cat"]
    browser.click("#make")
    browser.wait_for("#tree")
    assert (browser.outline(), browser.texts("#synonyms .label")) == (
        ["Dog", "cat"],
        ["dog", "dogs"],
    )


def test_sheets_and_columns_are_shown_and_can_be_changed(browser, backend, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Term", "Explanation"], ["tea", "A drink made from leaves."], ["ale", "A beer."]):
        book.active.append(row)
    second = book.create_sheet("Plain")
    for term in ("product", "shoe", "hat"):
        second.append([term])
    book.save(tmp_path / "terms.xlsx")
    browser.upload("#terms-file", tmp_path / "terms.xlsx")
    browser.wait_for("#understood", "2 terms, 2 definitions")
    browser.choose("#role-B", "ignore")
    browser.wait(lambda: "definition" not in browser.text("#understood"))
    browser.choose("#sheet", "Plain")
    browser.wait_for("#table .chips", "shoe")
    browser.choose("#header", "1")
    browser.wait_for("#understood", "2 terms")
    browser.choose("#header", "0")
    browser.wait_for("#understood", "3 terms")
    browser.click("#use-table")
    browser.click("#make")
    browser.wait_for("#tree")
    assert backend.bodies[0].terms == ["product", "shoe", "hat"]


def test_documents_are_read_and_cited(browser, tmp_path):
    (tmp_path / "menu.html").write_text("<script>x()</script><p>Green tea is a <b>tea</b>.</p>")
    browser.upload("#text-file", tmp_path / "menu.html")
    browser.wait_for("#documents", "menu.html")
    browser.paste("#size", "1")
    browser.press(ENTER)
    browser.wait_for("#problem", "“Terms to find” must be a whole number, and at least 2")
    browser.press(ESCAPE)
    build(browser)
    assert browser.find("blockquote").text == "Green tea is a tea.\nmenu.html"


def test_the_example_and_the_back_button_leave_what_was_typed(browser):
    browser.paste("#terms", "my own\nterms")
    browser.click("#example")
    browser.wait_for(".row", "oolong")
    browser.reload()  # unedited
    browser.driver.back()
    assert browser.wait_for("#terms").get_property("value") == "my own\nterms"
    browser.click("#recent a")
    browser.wait_for(".row", "oolong")
    browser.click("#home")
    browser.click("#recent .icon")
    browser.driver.switch_to.alert.accept()
    browser.wait(lambda: not browser.texts("#recent li"))


def test_work_survives_a_crash(url, tmp_path):
    profile = f"--user-data-dir={tmp_path}"
    with chromium(tmp_path, profile) as browser:
        browser.open(url)
        build(browser)
        browser.press("r", "sencha", ENTER)
        browser.wait_for("#storage", "Saved")
        for process in psutil.Process(browser.driver.service.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    with chromium(tmp_path, profile) as browser:
        browser.open(url)
        browser.wait_for(".row", "sencha")
        browser.press("u")
        assert browser.outline() == ["tea", " green tea", " black tea"]


def test_adding_terms_is_one_more_step_and_says_what_it_did(browser):
    build(browser)
    browser.press("a")
    add(browser, "white tea\tLightly dried.\nteas\nbanana")
    assert browser.wait_for("#message", "Added").text == (
        "Added “white tea” and “banana”. Already there: “teas” (as “tea”). "
        "No parent was found for “banana”."
    )
    assert browser.texts("#queue bdi") == ["banana", "white tea", "black tea"]
    add(browser, "tea")
    browser.wait_for("#message", "Nothing was added. Already there: “tea”.")
    browser.press("u")
    assert browser.outline() == ["tea", " green tea", " black tea"]
    browser.press("u")
    assert browser.texts("#queue bdi") == ["green tea", "black tea"]
    browser.press((CONTROL, "y"), (CONTROL, "y"))
    assert browser.find("#definition").get_property("value") == "Lightly dried."


def test_long_work_shows_its_progress_and_can_be_cancelled(browser, backend):
    build(browser)
    backend.held = True
    add(browser, "white tea")
    browser.wait_for("#stage", "50%")
    browser.click("#stop")
    browser.wait(lambda: backend.stopped)
    assert browser.find("#newTerms").get_property("value") == "white tea"
    browser.press(ESCAPE)
    assert browser.outline() == ["tea", " green tea", " black tea"]


def proposed(label, *other_names):
    return Concept(label, label, metadata={"proposed": True, "other_names": list(other_names)})


def test_organizing(browser, backend):
    backend.advisor = "a-chat-model"
    backend.organized = Taxonomy(
        [
            Concept("TV", "TV", synonyms=["television"]),
            Concept("Java", "Java", synonyms=["JS"]),
            proposed("device", "appliance", "machine"),
            proposed("language"),
            proposed("thing"),
        ],
        [Edge("TV", "device"), Edge("Java", "language"), Edge("language", "thing")],
    )
    browser.driver.refresh()
    browser.wait_for("#advisor", "a-chat-model")
    browser.click("#mode-organize")
    browser.paste("#depth", "2")
    build(browser, "TV\nTV\ntelevision\tA screen.\nJava\nJS")
    assert (backend.bodies[0].depth, backend.bodies[0].counts["TV"]) == (2, 2)
    assert browser.texts("#advisor") == ["Advisor: a-chat-model"]
    browser.press("a", "d", "1", "n", "a", "d")
    assert browser.outline() == ["appliance", " TV", "language", " Java", " JS"]
    assert browser.texts("#queue li") == []
    browser.press(SAVE)
    concepts = read_taxonomy(browser.download("taxonomy.json")).concepts
    assert concepts["TV"] == Concept("TV", "TV", "A screen.", ["television"])
    assert concepts["appliance"] == Concept("appliance", "appliance")


def test_auditing(browser, backend, tmp_path):
    open_file(browser, tmp_path / "menu.csv", MENU.format(1))
    backend.findings = [
        Finding("3", "misplaced", 0.9, "It is a tea.", [move("3", "1", "2")]).to_dict(),
        Finding("1", "crowded", 0.4, "It has many children.").to_dict(),
    ]
    browser.click("#audit")
    browser.wait_for("#message", "2 findings")
    browser.press("a", "d")
    assert (browser.outline(), browser.texts("#queue li")) == (["drink", " tea", "  oolong"], [])
    backend.findings = []
    browser.press((Keys.SHIFT, "a"))
    browser.wait_for("#message", "found nothing")
    sent = backend.bodies[-1].taxonomy["metadata"]
    assert sent == {"dismissed": [{"concept": "1", "kind": "crowded"}]}
    browser.press("u", "u")
    assert browser.texts("#queue .muted") == ["misplaced", "crowded"]


def test_a_table_is_written_back_with_only_the_edit(browser, tmp_path):
    open_file(browser, tmp_path / "menu.csv", MENU.format(1))
    browser.press(Keys.END, "m", "tea", ENTER, SAVE)
    assert browser.texts("#changes li") == ["“oolong” was under “drink”, now under “tea”"]
    browser.wait_for("#verdict", "holds all")
    assert browser.download("menu.csv").read_text() == MENU.format(2)
    assert not browser.warns_on_leaving()


def test_a_file_with_a_cycle_opens_and_says_what_a_download_drops(browser, tmp_path):
    open_file(browser, tmp_path / "loop.csv", "child,parent\na,b\nb,a\nc,a\n")
    assert "closes a cycle" in browser.text("#message")
    browser.press(SAVE)
    assert browser.texts("#changes h3") == ["Unlinked 1"]
    assert len(read_taxonomy(browser.download("loop.csv")).edges) == 2


def test_review_decisions_survive_a_download(browser):
    build(browser)
    browser.press("a")
    save_as(browser, "csv", "holds all")
    table = browser.download("taxonomy.csv")
    assert not browser.warns_on_leaving()
    assert "lack 1 review decision and 1 open question" in save_as(browser, "paths", "lack")
    paths = browser.download("taxonomy.paths")
    assert (browser.text("#unsaved").strip(), browser.warns_on_leaving()) == (
        "Downloaded in part",
        True,
    )
    for file in (table, paths):  # the one holds them, and for the other the browser does
        browser.wait_for("#storage", "Saved")
        browser.click("#home")
        browser.wait_for("#recent li")
        open_file(browser, file)
        assert browser.texts("#queue bdi") == ["black tea"]


def test_the_key_is_asked_for_once_and_a_bad_file_is_explained(browser, serve, tmp_path):
    browser.open(serve("secret"))
    browser.wait_for("#key").send_keys("wrong", ENTER)
    browser.wait_for("#key-refused")
    browser.press("secret", ENTER)
    browser.driver.refresh()
    (tmp_path / "broken.json").write_text('{"edges": [')
    browser.wait_for("#start")
    browser.upload("#taxonomy-file", tmp_path / "broken.json")
    browser.wait_for("#problem", "JSON")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible_and_fits_a_laptop(browser, backend, tmp_path, scheme):
    def check(selector, text=""):
        browser.wait_for(selector, text)
        browser.run("document.getAnimations().forEach((animation) => animation.finish())")
        assert browser.accessibility_faults() == [], selector
        size = "const {scrollWidth: w, scrollHeight: h} = document.documentElement; return [w, h]"
        assert tuple(browser.run(size)) == LAPTOP

    browser.emulate(scheme)
    browser.paste("#terms", "Dog, dogs, cat")
    check("#terms-read", "2 terms")
    (tmp_path / "menu.csv").write_text(MENU.format(1))
    browser.upload("#taxonomy-file", tmp_path / "menu.csv")
    check("#understood")
    browser.press(ENTER)
    browser.wait_for("#tree")
    browser.press("i")
    check("#adder")
    backend.held = True
    browser.press("ale", SUBMIT)
    check("#stage", "50%")
    browser.press(ESCAPE, ESCAPE, "s", "beverage", ENTER, ESCAPE)
    save_as(browser, "mermaid", "lack")
    check("#verdict")
