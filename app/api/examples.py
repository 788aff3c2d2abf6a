"""Bodies that work from /docs. Those for a stored tree suit the one that `FIT` makes."""

from typing import Any

from app.handlers.samples import ROOMS

NEW_ROOMS = [{"floor": 2, "size": 25, "autolock": 1}, {"floor": 3, "size": 18, "autolock": 0}]

INSPECT = {"data": ROOMS}
MEASURES = {"data": ROOMS, "x": "autolock", "y": "rented"}
SCAN = {"data": ROOMS, "target": "rented", "features": ["size"], "resamples": 199}
GINI = {"values": [541, 1463, 2445, 3438, 4437, 5401, 6392, 8304, 11904, 22261]}
FIT = {"data": ROOMS, "target": "rented", "name": "rooms"}
PREDICT = {"data": NEW_ROOMS}
EXPLAIN = {"data": NEW_ROOMS, "desired": True}
EVALUATE = {"data": ROOMS}
DRIFT = {"data": ROOMS}
REFIT = {"data": ROOMS, "keep_figures": True}  # for a scorecard
COMPARE = {"data": NEW_ROOMS, "other": "the id or alias of another tree"}
ALIAS = {"tree_id": "the id that POST /trees returned"}
IMPORT: dict[str, Any] = {
    "format_version": 4,
    "id": "t_00000000000000000000000000",
    "created_at": "2026-01-01T00:00:00Z",
    "name": "rooms by size",
    "target": {"name": "rented", "type": "categorical", "categories": [False, True]},
    "features": [{"schema": {"name": "size", "type": "numeric"}, "low": 18, "high": 45}],
    "class_weights": None,
    "interval_scale": None,
    "parameters": {
        "criterion": "gini",
        "weight": None,
        "positive": None,
        "class_weight": None,
        "missing_values": [],
        "max_depth": 1,
        "min_samples_split": 2,
        "min_samples_leaf": 1,
        "max_leaf_nodes": None,
        "min_impurity_decrease": 0,
        "ccp_alpha": 0,
        "category_discount": 0,
        "prune": "none",
        "folds": 0,
        "seed": 0,
    },
    "excluded": [],
    "training": {"accuracy": 12 / 13},
    "validation": None,
    "nodes": {
        "kind": [1, 0, 0],
        "feature": [0, -1, -1],
        "right": [2, -1, -1],
        "threshold": [27.5, 0, 0],
        "missing_left": [True, False, False],
        "code_starts": [0, 0, 0, 0],
        "codes": [],
        "rows": [13, 7, 6],
        "weight": [13, 7, 6],
        "impurity": [84 / 169, 12 / 49, 0],
        "values": [6, 7, 6, 1, 0, 6],
    },
}
