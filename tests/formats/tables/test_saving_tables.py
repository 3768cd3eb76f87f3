"""After any edits a table reads back as the taxonomy, and its diff is the edit."""

import difflib
import json
import os
import re
import select
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
from edits import SHAPE, WORDS, add, contents, edit_at_random, id_of, links, move, saved

from raytaxo.errors import InputError
from raytaxo.formats import FORMATS, dump_taxonomy, parse_taxonomy, read_taxonomy
from raytaxo.taxonomy import Concept, Edge, Taxonomy

FILES = Path(__file__).parent / "files"
LAYOUTS = {
    "edges": "child,parent\ntea,hot\nmate,tea\ncocoa,hot\nmilk,cold\n",
    "bare": "tea,hot\nmate,tea\ncocoa,hot\nmilk,hot\n",
    "ids": "id,name,parent_id\n1,hot,0\n2,tea,1\n3,mate,2\n4,cocoa,1\n5,cold,0\n",
    "own parent": "id,name,parent\n1,hot,1\n2,tea,1\n3,mate,2\n4,cocoa,1\n",
    "tiers": "id,parent id,Tier 1,Tier 2\n1,,hot,\n2,1,hot,tea\n3,1,hot,cocoa\n4,,cold,\n",
    "by name": "id,name,parent\n1,hot,\n2,tea,hot\n3,mate,tea\n4,cocoa,hot\n5,cold,\n",
    "unnamed": "Nr,Was,Unter\nK1,hot,\nK2,tea,K1\nK3,mate,K2\nK4,cocoa,K1\nK5,cold,\nK6,ice,K5\n",
    "everything": "id,name,parent id,parent name,level,path,children\n1,hot,,,1,hot,2;4\n"
    "2,tea,1,hot,2,hot > tea,3\n3,mate,2,tea,3,hot > tea > mate,\n4,cocoa,1,hot,2,hot > cocoa,\n",
    "children": 'id,name,children\nx:1,hot,"x:2, x:4"\nx:2,tea,x:3\nx:3,mate,\nx:4,cocoa,\n',
    "open children": "name,children\nhot,tea; cocoa\ntea,mate\ncold,milk\n",
    "depth": "level,name,stock\n0,hot,1\n1,tea,2\n2,mate,3\n1,cocoa,4\n0,cold,5\n1,milk,6\n",
    "dotted": "code,title\n01,hot\n01.1,tea\n01.1.1,mate\n01.2,cocoa\n02,cold\n02.1,milk\n",
    "prefixes": "code,title\n71,hot\n711,tea\n7111,mate\n719,cocoa\n72,cold\n721,milk\n",
    "padded": "code,title\n1000,hot\n1100,tea\n1110,mate\n1200,cocoa\n2000,cold\n2100,milk\n",
    "with depth": "level,id,label\n0,F,hot\n1,F.1,tea\n2,F.1.1,mate\n1,F.2,cocoa\n1,F.3,milk\n",
    "tree numbers": "id,name,tree number\nD1,hot,A01\nD2,tea,A01.100\nD3,mate,A01.100.100\n"
    "D4,cocoa,A01.200\nD5,cold,A02\n",
    "paths": "path\nhot > tea > mate\nhot > cocoa\ncold > milk\n",
    "paths with ids": "id,path\n1,hot\n2,hot/tea\n3,hot/tea/mate\n4,hot/cocoa\n5,cold\n",
    "levels": "Category,Subcategory,Product,Price\nhot,tea,mate,1\nhot,cocoa,,2\ncold,milk,,3\n",
    "stairs": "L1,L2,L3,Stock\nhot,,,1\n,tea,,2\n,,mate,3\n,cocoa,,4\ncold,,,5\n",
    "leaning": "L1,L2,L3\nhot,tea,mate\n,,chai\n,cocoa,\ncold,milk,\n",
    "titled": "Segment,Segment Title,Family,Family Title\n10,hot,1010,tea\n10,hot,1020,cocoa\n"
    "20,cold,2010,milk\n",
    "total": "id,name,parent,n\n1,hot,,1\n2,tea,1,1\n3,mate,2,1\n4,cocoa,1,1\n\nTotal,,,4\n",
}


