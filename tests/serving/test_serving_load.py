"""The server under load, and while its parts fail or change."""

import json
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import pytest
import requests
from clusters import TOKEN, wait_until
from prometheus_client.parser import text_string_to_metric_families

from raytaxo.serving.settings import LARGE_TERMS, LARGE_TEXT_CHARACTERS
from raytaxo.tracking import registry

DRINKS = ["drink", "tea", "coffee"]


@contextmanager
def traffic(server):
    """Replies to a client that asks without a pause for the length of the block."""
    replies, done = [], threading.Event()

    def ask():
        while not done.is_set():
            replies.append(server.build(terms=DRINKS))

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            wait_until(lambda: replies)
            yield replies
        finally:
            done.set()
            asking.result()


@contextmanager
def paused(process):
    process.suspend()
    try:
        yield
    finally:
        if process.is_running():
            process.resume()


def metric(server, name):
    """The sum of the Prometheus samples of that name."""
    found = server.cluster.folder / "ray" / "prom_metrics_service_discovery.json"
    target = json.loads(found.read_text())[0]["targets"][0]
    page = requests.get(f"http://{target}/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    families = text_string_to_metric_families(page.text)
    return sum(s.value for family in families for s in family.samples if s.name == name)


def test_requests_are_batched_and_a_bad_one_fails_alone(server):
    lists = [[f"tea {n}", "tea"] if n % 4 else ["苹果", "水果"] for n in range(8)]

    def batched():
        with ThreadPoolExecutor(len(lists)) as pool:
            replies = list(pool.map(lambda terms: server.build(terms=terms), lists))
        assert [reply.status_code for reply in replies] == [422, 200, 200, 200] * 2
        for terms, reply in zip(lists, replies, strict=True):
            assert not reply.ok or {c["id"] for c in reply.json()["concepts"]} == set(terms)
        sizes = "ray_serve_actual_batch_size"
        return metric(server, f"{sizes}_sum") > metric(server, f"{sizes}_count")

    wait_until(batched)
    assert metric(server, "ray_raytaxo_terms_total") > 0


def test_a_full_queue_answers_503_with_retry_after_and_the_server_stays_ready(server):
    (replica,) = server.replicas("Builder")
    with ThreadPoolExecutor(40) as pool:
        with paused(replica):
            sent = [pool.submit(server.build, terms=DRINKS) for _ in range(40)]
            wait_until(lambda: sum(request.done() for request in sent) >= 8)
            assert server.get("/healthz").ok
        replies = [request.result() for request in sent]
    assert Counter(reply.status_code for reply in replies).keys() == {200, 503}
    for refusal in (reply for reply in replies if not reply.ok):
        assert refusal.headers["Retry-After"] == "2" and "busy" in refusal.json()["detail"]


@pytest.mark.parametrize(
    ("deployment", "path", "small", "large"),
    [
        (
            "LargeBuilder",
            "/v1/taxonomies",
            {"terms": DRINKS},
            {"terms": [f"tea {number}" for number in range(LARGE_TERMS + 1)]},
        ),
        (
            "LargeMiner",
            "/v1/mine",
            {"text": "Tea is a drink."},
            {"text": "It rained all day. " * (LARGE_TEXT_CHARACTERS // 10)},
        ),
    ],
)
def test_a_stalled_large_request_holds_up_no_small_one(server, deployment, path, small, large):
    with ThreadPoolExecutor(1) as pool:
        sent = pool.submit(server.post, path, large)
        (replica,) = wait_until(lambda: server.replicas(deployment))
        with paused(replica):
            assert server.post(path, small).ok
            assert not sent.done()
        assert sent.result().ok, sent.result().text


def test_moving_to_a_champion_and_back_drops_no_request(server, tiny_policy, tmp_path, monkeypatch):
    from raytaxo.tracking import store
    from raytaxo.training import pyfunc

    monkeypatch.setenv("RAYTAXO_HOME", server.cluster.env["RAYTAXO_HOME"])
    name = registry.general_name("en")
    with store.session("register two versions") as client:
        client.create_registered_model(name)
        policy = shutil.copytree(tiny_policy, tmp_path / "policy")
        for version in ("sound", "damaged"):
            pyfunc.save_model(Path(policy), tmp_path / version)
            client.create_model_version(name, (tmp_path / version).as_uri())
            (policy / "weights.safetensors").write_bytes(b"cut short")

        with traffic(server) as replies:
            client.set_registered_model_alias(name, registry.CHAMPION, "1")
            wait_until(lambda: replies[-1].json().get("model", {}).get("version") == "1")
            client.set_registered_model_alias(name, registry.CHAMPION, "2")
            wait_until(lambda: f"{name} version 2" in server.log("Builder"))
            champion = {"name": name, "version": "1", "source": "champion"}
            assert server.get("/v1/model").json() == champion
            client.delete_registered_model_alias(name, registry.CHAMPION)
            wait_until(lambda: replies[-1].json().get("model", {}).get("source") == "shipped")

    assert {reply.status_code for reply in replies} == {200}
    models = [model["source"] for model, _ in groupby(r.json()["model"] for r in replies)]
    assert models == ["shipped", "champion", "shipped"]


def test_a_killed_replica_is_replaced_and_its_request_is_answered(server):
    (replica,) = server.replicas("Builder")
    with traffic(server) as replies:
        replica.kill()
        before = len(replies)
        wait_until(lambda: len(replies) > before + 2)
    assert {reply.status_code for reply in replies} == {200}
    assert [each.pid for each in server.replicas("Builder")] not in ([], [replica.pid])
