"""A table is understood from its values, or refused with the row and the way out."""

import json
import re
from pathlib import Path

import pytest
from edits import id_of, links

from raytaxo.cli import main
from raytaxo.errors import InputError
from raytaxo.formats import (
    dump_taxonomy,
    parse_taxonomy,
    preview_table,
    read_taxonomy,
    read_terms,
    understood,
)
from raytaxo.taxonomy import Edge, Taxonomy, allowing_cycles

FILES = Path(__file__).parent / "files"
CASES = [json.loads(line) for line in (FILES / "cases.jsonl").read_text("utf-8").splitlines()]


def read(text, **options):
    return parse_taxonomy(text.encode(), "a.csv", **options)


def spelt(tree):
    return " ".join(f"{child}<{parent}" for child, parent in links(tree))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_files_as_users_have_them(case):
    path = FILES / case["file"]
    if case["command"] == "terms":
        assert read_terms(path) == case["terms"]
        return
    try:
        tree = read_taxonomy(path)
    except InputError as refusal:
        assert case.get("or_refusal") or case["message"] in str(refusal)
        # The way out that the message suggests works.
        tree = read_taxonomy(path, columns=re.search(r"--columns (\S+)\.$", str(refusal))[1])
        if "message" in case:
            assert id_of(tree, case["message"])
            return
    assert links(tree) == sorted(map(tuple, case["edges"]))
    labels = {concept.label for concept in tree.concepts.values()}
    assert labels == {label for edge in case["edges"] for label in edge}


@pytest.mark.parametrize(
    "text",
    [
        "Nr;Bezeichnung;Gehört zu\nK1;hot;\nK2;tea;K1\nK3;mate;K2\nK4;cocoa;K1\n",
        "k,thing,under,stock\n1,hot,,3\n2,tea,1,3\n3,mate,2,1\n4,cocoa,1,2\n",
        "Thing,Sits in\nhot,\ntea,hot\nmate,tea\ncocoa,hot\n",
        "K1,hot,\nK2,tea,K1\nK3,mate,K2\nK4,cocoa,K1\n",
        "slug,name,within\nh,hot,\nt,tea,h\nm,mate,t\nc,cocoa,h\n",
        "source,target\nhot,tea\ntea,mate\nhot,cocoa\n",
        "class,subclass\nhot,tea\ntea,mate\nhot,cocoa\n",
        "id,name,parent\n1,hot,NA\n2,tea,1\n3,mate,2\n4,cocoa,1\n",
        "id,name,parent\n1,hot,1\n2,tea,1\n3,mate,2\n4,cocoa,1\n",
        "name,parent\nhot,NA\ntea,hot\nmate,tea\ncocoa,hot\n",
        "child_id,child_name,parent_id,parent_name\n2,tea,1,hot\n3,mate,2,tea\n4,cocoa,1,hot\n",
        "parent,children\nhot,tea; cocoa\ntea,mate\n",
        "parent,children\nhot,tea\nhot,cocoa\ntea,mate\n",
        "term,narrower\nhot,\"['tea', 'cocoa']\"\ntea,['mate']\nmate,[]\ncocoa,[]\n",
        "term,BT,NT\nhot,,tea|cocoa\ntea,hot,mate\nmate,tea,\ncocoa,hot,\n",
        "Name,Depth\nhot,1\ntea,2\nmate,3\ncocoa,2\n",
        "Ebene,Begriff\n0,hot\n1,tea\n2,mate\n1,cocoa\n",
        "No.,Heading\n1.0,hot\n1.1,tea\n1.1.1,mate\n1.2,cocoa\n",
        "1,hot\n1-1,tea\n1-1-1,mate\n1-2,cocoa\n",
        "code,title\n01,hot\n01.1,tea\n01.11,mate\n01.2,cocoa\n",
        "CPV,EN\n03000000-1,hot\n03100000-2,tea\n03110000-5,mate\n03200000-3,cocoa\n",
        "Code,Title\n10000000,hot\n10100000,tea\n10101500,mate\n10110000,cocoa\n",
        "Account,Name\n1000,hot\n1100,tea\n1110,mate\n1200,cocoa\n",
        "id,name,path\n7,hot,7\n3,tea,7/3\n5,mate,7/3/5\n4,cocoa,7/4\n",
        "UI,Heading,Tree Numbers\nD9,hot,A01\nD7,tea,A01.10\nD8,mate,A01.10.5\nD3,cocoa,A01.20\n",
        "Where,Stock\n/hot/tea/mate,1\n/hot/tea,4\n/hot/cocoa,2\n",
        "Taxon\nhot > tea > mate\nhot > cocoa\n",
        "Dept,Aisle,Shelf\nhot,tea,\nhot,tea,mate\nhot,cocoa,\n",
        "Top,Middle,Bottom\nhot,,\n,tea,\n,,mate\n,cocoa,\n",
        "Name,Category,Subcategory\nmate,hot,tea\ncocoa,hot,\n",
        "Level 3,Level 2,Level 1\nmate,tea,hot\n,cocoa,hot\n",
        "Price,Product,Subcategory,Category\n1,mate,tea,hot\n2,,cocoa,hot\n",
        "Our menu\nMay\npath\nhot > tea > mate\nhot > cocoa\n",
        "SKU,L1,L2,L3\nA1,hot,tea,mate\nA2,hot,tea,mate\nA3,hot,cocoa,\n",
        "L0,L1,L2\nhot,tea,mate\nhot,cocoa,\n",
        "L1 ID,L1 Name,L2 ID,L2 Name,L3 ID,L3 Name\n1,hot,5,tea,9,mate\n1,hot,6,cocoa,,\n",
        "| Child | Parent |\n|---|---|\n| tea | hot |\n| mate | tea |\n| cocoa | hot |\n",
        "child,parent,n\ntea,hot,1\nmate,tea,2\ncocoa,hot,3\nTotal,,6\n\nSource: our menu\n",
        "Our menu\n\ntea,hot\nmate,tea\ncocoa,hot\n",
    ],
    ids=lambda text: text[:30],
)
def test_one_taxonomy_in_many_layouts(text):
    tree = read(text)
    assert (spelt(tree), len(tree)) == ("cocoa<hot mate<tea tea<hot", 4)
    assert dump_taxonomy(tree, "csv").decode() == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("term,parent 1,parent 2\nc,a,b\nd,a,\n", "c<a c<b d<a"),
        ('term,parent\nc,"a, b"\nd,a\ne,b\n', "c<a c<b d<a e<b"),
        ('term,parent\nc,"Nuts, salted"\n', "c<Nuts, salted"),
        ('term,parent\na,"a, b"\nb,"a, b"\n', "a<a, b b<a, b"),
        ("code,title\n31-33,goods\n311,food\n321,wood\n", "food<goods wood<goods"),
        ("id,name,narrower ids\n1,a,2 3\n2,b,\n3,c,\n", "b<a c<a"),
        ("code1,title1,code2,title2\n1,top,11,ab\n1,top,12,cd\n", "ab<top cd<top"),
        ("id,name,tree number\nD1,a,A1\nD2,b,B1\nD3,c,A1.5|B1.7\n", "c<a c<b"),
        ("Term,Category\ntea,drink\nmilk,drink\nrye,food\n", "milk<drink rye<food tea<drink"),
        ("name,parent id,id\nOil,,1\nTotal,1,2\n", "Total<Oil"),
        ("id,name,parent,level\n1,a,,2\n2,b,1,9\n3,c,1,5\n", "b<a c<a"),
        ("child,parent\nhot\xa0tea,drink\nchai,hot tea\n", "chai<hot tea hot tea<drink"),
    ],
)
def test_cells_that_are_easily_misread(text, expected):
    assert spelt(read(text)) == expected


