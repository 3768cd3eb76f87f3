"""The trees that a run trains on, and the dev and test trees that it keeps out of them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from raytaxo.errors import InputError
from raytaxo.formats import read_taxonomies
from raytaxo.lexicon.lexicon import WORDNET, Lexicon
from raytaxo.policy.settings import PolicySettings
from raytaxo.training.data import mess
from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy
from raytaxo.training.data.hints import HintShares, add_recollections, with_hints
from raytaxo.training.data.lexicon import build_lexicon
from raytaxo.training.data.sampler import Branches, Sampler, Sketches, Subtrees, Trees
from raytaxo.training.data.settings import DataSettings
from raytaxo.training.data.splits import (
    draw_dev_trees,
    hold_out_branches,
    read_gold_trees,
    whole_trees,
)
from raytaxo.training.data.wordnet import MINED, NOUNS, WordNet, mined_hypernyms, packaged_wordnet

_USUAL_SIZE = 70


class Supply(NamedTuple):
    """A way to draw trees from the source with this `name`, and its share of all trees."""

    share: float
    sampler: Sampler
    name: str


@dataclass
class Dataset:
    language: str
    supplies: list[Supply]
    hints: HintShares
    mined: dict[str, list[str]]
    strays: mess.Strays | None
    lexicon: Lexicon
    excluded: set[str]
    dev: list[Example]
    test: list[Example]
    fingerprint: str
    left_out: dict[str, Any]
    general: bool  # it left out the fixed dev set and is no fine-tune, so it may become champion

    def example(self, seed: int, step: int, index: int) -> Example:
        """The same tree for the same three numbers, on any actor."""
        rng = np.random.default_rng([seed, step, index])
        tree, sources = self._untidy(*self._draw(rng), rng)
        example = with_hints(tree, rng, self.hints, self.language, self.mined, self.excluded)
        # The lexicon gives WordNet's trees away. Other trees show how far it can be trusted.
        if WORDNET not in sources:
            add_recollections(example, self.lexicon, sources)
        elif rng.random() < self.hints.lexicon:
            add_recollections(example, self.lexicon, sources, rng)
        return example

    def sample(self, seed: int, step: int, count: int) -> list[Example]:
        return [self.example(seed, step, index) for index in range(count)]

    def _draw(self, rng: Generator) -> tuple[Example, str]:
        shares = np.array([supply.share for supply in self.supplies])
        _, sampler, name = self.supplies[rng.choice(len(shares), p=shares / shares.sum())]
        tree = sampler.draw(rng)
        return tree.subset(list(range(len(tree.terms)))), name

    def _untidy(
        self, tree: Example, source: str, rng: Generator
    ) -> tuple[Example, tuple[str, ...]]:
        """The tree as a user might list it, and the sources that it then comes from."""
        hints, sources = self.hints, [source]
        if source != WORDNET and hints.classes and rng.random() < hints.classes:
            return mess.as_classes(tree, rng), (source,)
        if short := hints.forests and rng.random() < hints.short:
            tree = mess.shortened(tree, int(rng.integers(3, 10)), rng)
        if hints.forests and rng.random() < hints.forests and not tree.is_forest:
            if (way := rng.random()) < (0.2 if short else 0.55):
                tree = mess.without_top(tree, rng)
            elif way < 0.8 and source == WORDNET and self.strays:
                tree = mess.shortened(tree, int(rng.integers(2, 16)), rng)
                self.strays.add_to(tree, rng)
            else:
                size = int(rng.integers(2, 1 + max(len(tree.terms), 2)))
                tree = mess.shortened(tree, size, rng)
                for _ in range(rng.integers(1, 3)):
                    other, name = self._draw(rng)
                    other = mess.shortened(other, int(rng.integers(2, 3 + size // 2)), rng)
                    if rng.random() < 0.4:
                        other = other.subset([len(other.terms) - 1])
                    tree = mess.joined(tree, other)
                    sources.append(name)
        if hints.synonyms and rng.random() < 0.05:
            mess.add_joint_label(tree, rng)
        if hints.synonyms and self.language == "en" and rng.random() < 0.08:
            mess.add_denial(tree, rng)
        if hints.synonyms and rng.random() < hints.synonyms:
            mess.add_twins(tree, rng, self.excluded)
        return tree, tuple(sorted(set(sources)))


def champion_dev(language: str) -> list[Example]:
    """The fixed dev trees that decide the champion. Only English has them packaged."""
    return packaged_wordnet().held_out() if language == "en" else []


def load_dataset(
    settings: DataSettings, policy: PolicySettings, lexicon: Lexicon | None = None
) -> Dataset:
    """`lexicon` is the starting policy's. Without one, or given files, a run makes its own."""
    language = policy.language
    dev, test, unscored = map(read_gold_trees, (settings.dev, settings.test, settings.leave_out))
    files = {path: read_taxonomies(path) for path in _files(settings.train + settings.lexicon)}
    trained = [(p.stem, Hierarchy.of(t)) for p in _files(settings.train) for t in files[p]]
    for taxonomy in read_taxonomies(settings.taxonomy) if settings.taxonomy else []:
        trained.append(("", Hierarchy.of(taxonomy)))
        dev = dev or hold_out_branches(trained[-1][1])
    needs_wordnet = settings.wordnet or not (dev or settings.held_out)
    wordnet = _wordnet(settings, language) if needs_wordnet else None
    fixed = wordnet.held_out() if wordnet else []
    left_out = {term for tree in dev + test + unscored + fixed for term in tree.terms}

    supplies = _file_supplies([(n, h.without(left_out)) for n, h in trained], settings, policy)
    whole = named = None
    if wordnet and settings.wordnet:
        whole = wordnet.kinds_and_names()
        named = whole.without(left_out)
        supplies += _wordnet_supplies(wordnet, named, left_out, settings)
    if not (supplies := [supply for supply in supplies if len(supply.sampler)]):
        raise InputError(
            "There is nothing to train on: no tree is left once the dev and test terms are out."
        )
    if not settings.hints.lexicon:
        lexicon = Lexicon()
    elif settings.lexicon or lexicon is None or not lexicon.names:
        carried = {path: files[path] for path in _files(settings.lexicon)}
        lexicon = build_lexicon(carried, whole, "en" if settings.lemmas is None else language)
    # Other dev and test trees are scored without the lexicon, which may hold their links.
    for tree in dev + test if settings.taxonomy else []:
        add_recollections(tree, lexicon, ())
    for path in _files(settings.held_out):
        for tree in draw_dev_trees(path, forests=policy.forests):
            add_recollections(tree, lexicon, (path.stem,))
            dev.append(tree)
    tidy = {} if policy.forests else dict.fromkeys(("forests", "synonyms", "classes"), 0)
    return Dataset(
        language,
        supplies,
        settings.hints.model_copy(update=tidy),
        mined_hypernyms(wordnet) if wordnet and named else {},
        mess.Strays(named) if named else None,
        lexicon,
        left_out,
        dev or fixed,
        test,
        fingerprint(settings, language),
        {
            "terms": len(left_out),
            "wordnet_dev": wordnet is not None,
            "files": [
                path.name
                for path in settings.dev + settings.test + settings.leave_out + settings.held_out
            ],
        },
        general=wordnet is not None and language == "en" and settings.taxonomy is None,
    )


