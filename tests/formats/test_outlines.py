"""Nested JSON and YAML, records, OPML, paths and drawings, as people and programs write them."""

import io
import json
from random import Random

import pytest
import yaml
from edits import SHAPE, WORDS, add, contents, edit_at_random, links, move, saved

from raytaxo.errors import InputError, LimitError
from raytaxo.formats import FORMATS, dump_taxonomy, parse_taxonomy
from raytaxo.formats.terminal import draw
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy

TOOLS = [("drill", "tool"), ("hacksaw", "saw"), ("saw", "tool")]
# Each of these says: tool > saw > hacksaw, and tool > drill.
NESTED = {
    "d3.json": '{"name": "tool", "children": [{"name": "saw", "children": [{"name": "hacksaw", '
    '"size": 3}]}, {"name": "drill"}]}',
    "api.json": '{"version": 2, "data": [{"id": 1, "title": "tool", "parentId": null, "items": ['
    '{"id": 2, "title": "saw", "parentId": 1, "items": [{"id": 3, "title": "hacksaw", '
    '"parentId": 2, "items": []}]}, {"id": 4, "title": "drill", "parentId": 1, "items": []}]}]}',
    "levels.json": '[{"name": "tool", "tags": ["diy"], "families": [{"name": "saw", '
    '"models": ["hacksaw"]}, {"name": "drill"}]}]',
    "languages.json": '{"label": {"de": "Werkzeug", "en": "tool"}, "narrower": [{"label": '
    '{"en": "saw"}, "narrower": ["hacksaw"]}, "drill"]}',
    "unnamed.json": '{"kind": "tool", "children": [{"kind": "saw", "children": '
    '[{"kind": "hacksaw"}]}, {"kind": "drill"}]}',
    "images.json": '{"LabelName": "tool", "Subcategory": [{"LabelName": "saw", "Subcategory": '
    '[{"LabelName": "hacksaw"}]}, {"LabelName": "drill"}]}',
    "map.json": '{"tool": {"saw": {"hacksaw": {}}, "drill": {}}}',
    "counts.json": '{"tool": {"saw": {"hacksaw": 12}, "drill": 7}}',
    "tree.yaml": "tool:\n  saw:\n    - hacksaw\n  drill:\n",
    "lists.yml": "# Tools\n- tool:\n  - saw:  # sharp\n    - hacksaw\n  - drill\n",
    "glosses.yaml": "taxonomy:\n  tool:\n    saw:\n      hacksaw: Cuts metal.\n    drill: Bores.\n",
    "keyed.yaml": "tool:\n  description: Any aid.\n  children:\n    saw:\n"
    "      children: [hacksaw]\n    drill:\n      aliases: [borer]\n",
    "records.yaml": "- name: tool\n  subcategories:\n    - name: saw\n      active: true\n"
    "      subcategories:\n        - name: hacksaw\n    - name: drill\n",
    "outline.opml": '<?xml version="1.0"?>\n<opml version="2.0"><head><title>Mine</title></head>'
    '<body>\n<outline text="tool"><outline text="saw" _note="Cuts." color="red">'
    '<outline text="hacksaw"/></outline><outline text="drill"/></outline>\n</body></opml>\n',
}
FLAT = {
    "records.json": '[{"id": 1, "name": "tool"}, {"id": 2, "name": "saw", "parent": 1}, '
    '{"id": 3, "name": "hacksaw", "parent": 2, "x": {"y": 1}}, '
    '{"id": 4, "name": "drill", "parent": 1}]',
    "wrapped.json": '{"title": "Mine", "rows": [{"child": "saw", "parent": "tool"}, '
    '{"child": "hacksaw", "parent": "saw"}, {"child": "drill", "parent": "tool"}]}',
    "keyed.json": '{"t": {"name": "tool"}, "s": {"name": "saw", "parent": "t"}, '
    '"h": {"name": "hacksaw", "parent": "s"}, "d": {"name": "drill", "parent": "t"}}',
    "parents.yaml": "saw: tool\nhacksaw: saw\ndrill: tool\n",
    "children.json": '{"tool": ["saw", "drill"], "saw": ["hacksaw"]}',
    "paths.json": '["tool > saw > hacksaw", "tool > drill"]',
}
LINES = {
    "colons.txt": "# Format: {GID} : {path}\n\ngid://a/k     : tool\ngid://a/k-1   : tool > saw\n"
    "gid://a/k-1-1 : tool > saw > hacksaw\ngid://a/k-2   : tool > drill\n",
    "numbers.txt": "1 tool\n2 tool > saw\n3 tool > saw > hacksaw\n4 tool > drill\n",
    "leading.txt": "/tool\n/tool/saw\n/tool/saw/hacksaw\n/tool/drill\n",
    "folders.txt": "tool/\ntool/saw/\ntool/saw/hacksaw/\ntool/drill/\n",
    "spaced.txt": "tool / saw / hacksaw\ntool / drill\n",
    "slashes with ids.txt": "1\ttool\n2\ttool/saw\n3\ttool/saw/hacksaw\n4\ttool/drill\n",
    "arrows.txt": "tool -> saw -> hacksaw\ntool -> drill\n",
    "anki.txt": "tool::saw::hacksaw\ntool::drill\n",
    "no-break.txt": "tool\xa0>\xa0saw > hacksaw\ntool >\xa0drill",
    "outline.txt": "tool\n  saw\n    hacksaw\n  drill\n",
    "uneven.txt": "tool \r\n  - saw\n    * hacksaw\r  + drill\n\n",
    "list.md": "- tool\n  - saw\n    - hacksaw\n  - drill\n",
    "ours.txt": "tool\n├── saw\n│   └── hacksaw\n└── drill\n",
    "bertopic.txt": ".\n└─tool\n     ├─saw\n     │    └─■──hacksaw ── Topic: 0\n"
    "     └─■──drill ── Topic: 2\n",
    "tree.txt": "tool\n|-- saw\n|   `-- hacksaw\n`-- drill\n\n2 directories, 2 files\n",
    "windows.txt": "tool\r\n+---saw\r\n|   \\---hacksaw\r\n\\---drill\r\n",
    "networkx.txt": "╙── tool\n    ├─╼ saw\n    │   └─╼ hacksaw\n    └─╼ drill\n",
    "typed.txt": "tool\n|_ saw\n|  |_ hacksaw\n|_ drill\n",
    "dashes.txt": "tool\n- saw\n-- hacksaw\n- drill\n",
    "wordpress.txt": "tool\n— saw\n— — hacksaw\n— drill\n",
    "commas.txt": "7,tool > saw > hacksaw\n9,tool > drill >\n",
    "bullets.txt": "- tool > saw > hacksaw\n- tool > drill\n",
    "npm.txt": "tool\n├─┬ saw\n│ └── hacksaw\n│\n└── drill\n",
}
FILES = NESTED | FLAT | LINES


