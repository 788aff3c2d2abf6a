// The study: one file, and all that the user has said about it. Fits, scans and inequality all ask from it, so a
// column's role is said once. It is replaced and never altered, so a request keeps the study that it was made from.

import { reviewResults } from "../kit/result.js";

/**
 * {file, source, table, options}, or null before a file is chosen.
 * `table` is the last good reply of /tables/inspect. `options` has the API's names, and may name columns that the
 * table lacks for now: they count again when a change of layout is undone.
 */
export let study = null;

export const ROLES = ["weight", "frequency", "out_of", "cluster", "time"];

/** Options that mean something for one target only. */
const OF_THE_TARGET = { task: undefined, positive: undefined, class_weight: undefined };

const updates = new WeakMap();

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

/** Until one is chosen, and while that one has another role, it is the last column that has no other role. */
export function targetOf(study) {
  const { target } = study.options;
  if (columnOf(study, target) && !roleGiven(study.options, target)) return target;
  return columnsOf(study).findLast(({ name }) => !roleGiven(study.options, name))?.name;
}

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

/** Sets a column's entry in an option such as `ordered`. An empty list takes it out. */
export function withEntry(options, option, name, values) {
  const others = Object.entries(options[option] ?? {}).filter(([other]) => other !== name);
  return { [option]: Object.fromEntries(values.length ? [...others, [name, values]] : others) };
}

export const entryOf = (options, option, name) =>
  Object.hasOwn(options[option] ?? {}, name) ? options[option][name] : [];
