"""Concepts that would be better under another parent."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from math import log

import torch
from torch import Tensor

from raytaxo.policy.auditing import weights
from raytaxo.policy.auditing.findings import Finding, move
from raytaxo.policy.auditing.outline import Outline
from raytaxo.policy.auditing.rules import named
from raytaxo.policy.auditing.screening import Screen
from raytaxo.policy.inference.survey import Survey
from raytaxo.policy.term_set import TOP
from raytaxo.taxonomy import DOUBTFUL_BELOW, Taxonomy

MOST_SUSPECTS = 200
FITTED_SHARE = 0.05
"""Of the concepts that were misplaced in the taxonomies that the weights were fitted on."""

_LEAST_DOUBT = -4.0
_USUAL_SHARE, _WORTH_CONCEPTS = 0.02, 50
_TINY = 1e-3


def suspects(screen: Screen, settled: Collection[int]) -> list[int]:
    doubts = screen.doubts().tolist()
    found = [c for c in screen.judged if c not in settled and doubts[c] > _LEAST_DOUBT]
    found.sort(key=lambda concept: -doubts[concept])
    return found[: min(MOST_SUSPECTS, 24 + len(screen.judged) // 16)]


def verdict_signs(outline: Outline, screen: Screen, survey: Survey, read: list[int]) -> Tensor:
    """The screen's doubt, and the network's chances of the present parent and the best other."""
    doubts, signs = screen.doubts().tolist(), []
    for concept in read:
        chances, line = survey.chances[concept], outline.line(concept)
        own = sum(chances.get(parent, 0) for parent in outline.above[concept])
        rival = max((c for p, c in chances.items() if p not in line and p != TOP), default=0)
        signs.append([doubts[concept], log(own + _TINY), log(rival + _TINY)])
    return torch.tensor(signs).view(len(read), 3)


def confidences(outline: Outline, screen: Screen, survey: Survey, read: list[int]) -> list[float]:
    """Doubts count for less in a tidy taxonomy, so its share of faults is estimated too.

    That is the EM of Saerens, Latinne and Decaestecker (2002), drawn towards the usual share.
    """
    odds = screen.doubts()
    odds[read] = weights.log_odds(verdict_signs(outline, screen, survey, read), weights.MISPLACED)
    evidence, share = odds - torch.tensor(FITTED_SHARE).logit(), torch.tensor(_USUAL_SHARE)
    for _ in range(20):
        faults = (evidence[screen.judged] + share.logit()).sigmoid().sum()
        share = (faults + _USUAL_SHARE * _WORTH_CONCEPTS) / (len(screen.judged) + _WORTH_CONCEPTS)
    return (evidence[read] + share.logit()).sigmoid().tolist()


def choices(outline: Outline, screen: Screen, survey: Survey, concept: int) -> dict[int, float]:
    """The parents that a concept could have, best first, by the screen and the network together."""
    guessed, read = screen.chances[concept], survey.chances[concept]
    closed = outline.branch(concept) | {TOP, *outline.barred}
    mixed = {p: (guessed.get(p, 0) + read.get(p, 0)) / 2 for p in {*guessed, *read} - closed}
    return dict(sorted(mixed.items(), key=lambda item: (-item[1], item[0])))


def misplaced(
    tree: Taxonomy,
    ids: list[str],
    outline: Outline,
    screen: Screen,
    survey: Survey,
    read: list[int],
) -> Iterator[Finding]:
    for concept, confidence in zip(read, confidences(outline, screen, survey, read), strict=True):
        own, chances = outline.above[concept], choices(outline, screen, survey, concept)
        if chances and (better := next(iter(chances))) not in own:
            child, old, new = ids[concept], [ids[parent] for parent in own], ids[better]
            reason = (
                f"{named(tree, [child])} is under {named(tree, old)}, "
                f"but fits {named(tree, [new])} better."
            )
            worst = ids[min(own, key=lambda parent: chances.get(parent, 0))]
            fix = [move(child, worst, new)]
            yield Finding(child, "misplaced", round(confidence, 4), reason, fix)


def with_a_home(orphan: Finding, ids: list[str], chances: dict[int, float]) -> Finding:
    """The rule's finding, with a fix if one parent is likelier than all the rest."""
    for parent, chance in chances.items():
        if chance >= DOUBTFUL_BELOW:
            return replace(orphan, fix=[move(orphan.concept, None, ids[parent])])
    return orphan
