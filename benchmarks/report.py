"""Results as the tables in the docs. Only measurements are published, never targets.

`measured.json` holds each suite's latest rows, so that one suite can be measured again without the others. The page
decides where they go: the rows of the suites that a marker names are put between it and the next closing marker.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from benchmarks.results import Comparison, Figure

Row = dict[str, str]  # from a column's heading to its cell

DOCS = Path(__file__).parents[1] / "docs"
RECORD = Path(__file__).with_name("measured.json")
_PLACE = re.compile(r"(?P<start><!-- measured:?(?P<names>[\w -]*)-->\n).*?(?P<end><!-- /measured -->)", re.DOTALL)


@dataclass
class Measured:
    """The published speed figures."""

    machine: str
    suites: dict[str, list[Row]]

    @classmethod
    def load(cls) -> Self:
        return cls(**json.loads(RECORD.read_text()))

    def save(self) -> None:
        RECORD.write_text(json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n")

    def rows(self, name: str) -> list[Row]:
        """A suite's rows. Those of `measuring` that read a file go by the name `reading`."""
        if name in ("measuring", "reading"):
            return [row for row in self.suites["measuring"] if row["Work"].startswith("Read") == (name == "reading")]
        return self.suites[name]

    def filled_in(self, page: str) -> str:
        """The page, with these figures between its markers."""

        def filled(place: re.Match[str]) -> str:
            names = place["names"].split()
            return _holding(place, self._text(names)) if names[0] in ("machine", "reading", *self.suites) else place[0]

        return _PLACE.sub(filled, page)

    def _text(self, names: list[str]) -> str:
        if names == ["machine"]:
            return self.machine
        rows = [row for name in names for row in self.rows(name)]
        comparisons = [row for row in rows if "Against" in row]
        figures = [row for row in rows if "Against" not in row]
        return "\n\n".join(_table(kind) for kind in (comparisons, figures) if kind)


def publish_suite(name: str, results: Iterable[Comparison | Figure], machine: str) -> Measured:
    """Replace one suite's rows, in the record and then in docs/benchmarks.md."""
    rows = [as_row(result) for result in results]
    measured = Measured.load()
    measured.machine = machine
    measured.suites[name] = rows
    measured.save()
    page = DOCS / "benchmarks.md"
    page.write_text(measured.filled_in(page.read_text()))
    return measured


def publish(name: str, text: str) -> None:
    """Replace what stands between the page's two markers of this name."""

    def filled(place: re.Match[str]) -> str:
        return _holding(place, text) if place["names"].strip() == name else place[0]

    path = DOCS / "benchmarks.md"
    path.write_text(_PLACE.sub(filled, path.read_text()))


def as_row(result: Comparison | Figure) -> Row:
    if isinstance(result, Figure):
        return {"Work": result.work, "Time": _amount(result.seconds, "s")}
    row = {
        "Work": result.work,
        "Against": result.against,
        "Gainwood": _amount(result.ours, result.unit),
        "Other": _amount(result.theirs, result.unit),
        "Ratio": f"{_number(result.ratio)}× as {result.quality}",
    }
    return row | {"Scores of the two": result.check} if result.check else row


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def _table(rows: list[Row]) -> str:
    header = list(dict.fromkeys(heading for row in rows for heading in row))
    return markdown_table(header, ([row.get(heading, "") for heading in header] for row in rows))


def _holding(place: re.Match[str], text: str) -> str:
    return f"{place['start']}{text}\n{place['end']}"


def _number(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _amount(value: float, unit: str) -> str:
    return _number(value) + ("" if unit == "/s" else " ") + unit
