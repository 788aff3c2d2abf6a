// The list of columns: what each holds, and what the user knows of it.

import { fill, html } from "../kit/dom.js";
import { counted, joined, listed, named, rangeText, shortened } from "../kit/format.js";
import { card, field, folded, grid, hint, select } from "../kit/widgets.js";
import { bound, listInput } from "./controls.js";
import { findsParts, hasOrder } from "./fields.js";
import { costEditor, orderEditor } from "./levels.js";
import { recodeEditor } from "./parts.js";
import {
  columnOf,
  entryOf,
  exclusionOf,
  following,
  inOneList,
  namesOf,
  positiveOf,
  roleOf,
  study,
  targetOf,
  withEntry,
  withRole,
} from "./study.js";

export const MOST_COLUMNS_SHOWN = 300;
const VALUES_SHOWN = 4;
const MOST_WHOLE_CLASSES = 10; // as the server tells classes from amounts

const TYPE_NAMES = { numeric: "number", categorical: "category", date: "date" };
const ROLE_NAMES = {
  feature: "predict from it",
  ignore: "leave it out",
  weight: "weight: how much a row matters",
  frequency: "count: the cases in a row",
  out_of: "cases: what the outcome is out of",
  exposure: "exposure: time at risk",
  cluster: "cluster: keep its rows together",
  time: "time: test on later rows",
  target: "predict it",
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
  // A number has its own order, so one that was given to the column's categories gives way.
  const withoutOrder = (chosen) => chosen === "numeric" && withEntry(study.options, "ordered", name, []);
  const type = listSelect(
    name,
    { "": "", numeric: "number", categorical: "category" },
    `Type of ${name}`,
    withoutOrder,
  );
  const role = bound(
    select(ROLE_NAMES, { "aria-label": `Role of ${name}` }),
    (study) => roleOf(study, name),
    (chosen) => withRole(study, name, chosen),
  );
  const direction = listSelect(name, { "": "any direction", increasing: "", decreasing: "" }, `Direction of ${name}`);
  const order = folded(null, "Order", orderEditor(name));
  const costs = folded(null, "Cost of a miss", costEditor(name));
  const known = html(
    "div",
    { class: "known" },
    direction,
    order,
    costs,
    folded(null, "Missing codes", missingCodes(name)),
    folded(null, "Words with a value", recodeEditor(name)),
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
    const exclusion = held === "feature" ? exclusionOf(study, column) : null;
    line.dataset.role = exclusion ? "excluded" : held;
    role.options[0].text = exclusion ? exclusionText(study, column, exclusion) : ROLE_NAMES.feature;
    direction.options[1].text = `more never lowers ${subjectOf(study)}`;
    direction.options[2].text = `more never raises ${subjectOf(study)}`;
    fill(holds, contents(column));
    const isForced = ["numeric", "categorical"].some((list) => study.options[list]?.includes(name));
    type.options[0].text = isForced ? "automatic" : `${column.levels ? "ordered" : TYPE_NAMES[column.type]} (found)`;
    // The target can be a feature only once another column is predicted.
    role.querySelector("[value=feature]").disabled = held === "target";
    // Arrow keys choose each role that they pass, so the target is chosen elsewhere.
    role.querySelector("[value=target]").disabled = held !== "target";
    direction.hidden = held !== "feature" || Boolean(exclusion) || !hasOrder(column);
    order.hidden = held !== "feature" || Boolean(exclusion) || column.type !== "categorical";
    costs.hidden = held !== "target" || !mayBeClassified(column, study.options);
  });
}

function exclusionText(study, { type }, reason) {
  if (reason === "empty") return "left out: it is empty";
  return findsParts(study) && type === "categorical" ? "like an id: only its parts" : "left out: like an id";
}

/** What a direction is of: the target, or the chance of its outcome. */
function subjectOf(study) {
  const target = targetOf(study);
  const { counts, distinct_count, max } = columnOf(study, target) ?? {};
  const lastClass = counts
    ? Object.keys(counts).at(-1)
    : distinct_count === 2 && study.options.task !== "regression" && max;
  const outcome = positiveOf(study).join(" or ") || (!study.options.out_of && lastClass);
  return outcome ? `the chance of ${named(outcome)}` : shortened(target ?? "it", 20);
}

const mayBeClassified = ({ type, distinct_count }, { task, positive, out_of }) =>
  task !== "regression" &&
  Boolean(task || positive?.length || out_of || type === "categorical" || distinct_count <= MOST_WHOLE_CLASSES);

/** A choice of which list of columns, if any, this one is in. `besides(chosen)` gives other changes that go with it. */
function listSelect(name, choices, label, besides = () => {}) {
  const lists = Object.keys(choices).filter(Boolean);
  return bound(
    select(choices, { "aria-label": label }),
    ({ options }) => lists.find((list) => options[list]?.includes(name)),
    (chosen) => ({ ...inOneList(study.options, name, lists, chosen), ...besides(chosen) }),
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

function contents({ name, min, max, unit, levels, distinct_count, missing_count, commonest }) {
  const missing =
    missing_count > 0 && html("span", { class: "missing" }, ` ${missing_count.toLocaleString("en")} missing`);
  if (min !== null) return [rangeText({ min, max, unit }), missing];
  if (levels) return [`in order: ${listed(levels, VALUES_SHOWN)}`, missing];
  const rest =
    distinct_count > commonest.length ? ` and ${(distinct_count - commonest.length).toLocaleString("en")} more` : "";
  return [joined(commonest.map((cell) => shortened(String(cell), 20))) + rest, missing];
}
