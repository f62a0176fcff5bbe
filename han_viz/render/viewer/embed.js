// The viewer in a file or a notebook: an element that holds its drawing, and a static picture
// that shows until this has run. A notebook may hold outputs of several releases, hence the name.
import { h } from "./dom.js";
import { Viewer } from "./viewer.js";

export function defineElement(name, styles) {
  if (customElements.get(name)) return;
  customElements.define(name, class extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      const { drawing, view } = JSON.parse(this.dataset.content);
      this.attachShadow({ mode: "open" }).append(h("style", {}, styles));
      new Viewer(this.shadowRoot).update(drawing, view);
    }
  });
}
