"""How many planted faults lead an audit's findings, and how much it finds in untouched branches.

    python benchmarks/auditing.py TAXONOMY ... [--model URI] [--fit]

Each file gives three branches of up to 400 concepts, without definitions. A file that is a source
of the lexicon is hidden from it, by its name. --fit prints the numbers for auditing/weights.py.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

import networkx as nx
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

import raytaxo
from raytaxo.policy.auditing import misplacement, reversals, weights
from raytaxo.policy.auditing.auditor import audit_tree, outline_of
from raytaxo.policy.auditing.findings import THRESHOLD
from raytaxo.policy.auditing.outline import Outline
from raytaxo.policy.auditing.screening import likenesses, screen
from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.network.base import Network
from raytaxo.progress import part_of
from raytaxo.taxonomy import Concept, Edge, Taxonomy

type Parents = dict[str, str | None]
type Spoil = Callable[[Parents, Random], tuple[Parents, set[str]]]
type Cases = list[tuple[Tensor, list[bool]]]

QUIET = part_of(None, 0, 1)
SPOILINGS = 4  # for the weights that need no network


@dataclass(eq=False)
class Branch:
    source: str
    labels: dict[str, str]
    parents: Parents

    def taxonomy(self, parents: Parents) -> Taxonomy:
        concepts = (Concept(id, self.labels[id]) for id in parents)
        return Taxonomy(concepts, (Edge(c, p) for c, p in parents.items() if p))


def branches(path: Path) -> Iterator[Branch]:
    tree, random = raytaxo.read_taxonomy(path), Random(0)
    graph, labels = tree.to_networkx(), {c.id: c.label for c in tree.concepts.values()}
    large = [id for id in graph if len(nx.descendants(graph, id)) >= 200]
    starts = [[id] for id in random.sample(large, min(2, len(large)))]
    for tops in [*starts, *[tree.roots] * (3 - len(starts))]:
        parents: Parents = dict.fromkeys(tops)
        waiting = list(tops)
        while waiting and len(parents) < 400:
            parent = waiting.pop(random.randrange(len(waiting)))
            children = [child for child in graph.successors(parent) if child not in parents]
            waiting += (taken := random.sample(children, min(len(children), 40)))
            parents |= dict.fromkeys(taken, parent)
        inner = set(parents.values())
        yield Branch(path.stem, labels, {c: p for c, p in parents.items() if p or c in inner})


def moved(gold: Parents, random: Random) -> tuple[Parents, set[str]]:
    """Half of the moves are to a sibling of the parent. Owners slip less often higher up."""
    parents, inner = dict(gold), sorted(filter(None, set(gold.values())))

    def line(id: str | None) -> list[str]:
        return [id, *line(parents[id])] if id else []

    for id, parent in gold.items():
        if parent and random.random() < (0.015 if id in inner else 0.06):
            above = line(id)
            if wrong := [p for p in inner if p not in above and id not in line(p)]:
                near = [p for p in wrong if parents[p] == parents[parent]]
                parents[id] = random.choice(near if near and random.random() < 0.5 else wrong)
    return parents, {id for id in gold if parents[id] != gold[id]}


def swapped(gold: Parents, random: Random) -> tuple[Parents, set[str]]:
    """One parent in twenty changes places with a child. The former parents are at fault."""
    other: dict[str | None, str | None] = {}
    for parent in sorted(filter(None, set(gold.values()))):
        child = random.choice([id for id in gold if gold[id] == parent])
        if random.random() < 0.05 and not {child, parent} & other.keys():
            other |= {child: parent, parent: child}
    parents = {other.get(c) or c: other.get(p, p) for c, p in gold.items()}
    return parents, {id for id in gold if id in other and parents[id] == other[id]}


def score(network: Network, sets: list[Branch]) -> None:
    counts, kinds = Counter[str](), Counter[str]()
    for seed, branch in enumerate(sets, 100):
        hidden, gold = [branch.source], branch.parents
        tree = branch.taxonomy(gold)
        kinds.update(f.kind for f in audit_tree(network, tree, "en", THRESHOLD, None, None, hidden))
        counts["concepts"] += len(tree)
        for kind, spoil in ("misplaced", moved), ("reversed", swapped):
            parents, faults = spoil(gold, Random(seed))
            findings = audit_tree(
                network, branch.taxonomy(parents), "en", THRESHOLD, None, None, hidden
            )
            first = [finding for finding in findings if finding.kind == kind][: len(faults)]
            right = [finding for finding in first if finding.concept in faults]
            counts[kind] += len(faults)
            counts[f"{kind} found"] += len(right)
            if kind == "misplaced":
                counts["moved back"] += sum(f.fix[0]["to"] == gold[f.concept] for f in right)
    print(dict(counts))
    rates = {kind: round(1000 * count / counts["concepts"], 1) for kind, count in kinds.items()}
    print("Untouched, for each 1,000 concepts:", rates)


def minimised(name: str, size: int, loss) -> None:
    """Sets the weights too, since later ones are fitted on what earlier ones choose."""
    found = torch.zeros(size + 1, requires_grad=True)
    optimizer = torch.optim.LBFGS([found], max_iter=200, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss(lambda signs: signs @ found[:-1] + found[-1]) + found[:-1].square().sum() / 20
        total.backward()
        return total

    optimizer.step(step)
    setattr(weights, name, tuple(round(value, 2) for value in found.tolist()))
    print(name, "=", getattr(weights, name), flush=True)


def regress(name: str, cases: Iterable[tuple[Tensor, list[bool]]]) -> None:
    parts, answers = zip(*cases, strict=True)
    signs, truth = torch.cat(parts), torch.tensor([*map(float, (a for s in answers for a in s))])
    minimised(
        name,
        signs.shape[1],
        lambda odds: binary_cross_entropy_with_logits(odds(signs), truth, reduction="sum"),
    )


def spoiled(
    network: Network, sets: list[Branch], spoil: Spoil, times: int
) -> Iterator[tuple[Outline, set[int]]]:
    """Each branch is embedded once, however often it is spoiled."""
    for number, branch in enumerate(sets):
        subject, whole = outlined(network, branch)
        place = {concept.id: at for at, concept in enumerate(subject.concepts)}
        for seed in range(times):
            parents, faults = spoil(branch.parents, Random(f"{number} {seed}"))
            known = {place[c]: [place[p]] if p else [] for c, p in parents.items()}
            terms = replace(whole.terms, known=known, root=None)
            yield Outline(terms, (), network.lexicon.atlas), {place[id] for id in faults}


@cache
def outlined(network: Network, branch: Branch) -> tuple[Subject, Outline]:
    with torch.inference_mode():
        return outline_of(network, branch.taxonomy(branch.parents), "en", [branch.source])


def fit_placing(network: Network, sets: list[Branch]) -> None:
    choices = []
    for _, outline in (outlined(network, branch) for branch in sets):
        for rows, features, possible in likenesses(outline):
            placed = [at for at, row in enumerate(rows) if outline.above[row]]
            gold = torch.tensor([outline.parents.index(outline.above[rows[a]][0]) for a in placed])
            # A parent that has no other child is a candidate only because it is the right one.
            fair = features[placed, gold, 0] > 0
            choices.append((features[placed][fair], possible[placed][fair], gold[fair]))
    minimised(
        "PLACING",
        choices[0][0].shape[-1],
        lambda odds: sum(
            cross_entropy(odds(features).where(possible, -1e4), gold, reduction="sum")
            for features, possible, gold in choices
        ),
    )


def fit_screens(network: Network, sets: list[Branch]) -> None:
    screens = ((screen(o, QUIET), faults) for o, faults in spoiled(network, sets, moved, SPOILINGS))
    regress("DOUBT", ((s.signs[s.judged], [c in f for c in s.judged]) for s, f in screens))
    cases: Cases = []
    for outline, faults in spoiled(network, sets, swapped, SPOILINGS):
        links = reversals.turnable(outline)
        cases.append((reversals.swapping_signs(outline, links), [c in faults for c, _ in links]))
    regress("SWAPPING", cases)


def fit_verdicts(network: Network, sets: list[Branch]) -> None:
    cases: Cases = []
    for outline, faults in spoiled(network, sets[::2], moved, 1):
        suspects = misplacement.suspects(guesses := screen(outline, QUIET), ())
        with torch.inference_mode():
            survey = likely_parents(network, outline.terms, suspects, (), None)
        signs = misplacement.verdict_signs(outline, guesses, survey, suspects)
        cases.append((signs, [concept in faults for concept in suspects]))
    regress("MISPLACED", cases)

    cases = []
    for outline, faults in spoiled(network, sets, swapped, 1):
        with torch.inference_mode():
            found = reversals.read_reversals(network, outline, reversals.turnable(outline), QUIET)
        cases.append((torch.tensor([r.signs for r in found]), [r.child in faults for r in found]))
    regress("REVERSED", cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taxonomies", type=Path, nargs="+")
    parser.add_argument("--model")
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    sets = [branch for path in args.taxonomies for branch in branches(path)]
    policy = raytaxo.load(args.model, "en")
    if args.fit:
        for fit in fit_placing, fit_screens, fit_verdicts:
            fit(policy.network, sets)
    else:
        with policy.answering() as network:
            score(network, sets)


if __name__ == "__main__":
    main()
