"""The page's conversions over HTTP."""

import pytest
import requests

from raytaxo.formats import FORMATS
from raytaxo.taxonomy import Edge, Taxonomy


def preview(url, text, filename, **options):
    params = {"filename": filename, **options}
    return requests.post(f"{url}/v1/files/preview", text.encode(), params=params)


def test_every_format_can_be_exported_and_uploaded_again(url):
    tree = Taxonomy(edges=[Edge("tea", "drink", 0.9), Edge("oolong", "tea", 0.3)])
    for name, entry in FORMATS.items():
        body = {"taxonomy": tree.to_dict(), "format": name}
        file = requests.post(f"{url}/v1/files/export", json=body)
        filename = file.headers["Content-Disposition"].split('"')[1]
        reply = requests.post(
            f"{url}/v1/files/taxonomy", file.content, params={"filename": filename}
        )
        if entry.readable:
            assert Taxonomy.from_dict(reply.json()).parents() == tree.parents()
        else:
            assert (reply.status_code, b"oolong" in file.content) == (422, True)


def test_spellings_are_joined_unless_their_definitions_differ(url):
    text = "Mice\nmouse\nmouse\nnews\nnew\nApple\tA maker of phones.\napple\tA fruit."
    groups = preview(url, text, "terms.txt", terms=True).json()["terms"]
    assert [[spelling["term"] for spelling in group] for group in groups] == [
        ["mouse", "Mice"], ["news"], ["new"], ["Apple"], ["apple"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("filename", "text", "format"),
    [
        ("a.json", '{"edges": [{"child": "tea", "parent": "drink"}]}', "json"),
        ("a.json", '{"name": "drink", "children": [{"name": "tea"}]}', "nested"),
        ("a.txt", "drink > tea", "text"),
        ("a.txt", "child\tparent\ntea\tdrink\n", "tsv"),
    ],
)
def test_a_file_is_offered_back_in_the_shape_that_it_had(url, filename, text, format):
    assert preview(url, text, filename).json()["format"] == format


def test_a_table_that_is_refused_still_shows_its_columns(url):
    seen = preview(
        url, "a,b\n1,2\n", "a.csv", terms=True, columns="header=1,ignore=A,ignore=B"
    ).json()
    assert (bool(seen["problem"]), seen["terms"]) == (True, None)
    assert [column["heading"] for column in seen["table"]["columns"]] == ["a", "b"]
    assert preview(url, "{", "a.json").status_code == 422
