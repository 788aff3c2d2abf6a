// For two classes: what flagging rows above a probability would catch, and the cutoff that the cost of a miss implies.

import { refit } from "../fit/form.js";
import { ask } from "../kit/api.js";
import { lineChart } from "../kit/charts.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { named, number, percent } from "../kit/format.js";
import { className, costOfAMiss, outcomeOf } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { button, card, field, hint, row } from "../kit/widgets.js";
import { needsTable, rowsFor, sourceOf } from "../study/trees.js";

const CURVES = {
  recall: "Caught (recall)",
  precision: "Flags that are right (precision)",
  flagged_share: "Rows flagged",
};

export function cutoffsCard(tree) {
  const name = named(className(outcomeOf(tree), tree.classes[1]));
  const cost = html("input", { type: "number", min: 0, step: "any", value: fittedCost(tree), class: "short" });
  const figures = liveResult({
    request: () => ({ rows: rowsFor(tree), times: Number(cost.value) }),
    show: async ({ rows, times }, signal) => {
      if (!rows) return null;
      if (!(times > 0)) return hint("Enter a cost above zero.");
      // Flagging pays when the chance of a miss times its cost passes the chance of a false alarm.
      const cutoff = 1 / (1 + times);
      const call = { path: `trees/${tree.id}/evaluate`, file: rows.file, fields: { ...rows.fields, cutoff } };
      const { cutoffs } = await ask(call, signal);
      return [
        describe(cutoffs, cutoff, name),
        hint(
          `These figures are for the rows of ${rows.file.name}. If the model learned from those, new rows will do somewhat worse.`,
        ),
        curlFor(call),
      ];
    },
  });
  const refitButton = () => button("Fit again with this cost", () => fitWith(tree, cost), { class: "starts-a-fit" });
  const scored = liveResult({
    request: () => [rowsFor(tree), sourceOf(tree)?.file],
    show: ([rows, ownFile]) =>
      rows
        ? [
            row(field(`Missing one ${name} costs as much as this many false alarms`, cost), ownFile && refitButton()),
            figures,
          ]
        : needsTable("To see what each cutoff would catch"),
  });
  scored.id = "cutoffs";
  return card("Where to draw the line", scored);
}

const fittedCost = (tree) => Number((costOfAMiss(tree) ?? 1).toPrecision(3));

function fitWith(tree, cost) {
  if (!(cost.valueAsNumber > 0)) return cost.focus();
  // The classes depend on which outcomes count, so those go with the cost.
  const { positive = [], out_of } = tree.options;
  refit(tree, () => ({ positive, out_of, class_weight: { [tree.classes[1]]: cost.valueAsNumber } }));
}

function describe(cutoffs, cutoff, name) {
  const reached = cutoffs.findLast((entry) => entry.cutoff >= cutoff);
  const effect = reached?.flagged_share
    ? `That flags ${percent(reached.flagged_share, 0)} of rows and catches ${percent(reached.recall, 0)} of ${name}; ${percent(reached.precision, 0)} of the flags are right.`
    : "The model gives no row so high a chance.";
  const lineOf = ([key, name]) => ({
    name,
    points: cutoffs
      .filter((entry) => entry[key] !== null)
      .map((entry) => ({
        x: entry.cutoff,
        y: entry[key],
        text: `From ${percent(entry.cutoff)} up: ${name} ${percent(entry[key])}, lift ${number(entry.lift)}`,
      })),
  });
  return [
    html(
      "p",
      null,
      "At that cost, flag a row from a chance of ",
      html("strong", null, percent(cutoff)),
      ` up. ${effect}`,
    ),
    lineChart({
      lines: Object.entries(CURVES).map(lineOf),
      x: { title: `Flag a row when its chance of ${name} is at least`, low: 0, high: cutoff, text: percent },
      y: { title: "Share", low: 0, high: 1, text: percent },
      reference: [
        { x: cutoff, y: 0 },
        { x: cutoff, y: 1 },
      ],
    }),
  ];
}
