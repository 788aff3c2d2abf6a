// The stored trees: finding, telling apart and deleting them.

import { forgetRival } from "../fit/choice.js";
import { ask, send } from "../kit/api.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { counted, listed, moment } from "../kit/format.js";
import { outcomeOf, question } from "../kit/outcomes.js";
import { askedResult, liveResult } from "../kit/result.js";
import { button, card, carefulButton, field, grid, gridRow, hint, link } from "../kit/widgets.js";
import { hasFormulas, howFitted, mainScore, rowsText } from "../tree/summary.js";
import { aliasesNow, aliasList, edition, storedHasChanged } from "./aliases.js";

const HEADER = ["Tree", "Predicts", "Held-out score", "Size", "Aliases", "Fitted", ""];

const search = html("input", { type: "search", maxlength: 200 });
const list = liveResult({ request: () => ({ name: search.value, edition }), show: firstPage });
list.id = "stored";

export const storedView = () => [
  html("h1", null, "Stored trees"),
  html("section", { class: "card" }, field("Search by name", search), list),
  card("Aliases", aliasList()),
];

/** Others may have fitted or deleted trees since this view was last seen. */
export function enterStored() {
  storedHasChanged();
}

async function firstPage({ name }, signal) {
  const callFor = (cursor) => ({
    path: `trees?${new URLSearchParams({ ...(name && { name }), ...(cursor && { cursor }) })}`,
  });
  let page = await ask(callFor(), signal);
  if (page.trees.length === 0)
    return name
      ? hint("No tree's name holds that text.")
      : hint("There are none yet. ", link("#/", "Choose a table"), " and fit one.");
  const aliases = await aliasesNow(signal);
  const lineOf = (tree) => treeLine(tree, aliases);
  const table = grid("Stored trees", HEADER, page.trees.map(lineOf), "stored");
  // Older trees are added to the same table, so that the reader stays in place.
  const older = askedResult({
    show: async (_, signal) => {
      page = await ask(callFor(page.next_cursor), signal);
      const lines = page.trees.map(lineOf);
      table.querySelector("tbody").append(...lines);
      lines[0]?.querySelector("a").focus({ preventScroll: true });
      more.hidden = !page.next_cursor;
    },
  });
  const more = button("Show older trees", () => older.run(), { hidden: !page.next_cursor });
  return [table, more, older, curlFor(callFor())];
}

function treeLine(tree, aliases) {
  const line = gridRow([
    [link(`#/trees/${tree.id}`, tree.name || tree.id), html("small", null, howFitted(tree).join(" · "))],
    question(outcomeOf(tree)),
    tree.validation ? mainScore(tree.validation) : "none",
    [
      counted(tree.leaves, "leaf", "leaves"),
      hasFormulas(tree) && " with formulas",
      html("small", null, `from ${rowsText(tree, tree)}`),
    ],
    listed(aliases.filter(({ tree_id }) => tree_id === tree.id).map(({ name }) => name)),
    moment(tree.created_at),
    deleteButton(tree, () => {
      const neighbour = line.nextElementSibling ?? line.previousElementSibling;
      (neighbour?.querySelector("a") ?? search).focus();
      line.remove();
    }),
  ]);
  return line;
}

export function deleteButton(tree, then) {
  const deleted = askedResult({
    show: async () => {
      await send({ path: `trees/${tree.id}`, method: "DELETE" });
      forgetRival(tree.id);
      then();
      dispatchEvent(new CustomEvent("tree-deleted", { detail: tree.id }));
    },
  });
  const label = { "aria-label": `Delete ${tree.name || tree.id}` };
  return html(
    "div",
    null,
    carefulButton("Delete", "For good?", () => deleted.run(), label),
    deleted,
  );
}
