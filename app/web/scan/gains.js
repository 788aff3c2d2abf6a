// What a cut gains, by each measure, and the cut in words.

import { cellText, counted, exact, listed, number, SECONDS, withUnit } from "../kit/format.js";

export const MEASURES = {
  entropy: {
    name: "Information gain in bits",
    shortName: "Information",
    whole: ({ entropy }) => entropy,
    gain: (cut) => cut.information_gain,
  },
  gini: {
    name: "Fall in Gini impurity",
    shortName: "Gini impurity",
    whole: ({ gini_impurity }) => gini_impurity,
    gain: (cut, parent) => Math.max(parent.gini_impurity - cut.weighted_gini_impurity, 0),
  },
  squared_error: {
    name: "Fall in variance",
    shortName: "Variance",
    whole: ({ variance }) => variance,
    gain: (cut) => cut.variance_reduction,
  },
};

export const gainOf = (scan, cut) => MEASURES[scan.criterion].gain(cut, scan.parent);

/** The gain as a share of all there is to gain, which puts the measures on one scale. */
export const shareGained = (scan, cut) => gainOf(scan, cut) / MEASURES[scan.criterion].whole(scan.parent) || 0;

/**
 * Where each threshold's right side starts, as `value(threshold)` and `text(threshold)`. Ages in decades are cut at 65,
 * and the table can't tell that from "under 70", which is how people say it. The user's own cuts keep their numbers.
 */
export function edgesOf({ type, unit, candidates }, hasOwnCuts) {
  const firstAbove = new Map(candidates.map(({ threshold, above }) => [threshold, above]));
  const value = (threshold) =>
    hasOwnCuts || type === "categorical" ? threshold : (firstAbove.get(threshold) ?? threshold);
  const text = (threshold) =>
    unit === SECONDS ? cellText(Math.ceil(value(threshold)), unit) : withUnit(exact(value(threshold)), unit);
  return { value, text };
}

/** The two sides of a cut, without the column's name. Where missing values go is said apart, by `missingNote`. */
export function sidesOf({ type }, { threshold, values, missing_side }, edges) {
  if (threshold !== null) {
    const edge = edges.text(threshold);
    return type === "date" ? [`before ${edge}`, `from ${edge} on`] : [`under ${edge}`, `${edge} and over`];
  }
  if (values) return [`is ${listed(values)}`, values.length === 1 ? `is not ${values[0]}` : "is anything else"];
  return missing_side === "left" ? ["is missing", "is present"] : ["is present", "is missing"];
}

export const missingNote = ({ threshold, values, missing_side }, side) =>
  (threshold !== null || values) && missing_side === side ? ", or missing" : "";

/** How many a side or a band holds. With weights the rows may stand for far more. */
export function sizeText({ frequency, out_of }, { rows, weight }) {
  const size = counted(rows, frequency || out_of ? "case" : "row");
  return weight === rows ? size : `${size}, weighing ${number(weight)}`;
}
