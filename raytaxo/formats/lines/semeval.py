"""SemEval's .taxo files: a number, a term and its hypernym on each line, between tabs."""

from itertools import count

from raytaxo.errors import InputError
from raytaxo.formats.marks import marked_names, unmarked
from raytaxo.formats.text import join_lines, one_line, split_lines
from raytaxo.taxonomy import Concept, Edge, Taxonomy
from raytaxo.text.decoding import decode


def read(data: bytes, format: str) -> list[Taxonomy]:
    concepts: dict[str, Concept] = {}
    edges = []
    for number, line in enumerate(split_lines(decode(data)), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if not any(cells):
            continue
        if len(cells) == 2:
            cells.insert(0, "")
        if len(cells) < 3 or not cells[1] or any(cells[3:]):
            raise InputError(f"Line {number} is not a number, a term and its hypernym, with tabs.")
        row, ends = cells[0], [unmarked(cells[2]), unmarked(cells[1])]
        concepts.update((end.id, end) for end in ends if end.id and end.id not in concepts)
        parent, child = (end.id for end in ends)
        if parent and parent != child:
            edges.append(Edge(child, parent, metadata={"relation_id": row} if row else {}))
    return [Taxonomy(concepts.values(), edges)]


def write(tree: Taxonomy, format: str) -> bytes:
    names = marked_names(list(tree.concepts.values()))
    rows = [
        (str(edge.metadata.get("relation_id", "")), names[edge.child], names[edge.parent])
        for edge in tree.edges
    ]
    parents = {edge.parent for edge in tree.edges}
    rows += [("", names[root], "") for root in tree.roots if root not in parents]
    taken = {row[0] for row in rows}
    free = (number for number in map(str, count()) if number not in taken)
    return join_lines(["\t".join(map(one_line, (n or next(free), *ends))) for n, *ends in rows])
