import gzip
import io
import json
from pathlib import Path

import pytest
from clusters import ray_cluster

from raytaxo import InputError
from raytaxo.cli import main
from raytaxo.mining import Evidence, mine, mine_paths, read_document, running

YAWL, OWL = "A yawl is a boat, with two masts.", "Owls and other birds hunt."
BOTH = {("yawl", "boat"), ("owl", "bird")}
FILES = {
    "a.txt": f"\ufeff{YAWL}\r\n\r\n{OWL}\r\n",
    "a.md": f"# Boats\nA **yawl** is a [boat](boats.md).\n\n- {OWL}",
    "a.jsonl": f"{json.dumps({'id': 1, 'Text': YAWL})}\n\n{json.dumps({'text': OWL})}\n",
    "a.csv": f'Notes of 2020\n\nID;Text\n1;"{YAWL}"\n;\n2;{OWL}\n',
    "one_column.csv": f"text\n{YAWL}\n{OWL}\n",
    "no_header.TSV": f'yawl\t"{YAWL}\nowl\t{OWL}\n',
    "years.tsv": f"doc1\tA yawl is a boat.\t2020\ndoc2\t{OWL}\t2021\n",
    "a.html": f"<title>A cat is a pet.</title><nav>A dog is a pet.</nav><h1>Boats</h1><p>A <b>yawl"
    f"</b> is a\n<a href='b'>boat</a>.<!-- A rat is a pet. --><ul><li>Birds<li>{OWL}</ul>"
    "<script>// A bat is a pet.</script>",
    "code.md": f"---\ntitle: A cat is a pet.\n---\n{YAWL}\n\n```\nA dog is a pet.\n```\n{OWL}",
    "wiki_00": f'<doc id="1" url="u" title="Yawl">\nYawl\n\n{YAWL}\n</doc>\n'
    f'<doc id="2" url="u" title="Owl">\nOwl\n\n{OWL}\n</doc>\n',
}
CORPORA = Path(__file__).parent / "corpora"
CASES = [json.loads(line) for line in (CORPORA / "cases.jsonl").read_text("utf-8").splitlines()]


def pairs_of(evidence):
    return {(pair.hyponym, pair.hypernym) for pair in evidence.pairs}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_each_format(tmp_path, name, packed):
    path = tmp_path / (name + ".gz" * packed)
    path.write_bytes(gzip.compress(FILES[name].encode()) if packed else FILES[name].encode())
    assert pairs_of(mine_paths(path)) == BOTH


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.html"])
def test_windows_encodings(tmp_path, name, encoding):
    (tmp_path / name).write_bytes("<p>\n\nA café is a shop – a small one.\n".encode(encoding))
    assert pairs_of(mine_paths(tmp_path)) == {("café", "shop")}


