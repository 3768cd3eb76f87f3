"""What a corpus says about which terms are kinds of which."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from raytaxo.errors import InputError
from raytaxo.mining.generic import COMMON_ROOT, is_stray
from raytaxo.text.phrases import head_keys
from raytaxo.text.terms import lookalike_plural, term_key

if TYPE_CHECKING:
    from raytaxo.mining.scores import Scores

METHODS = ("count", "probability", "ppmi", "svd", "spmi")
DEFAULT_RANK = 50
SENTENCES_KEPT = 3
_UNDOUBTED = 30  # mentions


class Mention(NamedTuple):
    """A sentence as it stands in its document, where it is `text[start:end]`."""

    sentence: str
    document: str
    start: int
    end: int
    pattern: str


@dataclass(slots=True)
class Pair:
    hyponym: str
    hypernym: str
    count: int
    patterns: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()

    @property
    def sentences(self) -> list[dict[str, Any]]:
        return [mention._asdict() for mention in self.mentions]

    def to_dict(self) -> dict[str, Any]:
        return {
            "hyponym": self.hyponym,
            "hypernym": self.hypernym,
            "count": self.count,
            "patterns": list(self.patterns),
            "sentences": self.sentences,
        }


class Link(NamedTuple):
    """A mined pair among a list of terms. `exact` is False for "small mammal" as "mammal"."""

    child: int
    parent: int
    count: int  # type: ignore[assignment]
    exact: bool
    sentences: list[dict[str, Any]]


class Evidence:
    """Counted pairs and defining sentences. Terms match whatever their case or number."""

    def __init__(self, language: str = "en") -> None:
        self.language = language
        # Both are indexed by `term_key`.
        self.by_key: dict[tuple[str, str], Pair] = {}
        self.definitions: dict[str, str] = {}
        self._scores: dict[int, Scores] = {}

    def __len__(self) -> int:
        return len(self.by_key)

    def __repr__(self) -> str:
        return f"<Evidence: {len(self):,} pairs, {self.language}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evidence) and self.to_dict() == other.to_dict()

    @property
    def pairs(self) -> list[Pair]:
        """Every pair, the most frequent first."""
        order = sorted(self.by_key.items(), key=lambda item: (-item[1].count, item[0]))
        return [pair for _, pair in order]

    def add(self, hyponym: str, hypernym: str, mention: Mention, *, defines: bool = False) -> None:
        self.add_pair(Pair(hyponym, hypernym, 1, (mention.pattern,), (mention,)))
        if defines:
            self.define(hyponym, " ".join(mention.sentence.split()))

    def add_pair(self, pair: Pair) -> None:
        key = term_key(pair.hyponym), term_key(pair.hypernym)
        if key[0] == key[1]:
            return
        if known := self.by_key.get(key):
            mentions: dict[str, Mention] = {}
            for mention in known.mentions + pair.mentions:
                mentions.setdefault(mention.sentence, mention)
            # Of two spellings the one with fewer capitals wins, whichever came first.
            pair = Pair(
                max(known.hyponym, pair.hyponym),
                max(known.hypernym, pair.hypernym),
                known.count + pair.count,
                tuple(sorted({*known.patterns, *pair.patterns})),
                tuple(mentions.values())[:SENTENCES_KEPT],
            )
        self.by_key[key] = pair
        self._scores.clear()

    def define(self, term: str, sentence: str) -> None:
        """Keep the first defining sentence, since texts define a term where they introduce it."""
        self.definitions.setdefault(term_key(term), sentence)

    def definition(self, term: str) -> str | None:
        key = term_key(term)
        return self.definitions.get(key) or self.definitions.get(lookalike_plural(key))

    def update(self, other: Evidence) -> None:
        """Add the other's pairs and definitions to this one."""
        if other.language != self.language:
            raise InputError(f"cannot merge {other.language!r} evidence with {self.language!r}")
        for pair in list(other.by_key.values()):
            self.add_pair(pair)
        for key, sentence in other.definitions.items():
            self.definitions.setdefault(key, sentence)

    def merge(self, *others: Evidence) -> Evidence:
        """New evidence, as if this corpus and the others had been mined as one."""
        merged = Evidence(self.language)
        for part in (self, *others):
            merged.update(part)
        return merged

    def links(self, terms: Sequence[str], root: int | None = None) -> list[Link]:
        """The mined pairs among the terms, one link for each child and parent."""
        places = defaultdict(list)
        for index, term in enumerate(terms):
            places[term_key(term)].append(index)
        listed = {lookalike_plural(key): key for key in places} | {key: key for key in places}
        found = defaultdict(list)
        for (below, above), pair in self.by_key.items():
            if hyponym := listed.get(below):
                forms = (listed.get(key) for key in (above, *head_keys(above)))
                if parent := next((key for key in forms if key not in (None, hyponym)), None):
                    found[hyponym, parent].append((parent == listed.get(above), pair))
        links = []
        for (hyponym, parent), matches in found.items():
            matches.sort(key=lambda match: not match[0])
            count = sum(pair.count for _, pair in matches)
            sentences = [sentence for _, pair in matches for sentence in pair.sentences]
            links += [
                Link(child, upper, count, matches[0][0], sentences[:SENTENCES_KEPT])
                for child in places[hyponym]
                for upper in places[parent]
            ]
        if root is not None and term_key(terms[root]) in COMMON_ROOT.values():
            links = _with_common_root(links, root)
        return sorted(links, key=lambda link: link[:2])

    def scores(self, rank: int = DEFAULT_RANK) -> Scores:
        from raytaxo.mining.scores import Scores

        if rank not in self._scores:
            self._scores[rank] = Scores(
                {key: pair.count for key, pair in self.by_key.items()}, rank
            )
        return self._scores[rank]

    def score(
        self, hyponym: str, hypernym: str, method: str = "spmi", *, rank: int = DEFAULT_RANK
    ) -> float:
        """How strongly the corpus says that the first is a kind of the second; 0 if unknown."""
        return self.score_many([(hyponym, hypernym)], method, rank=rank)[0]

    def score_many(
        self, pairs: Iterable[tuple[str, str]], method: str = "spmi", *, rank: int = DEFAULT_RANK
    ) -> list[float]:
        keys = [(term_key(hyponym), term_key(hypernym)) for hyponym, hypernym in pairs]
        return self.scores(rank).of_pairs(keys, method).tolist()

    def hypernyms(
        self,
        term: str,
        method: str = "spmi",
        *,
        top: int = 10,
        threshold: float = 0.0,
        rank: int = DEFAULT_RANK,
    ) -> list[tuple[str, float]]:
        """The best hypernyms of a term that score above the threshold."""
        return self._spelled(
            self.scores(rank).best(term_key(term), method, top, threshold, up=True)
        )

    def hyponyms(
        self,
        term: str,
        method: str = "spmi",
        *,
        top: int = 10,
        threshold: float = 0.0,
        rank: int = DEFAULT_RANK,
    ) -> list[tuple[str, float]]:
        """The best hyponyms of a term that score above the threshold."""
        best = self.scores(rank).best(term_key(term), method, top, threshold, up=False)
        return self._spelled(best)

    def spellings(self) -> dict[str, str]:
        """How the corpus writes each term, by key."""
        spelled: dict[str, str] = {}
        for keys, pair in self.by_key.items():
            for key, term in zip(keys, (pair.hyponym, pair.hypernym), strict=True):
                spelled[key] = max(term, spelled.get(key, ""))
        return spelled

    def _spelled(self, scored: list[tuple[str, float]]) -> list[tuple[str, float]]:
        spelled = self.spellings()
        return [(spelled[key], score) for key, score in scored]

    def to_dict(self) -> dict[str, Any]:
        from raytaxo.mining import storage

        return storage.to_dict(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all the evidence as .json or .json.gz, or its counts as .tsv or .csv."""
        from raytaxo.mining import storage

        storage.save(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str], language: str = "en") -> Evidence:
        """Read saved evidence, or a counts file, whose terms are taken to be in `language`."""
        from raytaxo.mining import storage

        return storage.load(path, language)


def _with_common_root(links: list[Link], root: int) -> list[Link]:
    """No text says that a cell is an entity, and so it would end up under "organism"."""
    members: Counter[int] = Counter()
    for link in links:
        members[link.parent] += link.count
    placed = {
        link.child
        for link in links
        if not is_stray(link.count, members[link.child], members[link.parent])
    }
    tops = members.keys() - placed - {root}
    kept = [link for link in links if link.child not in tops]
    return kept + [Link(top, root, _UNDOUBTED, True, []) for top in tops]
