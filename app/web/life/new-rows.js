// A file of new rows, put to a tree: whether they are like its training rows, and their predictions.

import { ask } from "../kit/api.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { counted, decimal, listed, percent, stemOf } from "../kit/format.js";
import { meaningOfTrue } from "../kit/outcomes.js";
import { askedResult, liveResult, reviewResults } from "../kit/result.js";
import { warningList } from "../kit/warnings.js";
import {
  button,
  card,
  checkbox,
  checkField,
  download,
  field,
  folded,
  grid,
  gridRow,
  hint,
  row,
} from "../kit/widgets.js";
import { LABELS } from "../kit/words.js";
import { dropZone } from "../study/choosing.js";
import { layoutControls } from "../study/layout.js";
import { remedyButtons } from "../study/remedies.js";
import { rowsFor } from "../study/trees.js";

export function newRowsCard(tree) {
  let file = null;
  const controls = Object.entries(layoutControls());
  for (const [name, control] of controls) control.dataset.option = name;
  // New rows are likely written as the training rows were, though they may start on another line or sheet.
  const { encoding, separator, decimal: mark, date_order } = rowsFor(tree)?.fields ?? {};
  const written = { encoding, separator, decimal: mark, date_order };
  for (const [name, control] of controls) control.value = written[name] ?? "";
  const rows = () =>
    file && { file, fields: Object.fromEntries(controls.map(([name, control]) => [name, control.value])) };

  const remediesFor = (fault) =>
    remedyButtons(fault, (layout) => {
      for (const [name, control] of controls) control.value = layout[name] ?? control.value;
      reviewResults();
    });
  const drift = liveResult({
    request: rows,
    show: async (rows, signal) => {
      if (!rows) return null;
      const call = { path: `trees/${tree.id}/drift`, ...rows };
      const reply = await ask(call, signal);
      return [describeDrift(tree, reply, rows.file, remediesFor), curlFor(call), scoring(tree, rows)];
    },
    // Drift is measured on whole tables, but predictions can go on without the rows that can't be read.
    remedies: (error) => [remediesFor(error), error.status === 422 && html("div", null, scoring(tree, rows()))],
  });
  drift.id = "new-rows";
  const take = (chosen) => {
    file = chosen;
    reviewResults();
  };
  return card(
    "New rows",
    dropZone(
      "Choose new rows",
      take,
      "or drop them here, to check them for drift and get their predictions. No outcome is needed.",
    ),
    drift,
    folded(null, "Reading options", row(controls.map(([name, control]) => field(LABELS[name], control)))),
  );
}

function describeDrift(tree, { drifted, rows, features, leaves, warnings }, file, remediesFor) {
  const shifted = [
    ...features.filter(({ drifted }) => drifted).map(({ name }) => name),
    ...(leaves.drifted ? ["which leaves they reach"] : []),
  ];
  const subject = `${file.name}, with ${counted(rows, "row")},`;
  const verdict = drifted
    ? html(
        "p",
        { class: "bad" },
        `${subject} has drifted from the training rows, in: ${listed(shifted, 8)}. Check them, or fit again.`,
      )
    : html("p", { class: "good" }, `${subject} shows no drift beyond chance.`);
  const isUsed = (name) => tree.features.some((feature) => feature.name === name && feature.tested);
  const lineOf = ({ name, drifted, psi, missing_share, unseen_share, out_of_range_share }) =>
    gridRow([
      [name, !isUsed(name) && html("small", null, " not used by the tree")],
      drifted ? html("strong", { class: "bad" }, "yes") : "no",
      decimal(psi),
      ...[missing_share, unseen_share, out_of_range_share].map((share) => percent(share)),
    ]);
  const header = ["Column", "Drifted", "Stability index (PSI)", "Missing", "Never seen", "Out of range"];
  return [
    verdict,
    warningList(withAbsentAsOne(warnings), remediesFor),
    folded({ open: drifted }, "Each column", grid("Drift", header, features.map(lineOf))),
  ];
}

function withAbsentAsOne(warnings) {
  const absent = warnings.filter(({ code }) => code === "absent_feature");
  const message = `Not in this file, and not needed: ${listed(
    absent.map(({ column }) => column),
    12,
  )}.`;
  return [
    ...warnings.filter((warning) => !absent.includes(warning)),
    ...(absent.length ? [{ code: "absent_feature", message }] : []),
  ];
}

const intervalText = ({ classes, target }) =>
  classes
    ? "With 90% confidence, the chance of the predicted class lies from interval_low to interval_high."
    : `For nine rows in ten, ${target} should lie from interval_low to interval_high.`;

function scoring(tree, { file, fields }) {
  const withIntervals = checkbox();
  const skips = checkbox({ checked: fields.bad_rows === "skip" });
  const saved = askedResult({
    request: () => ({
      path: `trees/${tree.id}/predict`,
      file,
      fields: {
        ...fields,
        intervals: withIntervals.checked || undefined,
        bad_rows: skips.checked ? "skip" : undefined,
      },
      headers: { Accept: "text/csv" },
      saveAs: `${stemOf(file)}-predictions.csv`,
    }),
    show: async (call, signal) => {
      const reply = await download(call, signal);
      const all = JSON.parse(reply.header("Gainwood-Warnings"));
      // Absent columns come last, and were named above. Once they have begun, nothing else was cut.
      const firstAbsent = all.findIndex(({ code }) => code === "absent_feature");
      const warnings = firstAbsent < 0 ? all : all.slice(0, firstAbsent);
      return [
        hint(
          `Saved as ${call.saveAs}: the same rows, each with its prediction. `,
          meaningOfTrue(tree),
          withIntervals.checked && intervalText(tree),
          skips.checked && " A row that can't be read has its cause under “error”.",
        ),
        warningList(warnings),
        curlFor(call),
      ];
    },
  });
  saved.id = "scored";
  return [
    row(
      button("Download predictions", () => saved.run(), { class: "primary" }),
      checkField("with 90% intervals", withIntervals),
      checkField("go on past rows that can't be read", skips),
    ),
    saved,
  ];
}
