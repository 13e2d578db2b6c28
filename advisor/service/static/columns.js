// The table of columns, and the roles that the user overrules in it. A user's text is only ever set as text.
const MAX_SHOWN = 300;
const ROLE_NAMES = { numeric: "number", categorical: "category", date: "date", ignored: "ignored" };
const OPTION_FOR_ROLE = { numeric: "numeric", categorical: "categorical", ignored: "ignore" };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class Columns {
  #columns;
  #overruled = new Map();

  constructor(columns) {
    this.#columns = columns;
  }

  choices() {
    return this.#columns.map(({ name }) => new Option(name, name));
  }

  // As options of a request. Those of `taken` columns are left out, since the service would refuse the conflict.
  fields(taken) {
    return [...this.#overruled]
      .filter(([name]) => !taken.includes(name))
      .map(([name, role]) => [OPTION_FOR_ROLE[role], name]);
  }

  rows(target) {
    const others = this.#columns.filter(({ name }) => name !== target).slice(0, MAX_SHOWN);
    return [this.#columns.find(({ name }) => name === target), ...others].map((column) => this.#row(column, target));
  }

  note() {
    const hidden = this.#columns.length - 1 - MAX_SHOWN;
    return hidden > 0 ? `${hidden.toLocaleString("en")} more columns are read but not shown.` : "";
  }

  #row(column, target) {
    const isTarget = column.name === target;
    const role = isTarget ? element("span", { className: "badge yes" }, "target") : this.#roleMenu(column);
    const reason = isTarget || !column.reason ? "" : element("small", {}, column.reason);
    const cells = [element("td", {}, role, reason), element("td", {}, column.examples.join(", "))];
    return element("tr", {}, element("th", { scope: "row" }, column.name), ...cells);
  }

  #roleMenu({ name, role: guessed }) {
    const roles = Object.keys(ROLE_NAMES).filter((role) => role in OPTION_FOR_ROLE || role === guessed);
    const menu = element("select", { ariaLabel: `Read ${name} as` }, ...roles.map((r) => new Option(ROLE_NAMES[r], r)));
    menu.value = this.#overruled.get(name) ?? guessed;
    menu.onchange = () => (menu.value === guessed ? this.#overruled.delete(name) : this.#overruled.set(name, menu.value));
    return menu;
  }
}
