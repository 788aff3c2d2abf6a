// The units that a card is read in: amounts, percents or points, by its link. They are those of its text.

import { number, percent, signed } from "../kit/format.js";
import { amountText, chanceOf, outcomeOf } from "../kit/outcomes.js";

const POINTS_IN_LOG_ODDS = 20;
const SLACK_OF_A_PERCENT = 0.0006; // a little over what an effect's four digits can lose

const withSign = (value, unit = "") => signed(value, number(Math.abs(value), 6) + unit);

/** The percentage with the fewest digits that comes to this effect. */
function percentOf(effect) {
  const whole = 100 * Math.expm1(effect);
  const isNear = (value) => Math.abs(value - whole) <= 100 * Math.exp(effect) * SLACK_OF_A_PERCENT;
  return [0, ...[1, 2, 3, 4, 5].map((digits) => Number(whole.toPrecision(digits)))].find(isNear) ?? whole;
}

export const pointsOf = (total) => Number((POINTS_IN_LOG_ODDS * total).toFixed(1)) + 0;

export const chanceAt = (points) => percent(1 / (1 + Math.exp(-points / POINTS_IN_LOG_ODDS)));

export const chanceFormula = (points) => `1 ÷ (1 + e^(${withSign(-points).replace("+", "")} ÷ ${POINTS_IN_LOG_ODDS}))`;

/** Gives {effect(number), total(number), heading, steps, between}. The first two write a number as a reader takes it. */
export function unitsOf(tree, { link, base, estimate }) {
  const subject = `The ${estimate === "mean" ? "average" : "typical"} ${tree.target}`;
  const inProportion = "Between two figures, read in proportion. Beyond the ends, take the nearest.";
  if (link === "logit") {
    const total = (sum) => `${withSign(pointsOf(sum)).replace("+", "")} points`;
    const chance = `the chance ${chanceOf(outcomeOf(tree), tree.classes[1])}`;
    return {
      effect: (effect) => withSign(pointsOf(effect)),
      total,
      heading: `For ${chance}, start at ${total(base)}`,
      steps: "Add the points from each factor.",
      between: inProportion,
    };
  }
  if (link === "log") {
    const total = (sum) => amountText(tree, Math.exp(sum));
    return {
      effect: (effect) => withSign(percentOf(effect), "%"),
      total,
      heading: `${subject} starts at ${total(base)}`,
      steps: "Apply one percentage from each factor in turn: +10% is × 1.10.",
      between: "Between two figures, percentages compound along the line. Beyond the ends, take the nearest.",
    };
  }
  return {
    effect: (effect) => withSign(Number(effect.toPrecision(4))),
    total: (sum) => amountText(tree, sum),
    heading: `${subject} starts at ${amountText(tree, base, 12)}`,
    steps: "Add one amount from each factor.",
    between: inProportion,
  };
}
