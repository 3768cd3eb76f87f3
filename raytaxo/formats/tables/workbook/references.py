"""Where a sheet's rows go, and how references such as A2:H60 follow them."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import chain, count, pairwise

from raytaxo.formats.tables.grid import Edits, Grid

_REFERENCE = re.compile(
    r"""
    "(?:[^"]|"")*" | \[[^\]]*\] |  # text, and the name of a table's column
    (?<![\w.]) (?P<sheet> '(?:[^']|'')+'! | [\w.]+! )?
    (?P<left>\$?[A-Z]{1,3}\$?) (?P<top>[0-9]{1,7})
    (?: : (?P<right>\$?[A-Z]{1,3}\$?) (?P<bottom>[0-9]{1,7}) )? (?![\w(!])
    """,
    re.VERBOSE,
)


class Moves:
    """Rows stay where they are if they can, and a deleted one is left empty."""

    def __init__(self, grid: Grid, edits: Edits) -> None:
        self.sheet, self.span = grid.sheet, edits.span
        sources = [line.source for line in edits.lines]
        fresh = count(self.span.stop)
        if all(not below or 0 < above < below for above, below in pairwise(sources)):
            self.places = [source or next(fresh) for source in sources]
        else:
            slots = chain((number for number in grid.rows if number in self.span), fresh)
            self.places = [slot for _, slot in zip(sources, slots, strict=False)]
        self.moved = {a: b for a, b in zip(sources, self.places, strict=True) if a not in (0, b)}
        self.deleted = {number for number in grid.rows if number in self.span} - {*sources}
        self.growth = max(0, self.places[-1] - self.span[-1])
        self.push = self.growth * (max(grid.rows) >= self.span.stop)  # for totals and notes below
        self._header_added = not sources[0]

    def row(self, number: int) -> int:
        return self.moved.get(number, number + self.push * (number >= self.span.stop))

    def area(self, top: int, bottom: int, growing: bool) -> tuple[int, int]:
        """If `growing`, an area that covers the table's rows takes in the new ones."""
        last = self.span[-1]
        covers = growing and top <= self.span.start + 1 and bottom >= last
        if top > last or (top == bottom and not covers):
            return self.row(top), min(self.row(bottom), 1 << 20)
        if covers or bottom > last:
            bottom = min(max(bottom + self.push, (last + self.growth) * covers), 1 << 20)
        elif self._header_added:
            bottom = self.row(bottom)
        return self.row(top) if self._header_added else top, bottom

    def formula(self, xml: str, *, here: bool = True, growing: bool = True) -> str:
        """Unless `growing`, only areas with a fixed end grow: not a running total's A$2:A9."""

        def follow(match: re.Match[str]) -> str:
            if not self._is_ours(match, here):
                return match[0]
            start = f"{match['sheet'] or ''}{match['left']}"
            if not match["right"]:
                return f"{start}{self.row(int(match['top']))}"
            grows = here and (growing or match["right"].endswith("$"))
            top, bottom = self.area(int(match["top"]), int(match["bottom"]), grows)
            return f"{start}{top}:{match['right']}{bottom}"

        text = unescape(xml)
        followed = _REFERENCE.sub(follow, text)
        return xml if followed == text else escape(followed, quote=False)

    def rows_used(self, xml: str) -> Iterator[int]:
        """The rows of this sheet from which a formula takes single cells."""
        for match in _REFERENCE.finditer(unescape(xml)):
            if self._is_ours(match, here=True) and match["bottom"] in (None, match["top"]):
                yield int(match["top"])

    def _is_ours(self, match: re.Match[str], here: bool) -> bool:
        if not match["sheet"]:
            return here and bool(match["top"])
        return match["sheet"][:-1].strip("'").replace("''", "'") == self.sheet
