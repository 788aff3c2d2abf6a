// Pieces that several views use.

import { asCurl, send } from "./api.js";
import { fill, html, option } from "./dom.js";
import { inPageTerms, listed } from "./format.js";

const inHand = new WeakMap();

/** Puts what `work` returns in `place`, or else its error. Newer work for the same place calls off older. */
export async function present(place, work) {
  inHand.get(place)?.abort();
  const controller = new AbortController();
  inHand.set(place, controller);
  place.setAttribute("aria-busy", "true");
  let content;
  try {
    content = await work(controller.signal);
  } catch (error) {
    content = html("p", { class: "error", role: "alert" }, inPageTerms(error.message));
  }
  if (controller.signal.aborted) return;
  place.removeAttribute("aria-busy");
  fill(place, content);
}

export const clear = (place) => present(place, () => null);

export const hint = (...content) => html("p", { class: "hint" }, content);

export const card = (title, ...content) => html("div", { class: "card" }, html("h2", null, title), content);

/** The API's advice on excluded columns is for programs, so those are said once, in the page's own words. */
export function warningList(warnings) {
  const excluded = warnings.filter(({ code }) => code === "column_excluded").map(({ column }) => column);
  const messages = warnings.filter(({ code }) => code !== "column_excluded").map(({ message }) => inPageTerms(message));
  if (excluded.length) messages.push(`Left out as empty, or as names or numbers that only identify rows: ${listed(excluded, 12)}.`);
  return messages.length > 0 && html("ul", { class: "warnings", "aria-label": "Warnings" }, messages.map((text) => html("li", null, text)));
}

/** Each is [name, figure, remark]. */
export const tiles = (...figures) =>
  html("dl", { class: "tiles" }, figures.filter(Boolean).map(([name, figure, remark]) =>
    html("div", null, html("dt", null, name), html("dd", null, html("strong", null, figure), remark))));

export const grid = (label, header, rows) =>
  html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label },
    html("table", null,
      html("thead", null, html("tr", null, header.map((cell) => html("th", { scope: "col" }, cell)))),
      html("tbody", null, rows.map((row) => html("tr", null, row.map((cell) => html("td", null, cell)))))));

/** Keeps the choice if it is still on offer. `none` names the choice of no column. */
export function offer(select, names, { none, initial } = {}) {
  const chosen = [select.value, initial].find((name) => names.includes(name));
  fill(select, none && option("", none), names.map((name) => option(name)));
  if (chosen !== undefined) select.value = chosen;
}

export function copyButton(label, text) {
  const button = html("button", { type: "button", class: "small", onclick: copy }, label);
  async function copy() {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  }
  // Browsers keep the clipboard from pages that are neither local nor HTTPS.
  return isSecureContext && button;
}

export const curlFor = (call) =>
  html("details", { class: "curl" }, html("summary", null, "As curl"), html("pre", null, asCurl(call)), copyButton("Copy", asCurl(call)));

export async function download(call, signal) {
  const reply = await send(call, signal);
  const href = URL.createObjectURL(await reply.blob());
  html("a", { href, download: call.saveAs }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return reply;
}

/** The options that say how a file is laid out. */
export function layoutFields() {
  const field = (label, control) => html("label", null, label, control);
  const input = (name, placeholder, more) => html("input", { name, placeholder, size: 12, ...more });
  const select = (name, choices) =>
    html("select", { name }, option("", "automatic"), Object.entries(choices).map(([value, text]) => option(value, text)));
  const encodings = {
    cp932: "Japanese (cp932)", "euc-jp": "Japanese (EUC)", cp1252: "Western European", cp1250: "Central European",
    cp1251: "Cyrillic", gb18030: "Simplified Chinese", big5: "Traditional Chinese", cp949: "Korean", "utf-16": "UTF-16",
  };
  const encoding = select("encoding", encodings);
  encoding.options[0].text = "UTF-8";
  return html("details", null,
    html("summary", null, "Reading options"),
    html("div", { class: "row" },
      field("Encoding", encoding),
      field("Separator", select("separator", { ",": "comma", ";": "semicolon", tab: "tab", "|": "bar" })),
      field("Decimal mark", select("decimal", { ".": "point: 1.5", ",": "comma: 1,5" })),
      field("Date order", select("date_order", { dmy: "day first", mdy: "month first" })),
      field("Header row", input("header_row", "automatic", { type: "number", min: 0, max: 10000 })),
      field("Sheet", input("sheet", "automatic")),
      field("Text that means missing", input("missing_values", "such as BLANK"))));
}
