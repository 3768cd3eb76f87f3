"""Possible names for a group: from its wording, and from what other taxonomies call the like."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import islice

from torch import Tensor

from raytaxo.policy.organizing.bank import is_name
from raytaxo.policy.organizing.crowd import Crowd
from raytaxo.policy.organizing.style import LINKING_WORDS
from raytaxo.text.chinese import HAN, is_chinese
from raytaxo.text.phrases import head_keys
from raytaxo.text.terms import fold, spelling_key, words

type Signs = defaultdict[str, float]

_FROM_THE_BANK, _FROM_WORDNET, _PHRASES = 7, 2, 3
_LONGEST_PHRASE = 4
_TOKEN = re.compile(rf"[{HAN}]|[^\s_,;:()/{HAN}-]+|[,;:()/]|(?<= )-")


def candidates(
    crowd: Crowd, members: list[int], query: Tensor, nearest: list[int], barred: Container[str]
) -> dict[str, Signs]:
    """Each name, with what its sources say for it. `nearest` are the bank's names for `query`."""
    found: dict[str, tuple[str, Signs]] = {}

    def note(name: str, sign: str, value: float) -> None:
        if (key := spelling_key(name)) not in barred:
            found.setdefault(key, (name, defaultdict(float)))[1][sign] += value

    labels = crowd.lexicon.labels
    if crowd.atlas:
        votes, merits = _votes(crowd, members), Counter[str]()
        concepts = list(dict.fromkeys([*(c for c, _ in votes.most_common(20)), *nearest]))
        for concept, cosine in zip(
            concepts, (crowd.atlas.units[concepts] @ query).tolist(), strict=True
        ):
            note(labels[concept], "votes", votes[concept])
            merits[spelling_key(labels[concept])] = cosine
        best = sorted(found, key=lambda key: -merits[key] - found[key][1]["votes"] / 2)
        found = {key: found[key] for key in best[:_FROM_THE_BANK]}
    known = [name for name, _ in found.values()]
    for concept, share in _kinds(crowd, members).most_common(_FROM_WORDNET):
        note(labels[concept], "above them in WordNet", share)
        known.append(labels[concept])
    for phrase, holding, headed in islice(_phrases(crowd, members), _PHRASES):
        if headed or crowd.lexicon.meanings(fold(phrase)):
            note(phrase, "a shared phrase", holding)
            note(phrase, "a shared head", headed)
        if not headed and holding > 0.6 and crowd.language == "en":
            for name in known[:2]:  # "frozen" and "vegetables"
                kind = name.split()[-1]
                if not {*words(fold(phrase))} & {*words(fold(kind))} and "&" not in name:
                    note(f"{phrase} {kind}", "composed", 0.5)
    return dict(found.values())


def _votes(crowd: Crowd, members: list[int]) -> Counter[int]:
    """For the parents of the members' look-alikes, and less for their grandparents."""
    votes = Counter[int]()
    weights = (crowd.weights * crowd.cosines)[members].flatten().tolist()
    for line, share in zip(crowd.lines, (1, 0.3), strict=True):
        for concept, weight in zip(line[members].flatten().tolist(), weights, strict=True):
            if concept in crowd.bank.named and concept < crowd.lexicon.starts[-1]:
                votes[concept] += share * weight / len(members)
    return votes


def _kinds(crowd: Crowd, members: list[int]) -> Counter[int]:
    """WordNet's concepts above most members. Nearer ones, and usual senses, count for more."""
    lexicon, first = crowd.lexicon, int(crowd.lexicon.starts[-1])
    shares, below = Counter[int](), Counter[int]()
    for member in members:
        term = fold(crowd.labels[member])
        senses = (lexicon.meanings(key, first.__le__) for key in [term, *head_keys(term)[-3:]])
        best: dict[int, float] = {}
        for sense, weight in next(filter(None, senses), {}).items():
            for concept, steps in lexicon.above(sense).items():
                share = math.sqrt(weight) * 0.75 ** max(steps - 1, 0)
                best[concept] = max(best.get(concept, 0), share)
        shares.update({concept: share / len(members) for concept, share in best.items()})
        below.update(best.keys())
    enough = max(2, len(members) / 3)
    return Counter(
        {c: s for c, s in shares.items() if below[c] >= enough and c in crowd.bank.named}
    )


def _phrases(crowd: Crowd, members: list[int]) -> Iterator[tuple[str, float, float]]:
    """Runs of words in several members, with the shares that hold them and that are headed so."""
    holding, headed = Counter[str](), Counter[str]()
    written: dict[str, str] = {}
    for member in members:
        label = crowd.labels[member]
        keys: dict[str, bool] = {}
        tokens, joint = _TOKEN.findall(label), "" if is_chinese(label) else " "
        head = range(len(tokens))[crowd.ends[0]]
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(tokens)) + 1):
                phrase = joint.join(tokens[start:end])
                edges = tokens[start].lower(), tokens[end - 1].lower()
                sound = all(edge[0].isalpha() and edge not in LINKING_WORDS for edge in edges)
                if sound and len(phrase) > 1 and is_name(phrase):
                    written.setdefault(key := spelling_key(phrase), phrase)
                    keys[key] = start <= head[0] < end or keys.get(key, False)
        holding.update(keys.keys())
        headed.update(key for key, is_head in keys.items() if is_head)
    enough = max(2, len(members) / 4)
    shared = [key for key, count in holding.items() if count >= enough]
    for key in sorted(shared, key=lambda key: (-holding[key] - headed[key] / 2, -len(key))):
        as_head = headed[key] if 2 * headed[key] >= holding[key] else 0
        yield written[key], holding[key] / len(members), as_head / len(members)
