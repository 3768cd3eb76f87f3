"""Advice on which concepts are misplaced."""

from collections.abc import Sequence
from dataclasses import replace

from raytaxo.advisor.consultation import Consultation
from raytaxo.policy.advice.links import inquiry, known_forest, say_of
from raytaxo.policy.auditing.findings import Finding, move
from raytaxo.policy.auditing.rules import named
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.inference.survey import Chances, Survey
from raytaxo.policy.term_set import TOP
from raytaxo.taxonomy import Taxonomy


def advised_findings(
    consultation: Consultation,
    tree: Taxonomy,
    subject: Subject,
    chances: Chances,
    findings: Sequence[Finding],
) -> list[Finding]:
    """The policy's findings, reweighed where the advisor has looked, and the advisor's own."""
    if not (weight := consultation.weight):
        return list(findings)
    ids, forest = [concept.id for concept in subject.concepts], known_forest(subject)
    opinions = inquiry(consultation, subject, Survey(chances)).check(forest)
    own = {finding.concept: finding for finding in findings if finding.kind == "misplaced"}
    blended = [finding for finding in findings if finding.kind != "misplaced"]
    for concept, opinion in opinions.items():
        child, parents = ids[concept], subject.terms.known[concept]
        finding, say = own.pop(child, None), say_of(opinion, weight)
        doubt = (1 - say) * (finding.confidence if finding else 0)
        moves = parents and opinion.parent not in (TOP, *parents)
        if moves and not _is_above(concept, opinion.parent, subject):
            old, new = ids[parents[0]], ids[opinion.parent]
            fix = [move(child, old, new)]
            who = "the advisor and the policy" if finding and finding.fix == fix else "the advisor"
            reason = (
                f"{named(tree, [child])} is under {named(tree, [old])}, "
                f"but {who} would put it under {named(tree, [new])}."
            )
            blended.append(Finding(child, "misplaced", round(say + doubt, 4), reason, fix))
        elif finding:
            blended.append(replace(finding, confidence=round(doubt, 4)))
    return [*blended, *own.values()]


def _is_above(concept: int, other: int, subject: Subject) -> bool:
    """By any line of parents, of which the advisor was shown only the first."""
    level = {other}
    while level and concept not in level:
        level = {parent for each in level for parent in subject.terms.known[each]}
    return bool(level)
