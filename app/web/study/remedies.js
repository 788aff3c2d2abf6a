// What would put a warning or an error right, as buttons. Each is one change to the study.

import { smallButton } from "../kit/widgets.js";
import { DATE_ORDERS, DECIMAL_MARKS, ENCODINGS } from "./layout.js";
import { change, ROLES, study, withRole } from "./study.js";

const MOST_CHOICES = 4;

const choices = (option, texts, opening) =>
  Object.entries(texts).map(([value, text]) => ({ text: `${opening} ${text}`, options: { [option]: value } }));

/** Where only the user can tell which value of a control is right, each is offered. */
const CHOICES = {
  invalid_encoding: choices("encoding", ENCODINGS, "Read as"),
  ambiguous_date: choices("date_order", DATE_ORDERS, "Read dates"),
  ambiguous_number: choices("decimal", DECIMAL_MARKS, "Read with a decimal"),
  doubtful_point: choices("decimal", DECIMAL_MARKS, "Read with a decimal"),
  row_too_long: [{ text: "Skip such rows", options: { bad_rows: "skip" } }],
  no_features: [{ text: "Use columns that look like ids", options: { usesIds: true } }],
};

/** The buttons for a warning or an error. Each hands `apply` its remedy's options. */
export const remedyButtons = ({ code, remedies }, apply) =>
  (remedies?.length ? remedies : (CHOICES[code] ?? []))
    .slice(0, MOST_CHOICES)
    .map(({ text, options }) => smallButton(text, () => apply(options)));

/** The buttons for a warning or an error about the study. `then` asks again what gave it. */
export const remedies = (warning, { then } = {}) =>
  remedyButtons(warning, (options) => {
    change(withRemedy(study, options));
    then?.();
  });

/** The change that adds a remedy's options to a study's own. */
export function withRemedy(study, remedy) {
  const options = { ...study.options };
  const giveRole = (name, role) => Object.assign(options, withRole({ ...study, options }, name, role));
  for (const [name, value] of Object.entries(remedy)) {
    if (name === "ignore") for (const column of value) giveRole(column, name);
    else if (ROLES.includes(name)) giveRole(value, name);
    else options[name] = typeof value === "object" ? { ...options[name], ...value } : value;
  }
  return remedy.task ? { ...options, class_weight: undefined, criterion: undefined } : options;
}
