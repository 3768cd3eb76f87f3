"""JSON, YAML and OPML as other programs write them: concepts inside each other, or records."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from raytaxo.errors import InputError, LimitError
from raytaxo.formats import original
from raytaxo.formats.encodings import like_original, remember_file
from raytaxo.formats.nested import keys
from raytaxo.formats.nested.branches import Branches
from raytaxo.formats.nested.flat import Rows, as_rows
from raytaxo.formats.nested.regrowing import Regrowth
from raytaxo.formats.nested.syntaxes import syntax_named
from raytaxo.formats.text import line_ending
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.decoding import decode


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    with _within_depth():
        tree = read_document(syntax_named(format).load(text), format)
    return [remember_file(tree, format, data, text)]


def read_document(document: Any, format: str) -> Taxonomy:
    holder, key, rows = _locate({"": document}, format)
    tree = rows.read() if rows else Branches(holder[key]).tree
    tree.metadata.pop(original.KEY, None)
    return tree


def write(tree: Taxonomy, format: str) -> bytes:
    syntax = syntax_named(format)
    _, text = original.recall(tree, [format]) or (format, "")
    with _within_depth():
        top = {"": syntax.load(text) if text else []}
        holder, key, rows = _locate(top, format)
        before = read_document(top[""], format)
        if text and (before.concepts, before.edges) == (tree.concepts, tree.edges):
            return like_original(tree, text)
        if rows:
            holder[key] = rows.changed_to(tree)
        else:
            holder[key] = Regrowth(Branches(holder[key]), tree, syntax.names).body()
        new = syntax.dump(top[""], text.replace("\r\n", "\n"))
    return like_original(tree, new.replace("\n", line_ending(text))) if text else new.encode()


def _locate(holder: dict[str, Any], format: str) -> tuple[dict[str, Any], str, Rows | None]:
    """The object and the key under which the concepts are, and their rows if they are flat."""
    key = ""
    if not isinstance(holder[key], list | dict):
        raise InputError("The file holds no list and no object, so no taxonomy.")
    while (inner := keys.inner_key(holder[key])) is not None:
        holder, key = holder[key], inner
    body = holder[key]
    if format == "opml":
        return holder, key, None
    if isinstance(body, dict):  # a list of records under any name, beside a title or not
        lists = {
            k: v for k, v in body.items() if v and isinstance(v, list) and isinstance(v[0], dict)
        }
        tables = {k: rows for k, records in lists.items() if (rows := as_rows(records))}
        linked = [k for k, rows in tables.items() if any(map(_names_parent, rows.records))]
        if len(linked) == 1 and not keys.key_for(body, "id"):
            return body, linked[0], tables[linked[0]]
    return holder, key, as_rows(body)


def _names_parent(record: dict[str, Any]) -> bool:
    return keys.key_for(record, "parent_id", "parent", "path") is not None


@contextmanager
def _within_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise LimitError("The taxonomy is nested too deeply for this format.") from None
