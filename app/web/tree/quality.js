// The tab on how good a model is: where it errs, the error at each size, which columns matter, and where to draw the line.

import { bars, lineChart } from "../kit/charts.js";
import { counted, listed, number, percent } from "../kit/format.js";
import { card, hint, pair } from "../kit/widgets.js";
import { cutoffsCard } from "./cutoffs.js";
import { groupsCard } from "./groups.js";
import { heldOutCards } from "./held-out.js";
import { isScorecard } from "./summary.js";

const ERRORS = {
  mse: "Mean squared error",
  mae: "Mean absolute error",
  brier: "Brier score",
  brier_plus_error: "Brier score + error rate",
  balanced_brier_plus_error: "Brier score + error rate, with classes balanced",
  weighted_brier_plus_error: "Brier score + error rate, with costs",
};
const MOST_BARS = 12;

export const qualityTab = (tree) => [
  tree.validation && !(tree.classes?.length > 2) && heldOutCards(tree),
  pair(
    !isScorecard(tree) && [card("Error by size", errorBySize(tree)), card("Which columns matter", importance(tree))],
    groupsCard(tree),
  ),
  tree.classes?.length === 2 && cutoffsCard(tree),
];

function errorBySize({ validation, leaves }) {
  if (!validation) return hint("No rows were held out, so no sizes were compared.");
  const points = validation.sizes.map(({ leaves, error, standard_error }) => ({
    x: leaves,
    y: error,
    low: error - standard_error,
    high: error + standard_error,
    text: `${counted(leaves, "leaf", "leaves")}: ${number(error)} ± ${number(standard_error, 2)}`,
  }));
  return lineChart({
    lines: [{ points }],
    x: { title: "Leaves", isLog: true, low: 1, high: 2 },
    y: { title: ERRORS[validation.metric] },
    marks: points
      .filter(({ x }) => x === leaves)
      .slice(0, 1)
      .map(({ x, y }) => ({ x, y, text: "this tree" })),
    caption:
      "On held-out rows, with one standard error shaded. The same rows chose the size, so the scores are slightly hopeful.",
  });
}

function importance({ features, excluded, terms, parts }) {
  const used = features.filter(({ tested }) => tested);
  const names = (some) =>
    listed(
      some.map(({ name, column }) => name ?? column),
      12,
    );
  const isSource = ({ name }) => parts.some(({ column }) => column === name);
  const unused = features.filter((feature) => !feature.tested && !isSource(feature));
  return [
    hint(
      terms.length > 0
        ? "How far the answers move when a column is shuffled, as a share of that for all columns."
        : "Each column's share of the error that the tree removes from its training rows.",
    ),
    bars(
      used
        .slice(0, MOST_BARS)
        .map(({ name, importance }) => ({ label: name, size: importance, text: percent(importance) })),
    ),
    used.length > MOST_BARS && hint(`Smaller: ${names(used.slice(MOST_BARS))}.`),
    unused.length > 0 && hint(`Never used: ${names(unused)}.`),
    excluded.length > 0 && hint(`Not used whole, as empty or as ids: ${names(excluded)}.`),
  ];
}
