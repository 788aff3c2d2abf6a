// Calls to the public API. A call is plain data, {path, method, file, fields, json, headers}, so it can be shown as curl.

const KEY = "gainwood-key";

export const setKey = (key) => sessionStorage.setItem(KEY, key.trim());

const address = (path) => new URL(path, document.baseURI).href;

const pairsOf = (fields = {}) => Object.entries(fields).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));

export async function send({ path, method, file, fields, json, headers }, signal) {
  const key = sessionStorage.getItem(KEY);
  headers = new Headers(headers);
  if (key) headers.set("Authorization", `Bearer ${key}`);
  let body = json && new Blob([JSON.stringify(json)], { type: "application/json" });
  if (file) {
    body = new FormData();
    for (const [name, value] of [["file", file], ...pairsOf(fields)]) body.append(name, value);
  }
  const reply = await fetch(address(path), { method: method ?? (body ? "POST" : "GET"), headers, body, signal }).catch((error) => {
    const cause = file ? ", or the file has changed since it was chosen. Choose it again" : ". Check that it is running";
    throw signal?.aborted ? error : new Error(`The server can't be reached${cause}.`);
  });
  if (reply.ok) return reply;
  if (reply.status === 401) {
    dispatchEvent(new Event("key-needed"));
    throw new Error(`This server needs an API key${key ? ", and that one is not valid" : ""}. Enter it at the top of the page.`);
  }
  const isProblem = reply.headers.get("content-type") === "application/problem+json";
  const remedy = reply.status === 413 ? "A proxy in front of it takes no file this large: raise its body limit" : "Try again";
  const { detail, code } = isProblem ? await reply.json() : { detail: `The server answered ${reply.status}. ${remedy}.` };
  throw Object.assign(new Error(detail), { code });
}

export const ask = async (call, signal) => (await send(call, signal)).json();

const quoted = (text) => (/^[\w@=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** The key is left as a variable, so that the command is safe to share. */
export function asCurl({ path, file, fields, json, headers = {}, saveAs }) {
  const curl = sessionStorage.getItem(KEY) ? 'curl -H "Authorization: Bearer $GAINWOOD_KEY"' : "curl";
  const parts = [`${curl} ${quoted(address(path))}`];
  const add = (flag, value) => parts.push(`${flag} ${quoted(value)}`);
  for (const [name, value] of Object.entries(headers)) add("-H", `${name}: ${value}`);
  if (file) add("-F", /[",;\\]/.test(file.name) ? `file=@"${file.name.replace(/["\\]/g, "\\$&")}"` : `file=@${file.name}`);
  // -F would take a value that starts with @ or < for a file to send.
  for (const [name, value] of pairsOf(fields)) add(/^[\w.-]+$/.test(value) ? "-F" : "--form-string", `${name}=${value}`);
  if (json) {
    add("-H", "Content-Type: application/json");
    add("-d", JSON.stringify(json));
  }
  if (saveAs) add("-o", saveAs);
  const fetchSample = file?.samplePath ? `${asCurl({ path: file.samplePath, saveAs: file.name }).replace(" \\\n ", "")}\n` : "";
  return fetchSample + parts.join(" \\\n  ");
}
