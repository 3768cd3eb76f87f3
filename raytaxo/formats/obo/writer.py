"""Brings an OBO file, perhaps only a header, into line with a taxonomy."""

import re
from itertools import count

from raytaxo.formats import original
from raytaxo.formats.encodings import like_original
from raytaxo.formats.identifiers import lacks_id
from raytaxo.formats.nesting import defined_under
from raytaxo.formats.obo import syntax
from raytaxo.formats.obo.reader import read_stanzas
from raytaxo.formats.obo.syntax import (
    PREFIX,
    PROPOSED,
    TRANSLATED,
    Stanza,
    escape,
    parent_in,
    quote,
    with_value,
)
from raytaxo.formats.text import line_ending
from raytaxo.taxonomy import Concept, Edge, Taxonomy

_VALID_ID = re.compile(r'[A-Za-z][\w.-]*:[^\s!{}"\\]+')
_REFERRING = ("is_a", "relationship", "disjoint_from", "equivalent_to", "replaced_by", "consider")
_DEFINING = ("intersection_of", "union_of")


def write(tree: Taxonomy, format: str) -> bytes:
    source = original.recall(tree, [format])
    text = source.content if source else "format-version: 1.4\nontology: taxonomy\n"
    text = OboEditor(text, tree, fresh=not source).apply()
    return like_original(tree, text) if source else text.encode()


