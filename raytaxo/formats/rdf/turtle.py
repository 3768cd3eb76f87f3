"""Turtle's statements with their places in the text, which rdflib does not keep.

The text has passed rdflib's parser already, so this one checks little.
"""

import re
from dataclasses import dataclass, field

from rdflib import BNode, Graph, Literal, URIRef
from rdflib.compat import decodeUnicodeEscape
from rdflib.namespace import RDF, XSD
from rdflib.plugins.parsers.notation3 import join
from rdflib.term import Node

from raytaxo.errors import InputError
from raytaxo.formats.rdf.reader import Triple
from raytaxo.formats.rdf.syntax import RELATIVE

_NAME_PART = r"""(?:[^\s<>"'\\,;.()\[\]#^]|\\.)"""
_TOKEN = re.compile(
    r"(?P<comment>#[^\r\n]*)|(?P<iri><[^>]*>)"
    r'''|(?P<string>(?P<quote>"""|\'\'\'|"|')(?:\\.|[^\\])*?(?P=quote)(?!["'])'''
    r"(?:@(?P<language>[A-Za-z0-9-]+))?)"
    r"|(?P<number>[+-]?(?:\d*\.\d+|\d+(?:\.(?=[eE][+-]?\d))?)(?:[eE][+-]?\d+)?)"
    rf"|(?P<name>{_NAME_PART}(?:\.*{_NAME_PART})*)|\^\^|\S",
    re.S,
)


@dataclass(slots=True)
class Term:
    """`inner` has the properties between square brackets, and `items` a list's members."""

    node: Node
    start: int
    end: int
    inner: list[Property] = field(default_factory=list)
    items: list[tuple[Triple, Term]] | None = None


@dataclass(slots=True)
class Property:
    predicate: Term
    values: list[tuple[Triple, Term]]

    @property
    def start(self) -> int:
        return self.predicate.start

    @property
    def end(self) -> int:
        return self.values[-1][1].end


@dataclass(slots=True)
class Statement:
    """From a subject to its full stop, with the prefixes that are in force there."""

    subject: Term
    properties: list[Property]
    end: int
    prefixes: dict[str, str]


class TurtleText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.graph = Graph(bind_namespaces="core")
        self.statements: list[Statement] = []
        self.prefixes: dict[str, str] = {}
        self.base = RELATIVE
        tokens = list(_TOKEN.finditer(text))
        self.comments = [token.span() for token in tokens if token["comment"]]
        self._tokens = [token for token in reversed(tokens) if not token["comment"]]
        try:
            while self._tokens:
                self._statement()
        except IndexError, KeyError, ValueError:
            line = text.count("\n", 0, self._tokens[-1].start() if self._tokens else None) + 1
            raise InputError(
                f"Line {line} is not standard Turtle, so it cannot be edited."
            ) from None

    def _accept(self, *texts: str) -> re.Match[str] | None:
        return self._tokens.pop() if self._tokens and self._tokens[-1][0] in texts else None

    def _expect(self, text: str) -> int:
        if not (token := self._accept(text)):
            raise ValueError(text)
        return token.end()

    def _statement(self) -> None:
        keyword = self._tokens[-1][0].lower().removeprefix("@")
        if keyword in ("prefix", "base"):
            self._tokens.pop()
            name = self._tokens.pop()[0][:-1] if keyword == "prefix" else None
            iri = str(self._term().node)
            if name is None:
                self.base = iri
            else:
                self.prefixes = {**self.prefixes, name: iri}
            self._accept(".")
            return
        subject = self._term()
        properties = self._properties(subject.node)
        self.statements.append(Statement(subject, properties, self._expect("."), self.prefixes))

    def _properties(self, subject: Node) -> list[Property]:
        properties = []
        while self._tokens[-1][0] not in (".", "]"):
            if self._accept(";"):
                continue
            predicate, values = self._term(), [self._term()]
            while self._accept(","):
                values.append(self._term())
            properties.append(
                Property(predicate, [self._state(subject, predicate.node, v) for v in values])
            )
        return properties

    def _state(self, subject: Node, predicate: Node, value: Term) -> tuple[Triple, Term]:
        self.graph.add(triple := (subject, predicate, value.node))
        return triple, value

    def _term(self) -> Term:
        token = self._tokens.pop()
        text, (start, end) = token[0], token.span()
        if text == "[":
            inner = self._properties(blank := BNode())
            return Term(blank, start, self._expect("]"), inner)
        if text == "(":
            return self._list(start)
        if token["string"]:
            size, stop = len(token["quote"]), text.rindex(token["quote"][0]) + 1
            datatype = self._term() if self._accept("^^") else None
            content = decodeUnicodeEscape(text[size : stop - size])
            kind = str(datatype.node) if datatype else None
            literal = Literal(content, token["language"], kind, normalize=False)
            return Term(literal, start, datatype.end if datatype else end)
        return Term(self._node(token), start, end)

    def _list(self, start: int) -> Term:
        members = []
        while self._tokens[-1][0] != ")":
            members.append(self._term())
        cells: list[Node] = [*(BNode() for _ in members), RDF.nil]
        items = []
        for cell, member, rest in zip(cells, members, cells[1:], strict=False):
            items.append(self._state(cell, RDF.first, member))
            self.graph.add((cell, RDF.rest, rest))
        return Term(cells[0], start, self._expect(")"), items=items)

    def _node(self, token: re.Match[str]) -> Node:
        text = token[0]
        if token["iri"]:
            iri = decodeUnicodeEscape(text[1:-1])
            return URIRef(iri if re.match(r"[A-Za-z][\w+.-]*:", iri) else join(self.base, iri))
        if token["number"]:
            kind = (
                XSD.double if "e" in text.lower() else XSD.decimal if "." in text else XSD.integer
            )
            return Literal(text, datatype=kind, normalize=False)
        if text in ("a", "true", "false"):
            return RDF.type if text == "a" else Literal(text == "true")
        prefix, local = text.split(":", 1)
        if prefix == "_":
            return BNode(local)
        return URIRef(self.prefixes[prefix] + local.replace("\\", ""))
