"""The server under load, and while its parts fail or change."""

import json
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path

import pytest
import requests
from clusters import TOKEN, wait_until
from prometheus_client.parser import text_string_to_metric_families

import raytaxo
from raytaxo.serving.backend import PIECE_CHARACTERS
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
            replies = list(pool.map(lambda terms: server.build(terms=terms, language="en"), lists))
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


FRUIT = ["水果", "苹果"]
WORDY = {f"{number}号" + "很长的名字" * 5: "很长的定义" * 9 for number in range(30)}
EXPORT = {"taxonomy": {"edges": [{"child": "tea", "parent": "drink"}]}, "format": "turtle"}
HEAVY = {
    "MediumBuilder": ("taxonomies", {"terms": list(WORDY), "definitions": WORDY, "language": "zh"}),
    "LargeBuilder": ("taxonomies", {"terms": [f"{n}号水果" for n in range(400)], "language": "zh"}),
    "LargeMiner": ("mine", {"text": "It rained all day. " * 1000}),
    "Converter": ("files/export", EXPORT),
    "LargeConverter": ("taxonomies", {"terms": DRINKS, "definitions": {"other": "x" * 2**20}}),
}


@pytest.mark.parametrize("deployment", HEAVY)
def test_a_stalled_heavy_request_holds_up_no_small_one(server, deployment):
    path, body = HEAVY[deployment]
    assert server.post(f"/v1/{path}", body).ok  # so that its replica runs
    with ThreadPoolExecutor(1) as pool:
        with ExitStack() as stack:
            for replica in server.replicas(deployment):
                stack.enter_context(paused(replica))
            sent = pool.submit(server.post, f"/v1/{path}", body)
            assert server.build(terms=DRINKS).ok
            assert server.build(terms=FRUIT, language="zh").ok
            assert server.post("/v1/mine", {"text": "Tea is a drink."}).ok
            assert not wait([sent], timeout=1).done
        assert sent.result().ok, sent.result().text


def test_a_text_that_is_mined_in_pieces_gives_what_the_library_does(server):
    filler = "It rained all day. " * (PIECE_CHARACTERS // 15)
    documents = [f"Birds such as hens peck. {filler * 2}A hen is a bird.", "", "A hen is a bird."]
    reply = server.post("/v1/mine", {"documents": documents})
    assert reply.json()["pairs"] == [pair.to_dict() for pair in raytaxo.mine(documents).pairs]
    assert reply.json()["pairs"][0]["count"] == 3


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
            champion = {"name": name, "version": "1", "source": "champion"}
            status = wait_until(lambda: (s := server.get("/v1/model").json())["problem"] and s)
            assert champion.items() <= status.items() and "version 2" in status["problem"]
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
