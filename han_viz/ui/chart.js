// Mounts a Plotly figure. Streamlit's own chart starts afresh for each, and fetches Plotly only once
// there is one. This draws over the last, and with no figure it just fetches.
const COLUMN = 15; // pixels; any narrower, and Plotly leaves out words
const STRIP = 44; // the height of the whole matrix in small, below the part that is in view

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
  const slides = layout.xaxis?.rangeslider && fitColumns(layout, data[0].x.length, width);
  frame.strip?.remove();
  frame.strip = slides ? frame.appendChild(newStrip(plot, data[0], layout.margin, width)) : null;
  if (slides) frame.tabIndex = 0;
  else frame.removeAttribute("tabindex");
  frame.style.height = `${layout.height + (slides ? STRIP + 12 : 0)}px`;
  // The same button every time: given another function, Plotly builds the whole chart anew.
  frame.save ??= () => savePicture(plot, frame.wanted);
  const camera = { name: "toImage", title: wanted.camera, icon: Plotly.Icons.camera, click: frame.save };
  Plotly.react(plot, data, { ...layout, width }, { modeBarButtons: [[camera]], displaylogo: false });
  frame.follow ??= () => frame.strip?.show(plot.layout.xaxis.range);
  plot.removeListener("plotly_afterplot", frame.follow);
  plot.on("plotly_afterplot", frame.follow);
  frame.follow();
}

// As many columns of a matrix as have room for their words. Returns whether the rest slide past.
function fitColumns(layout, columns, width) {
  const { xaxis, margin } = layout;
  const shown = Math.min(columns, 64, Math.floor((width - margin.l - margin.r) / COLUMN));
  layout.height += 10 - margin.b;
  margin.b = 10;
  layout.dragmode = shown < columns ? "pan" : "zoom";
  xaxis.range = [-0.5, shown - 0.5];
  xaxis.rangeslider.visible = false; // with it, Plotly lays out the page once for every word
  return shown < columns;
}

// The whole matrix, with a frame round what is in view. A press or a drag moves there.
function newStrip(plot, { z, zmin, zmax, colorscale }, margin, width) {
  const columns = z[0].length;
  const strip = document.createElement("div");
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: z.length });
  const inView = document.createElement("div");
  strip.className = "hv-strip";
  strip.style.cssText = `position: relative; height: ${STRIP}px; margin: 4px ${margin.r}px 0 ${margin.l}px;
    cursor: ew-resize; touch-action: pan-y; user-select: none`;
  canvas.style.cssText = "display: block; width: 100%; height: 100%; outline: 1px solid rgba(125,133,144,.25)";
  if (columns <= width - margin.l - margin.r) canvas.style.imageRendering = "pixelated"; // or it would skip some
  inView.style.cssText = "position: absolute; inset-block: -3px; box-sizing: border-box; border: 1.5px solid; border-radius: 4px; opacity: .7";
  strip.append(canvas, inView);

  const stops = colorscale.map(([at, colour]) => [at, colour.match(/[\d.]+/g).map((part, i) => (i < 3 ? +part : 255 * part))]);
  const pixels = new ImageData(columns, z.length);
  z.flat().forEach((value, cell) => {
    const level = (value - zmin) / (zmax - zmin);
    const nearest = stops.reduce((a, b) => (Math.abs(b[0] - level) < Math.abs(a[0] - level) ? b : a));
    pixels.data.set(nearest[1], 4 * cell);
  });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0); // the flag keeps it off the GPU

  strip.show = ([first, last]) => {
    inView.style.left = `${(100 * (first + 0.5)) / columns}%`;
    inView.style.width = `${(100 * (last - first)) / columns}%`;
  };
  strip.onpointerdown = strip.onpointermove = (event) => {
    if (event.type === "pointerdown" && !event.button) strip.setPointerCapture(event.pointerId);
    if (!strip.hasPointerCapture(event.pointerId)) return;
    const [{ left, width }, [first, last]] = [strip.getBoundingClientRect(), plot.layout.xaxis.range];
    moveTo(plot, Math.round((columns * (event.clientX - left)) / width - (last - first) / 2) - 0.5);
  };
  return strip;
}

function slide(frame, event) {
  if (!frame.strip) return;
  const plot = frame.firstElementChild;
  const [first, last] = plot.layout.xaxis.range;
  const step = { ArrowLeft: -4, ArrowRight: 4, PageUp: first - last, PageDown: last - first, Home: -Infinity, End: Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  moveTo(plot, first + step);
}

function moveTo(plot, wanted) {
  const { range: [first, last], maxallowed } = plot.layout.xaxis;
  const start = Math.max(-0.5, Math.min(wanted, maxallowed - (last - first)));
  if (start !== first) Plotly.relayout(plot, { "xaxis.range": [start, start + last - first] });
}

function savePicture(plot, { name: filename, caption }) {
  const { data, layout } = JSON.parse(JSON.stringify({ data: plot.data, layout: plot.layout }));
  if (caption) {
    const room = caption.margin.t - layout.margin.t;
    Object.assign(layout, { title: caption.title, width: Math.max(layout.width, 700), height: layout.height + room });
    layout.margin.t += room;
  }
  return Plotly.downloadImage({ data, layout }, { filename, scale: 3, width: layout.width, height: layout.height });
}
