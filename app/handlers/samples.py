"""Small tables to try the service on."""

import csv
import io
from dataclasses import dataclass

from pydantic import BaseModel

from app.errors import NotFound
from app.handlers.call import Call
from gainwood.errors import quote, suggest

# The same rooms as examples/rooms.csv, which an installed package doesn't have.
ROOMS: dict[str, list[object]] = {
    "floor": [4, 5, 3, 1, 6, 3, 4, 1, 2, 1, 1, 1, 3],
    "size": [30, 45, 32, 20, 35, 40, 38, 20, 18, 20, 22, 24, 25],
    "autolock": [1, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 0],
    "rented": [True, True, True, True, True, True, True, False, False, False, False, False, False],
}


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    target: str
    source: str


class SamplesReply(BaseModel):
    samples: list[Sample]


SAMPLES = [
    Sample("rooms", "Rooms for rent", "rented", "A Qiita tutorial on decision trees, by Hawaii"),
    Sample("iris", "Iris flowers", "species", "R. A. Fisher, as shipped with scikit-learn"),
    Sample("wine", "Wine cultivars", "cultivar", "M. Forina and others, as shipped with scikit-learn"),
    Sample(
        "breast_cancer", "Breast tumours", "diagnosis", "Wolberg, Street and Mangasarian, as shipped with scikit-learn"
    ),
    Sample("diabetes", "Diabetes a year on", "progression", "Efron and others, as shipped with scikit-learn"),
]


def sample_csv(name: str, call: Call) -> bytes:
    samples = {sample.name: sample for sample in SAMPLES}
    if name not in samples:
        raise NotFound("sample_not_found", f"There is no sample {quote(name)}. {suggest(name, samples)}")
    columns = ROOMS if name == "rooms" else _bundled(samples[name])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue().encode()


def _bundled(sample: Sample) -> dict[str, list[object]]:
    """One of the tables that scikit-learn ships. It is imported late, since that takes over a second."""
    from sklearn import datasets

    load = getattr(datasets, f"load_{sample.name}")
    table = load(scaled=False) if sample.name == "diabetes" else load()
    target = table.target_names[table.target] if "target_names" in table else table.target
    return dict(zip(table.feature_names, table.data.T.tolist(), strict=True)) | {sample.target: target.tolist()}
