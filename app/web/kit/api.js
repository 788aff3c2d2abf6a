// Calls to the public API. A call is plain data, {path, method, file, fields, json, headers}, so that it can be
// compared with another and shown as curl.

const KEY = "gainwood-key";

export const setKey = (key) => sessionStorage.setItem(KEY, key.trim());

export const hasKey = () => Boolean(sessionStorage.getItem(KEY));

export const address = (path) => new URL(path, document.baseURI).href;

/** An error in a reply has the reply's `status`, `code` and `remedies`. One with none means that no reply came. */
class CallError extends Error {
  constructor(message, status, code, remedies) {
    super(message);
    this.status = status;
    this.code = code;
    this.remedies = remedies;
  }

  /** Whether the same call could succeed later. */
  get mayPass() {
    return this.status === undefined || this.status === 401 || this.status >= 500;
  }
}

/** A form's [name, text] pairs. A list repeats its field, and an object is JSON text. */
export function formPairs(fields = {}) {
  const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
  return Object.entries(fields)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value !== undefined && value !== null && value !== "")
    .map(([name, value]) => [name, asText(value)]);
}

/** Resolves to the reply's body and headers. `onSent` is told how many bytes of how many have left. */
export function send(call, signal, onSent) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const body = bodyOf(call);
    const request = new XMLHttpRequest(); // `fetch` can't tell how far an upload has come
    request.open(call.method ?? (body ? "POST" : "GET"), address(call.path));
    request.responseType = "blob";
    for (const [name, value] of Object.entries(call.headers ?? {})) request.setRequestHeader(name, value);
    if (hasKey()) request.setRequestHeader("Authorization", `Bearer ${sessionStorage.getItem(KEY)}`);
    if (onSent) request.upload.onprogress = ({ loaded, total }) => onSent(loaded, total);
    request.onload = () => {
      if (request.status >= 400) errorIn(request).then(reject, reject);
      else resolve({ body: request.response, header: (name) => request.getResponseHeader(name) });
    };
    request.onerror = () => reject(unreachable(call));
    request.onabort = () => reject(signal?.reason ?? unreachable(call));
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

/** `send`, for a reply in JSON. */
export async function ask(call, signal, onSent) {
  const { body } = await send(call, signal, onSent);
  const text = await body.text();
  signal?.throwIfAborted();
  return JSON.parse(text);
}

function bodyOf({ file, fields, json }) {
  if (!file) return json && new Blob([JSON.stringify(json)], { type: "application/json" });
  const form = new FormData();
  form.append("file", file);
  for (const [name, text] of formPairs(fields)) form.append(name, text);
  return form;
}

function unreachable({ file }) {
  const advice = file ? ", or the file has changed since it was chosen. If so, choose it again" : "";
  return new CallError(`The server can't be reached${advice}.`);
}

async function errorIn(request) {
  const { status } = request;
  if (status === 401) {
    dispatchEvent(new Event("key-needed"));
    const cause = hasKey() ? "This server doesn't know that API key" : "This server needs an API key";
    return new CallError(`${cause}. Enter one at the top of the page.`, status);
  }
  if (request.getResponseHeader("Content-Type") === "application/problem+json") {
    const { detail, code, remedies } = JSON.parse(await request.response.text());
    return new CallError(detail, status, code, remedies);
  }
  const advice = status === 413 ? "A proxy in front of it takes no file this large: raise its body limit" : "Try again";
  return new CallError(`The server answered ${status}. ${advice}.`, status);
}
