"""Writes files/ with the first release, commit 4d4f525, and records what that release answered.

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/released/make_files.py

Users hold files like these, so never write them again with later code.
"""

import json
import lzma
import os
import string
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hub import ENCODER, FILES, fill_cache

KINDS = {
    "science": ["physics"],
    "information": ["news"],
    "age": ["new"],
    "rodent": ["mouse"],
    "cake": ["cookie", "brownie"],
    "fruit": ["berry"],
    "vehicle": ["bus", "sports car"],
    "animal": ["rodent", "goose"],
}
TREES = [
    {"terms": ["animal", "rodent", "mouse", "field mouse", "goose"]},
    {"terms": ["cake", "cookie", "food", "fruit", "berry"], "root": "food"},
    {"terms": ["tool", "drill", "hand drill"], "definitions": {"drill": "a tool with a bit"}},
]
PAIRS = [["poodle", "dog"], ["dog", "poodle"], ["green tea", "tea"], ["aspirin", "disease"]]
TEXT = {
    "pets.txt": "Rodents such as mice and rats gnaw. A cookie is a small sweet cake.",
    "school.txt": "She reads physics and other sciences. Rodents such as mice hide.",
}


def make_encoder():
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *",:;-"]
    pieces += [f"##{letter}" for letter in letters]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained("encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=2, **sizes))
    model.half().save_pretrained("encoder")


def make_checkpoint(scratch):
    """Stops a run two updates before its end. Returns the policy that resuming it then makes."""
    import torch

    from raytaxo.cluster import connect
    from raytaxo.policy.policy import Policy
    from raytaxo.training import options
    from raytaxo.training.checkpoints import Checkpoints
    from raytaxo.training.loop import train

    def stop(step, scores):
        if step == 9:
            raise InterruptedError

    storage = scratch / "checkpoints"
    words = [f"checkpoints.storage={storage}", "checkpoints.every=0", f"output={scratch}/trained"]
    config = options.configure(options.parse(["run.yaml", *words]))
    with connect():
        with suppress(InterruptedError):
            train(config, on_dev_score=stop)
        (folder,) = storage.iterdir()
        store = Checkpoints(str(storage), folder.name)
        saved = store.latest()
        # With one bit of mantissa, the file compresses to a seventh.
        for tensor in (saved.weights, *saved.moments.values()):
            tensor.view(torch.int32).add_(1 << 21).bitwise_and_(-1 << 22)
        store.clear()
        store.save(saved)
        (file,) = folder.iterdir()
        kept = Path("checkpoints", folder.name, f"{file.name}.xz")
        kept.parent.mkdir(parents=True)
        kept.write_bytes(lzma.compress(file.read_bytes()))
        train(config)
    return Policy.open(scratch / "trained")


def make_model(policy, scratch):
    from raytaxo.policy.lexicon import Lexicon

    import raytaxo
    from raytaxo.training.pyfunc import save_model

    names = sorted({*KINDS, *(kind for kinds in KINDS.values() for kind in kinds)})
    parents = [[names.index(p) for p, kinds in KINDS.items() if name in kinds] for name in names]
    policy.network.lexicon = Lexicon.of([{name: 1} for name in names], parents)
    policy.save(scratch / "policy")
    save_model(scratch / "policy", Path("model"))
    policy = raytaxo.load("model/data/policy")
    recalled = policy.network.lexicon.recall(names)
    return {
        "trees": [{"request": r, "edges": policy.build(**r).to_dict()["edges"]} for r in TREES],
        "lexicon": {
            name: [names[link.parent] for link in recalled.get(at, [])]
            for at, name in enumerate(names)
        },
    }


def make_classifier():
    import torch
    from raytaxo.entities.settings import ClassifierSettings

    from raytaxo.entities.classifier import Classifier

    settings = {"lora_rank": 1, "joint_layers": 1, "precision": "float32", "threshold": 0.4}
    classifier = Classifier(ClassifierSettings(encoder=ENCODER, **settings))
    # Noise stands in for training: no weight is left at the value that a new model has.
    torch.manual_seed(0)
    classifier.load_weights(
        {name: w + 0.1 * torch.randn_like(w) for name, w in classifier.weights().items()}
    )
    classifier.save(Path("classifier"))
    chances = Classifier.open(Path("classifier")).probabilities(PAIRS).tolist()
    return {"classifier": [[*pair, chance] for pair, chance in zip(PAIRS, chances, strict=True)]}


def make_evidence_and_taxonomy():
    import raytaxo
    from raytaxo.taxonomy import Wording

    evidence = raytaxo.mine(TEXT)
    evidence.save("evidence.json")
    terms = ["animal", "rodent", "mouse", "rat"]
    tree = raytaxo.load("model/data/policy").build(terms, "rodent", {"rat": "a pest"}, evidence)
    tree.concepts["mouse"].synonyms.append("house mouse")
    tree.concepts["mouse"].translations["zh"] = Wording("老鼠")
    tree.write("taxonomy.json")
    return {"evidence": [pair.to_dict() for pair in evidence.pairs]}


if __name__ == "__main__":
    os.chdir(FILES)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ |= {"HF_HUB_CACHE": f"{name}/hub", "HF_HUB_OFFLINE": "1", "RAYTAXO_HOME": name}
        make_encoder()
        fill_cache(scratch / "hub")
        answers = make_model(make_checkpoint(scratch), scratch)
        answers |= make_classifier() | make_evidence_and_taxonomy()
    Path("answers.json").write_text(json.dumps(answers, indent=1) + "\n")