def diff(old, new):
    lines = difflib.ndiff(old.splitlines(keepends=True), new.splitlines(keepends=True))
    return [line for line in lines if line[0] in "+-"]


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_edits_read_back_and_none_change_nothing(layout, format):
    data = dump_taxonomy(parse_taxonomy(LAYOUTS[layout].encode(), "a.csv"), format)
    assert dump_taxonomy(parse_taxonomy(data, "", format), format) == data
    for seed in range(20 if format == "csv" else 4):
        tree = parse_taxonomy(data, "", format)
        edit_at_random(tree, Random(seed), (*SHAPE, *WORDS))
        edited = saved(tree, format)
        assert contents(parse_taxonomy(edited, "", format)) == contents(tree), seed


@pytest.mark.parametrize(
    ("layout", "changes"),
    [
        ("ids", ["- 3,mate,2\n", "+ 3,mate,1\n", "+ 6,chai,2\n"]),
        ("depth", ["- 2,mate,3\n", "+ 2,chai,\n", "+ 1,mate,3\n"]),
        ("dotted", ["- 01.1.1,mate\n", "+ 01.3,mate\n", "+ 01.1.2,chai\n"]),
        ("levels", ["- hot,tea,mate,1\n", "+ hot,mate,,1\n", "+ hot,tea,chai,\n"]),
        ("total", ["- 3,mate,2,1\n", "+ 3,mate,1,1\n", "+ 5,chai,2,\n"]),
    ],
)
def test_the_diff_is_the_edit(layout, changes):
    tree = parse_taxonomy(LAYOUTS[layout].encode(), "a.csv")
    add(tree, "chai", "tea")
    move(tree, "mate", "hot")
    assert diff(LAYOUTS[layout], saved(tree, "csv").decode()) == changes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252", "gbk"])
def test_quotation_marks_line_ends_and_encoding_stay(encoding):
    word = "绿茶饮料" if encoding == "gbk" else "thé"
    mark = "\ufeff" * (encoding == "utf-16-be")
    text = f'{mark}"id";"name";"parent"\r\n1;"hot";\r\n2; "{word} ";1\r\n\r\n3;"mate";2'
    tree = parse_taxonomy(text.encode(encoding), "a.csv")
    move(tree, word, None)
    add(tree, "chai", word)
    expected = text.replace(' ";1', ' ";') + '\r\n4;"chai";2'
    assert saved(tree, "csv") == expected.encode(encoding)


def test_a_term_that_the_encoding_lacks_turns_the_file_to_utf_8():
    tree = parse_taxonomy("child,parent\ncafé,drink\n".encode("cp1252"), "a.csv")
    add(tree, "茶", "drink")
    assert saved(tree, "csv") == "child,parent\ncafé,drink\n茶,drink\n".encode("utf-8-sig")


@pytest.mark.parametrize("headings", ["parent,child,Note", "L1,L2,Note"])
def test_a_moved_term_keeps_all_its_rows_and_their_notes(headings):
    text = f"{headings}\nhot,tea,green\nhot,tea,black\nhot,cocoa,\ncold,milk,\n"
    tree = parse_taxonomy(text.encode(), "a.csv")
    move(tree, "tea", "cold")
    assert saved(tree, "csv").decode() == text.replace("hot,tea", "cold,tea")


def test_a_flat_table_gains_a_column_for_its_first_link():
    tree = parse_taxonomy(b"name,n\nhot,1\ntea,2\n", "a.csv", columns="name=A")
    move(tree, "tea", "hot")
    assert saved(tree, "csv") == b"name,n,parent\nhot,1,\ntea,2,hot\n"


def test_where_ids_nest_a_new_one_does_too():
    tree = parse_taxonomy(b"id,name,parent\naa,hot,\naa-1,tea,aa\naa-1-1,mate,aa-1\n", "a.csv")
    add(tree, "chai", "tea")
    assert saved(tree, "csv").endswith(b"aa-1-2,chai,aa-1\n")


