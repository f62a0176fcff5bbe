// The viewer in the Streamlit page. han_viz/ui/viewer.py is the other end.
import { EventLog } from "./events.js";
import { Viewer } from "./viewer.js";

const sheets = await Promise.all(["colours.css", "words.css", "viewer.css"].map(async (name) => {
  const response = await fetch(new URL(name, import.meta.url));
  return new CSSStyleSheet().replace(await response.text());
}));
const mounts = new Map(); // by key
const updates = new Map(); // by key: the fuller drawing that came after a mount's own

class Mount {
  log = new EventLog();
  knownViews = []; // the view that the server last sent, and those that it was sent since
  answeredId = 0;

  constructor(parent, key) {
    Object.assign(this, { parent, key });
    parent.adoptedStyleSheets = sheets;
    this.viewer = new Viewer(parent, { onEvent: (event) => this.send(event), onView: () => this.keepView() });
  }

  send(event) {
    this.knownViews.push(JSON.stringify(event.view));
    this.keepView();
    this.log.send(event);
  }

  // The server hears of the view only with an event, so the tab keeps it over a reload.
  keepView() {
    const kept = { view: this.viewer.view, knownViews: this.knownViews };
    try {
      sessionStorage.setItem(`han-viz-view-${this.key}`, JSON.stringify(kept));
    } catch {
      // The browser allows this page no storage.
    }
  }

  keptView() {
    try {
      return JSON.parse(sessionStorage.getItem(`han-viz-view-${this.key}`));
    } catch {
      return null;
    }
  }

  // The view to change to, if any: the server's, unless it only repeats one that it was told.
  viewAfter(given) {
    let kept = null;
    if (!this.viewer.drawing) {
      kept = this.keptView();
      this.knownViews = kept?.knownViews ?? [];
    }
    const place = this.knownViews.indexOf(JSON.stringify(given));
    this.knownViews = place < 0 ? [JSON.stringify(given)] : this.knownViews.slice(place);
    return place < 0 ? given : kept?.view;
  }

  show(message) {
    this.message = message;
    const update = updates.get(this.key);
    const { drawing, exports } = update?.follows === message.digest ? update : message;
    this.viewer.update(drawing, this.viewAfter(message.view), { ...message.host, exports });
    this.keepView();
    const serverSide = JSON.parse(this.knownViews.at(-1)).side;
    if (this.viewer.isWaiting && serverSide !== "evidence") this.viewer.send({ kind: "evidence" });
    for (const answer of message.answers.filter(({ id }) => id > this.answeredId)) {
      this.answeredId = answer.id;
      this.viewer.receive(answer);
    }
  }
}

export function mount(message, component) {
  const key = message.viewerKey ?? message.key;
  if (message.follows) {
    updates.set(key, message);
    return mounts.get(key)?.show(mounts.get(key).message);
  }
  const parent = component.parentElement;
  if (mounts.get(key)?.parent !== parent) mounts.set(key, new Mount(parent, key));
  mounts.get(key).log.connect(message, component);
  mounts.get(key).show(message);
}
