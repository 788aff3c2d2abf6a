// The study and a stored tree. The server keeps no rows, so whatever needs them takes the table that is in hand.

import { fitOf, markOf } from "../fit/run.js";
import { hint, link } from "../kit/widgets.js";
import { layoutFields, picked } from "./fields.js";
import { columnOf, namesOf, ROLES, study } from "./study.js";

/** The options that the page has a control for, apart from the layout. */
const SHOWN = [
  "target",
  "task",
  "positive",
  "class_weight",
  ...ROLES,
  "ignore",
  "increasing",
  "decreasing",
  "numeric",
  "categorical",
  "ordered",
  "missing_values",
  "missing_by_column",
  "recode",
  "parts",
  "target_min",
  "target_max",
  "steps",
  "scale",
  "max_factors",
  "max_exceptions",
  "max_leaf_nodes",
  "max_depth",
  "min_samples_leaf",
];

/** The options that only the API can set. A tree that was given some keeps them when the page fits it again. */
export const UNSHOWN = [
  "criterion",
  "prune",
  "folds",
  "seed",
  "max_terms",
  "link",
  "estimate",
  "place",
  "find_place",
  "find_clusters",
  "min_samples_split",
  "min_impurity_decrease",
  "ccp_alpha",
  "category_discount",
  "round_thresholds",
];

/** The study that each tree was fitted from, if that was on this page since it was loaded. */
export const sources = new Map();

/** The column that holds a feature, which for a part is the one that it is taken from. */
export const sentAs = ({ parts }, name) => parts.find((part) => part.name === name)?.column ?? name;

/** Whether the table in hand has the tree's target, and the columns that the tree asks about. */
export function hasTableFor(tree) {
  const needed = [tree.target, ...tree.features.filter(({ tested }) => tested).map(({ name }) => sentAs(tree, name))];
  return study !== null && needed.every((name) => columnOf(study, name));
}

/** That table, as part of a call to a stored tree, or null. */
export const rowsFor = (tree) => (hasTableFor(tree) ? { file: study.file, fields: layoutFields(study) } : null);

export const needsTable = (purpose) =>
  hint(`The server keeps no rows. ${purpose}, `, link("#/", "choose the table"), " that this tree was fitted on.");

/** A tree's own table, if the page still has it or it has been chosen again, or else null. */
export const sourceOf = (tree) => sources.get(tree.id) ?? (hasTableFor(tree) && isOwnTable(tree) ? study : null);

/** The same columns don't make the same table. One that was fitted elsewhere is known by its rows and ranges. */
function isOwnTable(tree) {
  if (fitOf(tree.id)) return fitOf(tree.id).file === markOf(study.file);
  const hasSameRange = ({ name, min, max }) => {
    const column = columnOf(study, name);
    return !column || min === null || (column.min === min && column.max === max);
  };
  return tree.rows === study.table.rows && tree.features.every(hasSameRange);
}

/** A study of a new file, with the choices that a tree was fitted with. */
export const studyLike = (tree, file) => ({
  file,
  table: null,
  options: { ...layoutFields(sourceOf(tree) ?? { options: {} }), ...picked(tree.options, SHOWN), name: tree.name },
});

/** That table, with the options that the tree was fitted with. */
export function studyAsFitted(tree) {
  const { options } = tree;
  const source = sourceOf(tree);
  const given = picked(options, [...SHOWN, ...UNSHOWN]);
  if (options.features) {
    const kept = [options.target, ...ROLES.map((role) => options[role]), ...options.features];
    given.ignore = [...namesOf(source), ...Object.keys(options.parts ?? {})].filter((name) => !kept.includes(name));
  }
  const settled = {
    name: source.options.name,
    positive: options.positive ?? [],
    leaf_model: options.leaf_model ?? "constant",
    find_parts: options.find_parts ?? ["scorecard", "auto"].includes(options.leaf_model),
    prune: options.prune ?? "auto",
    usesIds: Boolean(options.features),
  };
  return { ...source, options: { ...layoutFields(source), ...given, ...settled } };
}
