// A scorecard as a whole. Every figure and rule in it is the server's own text.

import { ask } from "../kit/api.js";
import { bars } from "../kit/charts.js";
import { curlFor } from "../kit/curl.js";
import { html, styled } from "../kit/dom.js";
import { percent } from "../kit/format.js";
import { liveResult } from "../kit/result.js";
import { button, card, field, grid, gridRow, hint } from "../kit/widgets.js";
import { changesCard, refreshCard } from "./editing.js";
import { factorChart, scaleOf } from "./factors.js";
import { mapOf, placeChart } from "./place.js";

export async function scorecardTab(tree, signal) {
  const call = { path: `trees/${tree.id}/scorecard` };
  const scorecard = await ask(call, signal);
  const { factors, place, printed } = scorecard;
  const map = place && (await mapOf(tree, signal));
  const scale = scaleOf(
    [...factors.flatMap(({ lines }) => lines), ...(place?.zones ?? [])].map(({ effect }) => effect),
  );
  const search = html("input", { type: "search" });
  const charts = liveResult({
    request: () => search.value.trim().normalize("NFKC").toLowerCase(),
    show: (wanted) => {
      const shown = [
        place && placeChart(tree, scorecard, map, scale, wanted),
        ...factors.map((factor) => factorChart(tree, factor, scale, wanted)),
      ].filter(Boolean);
      if (shown.length > 0) return html("div", { class: "factors" }, shown);
      return hint(
        wanted ? "No tier names that. Such a category takes its factor's “any other”." : "No column made a factor.",
      );
    },
  });
  charts.id = "factors";
  return [
    tree.parent_id && (await changesCard(tree, signal)),
    card(
      printed.heading,
      ranking(scorecard, charts),
      html("p", null, printed.instruction),
      hint(printed.notes.join(" "), " All charts are on one scale."),
      (place || factors.some(({ tiers }) => tiers)) &&
        field(place ? "Find a category or zone" : "Find a category", search),
      charts,
    ),
    printed.exceptions.length > 0 && exceptionsCard(printed.exceptions),
    printed.chances.length > 0 && chancesCard(printed.chances),
    refreshCard(tree),
    curlFor(call),
  ];
}

/** The factors by importance. Each name leads to its chart. */
function ranking({ factors, place }, charts) {
  const goTo = (name) =>
    [...charts.querySelectorAll(".factor")].find(({ dataset }) => dataset.factor === name)?.focus();
  const barOf = ({ name, feature = name, importance }) => ({
    label: button(feature, () => goTo(feature), { class: "link" }),
    size: importance,
    text: percent(importance, 0),
  });
  const ranked = [place, ...factors].filter(Boolean).sort((a, b) => b.importance - a.importance);
  const longest = ranked[0]?.importance;
  return html("div", { id: "ranking" }, ...ranked.map((factor) => bars([barOf(factor)], longest)));
}

function exceptionsCard(exceptions) {
  const lineOf = ({ depth, condition, effects }) =>
    styled(html("li", null, html("span", null, condition), ...effects.map((effect) => html("strong", null, effect))), {
      "--depth": depth,
    });
  const content = card(
    "Then each exception that holds",
    hint("A line holds only where those that it stands under do."),
    html("ul", { class: "exceptions" }, exceptions.map(lineOf)),
  );
  content.id = "exceptions";
  return content;
}

const chancesCard = (chances) =>
  card(
    "From points to a chance",
    grid(
      "Points and chances",
      ["Total points", ...chances.map(({ points }) => points)],
      [gridRow(["Chance", ...chances.map(({ probability }) => percent(probability))])],
      "chances",
    ),
  );
