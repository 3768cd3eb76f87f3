"""How many example sentences give every pair in `expect` and none in `forbid`.

python benchmarks/mining_cases.py tests/mining/*cases.jsonl
"""

import argparse
import json
from pathlib import Path

from raytaxo.mining import mine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for path in parser.parse_args().files:
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        passed = 0
        for case in cases:
            pairs = mine(case["text"], case["language"]).pairs
            found = [[pair.hyponym, pair.hypernym] for pair in pairs]
            missing = [pair for pair in case["expect"] if pair not in found]
            if missing or any(pair in found for pair in case.get("forbid", [])):
                print(f"failed: {case['text']!r} gave {found}")
            else:
                passed += 1
        print(f"{path.name}: {passed} of {len(cases)}")


if __name__ == "__main__":
    main()
