"""The MLflow store: MLFLOW_TRACKING_URI, or else SQLite in the user's folder."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.errors import ModelError
from raytaxo.files import user_folder

if TYPE_CHECKING:
    from mlflow import MlflowClient


class StoreError(ModelError):
    """MLflow refused a request or, if `passing`, did not answer it."""

    def __init__(self, message: str, passing: bool = False) -> None:
        # A server's clients may read this, and a store's URI may hold a password.
        super().__init__(re.sub(r"(?<=://)[^/\s]*@", "", message))
        self.passing = passing


def embedded_folder() -> Path | None:
    """Where the embedded store lives, unless the user has named another store."""
    return None if os.environ.get("MLFLOW_TRACKING_URI") else user_folder() / "mlflow"


def tracking_uri() -> str:
    folder = embedded_folder()
    return f"sqlite:///{folder / 'mlflow.db'}" if folder else os.environ["MLFLOW_TRACKING_URI"]


def exists() -> bool:
    folder = embedded_folder()
    return folder is None or (folder / "mlflow.db").exists()


def set_defaults() -> None:
    """Call before importing MLflow, which reads some of these as it loads."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
    # MLflow's own default meets a mistyped address with four minutes of silence.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")


@contextmanager
def session(purpose: str) -> Iterator[MlflowClient]:
    """A client whose failures become a `StoreError` that reads "Could not `purpose`: ..."."""
    set_defaults()
    from mlflow import MlflowClient, MlflowException
    from requests import RequestException
    from sqlalchemy.exc import SQLAlchemyError

    if folder := embedded_folder():
        folder.mkdir(parents=True, exist_ok=True)
    try:
        yield MlflowClient(tracking_uri(), tracking_uri())
    except (MlflowException, RequestException, SQLAlchemyError) as error:
        refused = isinstance(error, MlflowException) and error.get_http_status_code() < 500
        raise StoreError(f"Could not {purpose}: {error}", passing=not refused) from error
