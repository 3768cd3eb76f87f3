"""Converts the taxonomies that the shipped policies learn from to JSON, sorted by their use.

    python scripts/prepare_training_data.py REAL WORK

REAL holds tables of `id, label, parents, definition, synonyms`, as the model card describes.
"""

import csv
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from raytaxo.taxonomy import Concept, Edge, Taxonomy

KNOWLEDGE = Path(__file__).parents[1] / "data" / "knowledge"
# The warm start sees neither: confidences are fitted on the first, and REINFORCE plays the second.
HELD_OUT = {"google_topics", "tate_art_subjects", "usgs_thesaurus", "fibo_finance"}
UNSEEN = {"iab_ad_products", "esco_skill_groups", "mesh_techniques"}


def read_table(path: Path) -> Taxonomy:
    with path.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))

    def several(cell: str) -> list[str]:
        return cell.split("|") if cell else []

    return Taxonomy(
        (
            Concept(r["id"], r["label"], r["definition"] or None, several(r["synonyms"]))
            for r in rows
        ),
        (Edge(row["id"], parent) for row in rows for parent in several(row["parents"])),
    )


def read_outline(path: Path) -> Taxonomy:
    """Lines of `label = synonym | synonym`, indented under their parents."""
    concepts, edges = [], []
    above: list[tuple[int, str]] = []
    for number, line in enumerate(filter(str.strip, path.read_text("utf-8").splitlines())):
        label, _, synonyms = line.strip().partition(" = ")
        indent = len(line) - len(line.lstrip())
        above = [each for each in above if each[0] < indent]
        concepts.append(
            Concept(str(number), label, None, synonyms.split(" | ") if synonyms else [])
        )
        edges += [Edge(str(number), parent) for _, parent in above[-1:]]
        above.append((indent, str(number)))
    return Taxonomy(concepts, edges)


def sources(real: Path) -> Iterator[tuple[str, str, str, Taxonomy]]:
    """Each one's use, name, language and content."""
    for path in sorted(real.glob("*.tsv")):
        name, _, language = path.stem.rpartition("_")
        if language not in ("zh", "de", "fr", "es"):
            name, language = path.stem, "en"
        use = "held_out" if name in HELD_OUT else "unseen" if name in UNSEEN else "train"
        yield use, name, language, read_table(path)
    for path in sorted(KNOWLEDGE.glob("*/*.txt")):
        name, language = f"{path.parent.name}_{path.stem}", path.parent.name
        is_unseen = (
            path.stem.startswith(("topics_", "things_")) or zlib.crc32(name.encode()) % 12 == 0
        )
        use = "unseen" if is_unseen else "knowledge"
        yield use, name, language, read_outline(path)


def main(real: str, work: str) -> None:
    for use, name, language, taxonomy in sources(Path(real)):
        folder = Path(work, use if language == "en" else f"{use}_other")
        folder.mkdir(parents=True, exist_ok=True)
        taxonomy.metadata["language"] = language
        taxonomy.write(folder / f"{name}.{language}.json")


if __name__ == "__main__":
    main(*sys.argv[1:])
