"""Derive the packaged noun hierarchy from WordNet 3.0, as Debian's wordnet-base installs it.

python scripts/derive_wordnet.py /usr/share/wordnet
"""

import argparse
import hashlib
import lzma
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from raytaxo.text.phrases import PhraseIndex
from raytaxo.text.terms import words
from raytaxo.training.data.hierarchy import Hierarchy
from raytaxo.training.data.wordnet import FOLDER, NOUNS, Synset

HELD_OUT_TREES = 120


def entries(path: Path) -> Iterator[str]:
    """The lines below the licence, which is indented."""
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def read_synsets(folder: Path) -> list[Synset]:
    synsets = []
    for line in entries(folder / "data.noun"):
        head, _, gloss = line.partition(" | ")
        fields = head.split()
        end = 4 + 2 * int(fields[3], 16)
        pointers = defaultdict(list)
        for at in range(end + 1, len(fields), 4):
            if fields[at + 2] == "n":
                pointers[fields[at]].append(int(fields[at + 1]))
        synsets.append(
            Synset(
                offset=int(fields[0]),
                lemmas=dict.fromkeys((w.replace("_", " ").lower() for w in fields[4:end:2]), 0),
                hypernyms=pointers["@"],
                classes=pointers["@i"],
                wholes=pointers["#p"] if pointers["@i"] else [],
                topics=pointers[";c"],
                definition=re.split(r'[;:,]? *"', gloss)[0].strip(" ;"),
                held_out=False,
            )
        )
    return synsets


def rate_familiarity(synsets: list[Synset], folder: Path) -> None:
    """Rate each sense from 0 to 9 by its count in tagged text and its share of gloss mentions."""
    tagged: Counter[tuple[str, int]] = Counter()
    for line in entries(folder / "cntlist.rev"):
        key, sense, count = line.split()
        if "%1:" in key:
            tagged[key.partition("%")[0].replace("_", " "), int(sense) - 1] = int(count)
    senses = {}
    for line in entries(folder / "index.noun"):
        fields = line.split()
        senses[fields[0].replace("_", " ")] = [int(f) for f in fields[-int(fields[2]) :]]
    index = PhraseIndex([words(lemma) for lemma in senses])
    mentions = Counter(i for s in synsets for i, _, _ in index.find(words(s.definition.lower())))
    by_offset = {synset.offset: synset for synset in synsets}
    for i, (lemma, offsets) in enumerate(senses.items()):
        shares = [tagged[lemma, rank] + 1 / (rank + 1) ** 2 for rank in range(len(offsets))]
        for rank, offset in enumerate(offsets):
            uses = 2 * tagged[lemma, rank] + mentions[i] * shares[rank] / sum(shares)
            plain = rank == 0 and " " not in lemma
            # "a", "in" and "as" are nouns too, but not where glosses use them.
            rating = math.log1p(uses) + plain if len(lemma) > 2 else 0
            by_offset[offset].lemmas[lemma] = min(9, round(rating))


def hold_out(synsets: list[Synset]) -> None:
    """Mark the roots of disjoint whole subtrees, taken in the order of their offsets' hashes."""
    position = {synset.offset: i for i, synset in enumerate(synsets)}
    kinds = Hierarchy(
        [s.lemmas for s in synsets], [[position[h] for h in s.hypernyms] for s in synsets]
    )
    taken: set[int] = set()
    trees = 0
    for offset in sorted(position, key=lambda offset: hashlib.sha256(b"%d" % offset).digest()):
        nodes, depths = kinds.below(position[offset])
        subtree = {position[offset], *nodes.tolist()}
        if 10 <= len(subtree) <= 50 and depths.max() >= 2 and taken.isdisjoint(subtree):
            synsets[position[offset]].held_out = True
            taken |= subtree
            if (trees := trees + 1) == HELD_OUT_TREES:
                return


def as_line(synset: Synset) -> str:
    pointers = (synset.hypernyms, synset.classes, synset.wholes, synset.topics)
    fields = [
        str(synset.offset),
        "|".join(f"{rating}{lemma}" for lemma, rating in synset.lemmas.items()),
        *(" ".join(map(str, offsets)) for offsets in pointers),
        synset.definition,
        "dev" if synset.held_out else "",
    ]
    return "\t".join(fields) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    folder = parser.parse_args().wordnet
    synsets = read_synsets(folder)
    rate_familiarity(synsets, folder)
    hold_out(synsets)
    NOUNS.write_bytes(lzma.compress("".join(map(as_line, synsets)).encode()))
    header = [line for line in (folder / "data.noun").read_text().splitlines() if line[0] == " "]
    (FOLDER / "LICENSE").write_text(
        "".join(line.strip().partition(" ")[2] + "\n" for line in header)
    )


if __name__ == "__main__":
    main()
