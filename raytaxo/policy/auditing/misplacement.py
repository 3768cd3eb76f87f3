"""Concepts that would be better under another parent."""

from collections.abc import Iterator

from raytaxo.policy.auditing.findings import Finding, move
from raytaxo.policy.auditing.rules import named
from raytaxo.policy.auditing.screening import Outline, Screen
from raytaxo.policy.inference.survey import Survey
from raytaxo.taxonomy import Taxonomy

MOST_SUSPECTS = 150


def suspects(outline: Outline, screen: Screen, settled: set[int]) -> list[int]:
    placed = [c for c, parents in outline.above.items() if parents and c not in settled]
    placed.sort(key=lambda c: sum(screen.chances[c].get(p, 0) for p in outline.above[c]))
    return placed[: min(MOST_SUSPECTS, 12 + len(placed) // 8)]


def misplaced(
    tree: Taxonomy, ids: list[str], outline: Outline, screen: Screen, survey: Survey
) -> Iterator[Finding]:
    for concept, read in enumerate(survey.chances):
        own, guess = outline.above[concept], screen.chances[concept]
        closed = outline.branch(concept) | set(own) if read else set()
        mixed = {p: (guess.get(p, 0) + read.get(p, 0)) / 2 for p in [*guess, *read] if p >= 0}
        better = max((p for p in mixed if p not in closed), key=mixed.__getitem__, default=None)
        if read and own and better is not None:
            odds = 0.03 * mixed[better] / (1e-4 + sum(mixed.get(p, 0) for p in own))
            child, old, new = ids[concept], ids[own[0]], ids[better]
            reason = (
                f"{named(tree, [child])} is under {named(tree, [old])}, "
                f"but fits {named(tree, [new])} better."
            )
            confidence = round(odds / (1 + odds), 4)
            yield Finding(child, "misplaced", confidence, reason, [move(child, old, new)])
