"""What an audit reports. Nothing here needs torch."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from raytaxo.errors import InputError

if TYPE_CHECKING:
    from raytaxo.taxonomy import Taxonomy

RULE_KINDS = ("cycle", "obsolete", "clash", "unlabelled", "redundant", "orphan", "spacing")
KINDS = (*RULE_KINDS, "reversed", "misplaced", "duplicate", "crowded")
THRESHOLD = 0.3

type Step = dict[str, str | None]
"""One edit. Its "op" is "move", "merge", "add" or "rename"."""


@dataclass(frozen=True)
class Finding:
    """`concept` is an id. `fix` is empty where only a person can decide."""

    concept: str
    kind: str
    confidence: float
    reason: str
    fix: list[Step] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def move(concept: str, source: str | None, target: str | None) -> Step:
    """With no source it adds a link, and with no target it removes one."""
    return {"op": "move", "concept": concept, "from": source, "to": target}


def merge(concept: str, into: str) -> Step:
    return {"op": "merge", "concept": concept, "into": into}


def checked_threshold(threshold: float | None) -> float:
    if threshold is None:
        return THRESHOLD
    if not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise InputError(f"The threshold is a confidence from 0 to 1, not {threshold!r}.")
    return threshold


def dismissed_in(tree: Taxonomy) -> set[tuple[str, str]]:
    """The concept and kind of each finding that the owner does not want to see again."""
    try:
        return {(str(e["concept"]), str(e["kind"])) for e in tree.metadata.get("dismissed") or []}
    except KeyError, TypeError:
        raise InputError(
            'The taxonomy\'s "dismissed" must be a list of {"concept": ..., "kind": ...}.'
        ) from None


def ranked(findings: Iterable[Finding], tree: Taxonomy, threshold: float) -> list[Finding]:
    """The likeliest first, one for each concept and kind, and none that is dismissed."""
    seen, kept = dismissed_in(tree), []
    for each in sorted(findings, key=lambda f: (-f.confidence, KINDS.index(f.kind), f.concept)):
        if each.confidence >= threshold and (each.concept, each.kind) not in seen:
            seen.add((each.concept, each.kind))
            kept.append(each)
    return kept
