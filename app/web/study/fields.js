// The study as the fields of a request. What is said of a column that is absent, or now has another role, stays out.

import { columnOf, columnsOf, entryOf, namesOf, roleOf, targetOf } from "./study.js";

const LAYOUT = ["encoding", "separator", "decimal", "date_order", "header_row", "first_data_row", "sheet"];

export const picked = (options, names) => Object.fromEntries(names.map((name) => [name, options[name]]));

/** How the file is laid out, which is all that a stored tree needs to be told. */
export const layoutFields = ({ options }) => picked(options, LAYOUT);

/** How to read every cell. `isPresent` says which columns there are. */
export function readingFields(study, isPresent = (name) => Boolean(columnOf(study, name))) {
  const { options } = study;
  const byColumn = (entries = {}) => {
    const present = Object.entries(entries).filter(([name]) => isPresent(name));
    return present.length ? Object.fromEntries(present) : undefined;
  };
  return {
    ...layoutFields(study),
    missing_values: options.missing_values,
    missing_by_column: byColumn(options.missing_by_column),
    numeric: options.numeric?.filter(isPresent),
    categorical: options.categorical?.filter(isPresent),
    ordered: byColumn(options.ordered),
  };
}

export const namesInRole = (study, role) => namesOf(study).filter((name) => roleOf(study, name) === role);

export const roleFields = (study, roles) =>
  Object.fromEntries(roles.map((role) => [role, namesInRole(study, role)[0]]));

export const hasOrder = ({ type, levels }) => type !== "categorical" || Boolean(levels);

/** What is to be predicted from which columns, for a fit or a scan. `features` are those to use, if not all. */
export function learningFields(study, roles, features) {
  const { options } = study;
  const isFeature = (name) => (features ? features.includes(name) : roleOf(study, name) === "feature");
  const directed = (direction) =>
    columnsOf(study)
      .filter((column) => hasOrder(column) || entryOf(options, "ordered", column.name).length > 0)
      .map(({ name }) => name)
      .filter((name) => isFeature(name) && options[direction]?.includes(name));
  // The server leaves out columns that look like ids, unless they are listed.
  const listed = features ?? (options.usesIds ? namesInRole(study, "feature") : undefined);
  return {
    ...readingFields(study),
    target: targetOf(study),
    task: options.task,
    positive: options.positive,
    ...roleFields(study, roles),
    ...(listed ? { features: listed } : { ignore: namesInRole(study, "ignore") }),
    increasing: directed("increasing"),
    decreasing: directed("decreasing"),
  };
}

/** An empty list of features would read as no list, and so as all columns. */
export function checkHasFeatures(study) {
  if (namesInRole(study, "feature").length === 0) {
    throw new Error(
      "No column is left to predict from. Under “Columns”, give at least one the role “predict from it”.",
    );
  }
}
