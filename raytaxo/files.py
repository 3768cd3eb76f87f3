"""Where raytaxo keeps things, and how it writes a file without ever leaving half of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path


def user_folder() -> Path:
    """The absolute home of the MLflow store and of checkpoints."""
    return Path(os.environ.get("RAYTAXO_HOME") or user_data_path("raytaxo")).expanduser().resolve()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
