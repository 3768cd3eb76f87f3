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


def assert_tree_over(tree, terms, single=False):
    graph = tree.to_networkx()
    assert set(graph) == set(terms)
    assert nx.is_arborescence(graph) if single else nx.is_branching(graph)
    assert all(0 <= edge.confidence <= 1 for edge in tree.edges)


@pytest.mark.parametrize("size", [1, 2, 3, 12, 40, MAX_WHOLE + 30])
@pytest.mark.parametrize("shape", ["any", "one root", "given root"])
def test_a_forest_over_the_terms_in_any_order(policy, size, shape):
    rng = random.Random(size)
    terms = invented(rng, size) + rng.sample(AWKWARD, min(size - 1, len(AWKWARD)))
    root = rng.choice(terms) if shape == "given root" else None
    definitions = {term: " ".join(invented(rng, 20)) for term in terms[::3]}
    options = {"root": root, "definitions": definitions, "one_root": shape == "one root"}
    tree = policy.build(terms, **options)
    assert_tree_over(tree, terms, single=shape != "any")
    if root:
        assert tree.roots == [root]
    else:
        assert all(0 <= tree.concepts[top].metadata["top_confidence"] <= 1 for top in tree.roots)
    again = policy.build([*rng.sample(terms, len(terms)), "", "  ", terms[0]], **options)
    assert again.to_dict() == tree.to_dict()


@pytest.fixture
def biased(tiny_policy):
    """A policy that all but always gives one answer of its forest head."""

    def biased(**biases):
        policy = raytaxo.load(tiny_policy)
        for name, bias in biases.items():
            policy.weights()[f"forest.{name}.bias".replace("_", ".")].fill_(bias)
        return policy

    return biased


@pytest.mark.parametrize("size", [5, MAX_WHOLE + 10])
def test_a_list_without_a_root_is_a_forest_unless_one_is_asked_for(biased, size):
    policy, terms = biased(forest_2=5, top=5), [f"t{n}" for n in range(size)]
    tree = policy.build(terms)
    assert set(tree.roots) == set(terms)
    assert min(c.metadata["top_confidence"] for c in tree.concepts.values()) > 0.99
    assert_tree_over(policy.build(terms, one_root=True), terms, single=True)
    assert policy.build(terms, root="things").roots == ["things"]


@pytest.mark.parametrize("size", [2, MAX_WHOLE // 2 + 10])
def test_synonyms_stand_side_by_side_but_other_numbers_are_no_synonyms(biased, size):
    pairs = [(f"set {n}", f"set {n} kit") for n in range(size)]
    tree = biased(same_2=5).build([term for pair in pairs for term in pair], root="box")
    parents = tree.parents()
    same = {
        frozenset((key, c.metadata["same_as"])) for key, c in tree.concepts.items() if c.metadata
    }
    assert same <= set(map(frozenset, pairs)) and len(same) > 0.9 * size
    assert all(parents[a] == parents[b] != [] for a, b in same)


def test_a_term_that_fits_nowhere_stays_at_the_top(biased):
    extended = biased(top=5).extend(Taxonomy(edges=[Edge("tv", "electronics")]), ["banana"])
    assert extended.roots == ["electronics", "banana"]
    assert extended.metadata["unplaced"] == extended.metadata["review"] == ["banana"]


def test_a_plural_or_a_known_synonym_is_already_present(policy):
    tree = Taxonomy([Concept("7", "Refrigerator", synonyms=["fridge"])], [Edge("7", "mouse")])
    extended = policy.extend(tree, ["Fridges", "mice", "oven"])
    assert extended.metadata["present_as"] == {"Fridges": "7", "mice": "mouse"}
    assert set(extended.concepts) - set(tree.concepts) == {"oven"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("others", [6, MAX_WHOLE + 10])
def test_the_text_wins_over_the_network(tiny_encoder, seed, others):
    policy = Policy.create(PolicySettings(encoder=tiny_encoder), seed)
    sentence = "We saw ice giants such as Neptune."
    terms = ["ice giant", "Neptune", *(f"t{n}" for n in range(others))]
    tree = policy.build(terms, "planet", corpus=raytaxo.mine([sentence]))
    [edge] = [edge for edge in tree.edges if edge.child == "Neptune"]
    assert nx.has_path(tree.to_networkx(), "ice giant", "Neptune")
    assert edge.metadata["contradicts"][0]["sentence"] == sentence


@pytest.mark.parametrize(
    "options",
    [
        {"state_dim": 16, "relatives": True, "forests": False},
        {"relatives": False, "insert": False, "refinements": 0},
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
    parents = policy.build([*TERMS, "Dog", "dogs"], root="ANIMALS").parents()
    assert parents["animal"] == []
    assert parents["Dog"] == parents["dog"] == parents["dogs"]


@pytest.mark.parametrize(
    ("terms", "root", "message"),
    [
        (["", " "], None, "no terms"),
        ("dog", None, "not as one string"),
        (["dog", 3], None, "must be a string"),
        (["x" * 301], None, "301 characters"),
        (["\ud800"], None, "not valid Unicode"),
        (TERMS, " ", "root is blank"),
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
    assert extended.roots == tree.roots + extended.metadata["unplaced"]
    assert all(nx.has_path(graph, edge.parent, edge.child) for edge in tree.edges)
    placed = [edge for edge in extended.edges if edge.child in added]
    assert len(placed) + len(extended.metadata["unplaced"]) == len(added)
    assert all(edge.parent != f"id{size - 1}" for edge in placed)
    assert {e.child for e in placed if e.confidence < 0.5} <= set(extended.metadata["review"])
    if not inner:
        assert extended.edges[: len(tree.edges)] == tree.edges
        assert all(edge.parent in tree.concepts for edge in placed)
        assert size < 12 or all(len(edge.alternatives) == 2 for edge in placed)
