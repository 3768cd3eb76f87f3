"""How often the hypernym's head word is found in Navigli and Velardi's (2010) definitions.

python benchmarks/mining_definitions.py DATA/wcl/definitions.jsonl
"""

import argparse
import json
from pathlib import Path

from raytaxo.mining import mine
from raytaxo.text.terms import term_key


def head(term: str) -> str:
    return term_key(term).partition(" of ")[0].rpartition(" ")[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("definitions", type=Path)
    records = [json.loads(line) for line in parser.parse_args().definitions.open(encoding="utf-8")]
    found = with_term = 0
    for record in records:
        heads = {head(hypernym) for hypernym in record["hypernyms"]}
        right = [pair for pair in mine(record["sentence"]).pairs if head(pair.hypernym) in heads]
        found += bool(right)
        with_term += any(head(pair.hyponym) == head(record["term"]) for pair in right)
    print(f"definitions                    {len(records)}")
    print(f"hypernym's head found          {found / len(records):.1%}")
    print(f"and paired with the term's     {with_term / len(records):.1%}")


if __name__ == "__main__":
    main()
