"""Text in, evidence out: find cues cheaply, then tag only the sentences that hold one."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast
from unicodedata import normalize

from threadpoolctl import ThreadpoolController

from raytaxo.errors import InputError
from raytaxo.mining.evidence import Evidence, Mention
from raytaxo.mining.patterns import CueFinder, Match
from raytaxo.mining.pipelines import load_pipeline
from raytaxo.mining.sentences import plain_clauses, sentence_spans

if TYPE_CHECKING:
    from spacy.language import Language

_GRAMMARS = {"en": "raytaxo.mining.english.grammar", "zh": "raytaxo.mining.chinese.grammar"}
_TAGGER_BATCH = 64
# Each cue reads its whole sentence, so their number is bounded too, well above real use.
MAX_CUES = 24


class Grammar(Protocol):
    """What a language's module supplies."""

    def split(self, text: str) -> list[str]: ...

    def is_promising(self, words: Sequence[str], match: Match) -> bool: ...

    def read(
        self, nlp: Language, clauses: Sequence[tuple[list[str], list[Match]]]
    ) -> Iterator[list[tuple[str, str, Match]]]: ...


class Passage(NamedTuple):
    """Whole sentences of a document, which start `offset` characters into it."""

    document: str
    offset: int
    text: str


@dataclass(frozen=True)
class Recipe:
    """All that a miner is made from, in a form that can be sent to another machine."""

    language: str
    patterns: tuple[str, ...]
    pipeline: str | None = None


class Finding(NamedTuple):
    hyponym: str
    hypernym: str
    mention: Mention
    defines: bool


def check_language(language: str) -> None:
    if language not in _GRAMMARS:
        raise InputError(f"cannot mine {language!r}; choose from {', '.join(_GRAMMARS)}")


class Miner:
    def __init__(self, recipe: Recipe) -> None:
        self._language = recipe.language
        self._grammar = cast(Grammar, import_module(_GRAMMARS[recipe.language]))
        self._cues = CueFinder(recipe.patterns, self._grammar.split)
        self._nlp = load_pipeline(recipe.language, recipe.pipeline)
        self._zone = threading.Lock()  # spaCy's memory zones cannot overlap
        self._threads = ThreadpoolController()

    def mine(self, passages: Iterable[Passage]) -> Evidence:
        evidence = Evidence(self._language)
        for hyponym, hypernym, mention, defines in self.find(passages):
            evidence.add(hyponym, hypernym, mention, defines=defines)
        return evidence

    def find(self, passages: Iterable[Passage]) -> list[Finding]:
        findings = []
        cued = self._cued(passages)
        # The matrices are too small to share among threads, and one thread rounds alike everywhere.
        with self._zone, self._nlp.memory_zone(), self._threads.limit(limits=1, user_api="blas"):
            while batch := list(islice(cued, _TAGGER_BATCH)):
                read = self._grammar.read(self._nlp, [clause for _, clause in batch])
                for (place, _), pairs in zip(batch, read, strict=True):
                    # A sentence counts once for a pair, however often it repeats it.
                    for (hyponym, hypernym), match in {(x, y): m for x, y, m in pairs}.items():
                        # "Cats and dogs are pets" defines neither, and would link one to the other.
                        defines = "defines" in match.pattern.flags and all(
                            x == hyponym for x, _, other in pairs if other is match
                        )
                        mention = place._replace(pattern=match.wording)
                        findings.append(Finding(hyponym, hypernym, mention, defines))
        return findings

    def _cued(
        self, passages: Iterable[Passage]
    ) -> Iterator[tuple[Mention, tuple[list[str], list[Match]]]]:
        grammar = self._grammar
        for document, offset, text in passages:
            for start, end in sentence_spans(text):
                sentence = text[start:end]
                for clause in plain_clauses(sentence, self._opens_cue):
                    words = grammar.split(normalize("NFC", clause))
                    lower = list(map(str.lower, words))
                    found = islice(self._cues.find(lower), MAX_CUES)
                    if matches := [match for match in found if grammar.is_promising(lower, match)]:
                        place = Mention(sentence, document, offset + start, offset + end, "")
                        yield place, (words, matches)

    def _opens_cue(self, remark: str) -> bool:
        words = self._grammar.split(remark[:40].lower())
        return self._cues.opens_cue(words) or self._cues.opens_cue([",", *words])


@lru_cache(maxsize=4)
def miner_for(recipe: Recipe) -> Miner:
    return Miner(recipe)
