"""Run the speed benchmarks. Each result replaces its row in docs/speed.md, and the chart is drawn from those rows."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import bands, fitting, formulas, knowledge, latency, measuring, report, scaling, serving
from benchmarks.results import Comparison, Figure
from gainwood import GainwoodWarning
from gainwood.tree.warm_up import warm_up


def main() -> None:
    suites: dict[str, Callable[[], Iterator[Comparison | Figure]]] = {
        "million": fitting.million_rows,
        "library": fitting.library,
        "formulas": formulas.against_boosting,
        "few-values": fitting.few_values,
        "hundred-thousand": fitting.hundred_thousand_rows,
        "directions": knowledge.directions,
        "orders": knowledge.orders,
        "checks": knowledge.checks,
        "measuring": measuring.measuring,
        "bands": bands.against_optbinning,
        "scaling": scaling.scaling,
        "rates": lambda: serving.rates(flags.mlserver),
        "latency": latency.latency,
        "uploads": serving.uploads,
        "start-up": serving.start_up,
    }
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--mlserver", type=Path, required=True, help="a venv with mlserver and mlserver-sklearn")
    parser.add_argument("--only", nargs="+", choices=suites, help="measure these, and keep the other rows")
    flags = parser.parse_args()
    warnings.simplefilter("ignore", GainwoodWarning)
    warm_up()
    results = []
    for name in flags.only or suites:
        for result in suites[name]():
            print(" | ".join(report.cells(result)), flush=True)
            results.append(result)
    report.publish_speed(results, keeps_other_rows=bool(flags.only))


if __name__ == "__main__":
    main()
