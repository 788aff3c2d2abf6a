// The first view: choose a table, say what to predict, and fit.

import { fitCard } from "../fit/form.js";
import { html } from "../kit/dom.js";
import { hint, link } from "../kit/widgets.js";
import { chooser, pasteBox } from "./choosing.js";
import { columnsCard } from "./columns.js";
import { partsCard } from "./parts.js";
import { readingCard } from "./reading.js";
import { following } from "./study.js";

export function tableView() {
  const welcome = html(
    "div",
    { id: "welcome" },
    html("h1", { tabindex: -1 }, "From a table to a model you can defend"),
    html(
      "p",
      null,
      "Drop a spreadsheet and pick the column to predict. You get a model that fits on one page, an honest score, and a reason for every answer.",
    ),
  );
  const read = html("div", { hidden: true }, readingCard());
  following(read, () => {
    read.hidden = false;
    document.body.classList.add("has-file");
  });
  return [welcome, chooser(), withTable(fitCard()), read, withTable([columnsCard(), partsCard()])];
}

/** Shows the content only while a table has been read, and otherwise `instead`. */
function withTable(content, instead) {
  const shown = html("div", { hidden: true }, content);
  const other = html("div", null, instead);
  return following(html("div", null, shown, other), ({ table }) => {
    shown.hidden = !table;
    other.hidden = Boolean(table);
  });
}

/** A view that asks something of the table. `title(name)` words its heading. */
export function viewOfTable(title, ...content) {
  const heading = html("h1", { tabindex: -1 }, title("a table"));
  following(heading, ({ file }) => (heading.textContent = title(file.name)));
  return [heading, withTable(content, hint("First ", link("#/", "choose a table"), ".")), pasteBox()];
}
