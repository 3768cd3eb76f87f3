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
        (
            "a.txt",
            "1. FC Köln\n3.5 mm jack\n-ism\ntotal",
            ["1. FC Köln", "3.5 mm jack", "-ism", "total"],
        ),
        ("a.txt", "nuts (raw, salted), tea", ["nuts (raw, salted)", "tea"]),
        ("a.txt", "Men - Shoes\nMen - Hats", ["Men - Shoes", "Men - Hats"]),
        ("a.csv", "product\nchair\n", ["product", "chair"]),
        ("a.csv", "Term\nproduct\nname\n", ["product", "name"]),
        ("a.csv", "shoe\nproduct\nname\n", ["shoe", "product", "name"]),
        ("a.csv", "Our list\n\nterm\nshoe\n", ["shoe"]),
        ("a.tsv", '"Weird" tea\n12" pizza\n', ['"Weird" tea', '12" pizza']),
    ],
)
def test_terms_are_not_taken_for_headers_or_syntax(name, text, terms):
    assert parse_terms(text.encode(), name) == dict.fromkeys(terms)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "1. green tea\n2) 7 Up\n(3) milk\n"),
        ("a.txt", "1.\tgreen tea\n2.\t7 Up\n3.\tmilk\n"),
        ("a.txt", "Here are the drinks:\n\n## Hot\n* **green tea**\n  • 7 Up\n- [x] milk\n"),
        ("a.txt", "Sure!\n```text\ngreen tea\n7 Up\nmilk\n```\nAnything else?\n"),
        ("a.txt", "green tea; 7 Up; milk"),
        ("a.txt", "green tea、7 Up，milk。"),
        ("a.txt", '["green tea", "7 Up", "milk"]'),
        ("a.txt", "green tea,\n7 Up,\nmilk\n"),
        ("a.txt", "green tea\n7 Up\nmilk\n\nTotal: 3\n"),
        ("a.txt", "| Term | Count |\n|---|---|\n| green tea | 1 |\n| 7 Up | 2 |\n| milk | 3 |\n"),
        ("a.txt", "keyword,count\ngreen tea,5\n7 Up,4\nmilk,1\n"),
        ("a.csv", "green tea,7 Up,milk\n"),
        ("a.csv", "1,green tea\n2,7 Up\n3,milk\n"),
        ("a.csv", "Getränk;Menge\ngreen tea;5\n7 Up;4\nmilk;1\nTotal;10\n"),
        ("a.csv", "SKU,Category,Product\nA1,hot,green tea\nA2,cold,7 Up\nA3,cold,milk\n"),
        ("a.csv", "name_en,name_de\ngreen tea,Grüntee\n7 Up,7 Up\nmilk,Milch\n"),
    ],
    ids=lambda value: value[:20],
)
def test_lists_as_people_paste_them(name, text):
    assert parse_terms(text.encode(), name) == dict.fromkeys(["green tea", "7 Up", "milk"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "term,what it means\ntea,leaves in water\nmilk,what cows give\n"),
        ("a.csv", "No,Blurb,Item,Owner\n1,leaves in water,tea,Al\n2,what cows give,milk,Bo\n"),
        ("a.csv", "Product,About\ntea,leaves in water\nmilk,what cows give\n"),
        ("a.txt", "- **tea**: leaves in water\n- **milk**: what cows give\n"),
    ],
)
def test_definitions_under_any_name(name, text):
    assert parse_terms(text.encode(), name) == {"tea": "leaves in water", "milk": "what cows give"}


def test_counts_come_from_a_column_or_from_mentions():
    assert parse_terms(b'tag,uses\ntv,"1,200"\ntea,3\n', "a.csv").counts == {"tv": 1200, "tea": 3}
    assert parse_terms(b"tv\ntea\ntv\n", "a.txt").counts == {"tv": 2, "tea": 1}


def test_the_column_can_be_chosen():
    data = b"Category,Term\nhot,tea\nhot,mate\n"
    assert list(parse_terms(data, "a.csv", columns="name=Category")) == ["hot"]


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
