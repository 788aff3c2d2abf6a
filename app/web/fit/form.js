// The form that fits a model, and the request that it makes.

import { html } from "../kit/dom.js";
import { listed } from "../kit/format.js";
import { card, checkbox, checkField, field, folded, form, hint, row, select } from "../kit/widgets.js";
import {
  amountInput,
  bound,
  numberInput,
  optionCheckbox,
  optionField,
  roleField,
  taskField,
} from "../study/controls.js";
import { checkHasFeatures, FEWEST_ROWS_TO_HOLD_OUT, findsParts, learningFields, picked } from "../study/fields.js";
import { outcomeField, positiveChoice } from "../study/levels.js";
import { whenRead } from "../study/reading.js";
import { change, columnsOf, exclusionOf, following, roleOf, ROLES, study, targetOf } from "../study/study.js";
import { studyAsFitted, UNSHOWN } from "../study/trees.js";
import { startFit } from "./status.js";

const SIZES = ["max_leaf_nodes", "max_depth", "min_samples_leaf"];
const KINDS = {
  "": "scorecard or tree: the better",
  scorecard: "scorecard",
  constant: "decision tree",
  linear: "tree with formulas",
};
/** The options that the server takes with some kinds of model only. */
const KINDS_THAT_TAKE = {
  max_terms: ["linear"],
  max_factors: ["scorecard", "auto"],
  max_exceptions: ["scorecard", "auto"],
  link: ["scorecard", "auto"],
  estimate: ["scorecard", "auto"],
  place: ["scorecard", "auto"],
  steps: ["scorecard", "auto"],
  scale: ["scorecard", "auto"],
};
const SCALE = { points: ["Points", 600], odds: ["stand for odds to 1 of", 50], double: ["and double with every", 20] };
export const MOST_ROWS_TO_PLOT = 200_000;

/** Fits a model to the study as it stands. */
export const fit = () => startFit(whenRead, callFor, fit);

/**
 * Fits a stored tree again, with the one change that `changeFor(study)` gives.
 * The study gets that change too, if it is about the same table and target, and otherwise stays as the user left it.
 */
export function refit(tree, changeFor) {
  const fitted = studyAsFitted(tree);
  const isSame =
    study.file === fitted.file && study.options.sheet === fitted.options.sheet && targetOf(study) === tree.target;
  if (fitAgainWith(fitted, changeFor(fitted)) && isSame) change(changeFor(study));
}

/** Fits another kind of model to a stored tree's table, as `leaf_model=auto` would have. */
export function refitAs(tree, leaf_model) {
  const fitted = studyAsFitted(tree);
  const find_parts = fitted.options.find_parts || leaf_model === "scorecard";
  const task = tree.alternatives.length ? fitted.options.task : tree.task;
  fitAgainWith(fitted, { leaf_model, find_parts, task, prune: undefined });
}

const fitAgainWith = (fitted, changes) =>
  startFit(() => ({ ...fitted, options: { ...fitted.options, ...changes } }), callFor);

export function fitCard() {
  const name = bound(
    html("input", { maxlength: 200 }),
    ({ options }) => options.name,
    (text) => ({ name: text }),
  );
  return card(
    "Fit a model",
    form(
      fit,
      row(
        roleField("target", "Column to predict"),
        outcomeField(),
        html("button", { class: "primary starts-a-fit" }, "Fit"),
      ),
      leftOut(),
      folded(
        null,
        "More options",
        row(field("Name", name), optionField("leaf_model", select(KINDS)), taskField()),
        positiveChoice(),
        row(["target_min", "target_max"].map((bound) => optionField(bound, amountInput("any")))),
        row(ROLES.map((role) => roleField(role))),
        row(
          optionField("max_factors", numberInput(1, 12)),
          optionField("max_exceptions", numberInput(0, 16)),
          SIZES.map((name) => optionField(name, numberInput(name === "max_leaf_nodes" ? 2 : 1))),
        ),
        hint("These are limits. Within them, held-out rows still choose the size."),
        checkField("Put numbers in bands, and not along slopes", optionCheckbox("steps")),
        scaleFields(),
        checkField("Use columns that look like ids, such as names or row numbers", optionCheckbox("usesIds")),
      ),
    ),
  );
}

function scaleFields() {
  const isScaled = bound(
    checkbox(),
    ({ options }) => Boolean(options.scale),
    (isSet) => ({ scale: isSet ? {} : undefined }),
  );
  const figureField = ([name, [label, usual]]) =>
    field(
      label,
      bound(
        amountInput(usual),
        ({ options }) => options.scale?.[name],
        (text) => ({ scale: { ...study.options.scale, [name]: text ? Number(text) : undefined } }),
      ),
    );
  const figures = row(Object.entries(SCALE).map(figureField));
  return [
    checkField("A lender's scale: whole points, for two classes", isScaled),
    following(figures, ({ options }) => (figures.hidden = !options.scale)),
  ];
}

function leftOut() {
  const notice = hint();
  notice.id = "left-out";
  return following(notice, (study) => {
    const names = columnsOf(study)
      .filter((column) => exclusionOf(study, column) && roleOf(study, column.name) === "feature")
      .map(({ name }) => name);
    notice.textContent = names.length ? `Empty or like ids, and so not used whole: ${listed(names)}.` : "";
  });
}

function callFor(study) {
  checkHasFeatures(study);
  const { options, table, file } = study;
  const leaf_model = options.leaf_model ?? "auto";
  const suits = (name) => KINDS_THAT_TAKE[name]?.includes(leaf_model) ?? true;
  const choices = picked(
    options,
    ["name", "class_weight", "steps", "scale", "max_factors", "max_exceptions", ...SIZES, ...UNSHOWN].filter(suits),
  );
  const fields = { ...learningFields(study, ROLES), ...choices, leaf_model, find_parts: findsParts(study) };
  const canHoldOut = table.rows >= FEWEST_ROWS_TO_HOLD_OUT && fields.folds !== 0;
  const isCounted = (fields.frequency || fields.out_of) && fields.folds !== 0;
  const isTree = leaf_model === "constant" || leaf_model === "linear";
  const prune = fields.prune ?? (isTree && (canHoldOut || isCounted) ? "compact" : undefined);
  const held_out = (canHoldOut && table.rows <= MOST_ROWS_TO_PLOT) || undefined;
  return { path: "trees", file, fields: { ...fields, prune, held_out } };
}
