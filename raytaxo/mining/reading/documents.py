"""PDF, Word, HTML and Markdown files as plain text."""

import io
import logging
import re
import zipfile
from collections.abc import Callable

from raytaxo.errors import InputError, LimitError
from raytaxo.mining.reading.textfiles import Source, open_bytes, suffix_of
from raytaxo.mining.sentences import sentence_spans
from raytaxo.text.decoding import decode

MAX_BYTES = 256 << 20

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OLDER_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNREAD = ("head", "script", "style", "noscript", "template", "nav", "footer", "svg", "pre", "rt")
_BLOCKS = re.compile(r"p|div|h[1-6]|li|[oud]l|d[td]|t[rdh]|br|section|article|blockquote|.*caption")

log = logging.getLogger(__name__)


class ScanError(InputError):
    """A PDF holds pictures of its pages, and no text."""


def is_document(source: Source) -> bool:
    return suffix_of(source) in _READERS


def document_texts(source: Source) -> dict[str, str]:
    """The text by the name that evidence gives it: "a.pdf, page 3", or "a.html" with no pages."""
    with open_bytes(source) as file:
        data = file.read(MAX_BYTES + 1)
    try:
        _check_size(len(data))
        pages = _READERS[suffix_of(source)](data)
    except InputError as error:
        raise type(error)(f"cannot read {source}: {error}") from None
    if isinstance(pages, str):
        return {str(source): pages}
    if scans := pages.count(None):
        advice = "run it through text recognition (OCR) first"
        if not any(page and page.strip() for page in pages):
            raise ScanError(f"{source} is a scan, with pictures of pages and no text; {advice}")
        log.warning("%s of the %s pages of %s are only pictures.", scans, len(pages), source)
    texts = _with_whole_sentences([page or "" for page in pages])
    return {f"{source}, page {n}": text for n, text in enumerate(texts, 1) if text.strip()}


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"it is larger than the limit of {MAX_BYTES >> 20} MB for a document")


def _with_whole_sentences(pages: list[str]) -> list[str]:
    """A sentence belongs to the page on which it starts."""
    for n in range(len(pages) - 1):
        text, following = pages[n].rstrip(), pages[n + 1].lstrip()
        runs_on = following[:1].islower() or len(text.rpartition("\n")[2]) > 30
        if runs_on and following and (text[-1:].isalnum() or text.endswith((",", "，", "、"))):
            _, end = next(sentence_spans(following))
            pages[n : n + 2] = f"{text}{' ' * text[-1].isascii()}{following[:end]}", following[end:]
    return pages


def _pdf(data: bytes) -> list[str | None]:
    from raytaxo.mining.reading.pdf import read_pages

    return read_pages(data)


def _docx(data: bytes) -> str | list[str | None]:
    """Word notes where its pages broke when the file was last saved. Other programs may not."""
    import docx

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        body = docx.Document(io.BytesIO(data)).element.body
    except LimitError:
        raise
    except Exception:  # from zipfile, lxml and docx, with no base in common
        raise InputError("it is not a Word document, or is damaged or has a password") from None
    for copy in list(body.iter(_OLDER_COPY, f"{_WORD}moveFrom")):
        copy.clear()
    signs = {"p": "\n\n", "tab": " ", "br": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": ""}
    pages: list[list[str]] = [[]]
    forced = False
    for element in body.iter(*(_WORD + name for name in ("t", *signs))):
        name = element.tag.removeprefix(_WORD)
        breaks = name == "br" and element.get(f"{_WORD}type") == "page"
        if breaks or (name == "lastRenderedPageBreak" and not forced):  # Word may note one twice
            pages.append([])
        forced = breaks or (forced and name in ("p", "tab"))
        pages[-1].append(signs.get(name, element.text) or "")
    return ["".join(page) for page in pages] if pages[1:] else "".join(pages[0])


def _html(data: bytes) -> str:
    from lxml import etree, html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    root = etree.fromstring(re.sub(r"\s+", " ", decode(data)).encode() + b"<p>", parser)
    etree.strip_elements(root, *_UNREAD, with_tail=False)
    pieces = []
    for event, element in etree.iterwalk(root, ("start", "end"), tag="*"):
        pieces.append("\n\n" if _BLOCKS.fullmatch(element.tag) else "")
        pieces.append((element.text if event == "start" else element.tail) or "")
    return re.sub(r"\s*\n\s*", "\n\n", "".join(pieces)).strip()


def _markdown(data: bytes) -> str:
    """Code, comments and front matter become spaces, so that offsets are still the file's own."""
    from markdown_it import MarkdownIt

    text = decode(data)
    lines = io.StringIO(text, newline="").readlines()
    front = re.match(r"---\r?\n\w+:(?:.*\n){1,100}?---", text)
    unread = [[0, front[0].count("\n") + 1]] if front else []
    for token in MarkdownIt().disable("inline").parse(text):
        if token.map and (token.type == "fence" or token.content.startswith("<!--")):
            unread.append(token.map)
    for first, last in unread:
        lines[first:last] = [re.sub(r"[^\r\n]", " ", line) for line in lines[first:last]]
    return "".join(lines)


_READERS: dict[str, Callable[[bytes], str | list[str | None]]] = {
    ".pdf": _pdf,
    ".docx": _docx,
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    **dict.fromkeys((".md", ".markdown"), _markdown),
}
