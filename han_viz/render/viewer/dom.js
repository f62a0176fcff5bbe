// Builds elements, and brings those on the screen up to date. A string is always written as text.

const HANDLERS = ["onclick", "onchange", "oninput"];

// An element. An absent child leaves an empty text, so that its neighbours keep their places.
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(2)) element.append(child || "");
  return element;
}

export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

export function button(title, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, title);
}

// Makes `shown` equal to `fresh`. Elements stay where they can, and with them the focus, the scroll
// position, a slider that is being dragged and a click that has begun.
export function morph(shown, fresh) {
  if (shown.nodeName !== fresh.nodeName) return shown.replaceWith(fresh);
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
    return;
  }
  const value = fresh.value;
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  for (const name of HANDLERS) shown[name] = fresh[name];
  const [olds, news] = [[...shown.childNodes], [...fresh.childNodes]];
  news.forEach((child, index) => (olds[index] ? morph(olds[index], child) : shown.append(child)));
  for (const extra of olds.slice(news.length)) extra.remove();
  if (shown.matches("input, select, textarea") && shown.value !== value) shown.value = value;
}
