"""Sentence boundaries and markup, by rule: most sentences hold no cue and never reach spaCy."""

import re
import unicodedata
from collections.abc import Callable, Iterator

# Longer runs of text are cut, which bounds the work that one sentence can cause.
MAX_SENTENCE = 2_000

_BOUNDARY = re.compile(
    r"[。！？][”’」』]?"
    r"|[.!?][\"'”’)]{0,2}(?:\[[^][\n]{1,20}\]){0,5}(?=\s)(?!\s{1,3}[a-z])"
    r"|\n"
)
_ABBREVIATION = re.compile(
    r"(?<![\w-])(?:e\.g|i\.e|U\.S|U\.K|Mrs?|Ms|Dr|Prof|St|Mt|Jr|vs|cf|ca?|Fig|No|approx)\.\Z"
    r"|(?:\A|[a-z,] |[A-Z]\. ?)(?<![Vv]itamin )(?<!atitis )[A-Z]\.\Z"
)
_NEW_BLOCK = re.compile(r"[ \t\r]{0,20}(?:\n|\Z|[-*+•>|#]{1,6}\s|\d{1,3}[.)]\s)")
_UNFINISHED = re.compile(r"(?:[,，、]|\b(?:and|or|as|of|the|an?|is|are|other|including))\s{0,3}\Z")
_WRAPPED_WIDTHS = range(50, 121)

_MARKUP = re.compile(
    r"(?=[][(<*`\"“”「」『』《》_\u00ad\u200b\ufeff])(?:"  # lets the scan skip plain text
    r"\[(?:[\d\s,–-]{1,12}|[a-z]|(?:note|citation) [\w ]{1,12}|\^\w{1,20})\]"  # citation marks
    r"|(?<=\])\([^()\s]{0,300}\)|</?[a-z][^<>]{0,100}>"  # link targets and HTML tags
    r"|[][*`\"“”「」『』《》\u00ad\u200b\ufeff]|(?<!\w)_{1,3}|_{1,3}(?!\w))"
)
_BRACKETED = re.compile(r"[(（]([^()（）]{0,400})[)）]")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the white space around it."""
    start = line_start = 0
    for boundary in _BOUNDARY.finditer(text):
        at, end = boundary.span()
        if text[at] == "\n":
            wrapped, line_start = _is_wrapped(text, line_start, at), end
            if wrapped:
                continue
        elif text[at] == "." and _ABBREVIATION.search(text[max(start, at - 12) : at + 1]):
            continue
        yield from _trimmed(text, start, end)
        start = end
    yield from _trimmed(text, start, len(text))


def _is_wrapped(text: str, line_start: int, line_end: int) -> bool:
    """Whether a sentence runs on over this line break, as it does not after a heading."""
    if _NEW_BLOCK.match(text, line_end + 1) or text.startswith("#", line_start):
        return False
    return (
        text[line_end + 1 : line_end + 20].lstrip()[:1].islower()
        or line_end - line_start in _WRAPPED_WIDTHS
        or _UNFINISHED.search(text, max(line_start, line_end - 14), line_end) is not None
    )


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for at in range(start, end, MAX_SENTENCE):
        piece = text[at : min(end, at + MAX_SENTENCE)]
        if kept := len(piece.strip()):
            first = at + len(piece) - len(piece.lstrip())
            yield first, first + kept


def plain_clauses(sentence: str, opens_cue: Callable[[str], bool]) -> list[str]:
    """The sentence without markup and bracketed remarks, then each remark on its own.

    A remark that opens with a cue, as in "metals (such as tin)", stays, behind a comma.
    """
    remarks = []

    def lift(found: re.Match[str]) -> str:
        if opens_cue(found[1]):
            return f" , {found[1]} ) "
        remarks.append(found[1])
        return ""

    text = _MARKUP.sub("", unicodedata.normalize("NFC", sentence.lstrip("-+•>#| ")))
    for _ in range(2):  # once more for brackets within brackets
        if "(" in text or "（" in text:
            text = _BRACKETED.sub(lift, text)
    return [text, *remarks]
