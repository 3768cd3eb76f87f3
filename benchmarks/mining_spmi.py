"""SPMI on the hypernymy sets and Hearst counts of Roller, Kiela and Nickel (2018).

python benchmarks/mining_spmi.py DATA/hypernymy
"""

import argparse
import time
from pathlib import Path

from raytaxo.mining import Evidence
from raytaxo.mining.evaluation import evaluate_hypernymy

# Their own code, hypernymysuite, at rank 50 on the test folds, without lemmatising.
REFERENCE = {"bless": 0.764, "eval": 0.465, "leds": 0.829, "shwartz": 0.396, "wbless": 0.959}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    start = time.process_time()
    evidence = Evidence.load(folder / "hearst_counts.txt.gz")
    loaded = time.process_time()
    evidence.score("cat", "animal")
    print(f"{len(evidence):,} pairs: read in {loaded - start:.1f} s of CPU", end=", ")
    print(f"fitted in {time.process_time() - loaded:.1f} s")
    for name, figures in evaluate_hypernymy(evidence, folder).items():
        shown = "  ".join(f"{figure} {value:.3f}" for figure, value in figures.items())
        reference = f"(reference AP {REFERENCE[name]})" if name in REFERENCE else ""
        print(f"{name:13}{shown}  {reference}")


if __name__ == "__main__":
    main()
