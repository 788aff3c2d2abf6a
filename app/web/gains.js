// A scan's reply as curves and words, for a whole table or for one node of a tree.

import { bars, lineChart } from "./charts.js";
import { listed, number } from "./format.js";

const MEASURES = {
  entropy: ["Information gain, bits", (cut) => cut.information_gain],
  gini: ["Drop in Gini impurity", (cut, parent) => Math.max(parent.gini_impurity - cut.weighted_gini_impurity, 0)],
  squared_error: ["Drop in variance", (cut) => cut.variance_reduction],
};

export const gainName = (scan) => MEASURES[scan.criterion][0];

export const gainOf = (scan, cut) => MEASURES[scan.criterion][1](cut, scan.parent);

/** Which rows go left. */
export function cutText({ name }, { threshold, values, missing_side }) {
  if (threshold === null && values === null) return `${name} is ${missing_side === "left" ? "missing" : "present"}`;
  return (values ? `${name} is ${listed(values)}` : `${name} < ${threshold}`) + (missing_side === "left" ? ", or missing" : "");
}

function gainBar(scan, feature, cut) {
  const gain = gainOf(scan, cut);
  return [cutText(feature, cut), gain, number(gain)];
}

export const ranking = (scan, features) => bars(features.map((feature) => gainBar(scan, feature, feature.best)));

export function gainChart(scan, feature, size) {
  const cuts = feature.candidates.filter(({ threshold }) => threshold !== null);
  if (cuts.length === 0) {
    const best = feature.candidates.toSorted((a, b) => gainOf(scan, b) - gainOf(scan, a)).slice(0, 5);
    return bars(best.map((cut) => gainBar(scan, feature, cut)));
  }
  const isDate = feature.type === "date";
  const pointOf = (cut) => ({
    x: isDate ? Date.parse(cut.threshold.includes("T") ? `${cut.threshold}Z` : cut.threshold) : cut.threshold,
    y: gainOf(scan, cut),
    text: `${cutText(feature, cut)} gains ${number(gainOf(scan, cut))}`,
  });
  const asDate = { room: 110, text: (time) => new Date(time).toISOString().slice(0, 10) };
  return lineChart({
    lines: [{ points: cuts.map(pointOf) }],
    x: { title: feature.name, ...(isDate && asDate) },
    y: { title: gainName(scan), low: 0, high: gainOf(scan, feature.best) * 1.1 || 1, room: 28 },
    mark: feature.best.threshold !== null && { ...pointOf(feature.best), text: String(feature.best.threshold) },
    caption: `Best: ${pointOf(feature.best).text}`,
    ...size,
  });
}
