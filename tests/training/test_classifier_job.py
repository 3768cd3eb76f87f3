import pytest

import raytaxo
from raytaxo.errors import InputError
from raytaxo.tracking import store
from raytaxo.train_classifier import main
from raytaxo.training.classifier.data import read_labelled
from raytaxo.training.store import find_runs


def test_a_run_on_the_cluster_is_recorded_and_can_classify(cluster, tiny_encoder, tmp_path, capsys):
    kinds = {"xxx": "animal", "zzz": "mineral"}
    rows = [f"{start}{n},{concept}" for start, concept in kinds.items() for n in range(40)]
    (tmp_path / "seeds.csv").write_text("\n".join(["child,parent", *rows]))
    words = f"encoder={tiny_encoder} seeds={tmp_path / 'seeds.csv'} output={tmp_path / 'out'}"
    main([*words.split(), "steps=60", "batch_size=8", "learning_rate=0.01", "attention=false"])
    uri = capsys.readouterr().out.split()[-1]

    with store.session("read the run") as client:
        (run,) = find_runs(client, "raytaxo-classifier", "")
        assert len(client.get_metric_history(run.info.run_id, "loss")) == 60
    assert (run.info.status, run.data.params["attention"]) == ("FINISHED", "False")
    assert run.data.metrics["dev_f1"] > 90
    for model in (uri, tmp_path / "out"):
        found = raytaxo.classify(["xxx77", "zzz77"], kinds.values(), model=model)
        assert (found.parents()["xxx77"], found.parents()["zzz77"]) == (["animal"], ["mineral"])
        assert found.metadata["threshold"] == run.data.metrics["dev_threshold"]


def test_labelled_pairs_may_have_a_header_but_no_broken_row(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("\ufeffchild\tparent\tlabel\r\nOak\ttree\tTRUE\r\n\r\noak\tfish\t0\r\n")
    assert read_labelled(path) == [("oak", "tree", True), ("oak", "fish", False)]
    path.write_text('"oak";"tree";1.0\n"oak";"fish";0.0\n')
    assert read_labelled(path) == [("oak", "tree", True), ("oak", "fish", False)]
    path.write_text("oak\ttree\t1\noak\tfish\n")
    with pytest.raises(InputError, match="row 2"):
        read_labelled(path)
