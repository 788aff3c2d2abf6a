// The tab for trying one case: its answer and the reason for it, which follow the form as it is typed.

import { ask } from "../kit/api.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { listed, percent, span } from "../kit/format.js";
import { amountText, answerText, classBars, outcomeOf } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { warningList } from "../kit/warnings.js";
import { card, hint } from "../kit/widgets.js";
import { alongCard } from "./along.js";
import { caseForm } from "./case-form.js";
import { changesCard } from "./changes.js";
import { Diagram } from "./diagram.js";
import { caseSum } from "./formulas.js";

const FLAGS = {
  missing_value: (names) => `Unknown, and so taken as missing: ${names}.`,
  unseen_category: (names) => `The tree never saw this value of ${names}.`,
  out_of_range: (names) => `Outside the range that the tree was fitted on: ${names}.`,
};
const SAID_BY_FLAGS = new Set(["unexpected_missing", "unseen_category", "out_of_range", "no_interval"]);

export async function caseTab(tree, signal) {
  const { nodes } = await ask({ path: `trees/${tree.id}/nodes` }, signal);
  const diagram = new Diagram(tree, nodes);
  const form = caseForm(tree);
  const answer = liveResult({
    request: () => ({ path: `trees/${tree.id}/explain`, json: { data: [form.read()] } }),
    show: async (call, signal) => {
      const { explanations, warnings } = await ask(call, signal);
      diagram.light(explanations[0].leaf_id);
      return [describe(tree, explanations[0], warnings, call.json.data[0]), curlFor(call)];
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
    tree.leaves > 1 && card("Its way through the tree", diagram.element),
  ];
}

function describe(tree, explanation, warnings, row) {
  const { prediction, probabilities, formula, flags, text } = explanation;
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
    html("p", null, text),
    formula && caseSum(tree, explanation, row),
  ];
}

function intervalText(tree, { interval }) {
  if (!interval) return "There is no interval, since no rows were held out.";
  if (tree.classes) {
    const ends = new Set([percent(interval.low), percent(interval.high)]);
    return `With 90% confidence, the chance of that is ${[...ends].join(" to ")}.`;
  }
  return `Nine in ten such cases should lie from ${span(interval, (amount) => amountText(tree, amount))}.`;
}
