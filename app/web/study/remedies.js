// What would put a warning or an error right, as buttons. Each is one change to the study.

import { named } from "../kit/format.js";
import { smallButton } from "../kit/widgets.js";
import { DATE_ORDERS, DECIMAL_MARKS, ENCODINGS } from "./layout.js";
import { change, columnOf, columnsOf, namesOf, study, targetOf, withRole } from "./study.js";

const MOST_CHOICES = 4;

/** For each code, a function of the study and the warning's column and message that gives [label, change of options] pairs. */
const READING_REMEDIES = {
  invalid_encoding: () => choices("encoding", ENCODINGS, (text) => `Read as ${text}`),
  ambiguous_date: () => choices("date_order", DATE_ORDERS, (text) => `Read dates ${text}`),
  ambiguous_number: () => choices("decimal", DECIMAL_MARKS, (text) => `Read with a decimal ${text}`),
  row_too_long: () => [["Skip such rows", { bad_rows: "skip" }]],
  doubtful_point: () => choices("decimal", DECIMAL_MARKS, (text) => `Read with a decimal ${text}`),
  header_looks_like_data: () => [["Read it with no header", { header_row: "0" }]],
  other_sheets: ({ table: { file } }) =>
    file.sheets.filter((sheet) => sheet !== file.sheet).map((sheet) => [`Read sheet ${named(sheet)}`, { sheet }]),
};
const REMEDIES = {
  possible_leak: (study, column, message) =>
    namesOf(study)
      .filter((name) => name === column || message.includes(`"${name}"`))
      .flatMap((name) => leaveOut(study, name)),
  many_categories: leaveOut,
  repeated_identifier: keepTogether,
  outlying_target: (study, column, message) => {
    const bounds = [...message.matchAll(/(target_m(?:in|ax))=(\S*\d)/g)].map(([, name, amount]) => [name, amount]);
    return [["Leave those rows out", Object.fromEntries(bounds)]];
  },
  no_better_than_baseline: ({ options }) =>
    options.find_parts === false ? [["Look for parts in text", { find_parts: true }]] : [],
  pure_band: () => [["Add half a case to each class of each band", { band_smoothing: 0.5 }]],
  small_band: (study, column, message) => [
    ["Allow a band that small", { min_band_share: Number(/(\S*\d)\.$/.exec(message)[1]) / 2 }],
  ],
  possible_counts: (study, column) => [[`Read ${named(column)} as counts`, withRole(study, column, "frequency")]],
  numbers_as_classes: (study) => [
    ...possibleTotals(study).map((name) => [
      `Count ${named(targetOf(study))} out of ${named(name)}`,
      withRole(study, name, "out_of"),
    ]),
    ["They are amounts", { task: "regression", class_weight: undefined, criterion: undefined }],
  ],
  class_never_predicted: ({ options }) =>
    options.class_weight ? [] : [["Make rare classes count as much as common ones", { class_weight: "balanced" }]],
  no_features: ({ options }) => (options.usesIds ? [] : [["Use columns that look like ids", { usesIds: true }]]),
};

function leaveOut(study, column) {
  return [[`Leave ${named(column)} out`, withRole(study, column, "ignore")]];
}

function keepTogether(study, column) {
  return [[`Keep each ${named(column)}'s rows together`, withRole(study, column, "cluster")]];
}

const choices = (option, texts, label) =>
  Object.entries(texts).map(([value, text]) => [label(text), { [option]: value }]);

/** Columns that could count all cases, of which the target counts the events. The largest is the likeliest. */
function possibleTotals(study) {
  const target = columnOf(study, targetOf(study));
  // Where the target's values repeat, as a rating's do, they are no counts.
  if (2 * target.distinct_count <= study.table.rows) return [];
  const coversTarget = (name) =>
    study.table.preview.every((cells) => Number.isInteger(cells[name]) && cells[name] >= cells[target.name]);
  const isTotal = ({ name, min, max }) => name !== target.name && min < max && max >= target.max && coversTarget(name);
  return columnsOf(study)
    .filter(isTotal)
    .sort((a, b) => b.max - a.max)
    .map(({ name }) => name)
    .slice(0, MOST_CHOICES - 1);
}

/** Whether a fit's warning can be put right without reading the file another way. */
export const hasRemedy = ({ code }) => Object.hasOwn(REMEDIES, code);

/** The buttons for a fault in reading a file that is not the study's. Each hands `apply` a change of layout. */
export const layoutRemedies = ({ code }, apply) =>
  Object.hasOwn(READING_REMEDIES, code) && code !== "other_sheets"
    ? READING_REMEDIES[code]()
        .map(([label, layout]) => smallButton(label, () => apply(layout)))
        .slice(0, MOST_CHOICES)
    : [];

/** The buttons for a warning or an error about the study. `then` asks again what gave it. */
export function remedies(warning, { then } = {}) {
  return remedyButtons(warning, study, (changeFor) => {
    change(changeFor(study));
    then?.();
  });
}

/** The buttons for a warning about a study. Each hands `apply` a function from a study to a change of its options. */
export function remedyButtons({ code, column, message }, about, apply) {
  const remedy = { ...READING_REMEDIES, ...REMEDIES }[code];
  if (!about || !remedy) return [];
  const changeIn = (study, label) => new Map(remedy(study, column, message)).get(label) ?? {};
  return remedy(about, column, message)
    .slice(0, MOST_CHOICES)
    .map(([label]) => smallButton(label, () => apply((study) => changeIn(study, label))));
}
