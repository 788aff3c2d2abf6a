// A small chart for each factor of a scorecard. An effect is as long in one chart as in any other.

import { breakable, fill, html, onWidth, styled, svg } from "../kit/dom.js";
import { cellText, counted, percent, SECONDS, timeOf } from "../kit/format.js";
import { hint, someOf } from "../kit/widgets.js";
import { isPart } from "../study/reading.js";
import { isWordFlag } from "../tree/summary.js";

const SCALE_PIXELS = 110; // from the lowest effect on the card to the highest
const MARGIN = { side: 6, end: 8 };
const LEAST_STABILITY = 0.6;

const effectsOf = ({ points, tiers, other, missing }) => [
  ...(points ?? tiers).map(({ effect }) => effect),
  other ?? 0,
  missing,
];

/** Gives {low, high, at(effect)}, the last in pixels from the lowest. */
export function scaleOf(factors) {
  const effects = factors.flatMap(effectsOf);
  const low = Math.min(0, ...effects);
  const high = Math.max(0, ...effects);
  return { low, high, at: (effect) => (SCALE_PIXELS * (effect - low)) / (high - low || 1) };
}

/** `wanted` is the text that is searched for among the categories, or "". Gives null if this factor has none such. */
export function factorChart(tree, factor, { units, scale, wanted }) {
  const feature = tree.features.find(({ name }) => name === factor.feature);
  const holdsWanted = (text) => String(text).normalize("NFKC").toLowerCase().includes(wanted);
  const isNamed = holdsWanted(feature.name);
  const steps = stepsOf(tree, factor, feature).flatMap((step) => {
    const values = isNamed ? step.values : step.values?.filter(holdsWanted);
    return isNamed || values?.length ? [{ ...step, values }] : [];
  });
  if (steps.length === 0) return null;
  const unit = feature.unit && feature.unit !== SECONDS ? ` (${feature.unit})` : "";
  return html(
    "section",
    { class: "factor", "data-factor": feature.name },
    html(
      "h3",
      null,
      breakable(feature.name + unit),
      html("small", null, `${percent(factor.importance, 0)} of the importance`),
    ),
    factor.points && !isFlat(factor.points) && curve(factor.points, feature, scale),
    html(
      "table",
      null,
      html(
        "tbody",
        null,
        steps.map((step) => stepRow(step, units, scale)),
      ),
    ),
    factor.stability !== null &&
      factor.stability < LEAST_STABILITY &&
      hint(`Unsteady: ${percent(factor.stability, 0)} of the folds chose this column too.`),
  );
}

const isFlat = (points) => points.every(({ effect }) => effect === points[0].effect);

/** Each line of a factor, as {label or values, effect, rows}. */
function stepsOf(tree, { points, tiers, other, missing }, feature) {
  const ofMissing = { label: isPart(tree, feature.name) ? "no match" : "missing", effect: missing, isFallback: true };
  if (points && isFlat(points)) return [{ label: "any value", effect: points[0].effect }, ofMissing];
  if (points)
    return [...points.map(({ value, effect }) => ({ label: cellText(value, feature.unit), effect })), ofMissing];
  if (isWordFlag(tree, feature)) {
    const tierOf = (value) => tiers.find(({ values }) => values.includes(value)) ?? { effect: other };
    const [yes, no] = feature.categories[0] === false ? [true, false].map(tierOf) : [tiers[0], { effect: missing }];
    return [
      { ...yes, label: "yes" },
      { ...no, label: "no" },
    ];
  }
  const inOrder = feature.levels ? tiers : tiers.toSorted((a, b) => b.effect - a.effect);
  const ofOthers = { label: "any other", effect: other, isFallback: true };
  return [
    ...inOrder,
    ...(other === missing ? [{ ...ofOthers, label: `any other, or ${ofMissing.label}` }] : [ofOthers, ofMissing]),
  ];
}

function stepRow({ label, values, effect, rows, isFallback }, units, scale) {
  const ends = [scale.at(0), scale.at(effect)];
  const bar = styled(html("i", { class: effect < 0 ? "lowers" : "raises" }), {
    "margin-left": `${Math.min(...ends)}px`,
    width: `${Math.abs(ends[1] - ends[0])}px`,
  });
  return html(
    "tr",
    { class: isFallback ? "is-fallback" : null, title: rows && `In training: ${counted(rows, "case")}` },
    html("th", { scope: "row" }, label ?? someOf(values)),
    html("td", { class: "effect" }, units.effect(effect)),
    html(
      "td",
      { "aria-hidden": "true" },
      styled(html("div", { class: "track" }, bar), { width: `${SCALE_PIXELS}px`, "--zero": `${ends[0]}px` }),
    ),
  );
}

/** The shape of a number's effect. Its figures are in the table under it, so it is cut to the height that it needs. */
function curve(points, { type, unit }, scale) {
  const xs = points.map(({ value }) => (type === "date" ? timeOf(value) : value));
  const heights = [0, ...points.map(({ effect }) => effect)].map(scale.at);
  const top = Math.max(...heights) + MARGIN.end;
  const bottom = top - Math.min(...heights) + MARGIN.end;
  const picture = svg("svg", { height: bottom + 14, "aria-hidden": "true" });
  return onWidth(html("figure", null, picture), (width) => {
    const across = (x) => MARGIN.side + ((x - xs[0]) / (xs.at(-1) - xs[0])) * (width - 2 * MARGIN.side);
    const places = points.map(({ effect }, at) => [across(xs[at]), top - scale.at(effect)]);
    const zero = top - scale.at(0);
    fill(
      picture,
      svg("line", { class: "zero", x1: 0, x2: width, y1: zero, y2: zero }),
      svg("polyline", { class: "curve", points: places.join(" ") }),
      places.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
      svg("text", { x: 0, y: bottom + 10 }, cellText(points[0].value, unit)),
      svg("text", { x: width, y: bottom + 10, "text-anchor": "end" }, cellText(points.at(-1).value, unit)),
    );
  });
}
