import json
import math
import subprocess
import sys

import numpy as np
import pytest

from raytaxo import InputError
from raytaxo.mining import Evidence, Pair, mine, select_terms
from raytaxo.mining.evaluation import evaluate_hypernymy, is_hypernymy_set

TEXTS = ["Pets such as cats and dogs sleep. A cat is a small mammal.", "A cat is a pet that purrs."]


def counted(text):
    evidence = Evidence()
    for line in text.split(";"):
        hyponym, hypernym, count = line.split(",")
        evidence.add_pair(Pair(hyponym.strip(), hypernym, int(count)))
    return evidence


@pytest.fixture
def zoo():
    return counted("cat,pet,3;cat,mammal,1;dog,pet,2;dog,mammal,2;rat,pet,2;oak,tree,6")


def test_importing_loads_no_heavy_library():
    check = "import raytaxo.mining, sys; assert not {'spacy', 'ray', 'torch'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_unsmoothed_scores_follow_their_formulas(zoo):
    assert zoo.score("Cats", "pets", "count") == 3
    assert zoo.score("cat", "pet", "probability") == 3 / 16
    assert zoo.score("cat", "pet", "ppmi") == pytest.approx(math.log(3 * 16 / (4 * 7)))
    assert zoo.score("pet", "cat", "ppmi") == zoo.score("yeti", "pet") == 0
    assert Evidence().score("cat", "pet") == 0


@pytest.mark.parametrize(("smoothed", "plain"), [("spmi", "ppmi"), ("svd", "probability")])
@pytest.mark.parametrize("rank", [1, 4, 12, 50])
def test_smoothing_equals_a_dense_truncated_svd(smoothed, plain, rank):
    random = np.random.default_rng(0)
    cells = [(f"x{row}", f"y{column}") for row in range(20) for column in range(12)]
    evidence = Evidence()
    for cell in cells:
        if random.random() < 0.4:
            evidence.add_pair(Pair(*cell, int(random.integers(1, 30))))
    left, values, right = np.linalg.svd(np.reshape(evidence.score_many(cells, plain), (20, 12)))
    kept = min(rank, 12)
    expected = (left[:, :kept] * values[:kept]) @ right[:kept]
    assert evidence.score_many(cells, smoothed, rank=rank) == pytest.approx(
        expected.ravel(), abs=1e-5
    )


def test_smoothing_finds_a_pair_that_no_sentence_states(zoo):
    assert [term for term, _ in zoo.hypernyms("rat", "ppmi")] == ["pet"]
    assert {term for term, _ in zoo.hypernyms("rat", rank=2)} == {"pet", "mammal"}
    assert zoo.hyponyms("pet", "count", top=2) == [("cat", 3), ("dog", 2)]
    assert zoo.hyponyms("pet", "count", threshold=2) == [("cat", 3)]


def test_scores_follow_new_pairs_and_refuse_bad_options(zoo):
    assert zoo.score("elm", "tree", "count") == 0
    zoo.add_pair(Pair("elm", "tree", 1))
    assert zoo.score("elm", "tree", "count") == 1
    with pytest.raises(InputError, match="unknown score"):
        zoo.score("cat", "pet", "cosine")
    with pytest.raises(InputError, match="at least 1"):
        zoo.score("cat", "pet", rank=0)


def test_merging_equals_mining_together():
    first, second = mine({"0": TEXTS[0]}), mine({"1": TEXTS[1]})
    assert first.merge(second) == mine(TEXTS)
    assert first.score("cat", "pet", "count") == 1
    with pytest.raises(InputError, match="cannot merge"):
        first.merge(Evidence("zh"))


@pytest.mark.parametrize("name", ["e.json", "e.JSON.gz"])
def test_evidence_survives_saving(tmp_path, name):
    mine(TEXTS).save(tmp_path / name)
    assert Evidence.load(tmp_path / name) == mine(TEXTS)


@pytest.mark.parametrize("name", ["e.tsv", "e.csv.gz"])
def test_counts_survive_saving(tmp_path, zoo, name):
    zoo.add_pair(Pair('=2, "b"', "sum", 1))
    zoo.save(tmp_path / name)
    assert Evidence.load(tmp_path / name) == zoo


def test_a_term_is_no_formula_in_a_table(tmp_path):
    counted("=A1,cell,1").save(tmp_path / "e.csv")
    assert (tmp_path / "e.csv").read_text().splitlines()[1] == "'=A1,cell,1"


@pytest.mark.parametrize(
    "text",
    [
        "sea_lion\tmammal\t2\nsea lions\tMammal\t1\noak\ttree\t1\n",
        "\ufeffOur counts;;\r\n\r\nCount;Hyponym;Hypernym\r\n3;sea lion;mammal\r\n;;\r\n1;oak;tree",
    ],
)
def test_counts_are_imported(tmp_path, text):
    (tmp_path / "counts.txt").write_text(text, "utf-8")
    evidence = Evidence.load(tmp_path / "counts.txt")
    assert (len(evidence), evidence.score("sea lion", "mammal", "count")) == (2, 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade raytaxo"),
        ({"format": "other"}, "not evidence"),
        ({"pairs": [{"hyponym": "cat"}]}, "damaged at pairs.0"),
    ],
)
def test_unusable_evidence_is_explained(tmp_path, zoo, change, message):
    (tmp_path / "e.json").write_text(json.dumps(zoo.to_dict() | change))
    with pytest.raises(InputError, match=message):
        Evidence.load(tmp_path / "e.json")


def test_a_bad_count_is_named_by_its_line(tmp_path):
    (tmp_path / "e.tsv").write_text("cat\tpet\t1\ndog\tpet\tmany\n")
    with pytest.raises(InputError, match="line 2"):
        Evidence.load(tmp_path / "e.tsv")


