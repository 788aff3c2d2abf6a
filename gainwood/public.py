"""The names that `gainwood` has."""

from gainwood.errors import GainwoodError
from gainwood.exports.nodes import TreeNode
from gainwood.exports.rules import Rule
from gainwood.library import fit, inequality, inspect, load, measure, scan
from gainwood.library.fitted import Scorecard, Tree
from gainwood.notices import GainwoodWarning, Notice
from gainwood.usecases.drift import Drift
from gainwood.usecases.evaluate import ClassEvaluation, ValueEvaluation
from gainwood.usecases.explain import Explanation, Explanations
from gainwood.usecases.fit import FitSummary
from gainwood.usecases.inequality import Inequality
from gainwood.usecases.inspect import Inspection
from gainwood.usecases.measures import Association, Distribution
from gainwood.usecases.predict import Predictions
from gainwood.usecases.scan.reply import Scan

__all__ = [
    "Association",
    "ClassEvaluation",
    "Distribution",
    "Drift",
    "Explanation",
    "Explanations",
    "FitSummary",
    "GainwoodError",
    "GainwoodWarning",
    "Inequality",
    "Inspection",
    "Notice",
    "Predictions",
    "Rule",
    "Scan",
    "Scorecard",
    "Tree",
    "TreeNode",
    "ValueEvaluation",
    "fit",
    "inequality",
    "inspect",
    "load",
    "measure",
    "scan",
]
