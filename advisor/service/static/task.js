// The metrics and the algorithms on offer, which depend on the task.
import { $ } from "./dom.js";

// With no task known, all are offered.
export function offerFor(task) {
  for (const choice of $("form").querySelectorAll("[data-tasks]")) {
    choice.hidden = Boolean(task) && !choice.dataset.tasks.split(" ").includes(task);
    if (!choice.matches("option")) continue;
    choice.disabled = choice.hidden; // Safari hides no option
    if (choice.hidden && choice.selected) choice.parentElement.value = "";
  }
}

// None where all are ticked, which is right under either task.
export function algorithmFields() {
  const boxes = [...$("form").querySelectorAll("label:not([hidden]) > [name=algorithm]")];
  const ticked = boxes.filter(({ checked }) => checked);
  if (!ticked.length) throw new Error("Choose at least one algorithm.");
  return ticked.length === boxes.length ? [] : ticked.map(({ name, value }) => [name, value]);
}
