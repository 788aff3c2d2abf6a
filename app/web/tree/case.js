// The tab for trying one case: its answer and the reason for it, which follow the form as it is typed.

import { cardSteps } from "../card/steps.js";
import { ask } from "../kit/api.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { listed, named, number, percent, span } from "../kit/format.js";
import { amountText, answerText, classBars, className, costOfAMiss, outcomeOf } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { warningList } from "../kit/warnings.js";
import { card, hint } from "../kit/widgets.js";
import { sentAs } from "../study/trees.js";
import { alongCard } from "./along.js";
import { caseForm } from "./case-form.js";
import { changesCard } from "./changes.js";
import { Diagram } from "./diagram.js";
import { caseSum } from "./formulas.js";
import { isScorecard } from "./summary.js";

const FLAGS = {
  missing_value: (names) => `Unknown, and so taken as missing: ${names}.`,
  unseen_category: (names) => `The model never saw this value of ${names}.`,
  out_of_range: (names) => `Outside the range that the model was fitted on: ${names}.`,
};
const SAID_BY_FLAGS = new Set([
  "unexpected_missing",
  "unseen_category",
  "out_of_range",
  "no_interval",
  "absent_feature",
]);

export async function caseTab(tree, signal) {
  const part = (route) => ask({ path: `trees/${tree.id}/${route}` }, signal);
  const scorecard = isScorecard(tree) ? await part("scorecard") : null;
  const diagram = scorecard ? null : new Diagram(tree, (await part("nodes")).nodes);
  const form = caseForm(tree);
  const answer = liveResult({
    request: () => ({
      path: `trees/${tree.id}/explain`,
      json: { data: [form.read()], working: scorecard ? true : undefined },
    }),
    show: async (call, signal) => {
      const { explanations, warnings } = await ask(call, signal);
      const [explanation] = explanations;
      diagram?.light(explanation.leaf_id, figureOf(tree, explanation));
      const working = scorecard
        ? cardSteps(tree, scorecard, explanation)
        : [html("p", null, explanation.text), explanation.formula && caseSum(tree, explanation, call.json.data[0])];
      return [describe(tree, explanation, warnings), working, curlFor(call)];
    },
  });
  answer.id = "prediction";
  const hasColumns = tree.features.some(({ tested }) => tested);
  return [
    html(
      "div",
      { class: "case" },
      card("The case", form.element),
      html("section", { class: "card" }, answer),
      hasColumns && html("div", null, alongCard(tree, form), changesCard(tree, form)),
    ),
    diagram && tree.leaves > 1 && card("Its way through the tree", diagram.element),
  ];
}

const figureOf = (tree, { prediction, probabilities }) =>
  tree.classes
    ? `this case: ${percent(probabilities[String(tree.classes.at(-1))])}`
    : `this case: ${amountText(tree, prediction)}`;

function describe(tree, explanation, warnings) {
  const { prediction, probabilities } = explanation;
  // A part that a cell lacks is no more than a word that it doesn't have.
  const flags = explanation.flags.filter(
    ({ code, column }) => code !== "missing_value" || sentAs(tree, column) === column,
  );
  const flagged = [...Map.groupBy(flags, ({ code }) => code)].map(([code, alike]) => ({
    code,
    message: FLAGS[code](
      listed(
        alike.map(({ column }) => column),
        12,
      ),
    ),
  }));
  return [
    html("h2", { class: "answer" }, answerText(tree, prediction)),
    hint(intervalText(tree, explanation)),
    warningList([...flagged, ...warnings.filter(({ code }) => !SAID_BY_FLAGS.has(code))]),
    probabilities && classBars(outcomeOf(tree), probabilities, { areCounts: false }),
    probabilities && whyLessLikely(tree, explanation),
  ];
}

/** With costs, the answer need not be the likeliest class. */
function whyLessLikely(tree, { prediction, probabilities }) {
  if (probabilities[String(prediction)] >= Math.max(...Object.values(probabilities))) return null;
  const name = named(className(outcomeOf(tree), prediction));
  const cost = tree.classes.length === 2 ? costOfAMiss(tree) : null;
  if (cost === null)
    return html("p", null, `${name} is not the likeliest, but is the answer because it costs more to miss.`);
  const times = prediction === tree.classes[1] ? cost : 1 / cost;
  const cause = `${name} is the less likely, but missing it costs ${number(times)} times as much as a false alarm.`;
  return html("p", null, `${cause} So it is the answer from a chance of ${percent(1 / (1 + times))} up.`);
}

function intervalText(tree, { interval }) {
  if (!interval) return "There is no interval, since no rows were held out.";
  if (tree.classes) {
    const ends = new Set([percent(interval.low), percent(interval.high)]);
    return `With 90% confidence, the chance of that is ${[...ends].join(" to ")}.`;
  }
  return `Nine in ten such cases should lie from ${span(interval, (amount) => amountText(tree, amount))}.`;
}
