// The table of columns. It shows one page of those that match the search, since a file may have thousands.
import { $, element, withCommas } from "./dom.js";

const PAGE_SIZE = 100;
const READING_NAMES = { numeric: "number", categorical: "category" };

export class ColumnTable {
  #choices;
  #onChange;
  #columns = [];
  #matches = [];
  #first = 0;
  #rowUpdates = [];

  constructor(choices, onChange) {
    this.#choices = choices;
    this.#onChange = onChange;
    $("column-search").oninput = () => this.#search();
    $("earlier-columns").onclick = () => this.#turnTo(this.#first - PAGE_SIZE);
    $("later-columns").onclick = () => this.#turnTo(this.#first + PAGE_SIZE);
  }

  // The target comes first. Rows then keep their places, so that none moves from under the pointer.
  show(columns) {
    const isTarget = ({ name }) => this.#choices.roleOf(name) === "target";
    this.#columns = columns.toSorted((a, b) => isTarget(b) - isTarget(a));
    $("column-pages").hidden = columns.length <= PAGE_SIZE;
    $("column-search").value = "";
    this.#search();
  }

  update() {
    for (const update of this.#rowUpdates) update();
  }

  #search() {
    const wanted = $("column-search").value.trim().toLowerCase();
    this.#matches = this.#columns.filter(({ name }) => name.toLowerCase().includes(wanted));
    this.#turnTo(0);
  }

  #turnTo(first) {
    const total = this.#matches.length;
    if (first < 0 || (first > 0 && first >= total)) return;
    const last = Math.min(first + PAGE_SIZE, total);
    this.#first = first;
    this.#rowUpdates = [];
    $("column-rows").replaceChildren(...this.#matches.slice(first, last).map((column) => this.#row(column)));
    $("column-list").scrollTop = 0;
    const range = `${withCommas(first + 1)} to ${withCommas(last)} of ${withCommas(total)}`;
    $("column-range").textContent = total ? range : "No such column";
    $("earlier-columns").ariaDisabled = String(first === 0);
    $("later-columns").ariaDisabled = String(last === total);
    this.update();
  }

  #menu(ariaLabel, options, choose) {
    const menu = element("select", { ariaLabel }, ...options);
    menu.onchange = () => {
      choose(menu.value);
      this.update();
      this.#onChange();
    };
    return menu;
  }

  #row(column) {
    const { name } = column;
    const choices = this.#choices;
    const roles = choices.roles.map((value) => new Option(value, value));
    const role = this.#menu(`Role of ${name}`, roles, (value) => choices.setRole(name, value));
    const readings = choices.readingsFor(column).map((value) => new Option(READING_NAMES[value] ?? value, value));
    const reading = this.#menu(`Read ${name} as`, readings, (value) => choices.setReading(column, value));
    const badge = element("span", { className: "badge yes" }, "target");
    const reason = element("small", {}, column.reason);
    this.#rowUpdates.push(() => {
      role.value = choices.roleOf(name);
      role.hidden = role.value === "target";
      badge.hidden = !role.hidden;
      reading.value = choices.readingOf(column);
      reading.hidden = !choices.canBeFeature(name);
      reason.hidden = reading.hidden || reading.value !== column.role;
      roles[0].text = !reading.hidden && reading.value === "ignored" ? "none" : "feature";
    });
    const cells = [[role, badge], [reading, reason], [column.examples.join(", ")]];
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((cell) => element("td", {}, ...cell)));
  }
}
