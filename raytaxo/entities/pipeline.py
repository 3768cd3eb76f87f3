"""Runs the three stages on a request, and merges what they say."""

from collections import defaultdict
from functools import partial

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
from raytaxo.progress import PhaseProgress
from raytaxo.taxonomy import Concept, Taxonomy


def run(
    classifier: Classifier,
    request: ClassifyRequest,
    *,
    adapt: bool = True,
    progress: PhaseProgress = lambda *_: None,
) -> Taxonomy:
    if classifier.settings.language != request.language:
        raise InputError(
            f"The classifier is for {classifier.settings.language!r}, "
            f"but the language asked for is {request.language!r}."
        )
    terms, concepts = [*request.concepts, *request.entities], len(request.concepts)
    known = known_concepts(request.seeds, request.concepts)
    claims = seed_claims(terms, concepts, known)
    if request.corpus is not None:
        claims += pattern_claims(terms, concepts, request.corpus)
    learned = learn_rules(mined_concepts(request.corpus, request.concepts) | known)
    suffixes = Suffixes(terms, concepts, request.rules, learned)
    claims += suffixes.claims

    asked = defaultdict(set)
    for claim in claims:
        if not claim.sure:
            asked[claim.child].add(claim.parent)
    lexicon = training_lexicon(request.seeds, request.corpus) if adapt else NameGraph([], [])
    with classifier.turn, adapted(classifier, lexicon, partial(progress, "Adapting")) as adaptation:
        threshold = classifier.settings.threshold
        probabilities, vectors = judge(
            classifier, terms, concepts, asked, partial(progress, "Classifying")
        )

    claims = upheld(claims, probabilities, threshold, suffixes)
    edges = merge(claims + resemblances(claims, vectors, concepts), terms, concepts)
    typed = {edge.child for edge in edges}
    nodes = [
        Concept(term, term, metadata={"role": "concept" if i < concepts else "entity"})
        for i, term in enumerate(terms)
    ]
    metadata = {
        "language": request.language,
        "untyped": [entity for entity in request.entities if entity not in typed],
        "threshold": threshold,
        "pairs_classified": len(probabilities),
        "adaptation": adaptation,
        "learned_rules": [rule.model_dump() for rule in learned if rule.gives],
    }
    return Taxonomy(nodes, edges, metadata)
