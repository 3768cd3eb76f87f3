"""Scores on the hypernymy sets of Roller, Kiela and Nickel (2018), by their protocol.

A set is a table with `word1`, `word2` and a `label` or `score`; its columns say what it measures.
"""

import os
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from raytaxo.errors import InputError
from raytaxo.mining.evidence import DEFAULT_RANK, Evidence
from raytaxo.mining.reading.textfiles import suffix_of, table_rows
from raytaxo.text.terms import term_key

# Thresholds are fitted on this share of the pairs and scored on the rest, this many times over.
_TUNING_SHARE, _TRIALS = 0.02, 1000
_TRUTH = {"true": 1, "false": 0, "1": 1, "0": 0, "-1": -1}


def is_hypernymy_set(path: str | os.PathLike[str]) -> bool:
    """Whether a file, or any file in a folder, is a hypernymy set."""
    return bool(_sets(Path(path)))


def evaluate_hypernymy(
    evidence: Evidence,
    path: str | os.PathLike[str],
    method: str = "spmi",
    *,
    rank: int = DEFAULT_RANK,
) -> dict[str, dict[str, float]]:
    """For each set in a file or folder, its figures by name, on the test fold if it has one."""
    if not (files := _sets(Path(path))):
        raise InputError(f"{path} holds no table with the columns word1, word2 and label or score")
    return {file.name.split(".")[0]: _evaluate(evidence, file, method, rank) for file in files}


def _sets(path: Path) -> list[Path]:
    found = []
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if suffix_of(file) in (".tsv", ".csv"):
            with closing(table_rows(file)) as rows:
                names = {name.lower() for name in next(rows, (0, []))[1]}
            if {"word1", "word2"} <= names and names & {"label", "score"}:
                found.append(file)
    return found


def _evaluate(evidence: Evidence, path: Path, method: str, rank: int) -> dict[str, float]:
    (_, header), *body = table_rows(path)
    rows = [dict(zip(map(str.lower, header), row, strict=False)) for _, row in body]
    try:
        pairs = [(row["word1"], row["word2"]) for row in rows]
        graded = "score" in map(str.lower, header)
        gold = np.array([float(r["score"]) if graded else _TRUTH[r["label"].lower()] for r in rows])
    except (KeyError, ValueError) as error:
        raise InputError(f"{path}: a row lacks a value or has an unusable one: {error}") from error
    if not len(gold) or gold.min() == gold.max():
        raise InputError(f"{path}: the labels are all the same, so there is nothing to rank")
    forward = np.array(evidence.score_many(pairs, method, rank=rank))
    backward = np.array(evidence.score_many([(y, x) for x, y in pairs], method, rank=rank))
    vocabulary = {key for keys in evidence.by_key for key in keys}
    known = np.array([term_key(x) in vocabulary and term_key(y) in vocabulary for x, y in pairs])
    test = np.array([row.get("fold", "").lower() == "test" for row in rows])
    test |= not test.any()
    figures: dict[str, float] = {"coverage": known.mean()}
    if graded:
        # Unknown pairs sit in the middle, since nothing says that they are high or low.
        forward[~known] = np.median(forward[known]) if known.any() else 0
        figures["spearman"] = spearmanr(gold, forward).statistic if np.ptp(forward) else 0
    elif gold.min() < 0:
        stronger = np.maximum(forward, backward)
        direction = np.where(forward >= backward, 1, -1)
        figures["accuracy"] = _threshold_accuracy(stronger, direction, gold, known)
    else:
        ranked = np.where(known, forward, forward.min() - 1)
        figures["average_precision"] = _average_precision(gold[test], ranked[test])
        figures["accuracy"] = _threshold_accuracy(forward, np.ones_like(gold), gold, known)
        if (positive := test & (gold == 1)).any():
            figures["direction_accuracy"] = (forward > backward)[positive].mean()
    return {name: float(value) for name, value in figures.items()}


def _average_precision(gold: np.ndarray, scores: np.ndarray) -> float:
    """Tied scores share one precision, so the order of the file cannot help."""
    _, level = np.unique(-scores, return_inverse=True)
    hits = np.bincount(level, gold)
    return float(hits @ (hits.cumsum() / np.bincount(level).cumsum()) / max(hits.sum(), 1))


def _threshold_accuracy(
    scores: np.ndarray, answers: np.ndarray, gold: np.ndarray, known: np.ndarray
) -> float:
    """The accuracy of giving `answers` above a threshold and 0 below it."""
    scores = np.where(known, scores, -np.inf)
    right_above, right_below = answers == gold, gold == 0
    random = np.random.default_rng(0)
    accuracies = []
    for _ in range(_TRIALS):
        tuning = random.choice(len(gold), max(int(len(gold) * _TUNING_SHARE), 1), replace=False)
        tuning = tuning[np.argsort(scores[tuning], kind="stable")]
        levels, first = np.unique(scores[tuning], return_index=True)
        gain = right_below[tuning].astype(int) - right_above[tuning]
        threshold = levels[np.concatenate([[0], gain.cumsum()])[first].argmax()]
        right = np.where(known & (scores >= threshold), right_above, right_below)
        accuracies.append((right.sum() - right[tuning].sum()) / max(len(gold) - len(tuning), 1))
    return float(np.mean(accuracies))
