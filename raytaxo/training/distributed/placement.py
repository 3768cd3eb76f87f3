"""How many actors a cluster gets, with what resources, and whether they can ever fit."""

import math
import time
from dataclasses import dataclass

import ray

from raytaxo.errors import InputError
from raytaxo.training.config import ActorSettings

MOST_CPU_ACTORS = 4


@dataclass(frozen=True)
class ActorPlan:
    count: int
    cpus: float
    gpus: float

    def __str__(self) -> str:
        gpus = f" and {self.gpus:g} GPU" if self.gpus else ""
        return f"{self.count} actor{'s' * (self.count != 1)} with {self.cpus:g} CPU{gpus} each"


def plan(settings: ActorSettings) -> ActorPlan:
    """Fill in what the settings leave open. Refuse what the cluster cannot hold even when idle."""
    deadline = time.monotonic() + settings.wait_for_nodes
    nodes = _nodes()
    gpus = settings.gpus
    if gpus is None:
        present = sum(node_gpus for _, node_gpus in nodes)
        sharing = math.ceil((settings.count or 1) / present) if present else 0
        gpus = math.floor(1000 / sharing) / 1000 if sharing else 0
    if settings.cpus > 1 and settings.cpus % 1:
        raise InputError("actors.cpus must be a whole number, or less than 1.")
    room = _room(nodes, settings.cpus, gpus)
    count = settings.count or max(1, room if gpus else min(room, MOST_CPU_ACTORS))
    placement = ActorPlan(count, settings.cpus, gpus)

    if room < count and settings.wait_for_nodes:
        from ray.autoscaler.sdk import request_resources

        request_resources(
            bundles=[{"CPU": math.ceil(settings.cpus), "GPU": math.ceil(gpus)}] * count
        )
        while room < count and time.monotonic() < deadline:
            time.sleep(1)
            nodes = _nodes()
            room = _room(nodes, settings.cpus, gpus)
        request_resources(bundles=[])
    if room < count:
        have = ", ".join(f"{node_cpus:g} CPU + {node_gpus} GPU" for node_cpus, node_gpus in nodes)
        raise InputError(
            f"The cluster cannot hold {placement}: its nodes ({have}) have room for {room}. Lower "
            "actors.count, actors.cpus or actors.gpus. If it autoscales, "
            "set actors.wait_for_nodes."
        )
    return placement


def _nodes() -> list[tuple[float, int]]:
    alive = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return [(node.get("CPU", 0), int(node.get("GPU", 0))) for node in alive]


def _room(nodes: list[tuple[float, int]], cpus: float, gpus: float) -> int:
    def times(have: float, each: float) -> int:
        return int(have / each + 1e-6)

    # An actor's share of a GPU must lie within one device.
    return sum(
        min(times(node_cpus, cpus), node_gpus * times(1, gpus)) if gpus else times(node_cpus, cpus)
        for node_cpus, node_gpus in nodes
    )
