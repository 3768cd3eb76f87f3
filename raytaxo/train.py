"""Train a policy on Ray and record it in MLflow: `python -m raytaxo.train`."""

import argparse
from collections.abc import Sequence

from raytaxo.cli import plain_errors
from raytaxo.cluster import connect
from raytaxo.training import options


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m raytaxo.train",
        description="Train a policy on Ray and record it in MLflow.",
        epilog=f"settings:\n{options.describe(options.configure({}))}".replace("%", "%%"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "words",
        nargs="*",
        metavar="CONFIG | KEY=VALUE",
        help=f"a preset ({', '.join(options.preset_names())}), a YAML file of settings, "
        "a taxonomy file to fine-tune on, or one setting",
    )
    words = parser.parse_args(argv).words
    with plain_errors():
        config = options.configure(options.parse(words))
        from raytaxo.training.loop import train

        with connect():
            print(train(config))


if __name__ == "__main__":
    main()
