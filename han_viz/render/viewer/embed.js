// The viewer in a file or a notebook: an element that holds its drawing, and a static picture
// that shows until this has run. A notebook may hold outputs of several releases, hence the name.
import { h } from "./dom.js";
import { Viewer } from "./viewer.js";

// A notebook may be dark without declaring a colour scheme. Then its light text shows it.
function followTheme(element) {
  const { color, colorScheme } = getComputedStyle(element);
  const green = +color.match(/[\d.]+/g)[1];
  if (colorScheme === "normal" && green > 127) element.style.colorScheme = "dark";
}

export function defineElement(name, styles) {
  if (customElements.get(name)) return;
  customElements.define(name, class extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      const { drawing, view } = JSON.parse(this.dataset.content);
      followTheme(this);
      this.attachShadow({ mode: "open" }).append(h("style", {}, styles));
      new Viewer(this.shadowRoot).update(drawing, view);
    }
  });
}
