"""The teacher, against gradient boosting that tries each cut on the rows themselves."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from gainwood.fitting.dataset import Dataset
from gainwood.fitting.formulas.kernels.boosting import grow_random_tree
from gainwood.fitting.formulas.teacher import taught_target
from gainwood.fitting.sample import Sample
from gainwood.table.schema import ColumnSchema


def sample_of(columns, target, has_classes=False, weight=None):
    """A column called `town` holds the codes of five categories. The others hold numbers."""
    schemas = [
        ColumnSchema(name, "categorical", tuple("vwxyz")) if name == "town" else ColumnSchema(name, "numeric")
        for name in columns
    ]
    target_schema = ColumnSchema("y", "categorical", ("no", "yes")) if has_classes else ColumnSchema("y", "numeric")
    data = Dataset(schemas, list(columns.values()), target_schema, target, weight)
    return Sample.drawn_from(data, data.subset())


def noisy(seed, rows, has_classes=False, is_weighted=False):
    """A sample with missing cells, two-valued and useless columns; and each row's true mean or probability."""
    random = np.random.default_rng(seed)
    size = random.uniform(-1, 1, rows)
    town = random.integers(0, 5, rows)
    lift = random.integers(0, 2, rows)
    signal = np.sin(3 * size) + np.array([1, -1, 0.5, -0.5, 0])[town] + lift * size
    truth = expit(signal) if has_classes else signal
    target = (random.random(rows) < truth).astype(float) if has_classes else truth + random.normal(size=rows)
    columns = {"age": random.normal(size=rows), "lift": lift * 1.0, "size": size, "town": town * 1.0}
    for name in ("age", "town"):
        columns[name][random.random(rows) < 0.05] = np.nan
    return sample_of(columns, target, has_classes, random.uniform(0.2, 3, rows) if is_weighted else None), truth


def slow_tree(sample, gradients, curvatures, features_by_level, may_cut, ridge):
    """The rows of each leaf. A node takes the allowed cut that most raises the sum of G² / (H + ridge)."""

    def step(rows):
        return gradients[rows].sum() / (curvatures[rows].sum() + ridge)

    def score(rows):
        return gradients[rows].sum() * step(rows)

    def cuts(rows, level):
        for feature, is_allowed in zip(features_by_level[level], may_cut[level], strict=True):
            bins = sample.bins[rows, feature]
            order = np.unique(bins).tolist()
            if sample.is_categorical[feature]:
                order = [bin_ for _, bin_ in sorted((step(rows[bins == bin_]), bin_) for bin_ in order)]
            for last in range(len(order) - 1):
                if is_allowed[last] or len(order) == 2:
                    goes_left = np.isin(bins, order[: last + 1])
                    yield [rows[goes_left], rows[~goes_left]]

    leaves = [np.arange(len(gradients))]
    for level in range(len(features_by_level)):
        best = [max([[rows], *cuts(rows, level)], key=lambda parts: sum(map(score, parts))) for rows in leaves]
        leaves = [rows for parts in best for rows in parts]
    return leaves


def slow_taught_target(sample):
    """100 Newton steps of a tenth, by trees of depth 5 on two features a level, drawn as the teacher draws them."""
    random = np.random.default_rng(0)
    link, inverse, ridge = (logit, expit, 5) if sample.family.classes else (np.array, np.array, 20)
    totals = np.full(len(sample.target), link(np.average(sample.target, weights=sample.weights)))
    for _ in range(100):
        predicted = inverse(totals)
        gradients = sample.weights * (sample.target - predicted)
        curvatures = sample.weights * (predicted * (1 - predicted) if sample.family.classes else 1)
        features_by_level = random.random((5, len(sample.schemas))).argsort()[:, :2]
        may_cut = random.random((5, 2, sample.bin_counts.max())) < 0.15
        for rows in slow_tree(sample, gradients, curvatures, features_by_level, may_cut, ridge):
            totals[rows] += 0.1 * gradients[rows].sum() / (curvatures[rows].sum() + ridge)
    return 0.3 * sample.target + 0.7 * inverse(totals)


@pytest.mark.parametrize("share_of_cuts", [0, 0.15, 1])
@pytest.mark.parametrize("seed", range(8))
def test_a_random_tree_takes_the_best_cuts_that_it_is_allowed(seed, share_of_cuts):
    sample, _ = noisy(seed, 200)
    random = np.random.default_rng(seed)
    gradients = sample.target - sample.target.mean()
    curvatures = random.uniform(0.1, 2, 200)
    features_by_level = np.array([random.permutation(4)[:3] for _ in range(4)])
    may_cut = random.random((4, 3, sample.bin_counts.max())) < share_of_cuts
    problem = (gradients, curvatures, features_by_level, may_cut, 3.0)

    leaf_of_row = grow_random_tree(sample.bins.T.copy(), sample.bin_counts, sample.is_categorical, *problem)
    leaves = [np.flatnonzero(leaf_of_row == leaf).tolist() for leaf in np.unique(leaf_of_row)]
    assert sorted(leaves) == sorted(rows.tolist() for rows in slow_tree(sample, *problem))
    assert len(leaves) > 4 or not share_of_cuts


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("has_classes", [False, True])
def test_the_taught_target_is_that_of_slow_boosting(has_classes, is_weighted):
    sample, _ = noisy(0, 150, has_classes, is_weighted)
    assert taught_target(sample) == pytest.approx(slow_taught_target(sample), abs=1e-9)


@pytest.mark.parametrize("has_classes", [False, True])
def test_teaching_halves_the_squared_distance_to_the_truth(has_classes):
    sample, truth = noisy(1, 1000, has_classes)
    assert np.mean((taught_target(sample) - truth) ** 2) < np.mean((sample.target - truth) ** 2) / 2


def test_a_class_becomes_a_probability_that_leans_its_way():
    sample, _ = noisy(2, 300, has_classes=True)
    distances = abs(taught_target(sample) - sample.target)
    assert distances.min() > 0 and distances.max() < 0.7
    assert taught_target(sample).min() > 0 and taught_target(sample).max() < 1


def test_with_nothing_to_cut_each_target_moves_towards_the_weighted_mean():
    target = np.array([0.0, 10.0, 20.0])
    sample = sample_of({"size": np.ones(3)}, target, weight=np.array([1.0, 1.0, 2.0]))
    assert taught_target(sample) == pytest.approx(0.3 * target + 0.7 * 12.5)


@pytest.mark.parametrize(("value", "has_classes"), [(7.5, False), (0.0, True), (1.0, True)])
def test_a_constant_target_stays(value, has_classes):
    sample = sample_of({"size": np.arange(50.0)}, np.full(50, value), has_classes)
    assert taught_target(sample) == pytest.approx(np.full(50, value), abs=1e-6)


def test_the_unit_of_the_target_does_not_matter():
    sample, _ = noisy(3, 300)
    in_other_units = replace(sample, target=1000 * sample.target + 32)
    assert taught_target(in_other_units) == pytest.approx(1000 * taught_target(sample) + 32)


def test_teaching_is_repeatable_and_leaves_the_sample_alone():
    sample, _ = noisy(4, 300)
    target = sample.target.copy()
    assert np.array_equal(taught_target(sample), taught_target(sample))
    assert np.array_equal(sample.target, target)
