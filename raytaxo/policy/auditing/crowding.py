"""Parents with so many children that another level would help."""

from collections.abc import Iterator

from raytaxo.formats.nesting import unused
from raytaxo.policy.auditing.findings import Finding, Step, move
from raytaxo.policy.auditing.outline import Outline
from raytaxo.policy.auditing.rules import named
from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.grouping import propose_groups
from raytaxo.progress import Progress
from raytaxo.taxonomy import Taxonomy

COMFORTABLE = 30
MOST_PARENTS = 20
_SMALLEST_GROUP = 3


def crowded(
    network: Network,
    tree: Taxonomy,
    ids: list[str],
    outline: Outline,
    parents: list[int],
    language: str,
    threshold: float,
    progress: Progress,
) -> Iterator[Finding]:
    """The confidence is no probability, but the share of the excess that the new level removes."""
    broods = {p: [c for c in outline.below[p] if c not in outline.barred] for p in parents}
    full = [p for p, brood in broods.items() if len(brood) * (1 - threshold) > COMFORTABLE]
    full = sorted(full, key=lambda parent: -len(broods[parent]))[:MOST_PARENTS]
    labels = [tree.concepts[id].label_in(language) for id in ids]
    taken_ids, taken_labels = set(ids), set(labels)
    for done, parent in enumerate(full, 1):
        brood = broods[parent]
        groups = propose_groups(
            network,
            [labels[child] for child in brood],
            language,
            taken=taken_labels,
            impressions=outline.terms.subset(brood).impressions,
            hidden=outline.terms.hidden,
        )
        fix: list[Step] = []
        left = len(brood)
        for group in groups:
            if _SMALLEST_GROUP <= len(group.members) < len(brood):
                new = unused(group.name, taken_ids)
                taken_labels.add(group.name)
                fix.append({"op": "add", "concept": new, "label": group.name, "to": ids[parent]})
                fix += [move(ids[brood[member]], ids[parent], new) for member in group.members]
                left -= len(group.members) - 1
        if fix:
            reason = (
                f"{named(tree, [ids[parent]])} has {len(brood):,} children. "
                f"Another level would leave it {left:,}."
            )
            confidence = 1 - max(left, COMFORTABLE) / len(brood)
            yield Finding(ids[parent], "crowded", round(confidence, 4), reason, fix)
        progress(done, len(full))
