"""An audit from start to end: rules, a screen by likeness, then the network on the suspects."""

from raytaxo.advisor.consultation import Consultation
from raytaxo.policy.advice.findings import advised_findings
from raytaxo.policy.auditing.findings import Finding, dismissed_in, ranked
from raytaxo.policy.auditing.misplacement import misplaced, suspects
from raytaxo.policy.auditing.rules import broken_rules
from raytaxo.policy.auditing.screening import Outline, screen
from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.network.base import Network
from raytaxo.progress import Progress, part_of
from raytaxo.taxonomy import Taxonomy


def audit_tree(
    network: Network,
    tree: Taxonomy,
    language: str,
    threshold: float,
    progress: Progress | None,
    consultation: Consultation | None = None,
) -> list[Finding]:
    """`tree` has its cycles set aside."""
    findings, dismissed = broken_rules(tree), dismissed_in(tree)
    subject = Subject.of_taxonomy(tree, [], language, None, network.lexicon)
    ids = [concept.id for concept in subject.concepts]
    barred = {i for i, c in enumerate(subject.concepts) if c.metadata.get("obsolete")}
    [subject.terms] = network.impress([subject.terms], part_of(progress, 0, 45))
    outline = Outline(subject.terms, barred)
    if outline.parents:
        guesses = screen(outline, part_of(progress, 45, 50))
        settled = barred | {i for i, id in enumerate(ids) if (id, "misplaced") in dismissed}
        if placing := suspects(outline, guesses, settled):
            survey = likely_parents(
                network, subject.terms, placing, barred, part_of(progress, 50, 100)
            )
            findings += misplaced(tree, ids, outline, guesses, survey)
        if consultation:
            findings = advised_findings(consultation, tree, subject, guesses.chances, findings)
    return ranked(findings, tree, threshold)
