// The views share one document, so that going from one to another loses nothing.
import { $ } from "./dom.js";

const VIEWS = ["advice", "record", "api"];

export function showView() {
  const view = VIEWS.find((name) => location.hash === `#${name}`) ?? VIEWS[0];
  for (const name of VIEWS) {
    $(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  const frame = $("api-view");
  if (!frame.hidden && !frame.src) frame.src = frame.dataset.src; // the viewer is large, and seldom wanted
}
