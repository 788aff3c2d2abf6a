"""Run the speed benchmarks. A whole run rewrites the tables and the chart in docs/speed.md."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import fitting, formulas, measuring, report, scaling, serving
from benchmarks.results import Comparison, Figure
from gainwood.tree.warm_up import warm_up


def main() -> None:
    suites: dict[str, Callable[[], Iterator[Comparison | Figure]]] = {
        "million": fitting.million_rows,
        "library": fitting.library,
        "formulas": formulas.against_boosting,
        "few-values": fitting.few_values,
        "hundred-thousand": fitting.hundred_thousand_rows,
        "measuring": measuring.measuring,
        "scaling": scaling.scaling,
        "serving": lambda: serving.serving(flags.mlserver),
    }
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--mlserver", type=Path, required=True, help="a venv with mlserver and mlserver-sklearn")
    parser.add_argument("--only", nargs="+", choices=suites, help="print these, and leave the docs alone")
    flags = parser.parse_args()
    warm_up()
    results = []
    for name in flags.only or suites:
        for result in suites[name]():
            print(" | ".join(report.cells(result)), flush=True)
            results.append(result)
    if not flags.only:
        report.publish_speed(results)


if __name__ == "__main__":
    main()
