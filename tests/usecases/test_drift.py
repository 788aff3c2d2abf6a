import json

import numpy as np
import pytest
from scipy.stats import fisher_exact

import gainwood
from gainwood.measures.shift import p_values_of_shares, stability_index
from tests.support.api import ROOMS, assert_problem, warnings_of

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

SHOPS = np.array([f"shop {number}" for number in range(300)])


def draw(rng, rows):
    """Columns of the kinds that tempt a test to cry wolf: skewed, tied, gappy, and with many rare categories."""
    size = rng.lognormal(4, 0.5, rows)
    return {
        "size": size,
        "rooms": rng.poisson(2, rows).astype(float),
        "lift": (rng.random(rows) < 0.97).astype(float),
        "age": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(40, 10, rows)),
        "town": rng.choice(["a", "b", "c", "d"], rows, p=[0.6, 0.3, 0.09, 0.01]),
        "shop": rng.choice(SHOPS, rows),
        "y": size + rng.normal(0, 10, rows),
    }


def fit(table, **options):
    features = ["size", "rooms", "lift", "age", "town", "shop"]
    return gainwood.fit(table, target="y", features=features, **{"prune": "none", "folds": 0} | options)


def rows_of(table, rows):
    return {name: column[rows] for name, column in table.items()}


def histograms(tree):
    return [feature.histogram for feature in tree.record.tree.features]


def drifted(report):
    return {feature.name for feature in report.features if feature.drifted}


@pytest.fixture(scope="module")
def tree():
    return fit(draw(np.random.default_rng(0), 2000), max_leaf_nodes=8)


@pytest.mark.parametrize(
    "training, new, runs", [(40, 40, 100), (2000, 40, 100), (300, 300, 100), (40, 40_000, 20), (600, 40_000, 20)]
)
def test_fresh_rows_from_the_same_source_rarely_raise_an_alarm(training, new, runs):
    rng = np.random.default_rng(training + new)
    alarms = [fit(draw(rng, training)).drift(draw(rng, new)).drifted for _ in range(runs)]
    assert np.mean(alarms) <= 0.05


def test_rows_that_come_in_clusters_raise_no_more_alarms():
    rng = np.random.default_rng(1)

    def visits():
        patients = np.repeat(np.arange(40), 20)
        return rows_of(draw(rng, 40), patients) | {"patient": patients}

    reports = []
    for _ in range(20):
        tree, new = fit(visits(), cluster="patient", folds=2, max_depth=2), visits()
        reports += [tree.drift(new), tree.drift({name: new[name] for name in new if name != "patient"})]
    assert np.mean([report.drifted for report in reports]) <= 0.05


@pytest.mark.parametrize("rows", [40, 4000])
@pytest.mark.parametrize(
    "name, change, share",
    [
        ("size", lambda cells: cells * 0.0929, "out_of_range_share"),
        ("size", lambda cells: cells * np.nan, "missing_share"),
        ("town", lambda cells: np.char.add(cells, " city"), "unseen_share"),
        ("town", lambda cells: np.where(cells == "a", "c", cells), None),
        ("age", lambda cells: cells + 15, None),
        ("lift", lambda cells: 1 - cells, None),
    ],
)
def test_what_moved_is_named_first(tree, rows, name, change, share):
    new = draw(np.random.default_rng(2), rows)
    report = tree.drift(new | {name: change(new[name])})
    assert report.drifted and drifted(report) == {name} and report.features[0].name == name
    assert report.leaves.drifted == (name == "size")
    assert share is None or getattr(report.features[0], share) > 0.8


def test_the_index_is_that_of_the_textbook():
    tree = gainwood.fit({"x": ["a"] * 50 + ["b"] * 50, "y": [0, 1] * 50}, target="y")
    psi = tree.drift({"x": ["a"] * 80 + ["b"] * 20}).features[0].psi
    assert psi == pytest.approx(0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5))
    assert stability_index(np.array([5.0, 5, 0]), np.array([500.0, 500, 0])) == 0


@pytest.mark.parametrize("table", [(200, 2000, 14, 40), (2, 40, 12_000, 40_000), (0, 300, 9, 300), (20, 40, 36, 40)])
def test_p_values_are_near_fishers(table):
    old, training, new, rows = table
    exact = fisher_exact([[old, training - old], [new, rows - new]]).pvalue
    (found,) = p_values_of_shares(np.array([old / training]), training, np.array([new / rows]), rows)
    assert exact / 3 < found < exact * 3


