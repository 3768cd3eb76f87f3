"""The options that name an advisor, and the report of what it cost."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from raytaxo.advisor.client import KEY_VARIABLE, WINDOW, Advisor
from raytaxo.errors import InputError
from raytaxo.progress import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "advisor", f"Also ask a language model. Its key, if it needs one, is in {KEY_VARIABLE}."
    )
    group.add_argument("--advisor", metavar="URL", help="such as http://127.0.0.1:11434/v1")
    group.add_argument("--advisor-model", metavar="NAME", help="as that server lists it")
    group.add_argument("--advisor-budget", type=int, metavar="TOKENS", help="the most to spend")
    group.add_argument(
        "--advisor-window",
        type=int,
        default=WINDOW,
        metavar="TERMS",
        help="the most in one question (default: %(default)s)",
    )
    group.add_argument(
        "--dry-run", action="store_true", help="print the calls and tokens; send and write nothing"
    )


def chosen(args: argparse.Namespace) -> Advisor | None:
    if args.advisor is not None:
        if not args.advisor_model:
            raise InputError("--advisor needs --advisor-model, the model's name on that server.")
        return Advisor(
            args.advisor,
            args.advisor_model,
            budget=args.advisor_budget,
            window=args.advisor_window,
            dry_run=args.dry_run,
        )
    if args.advisor_model or args.advisor_budget is not None or args.dry_run:
        raise InputError("--advisor-model, --advisor-budget and --dry-run need --advisor URL.")
    return None


@contextmanager
def billing(advisor: Advisor | None) -> Iterator[None]:
    """Around the work that the advisor is asked about. A dry run's command ends with it."""
    yield
    if advisor is not None:
        bill = "{calls:,} calls and about {tokens:,} tokens; {cached:,} answers are from the cache."
        if advisor.dry_run:
            print(f"The advisor would take {bill.format_map(advisor.usage)}")
            raise SystemExit
        say(f"The advisor took {bill.format_map(advisor.usage)}")
