"""The look that the profiling charts share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

try:
    from matplotlib.figure import Figure
except ImportError:
    sys.exit("matplotlib is missing: install python3-matplotlib, or pip install matplotlib")

BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#9a5ba6", "#8c8c8c"


@contextmanager
def chart(path: Path, title: str, rows: int, columns: int, height: float) -> Iterator[list[Any]]:
    """Yields the panels in reading order, and then saves the picture."""
    figure = Figure(figsize=(11, height), layout="constrained")
    figure.suptitle(title, fontsize=11)
    panels = [figure.add_subplot(rows, columns, i + 1) for i in range(rows * columns)]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_axisbelow(True)
    yield panels
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
