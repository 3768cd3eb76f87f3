"""Milliseconds for the page to open, search, scroll and edit a large taxonomy, in Chromium.

    python benchmarks/page.py TAXONOMY [--concepts 50000] [--runs 5]

The concepts are named with pairs of words from TAXONOMY, and every link waits for review. A time
runs from the event until the next frame is painted, with all branches open. "CPU" is the time
that the page's thread was running, which a busy machine changes little.
"""

import argparse
import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from browsers import Browser, chromium

from raytaxo import read_taxonomy
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy

HELPERS = """
const $ = (id) => document.getElementById(id);
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const press = (key) => document.activeElement.dispatchEvent(
  new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
const type = (id, text) => { $(id).value = text; $(id).dispatchEvent(new Event("input")); };
"""
OPENED = "while (!document.querySelector('.row')) await painted(); await painted();"


def synthetic(words: list[str], size: int) -> Taxonomy:
    draw = random.Random(0)
    concepts = [Concept(str(n), " ".join(draw.sample(words, 2))) for n in range(size)]
    edges = [
        Edge(str(n), str((n - 1) // 8), draw.random(), [], [Alternative(str(n // 9), 0.1)])
        for n in range(1, size)
    ]
    return Taxonomy(concepts, edges)


def actions(label: str, run: int) -> list[tuple[str | None, str]]:
    """Scripts to run in turn. One with no name only prepares for the next."""
    slip = label[0] + label[2] + label[1] + label[3:]
    return [
        ("Expand all", "press('*')"),
        ("Search for one letter", "type('search', 's')"),
        ("Search for a name", f"type('search', {label!r})"),
        ("Search with a slip", f"type('search', {slip!r})"),
        ("Search for a path", f"type('search', {'top > ' + label!r})"),
        ("Search in vain", "type('search', 'qzxqzx > zqxzqx')"),
        ("Leave the search", "type('search', '')"),
        ("Scroll far", f"$('tree').scrollTop = $('tree').scrollHeight / {run + 2}"),
        (None, "press('n')"),
        ("Accept a link", "press('a')"),
        ("Open the move dialog", "press('m')"),
        ("Move", "press('Enter')"),
        (None, "press('r'); await painted(); type('name', 'renamed')"),
        ("Rename", "press('Enter')"),
        (None, "press('Enter'); await painted(); type('name', 'added')"),
        ("Add", "press('Enter')"),
        (None, "press('Escape')"),
        ("Remove", "press('Delete')"),
        ("Undo", "press('u')"),
    ]


def script(browser: Browser, code: str) -> float:
    return browser.run(f"{HELPERS} return (async () => {{ {code} }})()")


def cpu(browser: Browser) -> float:
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taxonomy", type=Path)
    parser.add_argument("--concepts", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    labels = (concept.label for concept in read_taxonomy(args.taxonomy).concepts.values())
    words = sorted({word for label in labels for word in label.split() if word.isalpha()})
    tree = synthetic(words, args.concepts)
    times = defaultdict(list)
    with TemporaryDirectory() as folder, chromium(Path(folder)) as browser:
        page = Path(folder) / "tree.html"
        tree.write(page)
        for run in range(args.runs):
            # The first run opens the file, and the others the work that the browser has kept.
            browser.driver.switch_to.new_window("tab")
            browser.emulate()
            browser.driver.execute_cdp_cmd("Performance.enable", {})
            browser.open(page.as_uri())
            opening = script(browser, f"{OPENED} return performance.now()")
            times["Open again" if run else "Open"].append((opening, cpu(browser)))
            for name, code in actions(tree.concepts[str(len(tree) - 1 - run)].label, run):
                script(browser, "await new Promise((done) => requestIdleCallback(done))")
                before = cpu(browser)
                timed = f"const t = performance.now(); {code}; await painted();"
                taken = script(browser, f"{timed} return performance.now() - t")
                if name:
                    times[name].append((taken, cpu(browser) - before))
            browser.wait_for("#storage", "Saved")
            browser.driver.close()
            browser.driver.switch_to.window(browser.driver.window_handles[0])
        if errors := browser.script_errors():
            sys.exit(str(errors))
    print("| Action | Median | Worst | Median CPU |")
    for name, pairs in times.items():
        walls, cpus = zip(*pairs, strict=True)
        print(f"| {name} | {median(walls):.0f} | {max(walls):.0f} | {median(cpus):.0f} |")


if __name__ == "__main__":
    main()
