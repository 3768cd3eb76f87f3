"""A table as it was understood, and the rules that its reader and writer share."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from raytaxo.errors import InputError
from raytaxo.formats.nesting import unused
from raytaxo.formats.paths import separator_of, split_path
from raytaxo.formats.tables.columns import (
    NO_PARENT,
)
from raytaxo.formats.tables.grid import Cells, Grid, Rows
from raytaxo.formats.tables.layout import Layout
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.terms import fold

SURE_SIGNS = ("|", ";", "\n", "；")  # between names; a comma is often a term's own


class Said(NamedTuple):
    """The concept that a row is about, and the parents and children that the row gives it."""

    id: str
    parents: list[str]
    children: list[str]


@dataclass
class Manner:
    """How a table says things, so that new cells can say them alike."""

    by_name: bool = False  # parents are named, though there are ids
    list_joint: str | None = None
    top_mark: str = ""  # in a root's parent cell
    own_parent: bool = False  # that is how a root is marked
    path_joint: str = " > "
    path_start: str = ""
    ends_above: set[str] = field(default_factory=set)  # roles whose paths leave out the row's term
    leaning: bool = False  # empty levels on the left repeat the row above
    top_depth: int = 1
    nested_ids: bool = False  # beside parents
    in_outline: bool = False  # depths and the order of rows give the links too


@dataclass
class Table:
    """With `trusting`, what would be refused as a likely slip only gets a note."""

    grid: Grid
    layout: Layout
    body: Rows
    trusting: bool
    notes: list[str]
    tree: Taxonomy = field(default_factory=Taxonomy)
    said: dict[int, Said] = field(default_factory=dict)
    manner: Manner = field(default_factory=Manner)

    def doubt(self, complaint: str, *roles: str) -> None:
        if not self.trusting:
            spec = self.layout.spec(*roles or self.layout.roles)
            raise InputError(f"{complaint} Correct it, or read it as it is with --columns {spec}.")
        self.notes.append(complaint)

    def steps(self, row: Cells, role: str) -> list[str]:
        """The labels in a row's path or levels."""
        if role == "level":
            return [row[column] for column in self.layout.roles[role] if column in row]
        separator = separator_of(self.manner.path_joint)
        return [label for label in split_path(self.layout.cell(row, role), separator) if label]

    def others(self) -> dict[int, str]:
        """Names for the columns that have no role. A hidden one stays in its file."""
        columns = {*self.layout.headings, *(column for row in self.body.values() for column in row)}
        ignored = {*self.layout.roles.get("ignore", [])}
        taken: set[str] = set()
        return {
            column: unused(self.layout.headings.get(column, f"column {column + 1}"), taken)
            for column in sorted(columns - (self.layout.used - ignored) - self.grid.hidden)
        }


def split_list(cell: str) -> list[str]:
    """The items of a cell such as "a | b". A backslash keeps the next character as it is."""
    items = re.findall(r"(?:\\.|[^|])+", cell, re.S)
    return [re.sub(r"\\([|\\])", r"\1", item.strip()) for item in items if item.strip()]


def join_list(items: list[str]) -> str:
    return " | ".join(re.sub(r"[|\\]", r"\\\g<0>", item) for item in items)


def loosely(name: str) -> str:
    """Names that differ only in what this drops are likelier a slip than two terms."""
    return re.sub(r"[\s_-]|\.$", "", fold(name))


def needs_own_row(name: str) -> bool:
    """Whether a parent's name would be misread if no row declared it."""
    odd = name.casefold() in (*NO_PARENT, "na")
    return odd or any(sign in name for sign in (*SURE_SIGNS, ",", "，", "、", "[", ".0"))
