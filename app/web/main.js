// Which view the address asks for, and the API key.

import { setKey } from "./api.js";
import { byId, onSubmit } from "./dom.js";
import "./inequality.js";
import "./scan.js";
import { showStored } from "./stored.js";
import { offerSamples, read } from "./table.js";
import { showTree } from "./tree.js";

const VIEWS = new Map([["scan", "scan"], ["inequality", "inequality"], ["trees", "stored"]]);

async function route() {
  const [, place, tree] = location.hash.split("/");
  const view = place === "trees" && tree ? "tree" : (VIEWS.get(place) ?? "table");
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.dataset.view === view;
    byId(`${link.dataset.view}-view`).hidden = !isCurrent;
    link.ariaCurrent = isCurrent ? "page" : null;
    if (isCurrent) [link.hidden, link.href, document.title] = [false, location.hash || "#/", `${link.textContent} · Gainwood`];
  }
  if (view === "tree") await showTree(tree);
  if (view === "stored") await showStored();
  return byId(`${view}-view`);
}

const keyForm = byId("key-form");

function showKeyForm(isShown) {
  if (isShown && keyForm.hidden) setTimeout(() => keyForm.elements.key.focus());
  keyForm.hidden = !isShown;
  byId("key-toggle").setAttribute("aria-expanded", isShown);
}

byId("key-toggle").addEventListener("click", () => showKeyForm(keyForm.hidden));
addEventListener("key-needed", () => showKeyForm(true));
onSubmit(keyForm, () => {
  setKey(keyForm.elements.key.value);
  showKeyForm(false);
  offerSamples();
  read();
  route();
});

// The browser can't point at a wrong field that is folded away.
addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

// Focus follows the view, so that the keyboard and screen readers start at its top.
addEventListener("hashchange", async () => (await route()).querySelector("h1")?.focus());
offerSamples();
route();
