"""One real `serve run` of the shipped config, shared by every test here."""

from contextlib import suppress
from pathlib import Path

import pytest
import requests
import yaml
from clusters import Process, free_port, ray_cluster, script

CONFIG = Path(__file__).parents[2] / "serve_configs" / "taxo.yaml"


class Server:
    key = "a-key-for-tests"

    def __init__(self, cluster, port):
        self.cluster = cluster
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.headers = {"Authorization": f"Bearer {self.key}"}

    def get(self, path, **options):
        return requests.get(self.url + path, headers=self.headers, timeout=300, **options)

    def post(self, path, body=None, **options):
        headers = {**self.headers, "Content-Type": "application/json"}
        return requests.post(self.url + path, json=body, headers=headers, timeout=300, **options)

    def build(self, **body):
        return self.post("/v1/taxonomies", body)

    def submit(self, kind, **body):
        """The path of a new job."""
        reply = self.post("/v1/jobs", {"kind": kind, "body": body})
        assert reply.status_code == 202, reply.text
        return reply.headers["Location"]

    def delete(self, path):
        return requests.delete(self.url + path, headers=self.headers, timeout=300)

    def ready(self):
        with suppress(requests.ConnectionError):
            return self.get("/healthz").ok

    def deploy(self, name, **settings):
        """Run a second application under /`name`, and wait until it starts or fails."""
        # Not `serve run`, which shuts every application down when its own fails.
        code = (
            "from ray import serve; from raytaxo.serving.app import ServingSettings, build; "
            f"application = build(ServingSettings(**{settings})); "
            f"serve.run(application, name='{name}', route_prefix='/{name}')"
        )
        return self.cluster.run("python", "-c", code)

    def replicas(self, deployment):
        """The processes of a deployment's replicas."""
        title = f"ray::ServeReplica:raytaxo:{deployment}"
        return [
            process
            for process in self.cluster.head.popen.children(recursive=True)
            if (process.cmdline() or [""])[0].split(".")[0].strip() == title
        ]


@pytest.fixture(scope="session")
def multilingual_policy(tiny_encoder, tmp_path_factory):
    from raytaxo.policy.policy import Policy
    from raytaxo.policy.settings import PolicySettings

    folder = tmp_path_factory.mktemp("policies") / "tiny-multi"
    Policy.create(PolicySettings(encoder=tiny_encoder, language="multi"), seed=0).save(folder)
    return str(folder)


@pytest.fixture(scope="session")
def chinese_classifier(tiny_encoder, tmp_path_factory):
    from raytaxo.entities.classifier.model import Classifier
    from raytaxo.entities.classifier.settings import ClassifierSettings

    folder = tmp_path_factory.mktemp("classifier")
    Classifier.create(ClassifierSettings(encoder=tiny_encoder, language="zh")).save(folder)
    return str(folder)


@pytest.fixture(scope="package")
def server(multilingual_policy, chinese_classifier, tmp_path_factory):
    """Starts with no MLflow store, as on a fresh machine."""
    folder, port = tmp_path_factory.mktemp("serving"), free_port()
    config = yaml.safe_load(CONFIG.read_text())
    config["http_options"]["port"] = port
    application = config["applications"][0]
    application["args"] = {"multi_model": multilingual_policy, "poll_s": 0.5, "timeout_s": 240}
    application["args"] |= {"zh_classifier": chinese_classifier}
    # One replica with a short queue, which a test can fill.
    application["deployments"] = [{"name": "Builder", "max_queued_requests": 8}]
    # The first tests need not wait for this one.
    on_demand = {"min_replicas": 0, "max_replicas": 1, "upscale_delay_s": 0}
    application["deployments"] += [{"name": "MediumBuilder", "autoscaling_config": on_demand}]
    (folder / "taxo.yaml").write_text(yaml.safe_dump(config))
    env = {
        "RAYTAXO_HOME": str(folder / "home"),
        "RAYTAXO_API_KEY": Server.key,
        "RAY_metrics_report_interval_ms": "1000",
    }
    with ray_cluster(env=env) as cluster:
        command = [script("serve"), "run", folder / "taxo.yaml"]
        with Process(command, folder / "serve.log", env=cluster.env, cwd=folder) as process:
            running = Server(cluster, port)
            process.wait_until(lambda: running.ready() or "Traceback" in process.output)
            assert running.ready(), process.output
            yield running
