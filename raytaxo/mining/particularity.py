"""How much a term belongs to one corpus: used often there, explained there, and rare elsewhere."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from raytaxo.mining.commonness import commonness
from raytaxo.mining.evidence import Evidence
from raytaxo.mining.generic import POSSIBLE_SUBJECTS
from raytaxo.text.chinese import is_chinese
from raytaxo.text.terms import singular

_SENTENCES_READ = 30_000
_NAMING = re.compile("called|termed|known as|称")
_SUBJECT_SHARE, _SUBJECT_SENTENCES = 0.15, 3
# On the Zipf scale: below the first, rarer says no more; from the second, any text has the word.
_RARE, _EVERYDAY = 2.5, 4.0
_EXPLAINED = 4.0


def particularity(evidence: Evidence, mentions: Mapping[str, float]) -> dict[str, float]:
    """A positive weight for each term in `mentions`, which counts its pairs. Only ratios matter."""
    frequencies = _frequencies(_sentences(evidence), mentions, evidence.language)
    explained = explained_terms(evidence)
    weights = {}
    for term, count in mentions.items():
        zipf = max(commonness(term, evidence.language), _RARE)
        weights[term] = (
            max(frequencies[term], count, 1) ** 0.5
            * 10 ** (-0.15 * zipf - 0.3 * max(zipf - _EVERYDAY, 0))
            * (_EXPLAINED if term in explained else 1)
        )
    return weights


def explained_terms(evidence: Evidence) -> set[str]:
    """Those that the corpus defines, or introduces as in "cells called neurons"."""
    pairs = evidence.by_key.items()
    named = {term for (term, _), pair in pairs if any(map(_NAMING.search, pair.patterns))}
    return named | set(evidence.definitions)


def subject_words(evidence: Evidence) -> set[str]:
    """The words that would fit any subject, but that this corpus keeps coming back to."""
    sentences = _sentences(evidence)
    least = max(_SUBJECT_SHARE * len(sentences), _SUBJECT_SENTENCES)
    counts = _frequencies(sentences, POSSIBLE_SUBJECTS, evidence.language)
    return {word for word, count in counts.items() if count >= least}


def _sentences(evidence: Evidence) -> list[str]:
    """The sentences that the evidence keeps stand for the corpus, which may be gone."""
    mentions = (mention for pair in evidence.pairs for mention in pair.mentions)
    return list(dict.fromkeys(mention.sentence for mention in mentions))[:_SENTENCES_READ]


def _frequencies(sentences: list[str], terms: Collection[str], language: str) -> Counter[str]:
    """In how many sentences each term occurs: "liver" in many, "TFIIH" in one."""
    chinese = language == "zh"
    joint, longest = ("", 8) if chinese else (" ", 3)
    # With no spaces to bound it, a short Chinese term would be found inside other words.
    wanted = {term for term in terms if not chinese or (len(term) > 1 and is_chinese(term))}
    counts: Counter[str] = Counter()
    for sentence in sentences:
        text = sentence.casefold()
        units = list(text) if chinese else [singular(word) for word in re.findall(r"[\w-]+", text)]
        runs = (units[at : at + n] for at in range(len(units)) for n in range(1, longest + 1))
        counts.update(wanted.intersection(map(joint.join, runs)))
    return counts
