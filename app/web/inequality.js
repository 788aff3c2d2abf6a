// The Lorenz curve and the Gini coefficient and poverty, for everyone and by group.

import { ask } from "./kit/api.js";
import { bars, lineChart } from "./kit/charts.js";
import { curlFor } from "./kit/curl.js";
import { html } from "./kit/dom.js";
import { counted, decimal, number, percent, quantity, span } from "./kit/format.js";
import { askedResult, liveResult } from "./kit/result.js";
import { warningList } from "./kit/warnings.js";
import {
  card,
  checkbox,
  checkField,
  field,
  folded,
  form,
  grid,
  gridRow,
  hint,
  pair,
  row,
  submitButton,
  tiles,
} from "./kit/widgets.js";
import { LABELS } from "./kit/words.js";
import { amountInput, columnSelect, roleField } from "./study/controls.js";
import { readingFields, roleFields } from "./study/fields.js";
import { columnOf, columnsOf, following, study } from "./study/study.js";
import { viewOfTable } from "./study/view.js";

const PARTS = { within: "Within groups", between: "Between their means", overlap: "Their overlap" };
const FIFTHS = ["Poorest", "Second", "Middle", "Fourth", "Richest"];
const GROUPS_AT_FIRST = 4;
const LIKE_AN_AMOUNT = /income|wage|salary|rent|price|所得|収入|家賃/i;

export function inequalityView() {
  const value = columnSelect();
  const group = columnSelect("no groups");
  const bandMean = columnSelect("none");
  const householdSize = columnSelect("none");
  const amounts = { mean: amountInput("unknown"), poverty_line: amountInput("60% of median") };
  const others = { band_mean: bandMean, household_size: householdSize, ...amounts };
  const otherField = (name) => {
    others[name].dataset.option = name;
    return field(LABELS[name], others[name]);
  };
  const allowsNegative = checkbox({ "data-option": "allow_negative" });
  const result = askedResult({
    request: () => ({
      path: "inequality/gini",
      file: study.file,
      fields: {
        ...readingFields(study),
        ...roleFields(study, ["weight", "frequency", "cluster"]),
        value: value.value,
        group: group.value,
        ...Object.fromEntries(Object.entries(others).map(([name, control]) => [name, control.value])),
        allow_negative: allowsNegative.checked || undefined,
      },
    }),
    show: async (call, signal) => {
      checkBandsAreCounted(call.fields);
      return [describe(await ask(call, signal), call.fields), curlFor(call)];
    },
  });
  result.id = "inequality-result";

  const controls = form(
    () => result.run(),
    row(
      field("Amounts", value),
      field("By group", group),
      roleField("weight"),
      roleField("frequency", "Counts, such as of households"),
      roleField("cluster", "Household id, if rows share one"),
      submitButton("Draw"),
    ),
    hint("The amounts may be bands, such as “$5,000 to $9,999”. Then choose the column that counts each band's cases."),
    folded(
      null,
      "More options",
      row(otherField("poverty_line"), otherField("household_size"), checkField(LABELS.allow_negative, allowsNegative)),
      hint("A table of bands may give means, which make the estimate far closer."),
      row(otherField("band_mean"), otherField("mean")),
    ),
  );
  controls.className = "card";
  addEventListener("file", () => {
    result.clear();
    for (const control of Object.values(others)) control.value = "";
  });
  return viewOfTable((name) => `How unequal are the amounts in ${name}?`, controls, result, suggesting(value));
}

/** Whether a column is the bands of a published table, where each has a row or two and no row is one case. */
const holdsPublishedBands = ({ levels, distinct_count }) => Boolean(levels) && 2 * distinct_count >= study.table.rows;

function checkBandsAreCounted({ value, weight, frequency }) {
  if (holdsPublishedBands(columnOf(study, value)) && !weight && !frequency) {
    throw new Error(`“${value}” holds bands. Under “Counts”, choose the column that says how many are in each.`);
  }
}

/** Chooses the likeliest column of amounts, once for each file. */
function suggesting(value) {
  let suggestedFor;
  return following(html("span"), (study) => {
    if (!study.table || study.file === suggestedFor) return;
    suggestedFor = study.file;
    const amounts = columnsOf(study)
      .filter(({ type }) => type === "numeric")
      .map(({ name }) => name);
    const bands = columnsOf(study).find(holdsPublishedBands);
    value.value = bands?.name ?? amounts.find((name) => LIKE_AN_AMOUNT.test(name)) ?? amounts.at(-1) ?? value.value;
  });
}

const coefficient = (value) => decimal(value, 3);

const nameOf = ({ label }) => String(label ?? "missing");

