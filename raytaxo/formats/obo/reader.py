"""From stanzas to a taxonomy."""

from raytaxo.errors import InputError
from raytaxo.formats.encodings import remember_file
from raytaxo.formats.obo.syntax import (
    PROPOSED,
    TRANSLATED,
    Stanza,
    parent_in,
    plain,
    qualifier,
    quoted,
    split_stanzas,
)
from raytaxo.formats.text import parse_confidence
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording
from raytaxo.text.decoding import decode


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    return [remember_file(read_stanzas(split_stanzas(text)), format, data, text)]


def read_stanzas(stanzas: list[Stanza]) -> Taxonomy:
    number = 1
    for stanza in stanzas:
        if stanza.is_term and not stanza.obo_id:
            raise InputError(f"The [Term] on line {number} has no id.")
        number += len(stanza.lines)
    terms = [(stanza.id, stanza) for stanza in stanzas if stanza.is_term]
    ids = {stanza.obo_id: id for id, stanza in terms}
    concepts: dict[str, Concept] = {}
    edges = []
    for id, stanza in terms:
        _describe(concepts.setdefault(id, Concept(id, id)), stanza)  # stanzas may share an id
        for line in stanza.lines:
            if (named := parent_in(line)) and (parent := ids.get(named, named)) != id:
                edges.append(Edge(id, parent, parse_confidence(qualifier(line, "confidence"))))
    return Taxonomy(concepts.values(), edges)


def _describe(concept: Concept, stanza: Stanza) -> None:
    def wording(value: str) -> Concept | Wording:
        language = qualifier(value, "language")
        if language is None or language == concept.language:
            return concept
        return concept.translations.setdefault(language, Wording())

    for value in stanza.values("name"):
        concept.label = plain(value) or concept.id
        concept.language = qualifier(value, "language")
    concept.definition = next(map(quoted, stanza.values("def")), concept.definition)
    for value in stanza.values("synonym"):
        wording(value).synonyms.append(quoted(value))
    for value in stanza.values("property_value"):
        if member := TRANSLATED.get(value.partition(" ")[0]):
            setattr(wording(value), member, quoted(value))
    if "true" in map(plain, stanza.values("is_obsolete")):
        concept.metadata["obsolete"] = True
    if PROPOSED in map(str.strip, stanza.lines):
        concept.metadata["proposed"] = True
