"""The trees that a run trains on, and the dev and test trees that it keeps out of them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from raytaxo.errors import InputError
from raytaxo.formats import read_taxonomies
from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.inference.decoding import MAX_WHOLE
from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy
from raytaxo.training.data.hints import HintShares, add_recollections, with_hints
from raytaxo.training.data.sampler import Sketches, Source, Subtrees, Trees
from raytaxo.training.data.splits import hold_out_branches, read_gold_trees, whole_trees
from raytaxo.training.data.wordnet import MINED, NOUNS, WordNet, mined_hypernyms, packaged_wordnet


class DataSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    wordnet: bool = Field(True, description="Train on the packaged WordNet nouns.")
    lemmas: Path | None = Field(
        None, description="An Open Multilingual Wordnet .tab file that translates WordNet."
    )
    train: list[Path] = Field([], description="Taxonomy files to train on.")
    dev: list[Path] = Field([], description="Dev trees; by default WordNet's held-out trees.")
    test: list[Path] = Field([], description="Test trees, scored once at the end.")
    leave_out: list[Path] = Field([], description="Trees to keep out of training and not score.")
    taxonomy: Path | None = Field(
        None, description="One taxonomy to fine-tune on; small branches are held out as dev."
    )
    file_share: float = Field(
        0.2, gt=0, lt=1, description="The share of trees that files give beside WordNet."
    )
    max_terms: int = Field(60, ge=8, le=MAX_WHOLE, description="The largest set to draw.")
    hints: HintShares = HintShares()


@dataclass
class Dataset:
    language: str
    sources: list[Source]
    file_sources: int  # they come first
    shares: np.ndarray
    hints: HintShares
    mined: dict[str, list[str]]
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
        chosen = rng.choice(len(self.sources), p=self.shares)
        tree = self.sources[chosen].draw(rng)
        example = with_hints(tree, rng, self.hints, self.language, self.mined, self.excluded)
        # The lexicon gives WordNet's trees away. Other trees show how far it can be trusted.
        if chosen < self.file_sources or rng.random() < self.hints.lexicon:
            add_recollections(example, rng, self.lexicon)
        return example

    def sample(self, seed: int, step: int, count: int) -> list[Example]:
        return [self.example(seed, step, index) for index in range(count)]


def champion_dev(language: str) -> list[Example]:
    """The fixed dev trees that decide the champion. Only English has them packaged."""
    return packaged_wordnet().held_out() if language == "en" else []


def load_dataset(settings: DataSettings, language: str, lexicon: Lexicon | None = None) -> Dataset:
    """`lexicon` is the starting policy's. A run on WordNet makes its own."""
    dev, test, unscored = map(read_gold_trees, (settings.dev, settings.test, settings.leave_out))
    hierarchies = [Hierarchy.of(t) for path in settings.train for t in read_taxonomies(path)]
    for taxonomy in read_taxonomies(settings.taxonomy) if settings.taxonomy else []:
        hierarchies.append(Hierarchy.of(taxonomy))
        dev = dev or hold_out_branches(hierarchies[-1])
    wordnet = _wordnet(settings, language) if settings.wordnet or not dev else None
    fixed = wordnet.held_out() if wordnet else []
    left_out = {term for tree in dev + test + unscored + fixed for term in tree.terms}

    weighted = _file_sources([h.without(left_out) for h in hierarchies], settings)
    file_sources = sum(bool(len(source)) for _, source in weighted)
    if wordnet and settings.wordnet:
        named = wordnet.kinds_and_names().without(left_out)
        weighted += _wordnet_sources(wordnet, named, left_out, settings)
        if settings.hints.lexicon:
            lexicon = Lexicon.of(named.names, named.parents)
    weighted = [(share, source) for share, source in weighted if len(source)]
    if not weighted:
        raise InputError(
            "There is nothing to train on: no tree is left once the dev and test terms are out."
        )
    shares = np.array([share for share, _ in weighted])
    return Dataset(
        language,
        [source for _, source in weighted],
        file_sources,
        shares / shares.sum(),
        settings.hints,
        mined_hypernyms(wordnet) if wordnet and settings.wordnet else {},
        lexicon.without(left_out) if lexicon and settings.hints.lexicon else Lexicon(),
        left_out,
        dev or fixed,
        test,
        _fingerprint(settings, language),
        {
            "terms": len(left_out),
            "wordnet_dev": wordnet is not None,
            "files": [path.name for path in settings.dev + settings.test + settings.leave_out],
        },
        general=wordnet is not None and language == "en" and settings.taxonomy is None,
    )


def _wordnet(settings: DataSettings, language: str) -> WordNet:
    if settings.lemmas:
        return packaged_wordnet().translated(settings.lemmas)
    if language != "en":
        raise InputError(
            f"The packaged WordNet is English. For {language!r}, give data.lemmas, or give "
            "data.train and data.dev with data.wordnet=false."
        )
    return packaged_wordnet()


def _wordnet_sources(
    wordnet: WordNet, named: Hierarchy, left_out: set[str], settings: DataSettings
) -> list[tuple[float, Source]]:
    most = settings.max_terms
    small, large = (4, min(most, 36)), (min(most, 36), most)
    sources: list[tuple[float, Source]] = [
        (0.5, Subtrees(wordnet.kinds.without(left_out), min(most, 60))),
        (0.33, Sketches(named, small, (0.6, 1.0))),
        (0.08, Sketches(named, large, (0.3, 1.0))),
        (0.05, Sketches(wordnet.places().without(left_out), (8, most), (0.01, 0.05))),
        (0.04, Sketches(wordnet.topics().without(left_out), (8, most), (0.2, 0.6))),
    ]
    return [(share * (1 - settings.file_share), source) for share, source in sources]


def _file_sources(
    hierarchies: list[Hierarchy], settings: DataSettings
) -> list[tuple[float, Source]]:
    """Small trees are taken whole and large ones sampled, each kind by the root of its size."""
    small = [t for h in hierarchies if len(h.names) <= settings.max_terms for t in whole_trees(h)]
    sized: list[tuple[float, Source]] = [(sum(len(t.terms) for t in small) ** 0.5, Trees(small))]
    for hierarchy in hierarchies:
        if len(hierarchy.names) > settings.max_terms:
            weight = len(hierarchy.names) ** 0.5
            sized.append((weight / 3, Subtrees(hierarchy, settings.max_terms)))
            sized.append((weight, Sketches(hierarchy, (6, settings.max_terms), (0.03, 0.4))))
    total = sum(size for size, _ in sized) or 1
    return [(settings.file_share * size / total, source) for size, source in sized]


def _fingerprint(settings: DataSettings, language: str) -> str:
    """Covers the settings and the files' contents, but not where the files lie."""

    def content(path: Path) -> str:
        return hashlib.sha256(path.read_bytes()).hexdigest()

    described = [language, settings.model_dump(), NOUNS, MINED]
    return hashlib.sha256(json.dumps(described, default=content).encode()).hexdigest()[:16]
