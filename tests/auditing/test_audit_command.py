import csv
import json

import pytest

import raytaxo
from raytaxo.cli import main

FAULTY = """child,parent
food,goods
fruit,food
apple,fruit
apple,food
=pear,fruit
=pear,food
food,apple
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "food.csv").write_text(FAULTY)
    return path


def audit(*arguments):
    main(["audit", *map(str, arguments)])


def found(capsys, file, *options):
    capsys.readouterr()
    audit(file, "--rules-only", "--to", "json", *options)
    return [(f["kind"], f["concept"]) for f in json.loads(capsys.readouterr().out)["findings"]]


def refusal(*arguments):
    with pytest.raises(SystemExit) as stop:
        audit(*arguments)
    return stop.value.code


def test_a_file_with_a_cycle_is_read_and_the_table_has_a_line_for_each_finding(file, capsys):
    audit(file, "--rules-only")
    out, err = capsys.readouterr()
    assert [line.split("\t")[1] for line in out.splitlines()] == ["cycle", *["redundant"] * 2]
    assert "is its own ancestor" in out
    assert "Findings: 2 redundant, 1 cycle." in err


def test_the_exit_status_tells_of_the_kinds_asked_for(file):
    audit(file, "--rules-only", "--fail-on", "orphan")
    assert refusal(file, "--rules-only", "--fail-on", "orphan,cycle") == 3
    assert refusal(file, "--rules-only", "--fail-on", "any") == 3
    assert refusal(file, "--fail-on", "cycles") == 2
    assert "needs the model" in refusal(file, "--rules-only", "--fail-on", "misplaced")


def test_dismissed_findings_stay_dismissed(file, capsys):
    audit(file, "--dismiss", "redundant", "=pear")
    dismissals = file.with_name("food.csv.dismissed.csv")
    dismissals.write_text("kind;concept;why\r\nredundant;'=pear;für die Suche\r\n", "cp1252")
    audit(file, "--dismiss", "redundant", "apple", "--dismiss", "redundant", "=pear")
    assert found(capsys, file) == [("cycle", "food")]
    assert dismissals.read_text("utf-8-sig").splitlines() == [
        "kind,concept,why,label",
        "redundant,'=pear,für die Suche,",
        "redundant,apple,,apple",
    ]
    audit(file, "--rules-only", "--fail-on", "redundant")
    assert "No concepts are called" in refusal(file, "--dismiss", "orphan", "plum")


@pytest.mark.parametrize("name", ["all.csv", "all.json"])
def test_a_report_serves_to_dismiss_and_to_fix(file, name, capsys):
    report, mended = file.with_name(name), file.with_name("mended.csv")
    audit(file, "--rules-only", "-o", report)
    assert found(capsys, file, "--dismissed", report) == []
    audit(file, "--apply", report, "-o", mended)
    assert mended.read_text().split()[1:] == [
        "food,goods",
        "fruit,food",
        "apple,fruit",
        "=pear,fruit",
    ]


def test_a_cycle_is_never_cut_unasked(file):
    (report := file.with_name("none.csv")).write_text("kind,concept\n")
    assert "its own ancestor" in refusal(file, "--apply", report, "-o", file)
    assert file.read_text() == FAULTY


def test_a_report_holds_no_formula_and_replaces_nothing_of_the_owners(file):
    audit(file, "--rules-only", "-o", report := file.with_name("report.csv"))
    cells = [cell for row in csv.reader(report.read_text().splitlines()) for cell in row]
    assert "'=pear" in cells
    assert not any(cell.startswith("=") for cell in cells)
    assert "would replace the taxonomy" in refusal(file, "-o", file)
    assert "would replace the dismissed" in refusal(file, "-o", report, "--dismissed", report)
    assert ".csv, .json or .html" in refusal(file, "-o", file.with_name("report.ttl"))
    assert "from 0 to 1" in refusal(file, "--threshold", "30")
    assert file.read_text() == FAULTY


@pytest.mark.parametrize(
    "text", ['{"findings": 3}', "[1]", '[{"kind": "cycle", "concept": "food", "fix": [4]}]', "{"]
)
def test_a_broken_report_is_refused(file, text):
    (report := file.with_name("report.json")).write_text(text)
    assert refusal(file, "--apply", report, "-o", file).startswith("raytaxo: ")
    assert file.read_text() == FAULTY


@pytest.mark.slow
def test_the_page_opens_on_the_findings(file, tiny_policy):
    audit(file, "--model", tiny_policy, "-o", page := file.with_name("page.html"))
    assert "is its own ancestor" in page.read_text()


def test_diff_prints_changes_across_formats(tmp_path, capsys):
    (old := tmp_path / "old.txt").write_text("Food > Fruit > Apple\nFood > Leek\nFood > Greens\n")
    (new := tmp_path / "new.md").write_text("- Food\n  - Fruit\n  - Greens\n    - Leek\n")
    raytaxo.read_taxonomy(old).write(same := tmp_path / "same.ttl")
    main(["diff", str(old), str(same), "--exit-code"])
    with pytest.raises(SystemExit, match="3"):
        main(["diff", str(same), str(new), "--exit-code"])
    assert capsys.readouterr().out.splitlines() == [
        "removed\tApple\tfrom Fruit",
        "moved\tLeek\tfrom Food to Greens",
    ]
    main(["diff", str(old), str(new), "--to", "csv"])
    assert capsys.readouterr().out.splitlines()[2] == "moved,Leek,Leek,Food,Greens"
    main(["diff", str(old), str(new), "--to", "json"])
    assert json.loads(capsys.readouterr().out)["changes"][1]["after"] == ["Greens"]
