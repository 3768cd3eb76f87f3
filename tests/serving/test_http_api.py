"""What a caller gets for good requests and for bad ones."""

import codecs
import json
import re
from contextlib import suppress

import psutil
import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable

import raytaxo
from raytaxo.serving.schemas import MineReply
from raytaxo.serving.settings import MAX_BODY_BYTES, MAX_DOCUMENTS, MAX_TEXT_CHARACTERS
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.checks import MAX_TERM_LENGTH, MAX_TERMS

DRINKS = ["drink", "tea", "Oolong", "coffee", "espresso"]
TEXT = (
    "Farmers keep animals such as goats, horses and birds. "
    "Birds such as hens and ducks lay eggs. A goat is an animal."
)
SMALL = {"edges": [{"child": "tea", "parent": "drink"}, {"child": "coffee", "parent": "drink"}]}


def parents(reply):
    assert reply.status_code == 200, reply.text
    return {edge["child"]: edge["parent"] for edge in reply.json()["edges"]}


def parents_in(tree):
    return {edge.child: edge.parent for edge in tree.edges}


@pytest.fixture(scope="module")
def shipped():
    return raytaxo.load()


def test_a_fresh_server_answers_as_the_library_does_with_the_shipped_policy(server, shipped):
    reply = server.build(terms=DRINKS)
    expected = shipped.build(DRINKS)
    assert parents(reply) == parents_in(expected)
    assert reply.json().keys() == {*expected.to_dict(), "model"}
    assert reply.json()["model"].items() <= server.get("/v1/model").json().items()
    assert server.get("/v1/model").json()["problem"] is None
    assert reply.json()["model"]["source"] == "shipped"


