// Choosing a file: from the disk, by dropping or pasting it, or among the samples.

import { ask, send } from "../kit/api.js";
import { html } from "../kit/dom.js";
import { stemOf } from "../kit/format.js";
import { askedResult, liveResult } from "../kit/result.js";
import { field, folded, form, row, smallButton } from "../kit/widgets.js";
import { keptNotice, keptOptions } from "./keeping.js";
import { adopt } from "./study.js";

const LONGEST_NAME = 200;

export function chooser() {
  let wanted;
  const fetching = askedResult({ show: (_, signal) => chooseSample(wanted, signal) });
  const sampleButton = (sample) =>
    smallButton(sample.title, () => {
      wanted = sample;
      fetching.run();
    });
  const samples = liveResult({
    show: async (_, signal) => row("Or try", (await ask({ path: "samples" }, signal)).samples.map(sampleButton)),
  });
  samples.id = "samples";
  addEventListener("file", () => fetching.clear());
  const zone = dropZone("Choose a file", choose, "or drop it here: CSV, Excel, ods, Parquet or JSON", samples);
  return [zone, pasteBox(), keptNotice(), fetching];
}

export function pasteBox() {
  const cells = html("textarea", { required: true, rows: 6, spellcheck: "false" });
  const use = () => choose(new File([cells.value], "pasted.csv"));
  return folded(
    null,
    "Or paste a table",
    form(use, field("Its cells, under a row of names", cells), row(html("button", null, "Use this table"))),
  );
}

function choose(file, source, target) {
  const options = keptOptions(file) ?? { target, name: stemOf(file).slice(0, LONGEST_NAME) };
  adopt({ file, source, table: null, options });
}

async function chooseSample({ name, target, source }, signal) {
  const samplePath = `samples/${name}`;
  const { body } = await send({ path: samplePath }, signal);
  choose(Object.assign(new File([body], `${name}.csv`), { samplePath }), source, target);
}

/** A place to drop a file, with a button to choose one. */
export function dropZone(label, take, ...content) {
  const input = html("input", { type: "file", class: "unseen" });
  input.addEventListener("change", () => {
    if (input.files[0]) take(input.files[0]);
    input.value = ""; // so that the same file can be chosen again, once it is corrected
  });
  const zone = html("div", { class: "drop" }, html("label", { class: "button" }, label, input), content.map(asItem));
  acceptDrops(zone, zone, take);
  return zone;
}

const asItem = (content) => (typeof content === "string" ? html("span", null, content) : content);

function acceptDrops(target, lit, take) {
  for (const kind of ["dragover", "dragleave", "drop"]) {
    target.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      lit.classList.toggle("is-dragging", kind === "dragover");
      if (kind === "drop" && event.dataTransfer.files[0]) take(event.dataTransfer.files[0]);
    });
  }
}

// A file that is dropped anywhere else starts a new study, where the browser would leave the page to show it.
acceptDrops(window, document.body, (file) => {
  location.hash = "#/";
  choose(file);
});
