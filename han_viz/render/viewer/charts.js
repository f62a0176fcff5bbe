// What stands below the heatmaps: figures of agreement, matrices, and named bars.
import { button, classes, h } from "./dom.js";
import { colourOf, scaleKey } from "./heatmap.js";
import { withTerms } from "./tips.js";
import { shownArrangement, shownFrame, shownPage, shownSide } from "./view.js";

const MOST_LEVEL_COLUMNS = 16; // above more columns, the labels are turned on end

export function factList({ drawing, view }) {
  const facts = drawing.facts.filter(({ sides }) => sides.includes(shownSide(drawing, view)));
  return facts.length > 0 && h("dl", { class: "hv-figures" }, facts.map(({ title, value, reading }) =>
    h("div", {}, h("dt", {}, title), h("dd", { class: "hv-value" }, value), h("dd", { class: "hv-note" }, reading))));
}

export function chartFigure(viewer, chart) {
  const { terms } = viewer.drawing;
  const isWide = chart.columns && chart.name !== "agreement";
  const allKey = `all-${chart.name}`;
  return h("figure", { class: classes("hv-chart", isWide && "hv-wide"), "data-name": chart.name },
    h("figcaption", {},
      h("b", {}, withTerms(chart.title, terms)),
      chart.peaks?.length > 0 && button(chart.peaksTitle, () => viewer.toggle(allKey), {
        class: "hv-check", "aria-pressed": String(!viewer.opened.has(allKey)),
      })),
    chart.columns ? gridTable(viewer, chart, viewer.opened.has(allKey)) : namedBars(chart),
    h("div", { class: "hv-legend" },
      chart.columns && !chart.hasNumbers && h("p", { class: "hv-key" },
        h("span", { class: "hv-measure" }, withTerms(chart.legend, terms)), scaleKey(chart.scale)),
      chart.note && h("p", { class: "hv-note" }, chart.note)));
}

// The peaks of the whole text, or else every word of the page that is open.
function gridColumns({ drawing, view }, grid, showsAll) {
  if (!grid.peaks.length) return [...grid.columns.keys()];
  if (!showsAll) return grid.peaks;
  const panel = drawing.panels[grid.panel];
  const page = shownPage(panel, view);
  return [...grid.columns.keys()].slice(panel.rows[page.first][2], panel.rows[page.stop - 1][3]);
}

// A click on a row shades the heatmap by that hop, or shows that model of a run.
function rowChoice(viewer, grid, row) {
  const { drawing, view } = viewer;
  if (grid.chooses === "hop") {
    const isChosen = view.hop === row + 1 && shownSide(drawing, view) === "attention";
    return [isChosen, () => viewer.change({ side: "attention", hop: isChosen ? null : row + 1 })];
  }
  if (grid.chooses !== "frame") return [false, null];
  const arrangement = shownArrangement(drawing, view);
  const isChosen = arrangement.plays && shownFrame(arrangement, view) === row;
  return [isChosen, () => viewer.change({ arrangement: "", frame: row })];
}

function gridTable(viewer, grid, showsAll) {
  const { numbers, panels } = viewer.drawing;
  const [columns, unread] = [gridColumns(viewer, grid, showsAll), new Set(grid.unread)];
  const cell = (row, column) => {
    const shade = grid.shades[row][column];
    return h("td", { class: `hv-cell ${colourOf(grid.scale, shade)}`, style: `--shade:${Math.abs(shade) / 100}` },
      numbers[grid.numbers[row][column]]);
  };
  const rows = grid.rows.map((title, row) => {
    const [isChosen, onclick] = rowChoice(viewer, grid, row);
    return h("tr", { class: classes(onclick && "hv-choosable", isChosen && "hv-chosen"), onclick },
      h("th", { scope: "row" }, h("bdi", {}, title), h("small", {}, grid.rowNotes[row])),
      columns.map((column) => cell(row, column)));
  });
  const kind = classes("hv-grid", grid.hasNumbers && "hv-numbered", columns.length > MOST_LEVEL_COLUMNS && "hv-turned");
  return h("div", { class: kind, tabindex: 0, role: "group", "aria-label": grid.title },
    h("table", { style: `--columns:${columns.length}` },
      h("thead", { lang: panels[grid.panel ?? 0].language }, h("tr", {}, h("td"), columns.map((column) =>
        h("th", { scope: "col" }, h("bdi", { class: unread.has(column) && "hv-unread" }, grid.columns[column]))))),
      h("tbody", {}, rows)));
}

export function cellTip(cell) {
  const column = cell.closest("table").tHead.rows[0].cells[cell.cellIndex];
  return `${column.textContent}\n${cell.parentElement.querySelector("bdi").textContent}: ${cell.textContent}`;
}

function namedBars({ bars, zero }) {
  return h("div", { class: "hv-steps", style: `--zero:${zero}` }, bars.map((bar) =>
    h("div", { class: `hv-step hv-${bar.colour}` },
      h("bdi", {}, bar.title),
      h("i", { style: `--from:${bar.start};--length:${bar.end - bar.start}` }),
      h("span", {}, bar.number))));
}
