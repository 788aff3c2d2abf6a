// A form made from the columns that a tree asks about.

import { html } from "../kit/dom.js";
import { exact } from "../kit/format.js";
import { reviewResults } from "../kit/result.js";
import { checkbox, checkField, field, form, hint, option } from "../kit/widgets.js";
import { study } from "../study/study.js";
import { hasTableFor } from "../study/trees.js";

/** Gives {element, read(), locked(), write(changes)}. It starts from the table's first row, if that is in hand. */
export function caseForm(tree) {
  const example = hasTableFor(tree) ? study.table.preview[0] : {};
  const fields = new Map(
    tree.features.filter(({ tested }) => tested).map((feature) => [feature.name, fieldFor(feature)]),
  );
  for (const [name, { write }] of fields) write(Object.hasOwn(example, name) ? example[name] : null);
  const element = form(
    reviewResults,
    html(
      "div",
      { class: "fields" },
      [...fields.values()].map(({ elements }) => elements),
    ),
    hint("These are the columns that the tree uses. Leave one empty if it is unknown."),
  );
  return {
    element,
    read: () => Object.fromEntries(tree.features.map(({ name }) => [name, fields.get(name)?.read() ?? null])),
    locked: () => [...fields.keys()].filter((name) => fields.get(name).lock.checked),
    write(changes) {
      for (const { feature, to } of changes) fields.get(feature).write(to);
      fields.get(changes[0].feature).control.focus({ preventScroll: true });
      reviewResults();
    },
  };
}

function fieldFor(feature) {
  const { name, unit, type, categories } = feature;
  const cell = categories ? categoryCell(feature) : typedCell(feature);
  const lock = checkbox({ "aria-label": `Hold ${name} fixed` });
  const label = unit && type === "numeric" && !isClock(feature) ? `${name} (${unit})` : name;
  const elements = [field(label, cell.control), checkField("fixed", lock)];
  elements[1].title = "No suggested change will touch it";
  return { ...cell, lock, elements };
}

/** Options go by position, since a category may be a number, a boolean or text. */
function categoryCell({ categories }) {
  const control = html(
    "select",
    null,
    option("", "unknown"),
    categories.map((label, index) => option(index, label)),
  );
  return {
    control,
    read: () => (control.value === "" ? null : categories[control.value]),
    write(value) {
      const index = categories.findIndex((label) => String(label) === String(value));
      control.value = value === null || index < 0 ? "" : index;
    },
  };
}

/** Times of day and durations are numbers that the server shows as text. */
export const isClock = ({ type, min }) => type === "numeric" && typeof min === "string";

function typedCell(feature) {
  const { type, min, max } = feature;
  const dateType = `${min}${max}`.includes("T") ? "datetime-local" : "date";
  const inputType = type === "date" ? dateType : isClock(feature) ? "text" : "number";
  const control = html("input", { type: inputType, step: "any", placeholder: `${exact(min)} to ${exact(max)}` });
  return {
    control,
    read() {
      if (control.value === "") return null;
      return inputType === "number" ? control.valueAsNumber : control.value;
    },
    write: (value) => (control.value = value ?? ""),
  };
}
