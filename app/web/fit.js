// Fitting a tree as a job, with its progress and a way to stop it.

import { ask } from "./api.js";
import { byId, onSubmit, valuesOf } from "./dom.js";
import { table } from "./table.js";
import { clear, hint, offer, present } from "./widgets.js";

const POLL_MS = 150;
const STAGES = {
  queued: "Waiting for a worker", reading: "Reading the table", sorting: "Sorting the columns",
  validating: "Trying sizes on held-out rows", growing: "Growing the tree", saving: "Saving", done: "Done",
};

/** For each tree fitted on this page: {table, call, warnings}. The server keeps no training rows. */
export const origins = new Map();

const form = byId("fit-form");
let offeredFor = null;

addEventListener("table", () => {
  form.hidden = table === null && offeredFor === null;
  form.inert = table === null;
  if (!table) return;
  if (table.file !== offeredFor) {
    form.reset();
    form.elements.target.replaceChildren();
    form.elements.name.value = table.file.name.replace(/\.\w+$/, "").slice(0, 200);
    offeredFor = table.file;
  }
  const names = table.columns.map(({ name }) => name);
  offer(form.elements.target, names, { initial: table.target ?? names.at(-1) });
  offer(form.elements.weight, names, { none: "none" });
  if (byId("fit-progress").hidden) clear(byId("fit-result"));
});

onSubmit(form, () => present(byId("fit-result"), async () => {
  const options = valuesOf(form);
  const ignore = [...table.ignored].filter((name) => name !== options.target && name !== options.weight);
  const origin = { table, call: { path: "trees", file: table.file, fields: { ...table.fields, ...options, ignore } } };
  const job = await runJob(origin.call);
  if (job.state === "failed") throw new Error(job.error.detail);
  if (job.state === "cancelled") return hint("The fit was cancelled. Nothing was stored.");
  origins.set(job.tree_id, { ...origin, warnings: job.warnings });
  location.hash = `#/trees/${job.tree_id}`;
  return null;
}));

async function runJob(call) {
  const [start, cancel, upload] = [form.querySelector(".primary"), byId("fit-cancel"), new AbortController()];
  cancel.onclick = () => upload.abort();
  showProgress("Sending the table");
  [start.disabled, byId("fit-progress").hidden] = [true, false];
  cancel.focus();
  try {
    let job = await ask({ ...call, headers: { Prefer: "respond-async" } }, upload.signal).catch((error) => {
      if (upload.signal.aborted) return { state: "cancelled" };
      throw error;
    });
    while (job.state === "queued" || job.state === "running") {
      showProgress(STAGES[job.stage] ?? job.stage, job.progress);
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      job = await ask({ path: `jobs/${job.id}`, method: upload.signal.aborted ? "DELETE" : "GET" });
    }
    return job;
  } finally {
    [start.disabled, byId("fit-progress").hidden] = [false, true];
    start.focus();
  }
}

function showProgress(stage, done) {
  byId("fit-stage").textContent = stage;
  const bar = form.querySelector("progress");
  if (done) bar.value = done;
  else bar.removeAttribute("value");
}
