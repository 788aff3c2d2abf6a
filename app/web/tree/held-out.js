// Each row's prediction by a fold that didn't see it, against the truth, and the rows that are furthest off.

import { fitOf } from "../fit/run.js";
import { ask } from "../kit/api.js";
import { lineChart } from "../kit/charts.js";
import { html } from "../kit/dom.js";
import { counted, exact, percent, shortened, signed, sum } from "../kit/format.js";
import { amountText, chanceOf, className, outcomeOf } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { axisFor } from "../kit/ticks.js";
import { card, field, grid, gridRow, hint, row, saveFile, select, smallButton } from "../kit/widgets.js";
import { partFields, readingFields } from "../study/fields.js";
import { sourceOf } from "../study/trees.js";
import { openAsCase } from "./case-form.js";
import { columnsUsed } from "./summary.js";

const MOST_DOTS = 2000;
const GROUPS = 10;
const ROWS_LISTED = 10;
const COLUMNS_LISTED = 6;
const IDS_LISTED = 2;
const LONGEST_CELL = 40;
const WIDE_RANGE = 20; // past this ratio of largest to least, the axes are logarithmic

export function heldOutCards(tree) {
  const result = liveResult({
    show: async (_, signal) => {
      const rows = await heldOutRows(tree, signal);
      if (!rows)
        return hint(
          "Each row's held-out prediction is kept only for a while after a fit on this page. Fit again to see them.",
        );
      return [
        card("Held-out predictions against the truth", (tree.classes ? calibration : scatter)(tree, rows)),
        card("Furthest off", furthest(tree, rows)),
      ];
    },
  });
  result.id = "held-out";
  return result;
}

/** Each as {number, predicted, truth}, with the table's first row as 1. Null if the server doesn't have them. */
async function heldOutRows(tree, signal) {
  if (!fitOf(tree.id)) return null;
  const job = await ask({ path: `jobs/${fitOf(tree.id).jobId}` }, signal).catch((error) => {
    if (error.code !== "job_not_found") throw error;
  });
  if (!job?.held_out_predictions) return null;
  return job.held_out_predictions
    .map((predicted, at) => ({ number: at + 1, predicted, truth: job.held_out_targets[at] }))
    .filter(({ predicted }) => predicted !== null);
}

const diagonal = (low, high) => [low, high].map((end) => ({ x: end, y: end }));

function scatter(tree, rows) {
  const step = Math.ceil(rows.length / MOST_DOTS);
  const drawn = rows.filter((_, at) => at % step === 0).sort((a, b) => a.predicted - b.predicted);
  const amounts = drawn.flatMap(({ predicted, truth }) => [predicted, truth]);
  const low = Math.min(...amounts);
  const high = Math.max(...amounts);
  const axis = { ...axisFor({ unit: tree.target_unit }), low, high, isLog: low > 0 && high > WIDE_RANGE * low };
  const pointOf = ({ number, predicted, truth }) => ({
    x: predicted,
    y: truth,
    text: `Row ${number}: predicted ${amountText(tree, predicted)}, and is ${amountText(tree, truth)}`,
  });
  return lineChart({
    lines: [{ isScatter: true, points: drawn.map(pointOf) }],
    x: { title: "Predicted", ...axis },
    y: { title: `True ${tree.target}`, ...axis, room: 34 },
    reference: diagonal(low, high),
    caption: `${step > 1 ? `One row in ${step}` : "Each row"}, by a model that didn't see it. On the line, it would be exactly right.`,
    height: 380,
  });
}

