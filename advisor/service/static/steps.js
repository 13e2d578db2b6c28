// The one thing that the page is waiting for, its progress, and how it ended.
import { $ } from "./dom.js";

let current = null;

export const isBusy = () => current !== null;

export function showProgress(text, { done, total } = {}) {
  if ($("stage").textContent !== text) $("stage").textContent = text; // a screen reader speaks every change
  if (done) $("progress").value = done / total;
  else $("progress").removeAttribute("value");
}

function setCurrent(controller) {
  current = controller;
  $("working").hidden = !controller;
  $("submit").ariaDisabled = String(isBusy()); // `disabled` would drop the keyboard's focus
}

function showMessage(id, text) {
  $(id).textContent = text;
  $(id).hidden = false;
  $(id).scrollIntoView({ block: "nearest" });
}

// Ends the step under way, and takes down whatever answered an earlier choice.
export function clearOutcome() {
  current?.abort();
  setCurrent(null);
  $("error").hidden = $("cancelled").hidden = $("result").hidden = $("save").hidden = true;
  $("result").replaceChildren();
}

export function cancelStep(message) {
  if (!isBusy()) return;
  clearOutcome();
  showMessage("cancelled", message);
}

// A new step takes the place of the one under way, whose `show` is then never called.
export async function step(text, work, show) {
  clearOutcome();
  setCurrent(new AbortController());
  const { signal } = current;
  showProgress(text);
  $("working").scrollIntoView({ block: "nearest" });
  try {
    const result = await work(signal);
    if (signal.aborted) return;
    setCurrent(null);
    show(result);
  } catch (error) {
    if (signal.aborted) return;
    setCurrent(null);
    showMessage("error", error.message);
  }
}
