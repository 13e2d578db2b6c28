// What the user says about the columns: the role of each, and how it is read.
// Roles live in the form's column menus (target, group, time and so on), so they are sent with the form.
const OPTION_FOR_READING = { numeric: "numeric", categorical: "categorical", ignored: "ignore" };
const ROLES_OF_FEATURES = ["feature", "time"];

export class ColumnChoices {
  #menus;
  #columns = [];
  #overruled = new Map();

  constructor(form) {
    this.#menus = new Map([...form.querySelectorAll("[data-column]")].map((menu) => [menu.name, menu]));
  }

  get roles() {
    return ["feature", ...this.#menus.keys()];
  }

  clear() {
    this.#overruled.clear();
    for (const menu of this.#menus.values()) menu.replaceChildren();
  }

  // Choices about columns that are still there are kept.
  offer({ columns, target }) {
    this.#columns = columns;
    const names = new Set(columns.map(({ name }) => name));
    for (const name of this.#overruled.keys()) if (!names.has(name)) this.#overruled.delete(name);
    for (const [role, menu] of this.#menus) {
      const before = menu.value;
      menu.replaceChildren(...(role === "target" ? [] : [new Option("No column", "")]));
      for (const name of names) menu.append(new Option(name, name));
      menu.value = names.has(before) ? before : role === "target" ? target : "";
    }
    this.setRole(this.#menus.get("target").value, "target");
  }

  roleOf(name) {
    return [...this.#menus].find(([, menu]) => menu.value === name)?.[0] ?? "feature";
  }

  canBeFeature(name) {
    return ROLES_OF_FEATURES.includes(this.roleOf(name));
  }

  // A column has one role, and the target loses its own only to a new target.
  setRole(name, role) {
    for (const [its, menu] of this.#menus) {
      if (its === role) menu.value = name;
      else if (menu.value === name) menu.value = "";
      if (role === "target" && its !== role) for (const option of menu.options) option.disabled = option.value === name;
    }
    if (!ROLES_OF_FEATURES.includes(role)) this.#overruled.delete(name);
  }

  readingsFor({ role: guessed }) {
    return [...new Set([guessed, ...Object.keys(OPTION_FOR_READING)])];
  }

  readingOf({ name, role: guessed }) {
    return this.#overruled.get(name) ?? guessed;
  }

  setReading({ name, role: guessed }, reading) {
    if (reading === guessed) this.#overruled.delete(name);
    else this.#overruled.set(name, reading);
  }

  // The overruled readings, as options of a request. A time column shown as ignored is stated to be so, since the
  // service guesses anew once it knows the role.
  fields() {
    const stated = new Map(this.#overruled);
    const time = this.#columns.find(({ name }) => name === this.#menus.get("time").value);
    if (time && this.readingOf(time) === "ignored") stated.set(time.name, "ignored");
    return [...stated].map(([name, reading]) => [OPTION_FOR_READING[reading], name]);
  }
}
