"""Which of a corpus's terms make a taxonomy.

The commonest terms alone would be strangers to each other. So each term is given its best
supported hypernym, and the selection grows down that forest from its weightiest classes.
"""

import heapq
import re
from collections import Counter, defaultdict
from math import sqrt

from raytaxo.errors import InputError
from raytaxo.mining.evidence import Evidence
from raytaxo.mining.generic import COMMON_ROOT, is_generic
from raytaxo.text.chinese import is_chinese
from raytaxo.text.phrases import head_keys
from raytaxo.text.terms import singular, term_key

DEFAULT_SIZE = 80
# What "X is a small mammal" counts for "X is a mammal".
_HEAD_WEIGHT = 0.7
_CANDIDATES_PER_TERM = 40
_EXAMPLES = 2
_FAMILIAR = 3
_INHERITED = 0.5
_FREQUENCY_WEIGHT = 0.5
_SENTENCES_READ = 30_000
# A class opens a branch of its own when it has this share of the weight of the largest.
_BRANCH_SHARE = 0.08

type Support = dict[str, dict[str, float]]


def select_terms(
    evidence: Evidence, size: int = DEFAULT_SIZE, root: str | None = None
) -> tuple[list[str], str]:
    """At most `size` terms, the root first, and the root.

    With no `root`, it is the class above all the others, or "entity" when there is no such class.
    A `root` that the corpus names kinds of keeps the selection to those kinds.
    """
    if size < 2:
        raise InputError(f"a taxonomy needs a size of at least 2, not {size}")
    wanted = term_key(root) if root else None
    support = _support(evidence, wanted)
    if not support:
        raise InputError("the corpus states no is-a pairs; check its language, or give terms")
    if below := _below(support, wanted):
        support = {
            term: {above: weight for above, weight in support[term].items() if above in below}
            for term in sorted(below - {wanted})
        }
    salience = _salience(support)
    kept = set(heapq.nlargest(_CANDIDATES_PER_TERM * size, salience, key=salience.__getitem__))
    parents = _forest(support, kept)
    for term, count in _frequencies(evidence, kept).items():
        salience[term] += _FREQUENCY_WEIGHT * count
    chosen = _grow(parents, support, salience, size)
    tops = [term for term in chosen if term not in parents]
    spelled = evidence.spellings()
    if root is None:
        root = spelled.get(tops[0], tops[0]) if len(tops) == 1 else COMMON_ROOT[evidence.language]
    # "Alzheimer" is only short for "Alzheimer's disease".
    owners = {owner for term in chosen for owner in re.findall(r"^(.+)['’]s ", term)}
    unwanted = (owners - set(parents.values())) | {term_key(root)}
    others = [term for term in chosen if term not in unwanted][: size - 1]
    # A class whose members were all cut off would only dangle from the root.
    used = {parents.get(term) for term in others}
    others = [term for term in others if term in parents or term in used] or others
    return [root, *(spelled.get(term, term) for term in others)], root


def _support(evidence: Evidence, wanted: str | None) -> Support:
    """For each term, the weight of the evidence for each of its hypernyms."""
    named = {key for keys in evidence.by_key for key in keys} | {wanted}
    weights: Support = defaultdict(lambda: defaultdict(float))
    for (hyponym, hypernym), pair in sorted(evidence.by_key.items()):
        if is_generic(hyponym):
            continue
        for form in (hypernym, *head_keys(hypernym)):
            if form in named and form != hyponym and (form == wanted or not is_generic(form)):
                # Repeats of one sentence pattern are worth less than agreement among patterns.
                weight = (pair.count + max(len(pair.patterns), 1)) / 2
                weights[hyponym][form] += weight * (1 if form == hypernym else _HEAD_WEIGHT)
    # "Muscle tissue" is a tissue, and the corpus need not say so.
    for term in sorted({above for found in weights.values() for above in found} | set(weights)):
        head = next((key for key in head_keys(term) if key in named), None)
        if head and head in weights.get(term, ()):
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