/** A dot for each row would be at 0 or at 1, so rows are grouped by their predictions. */
function calibration(tree, rows) {
  const sorted = rows.toSorted((a, b) => a.predicted - b.predicted);
  const groups = Map.groupBy(sorted, (_, at) => Math.floor((GROUPS * at) / sorted.length));
  const points = [...groups.values()].map((group) => {
    const [x, y] = ["predicted", "truth"].map((key) => sum(group.map((row) => row[key])) / group.length);
    return { x, y, text: `${counted(group.length, "row")}: predicted ${percent(x)}, and it was so for ${percent(y)}` };
  });
  const high = Math.max(...points.flatMap(({ x, y }) => [x, y]));
  return lineChart({
    lines: [{ points }],
    x: { title: `Predicted chance ${chanceOf(outcomeOf(tree), tree.classes[1])}`, low: 0, high, text: percent },
    y: { title: "Share for which it was so", low: 0, high, text: percent },
    reference: diagonal(0, high),
    caption: "Each tenth of the rows, unweighted. On the straight line, its chances would be exactly right.",
    height: 380,
  });
}

function furthest(tree, rows) {
  const isInPercent = !tree.classes && rows.every(({ predicted, truth }) => predicted > 0 && truth > 0);
  const gapOf = ({ predicted, truth }) => (isInPercent ? Math.log(truth / predicted) : truth - predicted);
  const side = select({ 0: "either way", "-1": "below its prediction", 1: "above its prediction" });
  const list = liveResult({
    request: () => Number(side.value),
    show: (sign, signal) => {
      const sizeOf = (row) => (sign ? sign * gapOf(row) : Math.abs(gapOf(row)));
      const worst = rows.filter((row) => sizeOf(row) > 0).sort((a, b) => sizeOf(b) - sizeOf(a));
      return rowsGrid(tree, worst.slice(0, ROWS_LISTED), isInPercent, signal);
    },
  });
  const save = () => {
    const lines = rows.map(({ number, truth, predicted }) => `${number},${truth},${predicted}\n`);
    saveFile(new Blob(["row,truth,held_out_prediction\n", ...lines], { type: "text/csv" }), "held-out.csv");
  };
  return [
    row(field("The truth is", side), smallButton("Download all rows", save)),
    list,
    hint(
      "Row 1 is the first row of data. Each may be a slip in the table, a bargain, or something that the model can't see.",
    ),
  ];
}

async function rowsGrid(tree, rows, isInPercent, signal) {
  const { names, cells } = await cellsOf(tree, rows, signal);
  const lineOf = ({ number, predicted, truth }, at) => {
    const own = names.map((name) => shortened(exact(cells[at][name] ?? "–"), LONGEST_CELL));
    const open = () => openAsCase(tree, cells[at]);
    const label = cells ? smallButton(String(number), open, { "aria-label": `Try row ${number} as a case` }) : number;
    if (tree.classes) {
      const outcome = Number.isInteger(truth) ? className(outcomeOf(tree), tree.classes[truth]) : percent(truth);
      return gridRow([label, outcome, percent(predicted), ...own]);
    }
    const gap = truth - predicted;
    const size = isInPercent ? percent(Math.abs(gap) / predicted, 0) : amountText(tree, Math.abs(gap), 3);
    return gridRow([
      label,
      amountText(tree, truth),
      amountText(tree, predicted),
      html("strong", null, signed(gap, size)),
      ...own,
    ]);
  };
  const header = ["Row", "Truth", "Predicted", ...(tree.classes ? [] : ["Truth differs by"]), ...names];
  return grid("Furthest off", header, rows.map(lineOf), "preview");
}

/** Some rows' cells, if the page has the very table. `names` are the columns that tell rows apart, or matter most. */
async function cellsOf(tree, rows, signal) {
  const source = sourceOf(tree);
  if (!source || rows.length === 0) return { names: [] };
  const fields = {
    ...readingFields(source),
    recode: partFields(source).recode,
    parts: Object.fromEntries(tree.parts.map(({ name, column, pattern }) => [name, { column, pattern }])),
    preview_rows: rows.map(({ number }) => number),
  };
  const { preview } = await ask({ path: "tables/inspect", file: source.file, fields }, signal);
  const ids = tree.excluded.filter(({ reason }) => reason === "identifier").map(({ column }) => column);
  const names = [...new Set([...ids.slice(0, IDS_LISTED), ...columnsUsed(tree).slice(0, COLUMNS_LISTED)])];
  return { names, cells: preview };
}
