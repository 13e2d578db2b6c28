// From a file to its report.
import { fetchExample, fetchPreview, fetchReport } from "./api.js";
import { ColumnChoices } from "./choices.js";
import { ColumnTable } from "./columns.js";
import { $, element, withCommas } from "./dom.js";
import { cancelStep, clearOutcome, isBusy, showProgress, step } from "./steps.js";
import { showView } from "./views.js";

const choices = new ColumnChoices($("form"));
const table = new ColumnTable(choices, dropAdvice);
const readingControls = [...$("reading").querySelectorAll("[name]")];

let file = null;
let isRead = false;

function setRead(read) {
  isRead = read;
  $("options").hidden = $("columns").hidden = !read;
  $("submit").textContent = read ? "Get advice" : "Read the file";
}

function take(chosen) {
  if (!chosen) return;
  file = chosen;
  choices.clear();
  for (const control of readingControls) {
    control.value = control.defaultValue ?? control.querySelector("[selected]").value;
  }
  $("file-name").textContent = file.name;
  $("advice-view").classList.add("loaded");
  $("welcome").hidden = true;
  $("chosen").hidden = false;
  read();
}

function read() {
  setRead(false);
  $("file-facts").textContent = "Not read yet";
  step("Reading the table", askForPreview, showPreview);
}

function askForPreview(signal) {
  const maxMb = Number($("file").dataset.maxMb);
  if (file.size > maxMb * 1e6) throw new Error(`The file is over ${maxMb} MB. Gzip it, or use a sample of its rows.`);
  const fields = readingControls.map(({ name, value }) => [name, value]);
  return fetchPreview(file, fields, signal);
}

function showPreview(preview) {
  const { rows, columns, sheet, group, warnings = [] } = preview;
  const size = `${withCommas(rows)} rows, ${withCommas(columns.length)} columns`;
  const facts = [sheet && `Sheet “${sheet}”`, size, group && `grouped by “${group}”`];
  $("file-facts").textContent = facts.filter(Boolean).join(", ");
  $("preview-warnings").replaceChildren(...warnings.map(({ message }) => element("li", {}, message)));
  $("preview-warnings").hidden = !warnings.length;
  choices.offer(preview);
  table.show(columns);
  setRead(true);
  $("columns").open = true;
  if (!$("reading").contains(document.activeElement)) $("target").focus();
}

function showJob(progress) {
  if (!progress) showProgress("Waiting for a free worker");
  else if (!progress.done) showProgress("Reading and describing the table");
  else showProgress(`Probed ${progress.done} of ${progress.total} algorithms`, progress);
}

function askForAdvice(signal) {
  const form = new FormData($("form"));
  if (!form.has("algorithm")) throw new Error("Choose at least one algorithm.");
  const onOffline = () => showProgress("The connection is lost. Trying again");
  return fetchReport(file, [...form, ...choices.fields()], signal, { onProgress: showJob, onOffline });
}

function showReport(html) {
  $("result").replaceChildren(new DOMParser().parseFromString(html, "text/html").querySelector(".report"));
  URL.revokeObjectURL($("download").href);
  $("download").href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  $("result").hidden = $("save").hidden = false;
  $("columns").open = false;
  const heading = $("result").querySelector("h2");
  heading.focus({ preventScroll: true });
  const { top } = heading.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) $("result").scrollIntoView();
}

// Advice, finished or under way, answers the choices as they were.
function dropAdvice() {
  if (isBusy()) return cancelStep("Cancelled, because a choice has changed.");
  if (!$("result").hidden) $("columns").open = true;
  clearOutcome();
}

$("choose").onclick = () => $("file").click();
$("example").onclick = () => step("Fetching the example", fetchExample, take);
$("file").onchange = () => {
  take($("file").files[0]);
  $("file").value = ""; // so that choosing the same file again counts
};
$("reading").onchange = read;
$("options").oninput = ({ target: control }) => {
  if ("column" in control.dataset) {
    if (control.value) choices.setRole(control.value, control.name);
    table.update();
  }
  dropAdvice();
};
$("form").addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
$("form").onsubmit = (event) => {
  event.preventDefault();
  if (isBusy()) return;
  if (!file) $("choose").focus();
  else if (!isRead) read();
  else if ($("form").reportValidity()) step("Uploading", askForAdvice, showReport);
};
$("cancel").onclick = ({ detail: clicks }) => {
  if (clicks > 1) return; // the end of a double click on whatever was here before
  cancelStep("Cancelled.");
  $(file ? "submit" : "choose").focus({ preventScroll: true });
};
addEventListener("pagehide", () => cancelStep("Cancelled, because the page was left."));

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