@pytest.mark.parametrize("name", FILES)
def test_bytes_give_what_the_file_does(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert mine(read_document(FILES[name].encode(), name)) == mine_paths(name)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_corpora_that_were_once_misread(case):
    assert pairs_of(mine_paths(CORPORA / case["file"])) == set(map(tuple, case["pairs"]))


def test_progress_reaches_its_total(tmp_path):
    (tmp_path / "a.txt").write_text(YAWL)
    calls = []
    mine([YAWL], progress=lambda *call: calls.append(call))
    mine_paths(tmp_path, progress=lambda *call: calls.append(call))
    assert calls == [(len(YAWL), len(YAWL))] * 2


def test_sentences_say_where_they_are(tmp_path):
    for name in ("a.txt", "a.jsonl", "wiki_00"):
        (tmp_path / name).write_bytes(FILES[name].encode())
    found = [
        mine_paths(path).by_key["owl", "bird"].mentions[0] for path in sorted(tmp_path.iterdir())
    ]
    assert [(m.document.removeprefix(str(tmp_path))[1:], m.start) for m in found] == [
        ("a.jsonl:3", 0),
        ("a.txt", len(YAWL) + 4),
        ("wiki_00#Owl", 5),
    ]


def test_a_column_is_chosen_by_name_or_number(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text(f"left\tright\n{YAWL}\t{OWL}\n")
    assert pairs_of(mine_paths(path, column="LEFT")) == {("yawl", "boat")}
    assert pairs_of(mine_paths(path, column="2")) == {("owl", "bird")}
    for column in (None, "middle"):
        with pytest.raises(InputError, match="'left', 'right'"):
            mine_paths(path, column=column)


def test_folders_globs_evidence_and_counts_mix(tmp_path, caplog):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "a.txt").write_text(YAWL)
    (tmp_path / "deep" / "scan.odt").write_bytes(b"PK")
    (tmp_path / "counts.txt").write_text("yawl\tboat\t4\n")
    mine(OWL).save(tmp_path / "saved.json")
    evidence = mine_paths([tmp_path / "deep", tmp_path / "**" / "*.txt", tmp_path / "saved.json"])
    assert [(pair.hyponym, pair.count) for pair in evidence.pairs] == [("yawl", 5), ("owl", 1)]
    assert "scan.odt" in caplog.text
    with pytest.raises(InputError, match="no such file"):
        mine_paths(tmp_path / "*.rst")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bad.txt", bytes(range(256))),
        ("bad.txt", b"x " * 600_000 + b"\xff"),
        ("bad.txt.gz", gzip.compress(b"text " * 999)[:-12]),
        ("bad.jsonl", b'{"text": "fine"}\n{"text": '),
        ("bad.jsonl", b'{"title": "no text"}'),
    ],
    ids=["encoding", "late fault", "cut short", "broken record", "no text"],
)
def test_an_unreadable_file_is_named(tmp_path, caplog, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "good.txt").write_text(YAWL)
    with pytest.raises(InputError, match=name):
        mine_paths(tmp_path)
    assert pairs_of(mine_paths(tmp_path, skip_unreadable=True)) == {("yawl", "boat")}
    assert name in caplog.text


@pytest.mark.slow
def test_a_large_corpus_goes_to_ray_with_the_same_result(tmp_path, monkeypatch):
    from raytaxo.mining import parallel

    lines = [f"Wug{n % 7}x is a tool of type {n}. {OWL}" for n in range(40)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    monkeypatch.setattr(running, "_BATCH_CHARACTERS", 400)
    alone = mine_paths(tmp_path)
    monkeypatch.setattr(running, "RAY_THRESHOLD", 1000)
    monkeypatch.setattr(parallel, "_BATCHES_PER_CPU", 3)
    monkeypatch.delattr("raytaxo.mining.extraction.Miner.mine")  # only workers can still mine
    with ray_cluster(cpus=1, dashboard=False) as cluster, cluster.connected():
        assert mine_paths(tmp_path) == alone
    assert len(alone) == 8


def test_the_command_prints_saves_and_queries(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{YAWL} {OWL} {OWL}".encode())))
    saved = str(tmp_path / "e.json")
    main(["mine", "-", "-o", saved])
    assert pairs_of(Evidence.load(saved)) == BOTH
    main(["mine", saved])
    assert capsys.readouterr().out == "hyponym\thypernym\tcount\nowl\tbird\t2\nyawl\tboat\t1\n"
    main(["mine", saved, "--hyponyms", "boat", "--score", "ppmi"])
    assert capsys.readouterr().out.splitlines()[1:] == ["yawl\tboat\t1.099"]
    main(["mine", saved, "--threshold", "1"])
    assert capsys.readouterr().out.splitlines()[1:] == ["owl\tbird\t2"]


def test_the_command_will_not_write_over_its_corpus(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(FILES["a.csv"])
    with pytest.raises(SystemExit, match="part of the corpus"):
        main(["mine", str(tmp_path), "-o", str(path)])
    with pytest.raises(SystemExit, match=r"use \.json"):
        main(["mine", str(path), "-o", str(tmp_path / "e.xlsx")])
    assert path.read_text() == FILES["a.csv"]
