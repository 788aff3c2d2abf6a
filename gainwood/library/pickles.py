"""Keep earlier releases' pickles loading. A pickle names each class by its module, and some modules have moved."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from gainwood.model import card, factors
from gainwood.storage.document import factor_from
from gainwood.storage.stored import StoredFactor

# Only the modules whose classes a tree, an estimator or a result can hold. Each class must stay importable there.
_MOVED = {
    "gainwood.exports.formulas": "gainwood.model.leaves",
    "gainwood.exports.record": "gainwood.storage.record",
    "gainwood.exports.stored": "gainwood.storage.stored",
    "gainwood.learn.drift": "gainwood.usecases.drift",
    "gainwood.learn.evaluate": "gainwood.usecases.evaluate",
    "gainwood.learn.explain": "gainwood.usecases.explain",
    "gainwood.learn.fit": "gainwood.usecases.fit",
    "gainwood.learn.inequality": "gainwood.usecases.inequality",
    "gainwood.learn.inspect": "gainwood.usecases.inspect",
    "gainwood.learn.measures": "gainwood.usecases.measures",
    "gainwood.learn.predict": "gainwood.usecases.predict",
    "gainwood.learn.scan.bands": "gainwood.usecases.scan.bands",
    "gainwood.learn.scan.reply": "gainwood.usecases.scan.reply",
    "gainwood.tree.answers": "gainwood.model.answers",
    "gainwood.tree.conditions": "gainwood.model.conditions",
    "gainwood.tree.features": "gainwood.model.features",
    "gainwood.tree.formulas.model": "gainwood.model.formulas",
    "gainwood.tree.histograms": "gainwood.model.histograms",
    "gainwood.tree.model": "gainwood.model.tree",
    "gainwood.tree.nodes": "gainwood.model.nodes",
    "gainwood.tree.ranking": "gainwood.model.ranking",
}
_REMOVED_PACKAGES = ("gainwood.learn", "gainwood.learn.scan", "gainwood.tree", "gainwood.tree.formulas")


class _FactorOfAnyShape(factors.Curve):
    """Format 3 had one class for every factor. Once its fields are known, it becomes that of its shape."""

    def __setstate__(self, fields: dict[str, Any]) -> None:
        factor = factor_from(StoredFactor(**fields))
        vars(self).update(vars(factor))
        object.__setattr__(self, "__class__", type(factor))


def alias_moved_modules() -> None:
    """Make each old name import its new module. Python imports `gainwood` before any of them, so that is in time."""
    sys.modules.update({name: ModuleType(name) for name in _REMOVED_PACKAGES})
    sys.modules.update({old: import_module(new) for old, new in _MOVED.items()})
    split = sys.modules["gainwood.model.scorecard"] = ModuleType("gainwood.model.scorecard")
    vars(split).update(Scorecard=card.Scorecard, CardException=card.CardException)
    vars(split).update(Point=factors.Point, Tier=factors.Tier, Factor=_FactorOfAnyShape)
