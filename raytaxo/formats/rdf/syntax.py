"""Text to statements and back. Nothing that a file refers to is ever fetched."""

import io
import json
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.parsers import expat

import rdflib
from rdflib import XSD, Graph, Literal, URIRef
from rdflib.plugins.serializers.jsonld import from_rdf
from rdflib.plugins.serializers.turtle import TurtleSerializer
from rdflib.term import Node

from raytaxo.errors import InputError, LimitError
from raytaxo.formats.text import line_ending, load_json

# For IRIs that a file leaves relative. rdflib would use the current folder.
RELATIVE = "https://example.org/raytaxo/file"

_PARSERS = {"turtle": "turtle", "ntriples": "nt", "rdfxml": "xml", "jsonld": "json-ld"}
_TITLES = {"turtle": "Turtle", "ntriples": "N-Triples", "rdfxml": "RDF/XML", "jsonld": "JSON-LD"}
_PARSING = threading.Lock()
_MAX_ENTITY = 1000
_OTHER_OWL = "Save it as RDF/XML or Turtle (in Protégé: File, Save as)."

# rdflib logs a traceback for each literal that does not fit its datatype. Such literals are kept.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def syntax_of(text: str, format: str) -> str:
    """Files named .owl and .rdf come in more than one syntax."""
    if format not in ("owl", "rdfxml"):
        return format
    if re.match(r"\s*(Prefix|Ontology)\s*[(:]", text):
        raise InputError(f"The file is in OWL's functional or Manchester syntax. {_OTHER_OWL}")
    return "rdfxml" if re.match(r"\s*<([?!]|[\w:.-]+(\s|>\s*<))", text) else "turtle"


def parse(text: str, syntax: str) -> Graph:
    if syntax == "rdfxml":
        text = re.sub(r"^\s*<\?xml[^>]*\?>", "", text)  # it is decoded already
        _check_xml(text)
    elif syntax == "jsonld":
        _check_contexts(load_json(text))
    graph = Graph(bind_namespaces="core")
    try:
        with _spellings_kept():
            graph.parse(data=text, format=_PARSERS[syntax], publicID=RELATIVE)
    except Exception as error:  # rdflib's parsers raise many kinds, down to IndexError
        cause = " ".join(str(error).replace(RELATIVE, "").split())[:200]
        raise InputError(f"The file is not valid {_TITLES[syntax]}: {cause}") from None
    if syntax == "jsonld":  # a named graph's statements count too
        for triple, _ in list(graph.store.triples((None, None, None), None)):
            graph.add(triple)
    return graph


@contextmanager
def _spellings_kept() -> Iterator[None]:
    """Only this setting stops rdflib's parsers from reading "007" as "7"."""
    with _PARSING:
        usual, rdflib.NORMALIZE_LITERALS = rdflib.NORMALIZE_LITERALS, False
        try:
            yield
        finally:
            rdflib.NORMALIZE_LITERALS = usual


class _ExactTurtle(TurtleSerializer):
    """rdflib's own writes "0.123456789012"^^xsd:double as 1.234568e-01."""

    def label(self, node: Node, position: int) -> str:
        if isinstance(node, Literal) and node.datatype not in (None, XSD.boolean):
            return f"{Literal(str(node)).n3()}^^{self.label(URIRef(str(node.datatype)), position)}"
        return super().label(node, position)


def serialize(graph: Graph, syntax: str) -> str:
    try:
        if syntax == "turtle":
            _ExactTurtle(graph).serialize(file := io.BytesIO())
            return file.getvalue().decode()
        if syntax == "jsonld":  # the compact form would respell numbers
            kinds = {value.datatype for value in graph.objects() if isinstance(value, Literal)}
            document = from_rdf(graph, auto_compact=kinds.isdisjoint((XSD.integer, XSD.double)))
            return json.dumps(document, ensure_ascii=False, indent=2, sort_keys=True) + "\n"
        text = graph.serialize(format=_PARSERS[syntax])
    except Exception as error:  # for an IRI that the syntax cannot hold, a bare Exception
        raise InputError(f"This cannot be written as {_TITLES[syntax]}: {error}") from None
    if syntax == "ntriples":
        return "".join(sorted(line + "\n" for line in text.split("\n") if line))
    return text


def append(text: str, additions: Graph, syntax: str) -> str | None:
    """RDF/XML or JSON-LD with more statements, and the rest as it was, if that can be."""
    if not additions:
        return text
    if syntax == "jsonld":
        return _append_nodes(text, json.loads(additions.serialize(format="json-ld")))
    new = serialize(additions, syntax)
    if RELATIVE.removesuffix("file") in re.sub(r"raytaxo/(concept/|scheme)", "", new):
        return None  # the old statements would be relative to the file, and the new ones not
    end = re.search(r"</(\w+:)?RDF>(\s|<!--(?:(?!-->).)*-->)*$", text, re.S)
    parts = re.search(r"<rdf:RDF([^>]*)>\n(.*)</rdf:RDF>", new, re.S)
    if not end or not parts:
        return None
    scope = " ".join(parts[1].split()) + ' xml:lang=""' * ("xml:lang" in text)
    nodes = parts[2].replace("<rdf:Description ", f"<rdf:Description {scope} ")
    return text[: end.start()] + nodes.replace("\n", line_ending(text)) + text[end.start() :]


def _append_nodes(text: str, nodes: list[Any]) -> str:
    document = json.loads(text)
    if isinstance(document, list):
        document += nodes
    elif isinstance(document.get("@graph"), list):
        document["@graph"] += nodes
    else:
        document = [document, *nodes]
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(document, ensure_ascii=False, indent=indent and indent[1]) + "\n"


def _check_contexts(document: Any) -> None:
    stack = [(document, False)]
    while stack:
        value, is_context = stack.pop()
        if isinstance(value, str) and is_context:
            raise InputError(
                f"The file refers to the context {value[:100]!r}, and raytaxo fetches nothing. "
                'Put that context itself in the file, as the value of "@context".'
            )
        if isinstance(value, list):
            stack += [(item, is_context) for item in value]
        elif isinstance(value, dict):
            stack += [(item, key in ("@context", "@import")) for key, item in value.items()]


def _check_xml(text: str) -> None:
    """Entities may abbreviate IRIs, as Protégé's do, but not name files or multiply."""
    sizes: dict[str, int] = {}

    def size(value: str) -> int:
        return len(value) + sum(sizes.get(name, 0) for name in re.findall(r"&([^;&\s]+);", value))

    def entity(name: str, parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None:
            raise InputError(f"The XML entity {name!r} is external, and raytaxo fetches nothing.")
        sizes[name] = size(value)
        later = set(re.findall(r"&([^#;&\s]+);", value)) - {
            *sizes,
            "amp",
            "lt",
            "gt",
            "quot",
            "apos",
        }
        if sizes[name] > _MAX_ENTITY or later:
            raise LimitError(
                f"The XML entity {name!r} is over {_MAX_ENTITY} characters, or uses a later one."
            )

    def root(name: str, attributes: dict[str, str]) -> None:
        parser.StartElementHandler = None
        if name == "http://www.w3.org/2002/07/owl#Ontology":
            raise InputError(f"The file is in OWL/XML. {_OTHER_OWL}")

    parser = expat.ParserCreate(namespace_separator="")
    parser.EntityDeclHandler = entity
    parser.StartElementHandler = root
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"The file is not valid XML: {error}.") from None
