"""How formats that hold only labels show more: `Screens {proposed} {also: TVs | monitors}`."""

import re

from raytaxo.formats.identifiers import lacks_id
from raytaxo.formats.nesting import distinct_labels
from raytaxo.formats.text import one_line
from raytaxo.taxonomy import Concept

OPENING = r"\{(?=proposed\}|also: )"  # in a label, this needs a backslash
_MARKS = re.compile(r"(\s\{proposed\})?(?:\s\{also: ((?:[^\\{}]|\\.)+)\})?$")
# What would end a synonym, split a path, or be markup in Markdown.
_SPECIAL = re.compile(r"[\\{}|<>`*_\[\]~]|&(?=#?\w+;)")


def marks_of(concept: Concept) -> str:
    synonyms = " | ".join(_SPECIAL.sub(r"\\\g<0>", one_line(text)) for text in concept.synonyms)
    proposed = " {proposed}" if concept.metadata.get("proposed") else ""
    return f"{proposed} {{also: {synonyms}}}" if synonyms else proposed


def split_marks(text: str) -> tuple[str, bool, list[str]]:
    """The text before the marks, whether it is proposed, and its synonyms."""
    if not text.endswith("}") or not (match := _MARKS.search(text)):
        return text, False, []
    parts = re.findall(r"(?:[^\\|]|\\.)+", match[2] or "")
    synonyms = [re.sub(r"\\(.)", r"\1", part.strip()) for part in parts if part.strip()]
    return text[: match.start()], bool(match[1]), synonyms


def reads_alike(one: Concept, other: Concept) -> bool:
    return (one.label, marks_of(one)) == (other.label, marks_of(other))


def marked_names(concepts: list[Concept]) -> dict[str, str]:
    """Names for benchmark formats. Scorers match by name, so a concept with an id stays bare."""
    names = distinct_labels(concepts)
    return {
        c.id: names[c.id] + marks_of(c) * bool(lacks_id(c) or c.metadata.get("proposed"))
        for c in concepts
    }


def unmarked(name: str) -> Concept:
    term, proposed, synonyms = split_marks(name)
    return Concept(term, term, None, synonyms, {"proposed": True} if proposed else {})
