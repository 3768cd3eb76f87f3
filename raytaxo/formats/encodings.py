"""A text file is saved in the encoding that it came in, with its byte order mark if it had one."""

import logging
import re
from codecs import BOM_UTF16_BE

from raytaxo.formats import original
from raytaxo.formats.text import split_lines
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.decoding import encoding_of

BOM = "\ufeff"
_DECLARED = re.compile(r"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf))""")

log = logging.getLogger(__name__)


def exact_encoding(data: bytes) -> tuple[str, bool]:
    """A codec that adds no mark of its own, and whether the file starts with one."""
    encoding = encoding_of(data)
    order = "be" if data.startswith(BOM_UTF16_BE) else "le"
    marked = {"utf-8-sig": "utf-8", "utf-16": f"utf-16-{order}"}
    return marked.get(encoding, encoding), encoding in marked


def encoded(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError, LookupError:
        log.warning("The file is now in UTF-8: %s cannot hold the new terms.", encoding)
        return (BOM + text.removeprefix(BOM)).encode()


def remember_file(tree: Taxonomy, format: str, data: bytes, text: str) -> Taxonomy:
    """`original.remember`, with the encoding of the `data` that `text` was decoded from."""
    original.remember(tree, format, text)
    if (found := exact_encoding(data)) != ("utf-8", False):
        tree.metadata[original.KEY] |= {"encoding": found[0], "marked": found[1]}
    return tree


def like_original(tree: Taxonomy, text: str) -> bytes:
    """The bytes of `text`, which is the taxonomy's original file with changes."""
    stored = tree.metadata[original.KEY]
    encoding = str(stored.get("encoding", "utf-8"))
    if split_lines(text) == split_lines(stored["content"]):  # its line ends may be mixed
        text = stored["content"]
    if _DECLARED.match(text) and not encoding.startswith("utf-16"):
        # XML must stay in the encoding that it declares, and can name any other character.
        known = set(stored["content"])
        text = "".join(c if c.isascii() or c in known else f"&#{ord(c)};" for c in text)
    return encoded(BOM * bool(stored.get("marked")) + text, encoding)
