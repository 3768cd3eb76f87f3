"""Entity typing on the Chinese data sets. Each subcommand prints its figures."""

import argparse
import resource
import time
import zlib
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import torch

import raytaxo
from raytaxo.entities.classifier.examples import Labelled, LabelledExamples
from raytaxo.entities.classifier.fitting import pair_scores, set_threshold, updates
from raytaxo.entities.classifier.model import Classifier
from raytaxo.entities.classifier.settings import ClassifierSettings, FitSettings
from raytaxo.text.terms import fold

HEADS = {
    "both": {"bilstm": True, "attention": True},
    "bilstm": {"bilstm": True, "attention": False},
    "attention": {"bilstm": False, "attention": True},
    "neither": {"bilstm": False, "attention": False},
}


TYPES = {
    "bacteria": "细菌",
    "disease": "疾病",
    "drug": "药物",
    "inspection": "检查项目",
    "specialty": "科室",
    "symptom": "症状",
    "virus": "病毒",
}

Pairs = set[tuple[str, str]]


def bucket(text: str, buckets: int) -> int:
    return zlib.crc32(text.encode()) % buckets


def lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def bk_split(data: Path, split: str) -> tuple[list[Labelled], list[Labelled], list[Labelled]]:
    """Train, dev and test pairs. In the split "unseen", no two of them share a concept."""
    parts: tuple[list[Labelled], ...] = [], [], []
    for number in range(5):
        for line in lines(data / "bk" / f"partition{number}.txt"):
            child, parent, label = line.split("\t")
            pair = Labelled(fold(child), fold(parent), label.strip() == "1")
            if split == "unseen":
                test, dev = bucket(parent, 10) < 2, bucket(parent, 10) == 2
            else:
                test, dev = number == 0, bucket(line, 10) == 0
            parts[2 if test else 1 if dev else 0].append(pair)
    return parts[0], parts[1], parts[2]


def pairs(args: argparse.Namespace) -> None:
    """Train on bk/ from the pretrained encoder, and score pairs that training never saw."""
    for seed in args.seeds:
        for head in args.heads:
            for split in args.splits:
                train, dev, test = bk_split(args.data, split)
                classifier = Classifier.create(
                    ClassifierSettings(language="zh", **HEADS[head]), seed
                )
                settings = FitSettings(steps=args.steps, batch_size=64, seed=seed)
                list(updates(classifier, LabelledExamples(train, dev), settings))
                on_dev = set_threshold(classifier, dev)
                found = classifier.probabilities([pair[:2] for pair in test])
                on_test = pair_scores(found >= classifier.settings.threshold, test)
                votes = Counter(pair[1:] for pair in train + dev)
                majority = [votes[p.parent, True] > votes[p.parent, False] for p in test]
                print(
                    f"{split}, head {head}, seed {seed}: {show(on_test)} on {len(test)} pairs "
                    f"(dev F1 {on_dev['f1']:.1f}, threshold {on_dev['threshold']}); "
                    f"each concept's majority label: {show(pair_scores(np.array(majority), test))}",
                    flush=True,
                )


def part_of(entity: str) -> str:
    """Rules and constants are tuned on the dev entities only."""
    return "dev" if bucket(entity, 3) == 0 else "test"


def typed_gold(data: Path) -> Pairs:
    folder = data / "typed_entities"
    return {(e.strip(), c) for name, c in TYPES.items() for e in lines(folder / f"{name}.txt")}


def covid_gold(data: Path) -> Pairs:
    rows = (line.rpartition(";") for line in lines(data / "covid_entity_concept.csv"))
    return {(entity.strip(), concept.strip()) for entity, _, concept in rows}


def typed_sample(data: Path, part: str, size: int) -> Pairs:
    """`size` entities of each type, or all that it has, each with every type that lists it."""
    gold, chosen = typed_gold(data), set()
    for concept in TYPES.values():
        members = sorted(e for e, c in gold if c == concept and part_of(e) == part)
        chosen.update(Random(0).sample(members, len(members))[:size])
    return {pair for pair in gold if pair[0] in chosen - set(TYPES.values())}


def covid_sample(data: Path, part: str, size: int) -> tuple[Pairs, list[str]]:
    """The gold of `size` entities, and the 1,000 most frequent concepts."""
    gold = sorted(covid_gold(data))
    concepts = [concept for concept, _ in Counter(c for _, c in gold).most_common(1000)]
    listed = set(concepts)
    entities = sorted({e for e, c in gold if c in listed and part_of(e) == part} - listed)
    chosen = set(Random(0).sample(entities, len(entities))[:size])
    return {(e, c) for e, c in gold if e in chosen and c in listed}, concepts


def edge_scores(found: Pairs, gold: Pairs) -> dict[str, float]:
    every = [Labelled(*pair, pair in gold) for pair in found | gold]
    return pair_scores(np.array([pair[:2] in found for pair in every]), every)


