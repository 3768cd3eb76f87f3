"""Writes dev.ptb and test.ptb: whole subtrees of Chinese Open Wordnet to keep out of training.

    python scripts/split_chinese_wordnet.py open_wordnet.tab FOLDER

The packaged dev trees lose most of their terms, and their depth, in translation. These have 10 to
50 terms and four levels, as Bansal's English trees do, and no two share a term.
"""

import sys
from pathlib import Path
from random import Random

from raytaxo.formats import dump_taxonomy
from raytaxo.training.data.wordnet import packaged_wordnet

TREES_IN_EACH = 50


def main(lemmas: Path, folder: Path) -> None:
    kinds = packaged_wordnet().translated(lemmas).kinds
    trees = [kinds.whole(root) for root, size in enumerate(kinds.sizes) if 9 <= size < 50]
    Random(0).shuffle(trees)
    chosen, used = [], set()
    for tree in trees:
        height = max(len(tree.ancestors(term)) for term in range(len(tree.terms)))
        if height == 3 and len(tree.terms) >= 10 and used.isdisjoint(tree.terms):
            chosen.append(tree)
            used.update(tree.terms)
    folder.mkdir(parents=True, exist_ok=True)
    for first, name in enumerate(("dev.ptb", "test.ptb")):
        lines = [dump_taxonomy(t.gold(), "ptb") for t in chosen[first : 2 * TREES_IN_EACH : 2]]
        (folder / name).write_bytes(b"".join(lines))
        print(f"{folder / name}: {len(lines)} trees")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
