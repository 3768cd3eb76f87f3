"""Turtle, N-Triples, RDF/XML and JSON-LD files."""

import logging
import re

from rdflib import Graph
from rdflib.namespace import SKOS

from raytaxo.errors import InputError
from raytaxo.formats import original
from raytaxo.formats.encodings import like_original, remember_file
from raytaxo.formats.rdf.edits import Edits
from raytaxo.formats.rdf.patching import TurtlePatch
from raytaxo.formats.rdf.reader import read_graph
from raytaxo.formats.rdf.syntax import append, parse, serialize, syntax_of
from raytaxo.formats.rdf.turtle import TurtleText
from raytaxo.formats.rdf.vocabulary import CLASSES, CONCEPT_SCHEME, CONCEPTS, vocabulary_of
from raytaxo.formats.rdf.writer import GraphEditor
from raytaxo.formats.rdf.xml_patching import patched_xml
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.decoding import decode

log = logging.getLogger(__name__)


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    syntax = syntax_of(text, format)
    graph = parse(text, syntax)
    vocabulary = vocabulary_of(graph)
    contents = read_graph(graph, vocabulary)
    if not contents.tree.concepts:
        raise InputError("The file has no SKOS concepts, and no OWL or RDFS classes.")
    labels = f", with labels in {contents.language}" if contents.language else ""
    contents.tree.reading.how = ("SKOS concepts" if vocabulary.is_skos else "classes") + labels
    return [remember_file(contents.tree, syntax, data, text)]


def write(tree: Taxonomy, format: str) -> bytes:
    """A taxonomy that was read from RDF keeps its vocabulary, and only the syntax changes."""
    syntax = "rdfxml" if format == "owl" else format
    source = original.recall(tree, ("turtle", "ntriples", "rdfxml", "jsonld"))
    in_place = source.content if source and source.format == syntax else None
    turtle = TurtleText(in_place) if in_place and syntax in ("turtle", "ntriples") else None
    if source:
        graph = turtle.graph if turtle else parse(source.content, source.format)
        vocabulary = vocabulary_of(graph)
    else:
        graph = Graph(bind_namespaces="core")
        graph.bind("concept", CONCEPTS)
        vocabulary = CLASSES if format == "owl" else CONCEPT_SCHEME
    graph.bind("skos", SKOS, override=False)
    edits = Edits(graph)
    GraphEditor(edits, vocabulary, tree).apply()
    text = None
    if turtle:
        text = TurtlePatch(turtle, edits, abbreviated=syntax == "turtle").apply()
    elif in_place and not edits.removed:
        text = append(in_place, edits.graph_of(edits.added), syntax)
    elif in_place and syntax == "rdfxml":
        text = patched_xml(in_place, edits)
    if text is not None:
        return like_original(tree, text)
    if in_place:
        log.warning(
            "These edits needed the file written afresh: its statements stay, not its layout."
        )
    return _with_notices(serialize(graph, syntax), in_place or "").encode()


def _with_notices(text: str, old: str) -> str:
    """The comments that open an XML file, such as its licence, outlive its layout."""
    opening = re.match(r"\s*(?:<\?xml[^>]*>)?((?:\s*<!--.*?-->)+)", old, re.S)
    return text.replace("?>", f"?>{opening[1]}", 1) if opening else text
