"""Pattern files, and finding their cue words in a sentence.

A pattern stands for a finite set of word sequences, which are looked up in a trie. Nothing
backtracks, so no pattern or text can make matching hang.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from raytaxo.errors import InputError
from raytaxo.mining.reading.textfiles import open_text

FLAGS = frozenset({"subject", "defines", "plural", "qualified", "aside", "naming"})
MAX_WORDINGS = 10_000
# How many words (in Chinese, characters) may lie between the parts of one cue.
_REACH_BACK, _REACH_AHEAD = 6, 80

type Wording = tuple[str, ...]
type Splitter = Callable[[str], list[str]]

_PLACEHOLDER = re.compile(r"_*(HYPONYM|HYPERNYM)_*")
_BETWEEN_CHARACTERS = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_PIECE = re.compile(r"\(([^][()]*)\)|\[([^][()]*)\]|([^][()|]+)")


@dataclass(frozen=True)
class Pattern:
    """`before` SLOT `between` [... `resumed`] SLOT `after`, each part as its possible wordings."""

    hyponym_first: bool
    flags: frozenset[str]
    before: tuple[Wording, ...]
    between: tuple[Wording, ...]
    resumed: tuple[Wording, ...]
    after: tuple[Wording, ...]


class Match(NamedTuple):
    """A cue in a sentence: the words that are left for the slot on each side of it."""

    pattern: Pattern
    left: slice
    right: slice
    cue: slice
    wording: str  # the pattern as this sentence words it


def pattern_lines(language: str, files: Iterable[str | os.PathLike[str]] = ()) -> list[str]:
    """The patterns of the user's files, then the language's own."""
    lines = []
    for path in [*map(Path, files), Path(__file__).parent / "data" / f"{language}.patterns"]:
        with open_text(path) as file:
            text = file.read()
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if line and not line.startswith("#"):
                try:
                    parse_pattern(line, str.split)
                except InputError as error:
                    raise InputError(f"{path}, line {number}: {error}") from None
                lines.append(line)
    return lines


def parse_pattern(line: str, split: Splitter) -> Pattern:
    name, *flags = (part.strip() for part in re.split(r"\s@", line))
    if unknown := set(flags) - FLAGS:
        raise InputError(f"unknown flag @{min(unknown)}; choose from {', '.join(sorted(FLAGS))}")
    parts = _PLACEHOLDER.split(name)
    if sorted(parts[1::2]) != ["HYPERNYM", "HYPONYM"]:
        raise InputError("a pattern needs HYPONYM and HYPERNYM, once each")
    between, _, resumed = parts[2].replace("…", "...").partition("...")
    wordings = [_wordings(part, split) for part in (parts[0], between, resumed, parts[4])]
    if not wordings[1]:
        raise InputError("a pattern needs a word that is not optional after its first placeholder")
    return Pattern(parts[1] == "HYPONYM", frozenset(flags), *wordings)


def _wordings(text: str, split: Splitter) -> tuple[Wording, ...]:
    if _PIECE.sub("", text):
        raise InputError("brackets must be closed and not nested, and | belongs inside them")
    choices = [
        [plain] if plain else one.split("|") if one else [*optional.split("|"), ""]
        for one, optional, plain in _PIECE.findall(text.lower())
    ]
    if prod(map(len, choices)) > MAX_WORDINGS:
        raise InputError(f"a pattern may have at most {MAX_WORDINGS:,} wordings")
    found = {tuple(split("".join(choice))) for choice in product(*choices)}
    return () if () in found else tuple(sorted(found, key=lambda words: (-len(words), words)))


@dataclass
class _Node:
    next: dict[str, _Node] = field(default_factory=dict)
    patterns: list[Pattern] = field(default_factory=list)


class CueFinder:
    def __init__(self, lines: Iterable[str], split: Splitter) -> None:
        self._first: dict[str, _Node] = {}
        for line in lines:
            pattern = parse_pattern(line, split)
            for wording in pattern.between:
                node = _Node(self._first)
                for word in wording:
                    node = node.next.setdefault(word, _Node())
                node.patterns.append(pattern)

    def opens_cue(self, words: Sequence[str]) -> bool:
        return any(match.cue.start == 0 for match in self.find(words))

    def find(self, words: Sequence[str]) -> Iterator[Match]:
        """At each place, the match with the longest cue; of equals, the first that was listed."""
        covered = 0
        for start in [at for at, word in enumerate(words) if word in self._first]:
            if start < covered:
                continue
            best, following = None, self._first
            for stop in range(start + 1, len(words) + 1):
                if (node := following.get(words[stop - 1])) is None:
                    break
                following = node.next
                for pattern in node.patterns:
                    if match := _complete(pattern, words, start, stop):
                        best = match
                        break
            if best:
                covered = best.cue.stop
                yield best


def _complete(pattern: Pattern, words: Sequence[str], start: int, stop: int) -> Match | None:
    """Find the parts of the pattern that lie apart from its cue."""
    first, resume, last = 0, stop, len(words)
    slots = ("HYPONYM", "HYPERNYM") if pattern.hyponym_first else ("HYPERNYM", "HYPONYM")
    wording = [slots[0], *words[start:stop], slots[1]]
    if pattern.before:
        places = range(start - 2, max(start - _REACH_BACK, 0) - 1, -1)
        if not (found := _seek(pattern.before, words, places)):
            return None
        first = found.stop
        wording[:0] = words[found]
    if pattern.resumed:
        if not (found := _seek(pattern.resumed, words, range(stop, stop + _REACH_AHEAD))):
            return None
        resume = found.stop
        wording[-1:-1] = ["...", *words[found]]
        if not "".join(words[resume : resume + 1]).isalnum():
            return None
    if pattern.after:
        if not (found := _seek(pattern.after, words, range(resume + 1, resume + _REACH_AHEAD))):
            return None
        last = found.start
        wording += words[found]
    name = _BETWEEN_CHARACTERS.sub("", " ".join(wording))
    return Match(pattern, slice(first, start), slice(resume, last), slice(start, stop), name)


def _seek(wordings: Sequence[Wording], words: Sequence[str], places: range) -> slice | None:
    openers = {wording[0] for wording in wordings}
    for at in places:
        if at < len(words) and words[at] in openers:
            for wording in wordings:
                if tuple(words[at : at + len(wording)]) == wording:
                    return slice(at, at + len(wording))
    return None
