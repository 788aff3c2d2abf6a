// One node of a tree: its rule, what it holds, and why it splits where it does.

import { ask } from "../kit/api.js";
import { bars } from "../kit/charts.js";
import { curlFor } from "../kit/curl.js";
import { breakable, html } from "../kit/dom.js";
import { number, shortened } from "../kit/format.js";
import { amountText, answerText, classBars, outcomeOf } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { warningList } from "../kit/warnings.js";
import { folded, hint } from "../kit/widgets.js";
import { gainOf, MEASURES } from "../scan/gains.js";
import { needsTable, rowsFor } from "../study/trees.js";
import { hasFormulas, rowsText } from "./summary.js";

const MOST_RANKED = 6;
const LONGEST_CLAUSE = 100;
const LARGEST_FILE_SENT_UNASKED = 20e6;
const TOLERANCE = 1e-6;

export const nodePanel = (tree, nodes, selected) =>
  liveResult({
    request: () => ({ path: `trees/${tree.id}/nodes/${selected()}` }),
    show: async (call, signal) => describe(tree, nodes, await ask(call, signal)),
  });

function describe(tree, nodes, node) {
  const isLeaf = node.children.length === 0;
  const rows = rowsText(tree, node);
  return [
    html("h2", null, node.id === 0 ? `All ${rows}` : `${isLeaf ? `Leaf ${node.id}: ` : ""}${rows} where`),
    html("ul", { class: "rule", "aria-label": "Rule" }, node.clauses.map(clause)),
    isLeaf &&
      html(
        "p",
        null,
        node.formula
          ? node.formula.text
          : ["The answer: ", html("strong", null, answerText(tree, node.prediction)), "."],
      ),
    node.counts ? classBars(outcomeOf(tree), node.counts, { areCounts: true }) : hint(spreadText(tree, node)),
    !isLeaf && whySplit(tree, node, nodes[node.children[0]]),
    node.id === 0 && !isLeaf && hint("Choose any branch of the tree to see its rule here."),
  ];
}

const clause = (text) =>
  html("li", null, text.length > LONGEST_CLAUSE ? folded(null, shortened(text, LONGEST_CLAUSE), text) : text);

const hasDirections = ({ parameters }) => parameters.increasing?.length > 0 || parameters.decreasing?.length > 0;

function spreadText(tree, { prediction, impurity }) {
  const centre = hasDirections(tree) ? "lies about" : "has a mean of";
  return `In these rows ${tree.target} ${centre} ${amountText(tree, prediction)}, with a standard deviation of ${number(Math.sqrt(impurity))}.`;
}

function whySplit(tree, node, child) {
  const rivals = liveResult({
    request: () => rowsFor(tree),
    show: (rows, signal) => (rows ? rivalCuts(tree, node, child, rows, signal) : needsTable("To compare the columns")),
  });
  // Gains say little of a split that was chosen for formulas, and each look at them uploads the table.
  const isWorthOpening = !hasFormulas(tree) && !(rowsFor(tree)?.file.size > LARGEST_FILE_SENT_UNASKED);
  return [
    html("h3", null, `Next it asks whether ${shortened(child.condition.text, LONGEST_CLAUSE)}`),
    folded({ open: isWorthOpening }, "What came second", rivals),
  ];
}

async function rivalCuts(tree, node, child, { file, fields }, signal) {
  const test = child.condition;
  const call = { path: "scan", file, fields: { ...fields, tree_id: tree.id, node_id: node.id, max_candidates: 2 } };
  // Shuffled outcomes would leave a node's totals as they were, but not those of its children.
  const ofChild = { ...call, fields: { ...call.fields, node_id: child.id, features: [test.feature] } };
  const [scan, below] = await Promise.all([ask(call, signal), ask(ofChild, signal)]);
  if (!holdsTheSame(tree, node, scan.parent) || !holdsTheSame(tree, child, below.parent)) {
    const message = `The rows of ${file.name} that get here are not those that the tree was fitted on, so their gains would say nothing of its choice.`;
    return warningList([{ message }]);
  }
  const features = scan.features.filter(({ best }) => best).sort((a, b) => gainOf(scan, b.best) - gainOf(scan, a.best));
  const isChosen = ({ name }) => name === test.feature;
  const barOf = (feature) => {
    const gain = gainOf(scan, feature.best);
    return {
      label: isChosen(feature) ? html("strong", null, breakable(feature.name)) : feature.name,
      size: gain,
      text: number(gain),
    };
  };
  const chosen = features.find(isChosen);
  const isOutdone = !chosen || gainOf(scan, features[0].best) > gainOf(scan, chosen.best) * (1 + TOLERANCE);
  return [
    hint(`${MEASURES[scan.criterion].name}, at each column's best cut:`),
    bars(features.filter((feature, rank) => rank < MOST_RANKED || isChosen(feature)).map(barOf)),
    isOutdone && hint(whyNotTheLongest(tree, features[0])),
    curlFor(call),
  ];
}

/** Whether a scan met the node's training rows, as far as their count and their outcomes can tell. */
function holdsTheSame(tree, node, { rows, counts, mean, variance }) {
  const isClose = (a, b) => Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b), 1e-9);
  if (rows !== node.rows) return false;
  if (counts) return Object.entries(counts).every(([label, count]) => isClose(count, node.counts[label] ?? 0));
  return isClose(variance, node.impurity) && (hasDirections(tree) || isClose(mean, node.prediction));
}

function whyNotTheLongest(tree, longest) {
  const { category_discount, min_samples_leaf, class_weight } = tree.parameters;
  const opening = `${longest.name} has the longest bar, but`;
  if (hasFormulas(tree))
    return `${opening} this tree splits where the formulas should differ, and leaves to them what they can hold.`;
  const reasons = [
    category_discount > 0 &&
      longest.type === "categorical" &&
      "charges a set of categories what it would gain by chance",
    min_samples_leaf > 1 && `needs ${min_samples_leaf} rows on each side`,
    class_weight && "weighs each class by its cost, which these bars don't",
    hasDirections(tree) && "keeps to its directions",
  ].filter(Boolean);
  return `${opening} the tree ${reasons.join(", and ") || "was fitted with other columns or options"}.`;
}
