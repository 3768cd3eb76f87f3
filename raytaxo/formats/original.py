"""The file that a taxonomy came from, and what has changed since.

A reader keeps the whole file in the taxonomy's metadata. A writer of the same kind of file reads
it again and applies only the changes, so all that raytaxo does not interpret stays as it was.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from raytaxo.taxonomy import Concept, Edge, Taxonomy

KEY = "original_file"
SHOWN_KEY = "shown_table"  # a web page has this instead: only the rows and columns that it shows


class Original(NamedTuple):
    format: str
    content: str


def remember(tree: Taxonomy, format: str, content: str) -> Taxonomy:
    tree.metadata[KEY] = {"format": format, "content": content}
    return tree


def recall(tree: Taxonomy, formats: Container[str]) -> Original | None:
    """The file that `tree` was read from, if it is in one of `formats`."""
    match tree.metadata.get(KEY):
        case {"format": str(format), "content": str(content)} if format in formats:
            return Original(format, content)
    return None


@dataclass
class Changes:
    added: list[Concept]
    reworded: list[Concept]
    removed: list[Concept]
    linked: list[Edge]
    unlinked: list[Edge]

    @classmethod
    def between(cls, before: Taxonomy, after: Taxonomy) -> Changes:
        old, new = before.concepts, after.concepts
        old_links = {(edge.child, edge.parent) for edge in before.edges}
        new_links = {(edge.child, edge.parent) for edge in after.edges}
        return cls(
            [c for c in new.values() if c.id not in old],
            [c for c in new.values() if c.id in old and c.wordings() != old[c.id].wordings()],
            [c for c in old.values() if c.id not in new],
            [edge for edge in after.edges if (edge.child, edge.parent) not in old_links],
            [edge for edge in before.edges if (edge.child, edge.parent) not in new_links],
        )
