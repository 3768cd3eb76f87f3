"""Advice on parents, for building and extending."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from raytaxo.advisor.consultation import Consultation
from raytaxo.advisor.forest import Forest
from raytaxo.advisor.inquiry import Inquiry
from raytaxo.advisor.questions import Opinion, Opinions
from raytaxo.policy.inference.decoding import Placement
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.inference.survey import Survey, join
from raytaxo.policy.term_set import TOP
from raytaxo.taxonomy import DOUBTFUL_BELOW, Edge

UNSURE_SHARE = 0.6
"""Of the advisor's weight, for an answer that it calls a guess."""
_DEFINITION_LETTERS = 160


def advised_placement(
    consultation: Consultation, subject: Subject, placement: Placement
) -> Placement:
    own, terms = dict(enumerate(placement.parents)), subject.terms
    subject.votes = {}
    if not consultation.weight or len(terms) < 2:
        return placement
    single = terms.shape == "tree"
    opinions = inquiry(consultation, subject, placement.survey).arrange(Forest(own), single)
    if not opinions:
        return placement
    start, top = {}, TOP
    if single:
        top = _root(own, opinions) if terms.root is None else terms.root
        start = {top: TOP}
        opinions = {
            t: o._replace(parent=top) if o.parent == TOP else o for t, o in opinions.items()
        }
        opinions[top] = Opinion(TOP, True)
    survey = blended(subject, placement.survey, own, opinions, consultation.weight)
    twins = {
        twin: term
        for twin, term in placement.twins.items()
        if twin != top and _may_be_twins(twin, term, opinions, {})
    }
    heads = {opinion.parent for opinion in opinions.values()}
    twins = {twin: term for twin, term in twins.items() if twin not in heads}
    usable = []
    for term, row in enumerate(survey.chances):
        # A strong advisor's guess beats the policy's certainty. Without advice, the policy's
        # episode may have had reason to pass over its likeliest link.
        first, kept = max(row.values(), default=0) + 1e-6, {}
        if term not in opinions:
            kept = {own[term]: first}
        elif consultation.weight > 0.5 and term not in survey.overruled:
            kept = {opinions[term].parent: first}
        barred = {TOP} if single else set()
        usable.append({p: c for p, c in (row | kept).items() if p not in twins and p not in barred})
    parents = join(usable, start, top)
    return Placement([parents[twins.get(term, term)] for term in own], survey, twins)


def advised_survey(
    consultation: Consultation,
    subject: Subject,
    survey: Survey,
    placing: Sequence[int],
    inner: bool = False,
) -> Survey:
    """With the advisor's parents, among the subject's known concepts, for the terms `placing`."""
    subject.votes = {}
    if not consultation.weight:
        return survey
    opinions = inquiry(consultation, subject, survey).place(known_forest(subject), placing, inner)
    rows = {term: survey.chances[term] for term in placing}
    own = {term: max(row, key=row.__getitem__, default=TOP) for term, row in rows.items()}
    return blended(subject, survey, own, opinions, consultation.weight)


def known_forest(subject: Subject) -> Forest:
    """The concepts in use, each under its first parent."""
    return Forest(
        {
            concept: parents[0] if parents else TOP
            for concept, parents in subject.terms.known.items()
            if not subject.concepts[concept].metadata.get("obsolete")
        }
    )


def inquiry(consultation: Consultation, subject: Subject, survey: Survey) -> Inquiry:
    labels, terms, entries = [concept.label for concept in subject.concepts], subject.terms, []
    for term, label in enumerate(labels):
        notes = [terms.definitions[term][:_DEFINITION_LETTERS]] if term in terms.definitions else []
        if stated := [mention for mention in terms.mentions.get(term, []) if mention.exact]:
            likeliest = max(stated, key=lambda mention: mention.times)
            notes.append(f"the user's text calls it a kind of {labels[likeliest.parent]}")
        if term == terms.root and not terms.known:
            notes.append("the top")
        entries.append(f"{label} ({'; '.join(notes)})" if notes else label)
    return Inquiry(consultation, entries, survey.chances)


def say_of(opinion: Opinion, weight: float) -> float:
    return weight if opinion.sure else weight * UNSURE_SHARE


def blended(
    subject: Subject, survey: Survey, own: Mapping[int, int], opinions: Opinions, weight: float
) -> Survey:
    """Each opinion takes its share of the term's chances, unless the user's text decided them."""
    chances = list(survey.chances)
    for term, opinion in opinions.items():
        if term not in survey.overruled:
            parent, share = opinion.parent, say_of(opinion, weight)
            row = {other: (1 - share) * chance for other, chance in chances[term].items()}
            row[parent] = row.get(parent, 0) + share
            chances[term] = dict(sorted(row.items(), key=lambda each: -each[1]))
    subject.votes = {term: (own[term], opinion.parent) for term, opinion in opinions.items()}
    known = subject.terms.known
    same = {pair: c for pair, c in survey.same.items() if _may_be_twins(*pair, opinions, known)}
    return replace(survey, chances=chances, same=same)


def with_disputes(
    consultation: Consultation,
    subject: Subject,
    edges: Collection[Edge],
    unplaced: Sequence[str] = (),
) -> dict[str, Any]:
    """A taxonomy's metadata: who advised, and for `review` the doubtful and the disputed links."""
    votes = (subject.votes or {}).items()
    disputed = {subject.concepts[term].id for term, (own, advised) in votes if own != advised}
    by_doubt = sorted((edge.confidence or 0, edge.child) for edge in edges)
    review = [child for chance, child in by_doubt if chance < DOUBTFUL_BELOW or child in disputed]
    return {"advisor": consultation.summary(), "review": [*unplaced, *review]}


def _root(own: Mapping[int, int], opinions: Opinions) -> int:
    """Of the advisor's top terms, the one with the most children; failing those, the policy's."""
    children = Counter(opinion.parent for opinion in opinions.values())
    tops = [term for term, opinion in opinions.items() if opinion.parent == TOP]
    return max(tops or [term for term in own if own[term] == TOP], key=children.__getitem__)


def _may_be_twins(a: int, b: int, opinions: Opinions, known: Mapping[int, list[int]]) -> bool:
    """Synonyms share a parent."""
    first, second = (
        {opinions[term].parent} if term in opinions else set(known.get(term, ())) for term in (a, b)
    )
    return not first or not second or bool(first & second)
