"""Real servers for tests, on free loopback ports: `ray start` clusters and any other command."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

from raytaxo.cluster import private_environment

# One for the whole test process, since Ray keeps the first token that it reads.
TOKEN = secrets.token_hex(32)

OBJECT_STORE_BYTES = 300_000_000

# `ray start` joins no cluster on loopback, so workers start as they do in ray.cluster_utils.
WORKER_NODE = f"""
import signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams

cpus, gpus, agent_port = map(int, sys.argv[2:])
params = RayParams(
    gcs_address=sys.argv[1], node_ip_address="127.0.0.1", num_cpus=cpus, num_gpus=gpus,
    object_store_memory={OBJECT_STORE_BYTES}, node_manager_port=0, min_worker_port=0,
    max_worker_port=0, dashboard_agent_listen_port=agent_port, include_log_monitor=False,
)
node = Node(params, head=False)
print("Ray runtime started")
signal.pause()
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=180):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.05)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def script(name):
    """A command of the environment that runs the tests."""
    return str(Path(sys.executable).with_name(name))


class Process:
    """A command with its output in `log`. Leaving the block kills it and all that it started."""

    def __init__(self, command, log, **options):
        self.log = Path(log)
        with self.log.open("w") as output:
            self.popen = psutil.Popen(
                [str(part) for part in command], stdout=output, stderr=subprocess.STDOUT, **options
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def wait_until(self, condition):
        """Wait for `condition()`, and fail with the command's output if it ends first."""

        def reached():
            ended = self.popen.poll() is not None
            value = condition()
            assert value or not ended, self.output
            return value

        return wait_until(reached)

    def kill(self):
        if self.popen.poll() is None:
            for process in [self.popen, *self.popen.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.popen.wait()


class Cluster:
    """`env` is the whole environment for a command that should use the cluster."""

    def __init__(self, stack, env):
        self._stack = stack
        # Ray's socket paths must be short, which pytest's folders are not.
        self.folder = Path(
            stack.enter_context(TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True))
        )
        self.port, self.dashboard_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.dashboard = f"http://127.0.0.1:{self.dashboard_port}"
        self.env = {
            **os.environ,
            **private_environment(self.folder),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "RAY_AUTH_TOKEN": TOKEN,
            "RAY_TMPDIR": str(self.folder),
            "RAY_ADDRESS": self.address,
            "RAY_API_SERVER_ADDRESS": self.dashboard,
            **env,
        }

    def start_head(self, cpus, dashboard):
        return self._start(
            [
                *(script("ray"), "start", "--head", "--block", "--disable-usage-stats"),
                "--node-ip-address=127.0.0.1",
                f"--port={self.port}",
                f"--num-cpus={cpus}",
                "--num-gpus=0",
                f"--object-store-memory={OBJECT_STORE_BYTES}",
                "--min-worker-port=0",
                "--max-worker-port=0",
                f"--include-dashboard={dashboard}",
                f"--dashboard-port={self.dashboard_port}",
                f"--dashboard-agent-listen-port={free_port()}",
                f"--ray-client-server-port={free_port()}",
            ]
        )

    def add_node(self, cpus=1, gpus=0, env=None):
        """Start a worker node, with its own raylet and object store, and return its `Process`."""
        command = [sys.executable, "-c", WORKER_NODE, self.address, cpus, gpus, free_port()]
        return self._start(command, env)

    def _start(self, command, env=None):
        log = self.folder / f"node-{secrets.token_hex(4)}.log"
        environment = {**self.env, "PYTHONUNBUFFERED": "1", **(env or {})}
        node = self._stack.enter_context(Process(command, log, env=environment, cwd=self.folder))
        node.wait_until(lambda: "Ray runtime started" in node.output)
        return node

    def run(self, *command, env=None, **options):
        """Run `ray`, `serve` or `python` against the cluster, to its end."""
        return subprocess.run(
            [script(command[0]), *map(str, command[1:])],
            env={**self.env, **(env or {})},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=600,
            **options,
        )

    @contextmanager
    def connected(self):
        """Make this process a driver on the cluster."""
        with patch.dict(os.environ, self.env):
            import ray

            with patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False), ray.init():
                yield


@contextmanager
def ray_cluster(cpus=2, dashboard=True, env=None):
    """A head node with token authentication. `ray job submit` and Serve need the dashboard."""
    with ExitStack() as stack:
        cluster = Cluster(stack, env or {})
        cluster.head = cluster.start_head(cpus, dashboard)
        yield cluster
