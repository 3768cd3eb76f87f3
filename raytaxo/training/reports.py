"""A run's metrics and scores in words."""

from collections.abc import Mapping


def describe_update(metrics: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name.replace('_per_second', '/s')} {metrics[name]:.3g}"
        for name in ("loss", "reward", "trees_per_second", "skipped")
        if name in metrics
    )


def describe_scores(scores: Mapping[str, float]) -> str:
    return (
        f"ancestor F1 {scores['ancestor_f1']:.1f}, edge F1 {scores['edge_f1']:.1f}, "
        f"root accuracy {scores['root_accuracy']:.1f}, "
        f"calibration error {scores['calibration_error']:.3f}"
    )
