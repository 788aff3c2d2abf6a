// A form made from a tree's features: the prediction, its reason, and what would change it.

import { ask } from "./api.js";
import { html, onSubmit, option } from "./dom.js";
import { origins } from "./fit.js";
import { className, number, outcome, percent, span } from "./format.js";
import { shareBars } from "./node.js";
import { curlFor, hint, present, warningList } from "./widgets.js";

const FLAGS = {
  missing_value: "is unknown, so it went the way that missing values go",
  unseen_category: "has a value that the tree never saw",
  out_of_range: "is outside the range that the tree was fitted on",
};

/** `onAnswer` is told each explanation, to light its path. */
export function predictionForm(tree, onAnswer) {
  const example = origins.get(tree.id)?.table.preview[0] ?? {};
  const fields = tree.features.map((feature) => fieldFor(feature, example[feature.name]));
  const [tested, untested] = [true, false].map((wanted) => fields.filter(({ feature }) => feature.tested === wanted));
  const rowsOf = (some) => html("div", { class: "fields" }, some.map(({ elements }) => elements));
  const result = html("div", { id: "prediction", "aria-live": "polite" });

  const explain = async (signal) => {
    const row = Object.fromEntries(fields.map((field) => [field.feature.name, field.read()]));
    const call = { path: `trees/${tree.id}/explain`, json: { data: [row] } };
    const { explanations: [answer], warnings } = await ask(call, signal);
    const flags = answer.flags.filter(({ column }) => tested.some(({ feature }) => feature.name === column));
    onAnswer(answer);
    return [
      describeAnswer(tree, answer),
      warningList([...flags.map(({ code, column }) => ({ message: `${column} ${FLAGS[code]}.` })), ...warnings]),
      tree.leaves > 1 && whatWouldChange(tree, answer, call, fields, predict),
      curlFor(call),
    ];
  };
  const predict = () => present(result, explain).then(() => result.firstChild?.scrollIntoView({ block: "nearest" }));
  const markStale = ({ target }) => target.type === "checkbox" || result.firstChild?.classList.add("is-stale");
  const form = html("form", { oninput: markStale },
    rowsOf(tested),
    untested.length > 0 && html("details", null, html("summary", null, "Columns that the tree never asks about"), rowsOf(untested)),
    html("p", null, html("button", { class: "primary" }, "Predict")));
  return [onSubmit(form, predict), result];
}

function fieldFor(feature, initial) {
  const { name, type, categories, min, max } = feature;
  const dateType = `${min}${max}`.includes("T") ? "datetime-local" : "date";
  const control = categories
    ? html("select", null, option("", "unknown"), categories.map((label, index) => option(index, label)))
    : html("input", { type: type === "date" ? dateType : "number", step: "any", placeholder: `${min} to ${max}` });
  const lock = html("input", { type: "checkbox", "aria-label": `Hold ${name} fixed` });
  const write = (value) => (control.value = categories ? String(categories.indexOf(value)).replace("-1", "") : (value ?? ""));
  const read = () => {
    if (control.value === "") return null;
    return categories ? categories[control.value] : type === "date" ? control.value : control.valueAsNumber;
  };
  write(initial);
  const elements = [
    html("label", null, name, control),
    html("label", { class: "check", title: "No suggested change will touch it" }, lock, "fixed"),
  ];
  return { feature, elements, lock, read, write };
}

function describeAnswer(tree, { prediction, probabilities, interval, text }) {
  const range = probabilities
    ? `With 90% confidence, its true share in this leaf is ${percent(interval.low, 0)} to ${percent(interval.high, 0)}.`
    : interval && `Its 90% prediction interval is ${span(interval)}.`;
  return [html("p", { class: "answer", tabindex: -1 }, outcome(tree, prediction)), html("p", null, text), probabilities && shareBars(probabilities, (label) => className(tree, label)), hint(range)];
}

function whatWouldChange(tree, answer, call, fields, predict) {
  const goal = tree.classes ? classGoal(tree, answer) : amountGoal(answer);
  const result = html("div", { id: "counterfactuals" });
  const tryOut = (changes) => {
    for (const { feature, to } of changes) fields.find((field) => field.feature.name === feature).write(to);
    predict().then(() => document.querySelector(".answer")?.focus());
  };
  const search = () => present(result, async (signal) => {
    const locked = fields.filter(({ lock }) => lock.checked).map(({ feature }) => feature.name);
    const { explanations: [{ counterfactuals }] } = await ask({ ...call, json: { ...call.json, ...goal.read(), locked } }, signal);
    if (counterfactuals.length === 0) return hint(goal.isMet() ? "It already is." : "No change to the columns that aren't fixed would do it.");
    return html("ul", { class: "changes" }, counterfactuals.map(({ changes, prediction }) =>
      html("li", null,
        html("span", null,
          changes.map(({ feature, from, to }) => html("div", null, `${feature}: ${from ?? "unknown"} → `, html("strong", null, to === "" ? "unknown" : String(to)))),
          !tree.classes && hint(`gives ${number(prediction, 5)}`)),
        html("button", { class: "small", type: "button", onclick: () => tryOut(changes) }, "Try it"))));
  });
  for (const { lock } of fields) lock.onchange = search;
  search();
  return [html("h3", null, "What would change it"), onSubmit(html("form", { class: "row", onchange: search }, goal.controls), search), result];
}

function classGoal(tree, { prediction, probabilities }) {
  const others = tree.classes.filter((label) => label !== prediction).sort((a, b) => probabilities[b] - probabilities[a]);
  const select = html("select", null, others.map((label, index) => option(index, className(tree, label))));
  return {
    controls: html("label", { class: "check" }, `To make ${tree.target}`, select),
    read: () => ({ desired: others[select.value] }),
    isMet: () => false,
  };
}

function amountGoal({ prediction, interval }) {
  const side = html("select", { "aria-label": "Direction" }, option("desired_min", "At least"), option("desired_max", "At most"));
  const value = Number((interval?.high ?? prediction + Math.abs(prediction) / 10).toPrecision(3));
  const amount = html("input", { type: "number", step: "any", value, "aria-label": "Wanted amount" });
  return {
    controls: [side, amount],
    read: () => ({ [side.value]: amount.valueAsNumber }),
    isMet: () => (side.value === "desired_min" ? prediction >= amount.valueAsNumber : prediction <= amount.valueAsNumber),
  };
}