def test_the_eleventh_item_of_a_numbered_list_is_not_inside_the_first():
    tree = read("no,name\n1,top\n" + "".join(f"1.{n},item {n}\n" for n in range(1, 14)))
    assert {edge.parent for edge in tree.edges} == {"1"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\n" + "".join(f"{n},t{'x' * n}\n" for n in range(1, 25)), "not clear which"),
        ("id,name\n1,a\n2,b\n5,c\n17,d\n23,e\n29,f\n58,g\n", "not clear which"),
        ("id,name,stock\n1,a,3\n2,b,3\n3,c,1\n", "not clear which"),
        ("id,name,x,y\nK1,a,,K2\nK2,b,K1,\nK3,c,K1,K2\n", "more than one way"),
        ("id,name,parent id,parent name\n1,a,,\n2,b,1,a\n3,c,1,b\n4,d,2,b\n", "Row 4: C puts 'c'"),
        ("name,parent,children\na,,b|c\nb,a,\nc,b,\n", "Row 2.*lists 'c'"),
        ("id,name,parent,path\n1,a,,a\n2,b,1,a > b\n3,c,1,a > b > c\n", "Row 4.*'a > b > c'"),
        ("child,parent\nhot tea,drink\nchai,hot-tea\n", "Row 3 names 'hot-tea'"),
        ("L1,L2\nFood,rye\nFOOD,oat\n", "Row 3 names 'FOOD'"),
        ("child,parent\nnuts, salted,snack\n", "Row 2 has more cells"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_unclear_is_refused_with_the_way_out(text, cause):
    with pytest.raises(InputError, match=f"{cause}.*--columns"):
        read(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("child,parent\na,\nb,\n", "gives no links"),
        ("name,parent,Twin\na,,\nb,a,c\nc,a,b\n", r"C \('Twin'\) looks like structure"),
        ("child,relation,parent\ndog,is_a,pet\ntail,part_of,dog\n", "several relations"),
        ("name,parent\ndrink,\ntea,drnik\n", "Row 3: the parent 'drnik' has no row"),
        ("name,parent\ntea,drink\nmilk,drinks\n", "Is that 'drinks'"),
        ("id,name,parent,Stock\n1,a,,1\n2,b,1,2\nTotal,,,3\n", "Row 4, 'Total', was left out"),
    ],
)
def test_nothing_doubtful_passes_in_silence(text, note):
    assert re.search(note, " ".join(read(text).reading.notes))


@pytest.mark.parametrize(
    "columns",
    ["header=1,name=B,parent=A", "parent=x,child=Y", "header=1,parent,name", "level=x,level=y"],
)
def test_columns_can_be_given_and_are_remembered(columns):
    tree = read("x,y\nhot,tea\ncold,milk\n", columns=columns)
    assert spelt(tree) == "milk<cold tea<hot"
    tree.edges.append(Edge("cocoa", "hot"))
    assert dump_taxonomy(tree, "csv") == b"x,y\nhot,tea\ncold,milk\nhot,cocoa\n"


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("nom=A", "no role 'nom'"),
        ("name=Q", "nor a letter up to B"),
        ("name=A,parent=A", "two roles"),
        ("parent=B", "where the terms are"),
        ("header=9,name=A", "header=9"),
    ],
)
def test_wrong_columns_are_explained(columns, cause):
    with pytest.raises(InputError, match=cause):
        read("x,y\nhot,tea\n", columns=columns)


