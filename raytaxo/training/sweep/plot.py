"""The picture of a sweep: each trial's curve, and its last score against each searched setting."""

from matplotlib.figure import Figure

from raytaxo.training.sweep.settings import SweepSettings
from raytaxo.training.sweep.trial import TrialRecord


def draw_sweep(sweep: SweepSettings, trials: list[TrialRecord]) -> Figure:
    figure = Figure(
        figsize=(5 + 4 * len(sweep.searched), 4 + 0.2 * len(trials)), layout="constrained"
    )
    curves, *panels = figure.subplots(1, 1 + len(sweep.searched), sharey=True)
    curves.set(xlabel="update", ylabel=f"dev {sweep.metric}")
    curves.xaxis.get_major_locator().set_params(integer=True)
    for key, panel in zip(sweep.searched, panels, strict=True):
        panel.set_xlabel(key)
        if key in sweep.log_uniform:
            panel.set_xscale("log")
        else:
            panel.xaxis.update_units(sorted({t.params[key] for t in trials}, key=_numbers_in_order))
            panel.margins(x=0.15)
    for trial in trials:
        steps, scores = zip(*trial.curve, strict=True)
        label = trial.name if trial.finished else f"{trial.name} (stopped)"
        [line] = curves.plot(steps, scores, ".-" if trial.finished else ".:", label=label)
        for key, panel in zip(sweep.searched, panels, strict=True):
            value = float(trial.params[key]) if key in sweep.log_uniform else trial.params[key]
            panel.plot(
                [value], [scores[-1]], "o" if trial.finished else "x", color=line.get_color()
            )
    figure.suptitle(sweep.name, parse_math=False)
    figure.legend(loc="outside lower left", frameon=False)
    return figure


def _numbers_in_order(value: str) -> tuple[float, str]:
    try:
        return float(value), value
    except ValueError:
        return float("inf"), value
