// A small chart for each factor of a scorecard. An effect is as long in one chart as in any other.

import { breakable, fill, html, onWidth, styled, svg } from "../kit/dom.js";
import { percent } from "../kit/format.js";
import { hint, someOf } from "../kit/widgets.js";
import { factorEditor } from "./editing.js";

const SCALE_PIXELS = 110; // from the lowest effect on the card to the highest
const MARGIN = { side: 6, end: 8 };
const LEAST_STABILITY = 0.6;

export const holds = (text, wanted) => text.normalize("NFKC").toLowerCase().includes(wanted);

/** Gives a function from an effect to its pixels from the lowest of these. */
export function scaleOf(effects) {
  const low = Math.min(0, ...effects);
  const high = Math.max(0, ...effects);
  return (effect) => (SCALE_PIXELS * (effect - low)) / (high - low || 1);
}

/** `wanted` is the text that is searched for among the categories, or "". Gives null if this factor has none such. */
export function factorChart(tree, factor, scale, wanted) {
  const isNamed = holds(factor.feature, wanted);
  const lines = factor.lines.flatMap((line) => {
    const names = isNamed ? line.names : line.names?.filter((name) => holds(name, wanted));
    return isNamed || names?.length ? [{ ...line, names }] : [];
  });
  if (lines.length === 0) return null;
  const points = lines.filter(({ along }) => along !== null);
  return factorSection(
    factor.feature,
    factor.pinned ? "pinned" : `${percent(factor.importance, 0)} of the importance`,
    points.some(({ effect }) => effect !== points[0].effect) && curve(points, scale),
    effectsTable(lines, scale),
    factor.stability !== null &&
      factor.stability < LEAST_STABILITY &&
      hint(`Unsteady: ${percent(factor.stability, 0)} of the folds chose this column too.`),
    factorEditor(tree, factor.feature, factor),
  );
}

export const factorSection = (name, remark, ...content) =>
  html(
    "section",
    { class: "factor", "data-factor": name, tabindex: -1 },
    html("h3", null, html("span", null, breakable(name)), html("small", null, remark)),
    content,
  );

/** Each line is {label or names, text, effect, source}. */
export const effectsTable = (lines, scale) =>
  html(
    "table",
    null,
    html(
      "tbody",
      null,
      lines.map((line) => effectRow(line, scale)),
    ),
  );

function effectRow({ label, names, text, effect, source }, scale) {
  const ends = [scale(0), scale(effect)];
  const bar = styled(html("i", { class: effect < 0 ? "lowers" : "raises" }), {
    "margin-left": `${Math.min(...ends)}px`,
    width: `${Math.abs(ends[1] - ends[0])}px`,
  });
  return html(
    "tr",
    { class: source === "other" || source === "missing" ? "is-fallback" : null },
    html("th", { scope: "row" }, names ? someOf(names) : label),
    html("td", { class: "effect" }, text),
    html(
      "td",
      { "aria-hidden": "true" },
      styled(html("div", { class: "track" }, bar), { width: `${SCALE_PIXELS}px`, "--zero": `${ends[0]}px` }),
    ),
  );
}

/** The shape of a number's effect. Its figures are in the table under it, so it is cut to the height that it needs. */
function curve(points, scale) {
  const heights = [0, ...points.map(({ effect }) => effect)].map(scale);
  const top = Math.max(...heights) + MARGIN.end;
  const bottom = top - Math.min(...heights) + MARGIN.end;
  const picture = svg("svg", { height: bottom + 14, "aria-hidden": "true" });
  return onWidth(html("figure", null, picture), (width) => {
    const across = (along) => MARGIN.side + along * (width - 2 * MARGIN.side);
    const places = points.map(({ along, effect }) => [across(along), top - scale(effect)]);
    const zero = top - scale(0);
    fill(
      picture,
      svg("line", { class: "zero", x1: 0, x2: width, y1: zero, y2: zero }),
      svg("polyline", { class: "curve", points: places.join(" ") }),
      places.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
      svg("text", { x: 0, y: bottom + 10 }, points[0].label),
      svg("text", { x: width, y: bottom + 10, "text-anchor": "end" }, points.at(-1).label),
    );
  });
}
