// The page's calls to the service. A refusal becomes an Error with the service's own words.
import { $ } from "./dom.js";

const POLL_MS = 300;
const RETRY_MS = 1000;
const ANSWER_MS = 20_000;
// Ends the job of a page that could not say goodbye. A tab in the background may poll only once a minute.
const LEASE_SECONDS = 120;

// The service itself gave no answer, so asking again may help.
class Unreachable extends Error {}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function authorization() {
  const token = $("token")?.value.trim();
  // A header is bytes, and the service compares those of UTF-8.
  return token ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` } : {};
}

// The body as text. It is read here, since a connection can also break in the middle of it.
async function call(path, { headers, ...options }) {
  let response, text;
  try {
    response = await fetch(path, { headers: { ...headers, ...authorization() }, ...options });
    text = await response.text();
  } catch {
    throw new Unreachable("The service can't be reached, or the file has changed since you chose it. Choose it again.");
  }
  if (response.ok) return text;
  if (response.headers.get("Content-Type") !== "application/problem+json") {
    throw new (response.status >= 500 ? Unreachable : Error)(`The service answered ${response.status}.`);
  }
  const { code, detail } = JSON.parse(text);
  const asksForToken = code === "unauthorized" && $("token");
  throw new Error(asksForToken ? "The token is missing or wrong. Type it into the token field, and press Enter." : detail);
}

async function getOnceReachable(path, signal, onOffline) {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await call(path, { signal: AbortSignal.any([signal, AbortSignal.timeout(ANSWER_MS)]) });
    } catch (error) {
      if (signal.aborted || !(error instanceof Unreachable)) throw error;
    }
    onOffline();
    await pause(RETRY_MS);
  }
}

async function upload(path, file, fields, options) {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  body.append("file", file);
  return JSON.parse(await call(path, { method: "POST", body, ...options }));
}

export async function fetchExample(signal) {
  return new File([await call("example.csv", { signal })], "breast_cancer.csv");
}

export function fetchPreview(file, fields, signal) {
  return upload("v1/preview", file, fields, { signal });
}

// Aborting `signal` cancels the job too.
export async function fetchReport(file, fields, signal, { onProgress, onOffline }) {
  const headers = { Prefer: `respond-async, lease=${LEASE_SECONDS}` };
  let job = await upload("v1/advice", file, fields, { headers, signal });
  const path = `v1/jobs/${job.id}`;
  const unfinished = () => job.status === "queued" || job.status === "running";
  // `keepalive` lets the request outlive the page. If it fails, the lease ends the job.
  const cancel = () => unfinished() && call(path, { method: "DELETE", keepalive: true }).catch(() => {});
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  while (unfinished()) {
    signal.throwIfAborted();
    onProgress(job.progress);
    await pause(POLL_MS);
    job = JSON.parse(await getOnceReachable(path, signal, onOffline));
  }
  if (job.status === "cancelled") throw new Error("The job was cancelled while this page was out of touch. Ask again.");
  if (job.error) throw new Error(job.error.detail);
  return getOnceReachable(`${path}/report`, signal, onOffline);
}
