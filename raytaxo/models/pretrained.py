"""Fetches a pretrained encoder, at a commit that a change on the hub cannot move."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import RemoteEntryNotFoundError
from tqdm import tqdm

from raytaxo.errors import ModelError
from raytaxo.models.settings import ModelSettings
from raytaxo.progress import ProgressBar, say

# Models of format version 1 recorded no commit. These are the ones that they were trained on.
_REVISIONS = {
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "google-bert/bert-base-chinese": "8f23c25b06e129b6c986331a13d8d025a92cf0ea",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}
_WEIGHTS = "model.safetensors"


def pinned[Settings: ModelSettings](settings: Settings) -> Settings:
    """With the encoder's commit filled in, unless it is a local folder."""
    name = settings.encoder
    if settings.revision or Path(name).is_dir():
        return settings
    with _explained(name):
        revision = _REVISIONS.get(name) or Path(_config_file(name)).parent.name
    return settings.model_copy(update={"revision": revision})


def load_pretrained(settings: ModelSettings, dtype: torch.dtype) -> tuple[Any, Any]:
    """The tokenizer and the model."""
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    name, revision = settings.encoder, settings.revision
    with _explained(name):
        # Once the weights are here, a start needs no network.
        local = Path(name).is_dir() or _cached(name, _WEIGHTS, revision) is not None
        where: dict[str, Any] = {"revision": revision, "local_files_only": local}
        tokenizer = AutoTokenizer.from_pretrained(name, **where)
        if not local:
            _download_weights(name, revision)
        model = AutoModel.from_pretrained(name, dtype=torch.float32, **where)
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.encode_special_tokens = True  # a term such as "[SEP]" stays text
    # Loading straight into `dtype` would change every thread's default for a moment.
    return tokenizer, model.to(dtype)


def _cached(name: str, file: str, revision: str | None = None) -> str | None:
    path = try_to_load_from_cache(name, file, revision=revision)
    return path if isinstance(path, str) else None


def _config_file(name: str) -> str:
    return _cached(name, "config.json") or hf_hub_download(name, "config.json")


def _download_weights(name: str, revision: str | None) -> None:
    say(f"Downloading the encoder {name}. Later runs will not need to.")
    # An older model has its weights in another file, which transformers then fetches.
    with ProgressBar("Megabytes") as bar, suppress(RemoteEntryNotFoundError):

        class Report(tqdm):
            def display(self, *_: Any, **__: Any) -> None:
                bar(int(self.n) >> 20, int(self.total or 0) >> 20)

        hf_hub_download(name, _WEIGHTS, revision=revision, tqdm_class=Report)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, the HTTP client and safetensors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Cannot load the encoder {name!r}. It must be a local folder, or a model that can be "
            f"downloaded from the Hugging Face hub on first use. The cause: {cause}"
        ) from error
