"""Makes the edits that findings propose, and says them in words."""

from collections.abc import Iterable
from dataclasses import replace

from raytaxo.errors import InputError
from raytaxo.policy.auditing.findings import Finding, Step
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording


def fixed(tree: Taxonomy, findings: Iterable[Finding]) -> Taxonomy:
    """A copy of `tree` with the findings' fixes made, in their order.

    Where two move one link, the first prevails. Raises InputError if a fix does not fit the
    taxonomy, or if together they make a cycle.
    """
    editor = _Editor(tree.copy())
    for finding in findings:
        for step in finding.fix:
            editor.take(step)
    metadata = {k: v for k, v in editor.tree.metadata.items() if k not in ("cycles", "findings")}
    try:
        return Taxonomy(editor.tree.concepts.values(), editor.edges(), metadata)
    except InputError as error:
        raise InputError(f"Some of these fixes cannot be made together. {error}") from None


def in_words(tree: Taxonomy, finding: Finding) -> str:
    def label(id: str) -> str:
        return f"“{tree.concepts[id].label}”"

    if added := [f"“{step['label']}”" for step in finding.fix if step["op"] == "add"]:
        return f"Group {len(finding.fix) - len(added)} of them under {', '.join(added)}."
    parts = []
    for step in finding.fix:
        subject = "it" if step["concept"] == finding.concept else label(str(step["concept"]))
        match step:
            case {"op": "move", "to": str(target)}:
                parts.append(f"move {subject} under {label(target)}")
            case {"op": "move", "from": str(source)}:
                parts.append(f"unlink {subject} from {label(source)}")
            case {"op": "merge", "into": str(kept)}:
                parts.append(f"merge {subject} into {label(kept)}")
            case {"op": "rename", "label": name}:
                parts.append(f"rename {subject} to “{name}”")
    text = ", and ".join(parts)
    return f"{text[0].upper()}{text[1:]}." if text else ""


class _Editor:
    """An id that has been merged away goes on meaning the concept that it joined."""

    def __init__(self, tree: Taxonomy) -> None:
        self.tree = tree
        self._links: list[Edge | None] = list(tree.edges)
        self._places: dict[str, list[int]] = {}
        for at, edge in enumerate(tree.edges):
            self._places.setdefault(edge.child, []).append(at)
        self._merged: dict[str, str] = {}
        self._moved: set[str] = set()

    def take(self, step: Step) -> None:
        match step:
            case {"op": "move", "concept": str(id), "from": source, "to": target}:
                self._move(id, source, target)
            case {"op": "merge", "concept": str(id), "into": str(kept)}:
                self._merge(self._now(id), self._now(kept))
            case {"op": "rename", "concept": str(id), "label": str(label)} if label.strip():
                self.tree.concepts[self._now(id)].label = label
            case {"op": "add", "concept": str(id), "label": str(label), "to": parent} if label:
                self.tree.concepts.setdefault(id, Concept(id, label, metadata={"proposed": True}))
                self._move(id, None, parent)
            case _:
                raise InputError(f"{step!r} is not a step of a fix.")

    def edges(self) -> list[Edge]:
        links = (
            replace(edge, child=self._now(edge.child), parent=self._now(edge.parent))
            for edge in self._links
            if edge
        )
        return [edge for edge in links if edge.child != edge.parent]

    def _now(self, id: str) -> str:
        while isinstance(id, str) and id in self._merged:
            id = self._merged[id]
        if not isinstance(id, str) or id not in self.tree.concepts:
            raise InputError(f"A fix names {id!r}, which is no id in this taxonomy.")
        return id

    def _move(self, id: str, source: str | None, target: str | None) -> None:
        """A new link takes the old one's place, so that a table's rows keep their order."""
        child = self._now(id)
        link = None if target is None else Edge(child, self._now(target))
        places = self._places.setdefault(child, [])
        present = {self._now(old.parent): at for at in places if (old := self._links[at])}
        if source is None:
            places.append(len(self._links))
            self._links.append(link)
        elif (at := present.get(self._now(source))) is not None:
            self._links[at] = link
        elif link and link.parent not in present and child not in self._moved:
            lower, upper = (self.tree.concepts[end].label for end in (child, self._now(source)))
            raise InputError(f"{lower!r} is no longer under {upper!r}. Audit the taxonomy again.")
        self._moved.add(child)

    def _merge(self, id: str, into: str) -> None:
        """The kept concept stays where it is, and gains the other's children and names."""
        if id == into:
            return
        gone, kept = self.tree.concepts.pop(id), self.tree.concepts[into]
        self._merged[id] = into
        own = [(at, edge) for at in self._places.get(into, []) if (edge := self._links[at])]
        was_below = any(self._now(edge.parent) == into for _, edge in own)
        for at in self._places.pop(id, []):
            if was_below:
                self._places[into].append(at)
            else:
                self._links[at] = None
        _join(kept, gone)
        for language, wording in gone.translations.items():
            _join(kept.translations.setdefault(language, Wording()), wording)


def _join(kept: Concept | Wording, gone: Concept | Wording) -> None:
    if gone.label and not kept.label:
        kept.label = gone.label
    kept.definition = kept.definition or gone.definition
    names = dict.fromkeys([*kept.synonyms, gone.label, *gone.synonyms])
    kept.synonyms = [name for name in names if name and name != kept.label]
