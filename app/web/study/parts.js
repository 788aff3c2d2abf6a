// The facts inside a column's cells: its parts, and words that stand for a number.

import { fill, html } from "../kit/dom.js";
import { counted, exact, named, shortened } from "../kit/format.js";
import {
  card,
  checkbox,
  checkField,
  field,
  folded,
  form,
  grid,
  gridRow,
  hint,
  row,
  smallButton,
} from "../kit/widgets.js";
import { LABELS, unfold } from "../kit/words.js";
import { amountInput, bound } from "./controls.js";
import { findsParts } from "./fields.js";
import { change, columnOf, entryOf, following, inOneList, namesOf, roleOf, study, withEntry } from "./study.js";

const LONGEST_CELL = 40;

export function partsCard() {
  const list = html("div", { id: "parts" });
  const isLooking = bound(
    checkbox({ "data-option": "find_parts" }),
    (study) => Boolean(study.table) && findsParts(study),
    (isSet) => ({ find_parts: isSet }),
  );
  const content = card(
    "Facts inside the text",
    hint("A part is one fact from a cell, such as the ward in an address. The fit keeps only those that help."),
    checkField(LABELS.find_parts, isLooking),
    list,
  );
  const opened = new Set();
  let shown;
  // Rows are kept while the same parts are, whatever their names, so that no control loses the cursor.
  return following(content, (study) => {
    const parts = partsOnOffer(study);
    content.hidden = !study.table?.parts.length && study.options.find_parts !== false;
    const key = JSON.stringify([parts.map(({ column, pattern }) => [column, pattern]).sort(), study.table?.rows]);
    if (key === shown) return;
    shown = key;
    fill(
      list,
      [...Map.groupBy(parts, ({ column }) => column)].map(([column, own]) => partsOf(column, own, opened)),
    );
  });
}

function partsOnOffer(study) {
  const isTried = ({ name }) => findsParts(study) || Object.hasOwn(study.options.parts ?? {}, name);
  return (study.table?.parts ?? []).filter((part) => roleOf(study, part.column) === "feature" && isTried(part));
}

function partsOf(column, parts, opened) {
  const ontoggle = ({ target }) => (target.open ? opened.add(column) : opened.delete(column));
  const [example] = columnOf(study, column).commonest;
  return folded(
    { open: opened.has(column), ontoggle },
    [html("strong", null, column), `: ${counted(parts.length, "part")} of cells such as ${named(example ?? "")}`],
    grid(`Parts of ${column}`, ["Use", "Name", "Commonest cells"], parts.map(partRow), "parts"),
  );
}

/** A found part is known by its pattern. Once the user says anything of it, it goes in `parts` under a name. */
function partRow({ name: foundAs, column, pattern, commonest }) {
  const isThis = ([, part]) => part.column === column && part.pattern === pattern;
  const nameIn = ({ options }) => Object.entries(options.parts ?? {}).find(isThis)?.[0] ?? foundAs;
  const isUsedIn = (study) => !study.options.ignore?.includes(nameIn(study));
  const settle = (name, isUsed) => {
    const others = Object.entries(study.options.parts ?? {}).filter((entry) => !isThis(entry));
    const { ignore } = inOneList(study.options, nameIn(study), ["ignore"]);
    return {
      parts: Object.fromEntries([...others, [name, { column, pattern }]]),
      ignore: isUsed ? ignore : [...ignore, name],
    };
  };
  const nameInput = html("input", { maxlength: 200, "aria-label": `Name of the part ${foundAs}` });
  const refusal = html("small", { class: "bad", "aria-live": "polite" });
  const rename = (text) => {
    const name = text.trim();
    const taken = [...namesOf(study), ...study.table.parts.map((part) => part.name)];
    const isFree = name !== "" && (name === nameIn(study) || !taken.includes(name));
    refusal.textContent = isFree ? "" : "Give it a name that no other column or part has.";
    if (isFree) return settle(name, isUsedIn(study));
    nameInput.value = nameIn(study);
    return {};
  };
  return gridRow([
    bound(checkbox({ "aria-label": `Use the part ${foundAs}` }), isUsedIn, (isUsed) => settle(nameIn(study), isUsed)),
    [bound(nameInput, nameIn, rename), refusal],
    commonest.map((cell) => shortened(exact(cell), LONGEST_CELL)).join(" · "),
  ]);
}

/** For a warning that some of a column's words became missing: a button that leads to their editor. */
export function recodeRemedy({ code, column }) {
  const open = () => {
    const word = [...document.querySelectorAll("[data-recodes]")].find(({ dataset }) => dataset.recodes === column);
    unfold(word);
    word?.focus();
  };
  return code === "stray_cells" && smallButton("Give a word a value", open);
}

/** Gives a column's words their values, such as 0 for Studio. */
export function recodeEditor(name) {
  const word = html("input", { required: true, placeholder: "such as Studio", size: 12, "data-recodes": name });
  const value = amountInput("such as 0", { required: true });
  const given = () => Object.entries(entryOf(study.options, "recode", name));
  const keep = (entries) => change(withEntry(study.options, "recode", name, Object.fromEntries(entries)));
  const add = () => {
    keep([...given(), [word.value.trim(), value.valueAsNumber]]);
    word.form.reset();
    word.focus();
  };
  const itemOf = ([text, number]) => {
    const remove = () => keep(given().filter(([other]) => other !== text));
    return html("li", null, `${text} = ${number} `, smallButton("Remove", remove, { "aria-label": `Remove ${text}` }));
  };
  const list = html("ul", { class: "order" });
  return [
    following(list, () => fill(list, given().map(itemOf))),
    form(add, row(field("The word", word), field("stands for", value), html("button", null, "Add"))),
  ];
}
