// How a scorecard comes to one case's answer, step by step from the base.

import { html } from "../kit/dom.js";
import { percent, shortened } from "../kit/format.js";
import { amountText, chanceOf, outcomeOf } from "../kit/outcomes.js";
import { grid, gridRow, hint } from "../kit/widgets.js";

const LONGEST_CAUSE = 120;

export function cardSteps(tree, { low, high, printed }, { working, prediction, probabilities }) {
  const lines = working.map(({ cause, effect, so_far }) => gridRow([shortened(cause, LONGEST_CAUSE), effect, so_far]));
  const [name, figure] = tree.classes
    ? [`The chance ${chanceOf(outcomeOf(tree), tree.classes[1])}`, percent(probabilities[String(tree.classes[1])])]
    : [[low, high].includes(prediction) ? "Held at the card's limit" : "The answer", amountText(tree, prediction)];
  const ending = html("tr", { class: "total" }, html("td", { colspan: 2 }, name), html("td", null, figure));
  return [grid("The steps", ["Step", "Effect", "So far"], [lines, ending], "sum"), hint(printed.notes.join(" "))];
}
