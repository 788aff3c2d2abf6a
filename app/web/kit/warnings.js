// A reply's warnings. Those that may change a reader's mind are in sight, and the rest are folded away.

import { html } from "./dom.js";
import { counted } from "./format.js";
import { folded } from "./widgets.js";
import { controlsNamedIn } from "./words.js";

const NOTES = new Set([
  "absent_feature",
  "blank_rows",
  "category_respelled",
  "column_excluded",
  "comment_lines",
  "marked_numbers",
  "part_replaced",
  "unit_removed",
]);
const MOST_OF_A_KIND = 2;

/** `remedies(warning)` gives the buttons to offer beside one. */
export function warningList(warnings, remedies = () => []) {
  const item = (warning) =>
    html(
      "li",
      null,
      html("p", null, warning.message),
      html("div", { class: "remedies" }, remedies(warning), controlsNamedIn(warning.message)),
    );
  const notes = warnings.filter(({ code }) => NOTES.has(code));
  const kinds = Map.groupBy(
    warnings.filter(({ code }) => !NOTES.has(code)),
    ({ code }) => code,
  );
  const items = [...kinds.values()].map((alike) => {
    if (alike.length <= MOST_OF_A_KIND) return alike.map(item);
    const [first, ...rest] = alike;
    return [
      item(first),
      html("li", null, folded(null, `${rest.length} more like it`, html("ul", null, rest.map(item)))),
    ];
  });
  return [
    items.length > 0 && html("ul", { class: "warnings", "aria-label": "Warnings" }, items),
    notes.length > 0 &&
      folded(
        { class: "notes" },
        `${counted(notes.length, "note")} on how the table was read`,
        html("ul", null, notes.map(item)),
      ),
  ];
}
