"""Builds the lexicon that a run's policy will carry."""

from collections.abc import Mapping
from pathlib import Path

from raytaxo.lexicon.lexicon import WORDNET, Lexicon, Source
from raytaxo.taxonomy import Taxonomy
from raytaxo.training.data.hierarchy import Hierarchy

_LONGEST_LABEL = 60  # longer ones are descriptions, which nobody lists


def build_lexicon(
    files: Mapping[Path, list[Taxonomy]], wordnet: Hierarchy | None, language: str
) -> Lexicon:
    sources = [_source(path, each) for path, found in files.items() for each in found]
    if wordnet:
        labels = [next(iter(names), "") for names in wordnet.names]
        sources.append(Source(WORDNET, language, labels, wordnet.names, wordnet.parents))
    return Lexicon.of(sources)


def _source(path: Path, taxonomy: Taxonomy) -> Source:
    hierarchy = Hierarchy.of(taxonomy)
    labels = [concept.label for concept in taxonomy.concepts.values()]
    return Source(
        path.stem,
        taxonomy.metadata.get("language", "en"),
        [label if len(label) <= _LONGEST_LABEL else "" for label in labels],
        [{n: r for n, r in names.items() if len(n) <= _LONGEST_LABEL} for names in hierarchy.names],
        hierarchy.parents,
    )
