"""`--columns` and `--sheet`, for every command that reads a table."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from raytaxo.formats.terms import Glossary
    from raytaxo.taxonomy import Taxonomy


def add_arguments(parser: argparse.ArgumentParser, prefix: str = "") -> None:
    """A command's second file needs a `prefix`: "terms" gives --terms-columns and --terms-sheet."""
    start, whose = (f"--{prefix}-", f"the {prefix} table's") if prefix else ("--", "a table's")
    parser.add_argument(
        f"{start}columns",
        metavar="ROLES",
        help=f"{whose} columns, by letter or heading, as in name=B,parent=D (default: found)",
    )
    parser.add_argument(
        f"{start}sheet",
        metavar="NAME",
        help=f"{whose} sheet in a workbook (default: the active one)",
    )


def read_taxonomy(
    args: argparse.Namespace, path: str, prefix: str = "", **options: Any
) -> Taxonomy:
    from raytaxo import formats

    return formats.read_taxonomy(path, **_choices(args, prefix), **options)


def read_glossary(args: argparse.Namespace, path: str, prefix: str = "") -> Glossary:
    from raytaxo import formats

    return formats.read_glossary(path, **_choices(args, prefix))


def _choices(args: argparse.Namespace, prefix: str) -> dict[str, Any]:
    return {name: getattr(args, f"{prefix}_{name}".lstrip("_")) for name in ("columns", "sheet")}
