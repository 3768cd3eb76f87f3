"""Serving on loopback: throughput beside the library's, heavy neighbours, overload, and memory.

python benchmarks/serving.py TREES.ptb

The term lists of TREES are the requests. Each is built once, so no cache helps either side.
"""

import argparse
import asyncio
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp
import psutil
import requests
import yaml
from tenacity import RetryError, retry, stop_after_delay, wait_fixed

import raytaxo
from raytaxo.cluster import private_environment
from raytaxo.formats import read_taxonomies
from raytaxo.policy.request import BuildRequest
from raytaxo.serving.workers.builder import BATCH_SIZE

CONFIG = Path(__file__).parents[1] / "serve_configs" / "taxo.yaml"
CORES = len(os.sched_getaffinity(0))
CLIENTS = min(2 * BATCH_SIZE * CORES, 32)  # within the queue, so that none is refused
WARM_UP = 32

Lists = list[list[str]]


def library_rate(model: str | None, lists: Lists) -> float:
    policy = raytaxo.load(model)
    policy.build_many([BuildRequest.of(terms) for terms in lists[:WARM_UP]])
    timed = lists[WARM_UP:]
    start, cpu = time.perf_counter(), time.process_time()
    for first in range(0, len(timed), BATCH_SIZE):
        policy.build_many([BuildRequest.of(terms) for terms in timed[first : first + BATCH_SIZE]])
    rate = len(timed) / (time.perf_counter() - start)
    cpu_ms = 1000 * (time.process_time() - cpu) / len(timed)
    print(f"library, batches of {BATCH_SIZE}: {rate:.1f} trees/s, {cpu_ms:.0f} ms of CPU each")
    return rate


