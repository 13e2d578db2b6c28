// The page's calls to the service. A refusal becomes an Error with the service's own words.
const POLL_MS = 300;

async function call(path, { headers = {}, ...options }) {
  const token = document.getElementById("token")?.value;
  if (token) headers.Authorization = `Bearer ${token}`;
  let response;
  try {
    response = await fetch(path, { headers, ...options });
  } catch {
    throw new Error("The service can't be reached, or the file has changed since you chose it. Choose it again.");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The service answered ${response.status}.`);
}

function upload(file, fields) {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  body.append("file", file);
  return { method: "POST", body };
}

export async function fetchExample(signal) {
  return new File([await (await call("example.csv", { signal })).blob()], "breast_cancer.csv");
}

export async function fetchPreview(file, signal) {
  return (await call("v1/preview", { ...upload(file, []), signal })).json();
}

export async function fetchReport(file, fields, signal, onProgress) {
  const headers = { Prefer: "respond-async" };
  let job = await (await call("v1/advice", { ...upload(file, fields), headers, signal })).json();
  while (job.status === "queued" || job.status === "running") {
    onProgress(job.progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await (await call(`v1/jobs/${job.id}`, { signal })).json();
  }
  if (job.error) throw new Error(job.error.detail);
  return (await call(`v1/jobs/${job.id}/report`, { signal })).text();
}
