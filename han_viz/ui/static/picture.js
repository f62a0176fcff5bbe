// Shows markup from one of our templates. A click on anything with data-action goes to the server.
import { EventLog, attachTips, h, loadShared, morph } from "./shared.js";

const pictures = new WeakMap(); // by the element that each is mounted in

function newPicture(parent) {
  const [log, style, content] = [new EventLog(), h("style"), h("div")];
  const root = h("div", { class: "hv" }, content);
  parent.append(style, root);
  attachTips(root);
  root.addEventListener("click", ({ target }) => {
    const { action, value } = target.closest("[data-action]")?.dataset ?? {};
    if (action) log.send({ kind: action, value });
  });
  return { log, style, content };
}

export async function mount(message, component) {
  await loadShared(message.viewerAddress);
  const parent = component.parentElement;
  if (!pictures.has(parent)) pictures.set(parent, newPicture(parent));
  const { log, style, content } = pictures.get(parent);
  log.connect(message, component);
  if (style.textContent !== message.styles) style.textContent = message.styles;
  morph(content, Object.assign(h("div"), { innerHTML: message.markup }));
}
