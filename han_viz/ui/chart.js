// Mounts a Plotly figure. Streamlit's own chart starts afresh for each, and fetches Plotly only once
// there is one. This draws over the last, and with no figure it just fetches.
export default function ({ data, parentElement }) {
  window.hvPlotly ??= fetchPlotly(data.script);
  if (!data.figure) return;
  const frame = parentElement.querySelector(".hv-chart");
  frame.style.height = `${data.height}px`;
  frame.setAttribute("aria-label", data.alt);
  frame.wanted = data;
  frame.watcher ??= new ResizeObserver(() => draw(frame));
  frame.watcher.observe(frame);
  draw(frame);
  return () => {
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
  const [plot, width, { figure, name }] = [frame.firstElementChild, frame.clientWidth, frame.wanted];
  if (!window.Plotly) plot.textContent = "The chart did not load. Press Explain, or reload the page.";
  if (!window.Plotly || !width) return;
  if (frame.drawn === figure) {
    if (plot.layout.width !== width) Plotly.relayout(plot, { width });
    return;
  }
  if (!frame.drawn) plot.replaceChildren();
  const { data, layout } = JSON.parse((frame.drawn = figure));
  Plotly.react(plot, data, { ...layout, width }, {
    modeBarButtons: [["toImage"]],
    displaylogo: false,
    toImageButtonOptions: { filename: name, scale: 3 },
  });
}
