"""Gainwood's trees as scikit-learn estimators. They take raw frames, with text, dates and missing cells.

Their parameters are the options of `gainwood.fit`. Each is `None` by default, which means "not given".
`random_state` is scikit-learn's name for `seed`.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import make_dataclass, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

import gainwood
from gainwood.arrays import Floats
from gainwood.errors import InvalidInput
from gainwood.library.calls import parse_options, with_warnings
from gainwood.library.declarations import describe
from gainwood.model.families import Task
from gainwood.table.cells.text import MISSING_MARKERS, clean, label_text, number_label
from gainwood.table.options import ReadOptions
from gainwood.table.source import Source
from gainwood.table.types.categories import exact_code
from gainwood.usecases.context import LIBRARY
from gainwood.usecases.fit_options import FitOptions
from gainwood.usecases.predict import Predictions, PredictOptions, predict

__all__ = ["TreeClassifier", "TreeRegressor"]

# What `fit(X, y, sample_weight)` settles, and what only a file has.
_NOT_PARAMETERS = {
    "target",
    "task",
    "weight",
    "out_of",
    "positive",
    "encoding",
    "separator",
    "header_row",
    "first_data_row",
    "sheet",
    "bad_rows",
}
_OPTIONS = {name: field for name, field in FitOptions.model_fields.items() if name not in _NOT_PARAMETERS}
# scikit-learn finds parameters in the constructor's signature, so that is made from the options' one declaration.
_Parameters: Any = make_dataclass(
    "_Parameters",
    [(name, Any, None) for name in (*_OPTIONS, "random_state")],
    kw_only=True,
    eq=False,
    repr=False,
)


_PARAMETERS_TEXT = f"{describe(_OPTIONS)}\n    random_state: scikit-learn's name for `seed`."


class InvalidData(InvalidInput, ValueError):
    """Our error as the `ValueError` that scikit-learn's tools expect."""


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidData(error.code, error.detail) from None


class _TreeEstimator(_Parameters, BaseEstimator):  # type: ignore[misc]
    _task: ClassVar[Task]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit a tree, which is then `tree_`."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        columns = self._columns(X, is_fitting=True)
        self._names = list(columns)
        target = _unused_name(getattr(y, "name", None) or "y", columns)
        columns[target] = self._target(column_or_1d(y, warn=True))
        weight = None
        if sample_weight is not None:
            weight = _unused_name("sample_weight", columns)
            columns[weight] = _checked_weights(sample_weight)
        check_consistent_length(*columns.values())
        with _as_value_errors():
            self.tree_ = gainwood.fit(
                columns, target, task=self._task, weight=weight, **self._options(target, columns[target])
            )
        return self

    def _options(self, target: str, y: NDArray[Any]) -> dict[str, Any]:
        """The parameters as options of a fit, under which no cell of `y` is missing."""
        options: dict[str, Any] = self.get_params()
        state = options.pop("random_state")
        if state is not None and options["seed"] is None:
            options["seed"] = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31))
        parsed = parse_options(ReadOptions, {name: options[name] for name in ("missing_values", "missing_by_column")})
        labels = (
            {label_text(label) for label in set(y.tolist())} if parsed.missing_values or y.dtype == object else set()
        )
        if any(label.lower() in MISSING_MARKERS for label in labels):
            options["ordered"] = {**(options["ordered"] or {}), target: sorted(labels)}
        if in_target := [text for text in parsed.missing_values if label_text(number_label(text) or text) in labels]:
            options["missing_values"] = [text for text in parsed.missing_values if text not in in_target]
            own = parsed.missing_by_column
            options["missing_by_column"] = own | {name: [*own.get(name, ()), *in_target] for name in self._names}
        return options

    def apply(self, X: Any) -> NDArray[Any]:
        """Each row's leaf."""
        return self._predict(X).leaf_ids

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of what the tree explains, with that of its parts, in the order of `X`."""
        check_is_fitted(self)
        summary = self.tree_.summary
        column_of = {part.name: part.column for part in summary.parts}
        importances: defaultdict[str, float] = defaultdict(float)
        for feature in summary.features:
            importances[column_of.get(feature.name, feature.name)] += feature.importance
        return np.array([importances[clean(name)] for name in self._names])

    def _target(self, y: NDArray[Any]) -> NDArray[Any]:
        """The target's cells, checked as scikit-learn checks them."""
        raise NotImplementedError

    def _predict(self, X: Any) -> Predictions:
        check_is_fitted(self)
        columns = dict(zip(self._names, self._columns(X, is_fitting=False).values(), strict=True))
        with _as_value_errors():
            options = parse_options(PredictOptions, {"decimal": self.decimal, "date_order": self.date_order})
            result = predict(self.tree_.record.tree, Source.of(columns), options, LIBRARY)
        # Some fold of every cross-validation holds a column's extremes, so here that is no news.
        news = [notice for notice in result.warnings if notice.code != "out_of_range"]
        return with_warnings(replace(result, warnings=news))

    def _columns(self, X: Any, is_fitting: bool) -> dict[str, Any]:
        """A frame's columns as they are, or an array's as x0, x1, and so on."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=is_fitting, skip_check_array=True)
            return {str(name): X[name] for name in getattr(X, "column_names", X.columns)}
        if isinstance(X, list | tuple):
            X = np.array(X, dtype=object)  # left to itself, numpy would turn numbers beside text into text
        array = validate_data(self, X, reset=is_fitting, dtype=None, ensure_all_finite=False)
        return {f"x{index}": column for index, column in enumerate(array.T)}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def _unused_name(name: object, columns: dict[str, Any]) -> str:
    """A name for one more column. Names are compared as a table's reader cleans them."""
    taken = {clean(column) for column in columns}
    text = clean(str(name))
    while text in taken:
        text += "_"
    return text


