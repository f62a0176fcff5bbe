// What a view shows of a drawing. Python's Drawing makes the same choices for a static figure.

export const DEFAULT_VIEW = { side: null, scale: "balanced", hop: null, arrangement: "", frame: null, page: 0 };

export function hasEvidence(drawing) {
  return drawing.panels.some((panel) => panel.layers.evidence);
}

export function shownSide(drawing, view) {
  return hasEvidence(drawing) && view.side !== "attention" ? "evidence" : "attention";
}

export function shownLayer(panel, view) {
  const wanted = [`hop-${view.hop}`, view.scale, ...Object.keys(panel.layers)];
  if (view.side !== "attention") wanted.unshift("evidence");
  return panel.layers[wanted.find((name) => panel.layers[name])];
}

export function shownArrangement(drawing, view) {
  return drawing.arrangements.find(({ name }) => name === view.arrangement) ?? drawing.arrangements[0];
}

export function shownFrame(arrangement, view) {
  return view.frame in arrangement.panels ? view.frame : arrangement.panels.length - 1;
}

// The places of the panels in the drawing.
export function shownPanels(drawing, view) {
  const arrangement = shownArrangement(drawing, view);
  return arrangement.plays ? [arrangement.panels[shownFrame(arrangement, view)]] : arrangement.panels;
}

export function shownPage(panel, view) {
  return panel.pages[view.page] ?? panel.pages.at(-1);
}

export function shownCharts(drawing, view) {
  return drawing.charts.filter(({ sides }) => sides.includes(shownSide(drawing, view)));
}
