"""One MLflow run. Metrics go out in batches from a thread, and wait out a silent server."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from tenacity import RetryError, Retrying, retry_if_exception, stop_after_delay, wait_fixed

from raytaxo.progress import say
from raytaxo.tracking import store
from raytaxo.tracking.store import tracking_uri
from raytaxo.training.config import TrackingSettings

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

PARENT_TAG = "mlflow.parentRunId"
LARGEST_BATCH = 1000  # MLflow's limit
SECONDS_BETWEEN_BATCHES = 3


class Point(NamedTuple):
    key: str
    value: float
    timestamp: int
    step: int


def create_run(
    experiment: str, name: str | None, params: Mapping[str, Any], tags: Mapping[str, str]
) -> str:
    with store.session(f"start a run in the MLflow experiment '{experiment}'") as client:
        from mlflow import MlflowException
        from mlflow.entities import Param

        if not client.get_experiment_by_name(experiment):
            folder = store.embedded_folder()
            # Another run may be quicker. The default location would be the working directory.
            with suppress(MlflowException):
                location = (folder / "artifacts").as_uri() if folder else None
                client.create_experiment(experiment, location)
        found = client.get_experiment_by_name(experiment)
        if not found:
            raise store.StoreError(
                f"MLflow at {tracking_uri()} would not create the experiment '{experiment}'."
            )
        run_id = client.create_run(found.experiment_id, tags=dict(tags), run_name=name).info.run_id
        client.log_batch(run_id, params=[Param(key, str(value)) for key, value in params.items()])
    return run_id


def has_run(experiment: str, run_id: str) -> bool:
    with store.session(f"look for the MLflow run {run_id}") as client:
        return bool(find_runs(client, experiment, f"attributes.run_id = '{run_id}'"))


def find_runs(client: MlflowClient, experiment: str, condition: str) -> list[Run]:
    """Newest first."""
    found = client.get_experiment_by_name(experiment)
    return client.search_runs([found.experiment_id], condition, max_results=50_000) if found else []


class Tracker:
    """Leaving the block ends the run as finished, failed or killed."""

    def __init__(self, run_id: str, settings: TrackingSettings) -> None:
        self.run_id = run_id
        self._patience = settings.patience
        self._unsent: list[Point] = []
        self._sending = threading.Lock()
        self._stopped = threading.Event()
        self._last_steps: dict[str, int] = {}

    def __enter__(self) -> Self:
        with store.session(f"open the MLflow run {self.run_id}") as client:
            client.update_run(self.run_id, status="RUNNING")
            # A resumed run repeats the steps since its checkpoint, which MLflow may already have.
            for key in client.get_run(self.run_id).data.metrics:
                history = client.get_metric_history(self.run_id, key)
                self._last_steps[key] = max(metric.step for metric in history)
        threading.Thread(target=self._send_until_stopped, daemon=True).start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: object, __: TracebackType | None
    ) -> None:
        self._stopped.set()
        if kind is None:
            self.patiently("end the run", lambda client: self._end(client, "FINISHED"))
        else:
            with suppress(store.StoreError), store.session("end the run") as client:
                self._end(client, "FAILED" if issubclass(kind, Exception) else "KILLED")

    def log(self, step: int, metrics: Mapping[str, float]) -> None:
        now = int(time.time() * 1000)
        self.queue([Point(key, float(value), now, step) for key, value in metrics.items()])

    def queue(self, points: list[Point]) -> None:
        self._unsent.extend([p for p in points if p.step > self._last_steps.get(p.key, -1)])

    def unsent(self) -> list[Point]:
        return self._unsent.copy()

    def flush(self) -> None:
        """Send the queued metrics now, if the server answers."""
        with suppress(store.StoreError), store.session("log metrics") as client:
            self._send(client)

    def upload(self, folder: Path) -> None:
        self.patiently("store artifacts", lambda c: c.log_artifacts(self.run_id, str(folder)))

    def patiently[Result](self, purpose: str, action: Callable[[MlflowClient], Result]) -> Result:
        """Repeat `action`, which must be safe to repeat, while the server does not answer."""
        retrying = Retrying(
            retry=retry_if_exception(lambda e: isinstance(e, store.StoreError) and e.passing),
            wait=wait_fixed(SECONDS_BETWEEN_BATCHES),
            stop=stop_after_delay(self._patience),
            before_sleep=lambda _: say(f"Waiting for MLflow, to {purpose}."),
        )

        def attempt() -> Result:
            with store.session(purpose) as client:
                return action(client)

        try:
            return retrying(attempt)
        except RetryError as error:
            cause = error.last_attempt.exception()
            raise store.StoreError(
                f"{cause}\nNothing is lost: run the same command again to finish."
            ) from cause

    def _send_until_stopped(self) -> None:
        while not self._stopped.wait(SECONDS_BETWEEN_BATCHES):
            self.flush()

    def _send(self, client: MlflowClient) -> None:
        from mlflow.entities import Metric

        with self._sending:
            for _ in range(0, len(self._unsent), LARGEST_BATCH):
                batch = self._unsent[:LARGEST_BATCH]
                client.log_batch(self.run_id, metrics=[Metric(*point) for point in batch])
                del self._unsent[: len(batch)]

    def _end(self, client: MlflowClient, status: str) -> None:
        self._send(client)
        client.set_terminated(self.run_id, status)
