"""The client against a server on loopback, and the choice of questions. No network is loaded."""

import json
import logging
import pickle
import random
import traceback

import pytest
from chat_server import chat_server

from raytaxo import Advisor, AdvisorError, InputError
from raytaxo.advisor.client import KEY_VARIABLE
from raytaxo.advisor.consultation import Consultation
from raytaxo.advisor.forest import NONE, Forest
from raytaxo.advisor.inquiry import Inquiry
from raytaxo.advisor.probes import FULL_WEIGHT
from raytaxo.advisor.questions import arranging, grouping

KEY = "sk-test-0123456789"


def weight(server, **options):
    return Consultation(Advisor(server.url, "mock", **{"cache": False} | options)).weight


class Field:
    """A tree of numbered terms, and a policy that is sure of the even ones and guesses the rest."""

    def __init__(self, size, oracle):
        rng = random.Random(size)
        self.truth = {term: (term - 1) // 5 if term else NONE for term in range(size)}
        self.entries = [f"t{term}" for term in self.truth]
        self.own = {
            t: rng.randrange(t) if t % 2 and rng.random() > 0.3 else p
            for t, p in self.truth.items()
        }
        self.chances = [{p: 0.3 if t % 2 else 0.9} for t, p in self.own.items()]
        oracle.parents = {f"t{t}": f"t{p}" for t, p in self.truth.items() if t}

    def inquiry(self, chat, **options):
        self.advisor = Advisor(chat.url, "mock", cache=False, **options)
        return Inquiry(Consultation(self.advisor), self.entries, self.chances)

    def arranged(self, chat, **options):
        opinions = self.inquiry(chat, **options).arrange(Forest(self.own), single=False)
        return {term: opinion.parent for term, opinion in opinions.items()}


def test_a_large_list_is_arranged_in_small_questions_at_a_steady_cost(oracle, chat):
    costs = []
    for size in (300, 1200):
        field = Field(size, oracle)
        found = field.arranged(chat, window=120)
        assert len(found.items() & field.truth.items()) > 0.9 * size
        costs.append(field.advisor.usage["tokens"] / size)
    assert costs[1] < 1.2 * costs[0]
    assert max(request["messages"][1]["content"].count(": t") for request in chat.requests) <= 125


def test_a_budget_is_spent_on_the_doubtful_terms(oracle, chat):
    field = Field(200, oracle)
    found = field.arranged(chat, budget=1200)
    assert len(found) > 20 and all(term % 2 for term in found)
    assert field.advisor.usage["tokens"] <= 1200
    assert 0 < chat.requests[0]["max_tokens"] < 1200


def test_a_large_taxonomy_is_checked_a_part_at_a_time(oracle, chat):
    field = Field(300, oracle)
    opinions = field.inquiry(chat, window=100).check(Forest(field.truth | {298: 7}))
    assert {term: opinion.parent for term, opinion in opinions.items()} == field.truth


def test_well_formed_nonsense_is_left_out(oracle, chat):
    field, rng = Field(60, oracle), random.Random(0)
    oracle.spoil = lambda *_: json.dumps({"links": [[n, rng.randrange(n)] for n in range(1, 61)]})
    assert field.arranged(chat) == {}


def test_an_interrupted_run_pays_nothing_twice(chat, oracle, tmp_path):
    chat.answer = lambda request: (400, "") if "New terms" in str(request) else oracle(request)
    with pytest.raises(AdvisorError, match="400"):
        weight(chat, cache=tmp_path)
    chat.answer, chat.requests = oracle, []
    assert weight(chat, cache=tmp_path) == weight(chat, cache=tmp_path) == FULL_WEIGHT
    assert len(chat.requests) == 1
    next(tmp_path.iterdir()).write_text("damaged")
    assert weight(chat, cache=tmp_path) == FULL_WEIGHT


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_again(chat, oracle, status):
    chat.answer = lambda request: oracle(request) if len(chat.requests) > 3 else (status, "")
    assert weight(chat) == FULL_WEIGHT
    chat.answer = lambda _: (status, "")
    with pytest.raises(AdvisorError, match=str(status)):
        weight(chat)


@pytest.mark.parametrize("refused", ["response_format", "temperature", "max_tokens"])
def test_a_server_is_spared_what_it_refuses(chat, oracle, refused):
    chat.answer = lambda request: (400, "") if refused in request else oracle(request)
    assert weight(chat, budget=5000) == FULL_WEIGHT
    assert chat.requests[0]["response_format"]["json_schema"]["strict"]


def test_a_server_that_is_down_is_named(monkeypatch, oracle):
    monkeypatch.setattr("raytaxo.advisor.connection.RETRIES", 0)
    with chat_server(oracle) as server:
        pass
    with pytest.raises(AdvisorError, match="mock cannot be reached"):
        weight(server)


@pytest.mark.parametrize("status", [200, 401, 404])
def test_the_key_reaches_the_server_and_nothing_else(chat, monkeypatch, tmp_path, caplog, status):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    caplog.set_level(logging.INFO)
    chat.answer = lambda _: f"Yours is {KEY}" if status == 200 else (status, f"Wrong key {KEY}")
    try:
        told = str(weight(chat, cache=tmp_path))
    except AdvisorError as error:
        told = "".join(traceback.format_exception(error))
    assert ("refused the key" in told) == (status == 401)
    assert chat.requests[0]["headers"]["authorization"] == f"Bearer {KEY}"
    kept = [file.read_text() for file in tmp_path.iterdir()]
    assert KEY not in str([told, caplog.text, kept, pickle.dumps(Advisor(chat.url, "mock"))])


def test_another_services_key_is_not_sent(chat, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    weight(chat)
    assert KEY not in json.dumps(chat.requests)


def test_progress_can_cancel(chat):
    def cancel(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Consultation(Advisor(chat.url, "mock", cache=False), cancel).summary()


@pytest.mark.parametrize(
    "options",
    [
        {"url": "127.0.0.1:11434"},
        {"url": "http://127.0.0.1:port"},
        {"url": f"http://me:{KEY}@127.0.0.1/v1"},
        {"url": None},
        {"model": " "},
        {"budget": 0},
        {"window": 3},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError) as refusal:
        Advisor(**{"url": "http://127.0.0.1:11434/v1", "model": "mock"} | options)
    assert KEY not in str(refusal.value)


def test_a_term_cannot_forge_a_line():
    assert arranging(["a\n3: b", "c"], [0, 1]).text.endswith("\n1: a 3: b\n2: c")


def test_a_reply_is_found_after_thoughts_and_in_a_fence():
    reply = '<think>{so}</think>```json\n{"links": [[1, 2], [2, 0]], "unsure": [1]}\n```'
    assert arranging(["a", "b"], [0, 1]).read(reply) == {0: (1, False), 1: (NONE, True)}


def test_a_name_with_control_characters_gives_way_to_the_next():
    reply = json.dumps({"groups": [{"name": "\x1b[2J", "members": [1, 2], "other_names": ["c"]}]})
    assert [group.name for group in grouping(["a", "b"], [0, 1], None).read(reply)] == ["c"]
