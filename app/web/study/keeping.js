// The study's options outlast a reload, in this tab. The table doesn't, since the page leaves no copy of anyone's rows.

import { named } from "../kit/format.js";
import { hint } from "../kit/widgets.js";
import { following, study } from "./study.js";

const RECORD = "gainwood-study";

addEventListener("study", () => {
  const { file, options } = study;
  sessionStorage.setItem(RECORD, JSON.stringify({ name: file.name, size: file.size, options }));
});

/** The latest study, which may be from before a reload. */
const kept = () => JSON.parse(sessionStorage.getItem(RECORD));

export const keptOptions = ({ name, size }) => (kept()?.name === name && kept().size === size ? kept().options : null);

export function keptNotice() {
  if (!kept()) return null;
  const notice = hint(`Your choices for ${named(kept().name)} are kept. Choose it again to go on with them.`);
  notice.id = "kept";
  return following(notice, () => notice.remove());
}
