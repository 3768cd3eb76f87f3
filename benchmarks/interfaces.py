"""Seconds for each feature through the library, the command line and HTTP.

    python benchmarks/interfaces.py TAXONOMY TEXT [--large 1000]

Terms are drawn from TAXONOMY's leaves and text from the start of TEXT. The command line's time
includes its start. The library and the server have answered a request of that kind before.
"""

import argparse
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests
from serving import server
from speed import seconds

import raytaxo
from raytaxo import Taxonomy
from raytaxo.mining import select_terms
from raytaxo.policy.policy import Policy

SMALL, CHARACTERS_FOR_EACH_TERM = 20, 1000


@dataclass
class Job:
    name: str
    call: Callable[[], object]
    command: str
    path: str
    body: dict[str, Any] | bytes


def jobs(policy: Policy, source: Taxonomy, corpus: str, size: int, seed: int) -> Iterator[Job]:
    """Each feature on inputs of about `size` terms, which are also written to files."""
    graph = source.to_networkx()
    leaves = sorted(node for node in graph if not graph.out_degree(node))
    drawn = random.Random(seed).sample(leaves, size // 4)
    terms = [source.concepts[node].label for node in drawn]
    others = [node for node in source.concepts if node not in drawn]
    known = Taxonomy.from_networkx(graph.subgraph(others[:size]))
    labels = [concept.label for concept in known.concepts.values()]
    text = corpus[: size * CHARACTERS_FOR_EACH_TERM]
    files = {"new": terms, "labels": labels, "concepts": labels[: size // 5], "text": [text]}
    for name, lines in files.items():
        Path(f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")
    known.write("known.json")
    known.write("known.ttl")

    def build_from_text() -> None:
        evidence = raytaxo.mine([text])
        policy.build(*select_terms(evidence), corpus=evidence)

    yield Job(
        f"Build {size:,} terms",
        partial(policy.build, labels),
        "build labels.txt -o",
        "taxonomies",
        {"terms": labels},
    )
    yield Job(
        f"Extend {size:,} terms by {len(terms)}",
        partial(policy.extend, known, terms),
        "extend known.json new.txt -o",
        "taxonomies/extend",
        {"taxonomy": known.to_dict(), "terms": terms},
    )
    yield Job(
        f"Organize {len(terms)} terms",
        partial(policy.organize, terms),
        "organize new.txt -o",
        "taxonomies/organize",
        {"terms": terms},
    )
    yield Job(
        f"Audit {size:,} concepts",
        partial(policy.audit, known),
        "audit known.json -o",
        "taxonomies/audit",
        {"taxonomy": known.to_dict()},
    )
    kilobytes = f"{len(text) // 1000:,} kB"
    yield Job(
        f"Mine {kilobytes}",
        partial(raytaxo.mine, [text]),
        "mine text.txt -o",
        "mine",
        {"text": text},
    )
    yield Job(
        f"Build from {kilobytes} of text",
        build_from_text,
        "build --corpus text.txt -o",
        "taxonomies",
        {"text": text},
    )
    yield Job(
        f"Classify {len(terms)} entities by {size // 5} concepts",
        partial(raytaxo.classify, terms, files["concepts"]),
        "classify new.txt concepts.txt -o",
        "classify",
        {"entities": terms, "concepts": files["concepts"]},
    )
    yield Job(
        f"Read {size:,} concepts of Turtle",
        lambda: raytaxo.read_taxonomy("known.ttl").write("out.json"),
        "convert known.ttl",
        "files/taxonomy?filename=known.ttl",
        Path("known.ttl").read_bytes(),
    )


def post(url: str, job: Job) -> None:
    body = {"data" if isinstance(job.body, bytes) else "json": job.body}
    requests.post(f"{url}/v1/{job.path}", **body).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taxonomy", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--large", type=int, default=1000)
    args = parser.parse_args()
    source, corpus = raytaxo.read_taxonomy(args.taxonomy), args.text.read_text(encoding="utf-8")
    draw = partial(jobs, raytaxo.load(), source, corpus)
    rows = []
    with TemporaryDirectory() as folder, chdir(folder):
        for job in draw(SMALL, 0):
            job.call()
        for size in (SMALL, args.large):
            for job in draw(size, 1):
                command = [sys.executable, "-m", "raytaxo", *job.command.split(), "out.json"]
                run = partial(subprocess.run, command, check=True, capture_output=True)
                rows.append((job, seconds(job.call), seconds(run)))
        with server(None) as (url, _):
            # Costlier requests go to other replicas, which start on demand.
            for job in [*draw(SMALL, 0), *draw(args.large, 0)]:
                post(url, job)
            print("| Job | Library | Command line | HTTP |")
            for job, *local in rows:
                times = [*local, seconds(partial(post, url, job))]
                print(f"| {job.name} |", *(f"{taken:.2f} |" for taken in times), flush=True)


if __name__ == "__main__":
    main()
