"""Three rows for a task: the policy alone, an advisor alone with one plain prompt, and both.

    python benchmarks/advisor.py TASK SETS.jsonl URL NAME [--model URI] [--window N] [--share P]

A line of SETS is {"source": ..., "parents": {term: its parent or null}}. Figures are in percent,
averaged over a source's sets and then over sources. --share gives the advisor a budget of that
share of the tokens that it takes without one. The probes' tokens are not counted.
"""

import argparse
import json
import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import networkx as nx
import torch
from openai import OpenAI
from transformers import AutoModel, AutoTokenizer

import raytaxo
from raytaxo.advisor.client import KEY_VARIABLE, WINDOW, Advisor
from raytaxo.advisor.probes import probes
from raytaxo.advisor.questions import estimated_tokens
from raytaxo.policy.auditing.findings import Finding
from raytaxo.policy.policy import Policy
from raytaxo.taxonomy import Taxonomy

OUTLINE = "Reply with the outline alone: a name a line, indented by two spaces a level."
NAME_ENCODER = "sentence-transformers/all-mpnet-base-v2"

type Scores = dict[str, float]


class PlainChat:
    """The verbs as someone would have them by pasting their list into a chat."""

    def __init__(self, advisor: Advisor) -> None:
        self.client = OpenAI(base_url=advisor.url, api_key=os.environ.get(KEY_VARIABLE) or "none")
        self.model, self.tokens = advisor.model, 0

    def build(self, terms: list[str]) -> Taxonomy:
        task = "Arrange these terms in a taxonomy. Use each once, exactly as written, and add none."
        return self.outline(f"{task} {OUTLINE}", terms)

    def organize(self, terms: list[str]) -> Taxonomy:
        task = "Sort these terms into groups, and name each. Keep the terms exactly as written."
        return self.outline(f"{task} {OUTLINE}", terms)

    def extend(self, tree: Taxonomy, terms: list[str]) -> Taxonomy:
        task = 'Give each new term its parent in this taxonomy. Reply with lines "term => parent".'
        lines = self.chat(task, [*drawn(tree), "", "New terms:", *terms])
        pairs = (line.partition("=>") for line in lines)
        links = {term.strip(): parent.strip() for term, _, parent in pairs}
        return Taxonomy.from_networkx(
            nx.DiGraph((p, t) for t, p in links.items() if t in terms and p in tree.concepts)
        )

    def audit(self, tree: Taxonomy) -> list[Finding]:
        task = (
            "Which concepts in this taxonomy are under the wrong parent? Reply with their names "
            "alone, a name a line, the plainest mistakes first."
        )
        return [Finding(line.strip(), "misplaced", 1, "") for line in self.chat(task, drawn(tree))]

    def outline(self, task: str, terms: list[str]) -> Taxonomy:
        graph, above = nx.DiGraph(), [(-1, "")]
        for line in self.chat(task, terms):
            name, indent = line.strip(), len(line) - len(line.lstrip())
            while above[-1][0] >= indent:
                above.pop()
            if name not in graph:
                graph.add_node(name)
                graph.add_edges_from([(above[-1][1], name)] if above[-1][1] else [])
            above.append((indent, name))
        return Taxonomy.from_networkx(graph)

    def chat(self, task: str, lines: Iterable[str]) -> list[str]:
        prompt = "\n".join([task, "", *lines])
        reply = self.client.chat.completions.create(
            model=self.model, messages=[{"role": "user", "content": prompt}]
        )
        text = reply.choices[0].message.content or ""
        self.tokens += reply.usage.total_tokens if reply.usage else estimated_tokens(prompt + text)
        return [line for line in text.splitlines() if line.strip() and not line.startswith("```")]


def drawn(taxonomy: Taxonomy) -> list[str]:
    graph = taxonomy.to_networkx()

    def branch(concept: str, depth: int) -> list[str]:
        below = (line for child in sorted(graph[concept]) for line in branch(child, depth + 1))
        return ["  " * depth + concept, *below]

    return [line for root in taxonomy.roots for line in branch(root, 0)]


def shuffled(gold: nx.DiGraph, leaves_only: bool = True) -> list[str]:
    terms = sorted(gold)
    random.Random(0).shuffle(terms)
    return [term for term in terms if not (leaves_only and gold[term])]


def parents_in(graph: nx.DiGraph) -> dict[str, str]:
    return {child: parent for parent, child in graph.edges}


def f1(found: set[Any], truth: set[Any]) -> float:
    return 200 * len(found & truth) / (len(found) + len(truth) or 1)


def tree(gold: nx.DiGraph, system: Policy | PlainChat) -> Scores:
    built = system.build(shuffled(gold, leaves_only=False))
    scores = {"edge_f1": f1({(e.parent, e.child) for e in built.edges}, set(gold.edges))}
    by_chooser = defaultdict(list)
    for edge in built.edges:
        if chooser := edge.metadata.get("chosen_by"):
            by_chooser[chooser].append(100 * gold.has_edge(edge.parent, edge.child))
    return scores | {f"right_by_{chooser}": fmean(each) for chooser, each in by_chooser.items()}


