// The page's names for the API's options, and the way from a message that names one to its control.

import { html } from "./dom.js";

/** The label of each option's control, which has the option's name in `data-option`. */
export const LABELS = {
  encoding: "Encoding",
  separator: "Separator",
  decimal: "Decimal mark",
  date_order: "Date order",
  header_row: "Header row",
  first_data_row: "First data row",
  sheet: "Sheet",
  missing_values: "Texts that mean missing",
  bad_rows: "Rows with too many cells",
  task: "Predict it as",
  leaf_model: "Kind of model",
  target_min: "Least amount to learn from",
  target_max: "Greatest amount to learn from",
  find_parts: "Look for parts in text",
  positive: "Only some outcomes",
  class_weight: "Cost of a miss",
  weight: "Weights",
  frequency: "Counts",
  out_of: "Out of",
  exposure: "Exposure",
  cluster: "Keep together by",
  time: "In order of time",
  max_factors: "Most factors",
  max_exceptions: "Most exceptions",
  max_depth: "Greatest depth",
  max_leaf_nodes: "Most leaves",
  min_samples_leaf: "Fewest rows in a leaf",
  thresholds: "Your own cuts",
  resamples: "Test against chance",
  band_smoothing: "Cases to add to each class of a band",
  min_band_share: "Least share in a band",
  allow_negative: "Allow negative amounts",
  band_mean: "Each band's mean",
  mean: "Mean of all",
  poverty_line: "Poverty line",
  household_size: "People in each household",
};

/** A button for each option that a message names, such as `header_row`. A plain word may be just a word. */
export const controlsNamedIn = (message) =>
  Object.entries(LABELS)
    .filter(([name]) => name.includes("_") && message.includes(name))
    .map(([name, label]) =>
      html(
        "button",
        { type: "button", class: "link", onclick: (event) => reveal(name, event.target) },
        `Go to “${label}”`,
      ),
    );

/** Unfolds the option's control that is nearest to a message about it, and puts the cursor there. */
function reveal(name, message) {
  const selector = `[data-option="${name}"]`;
  const isOffered = (control) => !control.closest("[hidden]:not(.view)");
  const places = [message.closest(".card"), message.closest(".view"), document].filter(Boolean);
  const controls = places.flatMap((place) => [...place.querySelectorAll(selector)]);
  const control = controls.find(isOffered) ?? controls[0];
  if (!control) return;
  unfold(control);
  const view = control.closest(".view");
  if (!view.hidden) return control.focus();
  addEventListener("view-shown", () => control.focus(), { once: true });
  location.hash = view.dataset.address;
}

export function unfold(element) {
  for (let around = element; around; around = around.parentElement) {
    if (around instanceof HTMLDetailsElement) around.open = true;
    if (around.matches("details, label")) around.hidden = false;
  }
}
