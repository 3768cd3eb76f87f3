"""Ids for new concepts, in the style of the file that they join."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote

from raytaxo.formats.nesting import unused
from raytaxo.taxonomy import Concept, Taxonomy


def lacks_id(concept: Concept) -> bool:
    """Whether the id is only the term, perhaps numbered to keep it apart from another."""
    return bool(re.fullmatch(r"( \d+)?", concept.id.removeprefix(concept.label))) and (
        concept.id.startswith(concept.label)
    )


def mint_ids(before: Taxonomy, added: Iterable[Concept]) -> dict[str, str]:
    """Where most ids in `before` end in a number after one prefix, new concepts count on."""
    if not before.concepts:
        return {}
    added = list(added)
    numbered = [m for id in before.concepts if (m := re.fullmatch(r"(.*?)([0-9]{1,18})", id))]
    prefix, uses = next(iter(Counter(m[1] for m in numbered).most_common(1)), ("", 0))
    taken = {*before.concepts, *(concept.id for concept in added if not lacks_id(concept))}
    new = [concept for concept in added if lacks_id(concept)]
    if 2 * uses < len(before):
        return {concept.id: unused(slug(concept.label), taken, "-") for concept in new}
    digits = [m[2] for m in numbered if m[1] == prefix]
    number, width = max(map(int, digits)), min(map(len, digits))
    ids = {}
    for concept in new:
        while (id := f"{prefix}{number:0{width}}") in taken:
            number += 1
        taken.add(id)
        ids[concept.id] = id
    return ids


def slug(label: str) -> str:
    return re.sub(r"\W+", "-", label.casefold()).strip("-") or "term"


def as_token(id: str) -> str:
    """An id with no spaces or braces, for text formats. `urllib.parse.unquote` undoes it."""
    return re.sub(r"[\s%{}\0]|^#", lambda match: quote(match[0]), id)