def report(taxonomy: raytaxo.Taxonomy, gold: Pairs, *, by_concept: bool = False) -> None:
    entities = {entity for entity, _ in gold}
    stages = {
        (e.child, e.parent): e.metadata["stage"] for e in taxonomy.edges if e.child in entities
    }
    print(
        f"{len(entities)} entities, {len(gold)} gold pairs: {show(edge_scores(set(stages), gold))}"
    )
    right = Counter(stage for pair, stage in stages.items() if pair in gold)
    for stage, count in Counter(stages.values()).most_common():
        print(
            f"  {stage}: {count / len(stages):.0%} of the edges, "
            f"{right[stage] / right.total():.0%} of the right ones, "
            f"precision {right[stage] / count:.0%}"
        )
    for concept in TYPES.values() if by_concept else []:
        found, wanted = ({p for p in pairs if p[1] == concept} for pairs in (stages, gold))
        print(f"  {concept} ({len(wanted)}): {show(edge_scores(found, wanted))}")
    print(f"  adaptation: {taxonomy.metadata['adaptation']}")


def types(args: argparse.Namespace) -> None:
    """Micro F1 on a balanced sample of typed_entities/, given only the names of the types."""
    from raytaxo.mining import mine_paths

    gold = typed_sample(args.data, args.part, args.size)
    corpus = mine_paths(args.corpus, "zh", workers=1) if args.corpus else None
    entities = {entity for entity, _ in gold}
    taxonomy = raytaxo.classify(entities, TYPES.values(), corpus, language="zh", model=args.model)
    report(taxonomy, gold, by_concept=True)


def scale(args: argparse.Namespace) -> None:
    """Time and memory for many entities by 1,000 concepts, and F1 on the noisy COVID gold."""
    from raytaxo.entities.api import load_classifier
    from raytaxo.entities.judging import judge

    gold, concepts = covid_sample(args.data, args.part, args.size)
    scored = sorted({entity for entity, _ in gold})
    others = sorted({entity for entity, _ in typed_gold(args.data)} - {*scored, *concepts})
    entities = scored + Random(0).sample(others, args.size - len(scored))
    wall, cpu = time.perf_counter(), time.process_time()
    taxonomy = raytaxo.classify(entities, concepts, language="zh", hierarchy=True, model=args.model)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{len(entities)} entities by {len(concepts)} concepts, {torch.get_num_threads()} threads: "
        f"{wall:.0f} s, CPU {cpu:.0f} s, peak {peak:.2f} GB, "
        f"{taxonomy.metadata['pairs_classified']} pairs classified"
    )
    print("COVID, noisy gold: ", end="")
    report(taxonomy, gold)

    # Every pair of a few entities. Each term is read once and outside the clock, to be fair.
    classifier, rng = load_classifier(args.model, "zh"), Random(1)
    few, some = rng.sample(entities, 50), rng.sample(concepts, 40)
    with torch.no_grad():
        reading = classifier.network.read([fold(term) for term in few + some])
        children, parents = np.indices((len(few), len(some))).reshape(2, -1)
        began = time.process_time()
        classifier.network(reading, children, parents + len(few))
    every = (time.process_time() - began) / len(children) * len(entities) * len(concepts)
    print(f"Every pair, from {len(children)}: CPU {every:.0f} s, {every / cpu:.0f} times as long")

    terms = concepts + rng.sample(scored, min(len(scored), 300))
    judged, _ = judge(classifier, terms, len(concepts), {}, lambda *_: None)
    shortlisted = {(terms[child], terms[parent]) for child, parent in judged}
    wanted = {pair for pair in gold if pair[0] in terms}
    kept = wanted & shortlisted
    print(
        f"The shortlist holds {len(kept) / len(wanted):.0%} of the gold pairs, and a gold concept "
        f"for {len(dict(kept)) / len(dict(wanted)):.0%} of {len(dict(wanted))} entities"
    )


def show(scores: dict[str, float]) -> str:
    return "P {precision:.1f} R {recall:.1f} F1 {f1:.1f}".format(**scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the Chinese data sets")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("pairs", help=pairs.__doc__)
    command.add_argument("--splits", nargs="+", default=["fold0", "unseen"])
    command.add_argument("--heads", nargs="+", choices=HEADS, default=list(HEADS))
    command.add_argument("--seeds", nargs="+", type=int, default=[0])
    command.add_argument("--steps", type=int, default=300)
    command.set_defaults(run=pairs)
    for run, size in ((types, 200), (scale, 20_000)):
        command = commands.add_parser(run.__name__, help=run.__doc__)
        command.add_argument("--size", type=int, default=size)
        command.add_argument("--part", choices=["dev", "test"], default="test")
        command.add_argument("--model")
        if run is types:
            command.add_argument("--corpus", nargs="+", type=Path)
        command.set_defaults(run=run)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
