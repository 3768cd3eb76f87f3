"""Which of a corpus's terms make a taxonomy.

The most particular terms alone would be strangers to each other. So each term is given its best
supported hypernym, and the selection grows down that forest, from the classes that hold the most.
"""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from raytaxo.errors import InputError
from raytaxo.mining.evidence import Evidence
from raytaxo.mining.generic import is_generic, is_stray
from raytaxo.mining.particularity import explained_terms, particularity, subject_words
from raytaxo.text.phrases import head_keys
from raytaxo.text.terms import term_key

DEFAULT_SIZE = 80
# What "X is a small mammal" counts for "X is a mammal".
_HEAD_WEIGHT = 0.7
_CANDIDATES_PER_TERM = 40
_INHERITED = 0.7
_EXAMPLES = 2
_BREADTH = 0.3  # how much a class gains by all that lies below it
_NEW_BRANCH = 0.6
_ALONE = 0.6
_ESTABLISHED = 4  # mentions of members

type Support = dict[str, dict[str, float]]


def select_terms(
    evidence: Evidence, size: int = DEFAULT_SIZE, root: str | None = None
) -> tuple[list[str], str | None]:
    """As many terms as fit in `size`, and their root, which comes first.

    With no `root`, it is the class above all the others, or None when the terms are a forest.
    A `root` that the corpus names kinds of keeps the selection to those kinds.
    """
    if size < 2:
        raise InputError(f"a taxonomy needs a size of at least 2, not {size}")
    wanted = term_key(root) if root else None
    support = _support(evidence, subject_words(evidence) | ({wanted} if wanted else set()))
    if not support:
        raise InputError("the corpus states no is-a pairs; check its language, or give terms")
    if below := _below(support, wanted):
        support = {
            term: {above: weight for above, weight in support[term].items() if above in below}
            for term in sorted(below - {wanted})
        }
    members = _members(support)
    mentions = members + Counter({term: sum(found.values()) for term, found in support.items()})
    explained = {term for term in explained_terms(evidence) if not is_generic(term)}
    # A term that is only said to be a process or a structure may still be the corpus's own.
    mentions.update(() if below else sorted(explained))
    # "Lively breed" only describes some breeds, unless the corpus makes more of it.
    for term in support.keys() - explained:
        if 0 < members[term] < _ESTABLISHED and not members.keys().isdisjoint(head_keys(term)):
            del mentions[term]
    kept = dict(mentions.most_common(_CANDIDATES_PER_TERM * max(size, DEFAULT_SIZE)))
    parents = _forest(support, members, kept)
    # "Alzheimer" is only short for "Alzheimer's disease".
    for owner in {owner for term in parents for owner in re.findall(r"^(.+)['’]s ", term)}:
        if owner not in members:
            parents.pop(owner, None)
    value = particularity(evidence, kept)
    lone = () if below else explained.intersection(kept)
    chosen = _grow(parents, lone, support, value, size - bool(root and not below))
    spelled = evidence.spellings()
    tops = [term for term in chosen if term not in parents]
    if root is None and len(tops) == 1:
        root, wanted = spelled.get(tops[0], tops[0]), tops[0]
    others = [spelled.get(term, term) for term in chosen if term != wanted]
    return ([root, *others][:size] if root else others), root


def _support(evidence: Evidence, subjects: set[str]) -> Support:
    """For each term, the weight of the evidence for each of its hypernyms."""
    named = {key for keys in evidence.by_key for key in keys} | subjects
    weights: Support = defaultdict(lambda: defaultdict(float))
    for (hyponym, hypernym), pair in sorted(evidence.by_key.items()):
        if is_generic(hyponym):
            continue
        for form in (hypernym, *head_keys(hypernym)):
            if form in named and form != hyponym and not is_generic(form, subjects):
                # Repeats of one sentence pattern are worth less than agreement among patterns.
                weight = (pair.count + max(len(pair.patterns), 1)) / 2
                weights[hyponym][form] += weight * (1 if form == hypernym else _HEAD_WEIGHT)
    # "Muscle tissue" is a tissue, and the corpus need not say so.
    classes = {above for found in weights.values() for above in found}
    for term in sorted(classes | set(weights)):
        head = next((key for key in head_keys(term) if key in named), None)
        if head in classes and (term not in weights or head in weights[term]):
            weights[term][head] += 1
    return {
        term: stronger
        for term, found in weights.items()
        if (stronger := {y: w for y, w in found.items() if w > weights.get(y, {}).get(term, 0)})
    }


