"""Which columns of a table hold a list's terms, definitions and counts."""

from dataclasses import dataclass, field

from raytaxo.errors import InputError
from raytaxo.formats.tables.columns import MOST, Column, profile
from raytaxo.formats.tables.grid import Grid, Rows
from raytaxo.formats.tables.header import left_out, overflowing_row, rows_below
from raytaxo.formats.tables.headings import is_everyday_word
from raytaxo.formats.tables.layout import Layout
from raytaxo.formats.tables.understanding import Source, check_computed

_NO_TERMS = ("definition", "synonyms", "parent", "parent_id", "id", "count", "other", "language")


@dataclass
class TermTable:
    grid: Grid
    layout: Layout
    body: Rows = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def term_table(source: Source) -> TermTable:
    """The active sheet, unless only another has a header."""
    first = None
    for grid in source.grids():
        notes: list[str] = []
        table = TermTable(grid, source.layout(grid, notes), notes=notes)
        if table.layout.header or table.layout.roles:
            if first:
                notes.append(f"The sheet {first.grid.sheet!r} has no header: see --sheet.")
            return _settled(table)
        first = first or (table if grid.rows else None)
    if not first:
        raise InputError("The file holds no terms.")
    return _settled(first)


def _settled(table: TermTable) -> TermTable:
    grid, layout = table.grid, table.layout
    table.body, totals = rows_below(grid, layout.header, table.notes)
    table.notes += [left_out(number, row, "a total") for number, row in totals.items()]
    if not table.body:
        raise InputError("The file holds no terms.")
    if "label" not in layout:
        _choose_columns(table)
    check_computed(grid, layout, {*layout.roles["label"]})
    complaint = overflowing_row(grid, layout.header, table.body)
    if complaint and max(layout.headings) in layout.used:
        raise InputError(complaint)
    return table


def _choose_columns(table: TermTable) -> None:
    layout = table.layout
    columns = [c for c in profile(layout.headings, table.body) if c.index not in layout.used]
    columns = [column for column in columns if column.cells]
    if not columns:
        raise InputError("--columns leaves no column for the terms.")
    if not layout.header and len(columns) == 1:
        for number, cell in list(columns[0].cells.items())[1:4]:
            if cell.casefold() in ("term", "terms"):
                raise InputError(
                    f"Row {number}, {cell!r}, may be a header or a term. Give --columns "
                    f'header={number}, or add the header "term" as the first row.'
                )
    terms = max(columns, key=_fitness_as_terms)
    layout.roles["label"] = [terms.index]
    others = [c for c in columns if c is not terms and c.index not in table.grid.hidden]
    counts = [column for column in others if column.numeric and column.hint == "count"]
    if not layout.header and len(others) == 1:
        counts = [column for column in others if column.numeric and column.index > terms.index]
    tag = terms.role.partition("@")[2]
    named = [column for column in others if column.hint == "definition"]
    named.sort(key=lambda column: column.role.partition("@")[2] != tag)
    texts = [c for c in others if not c.coded and c.hint in ("", "heading", "other")]
    prose = [c for c in texts if c.variety > MOST and c.words >= (1.5 if len(texts) == 1 else 3)]
    prose.sort(key=lambda column: -column.words)
    unnamed = texts if len(others) == 1 and not layout.header else []
    for role, found in ("definition", named or prose or unnamed), ("count", counts):
        if found:
            layout.roles.setdefault(role, [found[0].index])
    unsure = [c for c in others if c.index not in layout.used and not c.coded and c.full]
    if unsure and terms.hint != "label":
        table.notes.append(f"The terms were taken from {terms}, not {unsure[0]}: see --columns.")


def _fitness_as_terms(column: Column) -> tuple[bool | int, ...]:
    named = column.hint == "label"
    return (
        named and not is_everyday_word(column.heading),
        named or not column.coded,
        column.hint not in _NO_TERMS,
        named or column.words < 6,
        column.full,
        column.variety > MOST or not column.heading,
        named,
        -column.index,
    )
