"""Small cards with a place or with months, and rows that try each way to a zone."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from tests.support.scorecards import fit

ROWS = 700
TOWNS = ["O'Neil", "=Évry", "横浜", "back\\slash", "Ash", "Birch", "Cedar", "R&D <5"]


def _sales(seed, rows):
    """Each town is a strip of the map, and has streets of the same names as the others'."""
    random = np.random.default_rng(seed)
    north, east = random.random((2, rows))
    town, street = (east * len(TOWNS)).astype(int), random.integers(12, size=rows)
    table = pd.DataFrame({"area": random.integers(25, 120, rows)})
    table["lat"], table["lon"] = (53.3 + 0.12 * north).round(4), (-6.35 + 0.2 * east).round(4)
    table["where"] = [f"{a:.4f}, {b:.4f}" for a, b in zip(table.lat, table.lon, strict=True)]
    table["town"], table["street"] = np.array(TOWNS)[town], [f"{'ABCDEFGHIJKL'[at]}ay Road" for at in street]
    table["address"] = [f"{at % 90 + 1} {row.street}, {row.town}" for at, row in enumerate(table.itertuples())]
    table["sold"] = (pd.Timestamp("1967-01-01") + pd.to_timedelta(random.integers(2190, size=rows), "D")).astype(str)
    totals = {
        "map": np.sin(5 * north) * np.sin(5 * east) / 2,
        "names": np.sin(3 * town) / 2 + np.sin(7 * street + town * street) / 5,
        "months": 0.3 * table.sold.str[5:7].isin(["06", "07", "08", "12"]) + table.sold.str[:4].astype(int) % 60 / 20,
    }
    return table, totals, np.log(15 * table.area) + random.normal(0, 0.03, rows)


# The columns of each kind of card, and what its prices follow.
KINDS = {
    "coordinates": (["lat", "lon"], ["map"]),
    "one cell": (["where"], ["map"]),
    "names": (["town", "street"], ["names"]),
    "address": (["address"], ["names"]),
    "both": (["lat", "lon", "town", "street"], ["map", "names"]),
    "months": (["sold"], ["months"]),
}


@cache
def card(kind):
    table, totals, total = _sales(0, ROWS)
    columns, causes = KINDS[kind]
    prices = np.exp(total + sum(totals[cause] for cause in causes)).round()
    place = {} if kind == "months" else {"place": columns}
    return fit(table[[*columns, "area"]].assign(y=prices), folds=0, link="log", **place)


def new_rows(kind):
    """Columns of cells. After ordinary rows come missing, far and unknown ones, and those between two centres."""
    table, _, _ = _sales(1, 80)
    table = table.astype(object)
    points = [(0, 0), (None, -6.3), (53.35, None), (40.4, -3.7), (95, 400), (53.43, -6.2), (53.6, -6.2), (0, -6.3)]
    if place := card(kind).record.tree.place:
        centres = place.zoning.centres.T[:7]
        points += [*map(tuple, centres[:2]), *(tuple((a + b) / 2) for a, b in combinations(centres, 2))]
    for at, (lat, lon) in enumerate(points):
        table.loc[at, ["lat", "lon", "where"]] = lat, lon, None if None in (lat, lon) else f"{lat:.4f}, {lon:.4f}"
    names = [("Ash", "New Road"), ("Atlantis", "Bay Road"), (None, "Bay Road"), ("Ash", None), (None, None)]
    for at, (town, street) in enumerate(names * 2, -len(names)):
        table.loc[at % 80, ["town", "street", "address"]] = (
            town,
            street,
            ", ".join(filter(None, [street, town])) or None,
        )
    days = ["1969-05-31 23:59:59", "1969-06-01", "1970-01-01", "1969-12-31 23:59:59", "2024-02-29", "2100-08-31", None]
    table.loc[: len(days) - 1, "sold"] = days
    return {name: table[name].tolist() for name in [*KINDS[kind][0], "area"]}
