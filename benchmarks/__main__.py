"""Run the speed benchmarks. As each suite ends, its rows in docs/benchmarks.md and the chart are replaced."""

import argparse
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from platform import machine, python_version

from benchmarks import (
    bands,
    bulk,
    chart,
    fitting,
    formulas,
    knowledge,
    latency,
    measuring,
    parts,
    report,
    scaling,
    scorecards,
    serving,
    shapes,
    waits,
)
from benchmarks.results import Comparison, Figure
from gainwood import GainwoodWarning
from gainwood.threads import thread_count
from gainwood.warm_up import warm_up

Suite = Callable[[], Iterator[Comparison | Figure]]


def main() -> None:
    suites: dict[str, Suite] = {
        "million": fitting.million_rows,
        "library": fitting.library,
        "formulas": formulas.against_boosting,
        "scorecards": scorecards.one_row,
        "waits": lambda: waits.waits(flags.sales),
        "few-values": fitting.few_values,
        "hundred-thousand": fitting.hundred_thousand_rows,
        "shapes": shapes.shapes,
        "directions": knowledge.directions,
        "orders": knowledge.orders,
        "checks": knowledge.checks,
        "parts": parts.parts,
        "measuring": measuring.measuring,
        "bands": bands.against_optbinning,
        "scaling": scaling.scaling,
        "bulk": bulk.bulk,
        "rates": lambda: serving.rates(flags.mlserver),
        "latency": latency.latency,
        "uploads": serving.uploads,
        "start-up": serving.start_up,
    }
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--mlserver", type=Path, default=Path(".venv-mlserver"), help="a venv with mlserver and mlserver-sklearn"
    )
    parser.add_argument("--sales", type=Path, default=Path("examples/sales.csv"), help="a table with a price")
    parser.add_argument("--only", nargs="+", choices=suites, help="measure these, and keep the other rows")
    flags = parser.parse_args()
    warnings.simplefilter("ignore", GainwoodWarning)
    warm_up()
    measured_on = _machine()
    failed = []
    for name in flags.only or suites:
        try:
            chart.draw(report.publish_suite(name, _run(suites[name]), measured_on))
        except Exception:  # the other suites are still worth their half hour
            traceback.print_exc()
            failed.append(name)
    if failed:
        sys.exit(f"These suites failed, so their rows may be old. Run them again with --only {' '.join(failed)}")


def _run(suite: Suite) -> Iterator[Comparison | Figure]:
    """The suite's results. Each is printed as it comes, with its target if it missed that."""
    for result in suite():
        missed = f" | MISSED: {result.miss}" if result.miss else ""
        print(" | ".join(report.as_row(result).values()) + missed, flush=True)
        yield result


def _machine() -> str:
    processor, *_ = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [machine()]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn", "lightgbm"))
    return f"Measured on {thread_count()} cores of {processor}, with Python {python_version()}, {libraries}."


if __name__ == "__main__":
    main()
