"""A file that cannot be used is refused with its cause, and nothing is fetched or half written."""

import json
import socket
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raytaxo.errors import InputError, LimitError
from raytaxo.formats import FORMATS, check_writable, dump_taxonomy, parse_taxonomy, read_taxonomy
from raytaxo.taxonomy import Edge, Taxonomy

RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "child,parent\na,b\nb,c\nc,a\n", "cycle: 'a' > 'c' > 'b' > 'a'"),
        ("a.csv", b"child,parent\n\0\1\2\xff", "Save it as UTF-8"),
        ("a.csv", 'child,parent\n"tea,drink\nx,y\n', "Row 2 is not valid CSV"),
        ("a.csv", "drink,tea\ndrink,coffee\ndrink,beer\n", "the first looks like the parent"),
        ("a.csv", "foo,bar\ntea,drink\ncoffee,drink\n", "does not say which column"),
        ("a.csv", "tea,drink,1\ncoffee,drink,0\n", "Add a header row"),
        ("a.csv", "id,name,parent\n1,a,\n2,b,1\n3,c,7\n", "Row 4: the parent '7' is no row's id"),
        ("a.csv", "id,name,parent\n1,a,\n1,b,\n", "Row 3 gives the id '1' to 'b'"),
        ("a.csv", "child,parent\n", "no terms"),
        ("a.txt", "a\n    b\n  c\n", "Line 3 is indented unlike"),
        ("a.txt", "Menu\n1 - a\n2 - a > b\n3 - a > c\n", "Line 1 has no id"),
        ("a.txt", "a > > b\n", "Line 1"),
        ("a.ptb", "(a b)\n(a (b c)\n", "line 2 lacks a closing bracket"),
        ("a.taxo", "0 tea drink\n", "Line 1"),
        ("a.obo", "[Term]\nid: A:1\n\n[Term]\nname: b\n", "line 4 has no id"),
        ("a.xlsx", "child,parent\n", "not an .xlsx workbook"),
        ("a.json", '{"format_version": 2, "edges": []}', "Upgrade raytaxo"),
        ("a.json", '{"edges": [{"child": "a"}]}', "edges.0.parent"),
        ("a.json", '{"edges": [{"child": " ", "parent": "a"}]}', "empty"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.ttl", "<a> <b> .", "not valid Turtle"),
        ("a.ttl", "<a> <b> <c> .", "no SKOS concepts"),
        ("a.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
        ("a.owl", "Prefix(:=<http://example.org/>)", "functional"),
        ("a.docx", "x", "cannot read .docx files"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_the_message_names_the_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        parse_taxonomy(data.encode() if isinstance(data, str) else data, name)


def test_nothing_that_a_file_refers_to_is_fetched():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        contexts = [url, [{}, url], {"@import": url}, {"a": {"@id": "urn:a", "@context": url}}]
        files = [("a.jsonld", json.dumps({"@context": c, "a": {"b": 1}})) for c in contexts]
        files.append(("a.rdf", f'<!DOCTYPE r [<!ENTITY e SYSTEM "{url}">]><r>&e;</r>'))
        for name, text in files:
            with pytest.raises(InputError, match="fetches nothing"):
                parse_taxonomy(text.encode(), name)
        importing = f"""<!DOCTYPE rdf:RDF SYSTEM "{url}">
            <rdf:RDF {RDF} xmlns="http://www.w3.org/2002/07/owl#">
            <Ontology rdf:about="urn:o"><imports rdf:resource="{url}"/></Ontology>
            <Class rdf:about="urn:a"/></rdf:RDF>"""
        assert list(parse_taxonomy(importing.encode(), "a.owl").concepts) == ["urn:a"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_entities_may_not_multiply():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(5))
    with pytest.raises(LimitError):
        parse_taxonomy(f'<!DOCTYPE r [<!ENTITY e0 "x">{entities}]><r>&e5;</r>'.encode(), "a.rdf")


@pytest.mark.parametrize("format", [name for name, entry in FORMATS.items() if entry.readable])
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(format, data):
    whole = dump_taxonomy(Taxonomy(edges=[Edge("b", "a", 0.5), Edge("c d", "b")]), format)
    start = len(whole) * data.draw(st.integers(0, 1000)) // 1000
    noise = data.draw(st.text('\n\t ,"()<>{}[]\\#-:ab', max_size=3)).encode()
    with suppress(InputError):
        tree = parse_taxonomy(whole[:start] + noise + whole[start + 3 :], "", format)
        assert len(parse_taxonomy(dump_taxonomy(tree, format), "", format)) == len(tree)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    target = tmp_path / "tree.ptb"
    target.write_text("(a b)\n")
    with pytest.raises(InputError, match="'c' has several parents"):
        Taxonomy(edges=[Edge("c", "a"), Edge("c", "b")]).write(target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["(a b)\n"]


def test_a_cycle_made_after_reading_is_not_written(tmp_path):
    tree = Taxonomy(edges=[Edge("b", "a")])
    tree.edges.append(Edge("a", "b"))
    with pytest.raises(InputError, match="cycle"):
        tree.write(tmp_path / "tree.json")


def test_paths_are_checked_before_any_work(tmp_path):
    for name, cause in ("a.docx", "cannot write .docx"), ("missing/a.csv", "does not exist"):
        with pytest.raises(InputError, match=cause):
            check_writable(tmp_path / name)
    with pytest.raises(InputError, match=r"a\.csv: No such file"):
        read_taxonomy(tmp_path / "a.csv")
