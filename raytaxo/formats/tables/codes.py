"""Codes that nest: 01.1 in 01, 7111 in 711, or 03110000 in 03100000."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, count
from string import ascii_uppercase

_JOINT = re.compile(r"[^\w]|_")
_PADDED = re.compile(r"([0-9]{3,})(-[0-9])?")  # perhaps with a check digit
_LONGEST = 200


def split_codes(cell: str) -> list[str]:
    return [code for part in re.split(r"[|;\n]|, ", cell) if (code := part.strip())]


class Codes:
    """A table's codes. A code's stem is the part that its children's stems start with."""

    def __init__(self, codes: Iterable[str]) -> None:
        codes = list(dict.fromkeys(codes))
        self.width = self._least = self._step = 0
        padded = [match for code in codes if (match := _PADDED.fullmatch(code))]
        width = min((len(match[1]) for match in padded), default=0)
        if len(padded) == len(codes) and any(match[1][width - 2 :] == "00" for match in padded):
            checked = any(match[2] for match in padded)
            self._step = 2 if width >= 6 and width % 2 == 0 and not checked else 1
            self._least = 2 if checked else self._step
            self.width = width * (2 * sum(len(m[1]) == width for m in padded) > len(codes))
        self._ranges = _ranges(codes)
        self._codes = {
            stem: code for code in codes for stem in self._ranges.get(code, [self._stem(code)])
        }
        # Signs inside a prefix that all codes share, as in "ex:711", part nothing.
        last_signs = {stem[: self._last_joint(stem) + 1] for stem in self._codes}
        self.jointed = len(last_signs) > 1
        self._by_digit = not self.jointed or self._goes_on_by_digits()
        self._parents = {code: self._above(stem) for stem, code in self._codes.items()}
        self._youngest = {parent: code for code, parent in self._parents.items()}

    def parent(self, code: str) -> str | None:
        return self._parents.get(code)

    def nest(self) -> bool:
        """Whether the codes say where each row belongs, unlike the numbers 1, 2, ... 10, 11."""
        stems = list(self._codes)
        numbers = [] if self.jointed else _serial_numbers(self._codes.values())
        if numbers and max(numbers) - min(numbers) < 2 * len(numbers):
            return False
        size = (lambda stem: len(_JOINT.findall(stem))) if self.jointed else len
        top = min(map(size, stems), default=0)
        lower = [self._codes[stem] for stem in stems if size(stem) > top]
        return bool(lower) and sum(map(bool, map(self.parent, lower))) >= 0.7 * len(lower)

    def mint(self, parent: str | None) -> str:
        """A new code under `parent`, counting on from its youngest child's."""
        for stem in self._candidates(parent):
            free = stem not in (self._starts if self._by_digit else self._codes)
            unpadded = self._stem(stem.ljust(self.width, "0")) == stem
            if free and unpadded and self._above(stem) == parent:
                break
        else:
            return ""
        code = stem.ljust(self.width, "0")
        self._codes[stem], self._parents[code], self._youngest[parent] = code, parent, code
        self._starts.add(stem)
        return code

    @cached_property
    def _starts(self) -> set[str]:
        return {stem[:n] for stem in self._codes for n in range(1, len(stem[:_LONGEST]) + 1)}

    @cached_property
    def _steps(self) -> dict[int, str]:
        """What a child adds to a stem of each length."""
        stems = ((self._stem(a), self._stem(b)) for a, b in self._youngest.items() if a)
        return {len(above): below[len(above) :] for above, below in stems}

    def _candidates(self, parent: str | None) -> Iterator[str]:
        start = self._stem(parent) if parent else ""
        if parent in self._youngest:
            step = self._stem(self._youngest[parent])[len(start) :]
        else:  # the step that a code as long as the parent takes, or else the last code
            step = self._steps.get(len(start)) or [".1", *self._steps.values()][-1]
            step = re.sub("[0-9]", "0", step)
        joint, digits = re.findall("(.*?)([0-9]*)$", step, re.S)[0]
        if not digits:
            joint = re.sub(r"[^\W_]+$", "", joint)
        size, first = max(len(digits), 1), int(digits[-18:] or 0) + 1
        numbers = (
            count(first) if not self._by_digit else chain(range(first, 10**size), range(first))
        )
        for number, _ in zip(numbers, range(1000), strict=False):
            yield f"{start}{joint}{number:0{size}}"
        for one in ascii_uppercase:
            yield from (f"{start}{joint}{one}{other}" for other in ("", *ascii_uppercase)[1:])

    def _stem(self, code: str) -> str:
        if code in self._ranges:
            return self._ranges[code][-1]
        if self.width and (match := _PADDED.fullmatch(code)):
            size = max(len(match[1].rstrip("0")), self._least)
            return match[1][: size + -size % self._step]
        return re.sub(r"(?<=.)(?:\.0|[./])$", "", code)

    def _above(self, stem: str) -> str | None:
        last = self._last_joint(stem)
        for end in range(min(len(stem) - 1, _LONGEST), 0, -1):
            in_digits = self._by_digit and (not self.jointed or 0 <= last < end - 1)
            if (in_digits or _JOINT.match(stem, end)) and stem[:end] in self._codes:
                return self._codes[stem[:end]]
        return None

    @staticmethod
    def _last_joint(stem: str) -> int:
        return max((match.start() for match in _JOINT.finditer(stem)), default=-1)

    def _goes_on_by_digits(self) -> bool:
        """Whether 01.11 is inside 01.1. It is not where a list has counted through 9 and 10."""
        stems = self._codes
        pairs = [s for s in stems if re.search(r"\.[1-9][0-9]$", s) and s[:-1] in stems]
        counted = [s for s in pairs if f"{s[:-2]}9" in stems and f"{s[:-2]}10" in stems]
        return 2 * len(counted) < len(pairs)


def _ranges(codes: list[str]) -> dict[str, list[str]]:
    """Among plain codes, "31-33" stands for 31, 32 and 33."""
    dashed = [match for code in codes if (match := re.fullmatch("([0-9]{2})-([0-9]{2})", code))]
    if 3 * len(dashed) > len(codes) or not {match[1] for match in dashed}.isdisjoint(codes):
        return {}
    spans = {match[0]: range(int(match[1]), int(match[2]) + 1) for match in dashed}
    return {code: [f"{n:02}" for n in span] for code, span in spans.items() if span}


def _serial_numbers(codes: Iterable[str]) -> list[int]:
    runs = (max(re.findall("[0-9]{1,18}", code), key=len, default="") for code in codes)
    return [int(digits) for digits in runs if digits]
