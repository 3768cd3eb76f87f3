"""Jobs, and work whose client has gone."""

import asyncio
import json
import socket
import time

import pytest
from clusters import wait_until

from raytaxo.serving import jobs
from raytaxo.serving.jobs import Jobs
from raytaxo.serving.refusals import BusyError, UnknownJobError

# Many minutes of work.
ENDLESS = {"terms": [f"{number}号水果" for number in range(30_000)], "language": "zh"}
TREE = {"edges": [{"child": "tea", "parent": "drink"}]}
LOOP = {"edges": [*TREE["edges"], {"child": "drink", "parent": "tea"}]}


def finished(server, job):
    return wait_until(
        lambda: (status := server.get(job).json())["state"] not in ("queued", "running") and status
    )


def is_busy(replica):
    before = sum(replica.cpu_times()[:2])
    time.sleep(1)
    return sum(replica.cpu_times()[:2]) - before > 0.15


@pytest.mark.parametrize(
    ("kind", "path", "body", "state"),
    [
        ("build", "taxonomies", {"text": "Drinks such as tea and beer quench."}, "done"),
        ("extend", "taxonomies/extend", {"taxonomy": TREE, "terms": ["oolong"]}, "done"),
        ("organize", "taxonomies/organize", {"terms": ["TV", "tv", "radio"]}, "done"),
        ("audit", "taxonomies/audit", {"taxonomy": LOOP}, "done"),
        ("mine", "mine", {"text": "Tea is a drink."}, "done"),
        ("classify", "classify", {"entities": ["arthritis"], "concepts": ["disease"]}, "done"),
        ("build", "taxonomies", {"terms": [" "]}, "failed"),
        ("build", "taxonomies", {"terms": ["t" * 999]}, "failed"),
    ],
)
def test_a_job_gives_what_its_endpoint_gives(server, kind, path, body, state):
    job = server.submit(kind, **body)
    status, direct = finished(server, job), server.post(f"/v1/{path}", body)
    assert (status["kind"], status["state"]) == (kind, state)
    assert status["error"] == direct.json().get("detail")
    result = server.get(f"{job}/result")
    assert (result.status_code, result.json()) == (direct.status_code, direct.json())
    assert server.delete(job).json() == status
    assert server.get(job).status_code == 404


def test_jobs_show_progress_wait_their_turn_and_stop_when_cancelled(server):
    job = server.submit("build", **ENDLESS)
    first = wait_until(lambda: server.get(job).json()["done"])
    status = wait_until(lambda: (now := server.get(job).json())["done"] > first and now)
    assert status["state"] == "running" and status["done"] < status["total"]
    assert server.get(f"{job}/result").status_code == 409

    # More than the lane's queue holds.
    body = ENDLESS | {"terms": ENDLESS["terms"][:400]}
    waiting = [server.submit("build", **body) for _ in range(6)]
    assert {server.get(each).json()["state"] for each in waiting} == {"queued"}
    for each in (*waiting[:-1], job):
        assert server.delete(each).json()["state"] == "cancelled"
    assert "cancelled" in server.get(f"{job}/result").json()["detail"]
    assert finished(server, waiting[-1])["state"] == "done"
    (replica,) = server.replicas("LargeBuilder")
    wait_until(lambda: not is_busy(replica), seconds=10)


def test_work_stops_when_its_client_hangs_up(server):
    assert server.build(**ENDLESS | {"terms": ENDLESS["terms"][:400]}).ok
    (replica,) = server.replicas("LargeBuilder")
    body = json.dumps(ENDLESS).encode()
    headers = {"Host": "localhost", "Content-Type": "application/json", **server.headers}
    lines = [
        f"{name}: {value}" for name, value in (headers | {"Content-Length": len(body)}).items()
    ]
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(
            "\r\n".join(["POST /v1/taxonomies HTTP/1.1", *lines, "", ""]).encode() + body
        )
        wait_until(lambda: is_busy(replica))
    wait_until(lambda: not is_busy(replica), seconds=45)


class Sleeper:
    """A backend whose work is to wait for as many seconds as the body says."""

    running = 0

    async def mine(self, seconds, watcher):
        self.running += 1
        try:
            return await asyncio.sleep(seconds, b"12345")
        finally:
            self.running -= 1


def test_a_job_that_nobody_asks_about_is_stopped_and_forgotten():
    async def scenario():
        backend = Sleeper()
        board = Jobs(lambda: backend, patience_s=0.3)
        watched, left = [await board.submit("mine", 60) for _ in range(2)]
        for _ in range(12):
            await board.status(watched.id)
            await asyncio.sleep(0.04)
        assert backend.running == 1
        with pytest.raises(UnknownJobError):
            await board.status(left.id)

    asyncio.run(scenario())


def test_unfinished_jobs_and_kept_results_are_bounded(monkeypatch):
    monkeypatch.setattr(jobs, "MOST_KEPT_BYTES", 7)

    async def scenario():
        board = Jobs(Sleeper, patience_s=60)
        oldest, *newer = [await board.submit("mine", 0) for _ in range(3)]
        await asyncio.sleep(0.05)
        assert [await board.result(job.id) for job in newer] == [b"12345"] * 2
        with pytest.raises(UnknownJobError):
            await board.result(oldest.id)
        for _ in range(jobs.MOST_UNFINISHED):
            await board.submit("mine", 60)
        with pytest.raises(BusyError):
            await board.submit("mine", 60)

    asyncio.run(scenario())
