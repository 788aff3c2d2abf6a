// Entering an API key.

import { ask, setKey } from "./kit/api.js";
import { byId, fill, html } from "./kit/dom.js";
import { askedResult, retryResults } from "./kit/result.js";
import { field, form, hint, row, submitButton } from "./kit/widgets.js";

export function offerKey() {
  const place = byId("key");
  const toggle = byId("key-toggle");
  const input = html("input", {
    type: "password",
    autocomplete: "off",
    pattern: "[ -~]*",
    title: "Half-width letters, digits and signs",
  });
  const check = askedResult({
    request: () => input.value,
    show: async (key, signal) => {
      setKey(key);
      await ask({ path: "aliases" }, signal);
      dispatchEvent(new Event("key-accepted"));
      retryResults();
      return html("p", { class: "good" }, key.trim() ? "The server takes this key." : "The server needs no key.");
    },
  });
  const show = (isShown) => {
    const wasHidden = place.hidden;
    place.hidden = !isShown;
    toggle.ariaExpanded = String(isShown);
    if (isShown && wasHidden) input.focus();
  };
  fill(
    place,
    form(
      () => check.run(),
      row(
        field("API key", input),
        submitButton("Use this key"),
        hint("It stays in this tab, and is sent only to this server."),
      ),
      check,
    ),
  );
  toggle.addEventListener("click", () => show(place.hidden));
  addEventListener("key-needed", () => show(true));
}
