"""Edits made in an RDF/XML file's own text, where it states things in the usual, flat way."""

import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import urljoin
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from rdflib import BNode, Graph, Literal, URIRef
from rdflib.namespace import OWL, RDF
from rdflib.term import Node

from raytaxo.formats.rdf.edits import Edits
from raytaxo.formats.rdf.syntax import RELATIVE, append, parse

_XML = "http://www.w3.org/XML/1998/namespace"
_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_ADDRESS = re.compile(rb"""(?<=:resource=)(?:"[^"]*"|'[^']*')""")


@dataclass(slots=True)
class Element:
    """`start`, `inside` and `end` are byte offsets; `inside` is the end of the opening tag."""

    name: str
    attributes: dict[str, str]
    start: int
    inside: int
    end: int = 0
    text: str = ""
    children: list[Element] = field(default_factory=list)

    def node(self, attribute: str) -> URIRef | None:
        base, given = self.attributes[f"{_XML}base"], self.attributes.get(f"{RDF}{attribute}")
        if attribute == "about" and f"{RDF}ID" in self.attributes:
            given = "#" + self.attributes[f"{RDF}ID"]
        return None if given is None else URIRef(urljoin(base, given))

    def value(self) -> Node | None:
        if self.children:
            return None
        datatype = self.attributes.get(f"{RDF}datatype")
        language = None if datatype else self.attributes.get(f"{_XML}lang") or None
        return self.node("resource") or Literal(self.text, language, datatype, normalize=False)


def patched_xml(text: str, edits: Edits) -> str | None:
    """`text` with the edits, or None if the result would not say exactly what their graph does."""
    data, added, splices = text.encode(), dict(edits.added), []
    touched = {triple[0] for triple in edits.removed}
    for element in _top_elements(data):
        said = [(URIRef(child.name), child.value()) for child in element.children]
        subject = element.node("about") or _annotation(said, edits)
        if subject is None:
            continue
        if (subject, None, None) not in edits.graph and subject in touched:
            splices.append(_cut(data, element))
            continue
        for child, (predicate, value) in zip(element.children, said, strict=True):
            if value is None or (gone := (subject, predicate, value)) not in edits.removed:
                continue
            heir = next((t for t in added if t[:2] == gone[:2] and _suits(t[2], gone[2])), None)
            if heir:
                del added[heir]
            splices.append(_swap(data, child, heir[2]) if heir else _cut(data, child))
    for start, end, new in reversed(splices):
        data = data[:start] + new + data[end:]
    result = append(data.decode(), edits.graph_of(added), "rdfxml")
    return result if result and _gist(parse(result, "rdfxml")) == _gist(edits.graph) else None


def _annotation(said: list[tuple[URIRef, Node | None]], edits: Edits) -> Node | None:
    """The edited blank node that an owl:Axiom element is, known by the statement it annotates."""
    about = dict(said)
    for note, predicate, value in edits.removed if OWL.annotatedTarget in about else ():
        source = (note, OWL.annotatedSource, about.get(OWL.annotatedSource))
        is_target = predicate == OWL.annotatedTarget and value == about[OWL.annotatedTarget]
        if is_target and (source in edits.removed or source in edits.graph):
            return note
    return None


def _suits(new: Node, old: Node) -> bool:
    if isinstance(new, Literal) and isinstance(old, Literal):
        return (new.language, new.datatype) == (old.language, old.datatype)
    return isinstance(new, URIRef) and isinstance(old, URIRef)


def _swap(data: bytes, element: Element, value: Node) -> tuple[int, int, bytes]:
    if address := _ADDRESS.search(data, element.start, element.inside):
        return *address.span(), quoteattr(str(value)).encode()
    return element.inside, data.rindex(b"<", 0, element.end), escape(str(value)).encode()


def _cut(data: bytes, element: Element) -> tuple[int, int, bytes]:
    """An element goes with its line, if it has that to itself."""
    line = data.rfind(b"\n", 0, element.start) + 1
    tail = re.compile(rb"[ \t]*\r?\n").match(data, element.end)
    alone = tail and not data[line : element.start].strip()
    return (line, tail.end(), b"") if tail and alone else (element.start, element.end, b"")


def _gist(graph: Graph) -> Counter[tuple[Node | None, ...]]:
    return Counter(tuple(None if isinstance(n, BNode) else n for n in triple) for triple in graph)


def _top_elements(data: bytes) -> list[Element]:
    parser = expat.ParserCreate("utf-8", namespace_separator="")
    stack = [Element("", {f"{_XML}base": RELATIVE}, 0, 0)]

    def tag_end() -> int:
        tag = _TAG.match(data, parser.CurrentByteIndex)
        return tag.end() if tag else parser.CurrentByteIndex

    def start(name: str, attributes: dict[str, str]) -> None:
        inherited = {k: v for k, v in stack[-1].attributes.items() if k.startswith(_XML)}
        element = Element(name, inherited | attributes, parser.CurrentByteIndex, tag_end())
        stack[-1].children.append(element)
        stack.append(element)

    def end(name: str) -> None:
        element = stack.pop()
        element.end = element.inside if data.endswith(b"/>", 0, element.inside) else tag_end()

    def characters(text: str) -> None:
        stack[-1].text += "" if stack[-1].children else text

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = characters
    parser.Parse(data, True)
    return stack[0].children[0].children
