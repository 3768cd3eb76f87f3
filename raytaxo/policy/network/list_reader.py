"""Reads "a, b: its definition, c" as one sequence, so that neighbours settle a word's sense."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from raytaxo.models.encoder import TERM_TOKENS, Encoder
from raytaxo.policy.term_set import TermSet

DEFINITION_TOKENS = 32


@dataclass
class _Window:
    """Tokens that fit the encoder at once, and the row of the result that each one adds to."""

    tokens: list[int] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)


def read_lists(encoder: Encoder, sets: Sequence[TermSet]) -> Tensor:
    """The mean state of each term's own tokens, for all the sets' terms in turn."""
    total = sum(map(len, sets))
    windows = _windows(encoder, sets, unused_row=total)
    sums = torch.zeros(total + 1, encoder.width, device=encoder.device)
    for group in encoder.batches([window.tokens for window in windows]):
        states, mask = encoder([windows[i].tokens for i in group])
        rows = np.full(mask.shape, total)
        for row, i in zip(rows, group, strict=True):
            row[1 : len(windows[i].rows) + 1] = windows[i].rows
        index = torch.from_numpy(rows).to(encoder.device)
        sums = sums.index_add(0, index.flatten(), states.flatten(0, 1))
    counts = np.bincount(np.concatenate([window.rows for window in windows]))[:total]
    return sums[:total] / torch.from_numpy(counts).to(sums)[:, None]


def _windows(encoder: Encoder, sets: Sequence[TermSet], unused_row: int) -> list[_Window]:
    # SentencePiece puts a token for the start of a word before each mark.
    comma, colon = (tokens[-1:] for tokens in encoder.tokenize([",", ":"], 2))
    terms = iter(encoder.tokenize([term for each in sets for term in each.terms], TERM_TOKENS))
    texts = [each.definitions[i] for each in sets for i in sorted(each.definitions)]
    definitions = iter(encoder.tokenize(texts, DEFINITION_TOKENS))
    windows: list[_Window] = []
    row = 0
    for each in sets:
        entries = [
            (next(terms), colon + next(definitions) + comma if i in each.definitions else comma)
            for i in range(len(each))
        ]
        # Even windows, so that no term is left at the end with few neighbours.
        length = sum(len(term) + len(rest) for term, rest in entries)
        share = length / -(-length // encoder.max_tokens)
        windows.append(_Window())
        for term, rest in entries:
            filled = len(windows[-1].tokens)
            if filled >= share or filled + len(term) + len(rest) > encoder.max_tokens:
                windows.append(_Window())
            windows[-1].tokens += term + rest
            windows[-1].rows += [row] * len(term) + [unused_row] * len(rest)
            row += 1
    return windows
