"""Each option is declared once, and shows in signatures, docstrings and the reference page."""

import inspect
import pydoc
import subprocess
import sys

import pytest

import gainwood
from gainwood.estimators import TreeClassifier, TreeRegressor
from gainwood.exports.dot import Framing
from gainwood.exports.sql import SqlOptions
from gainwood.library import reference
from gainwood.table.options import ReadOptions
from gainwood.usecases.drift import DriftOptions
from gainwood.usecases.evaluate import EvaluateOptions
from gainwood.usecases.explain import ExplainOptions
from gainwood.usecases.fit_options import FitOptions
from gainwood.usecases.inequality import GiniOptions
from gainwood.usecases.measures import MeasuresOptions
from gainwood.usecases.predict import PredictOptions
from gainwood.usecases.scan.options import ScanOptions
from tests.support.api import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

CALLS = {
    gainwood.fit: FitOptions,
    gainwood.inspect: ReadOptions,
    gainwood.scan: ScanOptions,
    gainwood.measure: MeasuresOptions,
    gainwood.inequality: GiniOptions,
    gainwood.Tree.predict: PredictOptions,
    gainwood.Tree.explain: ExplainOptions,
    gainwood.Tree.evaluate: EvaluateOptions,
    gainwood.Tree.drift: DriftOptions,
    gainwood.Tree.sql: SqlOptions,
    gainwood.Tree.dot: Framing,
    gainwood.Tree.image: Framing,
}
TABLE = {"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}


def test_nothing_generated_is_stale():
    stale = [path.name for path, text in reference.generated().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run: make reference"


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_a_call_spells_out_and_describes_each_option(call):
    parameters = inspect.signature(call).parameters
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values())
    for name, field in CALLS[call].model_fields.items():
        assert parameters[name].default is None and parameters[name].annotation is not inspect.Parameter.empty
        assert field.description and f"{name}: {field.description}" in " ".join(call.__doc__.split())


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_an_unknown_keyword_is_our_error(call):
    with pytest.raises(gainwood.GainwoodError, match="colour") as caught:
        call(None, colour=None)
    assert caught.value.code == "unknown_option"


def test_none_is_not_given_but_a_default_is():
    tree = gainwood.fit(table=TABLE, target="y", max_terms=None)
    assert type(tree) is gainwood.Tree
    with pytest.raises(gainwood.GainwoodError, match="max_terms doesn't apply"):
        gainwood.fit(TABLE, "y", max_terms=10)


def test_a_methods_warning_points_at_the_callers_line():
    tree = gainwood.fit(TABLE, "y")
    with pytest.warns(gainwood.GainwoodWarning) as caught:
        tree.predict({"x": [99]})
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("estimator", [TreeClassifier, TreeRegressor])
def test_help_describes_an_estimators_parameters(estimator):
    shown = pydoc.plain(pydoc.render_doc(estimator))
    options = set(estimator().get_params()) - {"random_state"}
    assert all(f" {name}: {FitOptions.model_fields[name].description[:30]}" in shown for name in options)
    assert "random_state" in shown


PROGRAM = """\
import datetime, numpy, gainwood
tree: gainwood.Tree = gainwood.fit("a.csv", 0, ignore="id", missing_values=[-9], class_weight={True: 2}, seed=None)
scan: gainwood.Scan = gainwood.scan("a.csv", tree_id=tree, thresholds=[datetime.date.today()])
gini: float = gainwood.inequality(values=numpy.ones(3)).gini_coefficient
gainwood.fit("a.csv", "y", max_dept=2)
gainwood.fit("a.csv", "y", prune="often")
tree.explain("a.csv", desired_min="much")
"""


@pytest.mark.slow
def test_mypy_finds_the_wrong_options_and_no_others():
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            "--config-file=",
            "--follow-imports=silent",
            "--cache-dir=.mypy_cache/user",
            "-c",
            PROGRAM,
        ],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert [line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line] == ["5", "6", "7"], done
