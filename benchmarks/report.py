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
_MEASURED = re.compile(r"(?<=<!-- measured -->\n).*(?=<!-- /measured -->)", re.DOTALL)
_COMPARISON_HEADER = ["Work", "Against", "Gainwood", "Other", "Ratio", "Target", "Accuracy or R² of the two"]
_FIGURE_HEADER = ["Work", "Time", "Target"]


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def publish(page: str, text: str) -> None:
    """Replaces what stands between the page's two markers."""
    path = DOCS / page
    path.write_text(_MEASURED.sub(lambda _: text + "\n", path.read_text()))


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


def publish_speed(results: list[Comparison | Figure], keeps_other_rows: bool) -> None:
    published = _published_rows() if keeps_other_rows else []
    rows = [*published, *map(cells, results)]
    comparisons = {(row[0], row[1]): row for row in rows if len(row) == len(_COMPARISON_HEADER)}.values()
    figures = {row[0]: row for row in rows if len(row) == len(_FIGURE_HEADER)}.values()
    tables = markdown_table(_COMPARISON_HEADER, comparisons), markdown_table(_FIGURE_HEADER, figures)
    publish("speed.md", "\n\n".join([_machine(), *tables]))
    _draw([row for row in comparisons if row[1] in ("scikit-learn", "MLServer")])


def _published_rows() -> list[list[str]]:
    (measured,) = _MEASURED.findall((DOCS / "speed.md").read_text())
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in measured.splitlines()]
    return [row for row in rows if row and row[0] not in ("Work", "---")]


def _draw(rows: list[list[str]]) -> None:
    canvas = Canvas(figsize=(9, 0.3 * len(rows) + 1), layout="constrained")
    axes = canvas.subplots()
    labels = [work + " (against MLServer)" * (against == "MLServer") for work, against, *_ in rows]
    ratios = [float(row[_COMPARISON_HEADER.index("Ratio")].split("×")[0]) for row in rows]
    axes.bar_label(axes.barh(labels, ratios, color="#0072B2"), fmt="%.1f×", padding=4)
    axes.set(xlabel="Times as fast as scikit-learn", ylim=(len(rows) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(DOCS / "images/speed.png", dpi=110)
