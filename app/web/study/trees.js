// The study and a stored tree. The server keeps no rows, so whatever needs them takes the table that is in hand.

import { hint, link } from "../kit/widgets.js";
import { layoutFields, picked } from "./fields.js";
import { columnOf, namesOf, ROLES, study } from "./study.js";

/** The options that the page has a control for, apart from the layout. */
const SHOWN = [
  "target",
  "name",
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
  "min_samples_split",
  "min_impurity_decrease",
  "ccp_alpha",
  "category_discount",
  "round_thresholds",
];

/** Whether the table in hand has the tree's target, and the columns that the tree asks about. */
export function hasTableFor({ target, features }) {
  const needed = [target, ...features.filter(({ tested }) => tested).map(({ name }) => name)];
  return study !== null && needed.every((name) => columnOf(study, name));
}

/** That table, as part of a call to a stored tree, or null. */
export const rowsFor = (tree) => (hasTableFor(tree) ? { file: study.file, fields: layoutFields(study) } : null);

export const needsTable = (purpose) =>
  hint(`The server keeps no rows. ${purpose}, `, link("#/", "choose the table"), " that this tree was fitted on.");

/** The table in hand, with the options that the tree was fitted with. */
export function studyAsFitted({ options }) {
  const given = picked(options, [...SHOWN, ...UNSHOWN]);
  if (options.features) {
    const kept = [options.target, ...ROLES.map((role) => options[role]), ...options.features];
    given.ignore = namesOf(study).filter((name) => !kept.includes(name));
  }
  return {
    ...study,
    options: { ...layoutFields(study), ...given, usesIds: Boolean(options.features) },
  };
}
