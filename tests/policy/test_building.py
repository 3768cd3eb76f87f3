import json
import random
import shutil

import networkx as nx
import pytest
import torch

import raytaxo
from raytaxo.models import int8
from raytaxo.policy.inference.decoding import MAX_WHOLE
from raytaxo.policy.policy import Policy
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.settings import PolicySettings
from raytaxo.taxonomy import Concept, Edge, Taxonomy
from raytaxo.text.checks import MAX_TERMS

AWKWARD = ["Dog", "dog", "ＤＯＧ", "[SEP]", "a, b", "🌳", "...", "x" * 300, "café", "\u200b", "0"]
TERMS = ["animal", "dog", "cat", "poodle", "bird"]


@pytest.fixture(scope="module")
def policy(tiny_policy):
    return raytaxo.load(tiny_policy)


def invented(rng, count):
    word = lambda: "".join(rng.choices("abcdefg", k=rng.randint(2, 5)))  # noqa: E731
    return [" ".join(word() for _ in range(rng.randint(1, 3))) for _ in range(count)]


def assert_tree_over(tree, terms):
    graph = tree.to_networkx()
    assert set(graph) == set(terms)
    assert nx.is_arborescence(graph)
    assert all(0 <= edge.confidence <= 1 for edge in tree.edges)


@pytest.mark.parametrize("size", [1, 2, 3, 12, 40, MAX_WHOLE + 30])
@pytest.mark.parametrize("rooted", [False, True])
def test_one_tree_over_the_terms_in_any_order(policy, size, rooted):
    rng = random.Random(size)
    terms = invented(rng, size) + rng.sample(AWKWARD, min(size - 1, len(AWKWARD)))
    root = rng.choice(terms) if rooted else None
    definitions = {term: " ".join(invented(rng, 20)) for term in terms[::3]}
    tree = policy.build(terms, root, definitions)
    assert_tree_over(tree, terms)
    assert not rooted or tree.roots == [root]
    again = policy.build([*rng.sample(terms, len(terms)), "", "  ", terms[0]], root, definitions)
    assert again.to_dict() == tree.to_dict()


@pytest.mark.parametrize(
    "options",
    [
        {"state_dim": 0, "relatives": False, "insert": False, "refinements": 0},
        {"architecture": "pair", "first_term": "random", "lora_rank": 0},
        {"architecture": "pair", "state_dim": 32},
        {"architecture": "pair", "decoder": "arborescence"},
        {"precision": "bfloat16"},
    ],
)
def test_every_architecture_builds_saves_and_opens(tiny_encoder, tmp_path, options):
    Policy.create(PolicySettings(encoder=tiny_encoder, **options), seed=1).save(tmp_path)
    policy = raytaxo.load(tmp_path)
    assert options.items() <= policy.settings.model_dump().items()
    assert_tree_over(policy.build(TERMS), TERMS)
    assert policy.build(TERMS, root="cat").roots == ["cat"]
    assert policy.build(["one"]).roots == ["one"]


@pytest.mark.skipif(not int8.is_fast(torch.device("cpu")), reason="the CPU has no VNNI")
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_int8_reads_nearly_the_same_and_saves_the_same_policy(tiny_encoder, tmp_path, precision):
    Policy.create(PolicySettings(encoder=tiny_encoder, precision=precision), 0).save(tmp_path)
    exact, rough = (Policy.open(tmp_path, "cpu", int8=on) for on in (False, True))
    with torch.inference_mode():
        apart = (exact.network.encoder.embed(TERMS) - rough.network.encoder.embed(TERMS)).norm(
            dim=1
        )
    assert 0 < apart.max() < 0.02
    assert_tree_over(rough.build(TERMS), TERMS)
    assert rough.weights().keys() == exact.weights().keys()


def test_a_batch_gives_the_trees_that_single_requests_give(policy):
    rng = random.Random(0)
    lists = [invented(rng, size) for size in (9, 1, 25, 4)]
    requests = [
        BuildRequest.of(terms, terms[0] if i % 2 else None) for i, terms in enumerate(lists)
    ]
    for request, tree in zip(requests, policy.build_many(requests), strict=True):
        assert tree.parents() == policy.build(request.terms, request.root).parents()


def test_spellings_of_one_term_are_siblings(policy):
    parents = policy.build([*TERMS, "Dog"], root="ANIMAL").parents()
    assert parents["animal"] == []
    assert parents["Dog"] == parents["dog"]


