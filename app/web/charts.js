// Line and bar charts. Lines differ by dashes as well as by Okabe and Ito's colours.

import { fill, html, svg } from "./dom.js";
import { number, shortened } from "./format.js";

const STROKES = [
  ["#0072B2", ""], ["#E69F00", "7 3"], ["#009E73", "2 3"], ["#CC79A7", "10 3 2 3"],
  ["#D55E00", "4 4"], ["#56B4E9", "12 4"], ["#555555", "1 5"],
];
export const MOST_LINES = STROKES.length;
const MARGIN = { left: 54, right: 22, top: 32, bottom: 40 };

const strokeOf = (index) => ({ stroke: STROKES[index][0], "stroke-dasharray": STROKES[index][1], "stroke-width": 2.2, fill: "none" });

/** Each is [label, size, text]. */
export function bars(rows, longest = Math.max(...rows.map(([, size]) => size))) {
  return html("div", { class: "bars" }, rows.map(([label, size, text]) => {
    const bar = html("i");
    bar.style.width = `${(100 * Math.max(size, 0)) / (longest || 1)}%`;
    return [html("span", { title: label }, shortened(label, 70)), bar, html("span", null, text)];
  }));
}

function scale(axis, values, from, to) {
  let [low, high] = [Math.min(...values, axis.low ?? Infinity), Math.max(...values, axis.high ?? -Infinity)];
  if (low === high) [low, high] = [low - (Math.abs(low) / 10 || 1), high + (Math.abs(high) / 10 || 1)];
  const warp = axis.isLog ? Math.log : (value) => value;
  const at = (value) => from + ((warp(value) - warp(low)) / (warp(high) - warp(low))) * (to - from);
  const ticks = axis.isLog ? logTicks(high) : roundTicks(low, high, Math.abs(to - from) / (axis.room ?? 60));
  // Enough digits to tell neighbouring ticks apart, as for years.
  const digits = [3, 5, 8, 12].find((digits) => new Set(ticks.map((tick) => number(tick, digits))).size === ticks.length);
  return { at, ticks, text: axis.text ?? ((value) => number(value, digits)) };
}

function roundTicks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const step = [1, 2, 5, 10].map((times) => times * 10 ** Math.floor(Math.log10(rough))).find((step) => step >= rough);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step + 0);
}

const logTicks = (high) =>
  [0, 1, 2, 3, 4, 5].flatMap((power) => (high > 500 ? [1] : [1, 2, 5]).map((times) => times * 10 ** power)).filter((tick) => tick <= high);

/**
 * lines: [{name, points: [{x, y, low, high, text}]}], where low and high shade a band and text is read out on hover.
 * x, y: {title, low, high, isLog, text}. mark: {x, y, text}. reference: {from, to}, a thin straight line.
 */
export function lineChart({ lines, x, y, mark, reference, caption = "", width = 560, height = 280 }) {
  width = Math.min(width, document.documentElement.clientWidth - 60);
  const points = lines.flatMap((line) => line.points);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const across = scale(x, points.map((point) => point.x), MARGIN.left, right);
  const up = scale({ room: 34, ...y }, points.flatMap((point) => [point.low ?? point.y, point.high ?? point.y]), bottom, MARGIN.top);
  const trace = (some, height = "y") => some.map((point) => `${across.at(point.x)},${up.at(point[height])}`).join(" ");
  const dot = (point, radius, colour) => svg("circle", { cx: across.at(point.x), cy: up.at(point.y), r: radius, fill: colour });

  const [pointer, readout] = [svg("g"), html("figcaption", null, caption)];
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${y.title} by ${x.title}. ${caption}` },
    up.ticks.map((tick) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: up.at(tick), y2: up.at(tick) }),
      svg("text", { x: MARGIN.left - 6, y: up.at(tick) + 4, "text-anchor": "end" }, up.text(tick)),
    ]),
    across.ticks.map((tick) => svg("text", { x: across.at(tick), y: bottom + 17, "text-anchor": "middle" }, across.text(tick))),
    svg("text", { x: 0, y: 12 }, shortened(y.title, 40)),
    svg("text", { x: (MARGIN.left + right) / 2, y: height - 4, "text-anchor": "middle" }, shortened(x.title, 40)),
    reference && svg("polyline", { points: trace([reference.from, reference.to]), stroke: "#888" }),
    lines.map(({ points }, index) => [
      "low" in points[0] && svg("polygon", { points: `${trace(points, "low")} ${trace(points.toReversed(), "high")}`, fill: STROKES[index][0], opacity: 0.13 }),
      svg("polyline", { points: trace(points), "stroke-linejoin": "round", ...strokeOf(index) }),
      lines.length === 1 && points.length <= 30 && points.map((point) => dot(point, 2.6, STROKES[index][0])),
    ]),
    mark && [dot(mark, 5.5, "#b45309"), markLabel(mark.text, across.at(mark.x), up.at(mark.y), width)],
    pointer);

  chart.addEventListener("pointermove", (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
    const distance = (point) => Math.hypot(across.at(point.x) - at.x, (up.at(point.y) - at.y) / 3);
    const nearest = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    fill(pointer, dot(nearest, 4, "#1b2623"));
    fill(readout, nearest.text);
  });
  chart.addEventListener("pointerleave", () => fill(pointer) && fill(readout, caption));
  return html("figure", null, chart, lines.length > 1 && legend(lines), readout);
}

function markLabel(text, x, y, width) {
  const isRight = x > width * 0.65;
  return svg("text", { class: "mark", x: x + (isRight ? -8 : 8), y: y - 8, "text-anchor": isRight ? "end" : "start" }, text);
}

const legend = (lines) =>
  html("div", { class: "legend" }, lines.map(({ name }, index) =>
    html("span", null, svg("svg", { "aria-hidden": "true" }, svg("line", { x2: 30, y1: 5, y2: 5, ...strokeOf(index) })), name)));
