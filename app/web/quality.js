// How good a tree is: its held-out score, the error at each size, and which columns matter.

import { bars, lineChart } from "./charts.js";
import { html } from "./dom.js";
import { counted, listed, number, percent } from "./format.js";
import { hint, tiles } from "./widgets.js";

const ERRORS = { mse: "Mean squared error", brier_plus_error: "Brier score + error rate", balanced_brier_plus_error: "Balanced Brier score + error rate" };
const MOST_BARS = 12;

export function headline({ classes, validation, training, leaves, depth, rows }) {
  const size = ["Size", counted(leaves, "leaf", "leaves"), `depth ${depth}, from ${counted(rows, "row")}`];
  if (!validation) {
    const flatters = "on its own rows, which flatters it";
    const fit = classes ? ["Training accuracy", percent(training.accuracy), flatters] : ["Training R²", number(training.r2, 2), flatters];
    return tiles(fit, ["Held-out score", "None", rows < 50 ? "under 50 rows are too few to hold any out" : "it was fitted without folds"], size);
  }
  const versus = (name, key, show) => [name, show(validation[key]), `against ${show(validation.baseline[key])} with no splits`];
  const decimal = (value) => (value === null ? "–" : (Math.round(value * 100) / 100 + 0).toFixed(2));
  const scores = classes
    ? [versus("Held-out accuracy", "accuracy", percent), versus("ROC AUC", "roc_auc", decimal), versus("Brier score (lower is better)", "brier", number)]
    : [versus("Held-out R²", "r2", decimal), versus("Typical error (RMSE)", "rmse", number)];
  return tiles(...scores, size);
}

export function scoreBySize({ validation, leaves }) {
  const title = html("h2", null, "Score by size");
  if (!validation) return [title, hint("This tree was not cross-validated, so no sizes were compared.")];
  const points = validation.sizes.map(({ leaves, error, standard_error }) => ({
    x: leaves, y: error, low: error - standard_error, high: error + standard_error,
    text: `${counted(leaves, "leaf", "leaves")}: ${number(error)} ± ${number(standard_error, 2)}`,
  }));
  const chosen = points.find(({ x }) => x === leaves);
  return [title, lineChart({
    lines: [{ points }],
    x: { title: "Leaves", isLog: true, low: 1, high: 2 },
    y: { title: ERRORS[validation.metric] },
    mark: chosen && { ...chosen, text: "this tree" },
    caption: "Error on held-out rows, with one standard error shaded. Lower is better.",
    width: 420,
    height: 240,
  })];
}

export function importance({ features, excluded }) {
  const shown = features.filter(({ tested }) => tested).slice(0, MOST_BARS);
  const names = (some) => listed(some.map(({ name, column }) => name ?? column), 12);
  const rest = features.filter((feature) => !shown.includes(feature));
  return [
    html("h2", null, "Feature importance"),
    hint("Each column's share of the impurity that the splits remove."),
    bars(shown.map(({ name, importance }) => [name, importance, percent(importance)])),
    rest.length > 0 && hint(`${rest.some(({ tested }) => tested) ? "Smaller or never used" : "Never used"}: ${names(rest)}.`),
    excluded.length > 0 && hint(`Left out as empty or as identifiers: ${names(excluded)}.`),
  ];
}
