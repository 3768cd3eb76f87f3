"""Speed of the list policy beside a pair encoder of the same size, and how building scales.

    python benchmarks/speed.py peers GOLD [--trees 32]
    python benchmarks/speed.py size TERMS [--sizes 1000 10000]
    python benchmarks/speed.py embedding TERMS
    python benchmarks/speed.py start TERMS

TERMS is a term list or, for `size` and `embedding`, a taxonomy whose labels are sampled.
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import batched
from pathlib import Path

import torch

import raytaxo
from raytaxo.models.pretrained import load_pretrained
from raytaxo.policy.policy import Policy
from raytaxo.training.data.splits import read_gold_trees
from raytaxo.training.objective import ObjectiveSettings, backward


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def peers(args: argparse.Namespace) -> None:
    """No term is cached: each policy meets each tree's terms for the first time."""
    trees = random.Random(0).sample(read_gold_trees([args.path]), args.trees)
    few = trees[:8]  # the pair encoder trains on a tree for five seconds
    settings = raytaxo.load(args.model).settings
    if args.encoder:
        settings = settings.model_copy(update={"encoder": args.encoder, "revision": None})
    as_pairs = {"architecture": "pair", "forests": False, "state_dim": 0, "decoder": "arborescence"}
    taken = []
    for each in (settings, settings.model_copy(update=as_pairs)):
        policy = Policy.create(each, seed=0)
        policy.build(["warm", "up"])
        building = seconds(partial(policy.build_many, [tree.request() for tree in trees]))
        training = seconds(partial(backward, policy, few, "warm_start", ObjectiveSettings()))
        taken.append((building / len(trees), training / len(few)))
    for job, ours, theirs in zip(("building", "training"), *taken, strict=True):
        rates = f"list {1 / ours:.2f}, pair {1 / theirs:.3f} trees/s"
        print(f"{job}: {rates}; {theirs / ours:.1f} times as fast")


def size(args: argparse.Namespace) -> None:
    labels = sorted({c.label for c in raytaxo.read_taxonomy(args.path).concepts.values()})
    policy = raytaxo.load(args.model)
    for count in args.sizes:
        taken = seconds(partial(policy.build, random.Random(0).sample(labels, count)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{count:,} terms: {taken:.1f} s, peak memory {peak:.2f} GB", flush=True)


def embedding(args: argparse.Namespace) -> None:
    """Building 1,000 terms, beside embedding each once with the plain encoder in float32."""
    labels = sorted({c.label for c in raytaxo.read_taxonomy(args.path).concepts.values()})
    terms = sorted(random.Random(0).sample(labels, 1000), key=len)
    policy = raytaxo.load(args.model)
    tokenizer, model = load_pretrained(policy.settings, torch.float32)

    @torch.inference_mode()
    def embed() -> None:
        for some in batched(terms, 32, strict=False):
            model(**tokenizer(list(some), padding=True, return_tensors="pt"))

    plain, building = seconds(embed), seconds(partial(policy.build, terms))
    print(
        f"building {building:.1f} s, embedding {plain:.1f} s: {building / plain:.1f} times as long"
    )


def start(args: argparse.Namespace) -> None:
    settings = raytaxo.load(args.model).settings
    bare = (
        "import torch, transformers as t\n"
        f"for kind in t.AutoTokenizer, t.AutoModel: kind.from_pretrained({settings.encoder!r}, "
        f"revision={settings.revision!r}, local_files_only=True)"
    )
    model = ["--model", args.model] if args.model else []
    commands = {
        "raytaxo --help": ["-m", "raytaxo", "--help"],
        "raytaxo build": ["-m", "raytaxo", "build", args.path, *model],
        "importing torch": ["-c", "import torch"],
        "importing torch and loading the encoder": ["-c", bare],
    }
    for name, command in commands.items():
        run = partial(subprocess.run, [sys.executable, *command], check=True, capture_output=True)
        print(f"{name}: {min(seconds(run) for _ in range(3)):.2f} s")


def main() -> None:
    jobs = {job.__name__: job for job in (peers, size, embedding, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("path", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--encoder", help="for peers: another encoder than the policy's")
    parser.add_argument("--trees", type=int, default=32)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10000])
    args = parser.parse_args()
    jobs[args.job](args)


if __name__ == "__main__":
    main()
