"""Draw each arm's repeat rate and completion rate as a bar chart, with confidence intervals."""

from collections.abc import Mapping
from pathlib import Path

from remind.core.errors import MissingExtra
from remind.research.study.analysis import Analysis
from remind.research.study.arms import ARMS

try:
    from matplotlib import style
    from matplotlib.figure import Figure
except ImportError:
    raise MissingExtra("study") from None

# Without a fixed salt, the ids in an SVG are random.
STYLE = {"svg.hashsalt": "remind", "svg.fonttype": "none", "text.parse_math": False}
PANELS = {"repeated": ("Repeated the failure", "#d1603d"), "completed": ("Completed", "#3d8bd1")}


def plot(analysis: Analysis, published: Mapping[str, float], path: Path) -> None:
    rows = analysis.arms
    labels = [f"{ARMS[row.arm].label} (n={row.episodes})" for row in rows]
    axis_label = "% of episodes"
    if any(row.intervals for row in rows):
        axis_label += f", with {1 - analysis.thresholds.alpha:.0%} intervals over tasks"
    with style.context(["default", STYLE]):
        figure = Figure(figsize=(10, 1.6 + 0.35 * len(rows)), layout="constrained")
        figure.suptitle(analysis.model + " (seeded failures)" * analysis.seeded)
        panels = figure.subplots(ncols=2, sharey=True)
        for axes, (name, (title, colour)) in zip(panels, PANELS.items(), strict=True):
            axes.barh(labels, [100 * row.means[name] for row in rows], color=colour)
            for index, row in enumerate(rows):
                end = rate = 100 * row.means[name]
                if name in row.intervals:
                    start, end = (100 * bound for bound in row.intervals[name])
                    axes.plot([start, end], [index] * 2, "k|-", gid=f"interval-{name}-{row.arm}")
                axes.text(end + 2, index, f"{rate:.0f}", verticalalignment="center")
            axes.set(title=title, xlim=(0, 110), xlabel=axis_label)
            axes.spines[["top", "right"]].set_visible(False)
        panels[0].invert_yaxis()
        if published_rates := {
            index: published[row.arm] for index, row in enumerate(rows) if row.arm in published
        }:
            rates = [100 * rate for rate in published_rates.values()]
            panels[0].plot(
                rates, [*published_rates], "kd", clip_on=False, label="Remnic's study (published)"
            )
            figure.legend(loc="outside lower left", frameon=False)
        figure.savefig(path, metadata={"Date": None, "Creator": None})