def organize(gold: nx.DiGraph, system: Policy | PlainChat) -> Scores:
    """The leaves alone: pairs that share a parent, and names with a cosine of 0.7 to the real."""
    leaves, truth = shuffled(gold), parents_in(gold)
    found = parents_in(system.organize(leaves).to_networkx())
    ours, theirs = (
        {(a, b) for a, b in combinations(leaves, 2) if a in each and each[a] == each.get(b)}
        for each in (found, truth)
    )
    near = [t in found and float(vector(found[t]) @ vector(truth[t])) >= 0.7 for t in leaves]
    return {"pair_f1": f1(ours, theirs), "name_near": 100 * fmean(near)}


@cache
def name_encoder() -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(NAME_ENCODER), AutoModel.from_pretrained(NAME_ENCODER)


@cache
@torch.inference_mode()
def vector(name: str) -> torch.Tensor:
    tokenizer, model = name_encoder()
    states = model(**tokenizer(name, return_tensors="pt"))[0][0]
    return torch.nn.functional.normalize(states.mean(0), dim=0)


def extend(gold: nx.DiGraph, system: Policy | PlainChat) -> Scores:
    """Thirty leaves are taken out and placed again."""
    new, truth = shuffled(gold)[:30], parents_in(gold)
    rest = Taxonomy.from_networkx(nx.DiGraph(gold.subgraph(set(gold) - set(new))))
    found = parents_in(system.extend(rest, new).to_networkx())
    return {"accuracy": 100 * fmean(found.get(term) == truth[term] for term in new)}


def audit(gold: nx.DiGraph, system: Policy | PlainChat) -> Scores:
    """Twenty leaves are moved, every other one to a sibling of its parent."""
    rng, moved, truth = random.Random(0), shuffled(gold)[:20], parents_in(gold)
    parents = dict(truth)
    for count, leaf in enumerate(moved):
        wrong = sorted(set(truth.values()) - nx.ancestors(gold, leaf))
        uncles = [term for term in wrong if truth.get(term) == truth.get(truth[leaf])]
        parents[leaf] = rng.choice((uncles if count % 2 else []) or wrong)
    spoiled = nx.DiGraph((parent, child) for child, parent in parents.items())
    findings = system.audit(Taxonomy.from_networkx(spoiled))
    first = [finding.concept for finding in findings if finding.kind == "misplaced"][:20]
    return {"found_in_first_20": 100 * len(set(first) & set(moved)) / len(moved)}


type Task = Callable[[nx.DiGraph, Policy | PlainChat], Scores]
TASKS: dict[str, Task] = {task.__name__: task for task in (tree, organize, extend, audit)}


def by_chat(task: Task, gold: nx.DiGraph, advisor: Advisor) -> Scores:
    chat = PlainChat(advisor)
    return task(gold, chat) | {"tokens_a_term": chat.tokens / len(gold)}


def by_both(
    task: Task, gold: nx.DiGraph, policy: Policy, advisor: Advisor, share: float = 1
) -> Scores:
    """Tokens are counted by the advisor as it pays, so nothing may come from the cache."""
    advisor, testing = replace(advisor, cache=False), sum(probe.tokens for probe in probes())
    if share < 1:
        task(gold, policy.advised_by(dry := replace(advisor, dry_run=True)))
        advisor.budget = testing + int(share * (dry.usage["tokens"] - testing))
    scores = task(gold, policy.advised_by(advisor))
    return scores | {"tokens_a_term": (advisor.usage["tokens"] - testing) / len(gold)}


def means(rows: Iterable[Scores]) -> Scores:
    values = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            values[name].append(value)
    return {name: round(fmean(each), 1) for name, each in values.items()}


def read_sets(path: Path) -> dict[str, list[nx.DiGraph]]:
    sources = defaultdict(list)
    for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        links = ((parent, child) for child, parent in record["parents"].items() if parent)
        sources[record["source"]].append(nx.DiGraph(links))
    return sources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("sets", type=Path)
    parser.add_argument("url")
    parser.add_argument("name")
    parser.add_argument("--model")
    parser.add_argument("--window", type=int, default=WINDOW)
    parser.add_argument("--share", type=float, default=1)
    args = parser.parse_args()
    task, policy = TASKS[args.task], raytaxo.load(args.model)
    advisor = Advisor(args.url, args.name, window=args.window)
    rows: dict[str, Callable[[nx.DiGraph], Scores]] = {
        "policy": lambda gold: task(gold, policy),
        "advisor": lambda gold: by_chat(task, gold, advisor),
        "both": lambda gold: by_both(task, gold, policy, advisor, args.share),
    }
    for name, score in rows.items():
        sources = read_sets(args.sets).values()
        print(name, json.dumps(means(means(map(score, sets)) for sets in sources)))


if __name__ == "__main__":
    main()
