// The bar that follows a fit. It is above every view, since a fit goes on wherever the user goes.

import { byId, fill, html } from "../kit/dom.js";
import { problem } from "../kit/result.js";
import { link, smallButton } from "../kit/widgets.js";
import { inPageWords } from "../kit/words.js";
import { remedies } from "../study/remedies.js";
import { study } from "../study/study.js";
import { Run } from "./run.js";

const bar = byId("fit-status");
const stage = html("span", { id: "fit-stage" });
const progress = html("progress", { "aria-labelledby": "fit-stage" });
let run = null;

/**
 * `callsToMake()` resolves to the fits to try, and `fitAgain` follows a remedy for an error.
 * While one run is under way, no other starts. Returns whether this one did.
 */
export function startFit(callsToMake, fitAgain) {
  if (run) return false;
  follow(new Run(report), callsToMake, fitAgain);
  return true;
}

export function resumeFit() {
  const interrupted = Run.interrupted(report);
  if (interrupted) follow(interrupted, () => []);
}

async function follow(started, callsToMake, fitAgain) {
  const file = study?.file;
  const place = location.hash;
  const opener = document.activeElement;
  run = started;
  const cancel = smallButton("Cancel", () => {
    run.cancel();
    report();
  });
  report("Reading the table");
  fill(bar, html("div", { class: "status" }, stage, progress, cancel));
  cancel.focus({ preventScroll: true });

  const ending = await run.seeThrough(callsToMake);
  run = null;
  if (bar.contains(document.activeElement)) opener.focus({ preventScroll: true });
  const isStillWaiting = study?.file === file && location.hash === place;
  if (ending.treeId && isStillWaiting && !ending.isUnsure && !ending.failure) {
    fill(bar);
    location.hash = `#/trees/${ending.treeId}`;
  } else {
    fill(bar, describe(ending, study?.file === file && fitAgain));
  }
}

function report(doing, share) {
  stage.textContent = run.isCancelled ? "Cancelling" : doing;
  if (share && !run.isCancelled) progress.value = share;
  else progress.removeAttribute("value");
}

function describe({ treeId, failure, isUnsure }, fitAgain) {
  const status = (...content) =>
    html(
      "div",
      { class: "status" },
      html("span", null, content),
      smallButton("Close", () => fill(bar)),
    );
  const doubt = isUnsure && [
    `The page lost touch with ${treeId ? "the other kind of tree" : "a fit"}, so a tree from it may yet appear under `,
    link("#/trees", "Stored trees"),
    ". ",
  ];
  if (treeId) {
    const shortfall = failure && ["The other kind of tree could not be tried: ", inPageWords(failure.message), " "];
    return status("The tree is ready. ", shortfall, doubt, link(`#/trees/${treeId}`, "See the tree"));
  }
  if (failure)
    return [problem(failure.message, fitAgain && remedies(failure, { then: fitAgain })), doubt && status(doubt)];
  return status(doubt || "The fit was cancelled. Nothing was stored.");
}

// An error is about the study as it was, and a link to the tree has served once it is followed.
addEventListener("study", () => bar.querySelector(".error")?.remove());
addEventListener("key-accepted", () => bar.querySelector(".error")?.remove());
bar.addEventListener("click", ({ target }) => target.matches("a") && setTimeout(() => fill(bar)));
