"""The whole path: a job on a real cluster, its version in MLflow, and a tree from it over HTTP."""

import signal
from contextlib import suppress

import psutil
import requests
from clusters import Process, free_port, listening, script

import raytaxo
from raytaxo.tracking import registry

TERMS = ["animal", "dog", "cat", "poodle"]


def test_a_submitted_job_is_registered_and_served(server, tiny_encoder, tmp_path, monkeypatch):
    cluster = server.cluster
    training = ("python", "-m", "raytaxo.train", "smoke", f"policy.encoder={tiny_encoder}")
    job = cluster.run("ray", "job", "submit", "--", *training)
    assert job.returncode == 0, job.stdout
    # A smoke run never displaces the general policy.
    assert server.get("/v1/model").json()["source"] == "shipped"

    monkeypatch.setenv("RAYTAXO_HOME", cluster.env["RAYTAXO_HOME"])
    version = registry.resolve("models:/raytaxo-smoke/latest")
    assert version.uri in job.stdout

    port = free_port()
    url, settings = f"http://127.0.0.1:{port}", [f"en_model={version.uri}", "large_timeout_s=0.001"]
    command = [script("raytaxo"), "serve", f"--port={port}", *settings]
    with Process(command, tmp_path / "serve.log", cwd=tmp_path) as process:
        expected = raytaxo.load(version.uri).build(TERMS)
        process.wait_until(lambda: f"Serving at {url}" in process.output)
        reply = requests.post(f"{url}/v1/taxonomies", json={"terms": TERMS}).json()
        assert reply["model"] == {"name": version.name, "version": "1", "source": "mlflow"}
        assert {(e["child"], e["parent"]) for e in reply["edges"]} == {
            (edge.child, edge.parent) for edge in expected.edges
        }
        late = requests.post(f"{url}/v1/mine", json={"text": " " * 10_000})
        assert (late.status_code, late.json()["detail"]) == (504, "The request took over 0.001 s.")

        started, addresses = process.popen.children(recursive=True), set()
        for each in started:
            with suppress(psutil.NoSuchProcess):
                # Serve gives each replica a port on every interface, behind Ray's token.
                ports = (
                    [] if "replica" in " ".join(each.cmdline()).lower() else each.net_connections()
                )
                addresses |= {found.laddr.ip for found in ports if found.status == "LISTEN"}
        assert {address.removeprefix("::ffff:") for address in addresses} <= {"127.0.0.1", "::1"}
        assert addresses

        process.popen.send_signal(signal.SIGTERM)
        assert process.popen.wait(60) == 0 and "Traceback" not in process.output, process.output
        assert psutil.wait_procs(started, timeout=30)[1] == [] and not listening(port)
