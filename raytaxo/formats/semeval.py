"""SemEval's .taxo files: a number, a term and its hypernym on each line, between tabs."""

from itertools import count

from raytaxo.errors import InputError
from raytaxo.formats.nesting import distinct_labels
from raytaxo.formats.text import decode, join_lines, one_line, split_lines
from raytaxo.taxonomy import Concept, Edge, Taxonomy


def read(data: bytes, format: str) -> list[Taxonomy]:
    terms, edges = [], []
    for number, line in enumerate(split_lines(decode(data)), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if not any(cells):
            continue
        if len(cells) == 2:
            cells.insert(0, "")
        if len(cells) < 3 or not cells[1] or any(cells[3:]):
            raise InputError(f"Line {number} is not a number, a term and its hypernym, with tabs.")
        row, child, parent = cells[:3]
        terms += [parent, child] if parent else [child]
        if parent and parent != child:
            edges.append(Edge(child, parent, metadata={"relation_id": row} if row else {}))
    return [Taxonomy((Concept(term, term) for term in dict.fromkeys(terms)), edges)]


def write(tree: Taxonomy, format: str) -> bytes:
    names = distinct_labels(list(tree.concepts.values()))
    rows = [
        (str(edge.metadata.get("relation_id", "")), names[edge.child], names[edge.parent])
        for edge in tree.edges
    ]
    parents = {edge.parent for edge in tree.edges}
    rows += [("", names[root], "") for root in tree.roots if root not in parents]
    taken = {row[0] for row in rows}
    free = (number for number in map(str, count()) if number not in taken)
    return join_lines(["\t".join(map(one_line, (n or next(free), *ends))) for n, *ends in rows])
