// Scanning a column, or all of them, against an outcome.

import { ask } from "./api.js";
import { byId, html, onSubmit, valuesOf } from "./dom.js";
import { counted, number } from "./format.js";
import { cutText, gainChart, gainName, gainOf, ranking } from "./gains.js";
import { shareBars } from "./node.js";
import { table, unticked } from "./table.js";
import { card, clear, curlFor, hint, offer, present, tiles, warningList } from "./widgets.js";

const MOST_RANKED = 15;
const MOST_CURVES = 4;

const [form, result] = [byId("scan-form"), byId("scan-result")];

addEventListener("table", () => {
  clear(result);
  if (!table) return;
  const names = table.columns.map(({ name }) => name);
  offer(form.elements.target, names, { initial: table.target ?? names.at(-1) });
  offer(form.elements.features, names, { none: "every column" });
  offer(form.elements.weight, names, { none: "none" });
});

byId("fit-form").elements.target.addEventListener("change", ({ target }) => (form.elements.target.value = target.value));

onSubmit(form, () => present(result, async (signal) => {
  const options = valuesOf(form);
  const ignore = options.features ? [] : unticked(table, [options.target, options.weight]);
  const call = { path: "scan", file: table.file, fields: { ...table.fields, ...options, ignore } };
  const scan = await ask(call, signal);
  const features = scan.features.filter(({ best }) => best && gainOf(scan, best) > 0);
  const findings = features.length ? describe(scan, features, options.target) : hint("No cut tells anything about this outcome.");
  return [warningList(scan.warnings), findings, curlFor(call)];
}));

function describe(scan, features, target) {
  const [first] = features;
  const { p_value, threshold_interval: interval, left, right } = first.best;
  const side = (title, { rows, counts, mean }) =>
    [html("h3", null, `${title}: ${counted(rows, "row")}`), counts ? shareBars(counts) : html("p", null, `Mean ${number(mean, 4)}`)];
  const curves = features.filter(({ candidates }) => candidates.length > 1).slice(0, MOST_CURVES)
    .map((feature) => card(`Cuts of ${feature.name}`, gainChart(scan, feature)));
  const ranked = features.length > 1 && card("Each column's best cut", ranking(scan, features.slice(0, MOST_RANKED)));
  return [
    tiles(
      ["Best cut", cutText(first, first.best), interval && `95% interval: ${interval.low} to ${interval.high}`],
      [gainName(scan), number(gainOf(scan, first.best)), `of ${number(scan.parent.entropy ?? scan.parent.variance)} in ${target}`],
      p_value !== null && ["p-value", number(p_value, 2), "how often shuffled outcomes gain as much"]),
    html("div", { class: "pair" },
      ranked || curves,
      card(`${target} on each side`, side(cutText(first, first.best), left), side("The rest", right)),
      ranked && curves),
  ];
}
