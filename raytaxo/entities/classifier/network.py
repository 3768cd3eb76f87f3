"""A BERT cut in two: the lower layers read each term once, and the top layers read a pair.

The lower layers' output also gives each term a vector, by which concepts are shortlisted.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from raytaxo.entities.classifier.head import TokenHead
from raytaxo.entities.classifier.settings import ClassifierSettings
from raytaxo.models.encoder import Encoder

TERM_TOKENS = 32
VECTOR_WIDTH = 192
_COSINE_SCALE = 20.0


@dataclass
class Reading:
    """Terms as the lower layers read them. All their tokens lie end to end, without padding."""

    states: Tensor
    tokens: Tensor
    starts: np.ndarray
    lengths: np.ndarray
    vectors: Tensor

    def __add__(self, other: Reading) -> Reading:
        return Reading(
            torch.cat([self.states, other.states]),
            torch.cat([self.tokens, other.tokens]),
            np.concatenate([self.starts, other.starts + len(self.tokens)]),
            np.concatenate([self.lengths, other.lengths]),
            torch.cat([self.vectors, other.vectors]),
        )


class SplitEncoder(nn.Module):
    def __init__(self, settings: ClassifierSettings, device: torch.device) -> None:
        super().__init__()
        self.device = device
        self.lower = Encoder(settings, device)
        stack = self.lower.model.encoder
        layers, cut = stack.layer, max(1, len(stack.layer) - settings.joint_layers)
        stack.layer = nn.ModuleList()
        self.upper = deepcopy(stack)
        stack.layer, self.upper.layer = layers[:cut], layers[cut:]

        width = self.lower.width
        # Whether a token is the child's or the parent's, and whether the other term has it too.
        self.marks = nn.Embedding(4, width)
        nn.init.normal_(self.marks.weight, std=0.05)
        self.head = TokenHead(width, bilstm=settings.bilstm, attention=settings.attention)
        self.as_child = nn.Linear(width, VECTOR_WIDTH)
        self.as_parent = deepcopy(self.as_child)  # so that similar terms start out as related
        self.offset = nn.Parameter(torch.tensor(-12.0))

    def read(self, terms: Sequence[str]) -> Reading:
        sequences = self.lower.tokenize(terms, TERM_TOKENS)
        lengths = np.array([len(tokens) + 2 for tokens in sequences])
        groups = self.lower.batches(sequences)
        states, means = [], []
        for group in groups:
            padded, mask = self.lower([sequences[i] for i in group])
            states.append(padded[mask])
            means.append((padded * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
        order = np.concatenate(groups)
        back = order.argsort()
        # -1 stands for the opening and closing tokens.
        tokens = [token for i in order for token in (-1, *sequences[i], -1)]
        return Reading(
            torch.cat(states),
            torch.tensor(tokens, device=self.device),
            (lengths[order].cumsum() - lengths[order])[back],
            lengths,
            torch.cat(means)[back.tolist()],
        )

    def glance(self, children: Tensor, parents: Tensor) -> Tensor:
        """Rough log-odds for every child with every parent, from the terms' vectors alone."""
        rows = normalize(self.as_child(children), dim=-1)
        columns = normalize(self.as_parent(parents), dim=-1)
        return _COSINE_SCALE * rows @ columns.mT + self.offset

    def forward(self, terms: Reading, children: np.ndarray, parents: np.ndarray) -> Tensor:
        """The log-odds of each pair. `children` and `parents` index the terms."""
        lengths = terms.lengths[children] + terms.lengths[parents] - 1
        groups = self.lower.batches([range(length - 2) for length in lengths])
        odds = [self._judge(terms, children[group], parents[group]) for group in groups]
        rough = self.glance(terms.vectors[children, None], terms.vectors[parents, None]).flatten()
        # The head corrects the rough odds: alone, it takes far longer to learn what is related.
        return torch.cat(odds)[np.concatenate(groups).argsort().tolist()] + rough / 2

    def _judge(self, terms: Reading, children: np.ndarray, parents: np.ndarray) -> Tensor:
        """Lay each pair out as "[CLS] child [SEP] parent [SEP]", and read it."""
        first = terms.lengths[children, None]
        total = first + terms.lengths[parents, None] - 1
        place = np.arange(total.max())
        source = np.where(
            place < first,
            terms.starts[children, None] + place,
            terms.starts[parents, None] + place - first + 1,
        )
        index, mask, is_parent = (
            torch.from_numpy(array).to(self.device)
            for array in (np.where(place < total, source, 0), place < total, place >= first)
        )
        tokens = terms.tokens[index]
        across = is_parent[:, :, None] != is_parent[:, None]
        shared = ((tokens[:, :, None] == tokens[:, None]) & across).any(-1) & (tokens >= 0)
        states = nn.functional.embedding(index, terms.states) + self.marks(2 * is_parent + shared)

        dtype = self.lower.model.dtype
        bias = torch.where(mask[:, None, None], 0.0, -1e4).to(dtype)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.lower.in_bfloat16):
            states = self.upper(states.to(dtype), attention_mask=bias)[0]
        return self.head(states.float(), mask)
