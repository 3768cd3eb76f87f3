"""What an operator is told about a wrong setting."""

import socket

import pytest
from pydantic import ValidationError

from raytaxo.cli import main
from raytaxo.errors import InputError
from raytaxo.serving.guards import API_KEY_VARIABLE, configured_api_key
from raytaxo.serving.settings import ServingSettings


def test_an_unknown_setting_is_named():
    with pytest.raises(ValidationError, match="time_out"):
        ServingSettings(time_out=5)


def test_an_empty_key_does_not_leave_the_server_open(monkeypatch):
    monkeypatch.setenv(API_KEY_VARIABLE, " \n")
    with pytest.raises(InputError, match="is empty"):
        configured_api_key()


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("--port={taken}", "Cannot listen on 127.0.0.1, port"),
        ("--port=70000", "from 1 to 65535"),
        ("poll_s=often", "poll_s: Input should be a valid number"),
        ("advisor.url=http://127.0.0.1", "advisor.model: Field required"),
        ("policy", "not of the form key=value"),
    ],
)
def test_the_command_refuses_before_anything_starts(word, message):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match=message):
        main(["serve", word.format(taken=taken.getsockname()[1])])


def test_a_server_without_its_model_says_why(server):
    server.deploy("broken", en_model="no-such-folder")
    health = server.get("/broken/healthz")
    assert health.status_code == 503
    assert "There is no policy at no-such-folder" in health.json()["detail"]
    refusal = server.post("/broken/v1/taxonomies", {"terms": ["tea"]})
    assert refusal.status_code == 503 and "could not start" in refusal.json()["detail"]


CLAIMS = """
import os, ray
from raytaxo.serving.workers.resources import claim_resources

@ray.remote
class Replica:
    def claim(self):
        os.environ.update(CUDA_VISIBLE_DEVICES="0", OMP_NUM_THREADS="1")
        claim_resources(all_cores=True)
        return os.environ["CUDA_VISIBLE_DEVICES"], os.environ["OMP_NUM_THREADS"]

print(ray.get([Replica.options(num_cpus=cpus).remote().claim.remote() for cpus in (0, 1)]))
"""


def test_a_large_replica_takes_the_cores_unless_it_reserved_some_and_never_a_gpu(server):
    assert "[('', '2'), ('', '1')]" in server.cluster.run("python", "-c", CLAIMS).stdout
