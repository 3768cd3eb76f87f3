"""Text to statements and back. Nothing that a file refers to is ever fetched."""

import json
import logging
import re
from typing import Any
from xml.parsers import expat

from rdflib import Graph

from raytaxo.errors import InputError, LimitError
from raytaxo.formats.text import load_json

# For IRIs that a file leaves relative. rdflib would use the current folder.
RELATIVE = "https://example.org/raytaxo/file"

_PARSERS = {"turtle": "turtle", "ntriples": "nt", "rdfxml": "xml", "jsonld": "json-ld"}
_TITLES = {"turtle": "Turtle", "ntriples": "N-Triples", "rdfxml": "RDF/XML", "jsonld": "JSON-LD"}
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
        graph.parse(data=text, format=_PARSERS[syntax], publicID=RELATIVE)
    except Exception as error:  # rdflib's parsers raise many kinds, down to IndexError
        cause = " ".join(str(error).replace(RELATIVE, "").split())[:200]
        raise InputError(f"The file is not valid {_TITLES[syntax]}: {cause}") from None
    if syntax == "jsonld":  # a named graph's statements count too
        for triple, _ in list(graph.store.triples((None, None, None), None)):
            graph.add(triple)
    return graph


def serialize(graph: Graph, syntax: str) -> str:
    options: dict[str, Any] = {"auto_compact": True} if syntax == "jsonld" else {}
    try:
        text = graph.serialize(format=_PARSERS[syntax], **options)
    except Exception as error:  # for an IRI that the syntax cannot hold, a bare Exception
        raise InputError(f"This cannot be written as {_TITLES[syntax]}: {error}") from None
    if syntax == "ntriples":
        return "".join(sorted(line + "\n" for line in text.split("\n") if line))
    return text


def append(text: str, additions: Graph, syntax: str) -> str | None:
    """`text` with more statements, and its order and comments as they were, if that can be."""
    if not additions:
        return text
    if syntax == "jsonld":
        return _append_nodes(text, json.loads(additions.serialize(format="json-ld")))
    new = serialize(additions, syntax)
    if RELATIVE.removesuffix("file") in re.sub(r"raytaxo/(concept/|scheme)", "", new):
        return None  # the old statements would be relative to the file, and the new ones not
    if syntax != "rdfxml":
        return f"{text.rstrip()}\n\n{new}"
    end = re.search(r"</(\w+:)?RDF>(\s|<!--(?:(?!-->).)*-->)*$", text, re.S)
    parts = re.search(r"<rdf:RDF([^>]*)>\n(.*)</rdf:RDF>", new, re.S)
    if not end or not parts or re.match(r"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf-8))""", text):
        return None
    scope = " ".join(parts[1].split()) + ' xml:lang=""' * ("xml:lang" in text)
    nodes = parts[2].replace("<rdf:Description ", f"<rdf:Description {scope} ")
    return text[: end.start()] + nodes + text[end.start() :]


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
