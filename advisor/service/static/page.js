// From a file to its report.
import { fetchExample, fetchPreview, fetchReport } from "./api.js";
import { ColumnChoices } from "./choices.js";
import { ColumnTable } from "./columns.js";
import { $, element, withCommas } from "./dom.js";
import { cancelStep, clearOutcome, isBusy, showProgress, step } from "./steps.js";
import { algorithmFields, offerFor } from "./task.js";
import { showView } from "./views.js";

const choices = new ColumnChoices($("form"));
const table = new ColumnTable(choices, onChoice);
const readingControls = [...$("reading").querySelectorAll("[name]")];

let file = null;
let isRead = false;
let review = null; // the latest preview under the user's own target and task

function setRead(read) {
  isRead = read;
  $("options").hidden = $("columns").hidden = !read;
  $("submit").textContent = read ? "Get advice" : "Read the file";
}

function take(chosen) {
  if (!chosen) return;
  file = chosen;
  choices.clear();
  $("form").elements.task.value = "";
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
  review?.controller.abort();
  review = null;
  setRead(false);
  $("file-facts").textContent = "Not read yet";
  step("Reading the table", askForPreview, showPreview);
}

function askForPreview(signal, chosen = []) {
  const maxMb = Number($("file").dataset.maxMb);
  if (file.size > maxMb * 1e6) throw new Error(`The file is over ${maxMb} MB. Gzip it, or use a sample of its rows.`);
  const fields = readingControls.map(({ name, value }) => [name, value]);
  return fetchPreview(file, [...fields, ...chosen], signal);
}

const targetAndTask = () => ["target", "task"].map((name) => [name, $("form").elements[name].value]);

function showFindings({ rows, columns, sheet, task, group, warnings = [] }) {
  const size = `${withCommas(rows)} rows, ${withCommas(columns.length)} columns`;
  const facts = [sheet && `Sheet “${sheet}”`, size, task, group && `grouped by “${group}”`];
  $("file-facts").textContent = facts.filter(Boolean).join(", ");
  $("preview-warnings").replaceChildren(...warnings.map(({ message }) => element("li", {}, message)));
  $("preview-warnings").hidden = !warnings.length;
  offerFor(task);
}

// The task, the group and the warnings depend on the target. If this fails, asking for advice will say why.
function reviewTarget() {
  const chosen = targetAndTask();
  if (review.about === JSON.stringify(chosen)) return;
  review.controller.abort();
  const controller = new AbortController();
  const unlessAborted = (show) => (preview) => controller.signal.aborted || show(preview);
  const forget = () => offerFor($("form").elements.task.value);
  const done = askForPreview(controller.signal, chosen).then(unlessAborted(showFindings), unlessAborted(forget));
  review = { about: JSON.stringify(chosen), controller, done };
}

function showPreview(preview) {
  showFindings(preview);
  choices.offer(preview);
  table.show(preview.columns);
  review = { about: JSON.stringify([["target", preview.target], ["task", ""]]), controller: new AbortController() };
  reviewTarget();
  setRead(true);
  $("columns").open = true;
  if (!$("reading").contains(document.activeElement)) $("target").focus();
}

function showJob(progress) {
  if (!progress) showProgress("Waiting for a free worker");
  else if (!progress.done) showProgress("Reading and describing the table");
  else showProgress(`Probing: ${progress.done} of ${progress.total} fits`, progress);
}

async function askForAdvice(signal) {
  await review.done;
  const fields = [...new FormData($("form"))].filter(([name]) => name !== "algorithm");
  fields.push(...algorithmFields(), ...choices.fields());
  const onOffline = () => showProgress("The connection is lost. Trying again");
  return fetchReport(file, fields, signal, { onProgress: showJob, onOffline });
}

function showReport(html) {
  $("result").replaceChildren(new DOMParser().parseFromString(html, "text/html").querySelector(".report"));
  URL.revokeObjectURL($("download").href);
  $("download").href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  $("download").download = `${file.name.replace(/\.[^.]*$/, "")}-advice.html`;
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

function onChoice() {
  dropAdvice();
  reviewTarget();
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
  onChoice();
};
$("form").addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
$("form").onsubmit = (event) => {
  event.preventDefault();
  if (isBusy()) return;
  if (!file) $("choose").focus();
  else if (!isRead) read();
  else if ($("form").reportValidity()) step("Uploading", askForAdvice, showReport);
};
// A step scrolls the page, so the end of the double click that began it lands on something else.
addEventListener("click", (event) => {
  if (event.detail < 2 || !isBusy()) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
$("cancel").onclick = () => {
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
