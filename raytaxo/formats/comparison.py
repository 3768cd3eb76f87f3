"""Whether a file, read back, says what the taxonomy does."""

import re
import unicodedata
from collections import Counter

from raytaxo.taxonomy import Concept, Taxonomy

_GAPS = re.compile(r"[\s\x00-\x1f_\u200b\ufeff\ufffe\uffff]+")


def difference(meant: Taxonomy, read: Taxonomy, *, marks: bool = False) -> str | None:
    """A sentence about the first concept that differs in label or ancestors, if there is one.

    Ids are not compared, since new concepts get theirs from the file. With `marks`, synonyms and
    being proposed are.
    """
    names = {_plain(f"{c.label} [{c.id}]"): _plain(c.label) for c in meant.concepts.values()}
    names |= {_plain(c.label): _plain(c.label) for c in meant.concepts.values()}
    numbers: dict[object, int] = {}

    def name_of(concept: Concept) -> str:
        """A format may number a repeated label, or put another language's first."""
        labels = (_plain(wording.label or "") for _, wording in concept.wordings())
        return next((names[label] for label in labels if label in names), concept.label)

    def shapes(tree: Taxonomy) -> dict[str, int]:
        parents, found = tree.parents(), dict[str, int]()
        for id in tree.top_down():
            concept = tree.concepts[id]
            synonyms = frozenset(filter(None, map(_plain, concept.synonyms)))
            marked = marks and (synonyms, bool(concept.metadata.get("proposed")))
            shape = (name_of(concept), marked, *sorted(found[parent] for parent in parents[id]))
            found[id] = numbers.setdefault(shape, len(numbers))
        return found

    wanted, got = shapes(meant), shapes(read)
    wanted_counts, got_counts = Counter(wanted.values()), Counter(got.values())
    for id, shape in wanted.items():
        if got_counts[shape] < wanted_counts[shape]:
            fate = "be merged with its namesake" if got_counts[shape] else "be lost or changed"
            return f"{_placed(meant, id)} would {fate}."
    for id, shape in got.items():
        if got_counts[shape] > wanted_counts[shape]:
            return f"{_placed(read, id)} would appear."
    return None


def _plain(text: str) -> str:
    """Without what no format promises to keep: the kind of gap, and how accents are composed."""
    return _GAPS.sub(" ", unicodedata.normalize("NFC", text.replace("\u200b", ""))).strip()


def _placed(tree: Taxonomy, id: str) -> str:
    above = " and ".join(repr(tree.concepts[parent].label) for parent in tree.parents()[id])
    return f"{tree.concepts[id].label!r} {f'under {above}' if above else 'at the top'}"
