// Nothing on the page outlives the request that it came from. Every reply is shown in a Result, which knows what
// its controls would ask now, and compares that with what it last asked after every change.

import { fill, html } from "./dom.js";
import { smallButton } from "./widgets.js";
import { controlsNamedIn } from "./words.js";

/**
 * A result that asks again by itself whenever its request changes, once it is in sight.
 *
 * `request()` gives plain data. `show(request, signal)` gives the content, or throws.
 * `remedies(error)` gives buttons to offer beside an error.
 */
export const liveResult = (parts) => new Result({ ...parts, isLive: true });

/** A result that waits for `run()`. When its request changes, an answer is marked out of date and an error goes. */
export const askedResult = (parts) => new Result({ ...parts, isLive: false });

/** Has every result compare its request. Events of the controls do so anyway. */
export function reviewResults() {
  for (const result of document.querySelectorAll("gainwood-result")) result.review();
}

/** Has the results that failed try again, or forget their error if they wait to be asked. */
export function retryResults() {
  for (const result of document.querySelectorAll("gainwood-result")) result.retry();
}

export const problem = (message, ...remedies) =>
  html(
    "div",
    { class: "error", role: "alert" },
    html("p", null, message),
    html("div", { class: "remedies" }, remedies, controlsNamedIn(message)),
  );

class Result extends HTMLElement {
  #parts;
  #asked = null; // the fingerprint of the request that is shown, or under way
  #work = null; // its AbortController, while it is under way
  #done = Promise.resolve();
  #hasFailed = false;
  #outOfDate = html("p", { class: "out-of-date" }, "Out of date: the choices above have changed since.");
  #content = html("fieldset"); // which can disable all the controls in it

  constructor(parts) {
    super();
    this.#parts = { request: () => null, remedies: () => [], ...parts };
  }

  connectedCallback() {
    if (!this.firstChild) this.append(this.#content);
    this.setAttribute("aria-live", "polite");
    queueMicrotask(() => this.review());
  }

  disconnectedCallback() {
    if (this.#work) this.clear();
  }

  /** Asks, and calls off what was asked before. Resolves to whether an answer is now shown. */
  run() {
    this.#keepFocus();
    this.#work?.abort();
    this.#work = new AbortController();
    const request = this.#parts.request();
    this.#asked = fingerprint(request);
    this.#mark(false);
    this.#done = this.#answer(request, this.#work.signal);
    return this.#done;
  }

  /** `run`, unless this very request has been asked already. */
  refresh() {
    return this.#isCurrent ? this.#done : this.run();
  }

  clear() {
    this.#keepFocus();
    this.#work?.abort();
    this.#work = null;
    this.#asked = null;
    this.#hasFailed = false;
    this.#mark(false);
    fill(this.#content);
  }

  review() {
    if (this.#parts.isLive) {
      if (this.checkVisibility()) this.refresh();
    } else if (this.#asked !== null) {
      if (this.#hasFailed && !this.#isCurrent) this.clear();
      else this.#mark(!this.#isCurrent);
    }
  }

  retry() {
    if (!this.#hasFailed) return;
    this.clear();
    this.review();
  }

  /** The content is about to go, and the keyboard's place must not go with it. */
  #keepFocus() {
    if (!this.contains(document.activeElement)) return;
    this.tabIndex = -1;
    this.focus({ preventScroll: true });
  }

  get #isCurrent() {
    return this.#asked === fingerprint(this.#parts.request());
  }

  async #answer(request, signal) {
    let content;
    let hasFailed = false;
    try {
      content = await this.#parts.show(request, signal);
    } catch (error) {
      hasFailed = true;
      content = problem(
        error.message,
        this.#parts.remedies(error),
        error.mayPass && smallButton("Try again", () => this.run()),
      );
    }
    if (signal.aborted) return false;
    this.#work = null;
    this.#hasFailed = hasFailed;
    fill(this.#content, content);
    this.#mark(false);
    this.review();
    return !hasFailed;
  }

  #mark(isOutOfDate) {
    this.ariaBusy = String(this.#work !== null);
    if (!isOutOfDate) this.#outOfDate.remove();
    else if (!this.#outOfDate.isConnected) this.prepend(this.#outOfDate);
    this.#content.disabled = isOutOfDate || this.#work !== null;
  }
}

const fileNumbers = new WeakMap();
let filesSeen = 0;

/** Equal for equal requests. Two files differ even if their names don't. */
function fingerprint(request) {
  return JSON.stringify([request], (_, value) => {
    if (!(value instanceof File)) return value;
    if (!fileNumbers.has(value)) fileNumbers.set(value, ++filesSeen);
    return fileNumbers.get(value);
  });
}

customElements.define("gainwood-result", Result);
addEventListener("input", reviewResults);
addEventListener("change", reviewResults);
addEventListener("toggle", reviewResults, true);
