// The view of one stored tree: its scores, and four tabs.

import { refit } from "../fit/form.js";
import { ask } from "../kit/api.js";
import { html } from "../kit/dom.js";
import { moment } from "../kit/format.js";
import { outcomeOf, question } from "../kit/outcomes.js";
import { liveResult } from "../kit/result.js";
import { warningList } from "../kit/warnings.js";
import { hint } from "../kit/widgets.js";
import { useTab } from "../life/use.js";
import { remedyButtons, withRemedy } from "../study/remedies.js";
import { needsTable, sourceOf } from "../study/trees.js";
import { caseTab } from "./case.js";
import { modelTab } from "./model.js";
import { otherModel } from "./other.js";
import { qualityTab } from "./quality.js";
import { howFitted, scoreTiles } from "./summary.js";

const TABS = {
  model: { title: "The model", build: modelTab },
  case: { title: "Try a case", build: caseTab },
  quality: { title: "How good is it?", build: qualityTab },
  use: { title: "Put it to work", build: useTab },
};

let wanted = { name: null, tab: "model" };

const result = liveResult({
  request: () => ({ path: `trees/${wanted.name}` }),
  show: async (call, signal) => describe(await ask(call, signal)),
});

export const treeView = () => result;

export function enterTree(name, tab) {
  // Another tree must not stand in while this one is fetched. An alias may have moved since it was last shown.
  if (name !== shownId()) result.clear();
  wanted = { name, tab: Object.hasOwn(TABS, tab) ? tab : "model" };
  showTab(result);
}

addEventListener("tree-deleted", ({ detail: id }) => {
  if (id !== shownId()) return;
  result.clear();
  document.querySelector("[data-view=tree]").hidden = true;
});

const shownId = () => result.querySelector("[data-tree]")?.dataset.tree;

function describe(tree) {
  const tabs = Object.entries(TABS);
  const page = html(
    "div",
    { "data-tree": tree.id, "aria-live": "off" },
    html(
      "div",
      { id: "tree-heading" },
      html("h1", null, `What predicts ${question(outcomeOf(tree))}?`),
      hint([tree.name, ...howFitted(tree), `fitted ${moment(tree.created_at)}`].filter(Boolean).join(" · ")),
      tree.verdict && html("p", { id: "verdict" }, tree.verdict),
      scoreTiles(tree),
      otherModel(tree),
      warningsOf(tree),
    ),
    html(
      "nav",
      { class: "tabs", "aria-label": "Parts of this model" },
      tabs.map(([tab, { title }]) => html("a", { href: `#/trees/${tree.id}/${tab}`, "data-tab": tab }, title)),
    ),
    // As live results, the tabs are built when they are first seen.
    tabs.map(([tab, { build }]) =>
      html("div", { id: `${tab}-tab`, "data-panel": tab }, liveResult({ show: (_, signal) => build(tree, signal) })),
    ),
  );
  showTab(page);
  return page;
}

function showTab(page) {
  for (const link of page.querySelectorAll("[data-tab]"))
    link.ariaCurrent = link.dataset.tab === wanted.tab ? "page" : null;
  for (const panel of page.querySelectorAll("[data-panel]")) panel.hidden = panel.dataset.panel !== wanted.tab;
}

/** With its table in hand, a remedy fits the tree again as it was, but for that one change. */
function warningsOf(tree) {
  const offer = (warning) => remedyButtons(warning, (remedy) => refit(tree, (study) => withRemedy(study, remedy)));
  const askForTable = (warning) => offer(warning).length > 0 && needsTable("To put this right");
  return liveResult({
    request: () => sourceOf(tree)?.file,
    show: (file) => warningList(tree.warnings ?? [], file ? offer : askForTable),
  });
}
