// Choosing between a plain tree and one with formulas, and remembering how the other did.

export const FEWEST_ROWS_TO_HOLD_OUT = 50;
const MARGIN = 0.01; // of the error with no model. Closer than this, the easier one to read wins

const squaredError = (scores) => scores.brier ?? scores.rmse ** 2;

/** The share of the error with no model that a tree removes on held-out rows. */
const skillOf = ({ validation }) => 1 - squaredError(validation) / squaredError(validation.baseline);

/** Each leaf has its constant, and may have a coefficient for each term. */
const numbersToRead = ({ leaves, terms }) => leaves * (1 + terms.length);

/** Whether the formulas help: by a clearly lower error, or by being less to read for much the same. */
export function formulasHelp(plain, withFormulas) {
  if (!plain.validation || !withFormulas.validation) return false;
  const gain = skillOf(withFormulas) - skillOf(plain);
  return gain > (numbersToRead(withFormulas) < numbersToRead(plain) ? -MARGIN : MARGIN);
}

const keyOf = (treeId) => `gainwood-rival-${treeId}`;

/** Only the better tree stays on the server, so the other's score is kept in the browser. */
export function rememberRival(treeId, { leaves, validation, parameters }) {
  const rival = { leaves, validation: validation && { ...validation, sizes: undefined }, kind: parameters.leaf_model };
  localStorage.setItem(keyOf(treeId), JSON.stringify(rival));
}

export const rivalOf = (treeId) => JSON.parse(localStorage.getItem(keyOf(treeId)));

export const forgetRival = (treeId) => localStorage.removeItem(keyOf(treeId));
