// The form that fits a tree, and the requests that it makes.

import { html } from "../kit/dom.js";
import { card, checkField, field, folded, form, hint, row, select, submitButton } from "../kit/widgets.js";
import { bound, numberInput, optionCheckbox, optionField, roleField, taskField } from "../study/controls.js";
import { checkHasFeatures, learningFields, picked } from "../study/fields.js";
import { positiveField } from "../study/levels.js";
import { whenRead } from "../study/reading.js";
import { columnOf, ROLES } from "../study/study.js";
import { startFit } from "./status.js";

const SIZES = ["max_leaf_nodes", "max_depth", "min_samples_leaf"];
const KINDS = { "": "the best readable one", linear: "with formulas", constant: "plain" };
const FEWEST_ROWS_TO_HOLD_OUT = 50;

/** Fits a tree to the study as it stands. */
export const fit = () => startFit(async () => callsFor(await whenRead()));

export function fitCard() {
  const textOf = (name, control) =>
    bound(
      control,
      ({ options }) => options[name],
      (text) => ({ [name]: text }),
    );
  return card(
    "Fit a tree",
    form(
      fit,
      row(roleField("target", "Column to predict"), submitButton("Fit")),
      folded(
        null,
        "More options",
        row(
          field("Name", textOf("name", html("input", { maxlength: 200 }))),
          field("Kind of tree", textOf("kind", select(KINDS))),
          taskField(),
          positiveField(),
        ),
        row(ROLES.map((role) => roleField(role))),
        row(SIZES.map((name) => optionField(name, numberInput(name === "max_leaf_nodes" ? 2 : 1)))),
        hint("These are limits. Within them, held-out rows still choose the size."),
        checkField("Use columns that look like ids, such as names or row numbers", optionCheckbox("usesIds")),
      ),
    ),
  );
}

/** One call for each kind of tree to try, the plain one first. */
function callsFor(study) {
  checkHasFeatures(study);
  const fields = { ...learningFields(study, ROLES), ...picked(study.options, ["name", "class_weight", ...SIZES]) };
  const canHoldOut = study.table.rows >= FEWEST_ROWS_TO_HOLD_OUT || Boolean(fields.frequency || fields.out_of);
  const hasManyClasses = ({ type, distinct_count }) =>
    type === "categorical" && distinct_count > 2 && !fields.positive?.length;
  const couldHaveFormulas = canHoldOut && !hasManyClasses(columnOf(study, fields.target));
  const kinds = study.options.kind ? [study.options.kind] : ["constant", ...(couldHaveFormulas ? ["linear"] : [])];
  const prune = canHoldOut ? "compact" : undefined;
  return kinds.map((leaf_model) => ({ path: "trees", file: study.file, fields: { ...fields, leaf_model, prune } }));
}
