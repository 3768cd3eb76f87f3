"""An audit from start to end: rules, a screen by likeness, then the network on the suspects."""

from collections.abc import Collection

from raytaxo.advisor.consultation import Consultation
from raytaxo.errors import LimitError
from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.advice.findings import advised_findings
from raytaxo.policy.auditing import misplacement
from raytaxo.policy.auditing.crowding import crowded
from raytaxo.policy.auditing.duplicates import duplicates, read_pairs
from raytaxo.policy.auditing.findings import Finding, dismissed_in, ranked
from raytaxo.policy.auditing.outline import Outline
from raytaxo.policy.auditing.reversals import read_reversals, reversed_links, turnable
from raytaxo.policy.auditing.rules import broken_rules
from raytaxo.policy.auditing.screening import screen
from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.inference.survey import Survey
from raytaxo.policy.network.base import Network
from raytaxo.progress import Progress, part_of
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.checks import MAX_TERMS

MOST_ORPHANS = 40


def audit_tree(
    network: Network,
    tree: Taxonomy,
    language: str,
    threshold: float,
    progress: Progress | None,
    consultation: Consultation | None = None,
    hidden: Collection[str] = (),
) -> list[Finding]:
    """`tree` has its cycles set aside. `hidden` names sources of the lexicon not to use."""
    if len(tree) > MAX_TERMS:
        raise LimitError(
            f"The taxonomy has {len(tree):,} concepts, and the model audits up to {MAX_TERMS:,}. "
            "Audit a branch, or by the rules only."
        )
    findings, dismissed = broken_rules(tree), dismissed_in(tree)
    subject, outline = outline_of(network, tree, language, hidden, part_of(progress, 0, 45))
    ids = [concept.id for concept in subject.concepts]

    def settled(kind: str) -> set[int]:
        return {i for i, id in enumerate(ids) if (id, kind) in dismissed} | set(outline.barred)

    if outline.parents:
        guesses = screen(outline, part_of(progress, 45, 48))
        suspects = misplacement.suspects(guesses, settled("misplaced"))
        lone = {
            f.concept
            for f in findings
            if f.kind == "orphan" and (f.concept, f.kind) not in dismissed
        }
        orphans = {id: i for i, id in enumerate(ids) if id in lone}
        placing = [*suspects, *list(orphans.values())[:MOST_ORPHANS]]
        survey = Survey.blank(len(ids))
        if placing:
            report = part_of(progress, 48, 85)
            survey = likely_parents(network, outline.terms, placing, outline.barred, report)

        for at, finding in enumerate(findings):
            if finding.kind == "orphan" and finding.concept in orphans:
                chances = misplacement.choices(outline, guesses, survey, orphans[finding.concept])
                findings[at] = misplacement.with_a_home(finding, ids, chances)
        findings += misplacement.misplaced(tree, ids, outline, guesses, survey, suspects)
        if consultation:
            findings = advised_findings(consultation, tree, subject, guesses.chances, findings)

    kept = settled("reversed")
    links = [link for link in turnable(outline) if link[0] not in kept]
    reversals = read_reversals(network, outline, links, part_of(progress, 85, 89))
    findings += reversed_links(tree, ids, outline, reversals)
    same = read_pairs(network, outline, part_of(progress, 89, 95))
    findings += duplicates(tree, ids, outline, same)
    parents, report = sorted(set(outline.parents) - settled("crowded")), part_of(progress, 95, 100)
    findings += crowded(network, tree, ids, outline, parents, language, threshold, report)
    report(1, 1)
    return ranked(findings, tree, threshold)


def outline_of(
    network: Network,
    tree: Taxonomy,
    language: str,
    hidden: Collection[str],
    progress: Progress | None = None,
) -> tuple[Subject, Outline]:
    subject = Subject.of_taxonomy(tree, [], language, None, Lexicon())
    [subject.terms] = network.impress([subject.terms.consulting(network.lexicon, hidden)], progress)
    barred = {i for i, concept in enumerate(subject.concepts) if concept.metadata.get("obsolete")}
    return subject, Outline(subject.terms, barred, network.lexicon.atlas)
