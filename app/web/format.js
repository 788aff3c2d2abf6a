// Figures as people read them. Thresholds and cells are shown as the server gave them, never rounded.

export function number(value, digits = 3) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e15)) return value.toExponential(digits - 1);
  return value.toLocaleString("en", size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

export const percent = (share, decimals = 1) => `${Number((100 * share).toFixed(decimals))}%`;

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const outcome = (tree, prediction) =>
  tree.classes ? `${tree.target} is ${className(tree, prediction)}` : `${tree.target} is about ${number(prediction, 5)}`;

export const span = (interval, show = number) => (interval ? `${show(interval.low)} to ${show(interval.high)}` : "–");

export const listed = (values, most = 6) =>
  values.slice(0, most).join(", ") + (values.length > most ? ` and ${values.length - most} more` : "");

export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** A class as it is called. A tree for "only this outcome" calls its classes true and false. */
export function className({ parameters: { positive } }, label) {
  return positive ? `${String(label) === "true" ? "" : "not "}${positive.join(" or ")}` : String(label);
}

const CONTROLS = {
  missing_values: "“Text that means missing”, under the table's reading options",
  header_row: "“Header row”", date_order: "“Date order”", "Set decimal": "Set “Decimal mark”", "Set encoding": "Set “Encoding”",
  "set allow_negative": "tick “Allow negative amounts”",
  "set task to regression": "choose “an amount” under “More options”",
  "set task to classification": "choose “a class” under “More options”",
  "set positive or task": "use “More options”",
  "list the column in ignore": "untick the column",
  "name the ones to use in features": "tick “Use every ticked column” under “More options”",
  "GET /trees": "“Stored trees”",
  "is null": "is left out", "are null": "are left out",
};
const QUOTED_OR_CONTROL = new RegExp(`"[^"]*"|${Object.keys(CONTROLS).join("|")}`, "g");

/** The API's messages name its options; the page has its own names for them. What is in quotes is the user's. */
export const inPageTerms = (message) => message.replace(QUOTED_OR_CONTROL, (found) => CONTROLS[found] ?? found);
