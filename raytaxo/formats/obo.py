"""OBO flat files. The [Term] stanzas give concepts, and their is_a lines give edges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from raytaxo.errors import InputError
from raytaxo.formats import original
from raytaxo.formats.identifiers import lacks_id
from raytaxo.formats.text import decode, join_lines, line_ending, split_lines
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording

PREFIX = "RAYTAXO"  # the next number under the file's own prefix may be taken in a fuller release
_VALID_ID = re.compile(r'[A-Za-z][\w.-]*:[^\s!{}"\\]+')
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_PLAIN = re.compile(r"(?:[^\\!{]|\\.|\{(?![\w:.-]+\s*=)|(?<=\S)!)*")
_TRANSLATED = {f"{PREFIX}:label": "label", f"{PREFIX}:definition": "definition"}


@dataclass
class Stanza:
    """The file's header, or a stanza, line for line."""

    lines: list[str] = field(default_factory=list)

    @property
    def is_term(self) -> bool:
        return bool(self.lines) and self.lines[0].strip() == "[Term]"

    def values(self, tag: str) -> Iterator[str]:
        for line in self.lines:
            name, _, value = line.partition(":")
            if name.strip() == tag:
                yield value.strip()

    @property
    def obo_id(self) -> str:
        return _plain(next(self.values("id"), ""))

    @property
    def id(self) -> str:
        """The concept's own id, which the stanza records when it is not valid in OBO."""
        own = (v for v in self.values("property_value") if v.startswith(f"{PREFIX}:id "))
        return next(map(_quoted, own), self.obo_id)

    def add(self, lines: list[str]) -> None:
        end = max(n for n, line in enumerate(self.lines, 1) if line.strip())
        self.lines[end:end] = lines


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    return [original.remember(_taxonomy(_stanzas(text)), format, text)]


def write(tree: Taxonomy, format: str) -> bytes:
    source = original.recall(tree, [format])
    text = source.content if source else "format-version: 1.4\nontology: taxonomy\n"
    stanzas = _stanzas(text)
    before = _taxonomy(stanzas)
    changes = original.Changes.between(before, tree)
    terms: dict[str, list[Stanza]] = {}
    for stanza in stanzas:
        if stanza.is_term:
            terms.setdefault(stanza.id, []).append(stanza)
    ids = {id: terms[id][0].obo_id if id in terms else id for id in before.concepts}
    taken = {*re.findall(rf"{PREFIX}:\d+", text), *tree.concepts}
    free = (id for number in count(1) if (id := f"{PREFIX}:{number:07}") not in taken)
    for concept in changes.added:
        valid = _VALID_ID.fullmatch(concept.id) and not (source and lacks_id(concept))
        ids[concept.id] = concept.id if valid else next(free)

    def drop(id: str, pattern: str, value: str | None = None) -> None:
        for stanza in terms.get(id, []):
            stanza.lines = [
                line
                for line in stanza.lines
                if not (match := re.match(rf"\s*(?:{pattern})(.*)", line))
                or value not in (None, _plain(match[1].strip()))
            ]

    # New terms go after the last term, since [Typedef] stanzas come last.
    end = max((n for n, stanza in enumerate(stanzas, 1) if stanza.is_term), default=1)
    new = []
    for id in dict.fromkeys(
        [c.id for c in changes.added + changes.reworded] + [e.child for e in changes.linked]
    ):
        if id not in terms:
            new.append(Stanza(["[Term]", f"id: {ids[id]}", ""]))
            terms[id] = new[-1:]
    for concept in changes.added:
        lines = _describe(concept)
        if ids[concept.id] != concept.id and not (source and lacks_id(concept)):
            lines.append(f"property_value: {PREFIX}:id {_quote(concept.id)} xsd:string")
        terms[concept.id][0].add(lines)
    for concept in changes.reworded:
        # A line that is still true keeps its references and qualifiers.
        was, now = _describe(before.concepts[concept.id]), _describe(concept)
        for line in set(was) - set(now):
            said = re.match(rf"name:|[^\"]*{_QUOTED.pattern}", line)
            drop(concept.id, re.escape(said[0] if said else line))
        terms[concept.id][0].add(
            [
                line
                for line in now
                if line not in was
                or line[:5] == "name:"
                and not any(terms[concept.id][0].values("name"))
            ]
        )
    for edge in changes.unlinked:
        drop(edge.child, r"is_a\s*:", ids[edge.parent])
    for edge in changes.linked:
        sure = "" if edge.confidence is None else f' {{confidence="{edge.confidence}"}}'
        label = _escape(tree.concepts[edge.parent].label)
        terms[edge.child][0].add([f"is_a: {ids[edge.parent]}{sure} ! {label}"])
    for concept in changes.removed:
        drop(concept.id, "")
    if new and stanzas[end - 1].lines[-1:] != [""]:
        stanzas[end - 1].lines.append("")
    stanzas[end:end] = new
    lines = [line for stanza in stanzas for line in stanza.lines]
    return join_lines(lines[:-1] if lines[-1:] == [""] else lines, line_ending(text))


