"""The tests that lead to a node, singly and merged. Paths, rules, pictures and SQL are all made from these."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gainwood.errors import counted
from gainwood.table.schema import ColumnSchema
from gainwood.table.text import Label, label_text
from gainwood.tree.kernels.state import BY_CATEGORY, BY_THRESHOLD, LEAF
from gainwood.tree.model import Tree

Operator: TypeAlias = Literal["<=", ">", "in", "not_in", "is_missing", "is_present"]


@dataclass(frozen=True)
class Condition:
    """A test of one feature. A missing value passes it exactly when `includes_missing`."""

    feature: str
    operator: Operator
    value: int | float | str | None
    values: list[Label] | None
    includes_missing: bool
    text: str


@dataclass(frozen=True)
class Region:
    """The values of one feature that pass some tests."""

    above: float = -math.inf
    up_to: float = math.inf
    among: frozenset[int] | None = None
    except_for: frozenset[int] = frozenset()
    admits_missing: bool = True
    admits_present: bool = True

    def __and__(self, other: "Region") -> "Region":
        listed = [region.among for region in (self, other) if region.among is not None]
        excepted = self.except_for | other.except_for
        return Region(
            max(self.above, other.above),
            min(self.up_to, other.up_to),
            frozenset.intersection(*listed) - excepted if listed else None,
            frozenset() if listed else excepted,
            self.admits_missing and other.admits_missing,
            self.admits_present and other.admits_present,
        )

    def conditions(self, schema: ColumnSchema) -> list[Condition]:
        """One condition, or two for a range with both ends."""
        if self.admits_present and math.isfinite(self.above) and math.isfinite(self.up_to):
            ends = (
                Region(self.above, admits_missing=self.admits_missing),
                Region(up_to=self.up_to, admits_missing=self.admits_missing),
            )
            return [condition for end in ends for condition in end.conditions(schema)]
        operator, bound, codes = self._test()
        value = None if bound is None else schema.show(bound)
        values = None if codes is None else [schema.categories[code] for code in sorted(codes)]
        return [Condition(schema.name, operator, value, values, self.admits_missing, self.text(schema))]

    def _test(self) -> tuple[Operator, float | None, frozenset[int] | None]:
        if not self.admits_present:
            return "is_missing", None, None
        if self.among is not None:
            return "in", None, self.among
        if self.except_for:
            return "not_in", None, self.except_for
        if math.isfinite(self.up_to):
            return "<=", self.up_to, None
        return (">", self.above, None) if math.isfinite(self.above) else ("is_present", None, None)

    def text(self, schema: ColumnSchema, mention_missing: bool = True, most_listed: int | None = None) -> str:
        (operator, bound, codes), name = self._test(), on_one_line(schema.name)
        if bound is not None:
            is_range = operator == "<=" and math.isfinite(self.above)
            test = f"{schema.show(self.above)} < " if is_range else ""
            test += f"{name} {operator} {schema.show(bound)}"
        elif codes is not None:
            listed = [_category_text(schema.categories[code]) for code in sorted(codes)[:most_listed]]
            listed += [f"… {len(codes) - len(listed):,} more"] * (len(codes) > len(listed))
            verb = "is" if operator == "in" else "is not"
            test = f"{name} {verb} {listed[0]}" if len(codes) == 1 else f"{name} {verb} in {{{', '.join(listed)}}}"
        else:
            return f"{name} {operator.replace('_', ' ')}"
        return f"{test} or missing" if mention_missing and self.admits_missing else test


def on_one_line(text: str) -> str:
    return text if text.replace("\u3000", " ").isprintable() else json.dumps(text, ensure_ascii=False)


def _category_text(label: Label) -> str:
    text = label_text(label)
    could_mislead = text in ("missing", "present") or text.startswith("not ") or any(mark in text for mark in ',{}"')
    return json.dumps(text, ensure_ascii=False) if could_mislead else on_one_line(text)


def step_into(tree: Tree, node: int) -> tuple[int, Region]:
    """The feature that the node's parent tests, and the values that it sends this way."""
    nodes, parent = tree.nodes, int(tree.nodes.parent[node])
    is_left = node == parent + 1
    missing = bool(nodes.missing_left[parent]) == is_left
    if nodes.kind[parent] == BY_THRESHOLD:
        threshold = float(nodes.threshold[parent])
        region = (
            Region(up_to=threshold, admits_missing=missing) if is_left else Region(threshold, admits_missing=missing)
        )
    elif nodes.kind[parent] == BY_CATEGORY:
        codes = frozenset(nodes.left_codes(parent))
        region = (
            Region(among=codes, admits_missing=missing) if is_left else Region(except_for=codes, admits_missing=missing)
        )
    else:
        region = Region(admits_missing=missing, admits_present=is_left)
    return int(nodes.feature[parent]), region