class OboEditor:
    """Changes only the lines that must change."""

    def __init__(self, text: str, tree: Taxonomy, *, fresh: bool) -> None:
        self.text, self.tree, self.fresh = text, tree, fresh
        self.stanzas = syntax.split_stanzas(text)
        self.before = read_stanzas(self.stanzas)
        self.terms: dict[str, list[Stanza]] = {}
        for stanza in self.stanzas:
            if stanza.is_term:
                self.terms.setdefault(stanza.id, []).append(stanza)
        self.ids = {id: id for id in self.before.concepts}
        self.ids |= {id: stanzas[0].obo_id for id, stanzas in self.terms.items()}
        self.new: list[Stanza] = []

    def apply(self) -> str:
        changes = original.Changes.between(self.before, self.tree)
        self._add(changes.added)
        for id, concept in self.before.concepts.items():
            if self.tree.concepts.get(id, concept) != concept:
                self._reword(id)
        self._relink(changes)
        self._follow_references(changes)
        for concept in changes.removed:
            for stanza in self.terms.get(concept.id, []):
                stanza.drop(lambda line: not line.startswith("!"))
        # New terms go after the last term, since [Typedef] stanzas come last.
        end = max((n for n, stanza in enumerate(self.stanzas, 1) if stanza.is_term), default=1)
        lines = [line for stanza in self.stanzas[:end] for line in stanza.lines]
        lines += [""] * bool(self.new and lines[-1:] != [""])
        lines += [line for stanza in self.new + self.stanzas[end:] for line in stanza.lines]
        return line_ending(self.text).join(lines)

    def _stanza(self, id: str) -> Stanza:
        if id not in self.terms:
            self.new.append(Stanza(["[Term]", f"id: {self.ids[id]}", ""]))
            self.terms[id] = self.new[-1:]
        return self.terms[id][0]

    def _add(self, concepts: list[Concept]) -> None:
        taken = {*re.findall(rf"{PREFIX}:\d+", self.text), *self.tree.concepts}
        free = (id for number in count(1) if (id := f"{PREFIX}:{number:07}") not in taken)
        for concept in concepts:
            own = self.fresh or not lacks_id(concept)
            valid = own and _VALID_ID.fullmatch(concept.id)
            self.ids[concept.id] = concept.id if valid else next(free)
            lines = _describe(concept)
            if own and not valid:
                lines.append(f"property_value: {PREFIX}:id {quote(concept.id)} xsd:string")
            self._stanza(concept.id).add(lines)

    def _reword(self, id: str) -> None:
        """A line that is still true stays, and a name or definition keeps its references."""
        concept = self.tree.concepts[id]
        was, now = _describe(self.before.concepts[id]), _describe(concept)
        stale = {_gist(line) for line in was if line not in now}
        new = {line: _gist(line) for line in now if line not in was}
        for stanza in self.terms.get(id, []):
            for n, line in enumerate(stanza.lines):
                tag, *_, language = gist = _gist(line)
                heir = next((x for x, g in new.items() if (g[0], g[-1]) == (tag, language)), None)
                if gist in stale and heir and tag in ("name", "def"):
                    text = new.pop(heir)[2] or ""
                    stanza.lines[n] = with_value(
                        line, quote(text) if tag == "def" else escape(text)
                    )
                    stale.remove(gist)
            stanza.drop(lambda line: _gist(line) in stale)
        if new:
            self._stanza(id).add(list(new))

    def _relink(self, changes: original.Changes) -> None:
        """A moved term's new parent stands where the old one did, in its definition too."""
        gone = {concept.id for concept in changes.removed}
        gained: dict[str, list[Edge]] = {}
        for edge in changes.linked:
            gained.setdefault(edge.child, []).append(edge)
        for edge in changes.unlinked:
            heir = gained[edge.child].pop(0) if gained.get(edge.child) else None
            old = self.ids[edge.parent]
            for stanza in self.terms[edge.child]:
                for n, line in reversed(list(enumerate(stanza.lines))):
                    if parent_in(line) != old:
                        continue
                    tag = syntax.split_tag(line)[0]
                    if heir or tag == "is_a":
                        stanza.lines[n : n + 1] = [self._link(tag, heir)] if heir else []
                    elif gone.isdisjoint((edge.child, edge.parent)):
                        raise defined_under(self.before, edge)
        for edges in gained.values():
            for edge in edges:
                self._stanza(edge.child).add([self._link("is_a", edge)])
        for id in self.tree.concepts.keys() & {edge.parent for edge in changes.unlinked}:
            if id not in self.terms and all(edge.parent != id for edge in self.tree.edges):
                self._stanza(id)  # only links had named it

    def _link(self, tag: str, edge: Edge) -> str:
        sure = "" if edge.confidence is None else f' {{confidence="{edge.confidence}"}}'
        label = escape(self.tree.concepts[edge.parent].label, r"\\")
        return f"{tag}: {self.ids[edge.parent]}{sure} ! {label}"

    def _follow_references(self, changes: original.Changes) -> None:
        """Lines that name a removed term go, and the comments that name a renamed one follow."""
        gone = {self.ids[concept.id] for concept in changes.removed}
        renamed = {self.ids[c.id]: (self.before.concepts[c.id], c) for c in changes.reworded}
        if not gone and not renamed:
            return
        above: dict[str, list[Edge]] = {}
        for edge in self.tree.edges:
            above.setdefault(edge.child, []).append(edge)
        for id, stanzas in self.terms.items():
            for stanza in stanzas:
                for n, line in enumerate(stanza.lines):
                    if (named := _referent(line)) in renamed and " ! " in line:
                        was, now = (escape(each.label, r"\\") for each in renamed[named])
                        if line.endswith(f" {was}"):
                            stanza.lines[n] = line.removesuffix(was) + now
                # Part of a logical definition would define something else, so all of it goes.
                broken = {syntax.split_tag(x)[0] for x in stanza.lines if _referent(x) in gone}
                whole = broken.intersection(_DEFINING)
                stanza.lines = [
                    line
                    for line in stanza.lines
                    if _referent(line) not in gone and syntax.split_tag(line)[0] not in whole
                ]
                if whole:
                    stated = set(map(parent_in, stanza.lines))
                    lost = (e for e in above.get(id, []) if self.ids[e.parent] not in stated)
                    stanza.add([self._link("is_a", edge) for edge in lost])


def _referent(line: str) -> str | None:
    tag, value = syntax.split_tag(line)
    return syntax.plain(value).rpartition(" ")[2] if tag in _REFERRING + _DEFINING else None


def _gist(line: str) -> tuple[str | None, ...]:
    """What a line says, without its comment, references or scope."""
    tag, value = syntax.split_tag(line)
    text = syntax.plain(value) if tag == "name" else syntax.quoted(value)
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
    lines += [PROPOSED] * bool(concept.metadata.get("proposed"))
    return lines + ["is_obsolete: true"] * bool(concept.metadata.get("obsolete"))
