// Choosing a table, and seeing and correcting how it is read.

import { ask, send } from "./api.js";
import { byId, fill, html, onSubmit, option, valuesOf } from "./dom.js";
import { counted, shortened } from "./format.js";
import { curlFor, grid, hint, layoutFields, present, warningList } from "./widgets.js";

const TYPES = { numeric: "number", categorical: "category", date: "date" };
const SEPARATORS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars" };
const MOST_COLUMNS_SHOWN = 300;

/** The table in use: {file, layout, fields, columns, preview, target, ignored}, or null. A "table" event tells of a change. */
export let table = null;

const form = byId("reading-form");
let chosen = null;
let reading = null;

/** For a click that comes while the table is being read again. */
export async function whenRead() {
  await reading;
  if (!table) throw new Error("The table could not be read. See the message under its name.");
  return table;
}

/** The columns that were unticked, but for those that have another role. */
export const unticked = ({ columns, ignored }, roles) =>
  columns.map(({ name }) => name).filter((name) => ignored.has(name) && !roles.includes(name));

function choose(file, target) {
  chosen = { file, target, types: new Map(), ignored: new Set() };
  document.body.classList.add("has-file");
  byId("reading").hidden = false;
  for (const place of document.querySelectorAll(".table-name")) place.textContent = file.name;
  fill(form, layoutFields());
  fill(byId("preview"));
  dispatchEvent(new Event("file"));
  read();
}

export function read() {
  if (!chosen) return;
  announce(null);
  reading = present(byId("reading-result"), inspect);
}

async function inspect(signal) {
  const { file, types, target, ignored } = chosen;
  const namesOf = (wanted) => [...types.keys()].filter((name) => types.get(name) === wanted);
  const layout = valuesOf(form);
  const fields = { ...layout, numeric: namesOf("numeric"), categorical: namesOf("categorical") };
  const call = { path: "tables/inspect", file, fields };
  try {
    const reply = await ask(call, signal);
    announce({ file, layout, fields, target, ignored, columns: reply.table.columns, preview: reply.preview });
    showPreview();
    return [hint(describe(reply.table)), warningList(reply.warnings), curlFor(call)];
  } catch (error) {
    if (error.code === "unknown_column" && types.size > 0) {
      types.clear(); // the new layout has other columns
      return inspect(signal);
    }
    if (error.code) form.querySelector("details").open = true;
    throw error;
  }
}

function announce(read) {
  table = read;
  document.body.classList.toggle("has-table", table !== null);
  dispatchEvent(new Event("table"));
}

function describe({ rows, columns, file }) {
  const how = [
    file.encoding,
    file.separator && `separated by ${SEPARATORS[file.separator] ?? file.separator}`,
    file.sheet && `sheet “${file.sheet}” of ${file.sheets.join(", ")}`,
    file.header_row > 0 && `header on line ${file.header_row}`,
  ];
  const cut = columns.length > MOST_COLUMNS_SHOWN ? ` The first ${MOST_COLUMNS_SHOWN} columns are shown.` : "";
  return `${counted(rows, "row")} and ${counted(columns.length, "column")}, read as ${[file.format, ...how].filter(Boolean).join(", ")}.${cut}`;
}

function showPreview() {
  const focused = document.activeElement.getAttribute("aria-label");
  const columns = table.columns.slice(0, MOST_COLUMNS_SHOWN);
  const cell = (value) => (value === null ? html("span", { class: "missing" }, "missing") : String(value));
  const rows = table.preview.map((row) => columns.map(({ name }) => cell(row[name])));
  fill(byId("preview"), grid("The first rows", columns.map(heading), rows));
  [...byId("preview").querySelectorAll("select")].find((select) => select.getAttribute("aria-label") === focused)?.focus();
}

function heading({ name, type, min, max, distinct_count, missing_count }) {
  const { types, ignored } = chosen;
  const use = html("input", { type: "checkbox", checked: !ignored.has(name), "aria-label": `Use ${name}` });
  use.addEventListener("change", () => (use.checked ? ignored.delete(name) : ignored.add(name)));
  const select = html("select", { "aria-label": `Type of ${name}` },
    option("", types.has(name) ? "automatic" : TYPES[type]),
    ["numeric", "categorical"].filter((other) => other !== type || types.has(name)).map((other) => option(other, TYPES[other])));
  select.value = types.get(name) ?? "";
  select.addEventListener("change", () => {
    if (select.value) types.set(name, select.value);
    else types.delete(name);
    read();
  });
  const range = min === null ? counted(distinct_count, "value") : `${min} to ${max}`;
  return [html("label", { class: "check", title: name }, use, shortened(name, 30)), select, hint(range), missing_count > 0 && hint(`${missing_count.toLocaleString("en")} missing`)];
}

export function offerSamples() {
  const place = byId("samples-result");
  const pick = ({ name, target, source }) => present(place, async (signal) => {
    const samplePath = `samples/${name}`;
    const content = await (await send({ path: samplePath }, signal)).blob();
    choose(Object.assign(new File([content], `${name}.csv`), { samplePath }), target);
    return hint(`Source of this sample: ${source}.`);
  });
  return present(place, async (signal) => {
    const { samples } = await ask({ path: "samples" }, signal);
    fill(byId("samples"), "Or try", samples.map((sample) => html("button", { class: "small", onclick: () => pick(sample) }, sample.title)));
  });
}

function chooseOwn(file) {
  if (!file) return;
  location.hash = "#/";
  offerSamples();
  choose(file);
}

onSubmit(form, read).addEventListener("change", read);
byId("table-file").addEventListener("change", ({ target }) => {
  chooseOwn(target.files[0]);
  target.value = ""; // so that the same file can be chosen again, once it is corrected
});
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (event.target.type === "file" || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("is-dragging", kind === "dragover");
    if (kind === "drop") chooseOwn(event.dataTransfer.files[0]);
  });
}