def test_a_parent_with_a_namesake_is_given_by_its_id():
    tree = read_taxonomy(FILES / "dup.csv")
    tree.edges = [edge for edge in tree.edges if edge.child != "6"] + [Edge("6", "5")]
    data = saved(tree, "csv")
    assert diff((FILES / "dup.csv").read_text(), data.decode())[1:] == ["+ 6,Boots,5\n"]
    assert parse_taxonomy(data, "a.csv").parents() == tree.parents()


def test_siblings_with_one_name_are_never_merged(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(before := (FILES / "dup2.csv").read_bytes())
    tree = read_taxonomy(path)
    edge = next(edge for edge in tree.edges if edge.child == "Women > Clothing > Shoes")
    edge.parent = "Men > Clothing"
    with pytest.raises(InputError, match="'Shoes' under 'Clothing' would be merged"):
        tree.write(path)
    assert path.read_bytes() == before
    tree.write(tmp_path / "a.tsv")  # another file is free to have ids
    assert read_taxonomy(tmp_path / "a.tsv").parents() == tree.parents()


def test_a_file_of_any_format_is_kept_if_the_new_one_would_differ(tmp_path, monkeypatch):
    path = tmp_path / "a.outline"
    path.write_text("hot\n  tea\n")
    tree = read_taxonomy(path)
    monkeypatch.setattr(FORMATS["outline"].code, "write", lambda *_: b"hot\ntea\n")
    with pytest.raises(InputError, match=r"left as it is.*'tea' under 'hot' would be lost"):
        tree.write(path)
    assert path.read_text() == "hot\n  tea\n"


def test_another_program_s_json_keeps_its_shape(tmp_path):
    path = tmp_path / "a.json"
    path.write_text('{"name": "hot", "children": [{"name": "tea"}]}')
    tree = read_taxonomy(path)
    add(tree, "cocoa", "hot")
    tree.write(path)
    assert [child["name"] for child in json.loads(path.read_text())["children"]] == ["tea", "cocoa"]


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_new_table_marks_what_is_proposed_merged_and_reviewed(format):
    screens = Concept("Screens", "Screens", metadata={"proposed": True})
    tv = Concept("TV", "TV", synonyms=["telly", "a|b"])
    tree = Taxonomy([screens, tv], [Edge("TV", "Screens", metadata={"reviewed": "accepted"})])
    back = parse_taxonomy(dump_taxonomy(tree, format), "", format)
    assert (back.concepts, back.edges) == (tree.concepts, tree.edges)


def from_page(tree):
    page = dump_taxonomy(tree, "html").decode()
    data = re.search(r'id="page-data">(.*?)</script>', page)[1]
    return page, Taxonomy.from_dict(json.loads(data)["taxonomy"])


@pytest.mark.parametrize("name", ["pname.xlsx", "levels.xlsx", "catalogue.xlsx"])
def test_columns_survive_a_page_and_its_json(name):
    tree = read_taxonomy(FILES / name)
    _, shared = from_page(tree)
    for each in tree, shared:
        add(each, "Cider", "Drinks")
    back = parse_taxonomy(saved(shared, "xlsx"), name)
    assert links(back) == links(tree)
    assert dump_taxonomy(back, "csv") == dump_taxonomy(tree, "csv")


def test_a_page_has_no_hidden_column():
    tree = read_taxonomy(FILES / "hiddencol.xlsx")
    page, shared = from_page(tree)
    assert "9.99" not in page
    assert "Supplier cost" not in page
    assert id_of(shared, "Tea") == "5"
    assert b"9.99" in dump_taxonomy(tree, "csv")


@pytest.mark.slow
def test_a_slow_reader_of_a_pipe_that_does_not_wait_gets_everything(tmp_path):
    text = "child,parent\n" + "".join(f"term {n} {'x' * 80},top\n" for n in range(3000))
    (tmp_path / "a.csv").write_text(text)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    command = [sys.executable, "-u", "-m", "raytaxo", "convert", tmp_path / "a.csv", "--to", "csv"]
    with subprocess.Popen(command, stdout=writing) as process, os.fdopen(reading) as pipe:
        os.close(writing)
        select.select([reading], [], [])
        time.sleep(0.2)  # the pipe fills
        assert pipe.read() == text
    assert process.returncode == 0
