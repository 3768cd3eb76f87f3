"""The examples that a classifier's run trains on."""

from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from raytaxo.entities.classifier.examples import (
    DEV_SHARE,
    Examples,
    Labelled,
    LabelledExamples,
    SeedExamples,
)
from raytaxo.errors import InputError
from raytaxo.lexicon.graph import NameGraph
from raytaxo.text.decoding import decode
from raytaxo.text.delimited import split_text
from raytaxo.text.terms import fold
from raytaxo.training.data.wordnet import packaged_wordnet

if TYPE_CHECKING:
    from raytaxo.training.classifier.config import ClassifierConfig

_LABELS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def load_examples(config: ClassifierConfig) -> Examples:
    """Labelled pairs, or seeds and a corpus, or else WordNet."""
    from raytaxo.entities.request import seed_pairs
    from raytaxo.entities.seeds import training_lexicon
    from raytaxo.mining import mine_paths

    if sum(map(bool, (config.pairs, config.seeds or config.corpus, config.lemmas))) > 1:
        raise InputError("Give one kind of data: pairs, or seeds and corpus, or lemmas.")
    if config.pairs:
        pairs = read_labelled(config.pairs)
        Random(config.seed).shuffle(pairs)
        if not (cut := int(DEV_SHARE * len(pairs))):
            raise InputError(f"{config.pairs} has too few pairs to set some aside as dev data.")
        return LabelledExamples(pairs[cut:], pairs[:cut])
    if config.seeds or config.corpus:
        seeds = seed_pairs(config.seeds or [], config.language)
        corpus = mine_paths([config.corpus], config.language) if config.corpus else None
        return SeedExamples(training_lexicon(seeds, corpus), complete=False, seed=config.seed)
    if config.language != "en" and not config.lemmas:
        raise InputError("The packaged WordNet is English. Give lemmas, seeds, corpus or pairs.")
    return wordnet_examples(config.lemmas, config.seed)


def wordnet_examples(lemmas: Path | None, seed: int) -> SeedExamples:
    """WordNet's kinds and names, translated if `lemmas` is given, without its fixed dev trees."""
    wordnet = packaged_wordnet().translated(lemmas) if lemmas else packaged_wordnet()
    held_out = {term for tree in wordnet.held_out() for term in tree.terms}
    nouns = wordnet.kinds_and_names().without(held_out)
    return SeedExamples(NameGraph(nouns.names, nouns.parents), complete=True, seed=seed)


def read_labelled(path: Path) -> list[Labelled]:
    """Rows above the first pair are a title or a header."""
    pairs: list[Labelled] = []
    layout = "a child, a parent and 1 or 0"
    for number, row, _ in split_text(decode(path.read_bytes()), "\t")[1]:
        cells = [fold(cell) for cell in row if cell.strip()]
        if len(cells) == 3 and (label := cells[2].removesuffix(".0")) in _LABELS:
            pairs.append(Labelled(cells[0], cells[1], _LABELS[label]))
        elif pairs and cells:
            raise InputError(f"{path}: row {number} is not {layout}.")
    if not pairs:
        raise InputError(f"{path}: no row is {layout}.")
    return pairs
