// A tree in a few words and figures.

import { cellText, counted, listed, number, percent, score } from "../kit/format.js";
import { amountText } from "../kit/outcomes.js";
import { tiles } from "../kit/widgets.js";
import { FEWEST_ROWS_TO_HOLD_OUT } from "../study/fields.js";
import { isPart } from "../study/reading.js";
import { sentAs } from "../study/trees.js";

const TESTED_ON = { random: "held-out rows", cluster: "held-out clusters", time: "later rows" };

export const hasFormulas = ({ parameters }) => parameters.leaf_model === "linear";

export const isScorecard = ({ parameters }) => parameters.leaf_model === "scorecard";

/** Whether a feature is a part that says only if its cell has some word: as false and true, or by the word's spellings. */
export const isWordFlag = (tree, { name, categories }) =>
  isPart(tree, name) &&
  ((categories?.[0] === false && categories[1] === true) ||
    new Set(categories?.map((word) => String(word).toLowerCase())).size === 1);

/** One of a feature's values in words. `cell` is null if it is missing. */
export function valueText(tree, feature, cell) {
  const isMissing = cell === null || cell === "";
  if (isWordFlag(tree, feature)) return isMissing || cell === false ? "no" : "yes";
  if (isMissing) return "unknown";
  return feature.categories ? String(cell) : cellText(cell, feature.unit);
}

const KINDS = { constant: "Decision tree", linear: "Tree with formulas", scorecard: "Scorecard" };

export const kindOf = ({ parameters }) => KINDS[parameters.leaf_model ?? "constant"];

/** The table's columns that a tree needs, whole or by their parts, the most important first. */
export const columnsUsed = (tree) => [
  ...new Set(tree.features.filter(({ tested }) => tested).map(({ name }) => sentAs(tree, name))),
];

export const sizeText = (tree) =>
  isScorecard(tree) ? counted(columnsUsed(tree).length, "column") : counted(tree.leaves, "leaf", "leaves");

/** The size of a tree or of a part of it. Where rows stood for counts, it is in cases. */
export const rowsText = ({ parameters }, { rows }) =>
  counted(rows, parameters.frequency || parameters.out_of ? "case" : "row");

/** The one score to rank trees by. With two classes accuracy says little, since one of them is often rare. */
export function mainScore({ r2, roc_auc, accuracy }) {
  if (accuracy === undefined) return `R² ${score(r2)}`;
  return roc_auc === null ? `accuracy ${percent(accuracy)}` : `AUC ${score(roc_auc)}`;
}

/** What sets this fit apart from another of the same file. */
export function howFitted({ parameters, options = {} }) {
  const { weight, frequency, exposure, cluster, time, increasing, decreasing, class_weight } = parameters;
  const phrases = [
    options.ignore?.length && `without ${listed(options.ignore, 4)}`,
    options.features?.length && `from ${counted(options.features.length, "chosen column")}`,
    weight && `weighted by ${weight}`,
    frequency && `counted by ${frequency}`,
    exposure && `per unit of ${exposure}`,
    cluster && `each ${cluster}'s rows kept together`,
    time && `in order of ${time}`,
    increasing?.length && `rising with ${listed(increasing)}`,
    decreasing?.length && `falling with ${listed(decreasing)}`,
    Object.keys(options.ordered ?? {}).length && `${listed(Object.keys(options.ordered))} in order`,
    options.categorical?.length && `${listed(options.categorical, 4)} as categories`,
    class_weight && costsText(class_weight),
    options.target_min !== undefined && `from ${number(options.target_min, 12)} up`,
    options.target_max !== undefined && `up to ${number(options.target_max, 12)}`,
    options.max_leaf_nodes && `at most ${options.max_leaf_nodes} leaves`,
    options.max_depth && `at most ${options.max_depth} deep`,
    options.min_samples_leaf && `leaves of at least ${counted(options.min_samples_leaf, "row")}`,
  ];
  return phrases.filter(Boolean);
}

const costsText = (costs) =>
  costs === "balanced"
    ? "classes balanced"
    : Object.entries(costs)
        .map(([label, cost]) => `missing ${label} costs ${cost}`)
        .join(", ");

export function scoreTiles(tree) {
  const terms = hasFormulas(tree) ? `and ${counted(tree.terms.length, "term")}, ` : "";
  const size = { name: kindOf(tree), figure: sizeText(tree), remark: `${terms}from ${rowsText(tree, tree)}` };
  return tiles(...(tree.validation ? heldOutScores(tree) : trainingScores(tree)), size);
}

/** The verdict's own figure comes first. Where rows repeat a building, it is there for known ones too. */
function heldOutScores(tree) {
  const { validation } = tree;
  const rows = TESTED_ON[validation.scheme ?? "random"];
  const tile = (name, key, show) => ({
    name,
    figure: show(validation[key]),
    remark: `against ${show(validation.baseline[key])} with no model`,
  });
  const [name, key, show] = tree.classes
    ? [`Accuracy on ${rows}`, "accuracy", percent]
    : Number.isFinite(validation.median_percent_error)
      ? ["Half of its answers are within", "median_percent_error", (error) => percent(error / 100)]
      : ["Root mean square error", "rmse", (error) => amountText(tree, Number(error.toPrecision(3)))];
  return [
    tile(name, key, show),
    validation.known && {
      name: "On known ones",
      figure: show(validation.known[key]),
      remark: "for further rows of them",
    },
    tree.classes
      ? validation.roc_auc !== null && tile("ROC AUC", "roc_auc", score)
      : tile(`R² on ${rows}`, "r2", score),
  ];
}

function trainingScores({ classes, training, rows }) {
  const remark = "on its own rows, which flatters it";
  return [
    classes
      ? { name: "Training accuracy", figure: percent(training.accuracy), remark }
      : { name: "Training R²", figure: score(training.r2), remark },
    {
      name: "Held-out score",
      figure: "None",
      remark:
        rows < FEWEST_ROWS_TO_HOLD_OUT
          ? `under ${FEWEST_ROWS_TO_HOLD_OUT} rows are too few to hold any out`
          : "it was fitted without folds",
    },
  ];
}
