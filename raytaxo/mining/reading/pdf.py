"""The text of a PDF's pages, as sentences: without running heads, and with its lines joined."""

import re
import threading
from collections import Counter
from statistics import median_high
from unicodedata import normalize

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_PAGEOBJ_IMAGE

from raytaxo.errors import InputError
from raytaxo.text.chinese import HAN

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads
_STAMP = 60  # characters that a scanner may add to a picture of a page
_MARGIN = 2  # lines at each end of a page that may be a running head or a page number
_SOFT_HYPHEN = re.compile(r"[\x02\xad\ufffe](?:\r?\n)?")
_CHINESE_BREAK = re.compile(rf"(?<=[{HAN}，、]) (?=[{HAN}])")


def read_pages(data: bytes) -> list[str | None]:
    """Each page's text, or None for a page that is only a picture."""
    with _ONE_AT_A_TIME:
        try:
            with pypdfium2.PdfDocument(data) as document:
                pages = [_lines(page) for page in document]
        except pypdfium2.PdfiumError as error:
            locked = error.err_code == FPDF_ERR_PASSWORD
            cause = "it needs a password; save a copy without one" if locked else "it is damaged"
            raise InputError(cause if b"%PDF" in data[:1024] else "it is not a PDF") from None
    margins = Counter(gist for page in pages if page for gist in _margins(page).values())
    running = {gist for gist, count in margins.items() if count > 2 or gist == "0"}
    return [None if page is None else _paragraphs(page, running) for page in pages]


def _lines(page: pypdfium2.PdfPage) -> list[str] | None:
    text = page.get_textpage().get_text_range()
    pictured = len(text) < _STAMP and any(page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    page.close()
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: normalize("NFKC", ligature[0]), text)
    return None if pictured else [line.strip() for line in text.splitlines() if line.strip()]


def _margins(lines: list[str]) -> dict[int, str]:
    """The lines at the ends that are no sentences, without the numbers that change."""
    ends = {*range(len(lines))[:_MARGIN], *range(len(lines))[-_MARGIN:]}
    return {n: re.sub(r"\d+", "0", lines[n]) for n in ends if not lines[n].endswith((".", "。"))}


def _paragraphs(lines: list[str], running: set[str]) -> str:
    """A line that fills its column runs on into the next; a heading is shorter."""
    heads = {n for n, gist in _margins(lines).items() if gist in running}
    lines = [line for n, line in enumerate(lines) if n not in heads]
    full = 0.75 * median_high(map(len, lines)) if lines else 0
    ends = [
        " " if len(line) >= full and following[:1].isalnum() else "\n"
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    ]
    text = "".join(_SOFT_HYPHEN.sub("", line) + end for line, end in zip(lines, ends, strict=True))
    return _CHINESE_BREAK.sub("", text)
