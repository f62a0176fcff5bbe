// How it works in the Streamlit page. han_viz/ui/views/how/page.py is the other end.
import { h } from "./dom.js";
import { EventLog } from "./events.js";
import { HowItWorks } from "./how.js";

const sheets = await Promise.all(["colours.css", "words.css", "viewer.css", "how.css"].map(async (name) => {
  const response = await fetch(new URL(name, import.meta.url));
  return new CSSStyleSheet().replace(await response.text());
}));
const mounts = new WeakMap(); // by the element that each stands in
let savedId = null;

export function mount(message, component) {
  const parent = component.parentElement;
  if (!mounts.has(parent)) {
    const log = new EventLog();
    const view = new HowItWorks(parent, (event) => {
      log.send(event);
      if (!event.isAtHand) view.root.setAttribute("aria-busy", "true");
    });
    parent.adoptedStyleSheets = sheets;
    mounts.set(parent, { log, view });
  }
  const { log, view } = mounts.get(parent);
  log.connect(message, component);
  if (log.unconfirmed.length) return; // the answer to a later click is on its way
  view.root.removeAttribute("aria-busy");
  view.update(message.lesson, message.chosen, message);
  if (message.file && message.file.id !== savedId) save(message.file);
}

function save({ id, name, html }) {
  savedId = id;
  const address = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