def _files(paths: Iterable[Path]) -> list[Path]:
    found = (sorted(path.iterdir()) if path.is_dir() else [path] for path in paths)
    return list(dict.fromkeys(path.resolve() for some in found for path in some))


def _wordnet(settings: DataSettings, language: str) -> WordNet:
    if settings.lemmas:
        return packaged_wordnet().translated(settings.lemmas)
    if language not in ("en", "multi"):
        raise InputError(
            f"The packaged WordNet is English. For {language!r}, give data.lemmas, or give "
            "data.train and data.dev with data.wordnet=false."
        )
    return packaged_wordnet()


def _wordnet_supplies(
    wordnet: WordNet, named: Hierarchy, left_out: set[str], settings: DataSettings
) -> list[Supply]:
    most = min(settings.max_terms, _USUAL_SIZE)
    small, large = (4, min(most, 36)), (min(most, 36), most)
    samplers: list[tuple[float, Sampler]] = [
        (0.5, Subtrees(wordnet.kinds.without(left_out), min(most, 60))),
        (0.33, Sketches(named, small, (0.6, 1.0))),
        (0.08, Sketches(named, large, (0.3, 1.0))),
        (0.05, Sketches(wordnet.places().without(left_out), (8, most), (0.01, 0.05))),
        (0.04, Sketches(wordnet.topics().without(left_out), (8, most), (0.2, 0.6))),
    ]
    return [Supply(share * (1 - settings.file_share), each, WORDNET) for share, each in samplers]


def _file_supplies(
    hierarchies: list[tuple[str, Hierarchy]], settings: DataSettings, policy: PolicySettings
) -> list[Supply]:
    """Small trees are taken whole and large ones sampled, each kind by the root of its size."""
    most, usual = settings.max_terms, min(settings.max_terms, _USUAL_SIZE)
    small: dict[str, list[Example]] = {}
    supplies = []
    for name, hierarchy in hierarchies:
        if len(hierarchy.names) <= usual:
            small.setdefault(name, []).extend(whole_trees(hierarchy))
            continue
        # Long labels cost more to read, and teach no more.
        length = fmean(len(next(iter(names), "")) for names in hierarchy.names)
        weight = len(hierarchy.names) ** 0.5 * min(20 / max(length, 1), 1)
        samplers: list[tuple[float, Sampler]] = [
            (0.6, Branches(hierarchy, (usual // 4, usual), forests=policy.forests)),
            (0.04, Branches(hierarchy, (usual, most), forests=policy.forests)),
            (0.16, Subtrees(hierarchy, usual)),
            (0.2, Sketches(hierarchy, (6, usual), (0.03, 0.4))),
        ]
        supplies += [Supply(weight * share, sampler, name) for share, sampler in samplers]
    for name, trees in small.items():
        supplies.append(Supply(sum(len(t.terms) for t in trees) ** 0.5, Trees(trees), name))
    total = sum(supply.share for supply in supplies) or 1
    return [each._replace(share=settings.file_share * each.share / total) for each in supplies]


def fingerprint(settings: DataSettings, language: str) -> str:
    """Covers the settings and the files' contents, but not where the files lie."""

    def content(path: Path) -> str:
        return hashlib.sha256(b"".join(file.read_bytes() for file in _files([path]))).hexdigest()

    described = [language, settings.identity(), NOUNS, MINED]
    return hashlib.sha256(json.dumps(described, default=content).encode()).hexdigest()[:16]
