"""The whole path: a job on a real cluster, its version in MLflow, and a tree from it over HTTP."""

import raytaxo
from raytaxo.serving.settings import LARGE_TEXT_CHARACTERS
from raytaxo.tracking import registry

TERMS = ["animal", "dog", "cat", "poodle"]


def test_a_submitted_job_is_registered_and_served(server, tiny_encoder, monkeypatch):
    cluster = server.cluster
    training = ("python", "-m", "raytaxo.train", "smoke", f"policy.encoder={tiny_encoder}")
    job = cluster.run("ray", "job", "submit", "--", *training)
    assert job.returncode == 0, job.stdout

    monkeypatch.setenv("RAYTAXO_HOME", cluster.env["RAYTAXO_HOME"])
    version = registry.resolve("models:/raytaxo-smoke/latest")
    assert version.uri in job.stdout

    deployed = server.deploy("trained", en_model=version.uri, large_timeout_s=0.001)
    assert deployed.returncode == 0, deployed.stdout
    reply = server.post("/trained/v1/taxonomies", {"terms": TERMS}).json()
    assert reply["model"] == {"name": version.name, "version": version.version, "source": "mlflow"}
    expected = raytaxo.load(version.uri).build(TERMS)
    assert {(e["child"], e["parent"]) for e in reply["edges"]} == {
        (edge.child, edge.parent) for edge in expected.edges
    }
    # A smoke run never displaces the general policy.
    assert server.get("/v1/model").json()["source"] == "shipped"

    late = server.post("/trained/v1/mine", {"text": " " * 2 * LARGE_TEXT_CHARACTERS})
    assert (late.status_code, late.json()) == (504, {"detail": "The request took over 0.001 s."})
