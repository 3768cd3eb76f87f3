"""The HTML export, and the review page's files, in a real browser."""

import json
import socket
import threading

import pytest
import requests
import uvicorn
from browsers import chromium
from selenium.webdriver import Keys

from raytaxo.formats import FORMATS, read_taxonomy
from raytaxo.serving.api import create_app
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy

MARKUP = "</script><img src=x onerror=alert(1)><!--"
SELECTED = ".row[aria-selected=true] .label"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser
        assert browser.script_errors() == []


@pytest.fixture(scope="module")
def url():
    """The server's own application. Files need none of the deployments behind it."""
    server = uvicorn.Server(uvicorn.Config(create_app("secret"), log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def show(browser, tmp_path):
    def show(tree):
        tree.write(tmp_path / "tree.html")
        browser.open((tmp_path / "tree.html").as_uri())

    return show


def drinks():
    evidence = [{"sentence": "Oolong is no coffee.", "document": "notes.txt"}]
    edges = [
        Edge("tea", "drink", 0.9),
        Edge("coffee", "drink", 0.7),
        Edge("oolong", "coffee", 0.3, evidence, [Alternative("tea", 0.25)]),
    ]
    return Taxonomy([Concept("tea", "tea", synonyms=["茶"])], edges, {"review": ["oolong"]})


def test_a_review_by_keyboard(browser, show):
    show(drinks())
    assert browser.texts("#queue bdi") == ["oolong", "coffee", "tea"]
    assert browser.texts(SELECTED) == ["oolong"]
    assert browser.texts("blockquote mark") == ["Oolong", "coffee"]
    assert browser.texts("#alternatives .badge") == ["25%"]
    browser.press("1", "n", "a")  # oolong goes under tea; coffee is right
    assert browser.texts("#queue bdi") == ["tea"]
    browser.press("m")
    assert browser.texts("#mover-options bdi") == ["coffee"]  # not its parent, itself or its child
    browser.press("cof", Keys.ENTER)
    assert browser.texts("#details .trail button") == ["drink", "coffee"]
    browser.press("u")
    tree = read_taxonomy(browser.download("#save", "taxonomy.json"))
    assert [(e.child, e.parent, e.metadata.get("reviewed")) for e in tree.edges] == [
        ("tea", "drink", None),
        ("coffee", "drink", "accepted"),
        ("oolong", "tea", "moved"),
    ]
    assert tree.metadata["review"] == []


def test_browsing_and_searching(browser, show):
    show(drinks())
    browser.press(Keys.LEFT, Keys.LEFT)
    assert browser.texts(".row .label") == ["drink", "tea", "coffee"]
    browser.press(Keys.RIGHT, Keys.RIGHT)
    assert browser.texts(SELECTED) == ["oolong"]
    browser.press("/", "茶", Keys.ENTER)
    assert browser.texts(".row .label") == ["drink", "tea"]
    browser.press(Keys.ESCAPE)
    assert (len(browser.texts(".row")), browser.texts(SELECTED)) == (4, ["tea"])


def test_terms_stay_text(browser, show):
    edges = [Edge("__proto__", MARKUP, 0.1, [{"sentence": MARKUP}])]
    show(Taxonomy([Concept("__proto__", "__proto__", MARKUP)], edges))
    assert browser.texts(".row .label") == [MARKUP, "__proto__"]
    assert browser.texts("#details p, blockquote") == [MARKUP, MARKUP]
    assert (browser.driver.title, browser.texts("img")) == (MARKUP, [])


def test_only_the_rows_in_sight_are_drawn(browser, show):
    edges = [Edge(f"t{n}", f"t{n // 10}") for n in range(1, 10_000)] + [Edge("t2", "t9999")]
    show(Taxonomy(edges=edges))
    browser.find("#expand").click()
    browser.press(Keys.END)
    assert browser.texts(SELECTED) == ["t2"]
    assert len(browser.texts(".row")) < 100
    browser.press(Keys.ENTER)  # from its second parent to its first
    assert browser.texts("#details .trail button") == ["t0"]


def test_upload_move_and_download(browser, url, tmp_path):
    (tmp_path / "loop.csv").write_text("child,parent\na,b\nb,a\n")
    rows = "id;name;parent;owner\n1;drink;;Al\n2;tea;1;Bo\n3;oolong;{};Cy\n"
    (tmp_path / "menu.csv").write_text(rows.format(1))
    browser.open(url)
    browser.find("#taxonomy-file").send_keys(str(tmp_path / "loop.csv"))
    browser.wait_for("#key").send_keys("wrong", Keys.ENTER)
    browser.wait_for("#key-refused")
    browser.press("secret", Keys.ENTER)
    assert "cycle" in browser.wait_for("#problem").text
    browser.find("#taxonomy-file").send_keys(str(tmp_path / "menu.csv"))
    browser.wait_for("#viewer")
    browser.press(Keys.END, "m", "tea", Keys.ENTER)
    assert browser.download("#download", "menu.csv").read_text() == rows.format(2)


def test_an_uploaded_list_fills_the_form(browser, url, tmp_path):
    (tmp_path / "terms.json").write_text(json.dumps({"tea": "hot\ndrink", "constructor": None}))
    browser.open(url)
    browser.find("#terms-file").send_keys(str(tmp_path / "terms.json"))
    browser.wait_for("#key").send_keys("secret", Keys.ENTER)
    filled = browser.wait(lambda: browser.find("#terms").get_property("value"))
    assert filled == "term\tdefinition\ntea\thot drink\nconstructor"


def test_every_format_can_be_exported_and_uploaded_again(url):
    key = {"Authorization": "Bearer secret"}
    for name, entry in FORMATS.items():
        body = {"taxonomy": drinks().to_dict(), "format": name}
        file = requests.post(f"{url}/v1/files/export", json=body, headers=key)
        filename = file.headers["Content-Disposition"].split('"')[1]
        reply = requests.post(
            f"{url}/v1/files/taxonomy", file.content, params={"filename": filename}, headers=key
        )
        if entry.readable:
            assert Taxonomy.from_dict(reply.json()).parents() == drinks().parents()
        else:
            assert (reply.status_code, b"oolong" in file.content) == (422, True)
