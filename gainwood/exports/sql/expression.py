"""The model's arithmetic in SQL, over each column's clean value."""

from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

import numpy as np
from pydantic import Field

from gainwood.arrays import Floats
from gainwood.errors import InvalidInput, quote, suggest
from gainwood.exports.sql.columns import sent_name, value_of
from gainwood.exports.sql.dialects import DIALECTS, DialectName
from gainwood.exports.sql.place import place_effect
from gainwood.exports.sql.prepared import PreparedValue, comment_on
from gainwood.exports.sql.reading import NamedValues
from gainwood.limits import LIBRARY_LIMITS, Limits
from gainwood.model.conditions import Condition, condition_into, conditions_of
from gainwood.model.families import Classes
from gainwood.model.formulas import Formulas, Term
from gainwood.model.regions import Region, leaf_regions
from gainwood.model.tree import Tree
from gainwood.options import Options
from gainwood.table.cells.dates import DAY
from gainwood.table.cells.text import Label, label_text
from gainwood.table.schema import ColumnSchema
from gainwood.table.types.categories import known_code

SqlOutput: TypeAlias = Literal["prediction", "leaf_id", "probability", "score"]

_LARGEST_LOG_ODDS = 700  # a little past this, PostgreSQL's EXP raises an error


class SqlOptions(Options):
    output: SqlOutput = Field("prediction", description="What the expression gives.")
    class_: Label | None = Field(None, description="The class whose probability is given. By default, the last.")
    dialect: DialectName | None = Field(None, description="The database. Parts and units need it.")
    table: str | None = Field(None, min_length=1, description="The table's name or alias, to qualify each column.")
    raw: bool = Field(
        True, description="Take the columns as they were sent. If false, take clean numbers and ready-made parts."
    )


def to_sql(tree: Tree, options: SqlOptions, limits: Limits = LIBRARY_LIMITS) -> str:
    """One expression. A scorecard is the sum of its factors, and a tree is a CASE."""
    writer = _Writer(tree, options)
    sql = writer.card() if tree.scorecard and options.output != "leaf_id" else writer.case(writer.result, limits)
    sql = writer.steps.around(sql)
    schemas = [tree.features[feature].schema for feature in tree.used]
    names = [(options.raw and schema.part_of) or schema.name for schema in schemas]
    sql = DIALECTS[options.dialect].checked([sent_name(tree, name) for name in names], options.table, sql)
    sql = f"{sql}\n" if options.raw else f"{comment_on(schemas)}{sql}\n"
    limits.check_reply_bytes(len(sql), "Use /export")
    if "\0" in sql:
        detail = "A name or category holds a NUL character, which SQL can't. Remove it from the table, and fit again."
        raise InvalidInput("not_expressible", detail)
    return sql


def _chosen_class(tree: Tree, options: SqlOptions) -> int:
    """The index of the class whose probability is given."""
    if options.output == "probability" and not tree.classes:
        detail = "This tree predicts a number, so it has no probability. Set output to prediction or leaf_id."
        raise InvalidInput("conflicting_options", detail)
    if options.output == "score" and not tree.scale:
        raise InvalidInput("conflicting_options", "Only a card with a scale has scores. Fit one with the option scale.")
    if options.class_ is None:
        return len(tree.classes) - 1
    if options.output != "probability":
        raise InvalidInput("conflicting_options", "The option class needs output=probability. Add that, or drop it.")
    text = label_text(options.class_)
    code = known_code(ColumnSchema(tree.target.name, "categorical", tree.classes), text)
    if code is None:
        raise InvalidInput("unknown_class", f"The tree has no class {quote(text)}. {suggest(text, tree.class_names)}")
    return code