def _checked_weights(sample_weight: Any) -> Floats:
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.ndim != 1:
        raise ValueError("sample_weight must hold one number for each row.")
    if not weights.any():
        raise ValueError("sample_weight must hold at least one number above zero.")
    return weights


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    __doc__ = f"A small decision tree that predicts a class. The fitted tree is `tree_`.\n\n{_PARAMETERS_TEXT}"

    _task = "classification"

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class."""
        winners = self._predict(X).answers.winners
        predictions: NDArray[Any] = self.classes_[self._places()[winners]]
        return predictions

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`."""
        known = self._predict(X).answers.probabilities
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, self._places()] = known
        return probabilities

    def predict_log_proba(self, X: Any) -> Floats:
        """The natural logarithm of each of those probabilities."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _target(self, y: NDArray[Any]) -> NDArray[Any]:
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        labels = self._labels()
        if "" in labels or len(set(labels)) < len(labels):
            raise ValueError("A class in y is blank, or two differ only in outer spaces. Clean the labels.")
        # Numbers and booleans keep their type, so that the tree's classes do.
        return y if y.dtype.kind in "biuf" else np.array(labels, dtype=object)[codes]

    def _labels(self) -> list[str]:
        """Each of `classes_`, as the tree spells it."""
        return [clean(label_text(label)) for label in self.classes_.tolist()]

    def _places(self) -> NDArray[Any]:
        """The place in `classes_` of each of the tree's classes. The tree lacks a class whose rows weigh nothing."""
        schema = self.tree_.record.tree.target
        places = np.empty(len(schema.categories), dtype=int)
        for place, label in enumerate(self._labels()):
            if (code := exact_code(schema, label)) is not None:
                places[code] = place
        return places


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    __doc__ = f"A small decision tree that predicts an amount. The fitted tree is `tree_`.\n\n{_PARAMETERS_TEXT}"

    _task = "regression"

    def predict(self, X: Any) -> Floats:
        """Each row's value."""
        return self._predict(X).predictions

    def _target(self, y: NDArray[Any]) -> NDArray[Any]:
        amounts: Floats = check_array(y, ensure_2d=False, dtype=float, input_name="y")
        return amounts
