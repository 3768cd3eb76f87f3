"""Puts the stored encoder in a Hugging Face cache, so that models can name it on any machine."""

import shutil
from pathlib import Path

FILES = Path(__file__).with_name("files")
ENCODER = "raytaxo-tests/tiny"
REVISION = "0" * 40


def fill_cache(cache):
    """The variables under which a new process finds the encoder there, and asks no hub."""
    model = Path(cache, "--".join(["models", *ENCODER.split("/")]))
    shutil.copytree(FILES / "encoder", model / "snapshots" / REVISION)
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(REVISION)
    return {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}
