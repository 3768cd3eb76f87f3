"""Names for groups: from their members' wording, and from what other taxonomies call the like."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.policy.organizing.bank import is_name
from raytaxo.policy.organizing.crowd import Crowd
from raytaxo.policy.organizing.style import LINKING_WORDS
from raytaxo.text.chinese import HAN, is_chinese
from raytaxo.text.phrases import head_keys
from raytaxo.text.terms import fold, spelling_key, words

_NEAREST, _VOTED, _RECALLED, _PHRASES = 8, 12, 3, 4
_TOKEN = re.compile(rf"[{HAN}]|[^\s_,;:()/{HAN}-]+|[,;:()/]|(?<= )-")
_HEAD_FIRST = ("fr", "es", "it", "pt", "ca", "gl", "ro")

WEIGHTS = {
    "near the members": 6.0,
    "near their look-alikes' parents": 4.0,
    "votes": 2.0,
    "in WordNet": 1.0,
    "shared words": 1.0,
    "shared head": 1.0,
    "in the bank": 0.5,
    "length": -0.15,
}


@dataclass
class Candidate:
    """`concept` is its place in the atlas, if it has one."""

    name: str
    concept: int | None = None
    signs: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


def ranked_names(
    crowd: Crowd, groups: Sequence[list[int]], barred: Container[str]
) -> list[list[tuple[float, str]]]:
    """Each group's names with their scores, best first. `barred` holds spelling keys."""
    weights = torch.tensor([*WEIGHTS.values()])
    return [
        sorted(zip((signs @ weights).tolist(), names, strict=True), reverse=True)
        for names, signs, _ in described_names(crowd, groups, barred)
    ]


def described_names(
    crowd: Crowd, groups: Sequence[list[int]], barred: Container[str]
) -> Iterator[tuple[list[str], Tensor, Tensor]]:
    """Each group's possible names, with a row of signs and a vector for each."""
    centres = [
        normalize(torch.stack([each[g].sum(0) for g in groups]), dim=1)
        for each in (crowd.own, crowd.above)
    ]
    queries = normalize(centres[0] + centres[1] / 2, dim=1)
    nearest = (
        crowd.bank.nearest(queries, _NEAREST, crowd.hidden) if crowd.atlas else [[]] * len(groups)
    )
    found = [
        [each for key, each in _candidates(crowd, members, near).items() if key not in barred]
        for members, near in zip(groups, nearest, strict=True)
    ]
    new = sorted({each.name for some in found for each in some if each.concept is None})
    vectors = dict(zip(new, crowd.embed(new), strict=True))
    for some, centre, above in zip(found, *centres, strict=True):
        units = torch.zeros(len(some), len(centre))
        for unit, each in zip(units, some, strict=True):
            unit[:] = (
                crowd.atlas.units[each.concept]
                if crowd.atlas and each.concept is not None
                else vectors[each.name]
            )
            each.signs["near the members"] = float(unit @ centre)
            each.signs["near their look-alikes' parents"] = float(unit @ above)
            each.signs["length"] = len(words(each.name))
        signs = torch.tensor([[each.signs[sign] for sign in WEIGHTS] for each in some])
        yield [each.name for each in some], signs.reshape(-1, len(WEIGHTS)), units


def _candidates(crowd: Crowd, members: list[int], nearest: list[int]) -> dict[str, Candidate]:
    found: dict[str, Candidate] = {}

    def note(name: str, concept: int | None, sign: str, value: float) -> None:
        found.setdefault(spelling_key(name), Candidate(name, concept)).signs[sign] += value

    labels, votes = crowd.lexicon.labels, Counter[int]()
    if crowd.atlas:
        weights = (crowd.weights * crowd.cosines)[members].flatten().tolist()
        for line, share in zip(crowd.lines, (1, 0.3), strict=True):
            for concept, weight in zip(line[members].flatten().tolist(), weights, strict=True):
                if concept in crowd.bank.named and concept < len(crowd.atlas.vectors):
                    votes[concept] += share * weight / len(members)
    for concept, vote in [*votes.most_common(_VOTED), *((c, 0) for c in nearest)]:
        note(labels[concept], concept, "votes", vote)
    for each in found.values():
        each.signs["in the bank"] = 1
    for concept, share in _kinds(crowd, members).most_common(_RECALLED):
        note(labels[concept], None, "in WordNet", share)
    for phrase, (share, as_head) in _phrases(crowd, members):
        note(phrase, None, "shared words", share)
        note(phrase, None, "shared head", as_head)
    return found


def _kinds(crowd: Crowd, members: list[int]) -> Counter[int]:
    """WordNet's concepts above several members; nearer ones count for more."""
    lexicon, first = crowd.lexicon, int(crowd.lexicon.starts[-1])
    shares, below = Counter[int](), Counter[int]()
    for member in members:
        term = fold(crowd.labels[member])
        senses = (lexicon.meanings(key, first.__le__) for key in [term, *head_keys(term)[-3:]])
        best: dict[int, float] = {}
        for sense, weight in next(filter(None, senses), {}).items():
            for concept, steps in lexicon.above(sense).items():
                best[concept] = max(
                    best.get(concept, 0), math.sqrt(weight) * 0.75 ** max(steps - 1, 0)
                )
        shares.update({concept: share / len(members) for concept, share in best.items()})
        below.update(best.keys())
    return Counter({c: s for c, s in shares.items() if below[c] > 1 and c in crowd.bank.named})


def _phrases(crowd: Crowd, members: list[int]) -> list[tuple[str, tuple[float, float]]]:
    """Runs of words in several members, with the shares that hold them and that are headed so."""
    holding, headed, written = Counter[str](), Counter[str](), {}
    for member in members:
        label = crowd.labels[member]
        tokens, joint = _TOKEN.findall(label), "" if is_chinese(label) else " "
        keys = {}
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + 4, len(tokens)) + 1):
                phrase = joint.join(tokens[start:end])
                edges = tokens[start].lower(), tokens[end - 1].lower()
                sound = all(e[0].isalpha() and e not in LINKING_WORDS for e in edges)
                if sound and len(phrase) > 1 and is_name(phrase):
                    written.setdefault(key := spelling_key(phrase), phrase)
                    is_head = not start if crowd.language in _HEAD_FIRST else end == len(tokens)
                    keys[key] = is_head or keys.get(key, False)
        holding.update(keys.keys())
        headed.update(key for key, is_head in keys.items() if is_head)
    shared = sorted(
        (key for key, count in holding.items() if count > 1),
        key=lambda key: (-holding[key] - headed[key] / 2, -len(key)),
    )
    return [
        (written[key], (holding[key] / len(members), headed[key] / len(members)))
        for key in shared[:_PHRASES]
    ]
