// Shows a Plotly figure, with buttons that save it. Streamlit's own chart starts afresh for each
// figure, and saves only a PNG. This draws over the last one.
import { EventLog, button, h, loadShared, saveFile } from "./shared.js";

const LEAST_SAVED_WIDTH = 700;
const charts = new WeakMap(); // by the element that each is mounted in
let plotly = null;

function loadPlotly(address) {
  return (plotly ??= new Promise((resolve) => {
    const onerror = () => resolve((plotly = null));
    document.head.append(Object.assign(h("script", { src: new URL(address, document.baseURI) }), { onload: resolve, onerror }));
  }));
}

class Chart {
  log = new EventLog();
  drawn = null;
  savedId = 0;

  // Plotly puts its styles in the document's head, so the chart stands outside the shadow root.
  constructor(parent) {
    this.plot = h("div");
    this.frame = h("div", { class: "hv-plot", role: "figure" }, this.plot);
    this.buttons = h("div", { class: "hv-plot-files", role: "group" },
      ["svg", "png", "pdf"].map((form) => button(form.toUpperCase(), () => this.save(form))));
    parent.append(h("slot"));
    parent.host.append(this.frame, this.buttons);
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  async show(message) {
    this.message = message;
    [this.frame.ariaLabel, this.buttons.ariaLabel] = [message.alt, message.saveTitle];
    this.frame.style.height = `${message.height}px`;
    if (message.file?.id > this.savedId) {
      this.savedId = message.file.id;
      saveFile(message.file);
    }
    await loadPlotly(message.plotlyAddress);
    if (!window.Plotly) this.plot.textContent = message.failed;
    this.draw();
  }

  draw() {
    const width = this.frame.clientWidth;
    if (!window.Plotly) return;
    if (!this.frame.isConnected) return Plotly.purge(this.plot);
    if (!width || (this.drawn === this.message.figure && this.plot.layout?.width === width)) return;
    if (!this.drawn) this.plot.replaceChildren();
    this.drawn = this.message.figure;
    const { data, layout } = JSON.parse(this.drawn);
    Plotly.react(this.plot, data, { ...layout, width }, { displayModeBar: false });
  }

  // A file stands alone, so it gets the caption. Only the server can turn an SVG into a PDF.
  async save(form) {
    const { figure, caption, key } = this.message;
    const { data, layout } = JSON.parse(figure);
    if (caption) {
      layout.height += caption.margin.t - layout.margin.t;
      layout.margin.t = caption.margin.t;
      layout.title = caption.title;
    }
    const size = { width: Math.max(this.frame.clientWidth, LEAST_SAVED_WIDTH), height: layout.height };
    if (form === "pdf") {
      this.log.send({ kind: "pdf", svg: await Plotly.toImage({ data, layout }, { ...size, format: "svg", imageDataOnly: true }) });
    } else {
      await Plotly.downloadImage({ data, layout }, { ...size, format: form, filename: key, scale: form === "png" ? 3 : 1 });
    }
  }
}

export async function mount(message, component) {
  await loadShared(message.viewerAddress);
  const parent = component.parentElement;
  if (!charts.has(parent)) charts.set(parent, new Chart(parent));
  charts.get(parent).log.connect(message, component);
  await charts.get(parent).show(message);
}
