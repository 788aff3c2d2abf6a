// An owner's changes to a card. Each makes a new card, and leaves the old one as it is.

import { MOST_ROWS_TO_PLOT } from "../fit/form.js";
import { startFit } from "../fit/status.js";
import { ask } from "../kit/api.js";
import { html } from "../kit/dom.js";
import { liveResult } from "../kit/result.js";
import { card, field, folded, form, hint, link, row, smallButton } from "../kit/widgets.js";
import { dropZone } from "../study/choosing.js";
import { layoutFields } from "../study/fields.js";
import { whenRead } from "../study/reading.js";
import { adopt } from "../study/study.js";
import { needsTable, sourceOf, studyLike } from "../study/trees.js";

const STARTS_A_FIT = { class: "small starts-a-fit" };

/** `studyToFit()` resolves to the table to learn from. */
function revise(tree, studyToFit, changes) {
  startFit(studyToFit, (study) => {
    const held_out = (tree.validation && study.table.rows <= MOST_ROWS_TO_PLOT) || undefined;
    const fields = { ...layoutFields(study), ...changes, held_out };
    return { path: `trees/${tree.id}/refit`, file: study.file, fields };
  });
}

/** Drops, redoes or pins the factor of this name. A place has no `factor`, and so no figures to pin. */
export function factorEditor(tree, name, factor) {
  const apply = (changes) => revise(tree, () => sourceOf(tree), changes);
  const controls = () => [
    row(
      smallButton("Drop it", () => apply({ drop: name }), STARTS_A_FIT),
      smallButton("Redo its shape", () => apply({ redo: name }), STARTS_A_FIT),
    ),
    factor && pinForm(factor, (figures) => apply({ pin: { [name]: figures } })),
  ];
  return folded(
    { class: "editor" },
    ["Change", html("span", { class: "unseen" }, ` ${name}`)],
    liveResult({
      request: () => sourceOf(tree)?.file,
      show: (file) => (file ? controls() : needsTable("To change it")),
    }),
  );
}

/** Figures are typed as the card prints them. One that is left alone keeps its exact effect. */
function pinForm(factor, pin) {
  const inputs = factor.lines.map(({ text }) => html("input", { value: text, required: true, class: "short" }));
  const submit = () => {
    const { points, steps, tiers, other, missing } = structuredClone(factor);
    const figures = { points, steps, tiers, other, missing };
    factor.lines.forEach(({ source, text }, at) => {
      const typed = inputs[at].value;
      if (typed === text) return;
      if (Array.isArray(figures[source])) figures[source][at].effect = typed;
      else figures[source] = typed;
    });
    pin(figures);
  };
  return form(
    submit,
    row(factor.lines.map(({ label }, at) => field(label, inputs[at]))),
    row(html("button", STARTS_A_FIT, "Pin these figures")),
  );
}

export function refreshCard(tree) {
  const refresh = (file) => {
    adopt(studyLike(tree, file));
    revise(tree, whenRead, {});
  };
  return card(
    "Refresh it",
    dropZone("Choose a newer table", refresh, "The new card keeps these factors and pins, and gets new figures."),
  );
}

/** How a card differs from the one that it was made from, while that is stored. */
export async function changesCard(tree, signal) {
  const call = { path: `trees/${tree.id}/compare`, json: { other: tree.parent_id } };
  const comparison = await ask(call, signal).catch((error) => {
    if (error.code !== "tree_not_found") throw error;
  });
  if (!comparison) return null;
  // What came or went is what the owner asked for, and the rest followed from it.
  const changes = [...comparison.factors, ...comparison.exceptions, comparison.base].filter(Boolean);
  const isAsked = ({ change }) => change === "added" || change === "removed";
  const list = (some) => html("ul", null, ...some.map(({ text }) => html("li", null, text)));
  const moved = changes.filter((each) => !isAsked(each));
  const content = card(
    "What changed",
    list(changes.filter(isAsked)),
    moved.length > 0 && folded({ open: !changes.some(isAsked) }, "Figures that moved", list(moved)),
    hint(changes.length === 0 && "No figure moved. ", link(`#/trees/${tree.parent_id}`, "See the earlier card")),
  );
  content.id = "what-changed";
  return content;
}
