"""PostgreSQL, an MLflow server and an S3 server, on loopback."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from clusters import Process, free_port, listening, script


@contextmanager
def postgres():
    """The SQLAlchemy URI of an empty database."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        pytest.skip("PostgreSQL is not installed")
    programs, port = Path(found).parent, free_port()
    with TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL will not run as root
            options["user"] = "postgres"
            shutil.chown(folder, "postgres")
        initdb = [found, "-D", "data", "-U", "mlflow", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [
            programs / "postgres",
            "-D",
            "data",
            "-F",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-k",
            folder,
        ]
        with Process(command, Path(folder, "log"), **options) as server:
            server.wait_until(lambda: "ready to accept connections" in server.output)
            yield f"postgresql+psycopg://mlflow@127.0.0.1:{port}/postgres"
            server.popen.send_signal(3)  # its quick shutdown, which frees shared memory
            server.popen.wait()


class MlflowServer:
    """Clients reach its artifacts over HTTP alone. It can be stopped and started again."""

    def __init__(self, database, folder):
        self.port = free_port()
        self.uri = f"http://127.0.0.1:{self.port}"
        self._database, self._folder = database, folder

    def start(self):
        command = [script("mlflow"), "server", "--host=127.0.0.1", f"--port={self.port}"]
        command += ["--workers=1", f"--backend-store-uri={self._database}"]
        env = {**os.environ, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        self._process = Process(command, self._folder / "mlflow.log", cwd=self._folder, env=env)

    def kill(self):
        self._process.kill()

    def __enter__(self):
        self.start()
        self._process.wait_until(lambda: listening(self.port))
        return self

    def __exit__(self, *_):
        self.kill()


@contextmanager
def s3_bucket():
    """A storage URI. With a region and keys given, the S3 client looks nothing up elsewhere."""
    import requests
    from moto.server import ThreadedMotoServer

    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
    with patch.dict(os.environ, keys, AWS_EC2_METADATA_DISABLED="true"):
        address = f"127.0.0.1:{(port := free_port())}"
        server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
        server.start()
        try:
            requests.put(f"http://{address}/bucket").raise_for_status()
            yield f"s3://bucket/runs?scheme=http&endpoint_override={address}&region=us-east-1"
        finally:
            server.stop()
