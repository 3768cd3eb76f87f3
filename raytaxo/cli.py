"""The `raytaxo` command."""

import argparse
import logging
import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

from raytaxo import commands
from raytaxo.errors import RaytaxoError


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with a message, not a traceback, on any fault that the user can mend."""
    try:
        yield
        sys.stdout.flush()  # so that a full disk is an error, not a short file
    except BrokenPipeError:
        sys.stdout = None  # the reader has gone, so the flush at exit would fail too
    except (RaytaxoError, OSError) as error:
        sys.exit(f"raytaxo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def _telling_what_was_read() -> Iterator[None]:
    log, handler = logging.getLogger("raytaxo.formats"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
        log.propagate = True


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
    # Node and ssh hand over pipes that do not wait, and Python drops what they have no room for.
    with suppress(OSError, ValueError):
        os.set_blocking(sys.stdout.fileno(), True)
    with plain_errors(), _telling_what_was_read():
        args.run(args)
