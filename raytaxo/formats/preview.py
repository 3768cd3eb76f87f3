"""A table's sheets and columns as raytaxo understands them, for a user to check and change."""

from contextlib import suppress
from itertools import islice
from typing import Any

from raytaxo.errors import InputError, LimitError
from raytaxo.formats.catalog import find_format, table_format
from raytaxo.formats.tables.grid import Grid, letter
from raytaxo.formats.tables.layout import ROLES, Layout, public_name
from raytaxo.formats.tables.term_lists import term_table
from raytaxo.formats.tables.understanding import Source, lay_out, open_table
from raytaxo.formats.terms import term_source

_CELLS_SHOWN = 5
_COLUMNS_SHOWN = 200


def preview_table(
    data: bytes,
    filename: str,
    *,
    terms: bool = False,
    columns: str | None = None,
    sheet: str | None = None,
) -> dict[str, Any] | None:
    """None for a file that is no table. One that would be refused has the reason in "problem"."""
    if terms:
        source = term_source(data, filename, columns, sheet)
    else:
        format = table_format(find_format(filename, reading=True), data, bool(columns or sheet))
        source = Source.of(data, format, sheet, columns) if format else None
    if not source:
        return None
    problem = None
    try:
        table = term_table(source) if terms else open_table(source)
        grid, layout = table.grid, table.layout
    except LimitError:
        raise
    except InputError as error:
        problem, grid = str(error), next(source.grids(), Grid({}))
        layout = Layout(0, {})
        with suppress(InputError):  # as far as it gets
            layout = source.layout(grid, [])
            layout = layout if terms else lay_out(source, grid, trusting=True).layout
    roles = {n: public_name(role) for role, found in layout.roles.items() for n in found}
    body = [row for number, row in grid.rows.items() if number > layout.header]
    filled = sorted({*layout.headings, *(column for row in body for column in row)})
    offered = ("name", "definition", "count", "ignore") if terms else ROLES
    return {
        "sheets": list(source.book.paths) if grid.sheet else [],
        "sheet": grid.sheet,
        "header": layout.header,
        "columns": [
            {
                "letter": letter(column),
                "heading": layout.headings.get(column, ""),
                "role": roles.get(column),
                "cells": [row.get(column, "") for row in islice(body, _CELLS_SHOWN)],
                "hidden": column in grid.hidden,
            }
            for column in filled[:_COLUMNS_SHOWN]
        ],
        "roles": list(dict.fromkeys([*offered, *roles.values()])),
        "problem": problem,
    }
