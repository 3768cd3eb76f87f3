import io

import openpyxl
import pytest

from raytaxo.errors import InputError
from raytaxo.formats import parse_terms, read_glossary, read_terms

DEFINED = {"tea": "leaves, steeped", "绿茶": None}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "# Drinks\ntea\tleaves, steeped\n\n  绿茶 \ntea\n"),
        ("a.csv", 'tea,"leaves, steeped"\n绿茶\n'),
        ("a.csv", "\ufeffTERM;Definition\r\ntea;leaves, steeped\r\n;\r\n绿茶;\r\n"),
        ("a.CSV", 'Our drinks,,\n,,\nSKU,Description,Name\n1,"leaves, steeped",tea\n2,,绿茶\n'),
        ("a.tsv", "术语\t定义\ntea\tleaves, steeped\n绿茶\n"),
        ("a.json", '{"tea": "leaves, steeped", "绿茶": null}'),
    ],
)
def test_terms_with_definitions(name, text):
    assert parse_terms(text.encode(), name) == DEFINED


@pytest.mark.parametrize(
    ("name", "text", "terms"),
    [
        ("a.txt", "term\nnuts, salted\n#1 fan\n", ["term", "nuts, salted", "#1 fan"]),
        ("a.csv", "Term\nproduct\nname\n", ["product", "name"]),
        ("a.csv", "shoe\nproduct\nname\n", ["shoe", "product", "name"]),
        ("a.csv", "Our list\n\nterm\nshoe\n", ["shoe"]),
        ("a.tsv", '"Weird" tea\n12" pizza\n', ['"Weird" tea', '12" pizza']),
    ],
)
def test_terms_are_not_taken_for_headers_or_syntax(name, text, terms):
    assert parse_terms(text.encode(), name) == dict.fromkeys(terms)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("term,definition\ntea,leaves, steeped\n", "Row 2 has more cells"),
        ("Our list\nterm\nshoe\n", "may be a header or a term"),
        ("term\n", "no terms"),
    ],
)
def test_an_ambiguous_table_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_terms(text.encode(), "a.csv")


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Drinks"], [], [None, "Term", "Definition"], [None, "tea", "hot"], [None, 7.0]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_glossary(tmp_path / "a.xlsx") == {"tea": "hot", "7": None}


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("茶\ntea\n".encode())))
    assert read_terms("-") == ["茶", "tea"]
