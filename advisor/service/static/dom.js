// A user's text is only ever set as text.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const withCommas = (number) => number.toLocaleString("en");
