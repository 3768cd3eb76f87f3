"""GraphML, for Gephi, yEd and Cytoscape. Edges go from parent to child."""

import io

import networkx as nx

from raytaxo.formats.tables.rendering import wording_cells
from raytaxo.formats.text import xml_safe
from raytaxo.taxonomy import Taxonomy


def write(tree: Taxonomy, format: str) -> bytes:
    graph = nx.DiGraph()
    for concept in tree.concepts.values():
        values = wording_cells(concept)
        attributes = {xml_safe(name): xml_safe(value) for name, value in values.items() if value}
        proposed = {"proposed": True} if concept.metadata.get("proposed") else {}
        graph.add_node(xml_safe(concept.id), **attributes | proposed)
    for edge in tree.edges:
        sure = {} if edge.confidence is None else {"confidence": float(edge.confidence)}
        graph.add_edge(xml_safe(edge.parent), xml_safe(edge.child), **sure)
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return file.getvalue()