def read(name, text=None):
    return parse_taxonomy((FILES[name] if text is None else text).encode(), name)


def format_of(name):
    extension = name[name.rindex(".") :]
    return [format for format, entry in FORMATS.items() if extension in entry.extensions][-1]


@pytest.mark.parametrize("name", FILES)
def test_each_shape_is_read_and_saved_unchanged(name):
    assert (links(read(name)), len(read(name))) == (TOOLS, 4)
    assert saved(read(name), format_of(name)).decode() == FILES[name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["d3.json", "tree.yaml", "leading.txt", "ours.txt"])
def test_a_file_keeps_its_encoding(name, encoding):
    data = FILES[name].encode(encoding)
    assert saved(parse_taxonomy(data, name), format_of(name)) == data


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("api.json", "names from 'title', children from 'items'"),
        ("records.json", "parents from 'parent'"),
        ("slashes with ids.txt", "paths joined by /, with ids"),
    ],
)
def test_what_was_understood_is_said(name, how):
    assert how in read(name).reading.how


@pytest.mark.parametrize("name", FILES)
def test_any_edits_are_what_is_read_back(name):
    actions = SHAPE if name in FLAT else (*SHAPE, *WORDS, *["define"] * (name in NESTED))
    for seed in range(25):
        tree = edit_at_random(read(name), Random(seed), actions)
        text = saved(tree, format_of(name)).decode()
        assert contents(read(name, text)) == contents(tree), (seed, text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.jsonl", '{"id": 1, "name": "a"}\n{"id": 2, "name": "b", "parent": 1}', [("b", "a")]),
        ("a.md", "```\na\n└── b\n```\n", [("b", "a")]),
        ("a.txt", "a\\b\na\\c\n", [("b", "a"), ("c", "a")]),
        ("a.txt", "net\n  TCP/IP\n  TCP/UDP\n", [("TCP/IP", "net"), ("TCP/UDP", "net")]),
        ("a.txt", "2020 cars > a\n2021 cars > b\n", [("a", "2020 cars"), ("b", "2021 cars")]),
        ("a.yaml", "code:\n- no\n- 007\n- 1.10\n", [(c, "code") for c in ("007", "1.10", "no")]),
        ("a.txt", "a\xa0b > c\na b > d\n", [("c", "a b"), ("d", "a b")]),
        ("a.txt", "a/b\nc/d\ne/f\n", [("b", "a"), ("d", "c"), ("f", "e")]),
        ("a.yaml", "a:\n- kind: b\n- kind: c\n", [("b", "a"), ("c", "a")]),
        (
            "a.yaml",
            "name: a\nitems:\n- {id: 1, name: b}\n- {id: 2, name: c, parent_id: 1}\nid: 0",
            [("b", "a"), ("c", "b")],
        ),
        ("a.yaml", "tree: [oak]\n", [("oak", "tree")]),
        ("a.yaml", "a:\n  men: []\n  children: []\n", [("children", "a"), ("men", "a")]),
    ],
)
def test_lookalikes(name, text, expected):
    assert links(read(name, text)) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "a:\n  - b\n c: [\n", "Line 3 is not valid YAML"),
        ("a.yaml", "a: [b]\na: [c]\n", "Line 2 .*duplicate key"),
        ("a.json", '{"a": ["b"], "a": ["c"]}', "'a' twice"),
        ("a.json", '{"name": "a", "x": ["b"], "y": ["c"]}', 'Either "x" or "y"'),
        ("a.json", '{"name": "a", "children": [{"children": []}]}', "under 'a' has no name"),
        ("a.json", '{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 2}]}', '"child"'),
        ("a.json", '["a", ["b"]]', "directly inside"),
        ("a.yaml", "saw: tool\nball: toy\n", "above or below"),
        ("a.json", '{"name": null, "children": ["b"]}', "has no name"),
        ("a.opml", "<html/>", "not OPML"),
        ("a.txt", "a\n├── b\n│   more of b\n└── c\n", "Line 3"),
    ],
)
def test_the_message_names_the_cause(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


def test_aliases_may_not_multiply():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))
    with pytest.raises(LimitError):
        read("a.yaml", f"a0: &a0 [x]\n{levels}")


