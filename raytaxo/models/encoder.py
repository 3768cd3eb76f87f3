"""A pretrained BERT-like encoder, with low-rank adapters that can be switched off."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import linear, normalize

from raytaxo.models import int8
from raytaxo.models.batching import batches
from raytaxo.models.pretrained import load_pretrained
from raytaxo.models.settings import ModelSettings
from raytaxo.models.vector_store import VectorStore
from raytaxo.progress import Progress

TERM_TOKENS = 24
_TERMS_AT_ONCE = 512
# Not cuDNN's, which plans anew for every shape.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Adapted(nn.Module):
    """A frozen linear layer plus a trained low-rank change to it (LoRA)."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base: nn.Module = base
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))
        self.enabled = True

    def forward(self, x: Tensor) -> Tensor:
        y = self.base(x)
        return y + linear(linear(x, self.down), self.up) if self.enabled else y


class Encoder(nn.Module):
    def __init__(self, settings: ModelSettings, device: torch.device) -> None:
        super().__init__()
        self.device = device
        self.in_bfloat16 = settings.precision == "bfloat16" or (
            settings.precision == "auto" and _fast_bfloat16(device)
        )
        frozen = settings.lora_rank > 0
        self.tokenizer, self.model = load_pretrained(
            settings, torch.bfloat16 if frozen and self.in_bfloat16 else torch.float32
        )
        if self.in_bfloat16 and device.type == "cpu":
            self.model.set_attn_implementation("eager")  # the fused kernel is slower there
        self.model.pooler = None
        self.model.requires_grad_(not frozen)
        self._adapters = _adapt(self.model, settings.lora_rank) if frozen else []
        self.width: int = self.model.config.hidden_size
        # Two positions for the special tokens, and two that RoBERTa's kind reserves.
        self.max_tokens: int = min(self.model.config.max_position_embeddings, 512) - 4
        self.batch_tokens = 16_384 if device.type == "cuda" else 2_048
        # A folder's encoder, or one whose own weights are trained, can change.
        self._store = VectorStore(settings.revision) if frozen and settings.revision else None

    def use_int8(self) -> None:
        """For inference only. Where int8 is not fast, nothing changes."""
        if int8.is_fast(self.device):
            for adapter in self._adapters:
                if isinstance(adapter.base, nn.Linear):
                    adapter.base = int8.Int8Linear(adapter.base)

    def tokenize(self, texts: Sequence[str], limit: int) -> list[list[int]]:
        # No token is longer than 20 letters in practice, so a huge text costs no time.
        clipped = [text[: 20 * limit] for text in texts]
        encoded = self.tokenizer.backend_tokenizer.encode_batch_fast(
            clipped, add_special_tokens=False
        )
        return [each.ids[:limit] or [self.tokenizer.unk_token_id] for each in encoded]

    def forward(
        self, sequences: Sequence[Sequence[int]], visible: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Token states and their mask. `visible` says which token may attend to which."""
        rows, length = len(sequences), max(map(len, sequences)) + 2
        shape = (rows, length) if visible is not None else self._common_shape(rows, length)
        padded = np.full(shape, -1)
        opening, closing = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        for row, tokens in zip(padded[:rows], sequences, strict=True):
            row[: len(tokens) + 2] = [opening, *tokens, closing]
        ids = torch.from_numpy(padded).to(self.device)
        mask = ids >= 0
        allowed = mask[:, None, None] if visible is None else visible[:, None]
        bias = torch.where(allowed, 0.0, -1e4).to(self.model.dtype)
        with (
            torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16),
            sdpa_kernel(_ATTENTION),
        ):
            output = self.model(ids.where(mask, self.tokenizer.pad_token_id), attention_mask=bias)
        return output.last_hidden_state[:rows, :length].float(), mask[:rows, :length]

    def _common_shape(self, rows: int, length: int) -> tuple[int, int]:
        """oneDNN compiles and keeps kernels for each new shape, which costs more than padding."""
        return _rounded_up(rows), min(_rounded_up(length), self.max_tokens + 2)

    def batches(self, sequences: Sequence[Sequence[int]]) -> list[list[int]]:
        """A GPU hardly notices padding, but on a CPU it soon costs more than another pass."""
        padding = self.batch_tokens // (2 if self.device.type == "cuda" else 32)
        return batches([len(tokens) + 2 for tokens in sequences], self.batch_tokens, padding)

    def pooled(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """The mean token state of each sequence."""
        groups = self.batches(sequences)
        means = []
        for group in groups:
            states, mask = self([sequences[i] for i in group])
            means.append((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
        return torch.cat(means)[torch.tensor([i for group in groups for i in group]).argsort()]

    @torch.no_grad()
    def embed(self, terms: Sequence[str], progress: Progress | None = None) -> Tensor:
        """A unit vector for each term read alone, by the encoder as it was pretrained."""
        vectors = torch.empty(len(terms), self.width, device=self.device)
        # Terms of like length go together, so that little is padding.
        order = sorted(range(len(terms)), key=lambda i: len(terms[i]))
        for start in range(0, len(terms), _TERMS_AT_ONCE):
            some = order[start : start + _TERMS_AT_ONCE]
            with self._unadapted():
                means = self.pooled(self.tokenize([terms[i] for i in some], TERM_TOKENS))
            vectors[some] = normalize(means, dim=-1)
            if progress:
                progress(start + len(some), len(terms))
        return vectors

    def embed_once(self, terms: Sequence[str], progress: Progress | None = None) -> Tensor:
        """For training, which meets each term many times. An answer never depends on the store."""
        if self._store is None:
            return self.embed(terms, progress)
        vectors = self._store.get(terms)
        if missing := [term for term in dict.fromkeys(terms) if term not in vectors]:
            fresh = dict(zip(missing, self.embed(missing, progress).half().cpu(), strict=True))
            self._store.put(fresh)
            vectors |= fresh
        return torch.stack([vectors[term] for term in terms]).to(self.device, torch.float32)

    @contextmanager
    def _unadapted(self) -> Iterator[None]:
        for adapter in self._adapters:
            adapter.enabled = False
        try:
            yield
        finally:
            for adapter in self._adapters:
                adapter.enabled = True


def _rounded_up(size: int) -> int:
    """To the next of eight even steps between two powers of two."""
    step = 1 << max(size.bit_length() - 4, 0)
    return -(-size // step) * step


def _fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def _adapt(model: nn.Module, rank: int) -> list[Adapted]:
    adapters = []
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                adapters.append(Adapted(child, rank))
                setattr(module, name, adapters[-1])
    return adapters
