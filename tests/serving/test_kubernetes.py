"""The rendered manifests, against Kubernetes' and KubeRay's schemas and against our own code."""

import os
import re
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
import yaml

ROOT = Path(__file__).parents[2]
K8S = ROOT / "k8s"
OVERLAYS = sorted(f"{path.parent.name}/{path.name}" for path in K8S.glob("overlays/*/*"))
KUBERNETES_VERSION = "1.35"

pytestmark = pytest.mark.skipif(not shutil.which("kustomize"), reason="kustomize is not on PATH")


def overlays(*endings):
    return pytest.mark.parametrize("overlay", [each for each in OVERLAYS if each.endswith(endings)])


@cache
def render(overlay):
    command = ["kustomize", "build", K8S / "overlays" / overlay]
    return list(yaml.safe_load_all(subprocess.check_output(command)))


def holding(key, value):
    """Every mapping within `value` that has the key."""
    if isinstance(value, dict):
        if key in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from holding(key, item)


def ray_cluster_of(overlay):
    (cluster,) = holding("headGroupSpec", render(overlay))
    return cluster


def worker_limits(overlay):
    (group,) = ray_cluster_of(overlay)["workerGroupSpecs"]
    limits = group["template"]["spec"]["containers"][0]["resources"]["limits"]
    return group["replicas"], int(limits["cpu"]), limits.get("nvidia.com/gpu", 0)


@cache
def kuberay_validator(kind):
    """The API server drops a field that it does not know; here that is an error."""
    path = Path(os.environ["KUBERAY_CRDS"], f"ray.io_{kind.lower()}s.yaml")
    versions = yaml.load(path.read_bytes(), yaml.CSafeLoader)["spec"]["versions"]
    (schema,) = (each["schema"]["openAPIV3Schema"] for each in versions if each["name"] == "v1")
    for node in list(holding("properties", schema)):
        node.setdefault("additionalProperties", False)
    return jsonschema.Draft4Validator(schema)


@overlays("")
def test_kubernetes_accepts_every_resource_and_pod(overlay):
    pods = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, "spec": spec}
        for spec in holding("containers", render(overlay))
    ]
    built_in = [each for each in render(overlay) if each["apiVersion"] != "ray.io/v1"]
    assert pods
    for resource in built_in + pods:
        kubernetes_validate.validate(resource, KUBERNETES_VERSION, strict=True)


@pytest.mark.skipif("KUBERAY_CRDS" not in os.environ, reason="KUBERAY_CRDS is not set")
@overlays("train", "tune", "serve")
def test_kuberay_accepts_the_resource(overlay):
    (resource,) = render(overlay)
    validator = kuberay_validator(resource["kind"])
    validator.validate(resource)
    assert not validator.is_valid({**resource, "spec": {**resource["spec"], "misspelt": 1}})


@overlays("")
def test_containers_are_confined_sized_and_probed(overlay):
    for pod in holding("containers", render(overlay)):
        assert pod["securityContext"]["runAsNonRoot"] and pod["securityContext"]["runAsUser"]
        for container in pod["containers"]:
            assert container["securityContext"]["allowPrivilegeEscalation"] is False
            assert re.fullmatch(r".+:\d.*", container["image"])
            for bound in ("requests", "limits"):
                assert container["resources"][bound].keys() >= {"cpu", "memory"}
            if pod.get("restartPolicy") != "Never":
                assert container.keys() >= {"readinessProbe", "livenessProbe"}


@overlays("")
def test_secrets_are_only_referenced_and_the_docs_create_each(overlay):
    assert "Secret" not in {resource["kind"] for resource in render(overlay)}
    for variable in holding("value", render(overlay)):
        assert not re.search("PASSWORD|KEY|TOKEN|SECRET", variable["name"])
    manual = (ROOT / "docs" / "kubernetes.md").read_text(encoding="utf-8")
    for key in ("secretKeyRef", "secretRef"):
        for reference in holding(key, render(overlay)):
            assert f"create secret generic {reference[key]['name']} " in manual


@overlays("train", "tune", "serve")
def test_ray_has_a_token_the_images_version_and_gpus_only_where_asked(overlay):
    cluster = ray_cluster_of(overlay)
    assert cluster["authOptions"] == {"mode": "token"}
    assert f"ARG RAY_VERSION={cluster['rayVersion']}\n" in (K8S / "Dockerfile").read_text()
    assert worker_limits(overlay)[2] == overlay.startswith("gpu")