def test_the_command_says_what_it_understood(capsys):
    main(["convert", str(FILES / "two.xlsx")])
    main(["convert", str(FILES / "two.xlsx"), "--sheet", "2025 Archive", "--columns", "name=B"])
    said = [line.partition("two.xlsx: ")[2] for line in capsys.readouterr().err.splitlines()]
    assert said == [
        "5 concepts, 4 links; names from B, parents from C of the sheet 'Current'",
        "3 concepts, 0 links; names from B of the sheet '2025 archive'",
        "The file gives no links: every concept is at the top.",
    ]


def test_a_refused_table_can_be_previewed_and_settled():
    data = b"id,name,x,y\nK1,a,,K2\nK2,b,K1,\nK3,c,K1,K2\n"
    preview = preview_table(data, "a.csv")
    assert "more than one way" in preview["problem"]
    assert (preview["header"], preview["columns"][2]["cells"]) == (1, ["", "K1", "K1"])
    columns = "header=1,id=A,name=B,parent=C,ignore=D"
    preview = preview_table(data, "a.csv", columns=columns)
    assert [column["role"] for column in preview["columns"]] == ["id", "name", "parent", "ignore"]
    assert preview["problem"] is None
    line = understood(parse_taxonomy(data, "a.csv", columns=columns))
    assert line == "3 concepts, 2 links; names from B, parents from C"
    assert preview_table(b"a > b\n", "a.txt") is None


@pytest.mark.parametrize("format", ["csv", "json", "turtle", "owl", "obo", "taxo"])
def test_a_file_with_a_cycle_can_be_opened_and_mended(format):
    data = b"child,parent\na,top\nb,a\nc,b\na,c\n"
    if format != "csv":
        with allowing_cycles():
            edges = [Edge("a", "top"), Edge("b", "a"), Edge("c", "b"), Edge("a", "c")]
            data = dump_taxonomy(Taxonomy(edges=edges), format)
    with pytest.raises(InputError, match="cycle"):
        parse_taxonomy(data, "", format)
    tree = parse_taxonomy(data, "", format, cycles=True)
    (aside,) = tree.metadata["cycles"]
    assert [tree.concepts[id].label for id in aside["cycle"]] == ["a", "b", "c"]
    assert (aside["child"], aside["parent"]) == (aside["cycle"][0], aside["cycle"][-1])
    mended = parse_taxonomy(dump_taxonomy(tree, format), "", format)
    assert spelt(tree) == spelt(mended) == "a<top b<a c<b"


def test_a_row_that_is_its_own_parent_is_a_cycle_to_an_audit():
    tree = read("name,parent\na,\nb,b\n", cycles=True)
    assert tree.metadata["cycles"] == [{"child": "b", "parent": "b", "cycle": ["b"]}]
