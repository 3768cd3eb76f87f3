"""The precision of 200 random mined pairs, by the labels in benchmarks/labels (model-labelled).

python benchmarks/mining_precision.py DATA/corpora/biology.txt
python benchmarks/mining_precision.py DATA/chinese/disease_descriptions.tsv --language zh

A pair is right when both terms are whole and "X is a kind or an instance of Y" is true as its
sentence means it. Pairs are drawn by a hash of their terms, so that a change to the extractor
leaves most of the sample as it was. Any pair with no label yet is printed, and counts as wrong.
"""

import argparse
import csv
import hashlib
from pathlib import Path

from raytaxo.mining import mine_paths

SAMPLE = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--language", default="en")
    args = parser.parse_args()
    pairs = mine_paths(args.corpus, args.language, workers=1).by_key
    sample = sorted(pairs, key=lambda key: hashlib.blake2b("\t".join(key).encode()).digest())[
        :SAMPLE
    ]
    path = Path(__file__).parent / "labels" / f"{args.corpus.stem}.tsv"
    lines = path.read_text(encoding="utf-8").splitlines()[1:] if path.exists() else []
    labels = {(x, y): label == "right" for x, y, label in csv.reader(lines, delimiter="\t")}
    for key in sample:
        if key not in labels:
            print(*key, " ".join(pairs[key].mentions[0].sentence.split()), sep="\t")
    right = sum(labels.get(key, False) for key in sample)
    print(f"{right} of {len(sample)} right ({right / len(sample):.1%}), from {len(pairs):,} pairs")


if __name__ == "__main__":
    main()
