// Aliases: the names by which callers ask for a tree, and the trees that each has stood for.

import { ask, send } from "../kit/api.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { listed, moment, named } from "../kit/format.js";
import { askedResult, liveResult, reviewResults } from "../kit/result.js";
import { warningList } from "../kit/warnings.js";
import { card, carefulButton, field, folded, form, hint, link, row, smallButton } from "../kit/widgets.js";

/** Counts the page's own changes to what is stored, so that a request can say which state it is about. */
export let edition = 0;

export function storedHasChanged() {
  edition += 1;
  reviewResults();
}

export const aliasesNow = async (signal) => (await ask({ path: "aliases" }, signal)).aliases;

const pathOf = (name) => `aliases/${encodeURIComponent(name)}`;

/** Points `request().name` at `request().treeId`. If that could break its callers, the user is asked first. */
function mover(request) {
  let isForced = false;
  const result = askedResult({
    request,
    show: async ({ name, treeId }) => {
      // A slash would make another address, where the server could not say what is wrong.
      if (name.includes("/")) throw new Error("An alias can't hold a slash. Use letters, digits, dots and hyphens.");
      const call = { path: pathOf(name), method: "PUT", json: { tree_id: treeId, require_compatible: !isForced } };
      isForced = false;
      const { warnings } = await ask(call);
      storedHasChanged();
      const news = html(
        "p",
        { class: "good" },
        `${named(name)} now stands for `,
        link(`#/trees/${treeId}`, "this tree"),
        ".",
      );
      // It is said only for as long as it is so.
      return liveResult({
        request: () => edition,
        show: async (_, signal) =>
          (await aliasesNow(signal)).some((alias) => alias.name === name && alias.tree_id === treeId) && [
            news,
            warningList(warnings),
            curlFor(call),
          ],
      });
    },
    remedies: ({ code }) =>
      code === "incompatible_tree" &&
      smallButton("Move it anyway", () => {
        isForced = true;
        result.run();
      }),
  });
  return result;
}

export function aliasCard(tree) {
  const name = html("input", { required: true, placeholder: "such as rents" });
  const moved = mover(() => ({ name: name.value, treeId: tree.id }));
  const present = liveResult({
    request: () => edition,
    show: async (_, signal) => {
      const names = (await aliasesNow(signal))
        .filter(({ tree_id }) => tree_id === tree.id)
        .map(({ name }) => named(name));
      return names.length > 0 && html("p", null, `It answers to ${listed(names)}.`);
    },
  });
  const content = card(
    "Give it an alias",
    hint("Callers use the alias in place of the id. Point it at a new tree, and they all move with no failed request."),
    present,
    form(() => moved.run(), row(field("Alias", name), html("button", null, "Point it here"))),
    moved,
  );
  content.id = "alias";
  return content;
}

/** Every alias, with its history and the way back. */
export function aliasList() {
  let wanted;
  const opened = new Set(); // the histories that stay open when the list is drawn again
  const moved = mover(() => wanted);
  const removed = askedResult({
    request: () => wanted,
    show: async ({ name }) => {
      await send({ path: pathOf(name), method: "DELETE" });
      storedHasChanged();
      return liveResult({
        request: () => edition,
        show: async (_, signal) =>
          !(await aliasesNow(signal)).some((alias) => alias.name === name) &&
          hint(`The alias ${named(name)} is gone. Its tree stays.`),
      });
    },
  });
  const act = (result, request) => {
    moved.clear();
    removed.clear();
    wanted = request;
    result.run();
  };
  const entryOf = ({ name, tree_id }) =>
    html(
      "li",
      null,
      row(
        html("strong", null, name),
        link(`#/trees/${tree_id}`, "See its tree"),
        carefulButton("Delete", "Its callers will get errors.", () => act(removed, { name }), {
          "aria-label": `Delete the alias ${name}`,
        }),
      ),
      folded(
        { open: opened.has(name), ontoggle: ({ target }) => (target.open ? opened.add(name) : opened.delete(name)) },
        "History",
        history(name, (treeId) => act(moved, { name, treeId })),
      ),
    );
  const list = liveResult({
    request: () => edition,
    show: async (_, signal) => {
      const aliases = await aliasesNow(signal);
      return aliases.length
        ? html("ul", { class: "aliases" }, aliases.map(entryOf))
        : hint("There are none yet. Give a tree one under “Put it to work”.");
    },
  });
  return html("div", { id: "aliases" }, moved, removed, list);
}

const history = (name, pointAt) =>
  liveResult({
    show: async (_, signal) => {
      const { history } = await ask({ path: `${pathOf(name)}/history` }, signal);
      const trees = await Promise.all(history.map(({ tree_id }) => treeOrNull(tree_id, signal)));
      return html(
        "ol",
        { class: "history" },
        history.map(({ tree_id, set_at }, index) =>
          html(
            "li",
            null,
            `${set_at ? moment(set_at) : "At first"}: `,
            trees[index] ? link(`#/trees/${tree_id}`, trees[index].name || tree_id) : "a tree that has been deleted",
            " ",
            index === 0
              ? "(now)"
              : trees[index] &&
                  tree_id !== history[0].tree_id &&
                  smallButton("Point back here", () => pointAt(tree_id)),
          ),
        ),
      );
    },
  });

const treeOrNull = (id, signal) =>
  ask({ path: `trees/${id}` }, signal).catch((error) => {
    if (error.code !== "tree_not_found") throw error;
    return null;
  });
