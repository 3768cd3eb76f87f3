"""How right `organize` is to merge, and how its groups compare with those of topic models.

    python benchmarks/organizing.py merges TAXONOMY ... [--lists N] [--model URI]
    python benchmarks/organizing.py groups SETS.jsonl [--method bertopic] [--model URI]

`merges` lists a few families of siblings, which are hard to tell apart, with some of their
synonyms. `groups` reads lines of {"source", "language", "size", "parents": {term: parent}} and
organizes the leaves of the small English ones. BERTopic and Turftopic must be installed for their
turn; they get the policy's own vectors, and settings for lists this short.
"""

import argparse
import json
import random
from collections.abc import Callable, Mapping
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np

import raytaxo
from raytaxo.policy.policy import Policy
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.terms import fold, spelling_key

type Names = dict[str, str]
"""The name of each term's group, if it is in one."""

NEAR = 0.7


def pairs(groups: Mapping[str, str]) -> set[tuple[str, str]]:
    return {(a, b) for a, b in combinations(sorted(groups), 2) if groups[a] == groups[b]}


def with_synonyms(tree: Taxonomy, rng: random.Random) -> dict[str, str]:
    """About 40 names, each with the id of its concept."""
    families: dict[str, list[str]] = {}
    for edge in tree.edges:
        families.setdefault(edge.parent, []).append(edge.child)
    meanings: dict[str, str] = {}
    for family in rng.sample(list(families.values()), len(families)):
        if len(meanings) < 40 and any(tree.concepts[child].synonyms for child in family):
            for child in rng.sample(family, min(len(family), 8)):
                concept = tree.concepts[child]
                meanings |= dict.fromkeys([concept.label, *concept.synonyms[:1]], child)
    return meanings


def merges(policy: Policy, args: argparse.Namespace) -> None:
    found, real = [], []
    for path in args.files:
        tree, rng = raytaxo.read_taxonomy(path), random.Random(0)
        for _ in range(args.lists):
            meanings = with_synonyms(tree, rng)
            concepts = policy.organize(meanings, depth=1).concepts.values()
            merged = pairs({name: c.id for c in concepts for name in [c.label, *c.synonyms]})
            # Case and plurals are too easy to count.
            merged, same = (
                {(a, b) for a, b in each if spelling_key(a) != spelling_key(b)}
                for each in (merged, pairs(meanings))
            )
            found += [pair in same for pair in merged]
            real += [pair in merged for pair in same]
            for first, second in sorted(merged - same):
                print(f"wrong: {first} = {second}")
    print(f"{sum(found)} of {len(found)} merges are right, of {len(real)} pairs of synonyms")


def vectors_of(policy: Policy, terms: list[str]) -> np.ndarray:
    return policy.network.encoder.embed([fold(term) for term in terms]).cpu().numpy()


def by_raytaxo(policy: Policy, terms: list[str]) -> Names:
    return {e.child: e.parent for e in policy.organize(terms).edges if e.child in terms}


def topic_steps() -> tuple:
    from sklearn.cluster import HDBSCAN
    from sklearn.decomposition import PCA

    return PCA(5, random_state=0), HDBSCAN(min_cluster_size=2, copy=True)


def by_bertopic(policy: Policy, terms: list[str]) -> Names:
    from bertopic import BERTopic

    reduction, clustering = topic_steps()
    model = BERTopic(umap_model=reduction, hdbscan_model=clustering)
    topics, _ = model.fit_transform(terms, vectors_of(policy, terms))
    return {
        term: " ".join(word for word, _ in model.get_topic(topic)[:3])
        for term, topic in zip(terms, topics, strict=True)
        if topic >= 0
    }


def by_turftopic(policy: Policy, terms: list[str]) -> Names:
    from sklearn.feature_extraction.text import CountVectorizer
    from turftopic import ClusteringTopicModel
    from turftopic.encoders import ExternalEncoder

    class PolicyEncoder(ExternalEncoder):
        def encode(self, sentences: list[str], **_: object) -> np.ndarray:
            return vectors_of(policy, list(sentences))

    reduction, clustering = topic_steps()
    model = ClusteringTopicModel(
        encoder=PolicyEncoder(),
        vectorizer=CountVectorizer(),
        dimensionality_reduction=reduction,
        clustering=clustering,
    )
    topics, keywords = model.fit_predict(terms), dict(model.get_topics(3))
    return {
        term: " ".join(word for word, _ in keywords[topic])
        for term, topic in zip(terms, topics, strict=True)
        if topic >= 0
    }


METHODS: dict[str, Callable[[Policy, list[str]], Names]] = {
    "raytaxo": by_raytaxo,
    "bertopic": by_bertopic,
    "turftopic": by_turftopic,
}


def groups(policy: Policy, args: argparse.Namespace) -> None:
    figures: dict[str, list[tuple[float, float]]] = {}
    for line in (line for path in args.files for line in path.read_text("utf-8").splitlines()):
        record = json.loads(line)
        wanted = (record["language"], record["size"]) == ("en", "small")
        if wanted and len(rows := figures.setdefault(record["source"], [])) < args.lists:
            parents = record["parents"]
            truth = {term: above for term, above in parents.items() if term not in parents.values()}
            names = METHODS[args.method](policy, sorted(truth))
            ours, theirs = (vectors_of(policy, [each[t] for t in names]) for each in (names, truth))
            found, real = pairs(names), pairs(truth)
            near = ((ours * theirs).sum(1) >= NEAR).sum() / len(truth)
            rows.append((2 * len(found & real) / max(len(found) + len(real), 1), near))
    f1, near = (fmean(fmean(row[i] for row in rows) for rows in figures.values()) for i in (0, 1))
    print(f"{args.method}: pair F1 {100 * f1:.1f}, names near {100 * near:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=["merges", "groups"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--lists", type=int, default=12, help="from each source")
    parser.add_argument("--method", choices=METHODS, default="raytaxo")
    parser.add_argument("--model")
    args = parser.parse_args()
    {"merges": merges, "groups": groups}[args.task](raytaxo.load(args.model, "en"), args)


if __name__ == "__main__":
    main()
