"""What changed from one tree to another."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import gainwood
from gainwood.model.card import CardException
from gainwood.model.factors import Point, Seasons
from gainwood.usecases.fit import Fit
from tests.support.api import assert_problem
from tests.support.scorecards import LINKS, answers, card_of_flats, fit, flats, new_flats
from tests.usecases.test_cards_with_places import COLUMNS, card, dated_card, sales

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def edited(tree, **fields):
    """The same card with other figures."""
    model = tree.record.tree
    card = replace(model.scorecard, **fields)
    terms, intercepts, coefficients = card.as_formulas(model.nodes)
    formulas = replace(model.formulas, terms=terms, intercepts=intercepts, coefficients=coefficients)
    formulas = replace(formulas, term_means=np.zeros(coefficients.shape), term_gains=np.zeros(len(terms)))
    model = replace(model, scorecard=card, formulas=formulas, doubts=())
    return gainwood.Tree(Fit.of(replace(tree.record, tree=model), None))


def with_factor(tree, name, edit):
    """The card with one factor edited, or without it if `edit` gives None."""
    model = tree.record.tree
    factors = (
        edit(each) if each.name(model.features[each.feature].schema) == name else each
        for each in model.scorecard.factors
    )
    return edited(tree, factors=tuple(filter(None, factors)))


def texts(changes):
    return [change.text for change in changes]


def curve(*points):
    return lambda factor: replace(factor, points=tuple(Point(*each) for each in points), missing=0.0)


@pytest.mark.parametrize("link", LINKS)
def test_a_card_is_the_same_as_itself(link):
    tree = card_of_flats(link)
    got = tree.compare(tree, new_flats())
    assert (got.base, got.factors, got.exceptions, got.largest, got.changed_share) == (None, [], [], [], 0)


@pytest.mark.parametrize(
    "link, old, new, said",
    [
        ("identity", 100, 130, "+100 → +130 (+30)"),
        ("log", math.log(0.84), math.log(0.95), "-16% → -5% (+13%)"),
        ("logit", 0.5, 0.35, "+10 → +7 (-3)"),
    ],
)
def test_a_move_is_in_the_cards_own_units(link, old, new, said):
    before, after = (with_factor(card_of_flats(link), "size", curve((20, 0), (120, end))) for end in (old, new))
    assert texts(after.compare(before).factors) == [f"size changed: at 120: {said}."]


def test_curves_are_compared_at_the_points_of_both():
    straight, same, bent = (
        with_factor(card_of_flats("identity"), "size", curve((20, 0), *middle, (120, 100)))
        for middle in ([], [(50, 30)], [(50, 70)])
    )
    assert same.compare(straight).factors == []
    assert texts(bent.compare(straight).factors) == ["size changed: at 50: +30 → +70 (+40)."]


def test_categories_are_compared_by_name():
    towns, rents = ["Birch", "Cedar", "Elm"], [100, 200, 300]
    noise = np.tile([-1, 1], 60)
    old = fit({"town": towns * 40, "y": rents * 40 + noise}, folds=0, link="identity")
    new = fit({"town": ["Ash", *towns] * 30, "y": [400, *rents] * 30 + noise}, folds=0, link="identity")

    def tiers(**effects):
        def edit(factor, categories):
            listed = (factor.tiers[0]._replace(codes=(categories.index(k),), effect=v) for k, v in effects.items())
            return replace(factor, tiers=tuple(listed), other=0.0, missing=0.0)

        return edit

    old = with_factor(old, "town", lambda factor: tiers(Birch=-100.0, Elm=100.0)(factor, towns))
    new = with_factor(new, "town", lambda factor: tiers(Ash=50.0, Birch=-100.0, Elm=90.0)(factor, ["Ash", *towns]))
    assert texts(new.compare(old).factors) == ["town changed: Elm: +100 → +90 (-10); Ash: 0 → +50."]


def test_a_factor_added_or_removed_and_the_base():
    old = card_of_flats("identity")
    new = edited(with_factor(old, "size", lambda _: None), base=old.scorecard().base + 25)
    got, back = new.compare(old), old.compare(new)
    assert [(each.feature, each.change) for each in got.factors + back.factors] == [
        ("size", "removed"),
        ("size", "added"),
    ]
    assert got.base.after - got.base.before == 25 and got.base.text.endswith("(+25).") and got.rows is None


def test_cards_in_other_units_are_each_said_in_their_own():
    got = card_of_flats("log").compare(card_of_flats("identity"))
    size = next(each.text for each in got.factors if each.feature == "size")
    assert "% → " not in size and "%" in size and "(" not in size + got.base.text


def test_months():
    def summer(months):
        def edit(factor):
            others = tuple(month for month in range(1, 13) if month not in months)
            tier = factor.months[0]
            tiers = (tier._replace(codes=months, effect=math.log(1.3)), tier._replace(codes=others, effect=0.0))
            return Seasons(feature=factor.feature, months=tiers)

        return with_factor(dated_card(), "let: month", edit)

    assert texts(summer((5, 6, 7, 9)).compare(summer((6, 7))).factors) == ["let: month changed: May, Sep: 0% → +30%."]


def test_exceptions():
    tree = card_of_flats("identity")
    none, small, large = (edited(tree, exceptions=tuple(CardException(1, x) for x in xs)) for xs in ([], [20], [50]))
    (added,), (changed,), (removed,) = (
        b.compare(a).exceptions for a, b in [(none, small), (small, large), (large, none)]
    )
    assert (added.change, changed.change, removed.change) == ("added", "changed", "removed")
    assert added.text.endswith(": +20.") and changed.text.endswith(": +20 → +50.")


@pytest.mark.parametrize("kind", ["map", "names"])
def test_a_zone_that_moved(kind):
    old = card(kind)
    place = old.record.tree.place
    effects = place.zone_effects.copy()
    effects[-1] += math.log(1.5)
    (change,) = edited(old, place=replace(place, zone_effects=effects)).compare(old).factors
    assert (change.feature, change.change) == ("place", "changed") and old.compare(old).factors == []
    assert f"1 of {len(effects)} zones moved. {place.names[-1]}: " in change.text and "(+50%)" in change.text


def test_places_with_other_zones_are_compared_on_the_ground():
    table = sales("names", 1)
    table = table[table.town != "Ash"].assign(y=table.y * np.where(table.town == "Oak", 3, 1))
    new = fit(table, folds=0, link="log", place=COLUMNS["names"])
    assert "Oak" in new.compare(card("names")).factors[0].text.split("moved. ")[1].split(":")[0]
    assert "by lat, lon" in card("map").compare(new).factors[0].text.split("is now")[1]


def test_whose_amounts_move():
    old, new, rows = card_of_flats("log"), gainwood.fit(flats("log", 1), "y", folds=0), new_flats()
    got, ratios = new.compare(old, rows), answers(new, rows) / answers(old, rows) - 1
    assert got.factors is None and got.rows == 120 and got.changed_share == np.mean(np.abs(ratios) > 0.05)
    assert (got.percent_moves.p5, got.percent_moves.max) == approx(100 * np.quantile(ratios, [0.05, 1]))
    assert got.moves.mean == approx(np.mean(answers(new, rows) - answers(old, rows)))
    assert [each.row - 1 for each in got.largest] == np.argsort(-np.abs(ratios))[:10].tolist()
    assert f"Row {got.largest[0].row}: " in str(got)


def test_rows_keep_their_numbers_when_some_are_skipped():
    old, new = (gainwood.fit({name: [1, 2, 3], "y": [*labels]}, "y") for name, labels in (("a", "pqr"), ("b", "pqq")))
    with pytest.raises(gainwood.GainwoodError, match="one of"):
        new.compare(old, {"a": [1], "b": [1]})
    new = gainwood.fit({"b": [1, 2, 3], "y": [*"prq"]}, "y")
    got = new.compare(old, {"a": ["x", 1, 1, 2], "b": [1, "x", 1, 2]}, bad_rows="skip")
    assert (got.rows, got.changed_share) == (2, 0.5)
    assert [(each.row, each.before, each.after, each.move) for each in got.largest] == [(4, "q", "r", -1)]


def test_over_http(api):
    old, new = (api.fit(data=flats("logit", seed, 300), target="y", leaf_model="scorecard", folds=0) for seed in (0, 1))
    path, rows = f"/trees/{new['id']}/compare", new_flats()
    got = api.post(path, other=old["id"], data=rows)
    assert got["factors"] and got["changed_share"] == np.mean(
        np.array(api.predictions(old, rows)) != api.predictions(new, rows)
    )
    assert api.post(path, other=old["id"])["factors"] == got["factors"]
    assert_problem(api.send(path), 422, "missing_option", "other")
    assert api.send(path, other="nothing").status_code == 404
    amounts = api.fit(data=flats("log", rows=50), target="y")
    assert_problem(api.send(path, other=amounts["id"]), 422, "not_comparable", "an amount")
    assert_problem(api.send(f"/trees/{amounts['id']}/compare", other=amounts["id"]), 422, "missing_table", "scorecards")
