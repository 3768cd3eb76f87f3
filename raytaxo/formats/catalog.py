"""Which formats there are, and the way from bytes to a taxonomy and back for each."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from types import ModuleType

from raytaxo.errors import InputError
from raytaxo.formats.nesting import side_by_side
from raytaxo.formats.tables import understanding as tables
from raytaxo.formats.terms import Glossary
from raytaxo.taxonomy import Taxonomy, allowing_cycles
from raytaxo.text.decoding import decode


@dataclass(frozen=True)
class Format:
    """`module` has `write(tree, name)` and, if readable, `read(data, name)`, a list of trees."""

    name: str
    title: str
    extensions: tuple[str, ...]
    module: str
    readable: bool = True

    @property
    def code(self) -> ModuleType:
        return import_module(f"raytaxo.formats.{self.module}")


FORMATS = {
    entry.name: entry
    for entry in (
        Format("json", "JSON, with everything", (".json",), "nested.native"),
        Format("csv", "CSV table", (".csv",), "tables.files"),
        Format("tsv", "TSV table", (".tsv", ".tab"), "tables.files"),
        Format("xlsx", "Excel workbook", (".xlsx",), "tables.files"),
        Format("turtle", "SKOS in Turtle", (".ttl", ".turtle"), "rdf.files"),
        Format("rdfxml", "SKOS in RDF/XML", (".rdf", ".xml", ".skos"), "rdf.files"),
        Format("jsonld", "SKOS in JSON-LD", (".jsonld", ".json-ld"), "rdf.files"),
        Format("ntriples", "SKOS in N-Triples", (".nt",), "rdf.files"),
        Format("owl", "OWL classes", (".owl", ".rdfs"), "rdf.files"),
        Format("obo", "OBO", (".obo",), "obo"),
        Format("text", "Text: paths, outline or drawing, as read", (".txt",), "lines"),
        Format("paths", "Paths, as in A > B > C", (".paths",), "lines"),
        Format("outline", "Indented outline", (".outline",), "lines"),
        Format("markdown", "Markdown list", (".md",), "lines"),
        Format("taxo", "SemEval", (".taxo",), "lines.semeval"),
        Format("ptb", "Bracketed trees", (".ptb",), "lines.bracketed"),
        Format("nested", "Nested JSON", (".json",), "nested"),
        Format("yaml", "Nested YAML", (".yaml", ".yml"), "nested"),
        Format("opml", "OPML outline", (".opml",), "nested"),
        Format("jsonl", "JSON Lines", (".jsonl",), "nested.native"),
        Format("graphml", "GraphML", (".graphml",), "graphml", readable=False),
        Format("mermaid", "Mermaid diagram", (".mmd", ".mermaid"), "mermaid", readable=False),
        Format("html", "Web page", (".html", ".htm"), "viewer", readable=False),
    )
}


def find_format(filename: str, format: str | None = None, *, reading: bool = False) -> Format:
    """The format called `format`, or else the one that the file's extension names."""
    extension = PurePath(filename).suffix.lower()
    usable = [entry for entry in FORMATS.values() if entry.readable or not reading]
    for entry in usable:
        if entry.name == format or (format is None and extension in entry.extensions):
            return entry
    verb = "read" if reading else "write"
    if format is not None:
        names = ", ".join(entry.name for entry in usable)
        raise InputError(f"raytaxo cannot {verb} the format {format!r}. Use one of: {names}.")
    kind = f"{extension} files" if extension else "a file with no extension"
    extensions = ", ".join(dict.fromkeys(entry.extensions[0] for entry in usable))
    raise InputError(f"raytaxo cannot {verb} {kind}. Use one of: {extensions}.")


def table_format(entry: Format, data: bytes, chosen: bool) -> str | None:
    """The kind of table that a file is. Text is one if it has a header or `chosen` columns."""
    if entry.name == "text" and (chosen or tables.starts_with_header(decode(data))):
        return "tsv"
    return entry.name if entry.name in tables.FORMATS else None


def parse_taxonomies(
    data: bytes,
    filename: str,
    format: str | None = None,
    *,
    columns: str | None = None,
    sheet: str | None = None,
) -> list[Taxonomy]:
    entry = find_format(filename, format, reading=True)
    if not data.strip():
        trees = []
    elif table := table_format(entry, data, bool(columns or sheet)):
        trees = FORMATS[table].code.read(data, table, columns, sheet)
    elif columns or sheet:
        raise InputError("--columns and --sheet are for tables, and this file is not one.")
    else:
        trees = entry.code.read(data, entry.name)
    if not any(trees):
        raise InputError("The file holds no terms.")
    return trees


def parse_taxonomy(
    data: bytes,
    filename: str,
    format: str | None = None,
    *,
    columns: str | None = None,
    sheet: str | None = None,
    cycles: bool = False,
) -> Taxonomy:
    """The taxonomy in a file's bytes. A file of many trees gives one with many roots.

    With `cycles`, the edges that close one are set aside in `metadata["cycles"]`, not refused.
    """
    with allowing_cycles(cycles):
        trees = parse_taxonomies(data, filename, format, columns=columns, sheet=sheet)
        tree = trees[0] if len(trees) == 1 else side_by_side(trees)
    if cycles:
        tree.set_cycles_aside()
    if not tree.edges:
        tree.reading.notes.append("The file gives no links: every concept is at the top.")
    return tree


def understood(read: Taxonomy | Glossary) -> str:
    """One line, such as "412 concepts, 409 links; names from B, parents from D"."""
    if isinstance(read, Taxonomy):
        counts = {"concept": len(read), "link": len(read.edges)}
    else:
        defined = sum(map(bool, read.values()))
        counts = {"term": len(read)} | ({"definition": defined} if defined else {})
    sizes = ", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items())
    return "; ".join(filter(None, [sizes, read.reading.how]))


def dump_taxonomy(tree: Taxonomy, format: str) -> bytes:
    """The bytes of a file that holds `tree`."""
    entry = find_format("", format)
    # The caller may have changed the concepts or edges since they were last checked.
    checked = Taxonomy(tree.concepts.values(), tree.edges, tree.metadata)
    with allowing_cycles():  # a writer reads the original file again, which may have had one
        return entry.code.write(checked, entry.name)