function describe(whole, { value, group, weight, frequency, cluster, household_size }) {
  const amount = (figure) => quantity(figure, whole.unit);
  const how = [
    `${value}, over ${counted(whole.count, frequency ? "case" : "row")}`,
    household_size && `for each person, divided by the square root of ${household_size}`,
    weight ? `weighted by ${weight}` : "not weighted",
    cluster ? `intervals count each ${cluster} once` : "intervals take the rows as independent",
  ];
  return [
    warningList(whole.warnings.filter(({ code }) => code !== "no_sample_size")), // about a figure that isn't shown
    hint(how.filter(Boolean).join(" · ")),
    tiles(
      {
        name: whole.gini_bounds ? "Gini coefficient, estimated" : "Gini coefficient",
        figure: coefficient(whole.gini_coefficient),
        remark: whole.gini_bounds
          ? `the bands allow ${span(whole.gini_bounds, coefficient)}`
          : `95% interval: ${span(whole.interval, coefficient)}`,
      },
      whole.poverty && {
        name: "Below the poverty line",
        figure: percent(whole.poverty.rate),
        remark: `of ${amount(whole.poverty.line)}${whole.poverty_interval ? `; 95% interval: ${span(whole.poverty_interval, percent)}` : ""}`,
      },
      whole.poverty && {
        name: "Poverty gap",
        figure: percent(whole.poverty.median_gap),
        remark: "how far the middle one of the poor falls short",
      },
      { name: "Median", figure: amount(whole.median), remark: `mean ${amount(whole.mean)}` },
      { name: "S80/S20", figure: number(whole.s80_s20), remark: "the richest fifth to the poorest" },
      { name: "The top 10% hold", figure: percent(whole.top_10_share), remark: "of the total" },
      { name: "Palma ratio", figure: number(whole.palma_ratio), remark: "the top 10% to the bottom 40%" },
      { name: "Theil index", figure: number(whole.theil), remark: `Atkinson index ${number(whole.atkinson)}` },
    ),
    whole.groups
      ? byGroup(whole, value, group)
      : pair(card("Lorenz curve", lorenzChart(whole, [], value)), byFifth(whole)),
  ];
}

/** `groups` are {group, style}, so that each keeps its colour while others come and go. */
function lorenzChart(whole, groups, amounts) {
  const line = (name, { lorenz: { population_share, value_share } }, style) => ({
    name,
    style,
    points: population_share.map((x, at) => ({
      x,
      y: value_share[at],
      text: `${name}: the poorest ${percent(x)} hold ${percent(value_share[at])}`,
    })),
  });
  return lineChart({
    lines: [line("All rows", whole, 0), ...groups.map(({ group, style }) => line(nameOf(group), group, style))],
    x: { title: "Share of the population, poorest first", text: percent },
    y: { title: `Share of ${amounts}`, text: percent, room: 60 },
    reference: [
      { x: 0, y: 0 },
      { x: 1, y: 1 },
    ],
    caption: "On the straight line, all would hold the same.",
    height: 400,
  });
}

function byGroup(whole, amounts, column) {
  const largest = whole.groups
    .filter(({ lorenz }) => lorenz)
    .sort((a, b) => b.count - a.count)
    .slice(0, GROUPS_AT_FIRST);
  const entries = whole.groups.map((group, index) => ({
    group,
    style: index + 1,
    isDrawn: checkbox({ checked: largest.includes(group), disabled: !group.lorenz }),
  }));
  const curves = liveResult({
    request: () => entries.map(({ isDrawn }) => isDrawn.checked),
    show: (areDrawn) =>
      lorenzChart(
        whole,
        entries.filter((_, index) => areDrawn[index]),
        amounts,
      ),
  });
  const lineOf = ({ group, isDrawn }) =>
    gridRow([
      checkField(nameOf(group), isDrawn),
      number(group.count),
      number(group.mean, 4),
      coefficient(group.gini_coefficient),
      span(group.gini_bounds ?? group.interval, coefficient),
      percent(group.poverty?.rate ?? null),
    ]);
  const partOf = ([part, label]) => ({
    label,
    size: whole.decomposition[part],
    text: coefficient(whole.decomposition[part]),
  });
  return pair(
    card("Lorenz curves", curves),
    card(
      `By ${column}`,
      hint("Tick a group to draw its curve."),
      grid(
        "Groups",
        [column, "Cases", "Mean", "Gini", whole.gini_bounds ? "Bands allow" : "95% interval", "Poor"],
        entries.map(lineOf),
        "groups",
      ),
      html("h3", null, "Where the inequality lies"),
      bars(Object.entries(PARTS).map(partOf), whole.gini_coefficient),
      hint("The three parts add up to the whole coefficient."),
    ),
  );
}

function byFifth({ lorenz: { population_share: xs, value_share: ys } }) {
  const heldBy = (share) => {
    const after = Math.max(
      xs.findIndex((x) => x >= share - 1e-12),
      1,
    );
    const along = (share - xs[after - 1]) / (xs[after] - xs[after - 1]);
    return ys[after - 1] + along * (ys[after] - ys[after - 1]);
  };
  return card(
    "Share of the total",
    bars(
      FIFTHS.map((name, index) => {
        const held = heldBy((index + 1) / FIFTHS.length) - heldBy(index / FIFTHS.length);
        return { label: `${name} fifth`, size: held, text: percent(held) };
      }),
    ),
  );
}
