"""Pictures for MLflow: a predicted tree beside its gold tree."""

import warnings
from pathlib import Path

import networkx as nx
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from raytaxo.taxonomy import Taxonomy
from raytaxo.training.data.example import Example

READABLE_SIZE = 18
RIGHT, WRONG = "#222222", "#c0392b"

_CHINESE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei")


def choose(examples: list[Example], count: int) -> list[Example]:
    return sorted(examples, key=lambda example: abs(len(example.terms) - READABLE_SIZE))[:count]


def draw_comparison(predicted: Taxonomy, gold: Taxonomy, path: Path) -> None:
    figure = Figure(figsize=(10, 0.7 + 0.24 * len(gold)), layout="constrained")
    left, right = figure.subplots(1, 2)
    gold_edges = {(edge.parent, edge.child) for edge in gold.edges}
    _outline(left, "Predicted, with confidences (red: wrong parent)", predicted, gold_edges)
    _outline(right, "Gold", gold, gold_edges)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path, dpi=110)


def _outline(axes: Axes, title: str, tree: Taxonomy, gold_edges: set[tuple[str, str]]) -> None:
    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(font for font in _CHINESE_FONTS if font in installed)]
    graph = tree.to_networkx()
    places: dict[str, tuple[int, int]] = {}

    def write(node: str, depth: int, note: str = "", colour: str = RIGHT) -> None:
        places[node] = depth, len(places)
        label = tree.concepts[node].label[:50] + note
        axes.text(*places[node], label, va="center", color=colour, family=fonts, parse_math=False)

    for root in tree.roots:
        write(root, 0)
        for parent, child in nx.dfs_edges(graph, root, sort_neighbors=sorted):
            depth, row = places[parent]
            colour = RIGHT if (parent, child) in gold_edges else WRONG
            confidence = graph.edges[parent, child]["confidence"]
            write(child, depth + 1, "" if confidence is None else f"  {confidence:.2f}", colour)
            elbow = places[child][1]
            axes.plot([depth + 0.2] * 2 + [depth + 0.9], [row + 0.4, elbow, elbow], "#aaaaaa", lw=1)
    deepest = max(depth for depth, _ in places.values())
    axes.set(xlim=(-0.2, max(16, deepest + 10)), ylim=(len(places), -1))
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
    axes.axis("off")