@overlays("train", "tune")
def test_the_entry_command_parses_and_its_actors_fit(overlay):
    from raytaxo.training import options
    from raytaxo.training.sweep.settings import read_sweep

    python, flag, module, *words = shlex.split(render(overlay)[0]["spec"]["entrypoint"])
    assert (python, flag, module) == ("python", "-m", f"raytaxo.{Path(overlay).name}")
    if module == "raytaxo.tune":
        config = options.configure(read_sweep(ROOT / words[0], words[1:]).shared())
    else:
        config = options.configure(options.parse(words))
    workers, cpus, _ = worker_limits(overlay)
    assert config.actors.count <= workers * (cpus // config.actors.cpus)
    assert config.checkpoints.storage.startswith("s3://")


@cache
def deployments(overlay):
    """Each deployment's most replicas and what one reserves, once the config has had its say."""
    from ray.serve._private.build_app import build_app
    from ray.serve.schema import DeploymentSchema, ServeDeploySchema

    from raytaxo.serving import app
    from raytaxo.serving.settings import ServingSettings

    config = yaml.safe_load(render(overlay)[0]["spec"]["serveConfigV2"])
    (application,) = ServeDeploySchema.model_validate(config).applications
    assert application.import_path == f"{app.__name__}:{app.build.__name__}"
    built = build_app(
        app.build(ServingSettings(**application.args)),
        name="raytaxo",
        make_deployment_handle=lambda *_: None,
    )
    options = {
        part.name: part._deployment_config.model_dump() | {"ray_actor_options": {}}
        for part in built.deployments
    }
    for given in config["applications"][0]["deployments"]:
        assert given.keys() <= {*DeploymentSchema.model_fields}
        options[given["name"]] |= given
    return {
        name: (
            (each["autoscaling_config"] or {}).get("max_replicas") or each["num_replicas"],
            each["ray_actor_options"],
        )
        for name, each in options.items()
    }


@overlays("serve")
def test_the_models_have_the_gpus_and_every_pod_has_the_key(overlay):
    from raytaxo.serving.guards import API_KEY_VARIABLE

    gpus = {name for name, (_, each) in deployments(overlay).items() if each.get("num_gpus")}
    with_torch = {name for name in deployments(overlay) if name.endswith(("Builder", "Classifier"))}
    assert gpus == (with_torch if overlay.startswith("gpu") else set())
    for pod in holding("containers", render(overlay)):
        assert API_KEY_VARIABLE in {variable["name"] for variable in pod["containers"][0]["env"]}


@overlays("serve")
def test_the_most_replicas_fit_the_most_workers(overlay):
    (group,) = ray_cluster_of(overlay)["workerGroupSpecs"]
    _, cpus, gpus = worker_limits(overlay)
    for resource, on_a_worker in {"num_cpus": cpus, "num_gpus": gpus}.items():
        wanted = sum(most * each.get(resource, 0) for most, each in deployments(overlay).values())
        assert wanted <= group["maxReplicas"] * on_a_worker, resource


def test_the_image_looks_for_the_gpus_driver_where_it_is_mounted():
    assert re.search("LD_LIBRARY_PATH=.*/usr/local/nvidia/lib64", (K8S / "Dockerfile").read_text())


def test_mlflow_parses_its_command_and_accepts_the_address_that_ray_uses():
    from mlflow.cli import server

    (container,) = [
        each for each in holding("command", render("cpu/mlflow")) if each["command"][0] == "mlflow"
    ]
    given = server.make_context("server", container["command"][2:]).params
    assert given["artifacts_destination"] == container["volumeMounts"][0]["mountPath"]
    address = f"mlflow:{given['port']}"
    assert address in given["allowed_hosts"].split(",")
    tracking = {"name": "MLFLOW_TRACKING_URI", "value": f"http://{address}"}
    for pod in holding("containers", ray_cluster_of("cpu/train")):
        assert tracking in pod["containers"][0]["env"]


def test_the_image_copies_what_exists_and_ends_as_a_plain_user():
    lines = [line.split() for line in (K8S / "Dockerfile").read_text().splitlines() if line]
    admitted = (K8S / "Dockerfile.dockerignore").read_text().split()
    for source in (source for line in lines if line[0] == "COPY" for source in line[1:-1]):
        assert (ROOT / source).exists() and f"!{source}" in admitted
    assert [line[1] for line in lines if line[0] == "USER"] == ["1000"]
