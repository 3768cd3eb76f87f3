"""Brings an OBO file, perhaps only a header, into line with a taxonomy."""

import re
from itertools import count

from raytaxo.formats import original
from raytaxo.formats.identifiers import lacks_id
from raytaxo.formats.obo import syntax
from raytaxo.formats.obo.reader import read_stanzas
from raytaxo.formats.obo.syntax import PREFIX, TRANSLATED, Stanza, escape, quote
from raytaxo.formats.text import join_lines, line_ending
from raytaxo.taxonomy import Concept, Taxonomy

_VALID_ID = re.compile(r'[A-Za-z][\w.-]*:[^\s!{}"\\]+')


def write(tree: Taxonomy, format: str) -> bytes:
    source = original.recall(tree, [format])
    text = source.content if source else "format-version: 1.4\nontology: taxonomy\n"
    stanzas = syntax.split_stanzas(text)
    before = read_stanzas(stanzas)
    changes = original.Changes.between(before, tree)
    terms: dict[str, list[Stanza]] = {}
    for stanza in stanzas:
        if stanza.is_term:
            terms.setdefault(stanza.id, []).append(stanza)
    ids = {id: terms[id][0].obo_id if id in terms else id for id in before.concepts}
    new: list[Stanza] = []

    def stanza_of(id: str) -> Stanza:
        if id not in terms:
            new.append(Stanza(["[Term]", f"id: {ids[id]}", ""]))
            terms[id] = new[-1:]
        return terms[id][0]

    def drop(id: str, lines: list[str]) -> None:
        gists = set(map(_gist, lines))
        for stanza in terms.get(id, []):
            stanza.drop(lambda line: _gist(line) in gists)

    taken = {*re.findall(rf"{PREFIX}:\d+", text), *tree.concepts}
    free = (id for number in count(1) if (id := f"{PREFIX}:{number:07}") not in taken)
    for concept in changes.added:
        own = not (source and lacks_id(concept))
        ids[concept.id] = concept.id if own and _VALID_ID.fullmatch(concept.id) else next(free)
        lines = _describe(concept)
        if own and ids[concept.id] != concept.id:
            lines.append(f"property_value: {PREFIX}:id {quote(concept.id)} xsd:string")
        stanza_of(concept.id).add(lines)
    for concept in changes.reworded:
        # A line that is still true stays, with its references and its scope.
        was, now = _describe(before.concepts[concept.id]), _describe(concept)
        drop(concept.id, [line for line in was if line not in now])
        stanza_of(concept.id).add([line for line in now if line not in was])
    for edge in changes.unlinked:
        drop(edge.child, [f"is_a: {ids[edge.parent]}"])
    for edge in changes.linked:
        sure = "" if edge.confidence is None else f' {{confidence="{edge.confidence}"}}'
        label = escape(tree.concepts[edge.parent].label)
        stanza_of(edge.child).add([f"is_a: {ids[edge.parent]}{sure} ! {label}"])
    gone = {concept.id for concept in changes.removed}
    stanzas = [stanza for stanza in stanzas if not (gone and stanza.is_term and stanza.id in gone)]
    # New terms go after the last term, since [Typedef] stanzas come last.
    end = max((n for n, stanza in enumerate(stanzas, 1) if stanza.is_term), default=1)
    if new and stanzas[end - 1].lines[-1:] != [""]:
        stanzas[end - 1].lines.append("")
    stanzas[end:end] = new
    lines = [line for stanza in stanzas for line in stanza.lines]
    return join_lines(lines[:-1] if lines[-1:] == [""] else lines, line_ending(text))


def _gist(line: str) -> tuple[str | None, ...]:
    """What a line says, without its comment, references or scope."""
    tag, value = syntax.split_tag(line)
    text = syntax.plain(value) if tag in ("name", "is_a") else syntax.quoted(value)
    member = value.partition(" ")[0] if tag == "property_value" else None
    return tag, member, text, syntax.qualifier(value, "language")


def _describe(concept: Concept) -> list[str]:
    tag = f" {{language={quote(concept.language)}}}" if concept.language else ""
    lines = [f"name: {escape(concept.label)}{tag}"]
    lines += [f"def: {quote(concept.definition)} []"] if concept.definition else []
    lines += [f"synonym: {quote(synonym)} EXACT []" for synonym in concept.synonyms]
    for language, wording in concept.translations.items():
        tag = f"{{language={quote(language)}}}"
        lines += [f"synonym: {quote(synonym)} EXACT [] {tag}" for synonym in wording.synonyms]
        for name, member in TRANSLATED.items():
            if text := getattr(wording, member):
                lines.append(f"property_value: {name} {quote(text)} xsd:string {tag}")
    return lines + ["is_obsolete: true"] * bool(concept.metadata.get("obsolete"))
