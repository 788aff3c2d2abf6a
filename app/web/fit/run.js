// One press of "Fit": one upload, and one job.
//
// What the page says of a run is what the server did. So a request that may have arrived is never dropped: it is seen
// through, and undone if the run was cancelled. The record is kept in the tab, and a reload takes it up again.

import { ask, send } from "../kit/api.js";

const RECORD = "gainwood-fit";
const POLL_MS = 200;
const RETRY_MS = 1000;
const SAFELY_UNSENT_MS = 2000; // an upload with this long to go can't be whole by the time it is dropped
const STAGES = {
  queued: "Waiting for a worker",
  reading: "Reading the table",
  sorting: "Sorting the columns",
  validating: "Trying models on held-out rows",
  growing: "Fitting the model",
  saving: "Saving",
};

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

const fitKey = (treeId) => `gainwood-fit-${treeId}`;

/** What tells a file from others after a reload. */
export const markOf = ({ name, size }) => `${size} ${name}`;

/** How a tree was fitted in this tab, as {jobId, file}, or null. The job has the held-out predictions. */
export const fitOf = (treeId) => JSON.parse(sessionStorage.getItem(fitKey(treeId)));

export class Run {
  #record; // {jobId, file, isSending, isCancelled}
  #report;
  #dropUploadIfSafe = () => {};

  /** `report(stage, share)` is told how far it has come. */
  constructor(report, record = { isSending: false, isCancelled: false }) {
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
  async seeThrough(callToMake) {
    let failure;
    this.#note({});
    try {
      const call = await callToMake();
      if (call && !this.isCancelled) await this.#start(call);
      if (!this.#record.file && !this.isCancelled)
        throw new Error("The page was reloaded before the table was sent. Choose it again, and fit.");
    } catch (error) {
      failure = error;
    }
    try {
      const ending = this.#record.jobId ? await this.#follow() : {};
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
    this.#note({ isSending: true, file: markOf(call.file) });
    try {
      const job = await ask({ ...call, headers: { Prefer: "respond-async" } }, upload.signal, onSent);
      this.#note({ isSending: false, jobId: job.id });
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

  /** Looks at the job once, and cancels it if that is wanted. Gives the run's ending, if it has come. */
  async #look() {
    const { isCancelled, jobId, file } = this.#record;
    const job = await ask({ path: `jobs/${jobId}`, method: isCancelled ? "DELETE" : "GET" });
    if (job.state === "queued" || job.state === "running") {
      this.#report(STAGES[job.stage] ?? job.stage, job.progress);
      return null;
    }
    if (this.isCancelled) {
      if (job.tree_id) await discard(job.tree_id);
      return {};
    }
    if (job.error) return { failure: { ...job.error, message: job.error.detail } };
    if (job.tree_id) sessionStorage.setItem(fitKey(job.tree_id), JSON.stringify({ jobId, file }));
    return { treeId: job.tree_id };
  }
}

async function discard(treeId) {
  try {
    await send({ path: `trees/${treeId}`, method: "DELETE" });
  } catch (error) {
    if (error.code !== "tree_not_found") throw error;
  }
}
