// One press of "Fit": a job for each kind of tree, of which the best is kept.
//
// What the page says of a run is what the server did. So a request that may have arrived is never dropped: it is seen
// through, and undone if the run was cancelled. The record is kept in the tab, and a reload takes it up again.

import { ask, send } from "../kit/api.js";
import { sum } from "../kit/format.js";
import { formulasHelp, rememberRival } from "./choice.js";

const RECORD = "gainwood-fit";
const POLL_MS = 200;
const RETRY_MS = 1000;
const SAFELY_UNSENT_MS = 2000; // an upload with this long to go can't be whole by the time it is dropped
const STAGES = {
  queued: "Waiting for a worker",
  reading: "Reading the table",
  sorting: "Sorting the columns",
  validating: "Trying sizes on held-out rows",
  growing: "Growing the tree",
  saving: "Saving",
};

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

const isActive = ({ state }) => state === "queued" || state === "running";

export class Run {
  #record; // {jobs, isSending, isCancelled, keptId}
  #report;
  #dropUploadIfSafe = () => {};

  /** `report(stage, share)` is told how far it has come. */
  constructor(report, record = { jobs: [], isSending: false, isCancelled: false }) {
    this.#report = report;
    this.#record = record;
  }

  /** The run that was under way when the page was reloaded, if any. */
  static interrupted(report) {
    const record = JSON.parse(sessionStorage.getItem(RECORD));
    return record && new Run(report, record);
  }

  get isCancelled() {
    return this.#record.isCancelled;
  }

  cancel() {
    this.#note({ isCancelled: true });
    this.#dropUploadIfSafe();
  }

  /**
   * Resolves to {treeId, failure, isUnsure}. With neither a tree nor a failure, it was cancelled and left no tree.
   * `isUnsure` means that the reply to an upload was lost, so there may be a job that the page knows nothing of.
   */
  async seeThrough(callsToMake) {
    let failure;
    try {
      for (const call of await callsToMake()) {
        if (!this.isCancelled) await this.#start(call);
      }
    } catch (error) {
      failure = error;
    }
    try {
      const ending = await this.#follow();
      return { ...ending, failure: ending.failure ?? failure, isUnsure: this.#record.isSending };
    } catch (error) {
      return { failure: error, isUnsure: true };
    } finally {
      sessionStorage.removeItem(RECORD);
    }
  }

  #note(changes) {
    Object.assign(this.#record, changes);
    sessionStorage.setItem(RECORD, JSON.stringify(this.#record));
  }

  async #start(call) {
    const upload = new AbortController();
    const began = performance.now();
    let wholeAt = 0; // when the upload would end, at its pace so far
    this.#dropUploadIfSafe = () => {
      if (this.isCancelled && wholeAt - performance.now() > SAFELY_UNSENT_MS) upload.abort();
    };
    const onSent = (bytes, total) => {
      wholeAt = began + ((performance.now() - began) * total) / bytes;
      this.#report("Sending the table", bytes / total);
      this.#dropUploadIfSafe();
    };
    this.#report("Sending the table");
    this.#note({ isSending: true });
    try {
      const job = await ask({ ...call, headers: { Prefer: "respond-async" } }, upload.signal, onSent);
      this.#note({ isSending: false, jobs: [...this.#record.jobs, job.id] });
    } catch (error) {
      // Only the service's own refusal shows that there is no job. A proxy may give up while one begins.
      if (upload.signal.aborted || error.code || error.status < 500) this.#note({ isSending: false });
      if (!upload.signal.aborted) throw error;
    }
  }

  async #follow() {
    for (;;) {
      try {
        const ending = await this.#look();
        if (ending) return ending;
        await pause(POLL_MS);
      } catch (error) {
        if (!error.mayPass) throw error;
        this.#report("The server can't be reached. Trying again");
        await pause(RETRY_MS);
      }
    }
  }

  /** Looks at the jobs once, and cancels them if that is wanted. Gives the run's ending, if it has come. */
  async #look() {
    const { isCancelled } = this;
    const method = isCancelled ? "DELETE" : "GET";
    const jobs = await Promise.all(this.#record.jobs.map((id) => ask({ path: `jobs/${id}`, method })));
    const active = jobs.find(isActive);
    if (active) {
      this.#report(
        STAGES[active.stage] ?? active.stage,
        sum(jobs.map((job) => (isActive(job) ? job.progress : 1))) / jobs.length,
      );
      return null;
    }
    const treeIds = jobs.map((job) => job.tree_id).filter(Boolean);
    if (!isCancelled && !this.#record.keptId) this.#note({ keptId: await best(treeIds) });
    const treeId = isCancelled ? undefined : this.#record.keptId;
    await Promise.all(treeIds.filter((id) => id !== treeId).map(discard));
    if (isCancelled !== this.isCancelled) return null;
    // That formulas don't suit the target is no failure, if a plain tree came of the run.
    const matters = ({ error }) => error && !(treeId && error.code === "conflicting_options");
    const error = !isCancelled && jobs.find(matters)?.error;
    return { treeId, failure: error ? { message: error.detail, code: error.code } : undefined };
  }
}

async function best(treeIds) {
  if (treeIds.length < 2) return treeIds[0];
  const [plain, withFormulas] = await Promise.all(treeIds.map((id) => ask({ path: `trees/${id}` })));
  const kept = formulasHelp(plain, withFormulas) ? withFormulas : plain;
  rememberRival(kept.id, kept === plain ? withFormulas : plain);
  return kept.id;
}

async function discard(treeId) {
  try {
    await send({ path: `trees/${treeId}`, method: "DELETE" });
  } catch (error) {
    if (error.code !== "tree_not_found") throw error;
  }
}
