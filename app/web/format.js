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
  tree.classes ? `${tree.target} is ${prediction}` : `${tree.target} is about ${number(prediction, 5)}`;

export const span = (interval, show = number) => (interval ? `${show(interval.low)} to ${show(interval.high)}` : "–");

export const listed = (values, most = 6) =>
  values.slice(0, most).join(", ") + (values.length > most ? ` and ${values.length - most} more` : "");
