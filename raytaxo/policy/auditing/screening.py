"""A quick guess at every concept's parent, from its likeness to each parent and its children.

The network is too slow to read a whole taxonomy, so this chooses what it reads.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from raytaxo.policy.auditing import weights
from raytaxo.policy.auditing.outline import Outline
from raytaxo.progress import Progress

_KEPT = 6
_WITHOUT_LEXICON = 6  # the first features, whose level is the same for a policy that has none
_TINY = 1e-5


@dataclass
class Screen:
    """For each concept, the chances of its likeliest parents, and the signs of a wrong one.

    Only the `judged` concepts have both a parent and another that they could have.
    """

    chances: list[dict[int, float]]
    signs: Tensor
    judged: list[int]

    def doubts(self) -> Tensor:
        """The log odds that each concept is misplaced."""
        return weights.log_odds(self.signs, weights.DOUBT)


def likenesses(outline: Outline) -> Iterator[tuple[range, Tensor, Tensor]]:
    """Some concepts, their features with each parent, and which of those they could have.

    No concept counts as its own sibling, so the features do not give away where it is.
    """
    parents, expected = outline.parents, outline.expected
    column = {parent: at for at, parent in enumerate(parents)}
    children, owners = torch.tensor([(c, column[p]) for p in parents for c in outline.below[p]]).T
    tops = [(outline.above[parent] or [parent])[0] for parent in parents]
    inner = torch.tensor([concept in outline.below for concept in range(len(expected))])
    for rows in outline.stretches():
        part = slice(rows.start, rows.stop)
        others = children != torch.tensor(rows)[:, None]
        same_rank = others & (inner[children] == inner[part, None])
        blank = torch.zeros(len(rows), len(parents))
        counts, peers = (blank.index_add(1, owners, each.float()) for each in (others, same_rank))
        features = [counts.log1p(), ((peers + 0.5) / (counts + 1)).log()]
        for likeness in outline.cosines(rows), expected[part] @ expected.T:
            own, kin = likeness[:, parents], likeness[:, children] * others
            mean = (blank.index_add(1, owners, kin) + own) / (counts + 1)
            nearest = own.scatter_reduce(1, owners.expand_as(kin), kin, "amax")
            features += [own, mean, nearest, likeness[:, tops]]
        recalled, possible = blank.clone(), torch.ones_like(blank, dtype=torch.bool)
        for at, row in enumerate(rows):
            possible[at, [column[c] for c in outline.branch(row) if c in column]] = False
            for parent, nearness in outline.recalled(row).items():
                if parent in column:
                    recalled[at, column[parent]] = nearness
        features += [expected[part] @ outline.projected[parents].T, recalled]
        yield rows, torch.stack(features, -1), possible


def screen(outline: Outline, progress: Progress) -> Screen:
    parents = outline.parents
    column = {parent: at for at, parent in enumerate(parents)}
    families: dict[int | None, int] = {}
    family = torch.tensor(
        [families.setdefault(next(iter(outline.above[p]), None), len(families)) for p in parents]
    )
    guesses, signs, judged = [], [], []
    for rows, features, possible in likenesses(outline):
        logits = weights.log_odds(features, weights.PLACING)
        chances = logits.where(possible, -1e4).softmax(-1) * possible
        present, above = torch.zeros(2, *possible.shape, dtype=torch.bool)
        for at, row in enumerate(rows):
            present[at, [column[p] for p in outline.above[row] if p in column]] = True
            above[at, [column[p] for p in outline.line(row) if p in column]] = True
        own, elsewhere = (chances * present).sum(1), chances * ~above
        home = logits.where(present, -1e4).argmax(1)
        # A slip often lands beside the right parent, and otherwise anywhere.
        beside = family == family[home, None]
        near = (elsewhere * beside).sum(1) / (beside.sum(1) - 1).clamp(min=1)
        slip = near + elsewhere.sum(1) / len(parents)
        at_home = features[range(len(rows)), home, :_WITHOUT_LEXICON]
        columns = [
            (own + _TINY).log(),
            (slip + _TINY).log(),
            (elsewhere.amax(1) + _TINY).log(),
            torch.tensor([float(row in outline.below) for row in rows]),
        ]
        signs.append(torch.cat([torch.stack(columns, 1), at_home], 1))
        has_choice = present.any(1) & (possible & ~present).any(1)
        judged += [row for row, has in zip(rows, has_choice.tolist(), strict=True) if has]
        values, best = chances.topk(min(_KEPT, len(parents)))
        for own_values, own_best in zip(values.tolist(), best.tolist(), strict=True):
            guesses.append({parents[c]: p for c, p in zip(own_best, own_values, strict=True) if p})
        progress(rows.stop, len(outline.vectors))
    return Screen(guesses, torch.cat(signs), judged)
