"""Mining speed on one core beside PyPI's hearstPatterns, and how time and memory grow.

pip install --no-deps hearstPatterns==0.1.3
python benchmarks/mining_speed.py DATA/corpora/biology.txt [--workers 2]
"""

import argparse
import contextlib
import io
import multiprocessing
import os
import resource
import signal
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from raytaxo.mining import mine, mine_paths
from raytaxo.mining.pipelines import pipeline_source

# The peer's regular expressions hang on some paragraphs. Those count neither time nor text.
PATIENCE = 1.0


def peer_speed(paragraphs: list[str]) -> tuple[float, int]:
    """Kilobytes for each second of CPU, and the number of paragraphs given up on."""
    import spacy
    from hearstPatterns.hearstPatterns import HearstPatterns

    nlp = spacy.load(pipeline_source("en_core_web_sm"))
    with patch("spacy.load", return_value=nlp):  # it asks for "en", which spaCy no longer knows
        peer = HearstPatterns()

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    size = seconds = hung = 0
    for paragraph in paragraphs:
        start = time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                peer.find_hyponyms(paragraph)
        except TimeoutError:
            hung += 1
            continue
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        size += len(paragraph.encode())
        seconds += time.process_time() - start
    return size / 1000 / seconds, hung


def own_speed(paragraphs: list[str]) -> float:
    mine("Cats are animals.")  # neither side is charged for loading its pipeline
    start = time.process_time()
    mine(paragraphs)
    return len("".join(paragraphs).encode()) / 1000 / (time.process_time() - start)


def cost(path: Path) -> tuple[float, float, int]:
    """Seconds of CPU, peak megabytes, and pairs."""
    mine("Cats are animals.")
    start = time.process_time()
    pairs = len(mine_paths(path, workers=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - start, peak, pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--paragraphs", type=int, default=1000, help="given to both programs")
    parser.add_argument("--workers", type=int, help="also mine the tenfold corpus on Ray")
    args = parser.parse_args()
    text = args.corpus.read_text(encoding="utf-8")
    paragraphs = text.splitlines()[: args.paragraphs]
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # A fresh process for each measurement, so that none inherits caches or a memory peak.
    pool = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        peer, hung = pool.apply(peer_speed, [paragraphs])
        own = pool.apply(own_speed, [paragraphs])
        print(f"hearstPatterns  {peer:6.1f} kB/s, not counting {hung} paragraphs on which it hung")
        print(f"raytaxo         {own:6.1f} kB/s, {own / peer:.1f} times as fast")
        tenfold = Path(folder) / "tenfold.txt"
        tenfold.write_text(text * 10, encoding="utf-8")
        costs = [pool.apply(cost, [path]) for path in (args.corpus, tenfold)]
        for name, (seconds, peak, pairs) in zip(("once", "ten times"), costs, strict=True):
            print(f"{name:16}{seconds:6.1f} s of CPU, {peak:.0f} MB at peak, {pairs:,} pairs")
        print(f"ten times the text takes {costs[1][0] / costs[0][0]:.1f} times as long")
        if args.workers:
            start = time.perf_counter()
            pairs = len(mine_paths(tenfold, workers=args.workers))
            seconds = time.perf_counter() - start
            print(f"{args.workers} Ray workers   {seconds:6.1f} s with start-up, {pairs:,} pairs")


if __name__ == "__main__":
    main()