def test_the_server_listens_on_loopback_only(server):
    listeners = [c for c in psutil.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {c.laddr.ip for c in listeners if c.laddr.port == server.port} == {"127.0.0.1"}


def test_root_and_definitions_are_used_and_blanks_and_repeats_are_harmless(server):
    reply = server.build(
        terms=["", "tea", "sencha", "tea", " ", "drink"],
        root="drink",
        definitions={"sencha": "a Japanese green tea"},
    )
    tree = Taxonomy.from_dict(reply.json())
    assert set(tree.concepts) == {"tea", "sencha", "drink"}
    assert tree.roots == ["drink"]
    assert tree.concepts["sencha"].definition == "a Japanese green tea"


def test_one_term_is_a_tree(server):
    assert Taxonomy.from_dict(server.build(terms=["tea"]).json()).roots == ["tea"]


def test_a_byte_order_mark_is_harmless(server):
    body = codecs.BOM_UTF8 + json.dumps({"terms": DRINKS}).encode()
    assert parents(server.post("/v1/taxonomies", data=body)) == parents(server.build(terms=DRINKS))


def test_mining_returns_pairs_with_their_sentences(server):
    reply = server.post("/v1/mine", {"documents": ["Nothing here.", TEXT]})
    pairs = {(p.hyponym, p.hypernym): p for p in MineReply.model_validate(reply.json()).pairs}
    assert pairs["goat", "animal"].count == 2
    (found,) = pairs["duck", "bird"].sentences
    assert found.document == "1"
    assert (
        found.sentence == TEXT[found.start : found.end] == "Birds such as hens and ducks lay eggs."
    )


def test_text_alone_gives_a_tree_with_evidence(server):
    reply = server.build(text=TEXT, root="animal")
    assert parents(reply).keys() == {"goat", "horse", "bird", "hen", "duck"}
    assert any(edge["evidence"] for edge in reply.json()["edges"])
    assert len(server.build(text=TEXT, size=3).json()["concepts"]) == 3


def test_text_informs_given_terms(server):
    reply = server.build(terms=["goat", "animal"], root="animal", documents=[TEXT])
    assert parents(reply) == {"goat": "animal"}
    assert reply.json()["edges"][0]["evidence"]


def test_the_language_is_the_inputs_own_unless_it_is_given(server):
    fruit = ["fruta", "manzana", "naranja", "frutos secos", "almendra"]
    for named, language in {None: "es", "pt": "pt", "en": "en"}.items():
        reply = server.build(terms=fruit, language=named).json()
        assert reply["metadata"]["language"] == language
        assert (reply["model"]["name"] == "tiny-multi") == (language != "en")


def test_one_root_makes_a_tree_of_any_list(server):
    terms = ["disease", "flu", "musical instrument", "violin"]
    assert len(parents(server.build(terms=terms, one_root=True))) == 3


def test_a_list_is_organized_as_the_library_does(server, shipped):
    terms, counts = ["TV", "tvs", "radio", "apple", "pear", "tea"], {"tvs": 9, "radio": 2}
    body = {"terms": terms, "depth": 2, "width": 3, "into": SMALL, "counts": counts}
    reply = server.post("/v1/taxonomies/organize", body)
    expected = shipped.organize(terms, 2, 3, Taxonomy.from_dict(SMALL), counts)
    assert parents(reply) == parents_in(expected)
    assert Taxonomy.from_dict(reply.json()).concepts.keys() == expected.concepts.keys()


def test_an_audit_finds_what_the_library_does_and_takes_a_cycle(server, shipped):
    pairs = [("tea", "drink"), ("oolong", "tea"), ("oolong", "drink"), ("spanner", "tea")]
    taxonomy = {"edges": [{"child": child, "parent": parent} for child, parent in pairs]}
    reply = server.post("/v1/taxonomies/audit", {"taxonomy": taxonomy, "threshold": 0.1})
    expected = shipped.audit(Taxonomy.from_dict(taxonomy), threshold=0.1)
    found = [(each["concept"], each["kind"], each["fix"]) for each in reply.json()["findings"]]
    assert found == [(each.concept, each.kind, each.fix) for each in expected] != []
    looped = server.post("/v1/taxonomies/audit", {"taxonomy": LOOP}).json()
    assert "cycle" in {finding["kind"] for finding in looped["findings"]}


def test_english_entities_are_classified_by_the_policy_as_the_library_does(server):
    body = {"entities": ["nurse", "welder"], "concepts": ["health care", "metal work"]}
    reply = server.post("/v1/classify", body | {"definitions": {"welder": "joins metal"}})
    expected = raytaxo.classify(**body, definitions={"welder": "joins metal"})
    assert parents(reply) == parents_in(expected) != {}


def test_chinese_loads_on_first_use(server):
    reply = server.build(text="苹果是一种水果。香蕉是一种水果。")
    assert {concept["id"] for concept in reply.json()["concepts"]} == {"苹果", "香蕉", "水果"}
    assert reply.json()["model"].items() <= server.get("/v1/model?language=zh").json().items()
    assert reply.json()["model"]["name"] == "tiny-multi"


@pytest.mark.parametrize("inner", [False, True])
def test_an_earlier_reply_can_be_extended(server, shipped, inner):
    first = server.build(terms=DRINKS).json()
    first["metadata"] = {"owner": {"team": "menus"}}
    reply = server.post(
        "/v1/taxonomies/extend", {"taxonomy": first, "terms": ["green tea"], "inner": inner}
    )
    expected = shipped.extend(Taxonomy.from_dict(first), ["green tea"], inner=inner)
    assert parents(reply) == parents_in(expected)
    tree = Taxonomy.from_dict(reply.json())
    assert len(tree) == len(DRINKS) + 1
    assert tree.metadata["owner"] == {"team": "menus"}


def test_entities_are_classified(server):
    body = {"entities": ["肺炎", "大肠杆菌"], "concepts": ["疾病", "细菌"]}
    reply = server.post("/v1/classify", body)
    assert parents(reply) == {"肺炎": "疾病", "大肠杆菌": "细菌"}
    assert {edge["metadata"]["stage"] for edge in reply.json()["edges"]} == {"rules"}


LOOP = {"edges": [{"child": "a", "parent": "b"}, {"child": "b", "parent": "a"}]}
REFUSALS = {
    "no terms": ("taxonomies", {}, 422, "no terms"),
    "blank terms": ("taxonomies", {"terms": ["", " "]}, 422, "no terms"),
    "a string of terms": ("taxonomies", {"terms": "tea, drink"}, 422, "terms: .* list"),
    "a blank root": ("taxonomies", {"terms": ["tea"], "root": " "}, 422, "root is blank"),
    "a long term": ("taxonomies", {"terms": ["t" * 999]}, 413, str(MAX_TERM_LENGTH)),
    "many terms": ("taxonomies", {"terms": [f"t{n}" for n in range(MAX_TERMS + 1)]}, 413, "terms"),
    "a model": ("taxonomies", {"terms": ["tea"], "model": "other"}, 422, "model: .* not permitted"),
    "an advisor": ("taxonomies", {"terms": ["tea"], "advisor": {}}, 422, "not permitted"),
    "a language": ("taxonomies", {"terms": ["tea"], "language": "xx"}, 422, "en, zh, de"),
    "Chinese as English": ("taxonomies", {"terms": ["苹果", "水果"], "language": "en"}, 422, "zh"),
    "size with terms": ("taxonomies", {"terms": ["tea"], "size": 3}, 422, "size"),
    "text without pairs": ("taxonomies", {"text": "It rained."}, 422, "pairs"),
    "no text": ("mine", {}, 422, "text"),
    "much text": ("mine", {"text": "x" * (MAX_TEXT_CHARACTERS + 1)}, 413, "5,000,000"),
    "many documents": ("mine", {"documents": [""] * (MAX_DOCUMENTS + 1)}, 413, "50,000"),
    "a cycle": ("taxonomies/extend", {"taxonomy": LOOP, "terms": ["c"]}, 422, "cycle"),
    "no taxonomy": ("taxonomies/extend", {"taxonomy": {"x": 1}, "terms": ["c"]}, 422, "edges"),
    "nothing new": ("taxonomies/extend", {"taxonomy": SMALL, "terms": []}, 422, "no terms"),
    "no depth": ("taxonomies/organize", {"terms": ["tea"], "depth": 0}, 422, "depth"),
    "a bad count": ("taxonomies/organize", {"terms": ["a"], "counts": {"a": -1}}, 422, "count"),
    "French text": ("mine", {"text": "Le thé est une boisson.", "language": "fr"}, 422, "mine"),
    "no concepts": ("classify", {"entities": ["tea"], "concepts": []}, 422, "concepts"),
    "a job of no kind": ("jobs", {"kind": "sort", "body": {}}, 422, "'build', 'extend'"),
    "a job without terms": ("jobs", {"kind": "build", "body": {}}, 422, "no terms"),
    "a bad file": ("files/taxonomy?filename=a.json", b"{", 422, "JSON"),
    "not JSON": ("taxonomies", b"tea\ndrink", 400, "not JSON"),
    "not UTF-8": ("taxonomies", '{"terms": ["thé"]}'.encode("latin-1"), 400, "UTF-8"),
    "half a character": ("taxonomies", rb'{"terms": ["\ud83c"]}', 400, "not JSON"),
    "deep nesting": ("taxonomies", b"[" * 5000, 413, "200 levels"),
    "a large body": ("taxonomies", MAX_BODY_BYTES + 1, 413, "32 MiB"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_bad_input_is_refused_with_its_cause(server, case):
    path, body, status, cause = REFUSALS[case]
    if isinstance(body, int):
        body = b" " * body
    reply = server.post(f"/v1/{path}", data=body if isinstance(body, bytes) else json.dumps(body))
    assert reply.status_code == status, reply.text
    assert re.search(cause, reply.json()["detail"]) and len(reply.text) < 500


def test_a_large_body_of_no_declared_length_is_refused(server):
    chunks = (b" " * 2**20 for _ in range(33))
    assert server.post("/v1/taxonomies", data=chunks).status_code == 413


def test_json_sent_as_a_form_is_told_what_to_change(server):
    reply = requests.post(f"{server.url}/v1/mine", data={"text": TEXT}, headers=server.headers)
    assert reply.status_code == 415 and "Content-Type" in reply.json()["detail"]


@pytest.mark.parametrize("authorization", [None, "Bearer wrong", "Bearer é", "a-key-for-tests"])
def test_every_endpoint_with_data_needs_the_key(server, authorization):
    opened = set()
    for path, methods in server.get("/openapi.json").json()["paths"].items():
        for method in methods:
            reply = requests.request(
                method, server.url + path, headers={"Authorization": authorization}
            )
            if reply.status_code != 401:
                opened.add((path, reply.status_code))
    assert opened == {("/healthz", 200)}
    assert requests.get(f"{server.url}/docs").ok and requests.get(server.url).ok


def test_the_docs_page_needs_no_other_server(server):
    page = requests.get(f"{server.url}/docs").text
    sources = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(sources) >= 2 and all(source.startswith("/") for source in sources)
    assert all(requests.get(server.url + source).ok for source in sources)


def test_no_generated_request_makes_the_server_fail(server):
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json").json())
    checks = [
        schemathesis.checks.not_a_server_error,
        schemathesis.checks.status_code_conformance,
        schemathesis.checks.response_schema_conformance,
    ]
    statuses = set()
    for operation in schema.get_all_operations():
        for mode in schemathesis.GenerationMode:

            @settings(
                max_examples=15,
                deadline=None,
                derandomize=True,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.ok().as_strategy(generation_mode=mode))
            def send(case):
                reply = case.call_and_validate(
                    server.url, headers=server.headers, checks=checks, timeout=300
                )
                statuses.add(reply.status_code)

            with suppress(Unsatisfiable):  # an operation without input has no wrong input
                send()
    assert {200, 422} <= statuses