def condition_into(tree: Tree, node: int) -> Condition:
    feature, region = step_into(tree, node)
    return region.conditions(tree.features[feature].schema)[0]


def _narrowed(regions: dict[int, Region], tree: Tree, node: int) -> dict[int, Region]:
    feature, region = step_into(tree, node)
    return regions | {feature: regions[feature] & region if feature in regions else region}


def regions_of(tree: Tree, node: int) -> dict[int, Region]:
    """What a row must have to reach a node, by feature, in the order first tested."""
    regions: dict[int, Region] = {}
    for step in tree.nodes.path(node)[1:]:
        regions = _narrowed(regions, tree, step)
    return regions


def leaf_regions(tree: Tree) -> Iterator[tuple[int, dict[int, Region]]]:
    """`regions_of` each leaf, in one pass."""
    along_path: list[dict[int, Region]] = [{}]
    for node, (depth, kind) in enumerate(zip(tree.nodes.depth.tolist(), tree.nodes.kind.tolist(), strict=True)):
        if node:
            along_path[depth:] = [_narrowed(along_path[depth - 1], tree, node)]
        if kind == LEAF:
            yield node, along_path[-1]


def merged_conditions(tree: Tree, regions: dict[int, Region]) -> list[Condition]:
    return [c for feature, region in regions.items() for c in region.conditions(tree.features[feature].schema)]


def rounded(value: float, spread: float = 0.0) -> str:
    """For people: five significant digits, or enough for a hundredth of `spread`. Usual sizes get no exponent."""
    needed = 3 + math.ceil(math.log10(abs(value)) - math.log10(spread)) if value and spread else 0
    digits = min(max(needed, 5), 15)
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def outcome_text(tree: Tree, node: int) -> str:
    target = on_one_line(tree.target.name)
    if not tree.classes:
        return f"{target} is about {rounded(tree.nodes.values[node, 0], tree.nodes.impurity[0] ** 0.5)}"
    if tree.positive is None:
        return f"{target} is {on_one_line(tree.class_names[tree.winners[node]])}"
    verb = "is" if tree.winners[node] else "is not"
    return f"{target} {verb} {' or '.join(map(_category_text, tree.positive))}"


def sentence(tree: Tree, leaf: int, regions: dict[int, Region], missing: set[int] | None = None) -> str:
    """A leaf's rule. Given the features that one row is `missing`, it speaks of missing values only for those."""
    clauses = []
    for feature, region in regions.items():
        schema = tree.features[feature].schema
        if missing is None:
            text = region.text(schema)
            clauses.append(
                f"({text})" if region.admits_missing and region.admits_present and len(regions) > 1 else text
            )
        else:
            clauses.append((Region(admits_present=False) if feature in missing else region).text(schema, False))
    opening = f"If {' and '.join(clauses)}, then" if clauses else "For every row,"
    return f"{opening} {outcome_text(tree, leaf)} ({_support(tree, leaf)})."


def _support(tree: Tree, leaf: int) -> str:
    count = int(tree.nodes.rows[leaf])
    rows = counted(count, "training row") + ", by weight" * (count > 1 and float(tree.nodes.weight[leaf]) != count)
    if not tree.classes:
        return f"the mean of {rows}"
    share = tree.shares[leaf, tree.winners[leaf]]
    return f"over 99% of {rows}" if 0.995 <= share < 1 else f"{share:.0%} of {rows}"
