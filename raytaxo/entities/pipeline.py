"""Runs the three stages on a request, and merges what they say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from raytaxo.entities.by_policy import policy_claims
from raytaxo.entities.claims import Claim
from raytaxo.entities.classifier.adapting import adapted
from raytaxo.entities.classifier.model import Classifier
from raytaxo.entities.judging import judge
from raytaxo.entities.merging import merge, upheld
from raytaxo.entities.request import ClassifyRequest
from raytaxo.entities.resemblance import resemblances
from raytaxo.entities.rules import learn_rules
from raytaxo.entities.seeds import (
    known_concepts,
    mined_concepts,
    pattern_claims,
    seed_claims,
    training_lexicon,
)
from raytaxo.entities.suffixes import Suffixes
from raytaxo.errors import InputError
from raytaxo.lexicon.graph import NameGraph
from raytaxo.policy.policy import Policy
from raytaxo.progress import PhaseProgress
from raytaxo.taxonomy import Concept, Taxonomy
from raytaxo.text.terms import term_key


def run(
    model: Classifier | Policy,
    request: ClassifyRequest,
    *,
    adapt: bool = True,
    progress: PhaseProgress = lambda *_: None,
) -> Taxonomy:
    if not model.settings.speaks(request.language):
        raise InputError(
            f"The {model.noun} is for {model.settings.language!r}, "
            f"but the language asked for is {request.language!r}."
        )
    terms, concepts = [*request.concepts, *request.entities], len(request.concepts)
    known = known_concepts(request.seeds, request.concepts)
    claims = seed_claims(terms, concepts, known)
    place = {concept: i for i, concept in enumerate(request.concepts)}
    claims += [
        Claim(place[child], place[parent], "seeds", 1.0, []) for child, parent in request.links
    ]
    if request.corpus is not None:
        claims += pattern_claims(terms, concepts, request.corpus)
    learned = learn_rules(mined_concepts(request.corpus, request.concepts) | known)
    suffixes = Suffixes(terms, concepts, request.rules, learned)
    claims += suffixes.claims

    details: dict[str, Any] = {}
    if isinstance(model, Policy):
        members = _members(known, request.concepts)
        report = partial(progress, "Classifying")
        claims = policy_claims(model, request, claims, suffixes, members, report)
    else:
        claims, details = _classifier_claims(model, request, claims, suffixes, adapt, progress)
    if not request.hierarchy:
        claims = [claim for claim in claims if claim.child >= concepts or claim.stage == "seeds"]
    edges = merge(claims, terms, concepts)
    typed = {edge.child for edge in edges}
    nodes = [
        Concept(
            term,
            term,
            request.definitions.get(term),
            [],
            {"role": "concept" if i < concepts else "entity"},
        )
        for i, term in enumerate(terms)
    ]
    metadata = {
        "language": request.language,
        "untyped": [entity for entity in request.entities if entity not in typed],
        "learned_rules": [rule.model_dump() for rule in learned if rule.gives],
    }
    return Taxonomy(nodes, edges, metadata | details)


def _members(known: Mapping[str, Iterable[str]], concepts: Sequence[str]) -> dict[int, list[str]]:
    place = {term_key(concept): i for i, concept in enumerate(concepts)}
    members = defaultdict(list)
    for term, above in known.items():
        for concept in above:
            members[place[concept]].append(term)
    return dict(members)


def _classifier_claims(
    classifier: Classifier,
    request: ClassifyRequest,
    claims: list[Claim],
    suffixes: Suffixes,
    adapt: bool,
    progress: PhaseProgress,
) -> tuple[list[Claim], dict[str, Any]]:
    terms, concepts = [*request.concepts, *request.entities], len(request.concepts)
    asked = defaultdict(set)
    for claim in claims:
        if not claim.sure:
            asked[claim.child].add(claim.parent)
    graph = training_lexicon(request.seeds, request.corpus) if adapt else NameGraph([], [])
    with classifier.turn, adapted(classifier, graph, partial(progress, "Adapting")) as adaptation:
        threshold = classifier.settings.threshold
        probabilities, vectors = judge(
            classifier, terms, concepts, asked, partial(progress, "Classifying")
        )
    claims = upheld(claims, probabilities, threshold, suffixes)
    return claims + resemblances(claims, vectors, concepts), {
        "threshold": threshold,
        "pairs_classified": len(probabilities),
        "adaptation": adaptation,
    }