@pytest.mark.parametrize(
    ("terms", "root", "message"),
    [
        (["", " "], None, "no terms"),
        ("dog", None, "not as one string"),
        (["dog", 3], None, "must be a string"),
        (["x" * 301], None, "301 characters"),
        (["\ud800"], None, "not valid Unicode"),
        (TERMS, " ", "root is blank"),
        (TERMS, "animals", "Did you mean 'animal'"),
        (["水果", "苹果", "iPhone"], None, "language zh"),
        (map(str, range(MAX_TERMS + 1)), None, "the limit is 50,000"),
    ],
)
def test_bad_requests_name_their_cause(policy, terms, root, message):
    with pytest.raises(raytaxo.InputError, match=message):
        policy.build(terms, root)


def edit_manifest(folder, change):
    manifest = json.loads((folder / "policy.json").read_text())
    change(manifest)
    (folder / "policy.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no policy at"),
        (lambda f: (f / "weights.safetensors").unlink(), "weights.safetensors is missing"),
        (lambda f: (f / "weights.safetensors").write_bytes(b"x"), "damaged weights"),
        (lambda f: (f / "policy.json").write_text("{"), "damaged policy.json"),
        (lambda f: edit_manifest(f, lambda m: m.update(format_version=99)), "Upgrade raytaxo"),
        (lambda f: edit_manifest(f, lambda m: m["settings"].update(state_dim=7)), "do not fit"),
        (
            lambda f: edit_manifest(f, lambda m: m["settings"].update(encoder=str(f / "gone"))),
            "Cannot load the encoder",
        ),
    ],
)
def test_a_damaged_policy_names_its_fault(tiny_policy, tmp_path, damage, message):
    folder = shutil.copytree(tiny_policy, tmp_path / "policy")
    damage(folder)
    with pytest.raises(raytaxo.ModelError, match=message):
        raytaxo.load(folder)


def test_the_encoder_hides_what_the_visible_matrix_hides(policy):
    visible = torch.eye(4, dtype=torch.bool)[None].repeat(2, 1, 1)
    states, _ = policy.network.encoder([[5, 6], [5, 9]], visible)
    assert torch.allclose(states[0, 1], states[1, 1], atol=1e-6)
    states, _ = policy.network.encoder([[5, 6], [5, 9]])
    assert not torch.allclose(states[0, 1], states[1, 1], atol=1e-6)


def random_taxonomy(rng, size, roots):
    """Ids apart from labels, with several parents and an obsolete concept."""
    concepts = [Concept(f"id{i}", label) for i, label in enumerate(invented(rng, size))]
    concepts[-1].metadata["obsolete"] = True
    edges = [
        Edge(f"id{child}", f"id{rng.randrange(child)}", metadata={"kept": child})
        for child in range(roots, size)
        for _ in range(rng.choice([1, 1, 2]))
    ]
    return Taxonomy(concepts, edges, {"title": "mine"})


@pytest.mark.parametrize(("size", "roots"), [(3, 1), (12, 3), (150, 1), (150, 4)])
@pytest.mark.parametrize("inner", [False, True])
def test_extension_loses_nothing_and_places_every_term(policy, size, roots, inner):
    rng = random.Random(size)
    tree = random_taxonomy(rng, size, roots)
    before = tree.to_dict()
    present = tree.concepts["id0"].label.upper()
    terms = [f"new {term}" for term in invented(rng, 9)] + ["id1"]
    extended = policy.extend(tree, [*terms, present], inner=inner)

    assert tree.to_dict() == before
    assert extended.metadata["title"] == "mine"
    assert extended.metadata["already_present"] == [present]
    added = {key: c for key, c in extended.concepts.items() if key not in tree.concepts}
    assert sorted(concept.label for concept in added.values()) == sorted(set(terms))
    graph = extended.to_networkx()
    assert nx.is_directed_acyclic_graph(graph)
    assert extended.roots == tree.roots
    assert all(nx.has_path(graph, edge.parent, edge.child) for edge in tree.edges)
    placed = [edge for edge in extended.edges if edge.child in added]
    assert len(placed) == len(added)
    assert all(edge.parent != f"id{size - 1}" for edge in placed)
    assert {e.child for e in placed if e.confidence < 0.5} <= set(extended.metadata["review"])
    if not inner:
        assert extended.edges[: len(tree.edges)] == tree.edges
        assert all(edge.parent in tree.concepts for edge in placed)
        assert size < 12 or all(len(edge.alternatives) == 2 for edge in placed)
