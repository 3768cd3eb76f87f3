"""Organizing: the rules of wording by which terms merge and names are written."""

import pytest
import torch

from raytaxo.lexicon.lexicon import WORDNET, Lexicon, Source
from raytaxo.policy.organizing.bank import is_name
from raytaxo.policy.organizing.merging import best_first, synonyms_among
from raytaxo.policy.organizing.style import Style
from raytaxo.policy.term_set import Impressions, TermSet

NAMES = [{"television": 5, "tv": 3, "telly": 0}, {"preact": 0}]
LEXICON = Lexicon.of([Source(WORDNET, "en", ["television", "preact"], NAMES, [[], []])])


def merged(terms, same=0.0, alike=True):
    """As if the encoder found all the terms alike, and the policy gave the first two `same`."""
    vectors = torch.ones(len(terms), 1) if alike else torch.eye(len(terms))
    read = TermSet(terms, hidden=(), impressions=Impressions(vectors, vectors, vectors))
    twins = synonyms_among(read, {(0, 1): same}, LEXICON, "en")
    return {terms[term]: terms[first] for term, first in twins.items()}


@pytest.mark.parametrize(
    "pair",
    [
        ("television", "tv"),
        ("solid-state drive", "ssd"),
        ("u.s.a.", "united states of america"),
        ("laptop", "labtop"),
        ("receiver", "reciever"),
        ("café", "cafe"),
        ("vue.js", "vuejs"),
        ("r&d", "r and d"),
    ],
)
def test_wording_merges_terms_only_if_the_encoder_agrees(pair):
    assert merged(list(pair)) == {pair[1]: pair[0]}
    assert not merged(list(pair), alike=False)


@pytest.mark.parametrize(
    "pair",
    [
        ("java", "javascript"),
        ("type 1", "type 2"),
        ("type i", "type ii"),
        ("vitamin a", "vitamin b"),
        ("c", "c++"),
        ("c#", "c++"),
        ("usb 1.1", "usb 11"),
        ("tv", "smart tv"),
        ("stick pan", "non-stick pan"),
    ],
)
def test_near_things_that_differ_stay_apart_however_sure_the_policy_is(pair):
    assert not merged(list(pair), same=1.0)


def test_the_policy_must_be_sure_or_have_support_and_two_real_words_are_no_slip():
    assert merged(["sofa", "couch"], same=0.99) == {"couch": "sofa"}
    assert merged(["sofa", "couch"], same=0.5) == {"couch": "sofa"}
    assert not merged(["sofa", "couch"], same=0.5, alike=False)
    assert not merged(["red wine", "white wine"], same=0.5)
    assert not merged(["butter", "batter", "mysql", "mssql"])


def test_a_merge_carries_over_to_longer_terms():
    found = merged(["television", "tv", "oled television", "oled tv", "smart tv"])
    assert found == {"tv": "television", "oled tv": "oled television"}


def test_the_label_is_the_usual_name_unless_counts_say_otherwise():
    names = ["TV", "Televisions", "telly", "television"]
    style = Style.of(["sofa", "lamp"], "en")
    assert best_first(names, {}, style, LEXICON)[0] == "television"
    assert best_first(names, {"TV": 3}, style, LEXICON)[0] == "TV"


@pytest.mark.parametrize(
    ("labels", "name", "written"),
    [
        (["hammer", "claw hammer"], "Hand Tools", "hand tool"),
        (["Hammers", "Claw Hammers"], "hand tool", "Hand Tools"),
        (["Hammers", "Claw hammers"], "Tools of Trade", "Tools of trade"),
        (["Sofas", "Chairs"], "garden furniture", "Garden furniture"),
        (["radio", "phone"], "Electronics", "electronics"),
        (["plumber", "cleaner"], "Home Services", "home service"),
        (["ligase", "primer"], "DNA Tools", "DNA tool"),
        (["HAMMERS", "SAWS"], "hand tool", "HAND TOOLS"),
        (["spring-boot", "sql-server", "aws-lambda"], "Web Tools", "web-tool"),
    ],
)
def test_a_name_is_written_as_the_list_is(labels, name, written):
    endings = {
        "tool": 9,
        "tools": 20,
        "service": 25,
        "services": 200,
        "furniture": 40,
        "furnitures": 1,
        "electronics": 30,
    }
    assert Style.of(labels, "en").write(name, endings) == written


def test_headings_for_leftovers_and_descriptions_are_no_names():
    assert is_name("Pots & Pans")
    assert not any(
        map(is_name, ["Other tools", "Tools (hand)", "Cups, pots, pans", "Cells, Red", "其他", ""])
    )
