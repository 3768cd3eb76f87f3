"""Bracketed trees, one a line: `(animal (dog poodle) guinea_$_pig)`."""

import re

from raytaxo.errors import InputError
from raytaxo.formats.marks import marked_names, unmarked
from raytaxo.formats.text import join_lines, split_lines
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Visit
from raytaxo.text.decoding import decode


def read(data: bytes, format: str) -> list[Taxonomy]:
    trees = []
    path: list[str] = []
    concepts: dict[str, Concept] = {}
    edges: list[Edge] = []
    opened, start = False, 1
    for number, line in enumerate(split_lines(decode(data)), 1):
        for token in re.findall(r"[()]|[^\s()]+", line):
            if not path and not opened:
                start = number
            if token == "(" and not opened:
                opened = True
            elif token == ")" and path and not opened:
                path.pop()
                if not path:
                    trees.append(Taxonomy(concepts.values(), edges))
                    concepts, edges = {}, []
            elif token not in "()" and (path or opened):
                name = token.replace("_$_", " ").replace("-LRB-", "(").replace("-RRB-", ")")
                term = (concept := unmarked(name)).id
                if term not in concepts:  # when a tree names a term twice, the first one counts
                    concepts[term] = concept
                    edges += [Edge(term, parent) for parent in path[-1:]]
                if opened:
                    path.append(term)
                opened = False
            else:
                raise InputError(
                    f"Line {number} has {token!r} out of place. A tree is (root (parent child))."
                )
    if path or opened:
        raise InputError(f"The tree that starts on line {start} lacks a closing bracket.")
    return trees


def write(tree: Taxonomy, format: str) -> bytes:
    trees: list[list[Visit]] = []
    for visit in tree.walk():
        if visit.again:
            raise InputError(
                f"{visit.concept.label!r} has several parents, which a bracketed tree cannot hold. "
                "Choose another format."
            )
        if not visit.depth:
            trees.append([])
        trees[-1].append(visit)
    return join_lines([_line(visits) for visits in trees])


def _line(visits: list[Visit]) -> str:
    names = marked_names([visit.concept for visit in visits])
    tokens = []
    for visit, next_depth in zip(visits, [*(v.depth for v in visits[1:]), 0], strict=True):
        token = re.sub(r"\s", "_$_", names[visit.concept.id])
        token = token.replace("(", "-LRB-").replace(")", "-RRB-")
        if next_depth > visit.depth:
            tokens.append(f"({token}")
        else:
            tokens.append(token + ")" * (visit.depth - next_depth))
    return " ".join(tokens) if len(tokens) > 1 else f"({tokens[0]})"