def test_yaml_keeps_its_comments_and_quotes_what_is_not_plain_text():
    tree = read("lists.yml")
    add(tree, "no", "saw")
    assert saved(tree, "yaml").decode() == FILES["lists.yml"].replace(
        "hacksaw\n", 'hacksaw\n    - "no"\n'
    )


def test_a_moved_record_keeps_its_fields_and_a_new_one_follows_the_file():
    tree = read("api.json")
    move(tree, "hacksaw", "drill")
    add(tree, "jigsaw", "saw")
    document = json.loads(saved(tree, "nested"))
    saw, drill = document["data"][0]["items"]
    assert document["version"] == 2
    assert [(item["id"], item["parentId"]) for item in saw["items"]] == [(5, 2)]
    assert drill["items"] == [{"id": 3, "title": "hacksaw", "parentId": 4, "items": []}]


def test_flat_records_stay_flat():
    tree = read("records.json")
    move(tree, "hacksaw", "drill")
    add(tree, "jigsaw", "saw")
    records = json.loads(saved(tree, "nested"))
    assert {"id": 3, "name": "hacksaw", "parent": 4, "x": {"y": 1}} in records
    assert {"id": 5, "name": "jigsaw", "parent": 2} in records


@pytest.fixture
def organized():
    screens = Concept("Screens", "Screens", metadata={"proposed": True, "top_confidence": 0.4})
    television = Concept("television", "television", synonyms=["TV", "<telly> {set}"])
    said = {"sentence": "Monitors such as\nscreens.", "document": "a.pdf, page 2"}
    edges = [
        Edge("monitor", "Screens", 0.3, [], [Alternative("television", 0.2)]),
        Edge("television", "Screens", 0.9),
    ]
    edges[0].metadata["contradicts"] = [said, {"sentence": "Another."}]
    return Taxonomy([screens, television], edges)


def drawn(tree):
    draw(tree, file := io.StringIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "format", ["nested", "yaml", "opml", "paths", "outline", "markdown", "taxo", "ptb"]
)
def test_proposed_concepts_and_synonyms_survive(organized, format):
    assert contents(parse_taxonomy(dump_taxonomy(organized, format), "", format)) == contents(
        organized
    )


def test_new_yaml_is_plain_to_other_programs(organized):
    [root] = yaml.safe_load(dump_taxonomy(organized, "yaml"))
    assert root["proposed"] is True
    assert root["children"][1] == {"name": "television", "synonyms": ["TV", "<telly> {set}"]}


def test_diagrams_show_what_is_proposed(organized):
    mermaid = dump_taxonomy(organized, "mermaid").decode()
    assert '"Screens<br>proposed"' in mermaid
    assert "television<br>also TV" in mermaid
    assert b'<data key="proposed">True</data>' in dump_taxonomy(organized, "graphml")


def test_the_drawing_shows_marks_doubtful_tops_and_contradictions(organized):
    organized.concepts["television"].synonyms.pop()
    assert drawn(organized).splitlines() == [
        "Screens {proposed}          40% ?",
        "├── monitor                 30% ?  or under television (20%)",
        '│   ! but the text says: "Monitors such as screens." (a.pdf, page 2)',
        "└── television {also: TV}   90%",
    ]


def test_our_own_drawing_is_read_back(organized):
    chain = [Edge(f"n{n + 1}", f"n{n}") for n in range(40)] + [Edge("x", "n35")]
    edges = [*organized.edges, Edge("n0", "monitor"), Edge("n0", "television", 1.0), *chain]
    tree = Taxonomy(organized.concepts.values(), edges)
    back = read("a.txt", drawn(tree))
    assert contents(back) == contents(tree)
    assert {(e.child, e.confidence) for e in back.edges} == {(e.child, e.confidence) for e in edges}
