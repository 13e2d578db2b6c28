// From a file to its report.
import { fetchExample, fetchPreview, fetchReport } from "./api.js";
import { Columns } from "./columns.js";

const $ = (id) => document.getElementById(id);

let file, columns;
let current = new AbortController();

function showProgress(text, { done, total } = {}) {
  if ($("stage").textContent !== text) $("stage").textContent = text; // a screen reader speaks every change
  if (done) $("progress").value = done / total;
  else $("progress").removeAttribute("value");
}

// Runs one step at a time: a new one takes the place of the one under way.
async function step(text, work) {
  current.abort();
  const { signal } = (current = new AbortController());
  $("error").hidden = $("result").hidden = $("save").hidden = true;
  $("working").hidden = false;
  showProgress(text);
  $("working").scrollIntoView({ block: "nearest" });
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) return;
    $("error").textContent = error.message;
    $("error").hidden = false;
    $("error").scrollIntoView({ block: "nearest" });
  } finally {
    if (!signal.aborted) $("working").hidden = true;
  }
}

function showColumns() {
  $("column-rows").replaceChildren(...columns.rows($("target").value));
  $("columns-note").textContent = columns.note();
  $("columns-note").hidden = !columns.note();
}

async function load(chosen, signal) {
  const maxMb = Number($("file").dataset.maxMb);
  if (chosen.size > maxMb * 1e6) throw new Error(`The file is over ${maxMb} MB. Gzip it, or use a sample of its rows.`);
  const preview = await fetchPreview(chosen, signal);
  file = chosen;
  columns = new Columns(preview.columns);
  $("file-name").textContent = file.name;
  $("file-facts").textContent = `${preview.rows.toLocaleString("en")} rows, ${preview.columns.length} columns`;
  $("target").replaceChildren(...columns.choices());
  $("target").value = preview.target;
  for (const id of ["group", "time"]) $(id).replaceChildren(new Option("No column", ""), ...columns.choices());
  showColumns();
  $("advice-view").classList.add("loaded");
  $("welcome").hidden = true;
  $("options").hidden = $("columns").hidden = false;
  $("columns").open = true;
  $("target").focus();
}

function showJob(progress) {
  if (!progress) showProgress("Waiting for a free worker");
  else if (!progress.done) showProgress("Reading and describing the table");
  else showProgress(`Probed ${progress.done} of ${progress.total} algorithms`, progress);
}

async function advise(signal) {
  const form = new FormData($("form"));
  if (!form.has("algorithm")) throw new Error("Choose at least one algorithm.");
  const fields = [...form, ...columns.fields(["target", "group", "time"].map((name) => form.get(name)))];
  const html = await fetchReport(file, fields, signal, showJob);
  $("result").replaceChildren(new DOMParser().parseFromString(html, "text/html").querySelector(".report"));
  URL.revokeObjectURL($("download").href);
  $("download").href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  $("result").hidden = $("save").hidden = false;
  $("working").hidden = true;
  $("columns").open = false;
  const heading = $("result").querySelector("h2");
  heading.focus({ preventScroll: true });
  const { top } = heading.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) $("result").scrollIntoView();
}

function showView() {
  const view = location.hash === "#record" ? "record" : "advice";
  for (const name of ["advice", "record"]) {
    $(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
}

function take(chosen) {
  if (chosen) step("Reading the table", (signal) => load(chosen, signal));
}

$("choose").onclick = () => $("file").click();
$("example").onclick = () => step("Reading the example", async (signal) => load(await fetchExample(signal), signal));
$("file").onchange = () => {
  take($("file").files[0]);
  $("file").value = ""; // so that choosing the same file again counts
};
$("target").onchange = showColumns;
$("form").addEventListener("invalid", () => ($("more").open = true), true);
$("form").onsubmit = (event) => {
  event.preventDefault();
  if (file) step("Uploading", advise);
};

// The whole window takes a drop, since a near miss would make the browser leave the page for the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    location.hash = "advice";
    take(event.dataTransfer.files[0]);
  });
}
addEventListener("hashchange", showView);
showView();
