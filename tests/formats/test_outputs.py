"""What other tools, and people at a terminal, get."""

import csv
import io
import logging
import subprocess
import sys

import networkx as nx
import pytest
import skosify
from rdflib import Graph
from rdflib.compare import isomorphic

from raytaxo.cli import main
from raytaxo.formats import dump_taxonomy
from raytaxo.formats.terminal import draw
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy, Wording


def drawn(tree):
    draw(tree, file := io.StringIO())
    return file.getvalue().splitlines()


def test_skosify_finds_nothing_to_change(tmp_path, caplog):
    tea = Concept("tea", "tea", "A drink.", ["tea", "cha"], {}, "en", {"zh": Wording("茶")})
    edges = [Edge("tea", "drink"), Edge("tea", "crop"), Edge("green tea", "tea")]
    Taxonomy([tea, Concept("alone", "alone")], edges, {"language": "en"}).write(tmp_path / "a.ttl")
    with caplog.at_level(logging.INFO):
        checked = skosify.skosify(str(tmp_path / "a.ttl"))
    assert isomorphic(checked, Graph().parse(tmp_path / "a.ttl"))
    assert [record.message for record in caplog.records if record.levelno > logging.INFO] == []


def test_a_spreadsheet_gets_no_formula():
    tree = Taxonomy(edges=[Edge("=1+1", "@home"), Edge("-ism", "+1")])
    rows = list(csv.reader(io.StringIO(dump_taxonomy(tree, "csv").decode())))
    assert rows == [["child", "parent"], ["'=1+1", "'@home"], ["'-ism", "'+1"]]


def test_mermaid_gets_no_markup():
    tree = Taxonomy(edges=[Edge('"]<b>`', "end", 0.25)])
    assert dump_taxonomy(tree, "mermaid").decode().splitlines() == [
        "flowchart LR",
        '    n0["end"]',
        '    n1["#34;#93;#60;b#62;#96;"]',
        '    n0 -.->|"25%"| n1',
    ]


def test_graphml():
    tree = Taxonomy([Concept("1", "<茶>\x01", "hot")], [Edge("1", "drink", 0.5)])
    graph = nx.read_graphml(io.BytesIO(dump_taxonomy(tree, "graphml")))
    assert graph.nodes["1"] == {"label": "<茶> ", "definition": "hot"}
    assert list(graph.edges(data=True)) == [("drink", "1", {"confidence": 0.5})]


def test_drawing_aligns_chinese_and_shows_terms_as_text():
    edges = [
        Edge("乌龙茶", "drink", 0.9),
        Edge("[b]\x1b", "drink", 0.3, alternatives=[Alternative("乌龙茶", 0.2)]),
        Edge("x", "乌龙茶", 1.0),
        Edge("x", "drink"),
    ]
    assert drawn(Taxonomy(edges=edges)) == [
        "drink",
        "├── 乌龙茶          90%",
        "│   └── x          100%",
        "├── [b]\\x1b         30% ?  or under 乌龙茶 (20%)",
        "└── x (see above)",
    ]


def test_depth_and_shared_branches_cost_one_line_an_edge():
    edges = [Edge(f"{c}{n + 1}", f"{p}{n}") for n in range(1500) for c in "ab" for p in "ab"]
    lines = drawn(Taxonomy(edges=edges))
    assert len(lines) == len(edges) + 2
    assert max(map(len, lines)) < 200


def test_convert_writes_prints_and_draws(tmp_path, capsys):
    source, target = str(tmp_path / "a.txt"), str(tmp_path / "a.ttl")
    (tmp_path / "a.txt").write_text("drink > green tea\n")
    main(["convert", source, target, "--base", "https://example.org/menu/"])
    main(["convert", target])
    main(["convert", target, "--to", "csv"])
    assert capsys.readouterr().out.splitlines() == [
        "drink",
        "└── green tea",
        "id,label,parent",
        "https://example.org/menu/drink,drink,",
        "https://example.org/menu/green-tea,green tea,https://example.org/menu/drink",
    ]
    with pytest.raises(SystemExit, match=r"cannot write \.docx"):
        main(["convert", source, "a.docx"])


def test_heavy_libraries_wait_until_their_format_is_used():
    code = "import sys, raytaxo.formats; print({'rdflib', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
