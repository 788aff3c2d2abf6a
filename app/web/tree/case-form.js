// A form made from the columns that a tree asks about.

import { html } from "../kit/dom.js";
import { cellText, rangeText, SECONDS } from "../kit/format.js";
import { reviewResults } from "../kit/result.js";
import { checkbox, checkField, field, form, hint, option } from "../kit/widgets.js";
import { study } from "../study/study.js";
import { hasTableFor, sentAs } from "../study/trees.js";
import { isWordFlag } from "./summary.js";

const CLOCK = /^(\d+):(\d\d)(?::(\d\d))?$/;

/** The features to ask for: those that are tested, but for the parts of a column that is asked for whole. */
export function askedFeatures(tree) {
  const tested = tree.features.filter(({ tested }) => tested);
  const isInAnother = ({ name }) => tested.some((other) => other.name !== name && other.name === sentAs(tree, name));
  return tested.filter((feature) => !isInAnother(feature));
}

let opened = null; // {id, cells}: the latest row that was opened as a case

/** Shows one of a table's rows under "Try a case". */
export function openAsCase(tree, cells) {
  opened = { id: tree.id, cells };
  dispatchEvent(new Event("case-opened"));
  location.hash = `#/trees/${tree.id}/case`;
}

/** Gives {element, read(), locked(), write(changes)}. It starts from the table's first row, if that is in hand. */
export function caseForm(tree) {
  const fields = new Map(askedFeatures(tree).map((feature) => [feature.name, fieldFor(tree, feature)]));
  // A part is read from its own field only if the column that holds it isn't sent.
  const isSent = ({ name }) =>
    fields.has(name) || !tree.parts.some((part) => part.name === name || part.column === name);
  const start = () => {
    const cells = opened?.id === tree.id ? opened.cells : hasTableFor(tree) ? study.table.preview[0] : {};
    for (const [name, { write }] of fields) write(Object.hasOwn(cells, name) ? cells[name] : null);
  };
  start();
  addEventListener("case-opened", start);
  const element = form(
    reviewResults,
    html(
      "div",
      { class: "fields" },
      [...fields.values()].map(({ elements }) => elements),
    ),
    hint("These are the columns that the model uses. Leave one empty if it is unknown."),
  );
  return {
    element,
    read: () =>
      Object.fromEntries(tree.features.filter(isSent).map(({ name }) => [name, fields.get(name)?.read() ?? null])),
    locked: () => [...fields.keys()].filter((name) => fields.get(name).lock.checked),
    write(changes) {
      for (const { feature, to } of changes) fields.get(feature).write(to);
      fields.get(changes[0].feature).control.focus({ preventScroll: true });
      reviewResults();
    },
  };
}

function fieldFor(tree, feature) {
  const { name, unit, categories } = feature;
  const cellOf = isWordFlag(tree, feature)
    ? flagCell
    : categories
      ? categoryCell
      : unit === SECONDS
        ? timeCell
        : typedCell;
  const cell = cellOf(feature);
  const lock = checkbox({ "aria-label": `Hold ${name} fixed` });
  const label = unit && unit !== SECONDS ? `${name} (${unit})` : name;
  const elements = [field(label, cell.control), checkField("fixed", lock)];
  elements[1].title = "No suggested change will touch it";
  return { ...cell, lock, elements };
}

function flagCell() {
  const control = html("select", null, option("", "no"), option("yes", "yes"));
  return { control, read: () => control.value === "yes", write: (value) => (control.value = value ? "yes" : "") };
}

/** Options go by position, since a category may be a number, a boolean or text. */
function categoryCell({ categories }) {
  const control = html(
    "select",
    null,
    option("", "unknown"),
    categories.map((label, index) => option(index, String(label))),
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

function typedCell({ type, min, max, unit }) {
  const dateType = `${min}${max}`.includes("T") ? "datetime-local" : "date";
  const placeholder = rangeText({ min, max });
  const control = html("input", { type: type === "date" ? dateType : "number", step: "any", placeholder });
  return {
    control,
    read() {
      if (control.value === "") return null;
      if (unit === "%") return `${control.valueAsNumber}%`; // a bare 0.5 could be 50%
      return type === "date" ? control.value : control.valueAsNumber;
    },
    write: (value) => (control.value = value ?? ""),
  };
}

/** A time is typed as on a clock, or in seconds. Other text goes to the server, which says what is wrong with it. */
function timeCell(feature) {
  const control = html("input", { placeholder: rangeText(feature) });
  return {
    control,
    read() {
      const text = control.value.trim();
      const [, hours, minutes, seconds = 0] = CLOCK.exec(text) ?? [];
      if (hours) return 3600 * hours + 60 * minutes + Number(seconds);
      if (text === "") return null;
      return Number.isFinite(Number(text)) ? Number(text) : text;
    },
    write: (value) => (control.value = value === null ? "" : cellText(value, SECONDS)),
  };
}
