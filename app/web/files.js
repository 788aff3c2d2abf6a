// What leaves the page as a file: a scored table, and the tree in other forms.

import { html, onSubmit, valuesOf } from "./dom.js";
import { origins } from "./fit.js";
import { copyButton, curlFor, download, hint, layoutFields, present, warningList } from "./widgets.js";

const FORMS = [
  ["SVG", "image?format=svg", "svg"], ["PNG", "image?format=png", "png"], ["PDF", "image?format=pdf", "pdf"],
  ["Rules", "rules?format=text", "txt"], ["SQL", "sql", "sql"], ["Export", "export", "json"],
];

export function scoring(tree) {
  const result = html("div", { "aria-live": "polite" });
  const form = html("form", null,
    html("div", { class: "row" },
      html("label", null, "Rows to score", html("input", { type: "file", name: "file", required: true })),
      html("button", null, "Download predictions")),
    layoutFields());
  form.elements.encoding.value = origins.get(tree.id)?.table.layout.encoding ?? "";
  onSubmit(form, () => present(result, async (signal) => {
    const { file, ...fields } = valuesOf(form);
    const saveAs = `${file.name.replace(/\.\w+$/, "")}-predictions.csv`;
    const call = { path: `trees/${tree.id}/predict`, file, fields, headers: { Accept: "text/csv" }, saveAs };
    const reply = await download(call, signal);
    return [hint(`Saved as ${saveAs}.`), warningList(JSON.parse(reply.headers.get("Gainwood-Warnings"))), curlFor(call)];
  }));
  return [html("h2", null, "Score a whole file"), hint("You get the same rows back as CSV, each with its prediction."), form, result];
}

export function downloads(tree) {
  const result = html("div", { "aria-live": "polite" });
  const save = (route, suffix) => present(result, async (signal) => {
    const call = { path: `trees/${tree.id}/${route}`, saveAs: `${tree.name || tree.id}.${suffix}`.replace(/[/\\]/g, "-") };
    await download(call, signal);
    return curlFor(call);
  });
  return [
    html("h2", null, "Take it with you"),
    hint("A picture, one sentence for each leaf, an SQL expression, or the whole tree for another server."),
    html("div", { class: "row" }, FORMS.map(([label, ...form]) => html("button", { onclick: () => save(...form) }, label))),
    result,
    html("p", null, "Its id is ", html("a", { href: `#/trees/${tree.id}` }, tree.id), " ",
      copyButton("Copy link", new URL(`#/trees/${tree.id}`, location).href)),
  ];
}