def _salience(support: Support) -> dict[str, float]:
    salience: dict[str, float] = defaultdict(float)
    for term, found in support.items():
        salience[term] += sum(found.values())
        for above, weight in found.items():
            salience[above] += sqrt(weight)
    return salience


def _frequencies(evidence: Evidence, terms: set[str]) -> Counter[str]:
    """In how many of the kept sentences each term occurs: "liver" in many, "TFIIH" in one."""
    mentions = (mention for pair in evidence.pairs for mention in pair.mentions)
    sentences = list(dict.fromkeys(mention.sentence for mention in mentions))[:_SENTENCES_READ]
    chinese = evidence.language == "zh"
    joint, longest = ("", 8) if chinese else (" ", 3)
    if chinese:  # with no spaces to bound it, a short term would be found inside other words
        terms = {term for term in terms if len(term) > 1 and is_chinese(term)}
    counts: Counter[str] = Counter()
    for sentence in sentences:
        text = sentence.casefold()
        units = list(text) if chinese else [singular(word) for word in re.findall(r"[\w-]+", text)]
        runs = (units[at : at + n] for at in range(len(units)) for n in range(1, longest + 1))
        counts.update(terms.intersection(map(joint.join, runs)))
    return counts


def _forest(support: Support, terms: set[str]) -> dict[str, str]:
    """Each term's parent: its best supported hypernym, or another that lies below that one."""
    parents: dict[str, str] = {}

    def ancestors(term: str) -> list[str]:
        line = [term]
        while line[-1] in parents:
            line.append(parents[line[-1]])
        return line

    salience = _salience(support)
    edges = sorted(
        (-weight, -salience[above], term, above)
        for term in terms
        for above, weight in support.get(term, {}).items()
        # One stray sentence must not hang a large class under a small one.
        if above in terms
        and (weight >= 2 or salience[above] >= 1.5 * salience[term] or salience[term] < 5)
    )
    for _, _, term, above in edges:
        if term not in parents and term not in ancestors(above):
            parents[term] = above
    for _, _, term, above in edges:
        line = ancestors(above)
        if (
            term not in line
            and parents.get(term) in line[1:]
            and salience[above] > salience[term] / 2
        ):
            parents[term] = above
    return parents


def _grow(
    parents: dict[str, str], support: Support, salience: dict[str, float], size: int
) -> list[str]:
    """The terms in the order of their worth, each after its parent."""
    children = defaultdict(list)
    for term, parent in sorted(parents.items()):
        children[parent].append(term)
    order = sorted(set(children) - set(parents))
    tops = list(order)
    for term in order:
        order += children.get(term, ())
    mass: dict[str, float] = {}
    for term in reversed(order):
        mass[term] = salience[term] + _INHERITED * sum(
            mass[child] for child in children.get(term, ())
        )

    def worth(term: str) -> float:
        weight = support[term][parents[term]]
        # "Accessory organ" tells less about organs than "heart" does.
        novelty = 0.6 if term.endswith(parents[term]) else 1
        return novelty * sqrt(mass[term]) * (weight / (weight + 1)) ** 1.5

    tops.sort(key=lambda term: -mass[term])
    chosen: list[str] = []
    waiting: list[tuple[float, str]] = []

    def take(priority: float, term: str) -> None:
        chosen.append(term)
        ranked = sorted(children.get(term, ()), key=worth, reverse=True)
        for place, child in enumerate(ranked):
            # Each further sibling is worth less, but a class does not come without its examples.
            own = -worth(child) / (1 + place / 8)
            is_example = place < _EXAMPLES < len(ranked) and salience[child] >= _FAMILIAR
            heapq.heappush(waiting, (min(own, (own + priority) / 2) if is_example else own, child))

    for at, top in enumerate(tops):
        is_branch = mass[top] >= _BRANCH_SHARE * mass[tops[0]] and at < max(size // 8, 1)
        if not is_branch:
            while waiting and len(chosen) < size:
                take(*heapq.heappop(waiting))
        if len(chosen) < size:
            take(-sqrt(mass[top]), top)
    while waiting and len(chosen) < size:
        take(*heapq.heappop(waiting))
    return chosen
