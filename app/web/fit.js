// Fitting a tree as a job, with its progress and a way to stop it.

import { ask } from "./api.js";
import { byId, html, onSubmit, valuesOf } from "./dom.js";
import { table, unticked, whenRead } from "./table.js";
import { clear, hint, offer, present } from "./widgets.js";

const POLL_MS = 150;
const STAGES = {
  queued: "Waiting for a worker", reading: "Reading the table", sorting: "Sorting the columns",
  validating: "Trying sizes on held-out rows", growing: "Growing the tree", saving: "Saving", done: "Done",
};

/** For each tree fitted on this page: {table, call, warnings}. The server keeps no training rows. */
export const origins = new Map();

const form = byId("fit-form");
let stop = new AbortController();

addEventListener("file", () => {
  stop.abort();
  form.hidden = true;
  form.reset();
  form.elements.target.replaceChildren();
  clear(byId("fit-result"));
});

addEventListener("table", () => {
  if (!table) return;
  if (form.hidden) form.elements.name.value = table.file.name.replace(/\.\w+$/, "").slice(0, 200);
  form.hidden = false;
  const names = table.columns.map(({ name }) => name);
  offer(form.elements.target, names, { initial: table.target ?? names.at(-1) });
  offer(form.elements.weight, names, { none: "none" });
});

byId("fit-cancel").addEventListener("click", () => stop.abort());

onSubmit(form, () => present(byId("fit-result"), async () => {
  const read = await whenRead();
  const call = { path: "trees", file: read.file, fields: { ...read.fields, ...optionsFor(read) } };
  const job = await runJob(call);
  if (job.state === "failed") throw new Error(job.error.detail);
  if (job.state === "cancelled") return hint("The fit was cancelled. Nothing was stored.");
  origins.set(job.tree_id, { table: read, call, warnings: job.warnings });
  const href = `#/trees/${job.tree_id}`;
  if (form.checkVisibility()) location.hash = href;
  return hint(html("a", { href }, "See the tree"), " that was fitted.");
}));

function optionsFor(read) {
  const { every_ticked, ...options } = valuesOf(form);
  const roles = [options.target, options.weight];
  const ignore = unticked(read, roles);
  const features = read.columns.map(({ name }) => name).filter((name) => !roles.includes(name) && !ignore.includes(name));
  return { ...options, ...(every_ticked ? { features } : { ignore }) };
}

async function runJob(call) {
  const [start, { signal }] = [form.querySelector(".primary"), (stop = new AbortController())];
  showProgress("Sending the table");
  [start.disabled, byId("fit-progress").hidden] = [true, false];
  byId("fit-cancel").focus();
  try {
    let job = await ask({ ...call, headers: { Prefer: "respond-async" } }, signal).catch((error) => {
      if (signal.aborted) return { state: "cancelled" };
      throw error;
    });
    while (job.state === "queued" || job.state === "running") {
      showProgress(STAGES[job.stage] ?? job.stage, job.progress);
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      job = await ask({ path: `jobs/${job.id}`, method: signal.aborted ? "DELETE" : "GET" });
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
