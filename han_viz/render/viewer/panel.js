// One model's column: its verdict, its card, its notices, and its heatmap.
import { button, classes, h } from "./dom.js";
import { legend, sentenceRows } from "./heatmap.js";
import { shownLayer } from "./view.js";

const PROBABILITIES_IN_HEADING = 3; // the card has them all

export function noticeList(texts) {
  return texts.map((text) => h("p", { class: "hv-notice" }, text));
}

export function modelPanel(viewer, place) {
  const panel = viewer.drawing.panels[place];
  const { heading } = panel;
  return h("div", { class: "hv-panel", role: "group", "aria-label": heading.line, "data-model": heading.name, "data-place": place },
    verdictHeading(viewer, heading, place),
    h("div", { class: "hv-above" },
      viewer.opened.has(`card-${place}`) && modelCard(heading),
      noticeList(panel.notices),
      reasonsLine(viewer, panel)),
    sentenceRows(viewer, place),
    h("div", { class: "hv-below" },
      heading.shift && h("p", { class: "hv-shift" }, heading.shift),
      !viewer.drawing.hasOneScale && legend(viewer, [panel])));
}

function verdictHeading(viewer, heading, place) {
  const { name, probabilities } = heading;
  const verdict = probabilities.find((each) => each.isVerdict);
  const hasCard = heading.card.length > 0 || probabilities.length > PROBABILITIES_IN_HEADING;
  const key = `card-${place}`;
  return h("div", { class: "hv-heading" },
    h("div", { class: "hv-call" },
      h("p", { class: "hv-model" },
        heading.badge && h("span", { class: "hv-badge" }, heading.badge),
        hasCard
          ? button(h("bdi", {}, name), () => viewer.toggle(key), { class: "hv-name", "aria-expanded": String(viewer.opened.has(key)) })
          : h("bdi", { class: "hv-name" }, name),
        h("span", { class: "hv-architecture" }, heading.architecture)),
      heading.label && h("p", { class: "hv-verdict" },
        h("bdi", { class: `hv-label hv-${verdict?.colour ?? "plain"}` }, heading.label),
        verdict && h("span", { class: "hv-sure" }, verdict.number),
        heading.doubts.map((doubt) => h("span", { class: "hv-doubt" }, doubt)),
        heading.without && h("span", { class: "hv-doubt hv-without", "data-tip": heading.without }, heading.without))),
    probabilityBars(probabilities.slice(0, PROBABILITIES_IN_HEADING)));
}

function probabilityBars(probabilities) {
  return h("div", { class: "hv-probabilities" }, probabilities.map((each) =>
    h("div", { class: classes("hv-probability", `hv-${each.colour}`, each.isVerdict && "hv-chosen") },
      h("bdi", {}, each.label),
      h("i", { style: `--length:${each.length}`, "data-tip": each.before && `${each.before} → ${each.number}` || null },
        each.before && h("b", { style: `--length:${each.lengthBefore}` })),
      h("span", {}, each.number))));
}

function modelCard({ architecture, card, probabilities }) {
  return h("div", { class: "hv-card" },
    architecture && h("b", {}, architecture),
    card.map((line) => h("p", {}, line)),
    probabilities.length > PROBABILITIES_IN_HEADING && probabilityBars(probabilities));
}

function reasonsLine(viewer, panel) {
  if (viewer.isWaiting) return h("p", { class: "hv-reasons hv-working" }, viewer.drawing.labels.working);
  const { reasons } = shownLayer(panel, viewer.view);
  const parts = reasons.map(([text, colour]) => (colour ? h("q", { class: `hv-${colour}` }, h("bdi", {}, text)) : text));
  return parts.length > 0 && h("p", { class: "hv-reasons" }, parts);
}
