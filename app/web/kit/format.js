// Figures as people read them.

const SMALLEST_IN_FULL = 1e-9;
const SMALLEST_SHARE = 1e-6;
const LEAST_GROUPED = 10_000; // a smaller cell may be a year

/** Rounded to some significant digits, but never beyond the whole number. */
export function number(value, digits = 3) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size && (size < SMALLEST_IN_FULL || size >= 1e15)) return value.toExponential(digits - 1);
  const precision = size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return (value + 0).toLocaleString("en", precision);
}

/** For a coefficient or a cell, where what is printed must be what is computed. Float noise is dropped. */
export function exact(value) {
  if (typeof value !== "number") return String(value);
  const size = Math.abs(value);
  if (size < 1e-6 && size >= SMALLEST_IN_FULL) return value.toLocaleString("en", { maximumSignificantDigits: 15 });
  return String(Number(value.toPrecision(15)));
}

export const signed = (value, text = exact(Math.abs(value))) => `${value < 0 ? "−" : value > 0 ? "+" : ""}${text}`;

export const decimal = (value, places = 2) =>
  value === null ? "–" : (Number(value.toFixed(places)) + 0).toFixed(places);

/** R² or AUC. One that is nearly perfect gets more places, so that it isn't shown as perfect. */
export const score = (value) => (value >= 0.995 && value < 1 ? decimal(Math.min(value, 0.999), 3) : decimal(value));

/** A share between 0 and 1 is never shown as 0% or 100%. */
export function percent(share, places = 1) {
  if (share === null) return "–";
  const rounded = Number((100 * share).toFixed(places));
  if (share > 0 && share < SMALLEST_SHARE) return `under ${percent(SMALLEST_SHARE)}`;
  if (share > 0 && share < 0.01) return `${number(100 * share, 2)}%`;
  if (share < 1 && rounded === 100) return `over ${100 - 10 ** -places}%`;
  return `${rounded}%`;
}

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const span = (interval, show = number) => (interval ? `${show(interval.low)} to ${show(interval.high)}` : "–");

/** A comma can't part values that hold one. */
export const joined = (values) => values.join(values.some((value) => String(value).includes(",")) ? " · " : ", ");

export const listed = (values, most = 6) =>
  joined(values.slice(0, most)) + (values.length > most ? ` and ${values.length - most} more` : "");

export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export const named = (text) => `“${shortened(String(text), 40)}”`;

const LEADING_CURRENCY = /^[A-Z]{0,2}[$£¥₹₩]$/;

export function withUnit(text, unit) {
  if (!unit) return text;
  if (!LEADING_CURRENCY.test(unit)) return `${text} ${unit}`;
  return text.replace(/^[−+-]?/, (sign) => sign + unit).replace(/\.\d$/, "$&0");
}

export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const stemOf = (file) => file.name.replace(/(\.\w+)?(\.gz)?$/, "");

/** The server's dates have no zone, and stand for UTC. */
export const timeOf = (date) => Date.parse(date.includes("T") ? `${date}Z` : date);

export const dayOf = (time) => new Date(time).toISOString().slice(0, 10);

/** The unit of times of day and durations, which the API gives as numbers. */
export const SECONDS = "seconds";

export function clockOf(time) {
  const seconds = Math.round(Math.abs(time));
  const twoDigits = (count) => String(Math.floor(count) % 60).padStart(2, "0");
  return `${time < 0 ? "-" : ""}${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}:${twoDigits(seconds)}`;
}

/** A column's least or greatest cell, or one between, as people write it. */
export const cellText = (cell, unit) => (unit === SECONDS && Number.isInteger(cell) ? clockOf(cell) : exact(cell));

/** An amount that was worked out, rounded and with its unit. */
export const quantity = (amount, unit, digits = 4) =>
  unit === SECONDS ? clockOf(amount) : withUnit(number(amount, digits), unit);

export function rangeText({ min, max, unit }) {
  const isGrouped = unit !== SECONDS && Math.max(-min, max) >= LEAST_GROUPED;
  const [low, high] = [min, max].map((end) => (isGrouped ? number(end, 12) : cellText(end, unit)));
  return `${LEADING_CURRENCY.test(unit) ? withUnit(low, unit) : low} to ${withUnit(high, unit !== SECONDS && unit)}`;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);
