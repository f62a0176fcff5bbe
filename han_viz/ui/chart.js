// Mounts a Plotly figure. Streamlit's own chart starts afresh for each, and fetches Plotly only once
// there is one. This draws over the last, and with no figure it just fetches.
const COLUMN = 15; // pixels; any narrower, and Plotly leaves out words

export default function ({ data, parentElement }) {
  window.hvPlotly ??= fetchPlotly(data.script);
  if (!data.figure) return;
  const frame = parentElement.querySelector(".hv-chart");
  if (!frame.drawn) frame.style.height = `${data.height}px`;
  frame.setAttribute("aria-label", data.alt);
  frame.wanted = data;
  if (!frame.redraw) frame.addEventListener("keydown", (event) => slide(frame, event));
  frame.redraw ??= () => draw(frame);
  addEventListener("hv-view", frame.redraw);
  frame.watcher ??= new ResizeObserver(() => draw(frame));
  frame.watcher.observe(frame);
  draw(frame);
  return () => {
    removeEventListener("hv-view", frame.redraw);
    frame.watcher.disconnect();
    window.Plotly?.purge(frame.firstElementChild);
    frame.drawn = null;
  };
}

function fetchPlotly(path) {
  // From the address at which the page was opened, as Streamlit's own scripts are.
  const src = new URL(path, performance.getEntriesByType("navigation")[0].name);
  return new Promise((resolve) => {
    const onerror = () => resolve((window.hvPlotly = null));
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror }));
  });
}

async function draw(frame) {
  await window.hvPlotly;
  await window.hvPainted; // the words first, which are what a visitor waits for
  const [plot, width, wanted] = [frame.firstElementChild, frame.clientWidth, frame.wanted];
  const figure = (window.hvView?.signed && wanted.signed) || wanted.figure;
  if (!window.Plotly) plot.textContent = wanted.failed;
  if (!window.Plotly || !width || (frame.drawn === figure && plot.layout.width === width)) return;
  if (!frame.drawn) plot.replaceChildren();
  const { data, layout } = JSON.parse((frame.drawn = figure));
  const columns = layout.xaxis?.rangeslider && data[0].x.length;
  if (columns) fitColumns(frame, layout, columns, width);
  frame.style.height = `${layout.height}px`;
  // The same button every time: given another function, Plotly builds the whole chart anew.
  frame.save ??= () => savePicture(plot, frame.wanted.name);
  const camera = { name: "toImage", title: wanted.camera, icon: Plotly.Icons.camera, click: frame.save };
  Plotly.react(plot, data, { ...layout, width }, { modeBarButtons: [[camera]], displaylogo: false });
}

// As many columns of a matrix as have room for their words. The rest slide past.
function fitColumns(frame, layout, columns, width) {
  const { xaxis, margin } = layout;
  const shown = Math.min(columns, 64, Math.floor((width - margin.l - margin.r) / COLUMN));
  const bottom = shown < columns ? 70 : 10;
  layout.height += bottom - margin.b;
  margin.b = bottom;
  layout.dragmode = shown < columns ? "pan" : "zoom";
  Object.assign(xaxis, { range: [-0.5, shown - 0.5] });
  xaxis.rangeslider.visible = shown < columns;
  if (shown < columns) frame.tabIndex = 0;
  else frame.removeAttribute("tabindex");
}

function slide(frame, event) {
  const plot = frame.firstElementChild;
  const axis = plot.layout?.xaxis;
  if (!axis?.rangeslider?.visible) return;
  const [first, shown] = [axis.range[0], axis.range[1] - axis.range[0]];
  const step = { ArrowLeft: -4, ArrowRight: 4, PageUp: -shown, PageDown: shown, Home: -Infinity, End: Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  const start = Math.max(-0.5, Math.min(first + step, axis.maxallowed - shown));
  Plotly.relayout(plot, { "xaxis.range": [start, start + shown] });
}

// What is in view, without the slider.
function savePicture(plot, filename) {
  const { data, layout } = JSON.parse(JSON.stringify({ data: plot.data, layout: plot.layout }));
  if (layout.xaxis?.rangeslider?.visible) {
    layout.xaxis.rangeslider.visible = false;
    layout.height -= layout.margin.b - 10;
    layout.margin.b = 10;
  }
  return Plotly.downloadImage({ data, layout }, { filename, scale: 3, width: layout.width, height: layout.height });
}