class _Writer:
    """The tests that find a row's leaf, and the sums that give its answer."""

    def __init__(self, tree: Tree, options: SqlOptions) -> None:
        self._tree = tree
        self._output = options.output
        self._class = _chosen_class(tree, options)
        self._dialect_name = options.dialect
        self._dialect = DIALECTS[options.dialect]
        self._literal = self._dialect.literal
        self._double = self._dialect.double
        self._is_raw = options.raw
        self.steps = NamedValues(self._dialect)
        schemas = {feature: tree.features[feature].schema for feature in tree.used}
        self._values = {
            feature: value_of(tree, schema, self._dialect, options.table, self.steps)
            if options.raw
            else PreparedValue(tree, schema, self._dialect, options.table)
            for feature, schema in schemas.items()
        }

    def case(self, result: Callable[[int], str], limits: Limits) -> str:
        """The expression that gives each row its leaf's result."""
        repeats_readings = self._is_raw and not self._dialect.names_values
        lines = self._nested(result) if repeats_readings else self._flat(result)
        return "\n".join(limits.within_reply(lines, "Use /export"))

    def _flat(self, result: Callable[[int], str]) -> Iterator[str]:
        """A WHEN for each leaf. A nested CASE overflows SQLite's parser near depth 22."""
        yield "CASE"
        for leaf, regions in leaf_regions(self._tree.nodes):
            yield f"  WHEN {self.tests(regions)} THEN {result(leaf)}"
        yield "END"

    def _nested(self, result: Callable[[int], str]) -> Iterator[str]:
        """A CASE for each split, so that a column is read once for each and not again in every leaf below."""
        nodes = self._tree.nodes
        leaves = set(nodes.leaves.tolist())
        ahead: list[int | str] = [0]
        while ahead:
            node = ahead.pop()
            if isinstance(node, str):
                yield node
            elif node in leaves:
                yield result(node)
            else:
                yield f"CASE WHEN {self._test(condition_into(self._tree, node + 1), int(nodes.feature[node]))} THEN"
                ahead += ["END", int(nodes.right[node]), "ELSE", node + 1]

    def card(self) -> str:
        """The root's formula, which is the base and the factors, plus the exceptions of a row's leaf, and its place."""
        formulas = self._tree.formulas
        assert formulas is not None
        intercepts, coefficients = formulas.intercepts, formulas.coefficients
        if scale := self._tree.scale if self._output == "score" else None:
            intercepts = np.rint(scale.at_even_odds + intercepts / scale.log_odds_per_point)
            coefficients = np.rint(coefficients / scale.log_odds_per_point)

        def exceptions(leaf: int) -> str:
            return self._sum(intercepts[leaf] - intercepts[0], coefficients[leaf] - coefficients[0])

        total = self._sum(intercepts[0], coefficients[0])
        if len(self._tree.nodes) > 1:
            total += f"\n      + {self.case(exceptions, LIBRARY_LIMITS)}"
        if place := self._tree.place:
            effect = place_effect(place, self._values, self._dialect_name, self.steps)
            in_points = scale and f"FLOOR(({effect}) / {self._literal(scale.log_odds_per_point)} + 0.5)"
            total += f"\n      + {in_points or effect}"
        if scale:
            return total
        return self._answer(self.steps.named(total) if self._is_raw or place else total, formulas, 0)

    def tests(self, regions: dict[int, Region]) -> str:
        tests = [
            self._test(condition, feature)
            for feature, region in regions.items()
            for condition in conditions_of(self._tree.features[feature], region)
        ]
        return " AND ".join(tests) or "1 = 1"

    def result(self, leaf: int) -> str:
        tree = self._tree
        if self._output == "leaf_id":
            return str(leaf)
        if tree.formulas:
            total = self._sum(tree.formulas.intercepts[leaf], tree.formulas.coefficients[leaf])
            return self._answer(total, tree.formulas, leaf)
        if self._output == "probability":
            return self._double(self._literal(float(tree.outcomes.values[leaf, self._class])))
        prediction = self._literal(tree.prediction(leaf))
        return prediction if tree.classes else self._double(prediction)

    def _test(self, condition: Condition, feature: int) -> str:
        """One condition. NULL passes no comparison, not even NOT IN, so each test that admits it says so."""
        value = self._values[feature]
        if condition.values:
            listed = ", ".join(map(value.constant, condition.values))
            test = f"{value.sql} {'IN' if condition.operator == 'in' else 'NOT IN'} ({listed})"
        elif condition.value is not None:
            test = f"{value.sql} {condition.operator} {value.constant(condition.value)}"
        elif condition.operator == "is_present":
            return f"{value.sql} IS NOT NULL"
        else:
            return f"{value.sql} IS NULL" if condition.includes_missing else "1 = 0"
        return f"COALESCE({test}, TRUE)" if condition.includes_missing else test

    def _answer(self, total: str, formulas: Formulas, leaf: int) -> str:
        """From a formula's total to what the expression gives."""
        tree = self._tree
        if self._output == "probability":
            log_odds = self._clipped(total, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)
            return f"1 / (1 + EXP({'-' if self._class else ''}{log_odds}))"
        if not isinstance(tree.family, Classes):
            function = tree.family.link.inverse_function
            amount = f"{function.upper()}({total})" if function else total
            return self._clipped(amount, float(formulas.low[leaf]), float(formulas.high[leaf]))
        first, last = map(self._literal, tree.classes)
        return f"CASE WHEN {total}\n      > {self._literal(tree.family.cutoff)} THEN {last} ELSE {first} END"

    def _sum(self, intercept: float, coefficients: Floats) -> str:
        """A formula. It starts from a double and keeps the terms' order, so it rounds as ours does."""
        addends = [self._double(self._literal(float(intercept)))]
        for at in np.flatnonzero(coefficients):
            coefficient, term = float(coefficients[at]), self._tree.leaf_model.terms[at]
            sign = "-" if coefficient < 0 else "+"
            addends.append(f"{sign} {self._literal(abs(coefficient))} * {self._term(term)}")
        return "\n      ".join(addends)

    def _term(self, term: Term) -> str:
        value = self._values[term.feature]
        if term.kind == "is_missing":
            return f"CASE WHEN {value.sql} IS NULL THEN 1 ELSE 0 END"
        if term.kind == "above":
            return f"CASE WHEN {value.number} > {self._literal(term.fill)} THEN 1 ELSE 0 END"
        if term.kind == "in_months":
            month = self._dialect.month(f"FLOOR({value.number} / {DAY})")
            return f"CASE WHEN {month} IN {self._dialect.listed(term.codes)} THEN 1 ELSE 0 END"
        if term.kind == "in":
            categories = self._tree.features[term.feature].schema.categories
            listed = ", ".join(value.constant(categories[code]) for code in term.codes)
            return f"CASE WHEN {value.sql} IN ({listed}) THEN 1 ELSE 0 END"
        return self._clipped(f"COALESCE({value.number}, {self._literal(term.value_if_missing)})", term.low, term.high)

    def _clipped(self, number: str, low: float, high: float) -> str:
        return self._dialect.clipped(number, self._double(self._literal(low)), self._double(self._literal(high)))