def _below(support: Support, root: str | None) -> set[str]:
    """The root and all that leads up to it by well supported steps; none if it has no kinds."""
    children = defaultdict(list)
    for term, found in support.items():
        for above, weight in found.items():
            if above == root or weight >= max(found.values()) / 2:
                children[above].append(term)
    if root is None or root not in children:
        return set()
    below, waiting = {root}, [root]
    while waiting:
        fresh = set(children[waiting.pop()]) - below
        below |= fresh
        waiting += fresh
    return below


def _members(support: Support) -> Counter[str]:
    """For each class, the weight of the evidence for its members."""
    members: Counter[str] = Counter()
    for found in support.values():
        members.update(found)
    return members


def _forest(support: Support, members: Counter[str], terms: Container[str]) -> dict[str, str]:
    """Each term's parent: its best supported hypernym, or another that lies below that one."""
    parents: dict[str, str] = {}

    def ancestors(term: str) -> list[str]:
        line = [term]
        while line[-1] in parents:
            line.append(parents[line[-1]])
        return line

    edges = sorted(
        (-weight, -members[above], term, above)
        for term, found in support.items()
        for above, weight in found.items()
        if term in terms and above in terms and not is_stray(weight, members[term], members[above])
    )
    for _, _, term, above in edges:
        if term not in parents and term not in ancestors(above):
            parents[term] = above
    for _, _, term, above in edges:
        line = ancestors(above)
        if term not in line and parents.get(term) in line[1:] and members[above] > members[term]:
            parents[term] = above
    return parents


def _grow(
    parents: dict[str, str],
    lone: Iterable[str],
    support: Support,
    value: dict[str, float],
    size: int,
) -> list[str]:
    """The terms in the order of their worth, each after its parent. Only `lone` may stand alone."""
    children = defaultdict(list)
    for term, parent in sorted(parents.items()):
        children[parent].append(term)
    tops = sorted(set(children) - set(parents))
    order = list(tops)
    for term in order:
        order += children.get(term, ())
    mass: dict[str, float] = {}
    worth: dict[str, float] = {}
    for term in reversed(order):
        below = children[term] = sorted(children[term], key=worth.__getitem__, reverse=True)
        mass[term] = value[term] + _INHERITED * sum(mass[child] for child in below)
        # A class is worth taking for itself, or as the way to its best members.
        team = [value[term], *(worth[child] for child in below[:_EXAMPLES])]
        own = sum(team) / len(team)
        if term in parents:
            weight = support[term][parents[term]]
            own = max(own, value[term]) * weight / (weight + 0.5)
        worth[term] = own ** (1 - _BREADTH) * mass[term] ** _BREADTH
    chosen: list[str] = []
    waiting = [(-_NEW_BRANCH * worth[top], top) for top in tops]
    waiting += [(-_ALONE * value[term], term) for term in lone if term not in worth]
    heapq.heapify(waiting)
    while waiting and len(chosen) < size:
        _, term = heapq.heappop(waiting)
        opens_branch = term not in parents and children[term]
        taken = [term, children[term].pop(0)] if opens_branch else [term]
        if chosen and len(chosen) + len(taken) > size:
            continue
        chosen += taken
        for child in (child for each in taken for child in children[each]):
            heapq.heappush(waiting, (-worth[child], child))
    return chosen[:size]
