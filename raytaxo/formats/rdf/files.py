"""Turtle, N-Triples, RDF/XML and JSON-LD files."""

from rdflib import Graph
from rdflib.namespace import SKOS

from raytaxo.errors import InputError
from raytaxo.formats import original
from raytaxo.formats.rdf.edits import Edits
from raytaxo.formats.rdf.patching import TurtlePatch
from raytaxo.formats.rdf.reader import read_graph
from raytaxo.formats.rdf.syntax import append, parse, serialize, syntax_of
from raytaxo.formats.rdf.turtle import TurtleText
from raytaxo.formats.rdf.vocabulary import CLASSES, CONCEPT_SCHEME, CONCEPTS, vocabulary_of
from raytaxo.formats.rdf.writer import GraphEditor
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.decoding import decode


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    syntax = syntax_of(text, format)
    graph = parse(text, syntax)
    tree = read_graph(graph, vocabulary_of(graph)).tree
    if not tree.concepts:
        raise InputError("The file has no SKOS concepts, and no OWL or RDFS classes.")
    return [original.remember(tree, syntax, text)]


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
    if turtle:
        return TurtlePatch(turtle, edits, abbreviated=syntax == "turtle").apply().encode()
    text = append(in_place, edits.added_graph(), syntax) if in_place and not edits.removed else None
    return (text or serialize(graph, syntax)).encode()
