"""Faults that show without a model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from textwrap import shorten

from raytaxo.errors import InputError
from raytaxo.policy.auditing.findings import Finding, Step, merge, move
from raytaxo.taxonomy import Concept, Taxonomy
from raytaxo.text.terms import fold, spelling_key

type Parents = dict[str, list[str]]

_ODD_SPACE = re.compile(r"^\s|\s$|\s\s|[\x00-\x1f\x7f\u200b\ufeff]")
_CODE = re.compile(r"[A-Za-z]*[_:-]?\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_MOST_NAMED = 4


def without_cycles(tree: Taxonomy) -> Taxonomy:
    """A copy, whose links that close a cycle are in `metadata["cycles"]`."""
    if not isinstance(tree, Taxonomy):
        raise InputError("Give a Taxonomy, such as raytaxo.read_taxonomy(path) returns.")
    if not tree.concepts:
        raise InputError("The taxonomy has no concepts.")
    tree = tree.copy()
    tree.set_cycles_aside()
    return tree


def broken_rules(tree: Taxonomy) -> list[Finding]:
    parents = tree.parents()
    live = [c for c in tree.concepts.values() if not c.metadata.get("obsolete")]
    unlabelled = list(_unlabelled(live))
    nameless = {finding.concept for finding in unlabelled}
    return [
        *_cycles(tree),
        *_under_obsolete(tree, live, parents),
        *_clashes(tree, [concept for concept in live if concept.id not in nameless], parents),
        *_shared_wording(tree, live),
        *unlabelled,
        *_redundant(tree, parents),
        *_orphans(tree, live),
        *_spacing(live),
    ]


def named(tree: Taxonomy, ids: Iterable[str]) -> str:
    """Labels for a sentence: “a”, “b” and “c”."""
    labels = [f"“{tree.concepts[id].label}”" for id in ids]
    if len(labels) > _MOST_NAMED:
        labels[_MOST_NAMED - 1 :] = [f"{len(labels) - _MOST_NAMED + 1:,} others"]
    return " and ".join(filter(None, [", ".join(labels[:-1]), *labels[-1:]]))


def located(tree: Taxonomy, id: str, parents: Parents) -> str:
    where = f"under {named(tree, parents[id])}" if parents[id] else "at the top"
    return f"{named(tree, [id])} {where}"


def _cycles(tree: Taxonomy) -> Iterator[Finding]:
    closing = defaultdict(list)
    aside = tree.metadata.get("cycles")
    for entry in aside if isinstance(aside, list) else []:
        match entry:
            case {"cycle": [_, *_] as ids} if all(str(id) in tree.concepts for id in ids):
                closing[str(ids[0])].append([str(id) for id in ids])
    for child, cycles in closing.items():
        path = " > ".join(tree.concepts[id].label for id in [*cycles[0], child])
        reason = f"{named(tree, [child])} is its own ancestor: {path}."
        yield Finding(child, "cycle", 1.0, reason, [move(child, ids[-1], None) for ids in cycles])


def _under_obsolete(tree: Taxonomy, live: list[Concept], parents: Parents) -> Iterator[Finding]:
    heir: dict[str, str | None] = {concept.id: concept.id for concept in live}
    for id in tree.top_down():
        heir.setdefault(id, next(filter(None, (heir[parent] for parent in parents[id])), None))
    for id in (concept.id for concept in live):
        if dead := [parent for parent in parents[id] if heir[parent] != parent]:
            reason = f"{named(tree, [id])} is in use, but under the obsolete {named(tree, dead)}."
            has_another = len(dead) < len(parents[id])
            fix = [move(id, parent, None if has_another else heir[parent]) for parent in dead]
            yield Finding(id, "obsolete", 1.0, reason, fix)


def _clashes(tree: Taxonomy, concepts: list[Concept], parents: Parents) -> Iterator[Finding]:
    labelled: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for concept in concepts:
        for language, wording in concept.wordings():
            if wording.label:
                labelled[language, spelling_key(wording.label)].append(concept.id)
    for (language, key), ids in labelled.items():
        if len(ids) > 1:
            own = all(tree.concepts[id].language == language for id in ids)
            yield from _namesakes(tree, ids, parents) if own else _homonyms(tree, ids, key)
    for concept in concepts:
        for synonym in concept.synonyms:
            owners = labelled.get((concept.language, spelling_key(synonym)), [])
            if owners and concept.id not in owners:
                reason = (
                    f"{named(tree, [concept.id])} has the synonym “{synonym}”, which is the label "
                    f"of another concept: {located(tree, owners[0], parents)}."
                )
                yield Finding(concept.id, "clash", _suspicion(1 + len(owners)), reason)


def _namesakes(tree: Taxonomy, ids: list[str], parents: Parents) -> Iterator[Finding]:
    """Another spelling counts for less, since "Basketballs" may well be under "Basketball"."""
    first_under: dict[str, str] = {}
    group = set(ids)
    for id in ids:
        siblings = [first_under.setdefault(parent, id) for parent in parents[id] or [""]]
        above = [parent for parent in parents[id] if parent in group]
        twin = next((other for other in chain(siblings, above) if other != id), None)
        if (other := twin or ids[0]) == id:
            continue
        if twin is None:
            confidence, whom = _suspicion(len(ids)), located(tree, other, parents)
        elif twin in above:
            confidence, whom = 0.35, "its parent"
        else:
            confidence, whom = 1.0, f"its sibling {named(tree, [twin])}"
        if fold(tree.concepts[id].label) != fold(tree.concepts[other].label):
            confidence = round(0.8 * confidence, 4)
        reason = f"{located(tree, id, parents)} has the same name as {whom}."
        yield Finding(id, "clash", confidence, reason, [merge(id, twin)] if twin else [])


def _homonyms(tree: Taxonomy, ids: list[str], key: str) -> Iterator[Finding]:
    for id in ids[1:]:
        reason = f"{named(tree, [id, ids[0]])} are both “{key}” in another language."
        yield Finding(id, "clash", _suspicion(len(ids)), reason)


def _shared_wording(tree: Taxonomy, concepts: list[Concept]) -> Iterator[Finding]:
    users: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for concept in concepts:
        for what, texts in ("synonym", concept.synonyms), ("definition", [concept.definition]):
            for text in filter(None, texts):
                users[what, fold(text)][concept.id] = shorten(text, 60, placeholder="…")
    for (what, _), quoted in users.items():
        first, *others = quoted
        for id in others:
            reason = f"{named(tree, [id, first])} have the same {what}: “{quoted[id]}”."
            yield Finding(id, "clash", _suspicion(len(quoted)), reason)


def _suspicion(uses: int) -> float:
    """The more concepts share a text, such as "Other", the likelier that is meant."""
    return round(1 / (1 + uses), 4)


def _unlabelled(concepts: list[Concept]) -> Iterator[Finding]:
    """A reader names a concept that has no label by its id, which is odd where others differ."""
    bare = {c.id for c in concepts if c.label in (c.id, re.split("[/#]", c.id)[-1])}
    tagged = 2 * sum(bool(concept.language) for concept in concepts) > len(concepts)
    for concept in concepts:
        coded = 2 * len(bare) <= len(concepts) and _CODE.fullmatch(concept.label)
        untagged = tagged and not concept.language and concept.label != concept.id
        if not concept.label.strip() or (concept.id in bare and (coded or untagged)):
            fix = [_rename(concept, synonym) for synonym in concept.synonyms[:1]]
            yield Finding(concept.id, "unlabelled", 1.0, f"{concept.id} has no label.", fix)


def _redundant(tree: Taxonomy, parents: Parents) -> Iterator[Finding]:
    for child, own in parents.items():
        if len(own) < 2:
            continue
        through: dict[str, str] = {}
        waiting = [
            (parent, parent) for parent in own if not tree.concepts[parent].metadata.get("obsolete")
        ]
        for concept, via in waiting:
            for above in parents[concept]:
                if above not in through:
                    through[above] = via
                    waiting.append((above, via))
        if implied := [parent for parent in own if parent in through]:
            reason = (
                f"{named(tree, [child])} needs no link to {named(tree, implied)}: that follows "
                f"from {named(tree, dict.fromkeys(through[parent] for parent in implied))}."
            )
            yield Finding(child, "redundant", 1.0, reason, [move(child, p, None) for p in implied])


def _orphans(tree: Taxonomy, live: list[Concept]) -> Iterator[Finding]:
    """Among several top categories, one without children is often meant."""
    linked = {end for edge in tree.edges for end in (edge.child, edge.parent)}
    confidence = 0.4 if len(linked.intersection(tree.roots)) > 1 else 1.0
    for concept in live:
        if concept.id not in linked and len(live) > 1:
            reason = f"{named(tree, [concept.id])} has no parent and no children."
            yield Finding(concept.id, "orphan", confidence, reason)


def _spacing(concepts: list[Concept]) -> Iterator[Finding]:
    for concept in concepts:
        tidy = " ".join(_ODD_SPACE.sub(" ", concept.label.replace("\u200b", "")).split())
        if tidy and _ODD_SPACE.search(concept.label):
            reason = f"The label {concept.label!r} has stray spaces or unseen characters."
            yield Finding(concept.id, "spacing", 1.0, reason, [_rename(concept, tidy)])


def _rename(concept: Concept, label: str) -> Step:
    return {"op": "rename", "concept": concept.id, "label": label}
