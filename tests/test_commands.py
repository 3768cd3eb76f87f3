"""The command line and the shipped policies, as a new user meets them."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import raytaxo
from raytaxo.cli import main
from raytaxo.mining import select_terms

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def policy():
    return raytaxo.load()


@pytest.fixture
def run(capsys):
    def run(*arguments):
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return run


def parents_in(tree):
    return {edge.child: edge.parent for edge in tree.edges}


def test_importing_and_help_load_nothing_heavy():
    code = (
        "import sys, contextlib, raytaxo.cli\n"
        "with contextlib.suppress(SystemExit): raytaxo.cli.main(['--help'])\n"
        "print({'torch', 'ray', 'mlflow', 'spacy', 'networkx'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "build" in output
    assert output.endswith("set()\n")


@pytest.mark.slow
def test_build_draws_the_example(run):
    lines = run("build", EXAMPLES / "terms.txt").splitlines()
    assert lines[0].split()[0] == "food"
    for term in (EXAMPLES / "terms.txt").read_text().splitlines():
        assert any(term in line for line in lines)


@pytest.mark.slow
def test_the_shipped_policy_knows_everyday_words(policy):
    terms = ["hammer", "tool", "saw", "chainsaw", "hacksaw", "mallet"]
    parents = parents_in(policy.build(terms))
    assert (parents["saw"], parents["hacksaw"], parents["mallet"]) == ("tool", "saw", "hammer")
    parents = parents_in(policy.build(["food", "seafood", "shellfish", "lobster", "bread"]))
    assert (parents["lobster"], parents["shellfish"]) == ("shellfish", "seafood")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("apple", "meat", "pork"), [("苹果", "肉类", "猪肉"), ("蘋果", "肉類", "豬肉")]
)
def test_the_shipped_chinese_policy_in_either_script(apple, meat, pork):
    kinds = {"水果": [apple, "香蕉"], "蔬菜": ["白菜", "菠菜"], meat: ["牛肉", pork]}
    expected = {term: kind for kind, terms in kinds.items() for term in terms}
    expected |= dict.fromkeys(kinds, "食物")
    assert parents_in(raytaxo.load(language="zh").build(["食物", *expected])) == expected


@pytest.mark.slow
def test_definitions_place_words_that_the_encoder_has_never_seen(policy):
    definitions = {"zorp": "a small dog bred for herding", "flim": "a bird that nests in cliffs"}
    tree = policy.build(["animal", "dog", "bird", *definitions], definitions=definitions)
    assert parents_in(tree) == {"dog": "animal", "bird": "animal", "zorp": "dog", "flim": "bird"}


@pytest.mark.slow
def test_made_up_words_land_where_the_corpus_says(policy):
    text = (
        "Wugs such as blickets and daxes sleep. We saw tomas such as kikis. "
        "Wugs and tomas are animals."
    )
    terms = ["animal", "wug", "blicket", "dax", "toma", "kiki"]
    tree = policy.build(terms, corpus=raytaxo.mine([text]))
    expected = {"wug": "animal", "toma": "animal", "blicket": "wug", "dax": "wug", "kiki": "toma"}
    assert parents_in(tree) == expected
    assert "blickets" in json.dumps(next(e for e in tree.edges if e.child == "blicket").evidence)


@pytest.mark.slow
def test_classes_that_the_corpus_puts_under_nothing_go_under_entity(policy):
    text = (
        "It has organs such as the heart and the liver. We saw organisms such as ferns and fungi. "
        "They study biomes such as deserts and tundras. We keep birds such as owls and crows. "
        "A bird is an organism."
    )
    corpus = raytaxo.mine([text])
    parents = parents_in(policy.build(*select_terms(corpus, root="entity"), corpus=corpus))
    assert {parents[term] for term in ("organ", "organism", "biome")} == {"entity"}
    assert parents["bird"] == "organism"


@pytest.mark.slow
def test_extend_adds_a_leaf_and_an_inner_term(run, tmp_path):
    (tmp_path / "old.ptb").write_text("(food (fruit lemon grapefruit banana) (cheese brie))")
    (tmp_path / "new.txt").write_text("cheddar\ncitrus fruit\nBanana\n")
    files = (tmp_path / "old.ptb", tmp_path / "new.txt")
    assert "cheese 0." in run("extend", *files, "--inner", "-o", tmp_path / "out.json")
    parents = parents_in(raytaxo.read_taxonomy(tmp_path / "out.json"))
    assert (parents["cheddar"], parents["citrus fruit"]) == ("cheese", "fruit")
    assert (parents["grapefruit"], parents["banana"]) == ("citrus fruit", "fruit")


def test_build_reads_standard_input_and_writes_a_file(run, tiny_policy, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"tea\n\ndrink\ntea\n")))
    run(
        "build",
        "-",
        "--root",
        "Drink",
        "--int8",
        "--model",
        tiny_policy,
        "-o",
        tmp_path / "tree.json",
    )
    assert parents_in(raytaxo.read_taxonomy(tmp_path / "tree.json")) == {"tea": "drink"}


def test_evaluate_scores_the_policy_beside_the_rule(run, tiny_policy, tmp_path):
    (tmp_path / "gold.ptb").write_text("(drink (tea green_$_tea oolong))\n(tool saw)\n")
    options = ("--model", tiny_policy, "--root-given", "--json")
    scores = json.loads(run("evaluate", tmp_path / "gold.ptb", *options))
    assert scores["policy"]["root_accuracy"] == 100
    assert scores["no-model rule, root given"]["edge_f1"] == pytest.approx((200 / 3 + 100) / 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a file of terms"),
        (["missing.txt"], "missing.txt"),
        (["empty.txt"], "no terms"),
        (["terms.txt", "--root", " "], "root is blank"),
        (["terms.txt", "--model", "nowhere"], "no policy at nowhere"),
        (["terms.txt", "--language", "xx"], "Choose from: en, zh"),
        (["terms.txt", "--definitions", "terms.txt"], "holds no definitions"),
        (["terms.txt", "-o", "tree.docx"], "docx"),
    ],
)
def test_bad_input_ends_with_its_cause(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("terms.txt").write_text("tea\ndrink\n")
    Path("empty.txt").write_text("\n\n")
    with pytest.raises(SystemExit, match=message):
        run("build", *arguments)


@pytest.mark.slow
def test_a_short_list_can_have_several_branches(policy):
    parents = parents_in(policy.build(["animal", "dog", "poodle", "bird", "sparrow"]))
    assert parents == {"dog": "animal", "bird": "animal", "poodle": "dog", "sparrow": "bird"}
    parents = parents_in(policy.build(["drink", "tea", "green tea", "coffee", "espresso"]))
    assert parents == {"tea": "drink", "coffee": "drink", "green tea": "tea", "espresso": "coffee"}
