import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raytaxo import InputError, ModelError
from raytaxo.mining import hypernyms_in_definitions, mine, pipelines
from raytaxo.mining.sentences import MAX_SENTENCE
from raytaxo.text.terms import singular, term_key

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).parent.glob("*cases.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
]


def pairs_in(text, language="en", **options):
    return {(pair.hyponym, pair.hypernym) for pair in mine(text, language, **options).pairs}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_a_sentence_gives_exactly_its_pairs(case):
    assert pairs_in(case["text"], case["language"]) == {tuple(pair) for pair in case["expect"]}


def test_a_pair_keeps_its_count_patterns_and_a_few_sentences():
    texts = {f"doc{n}": f"Note {n} 🌳. Owls and other birds[3] hunt at {n}." for n in range(5)}
    evidence = mine({"first": "An owl is a bird\nof prey.", **texts})
    (pair,) = evidence.pairs
    assert (pair.count, len(pair.patterns), len(pair.mentions)) == (6, 2, 3)
    sentence, document, start, end, _ = pair.mentions[1]
    assert sentence == texts[document][start:end] == "Owls and other birds[3] hunt at 0."
    assert evidence.definition("Owls") == "An owl is a bird of prey."
    assert evidence.definition("bird") is None


def test_offsets_hold_across_the_blocks_of_a_long_text():
    text = "".join(f"{'Nothing here. ' * 700}Wug{n}x is a\nsmall tool. " for n in range(30))
    pairs = mine(text).pairs
    assert len(pairs) == 30
    assert all(text[m.start : m.end] == m.sentence for pair in pairs for m in pair.mentions)


ENGLISH = "such as|including|is a|are|and other|called|of|the|not|cats|red|wine|,|.|(|)|'s|\n|["
CHINESE = "是|一种|的|等|包括|指|如|、|，|。|（|）|不|苹果|水果|疾病|由|又称|之一|A1"


@pytest.mark.parametrize(
    ("language", "words", "joint"), [("en", ENGLISH, " "), ("zh", CHINESE, "")], ids=["en", "zh"]
)
@settings(max_examples=120, deadline=None, derandomize=True)
@given(data=st.data())
def test_any_jumble_of_cues_gives_well_formed_pairs(language, words, joint, data):
    text = joint.join(data.draw(st.lists(st.sampled_from(words.split("|")), max_size=25)))
    for pair in mine(text, language).pairs:
        assert "" != term_key(pair.hyponym) != term_key(pair.hypernym) != ""
        assert all(text[m.start : m.end] == m.sentence for m in pair.mentions)


@pytest.mark.parametrize("piece", ["cats, ", "big ", "(", "[1", "a.", "_", " ", "dogs such as "])
def test_text_that_never_ends_a_sentence_is_cut(piece):
    pairs = mine("pets such as " + piece * (8_000 // len(piece)) + "\n\nA yawl is a boat.").pairs
    assert ("yawl", "boat") in {(pair.hyponym, pair.hypernym) for pair in pairs}
    assert all(len(m.sentence) <= MAX_SENTENCE for pair in pairs for m in pair.mentions)


def test_a_sentence_is_read_for_a_bounded_number_of_cues():
    (pair,) = mine("苹果、苹果等水果，" * 30 + "铜、铁等金属。", "zh").pairs
    assert (pair.hyponym, pair.hypernym, pair.count) == ("苹果", "水果", 1)


def test_accents_may_be_combining_marks():
    assert pairs_in("A cafe\u0301 is a shop.") == {("café", "shop")}


@pytest.mark.parametrize(
    "words",
    [
        "berries:berry",
        "cookies:cookie",
        "viruses:virus",
        "houses:house",
        "niches:niche",
        "boxes:box",
        "leaves:leaf",
        "valves:valve",
        "analyses:analysis",
        "kinases:kinase",
        "women:woman",
        "specimen:specimen",
        "news:news",
        "physics:physics",
        "antibiotics:antibiotic",
        "RNAs:RNA",
        "AIDS:AIDS",
        "tomatoes:tomato",
        "glass:glass",
        "masses:mass",
        "crevasses:crevasse",
    ],
)
def test_singular(words):
    plural, expected = words.split(":")
    assert singular(plural) == singular(expected) == expected


def test_users_add_patterns(tmp_path):
    file = tmp_path / "mine.txt"
    file.write_text(
        "\ufeff# ours\r\n\r\nHYPONYM (falls|fall) [squarely] under HYPERNYM\r\n", "utf-8"
    )
    text = "Tax law falls squarely under public law. A yawl is a boat."
    assert pairs_in(text) == {("yawl", "boat")}
    assert pairs_in(text, patterns=[file]) == {("yawl", "boat"), ("tax law", "public law")}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("HYPONYM is HYPONYM", "once each"),
        ("HYPONYM [is] HYPERNYM", "not optional"),
        ("HYPONYM (is|are HYPERNYM", "brackets"),
        ("HYPONYM is HYPERNYM @loud", "unknown flag"),
        ("HYPONYM is" + " [a|b]" * 40 + " HYPERNYM", "at most"),
    ],
)
def test_a_faulty_pattern_is_named_by_its_line(tmp_path, line, message):
    (tmp_path / "mine.txt").write_text(f"# ours\n{line}\n")
    with pytest.raises(InputError, match=f"mine.txt, line 2: .*{message}"):
        mine("", patterns=[tmp_path / "mine.txt"])


def test_users_name_a_pipeline():
    folder = str(pipelines.pipeline_source("en_core_web_sm"))
    assert pairs_in("A yawl is a boat.", pipeline=folder) == {("yawl", "boat")}
    with pytest.raises(ModelError, match="cannot load"):
        mine("A yawl is a boat.", pipeline="absent_pipeline")


def test_a_failed_download_leaves_nothing_and_says_what_to_do(tmp_path, monkeypatch):
    async def offline(name, scratch):
        (scratch / "half").touch()
        raise ConnectionError("no route")

    monkeypatch.setattr(pipelines, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(pipelines, "_download", offline)
    with pytest.raises(ModelError, match="spacy download en_core_web_sm"):
        pipelines._cached("en_core_web_sm")
    assert list((tmp_path / "spacy").iterdir()) == []


def test_unusable_arguments_are_refused():
    with pytest.raises(InputError, match="choose from en, zh"):
        mine("Bonjour", "fr")
    with pytest.raises(InputError, match="document 1 is a NoneType"):
        mine(["text", None])


def test_hypernyms_in_definitions():
    glosses = [
        ("sloop", "(nautical) sailing boat with one mast; often raced"),
        ("sadly", "in an unhappy manner"),
        ("finch", "any of numerous songbirds that eat foods such as seeds"),
    ]
    assert list(hypernyms_in_definitions(glosses)) == [["sailing boat"], [], ["songbird"]]


def test_a_sentence_about_two_subjects_defines_neither():
    evidence = mine(["Cats and dogs are pets. A ferret is a pet."])
    assert [evidence.definition(term) for term in ("dog", "ferret")] == [None, "A ferret is a pet."]


def test_decomposed_accents_and_no_break_spaces_give_the_same_pairs():
    [pair] = mine(["A cafe\u0301 is\xa0a\xa0kind\xa0of\xa0restaurant."]).pairs
    assert (pair.hyponym, pair.hypernym) == ("café", "restaurant")
