"""Mining on Ray Data.

The driver reads the corpus and hands it over in waves, so workers need no shared disk and the
object store never holds more than one wave.
"""

import json
import logging
from collections.abc import Generator, Iterable
from functools import partial
from itertools import islice
from typing import Any

import ray

from raytaxo.cluster import connect
from raytaxo.mining import storage
from raytaxo.mining.evidence import Evidence
from raytaxo.mining.extraction import Passage, Recipe, miner_for

_BATCHES_PER_CPU = 16


def mine_on_ray(
    batches: Iterable[list[Passage]], recipe: Recipe, workers: int | None
) -> Generator[Evidence]:
    """The evidence of each batch, in the order of the batches."""
    remaining = iter(batches)
    with connect():
        logging.getLogger("ray.data").setLevel(logging.ERROR)  # it would announce every wave
        context = ray.data.DataContext.get_current().copy()
        context.enable_progress_bars = context.print_on_execution_start = False
        with ray.data.DataContext.current(context):
            while wave := list(islice(remaining, _BATCHES_PER_CPU * (workers or _cpus()))):
                rows = [{"at": at, "json": json.dumps(batch)} for at, batch in enumerate(wave)]
                mined = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
                    partial(_mine_row, recipe=recipe),
                    compute=ray.data.TaskPoolStrategy(size=workers),
                    num_cpus=1,
                )
                for row in sorted(mined.take_all(), key=lambda row: row["at"]):
                    yield storage.from_json(row["json"], "a worker's reply")


def _cpus() -> int:
    return max(int(ray.cluster_resources().get("CPU", 1)), 1)


def _mine_row(row: dict[str, Any], recipe: Recipe) -> dict[str, Any]:
    evidence = miner_for(recipe).mine(Passage(*passage) for passage in json.loads(row["json"]))
    return {"at": row["at"], "json": json.dumps(evidence.to_dict())}
