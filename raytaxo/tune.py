"""Search training settings with Ray Tune: `python -m raytaxo.tune tune_configs/NAME.yaml`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from raytaxo.cli import plain_errors
from raytaxo.cluster import connect
from raytaxo.training.sweep.settings import SweepSettings, read_sweep


def main(argv: Sequence[str] | None = None) -> None:
    keys = (f"  {key:<18}{field.description}" for key, field in SweepSettings.model_fields.items())
    parser = argparse.ArgumentParser(
        prog="python -m raytaxo.tune",
        description="Search training settings with Ray Tune, and register the best policy.",
        epilog="\n".join(["keys of a sweep's file:", *keys]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sweep", type=Path, help="a YAML file, such as those in tune_configs/")
    parser.add_argument(
        "overrides",
        nargs="*",
        default=[],
        metavar="KEY=VALUE",
        help="a training setting for every trial, or sweep.KEY for a key of the file",
    )
    args = parser.parse_args(argv)
    with plain_errors():
        sweep = read_sweep(args.sweep, args.overrides)
        from raytaxo.training.sweep.search import run_sweep

        with connect():
            print(run_sweep(sweep))


if __name__ == "__main__":
    main()
