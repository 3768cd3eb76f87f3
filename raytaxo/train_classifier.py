"""Train the pair classifier on Ray, recorded in MLflow: `python -m raytaxo.train_classifier`."""

import argparse
from collections.abc import Sequence

from raytaxo.cli import plain_errors
from raytaxo.cluster import connect
from raytaxo.training import options
from raytaxo.training.classifier.config import ClassifierConfig, configure


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m raytaxo.train_classifier",
        description="Train the pair classifier of `raytaxo classify`; by default on WordNet.",
        epilog=f"settings:\n{options.describe(ClassifierConfig())}".replace("%", "%%"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "words", nargs="*", metavar="CONFIG | KEY=VALUE", help="a YAML file, or one setting"
    )
    words = parser.parse_args(argv).words
    with plain_errors():
        config = configure(words)
        from raytaxo.training.classifier.data import load_examples
        from raytaxo.training.classifier.job import train_classifier

        examples = load_examples(config)
        with connect():
            print(train_classifier(config, examples))


if __name__ == "__main__":
    main()
