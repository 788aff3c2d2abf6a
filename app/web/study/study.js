// The study: one file, and all that the user has said about it. Fits, scans and inequality all ask from it, so a
// column's role is said once. It is replaced and never altered, so a request keeps the study that it was made from.

import { reviewResults } from "../kit/result.js";

/**
 * {file, source, table, options}, or null before a file is chosen.
 * `table` is the last good reply of /tables/inspect, with its `parts` kept apart from the file's own `columns`.
 * `options` has the API's names, and may name columns that the
 * table lacks for now: they count again when a change of layout is undone.
 */
export let study = null;

export const ROLES = ["weight", "frequency", "out_of", "exposure", "cluster", "time"];

/** Options that mean something for one target only. */
const OF_THE_TARGET = Object.fromEntries(
  ["task", "positive", "class_weight", "target_min", "target_max", "link", "scale"].map((name) => [name, undefined]),
);

const LIKE_A_PRICE =
  /^(?:monthly.?|sale.?)?(?:rent|price)(?:.?fee)?$|^(?:家賃|賃料|価格|가격|precio|prix|preis|preço|prezzo|miete)$/i;
const LIKE_A_RESULT = /^(?:target|outcome|label|class|survived|died|default(?:ed)?|churn(?:ed)?|y)$/i;
const LIKE_A_WEIGHT = /^(?:sampl\w*|survey)?.?(?:weights?|wt|wgt)$/i;
const YES_OR_NO = /^(?:yes|no|y|n|true|false|\d+)$/i;

const updates = new WeakMap();
const suggestions = new WeakMap(); // each study's target, which every column's row asks for

export function adopt(next) {
  const isNewFile = next.file !== study?.file;
  study = next;
  if (isNewFile) dispatchEvent(new Event("file"));
  dispatchEvent(new Event("study"));
  for (const element of document.querySelectorAll("[data-follows]")) updates.get(element)(study);
  reviewResults();
}

/** Changes some options. */
export const change = (options) => adopt({ ...study, options: { ...study.options, ...options } });

/** Calls `update` with the study now, and after each change for as long as the element is on the page. */
export function following(element, update) {
  element.toggleAttribute("data-follows", true);
  updates.set(element, update);
  if (study) update(study);
  return element;
}

export const columnsOf = ({ table }) => table?.columns ?? [];

export const namesOf = (study) => columnsOf(study).map(({ name }) => name);

/** `table.byName` spares a search, since a table may have thousands of columns. */
export const columnOf = ({ table }, name) => table?.byName.get(name);

/** Until one is chosen, and while that one has another role, it is a price, a result, or the last that suits. */
export function targetOf(study) {
  const { target } = study.options;
  if (columnOf(study, target) && !roleGiven(study.options, target)) return target;
  if (!suggestions.has(study)) {
    const free = columnsOf(study).filter(({ name }) => !roleGiven(study.options, name));
    const likeliest =
      free.find(({ name }) => LIKE_A_PRICE.test(name)) ??
      free.find(({ name }) => LIKE_A_RESULT.test(name)) ??
      free.findLast(({ name, excluded }) => !excluded && !LIKE_A_WEIGHT.test(name));
    suggestions.set(study, (likeliest ?? free.at(-1))?.name);
  }
  return suggestions.get(study);
}

/**
 * The values of the target that count as its outcome. With none, figures are about the class that sorts last. So of
 * two named classes, such as bad and good, the first is taken as the outcome if it is the rarer.
 */
export function positiveOf(study) {
  const { positive, out_of, task } = study.options;
  if (positive || out_of || task === "regression") return positive ?? [];
  const counts = Object.entries(columnOf(study, targetOf(study))?.counts ?? {});
  if (counts.length !== 2 || counts.some(([label]) => YES_OR_NO.test(label))) return [];
  const [[first, rows], [, otherRows]] = counts;
  return rows < otherRows ? [first] : [];
}

/** Why a fit will leave a column out unasked, or null. In a table of counts, only the fit can tell. */
export const exclusionOf = ({ options }, { excluded }) =>
  options.usesIds || (excluded === "identifier" && (options.frequency || options.out_of)) ? null : excluded;

const roleGiven = (options, name) =>
  options.ignore?.includes(name) ? "ignore" : ROLES.find((role) => options[role] === name);

/** "target", "ignore", one of `ROLES`, or "feature". */
export const roleOf = (study, name) =>
  name === targetOf(study) ? "target" : (roleGiven(study.options, name) ?? "feature");

// The functions below give a change of options, for `change`.

/** Gives a column a role, in place of the one that it had. */
export function withRole(study, name, role) {
  const { options } = study;
  const freed = Object.fromEntries(ROLES.filter((held) => options[held] === name).map((held) => [held, undefined]));
  const changes = { ...freed, ...inOneList(options, name, ["ignore"], role) };
  if (name === targetOf(study)) Object.assign(changes, OF_THE_TARGET);
  if (role === "target") return { ...changes, ...OF_THE_TARGET, target: name };
  if (role === "out_of") return { ...changes, ...OF_THE_TARGET, out_of: name };
  return ROLES.includes(role) ? { ...changes, [role]: name } : changes;
}

/** Puts a column in the `chosen` one of some lists, such as `increasing` and `decreasing`, and in no other. */
export function inOneList(options, name, lists, chosen) {
  const others = (list) => (options[list] ?? []).filter((other) => other !== name);
  return Object.fromEntries(lists.map((list) => [list, list === chosen ? [...others(list), name] : others(list)]));
}

/** Sets a column's entry in an option such as `ordered`. An empty one takes it out. */
export function withEntry(options, option, name, values) {
  const others = Object.entries(options[option] ?? {}).filter(([other]) => other !== name);
  return { [option]: Object.fromEntries(Object.keys(values).length ? [...others, [name, values]] : others) };
}

export const entryOf = (options, option, name) =>
  Object.hasOwn(options[option] ?? {}, name) ? options[option][name] : [];