def test_links_match_case_number_and_heads():
    links = mine(TEXTS).links(["Mammals", "cat", "PET", "oak"])
    assert [link[:4] for link in links] == [(1, 0, 1, False), (1, 2, 2, True)]
    assert links[0].sentences[0]["sentence"] == "A cat is a small mammal."


def test_links_match_either_chinese_script_and_plurals_that_look_singular():
    evidence = counted("蘋果,水果,2;猪肉,肉类,1;kikis,small tofus,1")
    evidence.define("kikis", "Kikis are small tofus.")
    links = evidence.links(["苹果", "水果", "豬肉", "肉類", "kiki", "tofu"])
    assert [link[:4] for link in links] == [(0, 1, 2, True), (2, 3, 1, True), (4, 5, 1, False)]
    assert evidence.definition("kiki") == "Kikis are small tofus."


def test_top_classes_are_linked_to_the_common_root_despite_a_stray_sentence():
    evidence = counted("neuron,cell,4;sperm,cell,4;fern,organism,4;cell,organism,1")
    links = evidence.links(["entity", "cell", "organism", "neuron", "sperm", "fern"], root=0)
    assert [link[:2] for link in links] == [(1, 0), (2, 0), (3, 1), (4, 1), (5, 2)]


def test_selection_drops_the_owner_of_a_possessive_term():
    evidence = counted("Alzheimer's disease,disease,3;Alzheimer,disease,3;flu,disease,2")
    assert set(select_terms(evidence)[0]) == {"disease", "Alzheimer's disease", "flu"}


def test_selection_keeps_classes_with_their_members_and_no_junk():
    evidence = counted(
        "mammal,animal,5;bird,animal,4;cat,mammal,3;dog,mammal,3;owl,bird,2;yak,mammal,1;"
        "cat,example,9;other thing,animal,9;growth,process,9;important factor,animal,9"
    )
    terms, root = select_terms(evidence)
    assert root == terms[0] == "animal"
    assert set(terms) == {"animal", "mammal", "bird", "cat", "dog", "owl", "yak"}
    terms, root = select_terms(evidence, root="Mammals")
    assert (terms[0], root, sorted(terms[1:])) == ("Mammals", "Mammals", ["cat", "dog", "yak"])


@pytest.mark.parametrize("root", [None, "garden"])
def test_the_size_holds(zoo, root):
    zoo.update(counted("hamster,pet,1;elm,tree,1;tin,metal,1"))
    for size in range(2, 8):
        terms, _ = select_terms(zoo, size, root)
        assert len(set(terms)) == len(terms) == size


def test_unrelated_classes_are_a_forest(zoo):
    terms, root = select_terms(zoo)
    assert root is None and {"pet", "cat", "tree", "oak"} <= set(terms)
    assert select_terms(zoo, root="garden") == (["garden", *terms], "garden")
    with pytest.raises(InputError, match="no is-a pairs"):
        select_terms(Evidence())


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        (
            "Breeds such as the Poodle and the Beagle are popular in countries such as France, "
            "Germany, Canada and Japan. The Greyhound is a breed that runs fast. Foods such as "
            "chocolate, bread and milk are bad for them. Spaniels and other breeds need grooming.",
            {"breed", "Poodle", "Beagle", "Greyhound", "spaniel"},
        ),
        (
            "We sell in cities such as London, Paris and Rome. Materials such as kevlar and "
            "graphene are light. Plywood is a material that bends. Fiberglass and other materials "
            "resist water. We meet at events such as weddings and parties.",
            {"material", "kevlar", "graphene", "plywood", "fiberglass"},
        ),
    ],
)
def test_a_text_s_own_subject_comes_first(text, subject):
    assert set(select_terms(mine(text), 5)[0]) == subject


def test_a_stray_sentence_does_not_join_two_large_classes():
    classes = "neuron,cell,4;sperm,cell,4;fern,organism,4;"
    assert select_terms(counted(classes + "cell,organism,1"))[1] is None
    assert select_terms(counted(classes + "cell,organism,3"))[1] == "organism"


def test_a_corpus_that_contradicts_itself_still_gives_terms():
    terms, _ = select_terms(counted("ant,bee,1;bee,cow,1;cow,ant,1"))
    assert sorted(terms) == ["ant", "bee", "cow"]


def test_hypernymy_sets(tmp_path, zoo):
    sets = {
        "detect": "word1 word2 label fold;cat pet True test;dog pet False test;rat pet True test;"
        "yeti pet False test;oak tree False val",
        "direct": "word1 word2 label" + ";cat pet 1;pet cat -1;oak pet 0" * 500,
        "graded": "word1 word2 score;oak tree 9;cat pet 7;dog pet 5;cat mammal 1",
        "other": "child parent;cat pet",
    }
    for name, text in sets.items():
        (tmp_path / f"{name}.tsv").write_text(text.replace(" ", "\t").replace(";", "\n"))
    figures = evaluate_hypernymy(zoo, tmp_path, "count")
    assert list(figures) == ["detect", "direct", "graded"]
    assert figures["detect"]["average_precision"] == pytest.approx((1 + 2 / 3) / 2)
    assert (figures["detect"]["coverage"], figures["detect"]["direction_accuracy"]) == (0.8, 1)
    assert figures["direct"]["accuracy"] == figures["graded"]["spearman"] == pytest.approx(1)
    assert not is_hypernymy_set(tmp_path / "other.tsv")
    with pytest.raises(InputError, match="word1, word2"):
        evaluate_hypernymy(zoo, tmp_path / "other.tsv")
