"""Ontologies, outlines and paths of kinds that were once misread or refused."""

import json
from pathlib import Path

import pytest
from edits import links

from raytaxo.formats import read_taxonomy

FILES = Path(__file__).parent / "cases"
CASES = [json.loads(line) for line in (FILES / "cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_each_file_gives_exactly_its_links(case):
    assert links(read_taxonomy(FILES / case["file"])) == sorted(map(tuple, case["edges"]))
