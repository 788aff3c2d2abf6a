// The list of stored trees.

import { ask } from "./api.js";
import { byId, html } from "./dom.js";
import { listed, number, percent } from "./format.js";
import { curlFor, grid, hint, present } from "./widgets.js";

export function showStored(earlier = [], cursor = null) {
  return present(byId("stored-result"), async (signal) => {
    const call = { path: cursor ? `trees?cursor=${cursor}` : "trees" };
    const [page, { aliases }] = await Promise.all([ask(call, signal), ask({ path: "aliases" }, signal)]);
    const trees = [...earlier, ...page.trees];
    if (trees.length === 0) return hint("There are none yet. ", html("a", { href: "#/" }, "Choose a table"), " and fit one.");
    return [
      grid("Stored trees", ["Tree", "Predicts", "Held-out score", "Leaves", "Rows", "Aliases", "Fitted"], trees.map((tree) => [
        html("a", { href: `#/trees/${tree.id}` }, tree.name || tree.id),
        tree.target,
        score(tree),
        number(tree.leaves),
        number(tree.rows),
        listed(aliases.filter(({ tree_id }) => tree_id === tree.id).map(({ name }) => name)),
        new Date(tree.created_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
      ])),
      page.next_cursor && html("p", null, html("button", { onclick: () => showStored(trees, page.next_cursor) }, "Show older trees")),
      curlFor(call),
    ];
  });
}

function score({ classes, validation }) {
  if (!validation) return "–";
  return classes ? `${percent(validation.accuracy)} accuracy` : `R² ${number(validation.r2, 2)}`;
}
