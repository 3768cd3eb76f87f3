"""The `raytaxo` command."""

import argparse
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from raytaxo import commands
from raytaxo.errors import RaytaxoError


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with a message, not a traceback, on any fault that the user can mend."""
    try:
        yield
    except BrokenPipeError:
        sys.stdout = None  # the reader has gone, so the flush at exit would fail too
    except (RaytaxoError, OSError) as error:
        sys.exit(f"raytaxo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="raytaxo", description="Turn a list of terms or a pile of text into an is-a taxonomy."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        if not found.name.startswith("_"):
            command = import_module(f"{commands.__name__}.{found.name}")
            subparser = subparsers.add_parser(
                found.name, help=command.__doc__, description=command.__doc__
            )
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    args = parser.parse_args(argv)
    with plain_errors():
        args.run(args)
