// The shaded text of one panel: a row for each sentence with its bar, and the legend.
import { classes, h } from "./dom.js";
import { withTerms } from "./tips.js";
import { shownLayer, shownPage } from "./view.js";

export function colourOf(scale, shade) {
  return `hv-${shade < 0 ? scale.minus : scale.plus}`;
}

// Offsets count code points, as Python's do.
function slice(panel, start, end) {
  panel.letters ??= Array.from(panel.text);
  return panel.letters.slice(start, end).join("");
}

function wordEnd(panel, word) {
  return panel.starts[word] + panel.lengths[word];
}

export function sentenceRows(viewer, place) {
  const { drawing, view } = viewer;
  const panel = drawing.panels[place];
  const [layer, page] = [shownLayer(panel, view), shownPage(panel, view)];
  const hasBars = panel.rows.length > 1;
  const rows = panel.rows.slice(page.first, page.stop).map((row, offset) =>
    h("div", { class: "hv-row" },
      hasBars && h("span", { class: "hv-number" }, String(page.first + offset + 1)),
      hasBars && sentenceBar(viewer, layer, page.first + offset),
      h("p", { class: "hv-text", dir: "auto" }, rowText(viewer, panel, layer, row))));
  const element = h("div", {
    class: classes("hv-rows", hasBars && "hv-with-bars", layer.scale.minus && "hv-signed", viewer.isWaiting && "hv-waiting"),
    style: `--digits:${String(page.stop).length}`,
    role: "group",
    "aria-label": `${panel.heading.name}: ${drawing.labels.text}`,
    lang: panel.language,
  }, rows);
  // The whole heatmap is one tab stop: the word that last had the focus, or else the first.
  const words = [...element.querySelectorAll(".hv-word")];
  const stop = words.findLast((word) => +word.dataset.word <= viewer.tabStops[place]) ?? words[0];
  stop?.setAttribute("tabindex", 0);
  return element;
}

function sentenceBar({ drawing }, layer, row) {
  const [length, number] = [layer.lengths[row], drawing.numbers[layer.bars[row]]];
  return h("span", {
    class: classes("hv-bar", colourOf(layer.scale, length), length < 0 && "hv-leftward"),
    style: `--length:${Math.abs(length) / 100}`,
    "data-tip": `${layer.barTitle}: ${number}`,
  }, h("span", {}, number));
}

// Gaps and words by turns. A phrase is one element, around its words, and so is a run of words that
// differ from another wording.
function rowText(viewer, panel, layer, [start, end, first, stop]) {
  const parts = [];
  const changed = (panel.changedSet ??= new Set(panel.changed));
  let [cursor, frame] = [start, null];
  for (let word = first; word < stop; ) {
    const next = Math.min(stop, (!viewer.isFixing && layer.phrases[word]) || word + 1);
    const [gap, shaded] = [slice(panel, cursor, panel.starts[word]), shadedWords(panel, layer, word, next)];
    const isChanged = Array.from({ length: next - word }, (_, offset) => word + offset).some((each) => changed.has(each));
    if (isChanged && frame) {
      frame.append(gap, shaded);
    } else {
      frame = isChanged ? h("span", { class: "hv-changed" }, shaded) : null;
      parts.push(gap, frame ?? shaded);
    }
    [cursor, word] = [wordEnd(panel, next - 1), next];
  }
  return [...parts, slice(panel, cursor, end)];
}

function markClass(panel, word) {
  return panel.marks[word] && `hv-${panel.marks[word]}`;
}

function shadedWords(panel, layer, first, stop) {
  const shade = layer.shades[first];
  const [start, end] = [panel.starts[first], wordEnd(panel, stop - 1)];
  const isPhrase = stop > first + 1;
  const content = [];
  for (let word = first; isPhrase && word < stop; word++) {
    if (word > first) content.push(slice(panel, wordEnd(panel, word - 1), panel.starts[word]));
    content.push(h("span", { class: markClass(panel, word) }, slice(panel, panel.starts[word], wordEnd(panel, word))));
  }
  const spread = layer.spread[first] ? `;--spread:${layer.spread[first] / 100}` : "";
  return h("span", {
    class: classes("hv-word", colourOf(layer.scale, shade), !isPhrase && markClass(panel, first), spread && "hv-spread"),
    style: `--shade:${Math.abs(shade) / 100}${spread}`,
    "data-word": first,
    "data-at": `${start} ${end}`,
  }, isPhrase ? content : slice(panel, start, end));
}

// The word, how it was read, and its numbers.
export function wordTip({ drawing, view, isWaiting }, panel, element) {
  const layer = shownLayer(panel, view);
  const first = +element.dataset.word;
  const count = element.childElementCount || 1;
  const letters = Array.from(element.textContent);
  const lines = [letters.length > 60 ? `${letters.slice(0, 59).join("")}…` : element.textContent];
  const filled = (pattern, numbers) => pattern.replace("{}", drawing.numbers[numbers[first]]);
  if (panel.marks[first] !== "unread" && !isWaiting) {
    const isBelowZero = drawing.numbers[layer.numbers[first]]?.startsWith("−");
    const pattern = layer.tips[isBelowZero ? 1 : 0];
    if (pattern) lines.push(filled(pattern, layer.numbers));
    const details = count === 1 ? [...layer.details, ...panel.details] : [];
    lines.push(...details.map((detail) => filled(detail.pattern, detail.numbers)));
  }
  for (let word = first; word < first + count; word++) lines.push(panel.readings[word]);
  return lines.filter(Boolean).join("\n");
}

export function scaleKey(scale) {
  const sides = scale.minus ? [scale.minus, scale.plus] : [scale.plus];
  return h("span", { class: classes("hv-scale", scale.isRoot && "hv-root") },
    h("bdi", {}, scale.ends[0]),
    h("span", { class: "hv-ramp" }, sides.map((side) => h("i", { class: `hv-${side}` }))),
    h("bdi", {}, scale.ends[1]));
}

// For one panel, or for several that share a scale.
export function legend(viewer, panels) {
  const { drawing, view } = viewer;
  const layer = shownLayer(panels[0], view);
  const marks = new Set(panels.flatMap((panel) => Object.values(panel.marks)));
  return h("div", { class: classes("hv-legend", viewer.isWaiting && "hv-waiting") },
    h("p", { class: "hv-key" },
      h("span", { class: "hv-measure" }, withTerms(layer.title, drawing.terms)),
      scaleKey(layer.scale),
      Object.entries(drawing.labels.marks).map(([mark, title]) => marks.has(mark) && h("span", { class: `hv-${mark}` }, title))),
    h("p", { class: "hv-note" }, `${layer.note} ${layer.spreadNote}`.trim()));
}

// The word that a key moves to, from this one.
export function wordAfterKey(word, key) {
  const words = [...word.closest(".hv-rows").querySelectorAll(".hv-word")];
  const row = word.closest(".hv-row");
  const steps = {
    ArrowRight: () => words[words.indexOf(word) + 1],
    ArrowLeft: () => words[words.indexOf(word) - 1],
    ArrowDown: () => words.slice(words.indexOf(word)).find((each) => !row.contains(each)),
    ArrowUp: () => words.slice(0, words.indexOf(word)).findLast((each) => !row.contains(each))
      ?.closest(".hv-row").querySelector(".hv-word"),
    Home: () => words[0],
    End: () => words.at(-1),
  };
  return key in steps ? steps[key]() ?? word : null;
}
