"""Rollout actors that share out calls, and carry on when one of them or its node dies."""

from collections import deque
from collections.abc import Sequence
from typing import Any, Self

import ray
from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError, RayTaskError
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from raytaxo.errors import RaytaxoError
from raytaxo.policy.settings import PolicySettings
from raytaxo.progress import say
from raytaxo.training.distributed.actor import RolloutActor
from raytaxo.training.distributed.placement import ActorPlan

DEATHS_PER_ACTOR = 3

_RemoteActor: Any = ray.remote(RolloutActor)


class ActorPool:
    def __init__(
        self, placement: ActorPlan, settings: PolicySettings, seed: int, patience: float
    ) -> None:
        self.placement = placement
        self._start_arguments = (settings, seed, max(1, int(placement.cpus)), placement.gpus > 0)
        self._patience = patience
        self._actors: list[Any] = []
        self._idle: deque[Any] = deque()
        self._starting: dict[ray.ObjectRef, Any] = {}
        for _ in range(placement.count):
            self._add()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._actors:
            ray.kill(self._actors.pop())

    def map(self, method: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """The result of each call, in order. A dead actor's call goes to the next free one."""
        waiting = deque(range(len(calls)))
        running: dict[ray.ObjectRef, tuple[int, Any]] = {}
        results: dict[int, Any] = {}
        deaths = 0
        while len(results) < len(calls):
            while waiting and self._idle:
                index, actor = waiting.popleft(), self._idle.popleft()
                running[getattr(actor, method).remote(*calls[index])] = index, actor
            ready, _ = ray.wait(
                [*running, *self._starting], timeout=None if running else self._patience
            )
            if not ready:
                raise RaytaxoError(
                    f"None of {self.placement} has started in {self._patience:g} s. Other work "
                    "may hold the cluster's resources (see `ray status`), or its nodes are gone."
                )
            call, actor = running.pop(ready[0], None) or (None, self._starting.pop(ready[0]))
            try:
                result = ray.get(ready[0])
            except RayTaskError as error:
                raise error.cause if isinstance(error.cause, RaytaxoError) else error from None
            except (RayActorError, OutOfMemoryError, ObjectLostError) as error:
                deaths += 1
                if deaths > DEATHS_PER_ACTOR * self.placement.count:
                    raise RaytaxoError(f"Rollout actors keep dying. The last: {error}") from None
                self._replace(actor)
                waiting.extend([] if call is None else [call])
            else:
                self._idle.append(actor)
                if call is not None:
                    results[call] = result
        return [results[index] for index in range(len(calls))]

    def _add(self) -> None:
        # A Tune trial's actors must use the resources that were reserved for it.
        group = ray.util.get_current_placement_group()
        actor = _RemoteActor.options(
            num_cpus=self.placement.cpus,
            num_gpus=self.placement.gpus,
            scheduling_strategy=PlacementGroupSchedulingStrategy(group) if group else "SPREAD",
        ).remote()
        self._actors.append(actor)
        self._starting[actor.start.remote(*self._start_arguments)] = actor

    def _replace(self, actor: Any) -> None:
        say("A rollout actor was lost. Its work is being done again.")
        ray.kill(actor)
        self._actors.remove(actor)
        self._add()
