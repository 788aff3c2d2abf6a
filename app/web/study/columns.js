// The list of columns: what each holds, and what the user knows of it.

import { fill, html } from "../kit/dom.js";
import { counted, listed, rangeText, shortened } from "../kit/format.js";
import { card, field, folded, grid, hint, select } from "../kit/widgets.js";
import { bound, listInput } from "./controls.js";
import { hasOrder } from "./fields.js";
import { costEditor, orderEditor } from "./levels.js";
import { columnOf, entryOf, following, inOneList, namesOf, roleOf, study, withEntry, withRole } from "./study.js";

export const MOST_COLUMNS_SHOWN = 300;
const VALUES_SHOWN = 4;
const MOST_WHOLE_CLASSES = 10; // as the server tells classes from amounts

const TYPE_NAMES = { numeric: "number", categorical: "category", date: "date" };
const ROLE_NAMES = {
  feature: "predict from it",
  target: "predict it",
  ignore: "leave it out",
  weight: "weight: how much a row matters",
  frequency: "count: the cases in a row",
  out_of: "cases: what the outcome is out of",
  cluster: "cluster: keep its rows together",
  time: "time: test on later rows",
};

export function columnsCard() {
  const list = html("div", { id: "columns" });
  const search = html("input", { type: "search", oninput: () => update(study) });
  const searchField = field("Find a column", search);
  let shown;
  // Rows are kept while the same columns are, so that no control loses the cursor.
  function update(study) {
    const all = namesOf(study);
    searchField.hidden = all.length <= MOST_COLUMNS_SHOWN;
    const wanted = searchField.hidden ? "" : search.value.toLowerCase();
    const names = all.filter((name) => name.toLowerCase().includes(wanted)).slice(0, MOST_COLUMNS_SHOWN);
    if (JSON.stringify(names) === shown) return;
    shown = JSON.stringify(names);
    fill(
      list,
      grid("Columns", ["Column", "Holds", "Read as", "Role", "What you know"], names.map(columnRow), "columns"),
      names.length < all.length && hint(`${names.length} of ${counted(all.length, "column")} are shown.`),
    );
  }
  return card(
    "Columns",
    hint("Nothing here needs changing for a first fit. What you say holds for scans and inequality too."),
    searchField,
    following(list, update),
  );
}

function columnRow(name) {
  const holds = html("td");
  const type = listSelect(name, { "": "", numeric: "number", categorical: "category" }, `Type of ${name}`);
  const role = bound(
    select(ROLE_NAMES, { "aria-label": `Role of ${name}` }),
    (study) => roleOf(study, name),
    (chosen) => withRole(study, name, chosen),
  );
  const directions = { "": "any direction", increasing: "more never lowers it", decreasing: "more never raises it" };
  const direction = listSelect(name, directions, `Direction of ${name}`);
  const order = folded(null, "Order", orderEditor(name));
  const costs = folded(null, "Cost of a miss", costEditor(name));
  const known = html(
    "div",
    { class: "known" },
    direction,
    order,
    costs,
    folded(null, "Missing codes", missingCodes(name)),
  );
  const line = html(
    "tr",
    null,
    html("th", { scope: "row" }, name),
    holds,
    [type, role, known].map((cell) => html("td", null, cell)),
  );

  return following(line, (study) => {
    const column = columnOf(study, name);
    if (!column) return;
    const held = roleOf(study, name);
    line.dataset.role = held;
    fill(holds, contents(column, study.table.preview));
    const isForced = ["numeric", "categorical"].some((list) => study.options[list]?.includes(name));
    type.options[0].text = isForced ? "automatic" : `${column.levels ? "ordered" : TYPE_NAMES[column.type]} (found)`;
    // The target can be a feature only once another column is predicted.
    role.querySelector("[value=feature]").disabled = held === "target";
    direction.hidden = held !== "feature" || !hasOrder(column);
    order.hidden = held !== "feature" || column.type !== "categorical";
    costs.hidden = held !== "target" || !mayBeClassified(column, study.options);
  });
}

const mayBeClassified = ({ type, distinct_count }, { task, positive, out_of }) =>
  task !== "regression" &&
  Boolean(task || positive?.length || out_of || type === "categorical" || distinct_count <= MOST_WHOLE_CLASSES);

/** A choice of which list of columns, if any, this one is in. */
function listSelect(name, choices, label) {
  const lists = Object.keys(choices).filter(Boolean);
  return bound(
    select(choices, { "aria-label": label }),
    ({ options }) => lists.find((list) => options[list]?.includes(name)),
    (chosen) => inOneList(study.options, name, lists, chosen),
  );
}

const missingCodes = (name) =>
  field(
    "Texts that mean missing in this column only",
    listInput(
      ({ options }) => entryOf(options, "missing_by_column", name),
      (texts) => withEntry(study.options, "missing_by_column", name, texts),
      { placeholder: "such as 0, 6" },
    ),
  );

function contents({ name, min, max, unit, levels, distinct_count, missing_count }, preview) {
  const missing =
    missing_count > 0 && html("span", { class: "missing" }, ` ${missing_count.toLocaleString("en")} missing`);
  if (min !== null) return [rangeText({ min, max, unit }), missing];
  if (levels) return [`in order: ${listed(levels, VALUES_SHOWN)}`, missing];
  const seen = [...new Set(preview.map((cells) => cells[name]).filter((cell) => cell !== null))].slice(0, VALUES_SHOWN);
  const rest = distinct_count > seen.length ? ` and ${(distinct_count - seen.length).toLocaleString("en")} more` : "";
  return [seen.map((cell) => shortened(String(cell), 20)).join(", ") + rest, missing];
}
