// A scorecard's place: its map, and the zones at either end or those that are searched for.

import { send } from "../kit/api.js";
import { html } from "../kit/dom.js";
import { counted, listed, percent } from "../kit/format.js";
import { hint } from "../kit/widgets.js";
import { factorEditor } from "./editing.js";
import { effectsTable, factorSection, holds } from "./factors.js";

const ZONES_AT_EACH_END = 6;

/** The server's picture of the zones, or null if it can't draw. */
export async function mapOf(tree, signal) {
  const reply = await send({ path: `trees/${tree.id}/image?format=svg&only_place=true` }, signal).catch(() => null);
  const source = reply && `data:image/svg+xml,${encodeURIComponent(await reply.body.text())}`;
  return source && html("img", { src: source, alt: "The zones and their effects. Search for one to read its figure." });
}

/** Gives null if no zone holds the text that is `wanted`. */
export function placeChart(tree, { place, printed }, map, scale, wanted) {
  const zones = place.zones.filter(({ name }) => holds(name, wanted)).sort((a, b) => b.effect - a.effect);
  if (zones.length === 0) return null;
  const between = zones.splice(ZONES_AT_EACH_END, zones.length - 2 * ZONES_AT_EACH_END);
  const lines = [
    ...zones.map((zone) => ({ ...zone, label: zone.name })),
    { label: "in no zone", text: place.other_text, effect: place.other, source: "other" },
  ];
  const section = factorSection(
    place.name,
    `${percent(place.importance, 0)} of the importance`,
    !wanted && map,
    html(
      "div",
      null,
      hint(`It is ${printed.place_rule}, and stands for ${listed(tree.place, 12)}.`),
      effectsTable(lines, scale),
      between.length > 0 && hint(`Between these lie ${counted(between.length, "more zone")}. Search for one above.`),
      factorEditor(tree, place.name),
    ),
  );
  section.classList.add("place");
  return section;
}
