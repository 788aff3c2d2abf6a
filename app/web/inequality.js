// The Lorenz curve and the Gini coefficient, for everyone and by group.

import { ask } from "./api.js";
import { bars, lineChart, MOST_LINES } from "./charts.js";
import { byId, html, onSubmit, valuesOf } from "./dom.js";
import { counted, number, percent, span } from "./format.js";
import { table } from "./table.js";
import { card, clear, curlFor, grid, hint, offer, present, tiles, warningList } from "./widgets.js";

const PARTS = { within: "Within groups", between: "Between their means", overlap: "Their overlap" };

const [form, result] = [byId("inequality-form"), byId("inequality-result")];

addEventListener("table", () => {
  clear(result);
  if (!table) return;
  const names = table.columns.map(({ name }) => name);
  const amounts = table.columns.filter(({ type }) => type === "numeric").map(({ name }) => name);
  offer(form.elements.value, names, { initial: amounts.find((name) => /income|wage|salary|rent|price|所得|収入/i.test(name)) ?? amounts.at(-1) });
  offer(form.elements.group, names, { none: "no groups" });
  offer(form.elements.weight, names, { none: "none" });
});

onSubmit(form, () => present(result, async (signal) => {
  const options = valuesOf(form);
  const call = { path: "inequality/gini", file: table.file, fields: { ...table.fields, ...options } };
  const whole = await ask(call, signal);
  return [
    warningList(whole.warnings.filter(({ code }) => code !== "no_sample_size")), // about a figure that isn't shown
    tiles(
      ["Gini coefficient", coefficient(whole.gini_coefficient), `95% interval: ${span(whole.interval, coefficient)}`],
      ["The top 10% hold", percent(whole.top_10_share), `of the total, over ${counted(whole.count, "row")}`],
      ["Palma ratio", number(whole.palma_ratio), "the top 10% to the bottom 40%"],
      ["Theil index", number(whole.theil), `Atkinson index ${number(whole.atkinson)}`]),
    html("div", { class: "pair" }, card("Lorenz curve", lorenz(whole, options.value)), whole.groups ? byGroup(whole, options.group) : byFifth(whole)),
    curlFor(call),
  ];
}));

const coefficient = (value) => value?.toFixed(3) ?? "–";

const nameOf = ({ label }) => String(label ?? "missing");

function lorenz(whole, amounts) {
  const groups = (whole.groups ?? []).filter(({ lorenz }) => lorenz).sort((a, b) => b.count - a.count);
  const line = (name, { lorenz: { population_share, value_share } }) => ({
    name,
    points: population_share.map((x, at) => ({ x, y: value_share[at], text: `${name}: the poorest ${percent(x)} hold ${percent(value_share[at])}` })),
  });
  const cut = groups.length < MOST_LINES ? "" : ` The ${MOST_LINES - 1} largest groups are drawn.`;
  return lineChart({
    lines: [line("All rows", whole), ...groups.slice(0, MOST_LINES - 1).map((group) => line(nameOf(group), group))],
    x: { title: "Share of the population, poorest first", text: percent },
    y: { title: `Share of ${amounts}`, text: percent, room: 60 },
    reference: { from: { x: 0, y: 0 }, to: { x: 1, y: 1 } },
    caption: `On the straight line, all would hold the same.${cut}`,
    height: 400,
  });
}

const byGroup = ({ groups, decomposition, gini_coefficient }, column) =>
  card(`By ${column}`,
    grid("Groups", [column, "Rows", "Mean", "Gini coefficient", "95% interval"], groups.map((group) =>
      [nameOf(group), number(group.count), number(group.mean, 4), coefficient(group.gini_coefficient), span(group.interval, coefficient)])),
    html("h3", null, "Where the inequality lies"),
    bars(Object.entries(PARTS).map(([part, name]) => [name, decomposition[part], coefficient(decomposition[part])]), gini_coefficient),
    hint("The three parts add up to the whole coefficient."));

function byFifth({ lorenz: { population_share: xs, value_share: ys } }) {
  const heldBy = (share) => {
    const after = Math.max(xs.findIndex((x) => x >= share - 1e-12), 1);
    return ys[after - 1] + ((ys[after] - ys[after - 1]) * (share - xs[after - 1])) / (xs[after] - xs[after - 1]);
  };
  return card("Share of the total", bars(["Poorest", "Second", "Middle", "Fourth", "Richest"].map((name, index) => {
    const held = heldBy((index + 1) / 5) - heldBy(index / 5);
    return [`${name} fifth`, held, percent(held)];
  })));
}
