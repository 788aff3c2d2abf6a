// What would put a warning or an error right, as buttons. Each is one change to the study.

import { named } from "../kit/format.js";
import { smallButton } from "../kit/widgets.js";
import { DATE_ORDERS, DECIMAL_MARKS, ENCODINGS } from "./layout.js";
import { change, columnsOf, study, targetOf, withRole } from "./study.js";

const MOST_CHOICES = 4;

/** For each code, a function of the study and the warning's column that gives [label, change of options] pairs. */
const REMEDIES = {
  invalid_encoding: () => choices("encoding", ENCODINGS, (text) => `Read as ${text}`),
  ambiguous_date: () => choices("date_order", DATE_ORDERS, (text) => `Read dates ${text}`),
  ambiguous_number: () => choices("decimal", DECIMAL_MARKS, (text) => `Read with a decimal ${text}`),
  header_looks_like_data: () => [["Read it with no header", { header_row: "0" }]],
  other_sheets: ({ table: { file } }) =>
    file.sheets.filter((sheet) => sheet !== file.sheet).map((sheet) => [`Read sheet ${named(sheet)}`, { sheet }]),
  possible_leak: leaveOut,
  many_categories: leaveOut,
  repeated_identifier: (study, column) => [
    [`Keep each ${named(column)}'s rows together`, withRole(study, column, "cluster")],
  ],
  possible_counts: (study, column) => [[`Read ${named(column)} as counts`, withRole(study, column, "frequency")]],
  numbers_as_classes: (study) => [
    ...possibleTotals(study).map((name) => [
      `Count ${named(targetOf(study))} out of ${named(name)}`,
      withRole(study, name, "out_of"),
    ]),
    ["They are amounts", { task: "regression", class_weight: undefined }],
  ],
  class_never_predicted: ({ options }) =>
    options.class_weight ? [] : [["Make rare classes count as much as common ones", { class_weight: "balanced" }]],
  no_features: ({ options }) => (options.usesIds ? [] : [["Use columns that look like ids", { usesIds: true }]]),
};

function leaveOut(study, column) {
  return [[`Leave ${named(column)} out`, withRole(study, column, "ignore")]];
}

const choices = (option, texts, label) =>
  Object.entries(texts).map(([value, text]) => [label(text), { [option]: value }]);

/** Columns that could count all cases, of which the target counts the events. The largest is the likeliest. */
function possibleTotals(study) {
  const target = targetOf(study);
  const coversTarget = (name) =>
    study.table.preview.every((cells) => Number.isInteger(cells[name]) && cells[name] >= cells[target]);
  const targetMax = columnsOf(study).find(({ name }) => name === target).max;
  // Where the target's values repeat, as a rating's do, they are no counts.
  const isCounts = columnsOf(study).some(
    ({ name, distinct_count }) => name === target && 2 * distinct_count > study.table.rows,
  );
  const isTotal = ({ name, min, max }) =>
    isCounts && name !== target && min < max && max >= targetMax && coversTarget(name);
  return columnsOf(study)
    .filter(isTotal)
    .sort((a, b) => b.max - a.max)
    .map(({ name }) => name)
    .slice(0, MOST_CHOICES - 1);
}

export const hasRemedy = ({ code }) => Object.hasOwn(REMEDIES, code);

/**
 * The buttons for a warning or an error. `then` asks again what gave it.
 * `from()` gives the study to change, if that is not the present one.
 */
export function remedies({ code, column }, { then, from = () => study } = {}) {
  if (!study || !hasRemedy({ code })) return [];
  const offered = () => REMEDIES[code](from(), column).slice(0, MOST_CHOICES);
  return offered().map(([label], index) =>
    smallButton(label, () => {
      const [, changes] = offered()[index];
      change({ ...from().options, ...changes });
      then?.();
    }),
  );
}
