// Formulas: all of a tree's as one table, and one case's as a sum.

import { html } from "../kit/dom.js";
import { exact, listed, percent, signed, sum, withUnit } from "../kit/format.js";
import { chanceOf, outcomeOf } from "../kit/outcomes.js";
import { card, folded, grid, gridRow, hint } from "../kit/widgets.js";
import { isWordFlag, rowsText, valueText } from "./summary.js";

const LONGEST_SET = 40; // letters, beside a column's name
const VALUES_NAMED = 3;

const subjectOf = (tree) =>
  tree.classes ? `the log-odds ${chanceOf(outcomeOf(tree), tree.classes[1])}` : inUnit(tree.target, tree.target_unit);

const inUnit = (name, unit) => (unit ? `${name} in ${unit}` : name);

const isLongSet = ({ values }) => values?.join(" or ").length > LONGEST_SET;

/** What there is to know of a term, beside its column's name. */
function termDetail(tree, term) {
  const { feature, kind, values, low, high } = term;
  if (kind === "is_missing") return "is missing";
  const tested = tree.features.find(({ name }) => name === feature);
  if (kind === "in" && isWordFlag(tree, tested)) return `is ${valueText(tree, tested, values[0])}`;
  if (kind === "in") return isLongSet(term) ? `is ${listed(values, VALUES_NAMED)}` : `is ${values.join(" or ")}`;
  return withUnit(`${exact(low)} to ${exact(high)}`, tested.unit);
}

const termHeading = (tree, term) => [
  `${term.kind === "value" ? "×" : "if"}\u00a0${term.feature} `,
  html("small", null, termDetail(tree, term)),
];

export function formulaTable(tree, rules) {
  const leafHeading = ({ leaf_id, rows }) => [`Leaf ${leaf_id}`, html("small", null, rowsText(tree, { rows }))];
  const lineOf = (heading, valueIn, write) =>
    html(
      "tr",
      null,
      html("th", { scope: "row" }, heading),
      rules.map(({ leaf_id, formula }) =>
        html(
          "td",
          { "data-leaf": leaf_id, class: valueIn(formula) < 0 ? "is-negative" : null },
          write(valueIn(formula)),
        ),
      ),
    );
  const lines = [
    lineOf(
      "Start",
      ({ intercept }) => intercept,
      (value) => exact(value).replace("-", "−"),
    ),
    tree.terms.map((term, at) =>
      lineOf(
        termHeading(tree, term),
        ({ coefficients }) => coefficients[at],
        (value) => (value ? signed(value) : "·"),
      ),
    ),
  ];
  const table = card(
    "The formulas",
    hint(
      `Find a row's leaf in the tree, and add up its column to get ${subjectOf(tree)}.`,
      tree.terms.some(({ kind }) => kind === "value") &&
        " A number outside the range beside its name counts as the nearer end.",
      tree.classes && " Log-odds of −2 are 12%, 0 is 50% and 2 is 88%.",
    ),
    grid("The formulas", ["Term", ...rules.map(leafHeading)], lines, "formulas"),
    smallPrint(tree, rules),
  );
  table.id = "formulas";
  return table;
}

/** The rest of what it takes to work out every answer by hand. */
function smallPrint(tree, rules) {
  const sets = tree.terms.filter(isLongSet);
  const fills = new Map(tree.terms.filter(({ kind }) => kind === "value").map(({ feature, fill }) => [feature, fill]));
  const limits = tree.classes
    ? []
    : rules.map(({ leaf_id, formula }) => `leaf ${leaf_id}, ${exact(formula.low)} to ${exact(formula.high)}`);
  return folded(
    null,
    "Long sets, missing numbers and limits",
    sets.map(({ feature, values }) => hint(`The ${values.length} values of ${feature}: ${values.join(", ")}.`)),
    fills.size > 0 &&
      hint(
        `A missing number counts as: ${[...fills].map(([feature, fill]) => `${feature} ${exact(fill)}`).join("; ")}.`,
      ),
    limits.length > 0 && hint(`An answer is held within its leaf's limits: ${limits.join("; ")}.`),
  );
}

/** A term's range is worth a word where it bends the line, or where it changes this cell. */
function numberRemark(tree, { feature, low, high, fill }, cell, range) {
  if (cell === null) return `is missing, so taken as ${exact(fill)}, held within ${range}`;
  const { min, max } = tree.features.find(({ name }) => name === feature);
  return low !== min || high !== max || parseFloat(cell) < low || parseFloat(cell) > high ? `held within ${range}` : "";
}

/** How an explanation's formula comes to its answer, line by line. */
export function caseSum(tree, { formula, term_values, prediction, probabilities }, row) {
  const tidy = (value) => Number(value.toPrecision(12));
  const products = formula.coefficients.map((coefficient, at) => tidy(coefficient * term_values[at]));
  const total = tidy(formula.intercept + sum(products));
  const lines = tree.terms.map((term, at) => {
    if (formula.coefficients[at] === 0) return null;
    const detail = termDetail(tree, term);
    const isNumber = term.kind === "value";
    const remark = isNumber ? numberRemark(tree, term, row[term.feature], detail) : detail;
    const what = [term.feature, " ", html("small", null, remark)];
    const working = isNumber
      ? `${exact(formula.coefficients[at])} × ${exact(term_values[at])}`
      : term_values[at]
        ? "yes"
        : "no";
    return gridRow([what, working.replaceAll("-", "−"), products[at] ? signed(products[at]) : "0"]);
  });
  const last = (name, figure) =>
    html("tr", { class: "total" }, html("td", { colspan: 2 }, name), html("td", null, figure.replace("-", "−")));
  const isHeld = !tree.classes && (total < formula.low || total > formula.high);
  return grid(
    "The sum",
    ["Term", "This case", "Adds"],
    [
      gridRow(["Start", "", exact(formula.intercept).replace("-", "−")]),
      lines,
      last(`Total: ${subjectOf(tree)}`, exact(total)),
      isHeld && last(`Held within ${exact(formula.low)} and ${exact(formula.high)}`, exact(prediction)),
      tree.classes &&
        last(
          `As a probability: 1 ÷ (1 + e^${exact(-total)})`.replace("-", "−"),
          percent(probabilities[String(tree.classes[1])]),
        ),
    ],
    "sum",
  );
}
