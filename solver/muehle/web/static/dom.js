// Making elements, and updating the page to match them. Text from outside only ever becomes a text node.

export const $ = (id) => document.getElementById(id);

const HANDLERS = ["onclick", "onkeydown", "onpointerenter", "onpointerleave", "onfocus", "onblur"];

function make(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export const html = (name, attributes, ...children) => make(document.createElement(name), attributes, children);

export const svg = (name, attributes, ...children) =>
  make(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

/** Make a handler that ignores the second half of a double click, which would hit whatever the first has put there. */
export const single = (action) => (event) => event.detail > 1 || action();

export const button = (children, action, attributes = {}) =>
  html("button", { type: "button", onclick: single(action), ...attributes }, children);

/** Make the element for a command line. It breaks between its words, and not at an option's hyphens. */
export const code = (command) =>
  html(
    "code",
    {},
    command.split(" ").map((word, index) => [index && " ", html("span", {}, word)]),
  );

/**
 * Give `parent` these children. Elements that are there already are kept, so the focus and a click under way survive.
 */
export function fill(parent, ...children) {
  match(parent, html("div", {}, children));
}

/** Give a box these children, and hide it if there are none. */
export function fillOrHide(box, ...children) {
  fill(box, children);
  box.toggleAttribute("hidden", !box.hasChildNodes());
}

export const paragraph = (text, kind = false) => text && html("p", { class: kind }, text);

export const buttons = (...all) => all.flat().some(Boolean) && html("div", { class: "buttons" }, all);

function match(parent, model) {
  const [present, wanted] = [[...parent.childNodes], [...model.childNodes]];
  for (const surplus of present.slice(wanted.length)) surplus.remove();
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName || old.id !== node.id) old.replaceWith(node);
    else if (old instanceof Element) matchElement(old, node);
    else if (old.data !== node.data) old.data = node.data;
  });
}

function matchElement(old, model) {
  for (const name of old.getAttributeNames()) if (!model.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of model.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name of HANDLERS) old[name] = model[name];
  match(old, model);
}

const subjects = new WeakMap();

/** Note that `box` shows `subject`, and tell whether it showed something else at the last call. */
export function isNewIn(box, subject) {
  const isNew = subjects.get(box) !== subject;
  subjects.set(box, subject);
  return isNew;
}

/** Bring the top of the panel into sight. On a phone that scrolls the page, until it is right under the tabs. */
export function scrollToPanel() {
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  $("panel").scrollTop = 0;
}