@pytest.mark.parametrize("rows, has_classes", [(200, True), (25_000, True), (25_000, False)])
def test_histograms_are_coarse_and_ignore_the_order_of_rows(rows, has_classes):
    rng = np.random.default_rng(3)
    table = draw(rng, rows)
    if has_classes:
        table["y"] = table["y"] > 60
    tree = fit(table, max_depth=1)
    assert max(feature.psi for feature in tree.drift(table).features if feature.name != "shop") < 0.1
    kept = histograms(tree)
    assert kept == histograms(fit(rows_of(table, rng.permutation(rows)), max_depth=1))
    assert max(len(histogram.counts) for histogram in kept) <= 33


def test_counts_stand_for_repeated_rows():
    rng = np.random.default_rng(4)
    table, new = (draw(rng, 100) | {"n": rng.integers(0, 6, 100)} for _ in range(2))
    repeated, new_repeated = (rows_of(rows, np.repeat(np.arange(100), rows["n"])) for rows in (table, new))
    counted, plain = fit(table, frequency="n", max_depth=2), fit(repeated, max_depth=2)
    assert histograms(counted) == histograms(plain)
    found, expected = counted.drift(new), plain.drift(new_repeated)
    assert (found.rows, found.features, found.leaves) == (expected.rows, expected.features, expected.leaves)
    del new["n"]
    assert "absent_weight" in {warning.code for warning in counted.drift(new).warnings}


def test_out_of_counts_the_cases_with_no_labels():
    tree = gainwood.fit({"dose": [1, 2], "dead": [10, 400], "n": [500, 500]}, target="dead", out_of="n")
    assert not tree.drift({"dose": [1, 2], "n": [90, 110]}).drifted
    assert tree.drift({"dose": [1, 2], "n": [20, 180]}).drifted


def test_a_formula_tree_is_watched_after_it_is_saved(tmp_path):
    rng = np.random.default_rng(5)
    table, new = draw(rng, 300), draw(rng, 100)
    tree = gainwood.fit(table, target="y", features=["size", "town"], leaf_model="linear")
    tree.save(tmp_path / "tree.json")
    new["size"] *= 3
    assert drifted(tree.drift(new)) == {"size"}
    assert gainwood.load(tmp_path / "tree.json").drift(new) == tree.drift(new)


def test_a_tree_without_histograms_is_judged_by_its_ranges(tree, tmp_path):
    path = tmp_path / "tree.json"
    tree.save(path)
    document = json.loads(path.read_text())
    for feature in document["features"]:
        del feature["histogram"]
    path.write_text(json.dumps(document))
    new = draw(np.random.default_rng(6), 200)
    assert not gainwood.load(path).drift(new).drifted
    report = gainwood.load(path).drift(new | {"size": new["size"] * 0.0929})
    assert {feature.psi for feature in report.features} == {None}
    assert drifted(report) == {"size"} and report.features[0].name == "size" and report.leaves.drifted


@pytest.mark.parametrize(
    "histogram",
    [{"counts": [1]}, {"counts": [0, 0, 0]}, {"counts": [1] * 5, "cuts": [2, 1]}, {"counts": [1] * 4, "codes": [0]}],
)
def test_a_malformed_histogram_is_refused(api, rooms, histogram):
    document = api.get(f"/trees/{rooms['id']}/export")
    document["features"][0]["histogram"] = histogram
    assert_problem(api.http.post("/trees/import", json=document), 422, "invalid_document")


def test_the_route_takes_a_file_or_the_columns_in_use(api, rooms):
    assert api.ask(rooms, "drift", ROOMS)["drifted"] is False
    report = api.ask(rooms, "drift", data={"size": [300] * 20, "autolock": [0, 1] * 10})
    assert report["drifted"] and [feature["name"] for feature in report["features"]] == ["size", "autolock"]
    assert warnings_of(report) == {("absent_feature", "floor")}
    assert_problem(api.send(f"/trees/{rooms['id']}/drift", data=[]), 422, "empty_table")


@pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")
def test_a_table_of_many_rare_categories_does_not_drift_from_itself():
    random = np.random.default_rng(0)
    table = {"model": [f"m{n % 5000}" for n in random.zipf(1.15, 3000)], "y": random.normal(size=3000)}
    (feature,) = gainwood.fit(table, "y", features="model").drift(table).features
    assert (feature.psi, feature.drifted) == (pytest.approx(0), False)
