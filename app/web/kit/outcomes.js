// What is predicted, in words. An `outcome` is {target, positive, out_of}: with either of the last two, the API
// calls the classes true and false, and the page calls them what they are.

import { bars } from "./charts.js";
import { number, percent, quantity, sum } from "./format.js";

const MOST_CLASSES_SHOWN = 7;
const BARE_CODE = /^(\d+|true|false)$/; // a class that means nothing without its column's name

export const outcomeOf = ({ target, parameters }) => ({ ...parameters, target });

export function className({ target, positive, out_of }, label) {
  const isTrue = String(label) === "true";
  if (out_of) return isTrue ? target : `no ${target}`;
  if (positive?.length) return `${isTrue ? "" : "not "}${positive.join(" or ")}`;
  return String(label);
}

/** Such as "species is not Gentoo". */
export const classText = (outcome, label) =>
  outcome.out_of ? className(outcome, label) : `${outcome.target} is ${className(outcome, label)}`;

/** For what is taken from the page, which has the API's names for the classes. */
export function meaningOfTrue(tree) {
  const outcome = outcomeOf(tree);
  return outcome.out_of || outcome.positive?.length ? `“true” stands for “${classText(outcome, true)}”. ` : null;
}

/** What fits after "the chance". */
export const chanceOf = (outcome, label) => `${outcome.out_of ? "of" : "that"} ${classText(outcome, label)}`;

/** Each class's cost, from the option `class_weight`. */
export const costsIn = ({ class_weight }) =>
  new Map(class_weight === "balanced" ? [] : Object.entries(class_weight ?? {}));

/** Of two classes, how many times worse it is to miss the last than the first. It is null if they were balanced. */
export function costOfAMiss({ classes, parameters }) {
  const costOf = (label) => costsIn(parameters).get(String(label)) ?? 1;
  return parameters.class_weight === "balanced" ? null : costOf(classes[1]) / costOf(classes[0]);
}

/** What fits after "predicts". */
export function question(outcome) {
  if (outcome.out_of) return `${outcome.target} out of ${outcome.out_of}`;
  return outcome.positive?.length ? `whether ${classText(outcome, true)}` : outcome.target;
}

export const amountText = (tree, amount, digits) => quantity(amount, tree.target_unit, digits);

export const answerText = (tree, prediction) =>
  tree.classes ? classText(outcomeOf(tree), prediction) : `${tree.target} is about ${amountText(tree, prediction)}`;

/** Each class's share, or of many classes, the largest. `amounts` is keyed by class. */
export function classBars(outcome, amounts, { areCounts }) {
  const total = sum(Object.values(amounts));
  const nameOf = (label) => (BARE_CODE.test(className(outcome, label)) ? classText : className)(outcome, label);
  let shown = Object.entries(amounts).map(([label, amount]) => ({ label: nameOf(label), amount }));
  if (shown.length > MOST_CLASSES_SHOWN) {
    const largest = shown.toSorted((a, b) => b.amount - a.amount);
    const rest = largest.splice(MOST_CLASSES_SHOWN - 1);
    shown = [...largest, { label: `${rest.length} others`, amount: sum(rest.map(({ amount }) => amount)) }];
  }
  const textOf = (amount) => percent(total ? amount / total : 0) + (areCounts ? ` (${number(amount)})` : "");
  return bars(
    shown.map(({ label, amount }) => ({ label, size: amount, text: textOf(amount) })),
    total,
  );
}
