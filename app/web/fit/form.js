// The form that fits a tree, and the requests that it makes.

import { html } from "../kit/dom.js";
import { card, checkField, field, folded, form, hint, row, select } from "../kit/widgets.js";
import { bound, numberInput, optionCheckbox, optionField, roleField, taskField } from "../study/controls.js";
import { checkHasFeatures, learningFields, picked } from "../study/fields.js";
import { positiveChoice } from "../study/levels.js";
import { whenRead } from "../study/reading.js";
import { change, columnOf, ROLES, study, targetOf } from "../study/study.js";
import { studyAsFitted, UNSHOWN } from "../study/trees.js";
import { FEWEST_ROWS_TO_HOLD_OUT, rivalOf } from "./choice.js";
import { startFit } from "./status.js";

const SIZES = ["max_leaf_nodes", "max_depth", "min_samples_leaf"];
const KINDS = { "": "the best readable one", linear: "with formulas", constant: "plain" };

/** Fits a tree to the study as it stands. */
export const fit = () => startFit(async () => callsFor(await whenRead()), fit);

/**
 * Fits a stored tree again on the table in hand, with the one change that `changeFor(study)` gives.
 * The study gets that change too, if it is about the same target, and otherwise stays as the user left it.
 */
export function refit(tree, changeFor) {
  const fitted = studyAsFitted(tree);
  const kindFitted = tree.parameters.leaf_model ?? "constant";
  const hadToBePlain = kindFitted === "constant" && (!tree.validation || tree.classes?.length > 2);
  const kind = rivalOf(tree.id) || hadToBePlain ? undefined : kindFitted;
  const prune = fitted.options.prune ?? (tree.validation ? "auto" : undefined);
  const options = { ...fitted.options, kind, prune, ...changeFor(fitted) };
  const hasStarted = startFit(() => callsFor({ ...fitted, options }));
  if (hasStarted && targetOf(study) === tree.target) change(changeFor(study));
}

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
      row(roleField("target", "Column to predict"), html("button", { class: "primary starts-a-fit" }, "Fit")),
      folded(
        null,
        "More options",
        row(
          field("Name", textOf("name", html("input", { maxlength: 200 }))),
          field("Kind of tree", textOf("kind", select(KINDS))),
          taskField(),
        ),
        positiveChoice(),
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
  const choices = picked(study.options, ["name", "class_weight", ...SIZES, ...UNSHOWN]);
  const fields = { ...learningFields(study, ROLES), ...choices };
  const hasEnoughCases = study.table.rows >= FEWEST_ROWS_TO_HOLD_OUT || Boolean(fields.frequency || fields.out_of);
  const canHoldOut = hasEnoughCases && fields.folds !== 0;
  const hasManyClasses = ({ type, distinct_count }) =>
    type === "categorical" && distinct_count > 2 && !fields.positive?.length;
  const couldHaveFormulas = canHoldOut && !hasManyClasses(columnOf(study, fields.target));
  const kinds = study.options.kind ? [study.options.kind] : ["constant", ...(couldHaveFormulas ? ["linear"] : [])];
  const prune = fields.prune ?? (canHoldOut ? "compact" : undefined);
  return kinds.map((leaf_model) => ({ path: "trees", file: study.file, fields: { ...fields, leaf_model, prune } }));
}
