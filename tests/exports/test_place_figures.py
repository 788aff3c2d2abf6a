"""A card's place and months, as figures, as CSV and in its summary."""

import math
import re

import numpy as np
import pytest
from pytest import approx

from tests.exports.places import KINDS, ROWS, card, new_rows
from tests.exports.test_scorecard import csv_rows
from tests.support.scorecards import card_of_flats, effect_of, factors
from tests.support.tables import as_rows

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

PLACES = [kind for kind in KINDS if kind != "months"]


def zone_in_csv(rows, cells):
    """The CSV's row for some cells, by the rule that it states."""
    figures = {row["kind"]: float(row["value"]) for row in rows if row["kind"] in ("stretch", "reach")}
    for part in (row for row in rows if row["kind"] == "part"):
        found = re.search(part["value"].removeprefix("'"), cells[part["feature"].split(":")[0]] or "")
        cells = cells | {part["feature"]: found and found[1].strip()}
    zones = [row for row in rows if row["kind"] == "zone"]
    if figures:
        point = [cells[name] for name in re.findall(r"\[(.*?)\]", next(r for r in rows if r["kind"] == "rule")["text"])]

        def square(zone):
            north, east = float(point[0]) - float(zone["latitude"]), float(point[1]) - float(zone["longitude"])
            return north * north + (east * figures["stretch"]) * (east * figures["stretch"])

        nearest = None not in point and min((zone for zone in zones if zone["latitude"]), key=square)
        if nearest and math.sqrt(square(nearest)) <= figures["reach"]:
            return nearest
    levels = [heading for heading in rows[0] if heading.startswith("name: ")]
    by_names = {tuple(zone[level].removeprefix("'") for level in levels): zone for zone in zones}
    kept, found = [""] * len(levels), next(row for row in rows if (row["kind"], row["feature"]) == ("other", "place"))
    for at, level in enumerate(levels):
        name = cells[level.removeprefix("name: ")]
        if name and (tried := (*kept[:at], name, *kept[at + 1 :])) in by_names:
            kept, found = tried, by_names[tried]
    return found


@pytest.mark.parametrize("kind", PLACES)
def test_the_csv_is_enough_to_work_an_answer_out(kind):
    tree, new = card(kind), as_rows(new_rows(kind))
    reply, rows = tree.scorecard(), csv_rows(tree)
    assert not reply.exceptions
    totals = [effect_of(factors(tree)["area"], row["area"]) + float(zone_in_csv(rows, row)["effect"]) for row in new]
    assert np.exp(reply.base + np.array(totals)).clip(reply.low, reply.high) == approx(tree.predict(new).predictions)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


@pytest.mark.parametrize("kind", PLACES)
def test_the_reply_has_every_zone(kind):
    tree = card(kind)
    reply = tree.scorecard()
    place = reply.place
    assert set(place.columns) <= set(tree.summary.place) == set(KINDS[kind][0])
    assert place.importance + sum(factor.importance for factor in reply.factors) == approx(1)
    assert sum(zone.rows for zone in place.zones) == ROWS
    assert {zone.latitude is None for zone in place.zones[:9]} == {kind in ("names", "address")}
    in_csv = [(row["value"].removeprefix("'"), float(row["effect"])) for row in csv_rows(tree) if row["kind"] == "zone"]
    assert in_csv == [(zone.name, zone.effect) for zone in place.zones]
    assert f"2 factors (counting a place of {len(place.zones)} zones)" in tree.report()
    assert "<td>empty" not in tree.report()


def test_a_card_with_no_place_has_no_more_columns():
    tree = card_of_flats("log")
    assert tree.scorecard().place is None and tree.summary.place == []
    assert list(csv_rows(tree)[0]) == ["kind", "feature", "value", "effect", "text"]


def test_months_are_a_factor_beside_the_index():
    tree = card("months")
    by_name = factors(tree)
    months = by_name["sold: month"]
    dearest = max(months.tiers, key=lambda tier: tier.effect)
    assert {*dearest.values} <= {"Jun", "Jul", "Aug", "Dec"} and sum(tier.rows for tier in months.tiers) == ROWS
    assert by_name["sold"].points and sum(factor.importance for factor in by_name.values()) == approx(1)
    assert months.importance > by_name["sold"].importance > 0
    assert dearest.values in [term.values for term in tree.summary.terms if term.kind == "in_months"]
    assert len([row for row in csv_rows(tree) if (row["kind"], row["feature"]) == ("category", "sold: month")]) == 12
