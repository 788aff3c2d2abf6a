// How a case's prediction moves along one column, while the others stay as they are.

import { ask } from "../kit/api.js";
import { bars, lineChart } from "../kit/charts.js";
import { html } from "../kit/dom.js";
import { dayOf, percent, quantity, timeOf } from "../kit/format.js";
import { amountText, chanceOf, className, outcomeOf } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { axisFor } from "../kit/ticks.js";
import { card, field, hint, option } from "../kit/widgets.js";
import { sentAs } from "../study/trees.js";
import { askedFeatures } from "./case-form.js";
import { isWordFlag, valueText } from "./summary.js";

const STEPS = 200;
const MOST_CATEGORIES = 40;
const MOST_CLASSES = 7;

export function alongCard(tree, form) {
  // The columns of a place mean nothing one at a time.
  const features = askedFeatures(tree).filter(({ name }) => !tree.place?.includes(sentAs(tree, name)));
  if (features.length === 0) return null;
  const column = html(
    "select",
    null,
    features.map(({ name }, index) => option(index, name)),
  );
  const chart = liveResult({
    request: () => ({ index: column.value, row: form.read() }),
    show: ({ index, row }, signal) =>
      (features[index].categories ? alongCategories : alongNumbers)(tree, features[index], row, signal),
  });
  chart.id = "along";
  return card("Along one column", field("Change only", column), chart);
}

/**
 * The answers for the case itself and for each of the cells in its place, as {name, own, values, show} for each line
 * to draw: the prediction, the last of two classes, or the likeliest of many.
 */
async function answersFor(tree, { name }, row, cells, signal) {
  const data = [row, ...cells.map((cell) => ({ ...row, [name]: cell }))];
  const { predictions, probabilities } = await ask({ path: `trees/${tree.id}/predict`, json: { data } }, signal);
  const line = (name, [own, ...values], show) => ({ name, own, values, show });
  if (!tree.classes) return [line(tree.target, predictions, (amount) => amountText(tree, amount))];
  const nameOf = (label) =>
    tree.classes.length === 2 ? `Chance ${chanceOf(outcomeOf(tree), label)}` : className(outcomeOf(tree), label);
  const labels = tree.classes.length === 2 ? [tree.classes[1]] : tree.classes;
  return labels
    .map((label) =>
      line(
        nameOf(label),
        probabilities.map((byClass) => byClass[String(label)]),
        percent,
      ),
    )
    .sort((a, b) => b.own - a.own)
    .slice(0, MOST_CLASSES);
}

async function alongCategories(tree, feature, row, signal) {
  const all = isWordFlag(tree, feature) ? [true, false] : feature.categories;
  const cells = all.slice(0, MOST_CATEGORIES);
  const [{ name, values, show }] = await answersFor(tree, feature, row, cells, signal);
  const floor = Math.min(0, ...values);
  const barOf = (cell, at) => {
    const words = valueText(tree, feature, cell);
    return {
      label: cell === row[feature.name] ? html("strong", null, words) : words,
      size: values[at] - floor,
      text: show(values[at]),
    };
  };
  const cut = cells.length < all.length ? `, for the first ${cells.length} of its values` : "";
  return [hint(`${tree.classes?.length > 2 ? `Chance of ${name}` : name}${cut}:`), bars(cells.map(barOf))];
}

async function alongNumbers(tree, feature, row, signal) {
  const axis = axisOf(feature);
  const low = axis.read(feature.min);
  const high = axis.read(feature.max);
  const xs = Array.from({ length: STEPS + 1 }, (_, step) => low + ((high - low) * step) / STEPS);
  const answers = await answersFor(tree, feature, row, xs.map(axis.cell), signal);
  const lines = answers.map(({ name, values, show }) => ({
    name,
    points: xs.map((x, at) => ({ x, y: values[at], text: `${feature.name} ${axis.show(x)}: ${show(values[at])}` })),
  }));
  const own = row[feature.name] === null ? NaN : axis.read(row[feature.name]);
  return lineChart({
    lines,
    x: { title: feature.name, ...axisFor(feature) },
    y: tree.classes
      ? { title: lines.length > 1 ? "Chance" : lines[0].name, low: 0, text: percent }
      : { title: tree.target, ...axisFor({ unit: tree.target_unit }), room: 34 },
    marks: Number.isFinite(own) ? [{ x: own, y: answers[0].own, text: "this case" }] : [],
    caption: "This is how the model answers, which need not be how the world would.",
    height: 230,
  });
}

/** How a column's cells become numbers on an axis, and back. */
function axisOf({ type, min, unit }) {
  if (type !== "date") return { read: parseFloat, cell: Number, show: (value) => quantity(value, unit) };
  const cell = (time) => (min.includes("T") ? new Date(time).toISOString().slice(0, 19) : dayOf(time));
  return { read: timeOf, cell, show: dayOf };
}
