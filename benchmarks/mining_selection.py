"""The share of the terms chosen from a corpus that are among its authors' key terms.

python benchmarks/mining_selection.py DATA/corpora/biology.txt DATA/corpora/biology_terms.txt

Case and number do not count.
"""

import argparse
from pathlib import Path

from raytaxo.mining import mine_paths, select_terms
from raytaxo.text.terms import term_key


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("key_terms", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 80, 300])
    args = parser.parse_args()
    evidence = mine_paths(args.corpus, workers=1)
    keys = set(map(term_key, args.key_terms.read_text(encoding="utf-8").splitlines()))
    for size in args.sizes:
        terms, _ = select_terms(evidence, size)
        found = sum(term_key(term) in keys for term in terms)
        print(f"size {size}: {found} of {len(terms)} ({found / len(terms):.0%})")


if __name__ == "__main__":
    main()
