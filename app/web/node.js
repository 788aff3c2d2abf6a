// One node of a tree: its rule, what it holds, and why it splits where it does.

import { ask } from "./api.js";
import { bars } from "./charts.js";
import { html } from "./dom.js";
import { origins } from "./fit.js";
import { className, counted, number, outcome, percent, shortened } from "./format.js";
import { gainChart, gainName, ranking } from "./gains.js";
import { table } from "./table.js";
import { curlFor, hint, present, warningList } from "./widgets.js";

const MOST_RANKED = 6;
const MOST_CURVES = 3;

const ruleOf = (conditions) =>
  html("ul", { class: "rule", "aria-label": "Rule" }, conditions.map(({ text }) => html("li", { title: text }, shortened(text, 160))));

/** Each class's share, or of many, the largest. `amounts` is keyed by class. */
export function shareBars(amounts, nameOf = String) {
  const sum = (some) => some.reduce((total, [, amount]) => total + amount, 0);
  const all = Object.entries(amounts).map(([label, amount]) => [nameOf(label), amount]);
  const largest = all.toSorted(([, a], [, b]) => b - a);
  const rest = largest.slice(MOST_RANKED);
  const shown = rest.length > 1 ? [...largest.slice(0, MOST_RANKED), [`${rest.length} others`, sum(rest)]] : all;
  return bars(shown.map(([name, amount]) => [name, amount, percent(amount / sum(all))]), sum(all));
}

export function describeNode(tree, nodes, id) {
  const node = nodes[id];
  const conditions = (step) => (step.condition ? [...conditions(nodes[step.parent]), step.condition] : []);
  return [
    html("h2", null, id === 0 ? `All ${counted(node.rows, "row")}` : `${counted(node.rows, "row")} where`),
    id > 0 && ruleOf(conditions(node)),
    html("p", null, node.children.length ? "So far, " : "The answer: ", html("strong", null, outcome(tree, node.prediction)), "."),
    node.counts ? shareBars(node.counts, (label) => className(tree, label)) : hint(`Standard deviation ${number(Math.sqrt(node.impurity))}.`),
    node.children.length ? whySplit(tree, node, nodes[id + 1].condition) : hint("This is a leaf: the tree asks nothing more here."),
  ];
}

function whySplit(tree, node, test) {
  const place = html("div");
  const rows = origins.get(tree.id)?.table ?? table;
  const needed = [tree.target, ...tree.features.filter(({ tested }) => tested).map(({ name }) => name)];
  if (needed.every((name) => rows?.columns.some((column) => column.name === name))) present(place, (signal) => gainsAt(tree, node, test, rows, signal));
  else place.append(hint("The server keeps no rows. To see what came second, ", html("a", { href: "#/" }, "choose the table"), " that this tree was fitted on."));
  return [html("h3", null, `Next it asks whether ${shortened(test.text, 160)}`), place];
}

async function gainsAt(tree, node, test, { file, layout }, signal) {
  const call = { path: "scan", file, fields: { ...layout, tree_id: tree.id, node_id: node.id } };
  const scan = await ask(call, signal);
  const features = scan.features.filter(({ best }) => best);
  const curves = features.filter(({ name }, rank) => rank < MOST_CURVES || name === test.feature);
  return [
    scan.parent.rows !== node.rows && warningList([{ message: `${file.name} is not the table that this tree was fitted on, so its gains may differ.` }]),
    hint(`${gainName(scan)} at each column's best cut, for the ${counted(scan.parent.rows, "row")} of ${file.name} that get here.`,
      tree.parameters.class_weight && " The tree ranked them with rare classes weighted up; these gains are unweighted."),
    ranking(scan, features.slice(0, MOST_RANKED)),
    curves.filter(({ candidates }) => candidates.length > 1).map((feature) =>
      [html("h3", null, `Cuts of ${feature.name}`), gainChart(scan, feature, { width: 362, height: 170 })]),
    curlFor(call),
  ];
}
