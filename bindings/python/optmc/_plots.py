"""The results' charts. Nothing else needs matplotlib."""

from typing import Any

from ._records import Figures

MOST_BARS = 20


def axes(ax: Any) -> Any:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot() needs matplotlib: pip install matplotlib") from error
    return pyplot.subplots(layout="constrained")[1]


def losses(ax: Any, result: Figures, payoffs: bytes) -> Any:
    ax = axes(ax)
    import numpy as np

    terms = result.input
    premium = result.price if terms["premium"] is None else terms["premium"]
    loss = terms["quantity"] * terms["multiplier"] * (premium - np.frombuffer(payoffs))
    # A logarithmic scale, as half of the paths often have one value.
    ax.hist(loss, bins=80, log=True, color="0.7")
    for number, tail in enumerate(result.tails):
        for name, value, style in (("VaR", tail.var, "-"), ("ES", tail.es, "--")):
            label = f"{100 * tail.confidence:.10g}% {name} {value:,.6g}"
            ax.axvline(value, color=f"C{number}", linestyle=style, label=label)
    ax.set(xlabel="Loss of the position", ylabel=f"Paths, of the first {len(loss):,}")
    if result.tails:
        ax.legend()
    return ax


def bars(ax: Any, columns: list[tuple[str, str, Any]], header: str, label: str) -> Any:
    ax = axes(ax)
    import numpy as np

    cells = {name: column for name, _, column in columns}
    values = np.frombuffer(cells[header])
    known = np.flatnonzero(~np.isnan(values))
    largest = known[np.argsort(-np.abs(values[known]), kind="stable")[:MOST_BARS]]
    rows = largest[np.argsort(values[largest], kind="stable")]
    names = [(cells["id"][row] or f"position {row + 1}").replace("$", r"\$") for row in rows]
    ax.barh(range(len(rows)), values[rows], tick_label=names)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_xlabel(label)
    if len(rows) < len(known):
        ax.set_title(f"The {len(rows)} largest of {len(known):,} positions")
    return ax
