"""Makes a tidy tree as untidy as real lists: no top term, strays, synonyms and joint labels."""

from collections.abc import Container
from functools import cached_property

from numpy.random import Generator

from raytaxo.policy.term_set import TOP
from raytaxo.text.terms import term_key, words
from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy


def without_top(tree: Example, rng: Generator) -> Example:
    """Mostly the root goes; sometimes the level below it too, or every parent."""
    cut = rng.choice([1, 2, len(tree.terms)], p=[0.85, 0.07, 0.08])
    inner = set(tree.parents)
    kept = [t for t in range(len(tree.terms)) if t not in inner or len(tree.ancestors(t)) >= cut]
    return tree.subset(kept) if len(kept) > 1 else tree


def shortened(tree: Example, size: int, rng: Generator) -> Example:
    """Random terms with their ancestors, until there are `size`."""
    kept: dict[int, None] = {}
    for term in rng.permutation(len(tree.terms)).tolist():
        kept |= dict.fromkeys([*reversed(tree.ancestors(term)), term])
    return tree.subset(list(kept)[:size])


def joined(tree: Example, other: Example) -> Example:
    """Two trees side by side, unless they share a term and so may be related."""
    if not set(map(term_key, tree.terms)).isdisjoint(map(term_key, other.terms)):
        return tree
    both, shift = tree.subset(list(range(len(tree.terms)))), len(tree.terms)
    for term, parent in zip(other.terms, other.parents, strict=True):
        both.add(term, parent if parent == TOP else parent + shift)
    both.glossary |= {term + shift: text for term, text in other.glossary.items()}
    return both


def as_classes(tree: Example, rng: Generator) -> Example:
    """The leaves, to be sorted under the few broad concepts just below the root."""
    inner = set(tree.parents)
    level = 0 if tree.is_forest else 1
    classes = [t for t in sorted(inner - {TOP}) if len(tree.ancestors(t)) == level]
    leaves = [t for t in range(len(tree.terms)) if t not in inner]
    items = [t for t in leaves if not set(classes).isdisjoint(tree.ancestors(t))]
    if len(classes) < 2:
        return tree
    example = tree.subset(classes + rng.permutation(items)[: rng.integers(3, 40)].tolist())
    example.known = {i: [] for i in range(len(classes))}
    return example


def add_twins(example: Example, rng: Generator, left_out: Container[str]) -> None:
    """Synonyms, and now and then a slip of the keyboard."""
    terms = [t for t in range(len(example.terms)) if example.is_forest or t != example.root]
    named = [term for term in terms if term in example.synonyms]
    spellings = [(t, str(rng.choice(example.synonyms[t]))) for t in rng.permutation(named).tolist()]
    spellings = spellings[: rng.integers(1, 7)]
    if terms and rng.random() < 0.3:
        term = terms[rng.integers(len(terms))]
        if len(example.terms[term]) > 5:
            spellings.append((term, _slip(example.terms[term], rng)))
    for term, spelling in spellings:
        if spelling not in left_out and term_key(spelling) not in map(term_key, example.terms):
            example.twins[example.add(spelling, example.parents[term])] = term


def _slip(term: str, rng: Generator) -> str:
    at = int(rng.integers(2, len(term) - 1))
    start, letter, rest = term[:at], term[at], term[at + 1 :]
    slips = [start + rest, start + 2 * letter + rest, start + rest[0] + letter + rest[1:]]
    return slips[rng.integers(3)] if letter.isalpha() and letter.isascii() else term


def add_joint_label(example: Example, rng: Generator) -> None:
    """Two siblings get "a & b" as their parent."""
    first = int(rng.integers(len(example.terms)))
    parent = example.parents[first]
    siblings = [t for t, above in enumerate(example.parents) if above == parent and t != first]
    if parent != TOP and len(siblings) > 1:
        pair = [first, int(rng.choice(siblings))]
        label = " & ".join(example.terms[term] for term in pair)
        if label.count(" ") < 6 and label not in example.terms:
            joint = example.add(label, parent)
            for term in pair:
                example.parents[term] = joint


def add_denial(example: Example, rng: Generator) -> None:
    """A term such as "alcoholic drink" gets "non-alcoholic drink" beside it."""
    for term in rng.permutation(len(example.terms)).tolist():
        parent, denial = example.parents[term], f"non-{example.terms[term]}"
        narrows = parent != TOP and example.terms[term].endswith(f" {example.terms[parent]}")
        if narrows and denial not in example.terms:
            example.add(denial, parent)
            return


class Strays:
    """Phrases that hold a listed term and are no kind of any, as "dog food" is beside "dog"."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy

    @cached_property
    def _phrases(self) -> dict[str, list[tuple[str, int]]]:
        phrases: dict[str, list[tuple[str, int]]] = {}
        for node, names in enumerate(self._hierarchy.names):
            for name in names:
                for word in words(name) if name.count(" ") == 1 else ():
                    phrases.setdefault(word, []).append((name, node))
        return phrases

    def add_to(self, example: Example, rng: Generator) -> None:
        found = [phrase for term in example.terms for phrase in self._phrases.get(term, [])]
        listed = set(example.terms)
        for at in rng.permutation(len(found))[: rng.integers(2, 8)].tolist():
            name, node = found[at]
            line = [node]
            for each in line:
                line += [above for above in self._hierarchy.parents[each] if above not in line]
            if all(listed.isdisjoint(self._hierarchy.names[each]) for each in line):
                listed.add(name)
                example.add(name, TOP)
