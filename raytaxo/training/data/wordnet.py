"""The packaged nouns of WordNet 3.0, and the hierarchies that can be read from them."""

import lzma
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from raytaxo.errors import InputError
from raytaxo.text.terms import fold
from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy

FOLDER = Path(__file__).parent / "wordnet_data"
NOUNS = FOLDER / "nouns.tsv.xz"
MINED = FOLDER / "mined.tsv.xz"


@dataclass(slots=True)
class Synset:
    offset: int
    lemmas: dict[str, int]  # with their familiarity, from 0 to 9
    hypernyms: list[int]
    classes: list[int]  # what a name is an instance of
    wholes: list[int]  # what a name is part of
    topics: list[int]
    definition: str
    held_out: bool  # the root of one of the fixed dev trees


def _parse_synset(line: str) -> Synset:
    offset, lemmas, *pointers, definition, split = line.split("\t")
    hypernyms, classes, wholes, topics = ([int(o) for o in field.split()] for field in pointers)
    rated = {lemma[1:]: int(lemma[0]) for lemma in lemmas.split("|")}
    text = definition.lower()
    return Synset(int(offset), rated, hypernyms, classes, wholes, topics, text, bool(split))


class WordNet:
    def __init__(self, synsets: list[Synset]) -> None:
        self.synsets = synsets
        self._position = {synset.offset: i for i, synset in enumerate(synsets)}

    @cached_property
    def kinds(self) -> Hierarchy:
        return self._hierarchy([s.hypernyms for s in self.synsets])

    def kinds_and_names(self) -> Hierarchy:
        return self._hierarchy([s.hypernyms + s.classes for s in self.synsets])

    def places(self) -> Hierarchy:
        """Names under the names that they are part of, below a class such as "country"."""
        wholes = Counter(whole for synset in self.synsets for whole in synset.wholes)
        parents = []
        for synset in self.synsets:
            classes = synset.classes if wholes[synset.offset] >= 2 else []
            wider = [h for c in classes for h in self._synset(c).hypernyms]
            named = [w for w in synset.wholes if self._synset(w).classes]
            parents.append(named + classes + wider)
        return self._hierarchy(parents)

    def topics(self) -> Hierarchy:
        """Terms under their field, such as "electron" under "physics", and fields by kind."""
        fields = [topic for synset in self.synsets for topic in synset.topics]
        for _ in range(2):
            fields += [h for field in set(fields) for h in self._synset(field).hypernyms]
        is_field = set(fields)
        return self._hierarchy(
            [
                s.hypernyms
                if s.offset in is_field
                else [h for h in s.hypernyms if s.topics and self._synset(h).topics == s.topics]
                or [topic for topic in s.topics if topic != s.offset]
                for s in self.synsets
            ]
        )

    def held_out(self) -> list[Example]:
        """The fixed dev trees. In a translation, those that it names enough of."""
        roots = [i for i, synset in enumerate(self.synsets) if synset.held_out and synset.lemmas]
        return [tree for root in roots if len((tree := self.kinds.whole(root)).terms) >= 5]

    def translated(self, path: Path) -> WordNet:
        """With the lemmas of an Open Multilingual Wordnet .tab file in place of the English."""
        lemmas: dict[int, list[str]] = {}
        for line in path.read_text(encoding="utf-8-sig").splitlines():
            key, _, rest = line.partition("-n\t")
            kind, _, lemma = rest.partition("\t")
            if key.isdigit() and kind.endswith("lemma"):
                lemmas.setdefault(int(key), []).append(fold(lemma.replace("+", "")))
        if not lemmas:
            raise InputError(f"{path} has no noun lemmas, such as '00001740-n<TAB>lemma<TAB>实体'.")
        return WordNet(
            [
                replace(
                    s,
                    lemmas=dict.fromkeys(lemmas.get(s.offset, []), max(s.lemmas.values())),
                    definition="",
                )
                for s in self.synsets
            ]
        )

    def _synset(self, offset: int) -> Synset:
        return self.synsets[self._position[offset]]

    def _hierarchy(self, parents: list[list[int]]) -> Hierarchy:
        return Hierarchy(
            [synset.lemmas for synset in self.synsets],
            [[self._position[offset] for offset in offsets] for offsets in parents],
            [synset.definition for synset in self.synsets],
        )


@cache
def packaged_wordnet() -> WordNet:
    with lzma.open(NOUNS, "rt", encoding="utf-8") as lines:
        return WordNet([_parse_synset(line.rstrip("\n")) for line in lines])


def mined_hypernyms(wordnet: WordNet) -> dict[str, list[str]]:
    """The hypernyms that raytaxo's own patterns find in each definition."""
    found = lzma.decompress(MINED.read_bytes()).decode().split("\n")
    pairs = zip(wordnet.synsets, found, strict=True)
    return {s.definition: line.split("\t") for s, line in pairs if line and s.definition}
