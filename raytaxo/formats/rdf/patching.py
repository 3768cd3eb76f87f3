"""Edits made in a Turtle file's own text, so that a diff shows them and nothing else."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from rdflib import BNode, Literal
from rdflib.namespace import RDF
from rdflib.term import Node

from raytaxo.formats.rdf.edits import Edits
from raytaxo.formats.rdf.reader import Triple
from raytaxo.formats.rdf.syntax import RELATIVE
from raytaxo.formats.rdf.turtle import Property, Statement, Term, TurtleText
from raytaxo.formats.rdf.vocabulary import CONCEPTS, SCHEME
from raytaxo.formats.text import line_ending

_LOCAL_NAME = re.compile(r"(?:[A-Za-z0-9_]|%\w\w)(?:[A-Za-z0-9_.-]|%\w\w)*(?<!\.)")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


class TurtlePatch:
    """N-Triples is Turtle that is not `abbreviated`: a whole statement on each line."""

    def __init__(self, source: TurtleText, edits: Edits, *, abbreviated: bool) -> None:
        self.source, self.text, self.abbreviated = source, source.text, abbreviated
        self.removed = edits.removed
        self.pending: dict[Node, dict[Node, list[Node]]] = {}
        for subject, predicate, value in edits.added:
            self.pending.setdefault(subject, {}).setdefault(predicate, []).append(value)
        self.newcomers = self.pending.keys() - {each.subject.node for each in source.statements}
        self.splices: list[tuple[int, int, str]] = []
        self.prefixes = source.prefixes
        self.newline = line_ending(self.text)
        statements = source.statements[:2000]
        lists = [each.properties for each in statements]
        values = [[term for _, term in each.values] for properties in lists for each in properties]
        self.between_properties = self._usual(
            ((a.end, b.start) for each in lists for a, b in pairwise(each)), ";", " ;\n    "
        )
        self.between_values = self._usual(
            ((a.end, b.start) for each in values for a, b in pairwise(each)), ",", ", "
        )
        self.stop = self._usual(
            ((s.properties[-1].end, s.end) for s in statements if s.properties), r"\.", " ."
        )
        self.between_statements = self._usual(
            ((a.end, b.subject.start) for a, b in pairwise(statements)), r"\n", "\n"
        )

    def apply(self) -> str:
        # Values change in place first, since a subject may have several statements.
        for statement in self.source.statements:
            self.prefixes = statement.prefixes
            self._swap_values(statement.subject.inner + statement.properties)
        for statement in self.source.statements:
            self.prefixes = statement.prefixes
            self._edit(statement)
        pieces, done = [], 0
        for start, end, text in sorted(self.splices, key=lambda splice: splice[:2]):
            pieces += [self.text[done:start], text]
            done = max(done, end)
        text = "".join(pieces) + self.text[done:]
        self.prefixes = self.source.prefixes
        if new := [line for subject in self.pending for line in self._statements(subject)]:
            return self.between_statements.join([text.rstrip(), *new]) + self.newline
        return text

    def _usual(self, spans: Iterable[tuple[int, int]], sign: str, default: str) -> str:
        """The file's commonest spacing around a sign."""
        gaps = Counter(self.text[start:end] for start, end in spans)
        plain = (gap for gap, _ in gaps.most_common() if re.fullmatch(rf"\s*{sign}\s*", gap))
        return next(plain, default.replace("\n", self.newline))

    def _swap_values(self, properties: list[Property]) -> None:
        for each in properties:
            self._swap_among(each.values)

    def _swap_among(self, values: list[tuple[Triple, Term]]) -> None:
        for n, (triple, term) in enumerate(values):
            waiting = self.pending.get(triple[0], {}).get(triple[1], [])
            if triple in self.removed and (heirs := [v for v in waiting if _suits(v, term)]):
                waiting.remove(heirs[0])
                values[n] = (triple[0], triple[1], heirs[0]), term
                if term.items is None:  # a list only loses its first member
                    self.splices.append((term.start, term.end, self._spelt(heirs[0])))
            self._swap_values(term.inner)
            self._swap_among(term.items or [])
            if term.items is not None:  # brackets leave the links between members unsaid
                for (cell, _, _), _ in term.items:
                    self.pending.get(cell, {}).pop(RDF.rest, None)

    def _edit(self, statement: Statement) -> None:
        subject = statement.subject
        if not any(map(self._stays, subject.inner + statement.properties)):
            self._cut_lines(subject.start, statement.end)
            return
        self._edit_properties(subject.node, subject.inner)
        self._edit_properties(subject.node, statement.properties)

    def _stays(self, each: Property) -> bool:
        return any(triple not in self.removed for triple, _ in each.values)

    def _edit_properties(self, subject: Node, properties: list[Property]) -> None:
        kept = self._thin(properties, list(map(self._stays, properties)))
        new = self._take(subject) if kept and self.abbreviated else {}
        for each in kept:
            last = self._edit_values(each.values)[-1]
            more = (self.between_values + self._spelt(v) for v in new.pop(each.predicate.node, []))
            self._insert(last.end, "".join(more))
        if kept:
            more = (self.between_properties + text for text in self._properties(new))
            self._insert(kept[-1].end, "".join(more))

    def _take(self, subject: Node) -> dict[Node, list[Node]]:
        """What joins a statement. Links to new concepts wait, so extending only appends."""
        pending, taken = self.pending.get(subject, {}), {}
        for predicate, values in pending.items():
            taken[predicate] = [value for value in values if value not in self.newcomers]
            pending[predicate] = [value for value in values if value in self.newcomers]
        return taken

    def _edit_values(self, values: list[tuple[Triple, Term]]) -> list[Term]:
        staying = [triple not in self.removed for triple, _ in values]
        kept = self._thin([term for _, term in values], staying)
        for term in kept:
            self._edit_properties(term.node, term.inner)
            self._edit_values(term.items or [])
        return kept

    def _thin[Part: (Term, Property)](
        self, parts: Sequence[Part], staying: list[bool]
    ) -> list[Part]:
        """Cut the parts that go, each with one separator, and return the others."""
        kept = [part for part, stays in zip(parts, staying, strict=True) if stays]
        for n, part in enumerate(parts):
            if staying[n]:
                continue
            if kept and part.start < kept[-1].start:
                self._cut(part.start, parts[n + 1].start)
            else:
                self._cut(parts[n - 1].end if n else part.start, part.end)
        return kept

    def _insert(self, place: int, text: str) -> None:
        self.splices += [(place, place, text)] if text else []

    def _cut(self, start: int, end: int) -> None:
        """Comments are not ours to delete."""
        comments = self.source.comments
        inside = comments[bisect_left(comments, (start, 0)) : bisect_left(comments, (end, 0))]
        indent = self.between_properties.rpartition("\n")[2].strip(";")
        lead = "" if self.text[start - 1 : start].isspace() else " "
        kept = "".join(f"{lead}{self.text[a:b]}{self.newline}{indent}" for a, b in inside)
        self.splices.append((start, end, kept))

    def _cut_lines(self, start: int, end: int) -> None:
        line = self.text.rfind("\n", 0, start) + 1
        alone = not self.text[line:start].strip()
        after_gap = alone and self.text.endswith(("\n\n", "\n\r\n"), 0, line)
        tail = rf"[ \t]*(?:\r?\n){{0,{alone + after_gap}}}"
        match = re.compile(tail).match(self.text, end)
        self._cut(line if alone else start, match.end() if match else end)

    def _statements(self, subject: Node) -> list[str]:
        properties = self.pending[subject]
        if self.abbreviated:
            said = [self.between_properties.join(self._properties(properties))]
        else:
            said = [
                t for p, vs in properties.items() for v in vs for t in self._properties({p: [v]})
            ]
        return [f"{self._spelt(subject)} {text}{self.stop}" for text in said if text]

    def _properties(self, properties: dict[Node, list[Node]]) -> list[str]:
        return [
            ("a" if predicate == RDF.type and self.abbreviated else self._spelt(predicate))
            + f" {self.between_values.join(map(self._spelt, values))}"
            for predicate, values in properties.items()
            if values
        ]

    def _spelt(self, node: Node) -> str:
        if isinstance(node, Literal):
            kind = f"^^{self._spelt(node.datatype)}" if node.datatype else ""
            return (
                f'"{str(node).translate(_ESCAPES)}"{f"@{node.language}" if node.language else kind}'
            )
        if isinstance(node, BNode):
            return node.n3()
        iri = str(node)
        for prefix, space in sorted(self.prefixes.items(), key=lambda item: -len(item[1])):
            if iri.startswith(space) and _LOCAL_NAME.fullmatch(iri, len(space)):
                return f"{prefix}:{iri[len(space) :]}"
        if self.source.base == RELATIVE and not iri.startswith((CONCEPTS, SCHEME)):
            # What the file leaves relative stays so.
            iri = re.sub(rf"^{RELATIVE}(?=#|$)|^{RELATIVE.removesuffix('file')}", "", iri)
        return f"<{iri}>"


def _suits(value: Node, term: Term) -> bool:
    """Whether `value` can stand where `term` does: text in its language, a list in its brackets."""
    if term.items is not None:
        return value == RDF.nil or any(value == triple[0] for triple, _ in term.items)
    language = getattr(term.node, "language", None)
    return not term.inner and getattr(value, "language", None) == language
