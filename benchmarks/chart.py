"""The bar chart of speed ratios."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure


def draw_chart(ratios: Sequence[tuple[str, float]], caption: str, path: Path) -> None:
    labels, values = zip(*ratios, strict=True)
    figure = Figure(figsize=(8.5, 1.3 + 0.32 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(labels, [value - 1 for value in values], left=1, color="#2a6f97")
    axes.bar_label(bars, [f"{value:,.1f}×" for value in values], padding=4)
    axes.set(xscale="log", xlim=(min(1, *values), 3 * max(values)))
    axes.set_title("How many times as fast gramvec is (log scale)", loc="left")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(caption, fontsize=8, color="#555555")
    figure.savefig(path, dpi=120)
