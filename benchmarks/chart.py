"""The chart at the top of docs/benchmarks.md."""

from matplotlib.figure import Figure

from benchmarks.report import DOCS, Measured


def draw(measured: Measured) -> None:
    """A bar for each comparison with scikit-learn or MLServer."""
    peers = ("scikit-learn", "MLServer")
    rows = [row for suite in measured.suites.values() for row in suite if row.get("Against") in peers]
    labels = [row["Work"] + " (against MLServer)" * (row["Against"] == "MLServer") for row in rows]
    ratios = [float(row["Ratio"].split("×")[0].replace(",", "")) for row in rows]

    figure = Figure(figsize=(9, 0.3 * len(rows) + 1), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(labels, ratios, color="#0072B2"), fmt="%.1f×", padding=4)
    axes.set(xlabel="Times as fast as scikit-learn", ylim=(len(rows) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images/speed.png", dpi=110)