def _stanzas(text: str) -> list[Stanza]:
    stanzas = [Stanza()]
    for line in split_lines(text):
        if re.fullmatch(r"\s*\[\w+\]\s*", line):
            stanzas.append(Stanza())
        stanzas[-1].lines.append(line)
    return stanzas


def _taxonomy(stanzas: list[Stanza]) -> Taxonomy:
    terms = [stanza for stanza in stanzas if stanza.is_term]
    ids = {stanza.obo_id: stanza.id for stanza in terms}
    if "" in ids:
        nameless = next(
            n for n, stanza in enumerate(stanzas) if stanza.is_term and not stanza.obo_id
        )
        line = sum(len(stanza.lines) for stanza in stanzas[:nameless]) + 1
        raise InputError(f"The [Term] on line {line} has no id.")
    concepts: dict[str, Concept] = {}
    edges = []
    for stanza in terms:
        id = stanza.id
        concept = concepts.setdefault(id, Concept(id, id))  # stanzas may share an id
        for value in stanza.values("name"):
            concept.label = _plain(value) or id
            concept.language = _qualifier(value, "language")
        concept.definition = next(map(_quoted, stanza.values("def")), concept.definition)
        for value in stanza.values("synonym"):
            _wording(concept, value).synonyms.append(_quoted(value))
        for value in stanza.values("property_value"):
            if name := _TRANSLATED.get(value.partition(" ")[0]):
                setattr(_wording(concept, value), name, _quoted(value))
        if "true" in map(_plain, stanza.values("is_obsolete")):
            concept.metadata["obsolete"] = True
        for value in stanza.values("is_a"):
            parent = ids.get(_plain(value), _plain(value))
            sure = re.fullmatch(
                r"[01](\.\d+)?|\d(\.\d+)?e-\d+", _qualifier(value, "confidence") or ""
            )
            if parent and parent != id:
                edges.append(Edge(id, parent, float(sure[0]) if sure else None))
    return Taxonomy(concepts.values(), edges)


def _wording(concept: Concept, value: str) -> Concept | Wording:
    language = _qualifier(value, "language")
    if language is None or language == concept.language:
        return concept
    return concept.translations.setdefault(language, Wording())


def _describe(concept: Concept) -> list[str]:
    """OBO has no languages, so they go in qualifiers and properties."""
    tag = f" {{language={_quote(concept.language)}}}" if concept.language else ""
    lines = [f"name: {_escape(concept.label)}{tag}"]
    lines += [f"def: {_quote(concept.definition)} []"] if concept.definition else []
    lines += [f"synonym: {_quote(synonym)} EXACT []" for synonym in concept.synonyms]
    for language, wording in concept.translations.items():
        tag = f"{{language={_quote(language)}}}"
        lines += [f"synonym: {_quote(synonym)} EXACT [] {tag}" for synonym in wording.synonyms]
        for name, member in _TRANSLATED.items():
            if text := getattr(wording, member):
                lines.append(f"property_value: {name} {_quote(text)} xsd:string {tag}")
    return lines + ["is_obsolete: true"] * bool(concept.metadata.get("obsolete"))


def _qualifier(value: str, name: str) -> str | None:
    match = re.search(
        rf'(?<!\\)\{{(?:[^{{}}]*, *)?{name}="([^"]*)"',
        _QUOTED.sub("", value, 1) if value.startswith('"') else value,
    )
    return match[1] if match else None


def _plain(value: str) -> str:
    """An unquoted value, without its qualifiers and its comment."""
    match = _PLAIN.match(value)
    return _unescape(match[0].strip()) if match else ""


def _quoted(value: str) -> str:
    match = _QUOTED.search(value)
    return _unescape(match[1]) if match else _plain(value)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "W": " "}.get(m[1], m[1]), text)


def _escape(text: str, special: str = r'[\\!{}"]') -> str:
    return re.sub(r"\r\n|\r|\n", r"\\n", re.sub(special, r"\\\g<0>", text)).replace("\t", r"\t")


def _quote(text: str) -> str:
    return '"' + _escape(text, r'[\\"]') + '"'
