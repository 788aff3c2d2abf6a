"""Results as the tables and the chart in the docs."""

import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from platform import machine, python_version

from matplotlib.figure import Figure as Canvas

from benchmarks.results import Comparison, Figure
from gainwood.threads import thread_count

DOCS = Path(__file__).parents[1] / "docs"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def publish(page: str, text: str) -> None:
    """Replaces what stands between the page's two markers."""
    path, measured = DOCS / page, re.compile(r"(?<=<!-- measured -->\n).*(?=<!-- /measured -->)", re.DOTALL)
    path.write_text(measured.sub(lambda _: text + "\n", path.read_text()))


def _amount(value: float, unit: str) -> str:
    return (f"{value:,.0f}" if value >= 100 else f"{value:#.3g}") + ("" if unit == "/s" else " ") + unit


def cells(result: Comparison | Figure) -> list[str]:
    if isinstance(result, Figure):
        missed = " (**missed**)" * (result.seconds > (result.at_most or result.seconds))
        return [result.work, _amount(result.seconds, "s"), f"≤ {result.at_most} s{missed}" if result.at_most else ""]
    ratio = f"{result.ratio:#.3g}× as {'much' if result.at_most else 'fast'}"
    target = f"≤ {result.at_most}" if result.at_most else f"≥ {result.at_least}" if result.at_least else ""
    amounts = _amount(result.ours, result.unit), _amount(result.theirs, result.unit)
    return [result.work, result.against, *amounts, ratio, target + " (**missed**)" * (not result.is_met), result.check]


def _machine() -> str:
    processor, *_ = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [machine()]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn", "lightgbm"))
    return f"Measured on {thread_count()} cores of {processor}, with Python {python_version()}, {libraries}."


def publish_speed(results: list[Comparison | Figure]) -> None:
    comparisons = [result for result in results if isinstance(result, Comparison)]
    header = ["Work", "Against", "Gainwood", "Other", "Ratio", "Target", "Accuracy or R² of the two"]
    figures = [cells(result) for result in results if isinstance(result, Figure)]
    tables = markdown_table(header, map(cells, comparisons)), markdown_table(["Work", "Time", "Target"], figures)
    publish("speed.md", "\n\n".join([_machine(), *tables]))
    _draw([result for result in comparisons if result.against in ("scikit-learn", "MLServer")])


def _draw(results: list[Comparison]) -> None:
    canvas = Canvas(figsize=(9, 0.3 * len(results) + 1), layout="constrained")
    axes = canvas.subplots()
    labels = [result.work + " (against MLServer)" * (result.against == "MLServer") for result in results]
    axes.bar_label(axes.barh(labels, [result.ratio for result in results], color="#0072B2"), fmt="%.1f×", padding=4)
    targets = [result.at_least or float("nan") for result in results]
    axes.scatter(targets, labels, marker="|", s=160, linewidths=2, color="#E69F00", label="Target")
    axes.set(xlabel="Times as fast as scikit-learn", ylim=(len(results) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    canvas.savefig(DOCS / "images/speed.png", dpi=110)
