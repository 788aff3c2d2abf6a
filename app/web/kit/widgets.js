// Pieces that several views use.

import { send } from "./api.js";
import { html } from "./dom.js";
import { joined, listed } from "./format.js";

const COPIED_MS = 1500;
const DOWNLOAD_KEPT_MS = 60_000;
const DOUBLE_TAP_MS = 500;
const LONGEST_LIST = 28; // letters

export const hint = (...content) => html("p", { class: "hint" }, content);

export const card = (title, ...content) => html("section", { class: "card" }, html("h2", null, title), content);

export const row = (...content) => html("div", { class: "row" }, content);

export const pair = (...cards) => html("div", { class: "pair" }, cards);

export const link = (href, text) => html("a", { href }, text);

export const folded = (attributes, title, ...content) =>
  html("details", attributes, html("summary", null, title), content);

/** Some values, with the rest folded away if there are many. */
export function someOf(values) {
  const firstTooMany = values.findIndex((_, at) => values.slice(0, at + 1).join(", ").length > LONGEST_LIST);
  const most = Math.max(firstTooMany, 1);
  if (firstTooMany < 0 || most + 1 >= values.length) return joined(values);
  return folded({ class: "values" }, listed(values, most), joined(values));
}

export const button = (text, onclick, attributes) => html("button", { type: "button", onclick, ...attributes }, text);

export const smallButton = (text, onclick, attributes) => button(text, onclick, { class: "small", ...attributes });

export const submitButton = (text) => html("button", { class: "primary" }, text);

export const field = (label, control) => html("label", null, label, control);

export const checkField = (label, control) => html("label", { class: "check" }, control, label);

export const checkbox = (attributes) => html("input", { type: "checkbox", ...attributes });

export const option = (value, text = value) => html("option", { value }, String(text));

/** `choices` has each value's text. */
export const select = (choices, attributes) =>
  html(
    "select",
    attributes,
    Object.entries(choices).map(([value, text]) => option(value, text)),
  );

export function form(submit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return html("form", { onsubmit }, content);
}

/** Each is {name, figure, remark}. */
export const tiles = (...figures) =>
  html(
    "dl",
    { class: "tiles" },
    figures
      .filter(Boolean)
      .map(({ name, figure, remark }) =>
        html("div", null, html("dt", null, name), html("dd", null, html("strong", null, figure), remark)),
      ),
  );

export const gridRow = (cells) =>
  html(
    "tr",
    null,
    cells.map((cell) => html("td", null, cell)),
  );

/** A table that scrolls by itself when it is too wide. `rows` are `tr` elements. */
export const grid = (label, header, rows, kind = "") =>
  html(
    "div",
    { class: `grid ${kind}`, tabindex: 0, role: "region", "aria-label": label },
    html(
      "table",
      null,
      html(
        "thead",
        null,
        html(
          "tr",
          null,
          header.map((cell) => html("th", { scope: "col" }, cell)),
        ),
      ),
      html("tbody", null, rows),
    ),
  );

/** A button that asks again before it does what can't be undone. */
export function carefulButton(text, question, act, attributes) {
  let askedAt;
  // The answer appears under the finger, so the second of two quick taps is none.
  const confirm = (event) => (event.detail === 0 || event.timeStamp - askedAt > DOUBLE_TAP_MS) && act();
  const first = smallButton(
    text,
    (event) => {
      askedAt = event.timeStamp;
      first.replaceWith(second);
      keep.focus();
    },
    attributes,
  );
  const keep = smallButton("Keep it", () => {
    second.replaceWith(first);
    first.focus();
  });
  const second = html(
    "span",
    { class: "confirm" },
    question,
    smallButton(`Yes, ${text.toLowerCase()}`, confirm, { class: "small danger" }),
    keep,
  );
  return first;
}

export function copyButton(label, text) {
  const copy = smallButton(label, async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
    setTimeout(() => (copy.textContent = label), COPIED_MS);
  });
  // Browsers keep the clipboard from pages that are neither local nor HTTPS.
  return isSecureContext && copy;
}

export function saveFile(content, name) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_KEPT_MS);
}

export async function download(call, signal) {
  const reply = await send(call, signal);
  saveFile(reply.body, call.saveAs);
  return reply;
}