@contextmanager
def server(model: str | None) -> Iterator[tuple[str, psutil.Process]]:
    """The shipped config on a cluster of its own, already scaled to a replica for each core."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    config = yaml.safe_load(CONFIG.read_text())
    config["http_options"]["port"] = port
    config["applications"][0]["args"] = {"en_model": model}
    config["applications"][0]["deployments"] = [
        {"name": name, "num_replicas": CORES} for name in ("Builder", "MediumBuilder")
    ]
    with TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        Path(home, "taxo.yaml").write_text(yaml.safe_dump(config))
        environment = {
            "HF_HOME": str(Path.home() / ".cache" / "huggingface"),
            **os.environ,
            **private_environment(Path(home)),
            "RAY_TMPDIR": home,
        }
        environment.pop("RAYTAXO_API_KEY", None)
        command = [Path(sys.executable).with_name("serve"), "run", "--address=local"]
        process = psutil.Popen(
            [*command, Path(home, "taxo.yaml")],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            _wait_until_ready(url := f"http://127.0.0.1:{port}")
            yield url, process
        finally:
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def _wait_until_ready(url: str) -> None:
    @retry(wait=wait_fixed(0.5), stop=stop_after_delay(300))
    def ask() -> None:
        requests.get(f"{url}/healthz", timeout=10).raise_for_status()

    try:
        ask()
    except RetryError:
        sys.exit("The server did not start. `serve run serve_configs/taxo.yaml` shows why.")


def heavy_requests(new_terms: Callable[[int], list[str]]) -> dict[str, tuple[str, dict[str, Any]]]:
    def wordy(count: int) -> dict[str, Any]:
        texts = {" ".join(new_terms(8))[:300]: " ".join(new_terms(40)) for _ in range(count)}
        return {"terms": list(texts), "definitions": texts, "language": "en"}

    edges = [{"child": f"term {n}", "parent": f"term {n // 10}"} for n in range(1, 20_000)]
    text = " ".join(f"We like {a} such as {a} {n}." for n, a in enumerate(new_terms(5000)))
    return {
        "4 long terms with definitions, which share its lane": ("taxonomies", wordy(4)),
        "120 long terms with definitions": ("taxonomies", wordy(120)),
        "500 terms": ("taxonomies", {"terms": new_terms(500), "language": "en"}),
        "5,000 sentences": ("mine", {"text": text, "language": "en"}),
        "20,000 concepts to Turtle": (
            "files/export",
            {"taxonomy": {"edges": edges}, "format": "turtle"},
        ),
    }


async def post(session: aiohttp.ClientSession, terms: list[str]) -> tuple[str, float]:
    return await send(session, "taxonomies", {"terms": terms, "language": "en"})


async def send(session: aiohttp.ClientSession, path: str, body: object) -> tuple[str, float]:
    """The outcome, and how many seconds it took."""
    start = time.perf_counter()
    try:
        async with session.post(f"/v1/{path}", json=body) as reply:
            await reply.read()
            outcome = f"{reply.status}{' with Retry-After' * ('Retry-After' in reply.headers)}"
    except (aiohttp.ClientError, TimeoutError) as error:
        outcome = type(error).__name__
    return outcome, time.perf_counter() - start


async def post_all(session: aiohttp.ClientSession, lists: Lists, clients: int) -> list[float]:
    waiting = iter(lists)

    async def client() -> list[tuple[str, float]]:
        return [await post(session, terms) for terms in waiting]

    results = [
        r for part in await asyncio.gather(*(client() for _ in range(clients))) for r in part
    ]
    if failures := Counter(outcome for outcome, _ in results if outcome != "200"):
        sys.exit(f"Requests failed below capacity: {dict(failures)}")
    return [seconds for _, seconds in results]


def cpu_seconds(root: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in root.children(recursive=True))


def resident_mb(root: psutil.Process) -> dict[str, int]:
    sizes: Counter[str] = Counter()
    for each in root.children(recursive=True):
        title = " ".join(each.cmdline())
        name = next((n for n in ("Builder", "Api", "Proxy") if n in title), "the rest")
        sizes[name] += each.memory_info().rss >> 20
    return dict(sorted(sizes.items()))


async def measure(url: str, root: psutil.Process, lists: Lists, args: argparse.Namespace) -> float:
    words = sorted({word for terms in lists for term in terms for word in term.split()})
    chance = random.Random(0)

    def new_terms(count: int) -> list[str]:
        return [" ".join(chance.sample(words, 2)) for _ in range(count)]

    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.sleep(5)  # for the other replicas
        await post_all(session, lists[:WARM_UP], CLIENTS)

        timed = lists[WARM_UP:]
        start, cpu = time.perf_counter(), cpu_seconds(root)
        await post_all(session, timed, CLIENTS)
        rate = len(timed) / (time.perf_counter() - start)
        cpu_ms = 1000 * (cpu_seconds(root) - cpu) / len(timed)
        print(f"HTTP, {CLIENTS} clients: {rate:.1f} trees/s, {cpu_ms:.0f} ms of CPU each")

        alone = await post_all(session, [new_terms(20) for _ in range(30)], 1)
        print(f"HTTP, one client, 20 terms: median {1000 * median(alone):.0f} ms")

        print("20 terms beside a heavy request, in times as long as alone:")
        for name, (path, body) in heavy_requests(new_terms).items():
            for _ in range(2):  # the first may wait for its replica to start
                heavy, beside = asyncio.create_task(send(session, path, body)), []
                while not (beside and heavy.done()):
                    beside += await post_all(session, [new_terms(20)], 1)
            if (outcome := heavy.result()[0]) != "200":
                sys.exit(f"The request of {name} failed: {outcome}")
            usual, worst = (pick(beside) / median(alone) for pick in (median, max))
            print(f"  {name}: median {usual:.1f}, worst {worst:.1f}")

        start, sent = time.perf_counter(), []
        for number in range(int(5 * rate * args.overload_seconds)):
            await asyncio.sleep(start + number / (5 * rate) - time.perf_counter())
            terms = new_terms(len(chance.choice(timed)))
            sent.append(asyncio.create_task(post(session, terms)))
        results = await asyncio.gather(*sent)
        print(f"five times capacity for {args.overload_seconds} s:")
        for outcome, count in Counter(outcome for outcome, _ in results).items():
            waits = [seconds for each, seconds in results if each == outcome]
            slow = quantiles(waits, n=20)[-1] if count > 1 else waits[0]
            print(f"  {outcome}: {count}, median {median(waits):.2f} s, 95% within {slow:.2f} s")

        print("resident MB, by the number of requests of three new terms:")
        print(f"  0: {resident_mb(root)}")
        part = args.memory_requests // 5
        for done in range(part, args.memory_requests + 1, part):
            await post_all(session, [new_terms(3) for _ in range(part)], CLIENTS)
            print(f"  {done}: {resident_mb(root)}", flush=True)
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path)
    parser.add_argument("--model", help="a policy folder; the shipped policy by default")
    parser.add_argument("--requests", type=int, default=160)
    parser.add_argument("--overload-seconds", type=int, default=15)
    parser.add_argument("--memory-requests", type=int, default=5000)
    args = parser.parse_args()
    trees = read_taxonomies(args.trees)[: WARM_UP + args.requests]
    lists = [[concept.label for concept in tree.concepts.values()] for tree in trees]
    print(f"{CORES} cores, {len(lists) - WARM_UP} lists, median {median(map(len, lists))} terms")
    in_library = library_rate(args.model, lists)
    with server(args.model) as (url, root):
        over_http = asyncio.run(measure(url, root, lists, args))
    print(f"HTTP has {over_http / in_library:.0%} of the library's throughput")


if __name__ == "__main__":
    main()
