// The view of one stored tree.

import { ask, send } from "./api.js";
import { byId, fill, html, option } from "./dom.js";
import { downloads, scoring } from "./files.js";
import { origins } from "./fit.js";
import { outcome } from "./format.js";
import { describeNode } from "./node.js";
import { Picture } from "./picture.js";
import { predictionForm } from "./predict.js";
import { headline, importance, scoreBySize } from "./quality.js";
import { curlFor, hint, present, warningList } from "./widgets.js";

const LEAVES_THAT_FIT = 6;
const DEPTH_THAT_FITS = 3;
const SHALLOWEST = 2;

const picture = new Picture(byId("picture"), selectNode);
const depth = byId("depth");
let shown = null; // {tree, nodes, selected, lit}

export function showTree(name) {
  if (name === shown?.tree.id) {
    showNode(); // a table may have been chosen meanwhile
    return undefined;
  }
  [shown, byId("tree-body").hidden] = [null, true];
  return present(fill(byId("tree-heading")), async (signal) => {
    const tree = await ask({ path: `trees/${name}` }, signal);
    const origin = origins.get(tree.id);
    showBody(tree);
    return [
      html("h1", { tabindex: -1 }, `${tree.name ? `${tree.name}: what` : "What"} predicts ${tree.parameters.positive ? `whether ${outcome(tree, true)}` : tree.target}?`),
      headline(tree),
      origin && [warningList(origin.warnings), curlFor(origin.call)],
    ];
  });
}

function showBody(tree) {
  shown = { tree, nodes: null, selected: 0, lit: null };
  byId("tree-body").hidden = false;
  fill(depth, Array.from({ length: tree.depth }, (_, level) => level > 0 && option(level)), option(tree.depth, `${tree.depth} (all)`));
  depth.value = tree.leaves <= LEAVES_THAT_FIT ? tree.depth : Math.min(tree.depth, DEPTH_THAT_FITS);
  fill(byId("sizes"), scoreBySize(tree));
  fill(byId("importance"), importance(tree));
  fill(byId("scoring"), scoring(tree));
  fill(byId("downloads"), downloads(tree));
  fill(byId("predict"), predictionForm(tree, (answer) => shown?.tree === tree && lightPath(answer)));
  fill(byId("node"));
  picture.empty();
  drawReadably(tree);
  selectNode(0);
}

async function drawReadably(tree) {
  const tried = depth.value;
  await draw();
  if (shown?.tree !== tree || depth.value !== tried || picture.isReadable || tried <= SHALLOWEST) return;
  depth.value = SHALLOWEST;
  draw();
}

/** `reveal` is a node to draw however deep it lies. If it is drawn already, it stays where it is on the screen. */
function draw(reveal) {
  return present(byId("picture-result"), async (signal) => {
    const query = `max_depth=${depth.value}${reveal ? `&reveal=${reveal}` : ""}`;
    const reply = await send({ path: `trees/${shown.tree.id}/image?${query}` }, signal);
    const cut = picture.load(await reply.text(), reveal);
    mark();
    return cut && hint(`${cut} Click a box that ends in … to see what lies below it.`);
  });
}

function mark() {
  const isPredicting = !byId("predict").hidden;
  picture.select(isPredicting ? null : shown.selected);
  picture.light(isPredicting ? shown.lit : null);
}

function openTab(name) {
  for (const tab of ["node", "predict"]) {
    byId(tab).hidden = tab !== name;
    byId(`${tab}-tab`).setAttribute("aria-expanded", tab === name);
  }
  mark();
}

function selectNode(id) {
  shown.selected = id;
  openTab("node");
  showNode();
  if (shown.nodes?.[id].children.some((child) => !picture.draws(child))) draw(id);
}

function showNode() {
  const state = shown;
  return present(byId("node"), async (signal) => {
    state.nodes ??= (await ask({ path: `trees/${state.tree.id}/nodes` }, signal)).nodes;
    return describeNode(state.tree, state.nodes, state.selected);
  });
}

function lightPath({ leaf_id }) {
  shown.lit = leaf_id;
  if (picture.draws(leaf_id)) mark();
  else draw(leaf_id);
}

depth.addEventListener("change", () => draw());
byId("zoom-in").addEventListener("click", () => picture.zoom(1.4));
byId("zoom-out").addEventListener("click", () => picture.zoom(1 / 1.4));
byId("zoom-fit").addEventListener("click", () => picture.fit());
for (const tab of ["node", "predict"]) byId(`${tab}-tab`).addEventListener("click", () => openTab(tab));
