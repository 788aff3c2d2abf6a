// Controls that show and change the study. Several views may have one for the same option, and all stay in step.

import { fill, html } from "../kit/dom.js";
import { checkbox, field, option, select } from "../kit/widgets.js";
import { LABELS } from "../kit/words.js";
import { namesInRole } from "./fields.js";
import { change, following, namesOf, study, withRole } from "./study.js";

/** `read(study)` gives the control's value, and `write(value)` a change of options. */
export function bound(control, read, write) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control.addEventListener("change", () => change(write(control[property])));
  let shown;
  return following(control, (study) => {
    const value = read(study) ?? "";
    // Text that is being typed must outlast a change to something else.
    const isBeingTyped =
      control === document.activeElement && value === shown && control.matches("input:not([type=checkbox])");
    if (!isBeingTyped) control[property] = value;
    shown = value;
  });
}

/** The labelled control of an option whose value is its text. */
export function optionField(name, control) {
  control.dataset.option = name;
  return field(
    LABELS[name],
    bound(
      control,
      ({ options }) => options[name],
      (text) => ({ [name]: text || undefined }),
    ),
  );
}

export const optionCheckbox = (name) =>
  bound(
    checkbox(),
    ({ options }) => options[name],
    (isSet) => ({ [name]: isSet || undefined }),
  );

export const numberInput = (min, placeholder = "automatic") =>
  html("input", { type: "number", min, placeholder, class: "short" });

export const listInput = (read, write, attributes) =>
  bound(
    html("input", attributes),
    (study) => read(study)?.join(", "),
    (text) => write(splitList(text)),
  );

/** Commas part a list. One with no space after it may mark thousands, if others have a space, or if a zero follows. */
export const splitList = (text) =>
  text
    .split(/, |、/.test(text) ? /、|(?<!\d),|,(?!\d{3}\b)/ : /(?<!\d),|,(?!0\d\d\b)/)
    .map((part) => part.trim())
    .filter(Boolean);

export const amountInput = (placeholder, attributes) =>
  html("input", { type: "number", step: "any", placeholder, class: "short", ...attributes });

export const taskField = () =>
  optionField("task", select({ "": "automatic", classification: "a class", regression: "an amount" }));

/** Offers values that depend on the study, and keeps the one chosen while it is on offer. `none` names no value. */
export function offering(control, valuesOf, none) {
  let offered;
  return (study) => {
    const values = valuesOf(study);
    if (JSON.stringify(values) === offered) return;
    offered = JSON.stringify(values);
    const chosen = control.value;
    fill(
      control,
      none && option("", none),
      values.map((value) => option(value)),
    );
    if (values.includes(chosen)) control.value = chosen;
  };
}

/** A choice of column that belongs to one view, and isn't kept in the study. */
export function columnSelect(none) {
  const control = html("select");
  return following(control, offering(control, namesOf, none));
}

/** Which column has a role. */
export function roleField(role, label = LABELS[role]) {
  const control = html("select", { "data-option": role });
  const offer = offering(control, namesOf, role !== "target" && "none");
  const read = (study) => {
    offer(study);
    return namesInRole(study, role)[0];
  };
  return field(
    label,
    bound(control, read, (name) => (name ? withRole(study, name, role) : { [role]: undefined })),
  );
}
