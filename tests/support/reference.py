"""The slow and obvious way to do what the kernels do."""

from collections import Counter
from itertools import combinations, pairwise
from math import log2


def impurity(rows, criterion):
    """Rows are objects with the target in `y` and the weight in `w`."""
    total = sum(row["w"] for row in rows)
    if criterion == "squared_error":
        mean = sum(row["w"] * row["y"] for row in rows) / total
        return sum(row["w"] * (row["y"] - mean) ** 2 for row in rows) / total
    shares = Counter()
    for row in rows:
        shares[row["y"]] += row["w"] / total
    return (
        -sum(p * log2(p) for p in shares.values())
        if criterion == "entropy"
        else 1 - sum(p * p for p in shares.values())
    )


def gain(left, right, criterion):
    weights = [sum(row["w"] for row in side) for side in (left, right)]
    after = weights[0] * impurity(left, criterion) + weights[1] * impurity(right, criterion)
    return impurity(left + right, criterion) - after / sum(weights)


def every_cut(rows, feature):
    """Each way to part the rows by one feature, as (threshold or None, left, right)."""
    values = sorted({row[feature] for row in rows} - {None})
    if values and isinstance(values[0], str):
        sets = [(None, set(some)) for size in range(1, len(values)) for some in combinations(values, size)]
    else:
        sets = [((low + high) / 2, {v for v in values if v <= low}) for low, high in pairwise(values)]
    options = [(threshold, some | missing) for threshold, some in sets for missing in (set(), {None})]
    for threshold, some in [*options, (None, set(values))]:
        left, right = [row for row in rows if row[feature] in some], [row for row in rows if row[feature] not in some]
        if left and right:
            yield threshold, left, right


def passes(row, condition):
    value = row[condition["feature"]]
    if value is None:
        return condition["includes_missing"]
    return {
        "<=": lambda: value <= condition["value"],
        ">": lambda: value > condition["value"],
        "in": lambda: value in condition["values"],
        "not_in": lambda: value not in condition["values"],
        "is_present": lambda: True,
        "is_missing": lambda: False,
    }[condition["operator"]]()


def rows_by_node(nodes, rows):
    reaching = [rows]
    for node in nodes[1:]:
        reaching.append([row for row in reaching[node["parent"]] if passes(row, node["condition"])])
    return reaching
