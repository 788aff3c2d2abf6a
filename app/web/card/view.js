// A scorecard as a whole: its base, its factors, its exceptions, and the way from a total to the answer.

import { ask } from "../kit/api.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { cellText, quantity, shortened } from "../kit/format.js";
import { amountText } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { card, field, folded, grid, gridRow, hint } from "../kit/widgets.js";
import { isWordFlag } from "../tree/summary.js";
import { factorChart, scaleOf } from "./factors.js";
import { chanceAt, unitsOf } from "./units.js";

const POINTS_IN_THE_TABLE = [-100, -80, -60, -40, -20, -10, 0, 10, 20, 40, 60, 80, 100];
const LONGEST_CONDITION = 110;

export async function scorecardTab(tree, signal) {
  const call = { path: `trees/${tree.id}/scorecard` };
  const [scorecard, { nodes }] = await Promise.all([
    ask(call, signal),
    ask({ path: `trees/${tree.id}/nodes` }, signal),
  ]);
  const { factors, exceptions, low, high } = scorecard;
  const units = unitsOf(tree, scorecard);
  const scale = scaleOf(factors);
  const search = html("input", { type: "search" });
  const charts = liveResult({
    request: () => search.value.trim().normalize("NFKC").toLowerCase(),
    show: (wanted) => {
      const shown = factors.map((factor) => factorChart(tree, factor, { units, scale, wanted })).filter(Boolean);
      if (shown.length > 0) return html("div", { class: "factors" }, shown);
      return hint(
        wanted ? "No tier names that. Such a category takes its factor's “any other”." : "No column made a factor.",
      );
    },
  });
  charts.id = "factors";
  return [
    card(
      units.heading,
      html("p", null, units.steps, exceptions.length > 0 && " Then do the same for each exception that holds."),
      hint(
        `All charts are on one scale, from ${units.effect(scale.low)} to ${units.effect(scale.high)}. `,
        factors.some(({ points }) => points) && `${units.between} `,
        low !== null && `The answer is held within ${amountText(tree, low, 12)} and ${amountText(tree, high, 12)}.`,
      ),
      factors.some(({ tiers }) => tiers) && field("Find a category", search),
      charts,
    ),
    exceptions.length > 0 && exceptionsCard(tree, exceptions, nodes, units),
    tree.classes && chancesCard(),
    curlFor(call),
  ];
}

/** The branches that lead to an exception, as an outline. One that only leads on is joined to the next. */
function exceptionsCard(tree, exceptions, nodes, units) {
  const byNode = Map.groupBy(exceptions, ({ node_id }) => node_id);
  const leadsToOne = (id) => byNode.has(id) || nodes[id].children.some(leadsToOne);
  const waysOn = (id) => nodes[id].children.filter(leadsToOne);
  const branch = (id, earlier = []) => {
    const path = [...earlier, nodes[id].condition];
    if (!byNode.has(id) && waysOn(id).length === 1) return branch(waysOn(id)[0], path);
    const opening = nodes[id].depth === path.length ? "If " : "and ";
    const conditions = path
      .filter((condition, at) => !path.slice(at + 1).some((later) => narrows(later, condition)))
      .map((condition) => withMissing(tree, condition));
    const effects = (byNode.get(id) ?? []).map((exception) => html("strong", null, effectText(tree, exception, units)));
    return html(
      "li",
      null,
      html(
        "div",
        null,
        html(
          "span",
          null,
          conditions.map((text, at) => [at ? " and " : opening, conditionOf(text, conditions)]),
        ),
        effects,
      ),
      waysOn(id).length > 0 &&
        html(
          "ul",
          null,
          waysOn(id).map((child) => branch(child)),
        ),
    );
  };
  const content = card(
    "Exceptions",
    hint("A line holds only where those that it stands under do."),
    html(
      "ul",
      { class: "exceptions" },
      waysOn(0).map((child) => branch(child)),
    ),
  );
  content.id = "exceptions";
  return content;
}

/** Whether a bound further down a path makes an earlier one needless, as `age > 7` does `age > 4`. */
const narrows = (later, earlier) =>
  later.feature === earlier.feature &&
  later.operator === earlier.operator &&
  ["<=", ">"].includes(later.operator) &&
  (earlier.includes_missing || !later.includes_missing);

/** A node's text leaves out a missing cell where training had none, but the exception would still hold for one. */
function withMissing(tree, { feature, text, includes_missing }) {
  const tested = tree.features.find(({ name }) => name === feature);
  if (!includes_missing || / missing$/.test(text) || isWordFlag(tree, tested)) return text;
  return text.startsWith(`${feature} is not `) ? `${text}, or is missing` : `${text} or missing`;
}

function conditionOf(text, all) {
  if (text.length > LONGEST_CONDITION) return folded({ class: "values" }, shortened(text, LONGEST_CONDITION), text);
  return all.length > 1 && /or (is )?missing$/.test(text) ? `(${text})` : text;
}

/** A shift, or a line with the shift already in it. */
function effectText(tree, { effect, feature, points }, units) {
  if (!feature) return units.effect(effect);
  const { unit, type } = tree.features.find(({ name }) => name === feature);
  const valueText = (value) => (type === "date" ? cellText(value) : quantity(value, unit, 12));
  const [from, to] = points.map((point) => `${units.effect(effect + point.effect)} at ${valueText(point.value)}`);
  return `by ${feature}, from ${from} to ${to} (${units.effect(effect)} if missing)`;
}

const chancesCard = () =>
  card(
    "From points to a chance",
    grid(
      "Points and chances",
      ["Total points", ...POINTS_IN_THE_TABLE.map((points) => String(points).replace("-", "−"))],
      [gridRow(["Chance", ...POINTS_IN_THE_TABLE.map(chanceAt)])],
      "chances",
    ),
  );
