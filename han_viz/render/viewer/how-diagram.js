// The whole network: a row for each word, and a column for each step, from left to right.
// `scene` is what how.js holds at one moment.
import { classes, h } from "./dom.js";
import { decimal, filled, halves, math, probability, shaded, strip } from "./how-parts.js";

const [LEAST_ROW, MOST_ROW] = [23, 30]; // pixels, as are all places here
const SENTENCE_GAP = 12;
const IN_SIGHT = 340; // what follows the words stays this near the top, however long the text is

export function diagram(scene) {
  const { model, labels } = scene;
  const places = placesOf(scene);
  const columns = [wordColumn, embeddingColumn, stateColumn, scoreColumn, attentionColumn];
  columns.push(...(model.isSase ? [matrixColumn] : [sentenceVectorColumn, sentenceColumn]), verdictColumn);
  return h("div", { class: "how-scroller", tabindex: 0, role: "group", "aria-label": labels.diagram },
    h("div", {
      class: classes("how-diagram", model.isSase ? "how-sase" : "how-han"),
      style: `--height:${places.height}px;--row:${places.row}px;--hops:${model.sizes.hops}`,
    }, columns.map((column) => column(scene, places))));
}

// The heights of the words' middles, of their blends', and of the verdict's.
function placesOf({ model }) {
  const row = Math.max(LEAST_ROW, Math.min(Math.floor(IN_SIGHT / model.words.length), MOST_ROW));
  const words = model.words.map(({ group }, index) => (index + 0.5) * row + group * SENTENCE_GAP);
  const bottom = words.at(-1) + row / 2;
  const least = Math.max(model.isSase ? 36 * model.sizes.hops : 0, 64 * model.labels.length, 150);
  const height = Math.max(bottom, least);
  const upper = Math.max(Math.min(height, IN_SIGHT), least);
  const shifted = words.map((y) => y + (height - bottom) / 2);
  const blends = model.settings[0].pooled.map((_, blend, all) => {
    if (model.isSase) return (blend + 0.5) * upper / all.length;
    const own = shifted.filter((_, index) => model.words[index].group === blend);
    return (own[0] + own.at(-1)) / 2;
  });
  return { words: shifted, blends, verdict: upper / 2, height, row };
}

function column(scene, name, symbol, ...body) {
  const index = scene.steps.findIndex((step) => step.name === name);
  const state = index === scene.stepIndex ? "how-present" : scene.stepIndex && index > scene.stepIndex && name !== "verdict" && "how-ahead";
  const heading = h("button", {
    type: "button", class: "how-heading", "aria-current": index === scene.stepIndex && "step",
    onclick: () => scene.change({ step: name }),
  }, h("b", {}, scene.steps[index].short), h("span", { class: "how-symbol" }, symbol));
  return h("section", { class: classes("how-column", state), "data-step": name, style: `--order:${index}` },
    heading, h("div", { class: "how-body" }, body));
}

function wordRows(scene, places, content) {
  return places.words.map((y, index) => h("div", {
    class: classes("how-row", index === scene.word && "how-lit"), style: `top:${y}px`, "data-word": index,
  }, content(index)));
}

function wordColumn(scene, places) {
  const { words, language } = scene.model;
  return column(scene, "words", math("w"), wordRows(scene, places, (index) => h("button", {
    type: "button", class: classes("how-word", !words[index].form && "hv-unknown"), lang: language,
    title: words[index].text, tabindex: index === scene.chosenWord ? 0 : -1, "aria-pressed": String(index === scene.chosenWord),
  }, words[index].text)));
}

function embeddingColumn(scene, places) {
  const { model, scales } = scene;
  return column(scene, "embeddings", math(model.isSase ? "S" : "x"),
    wordRows(scene, places, (index) => strip(model.embeddings[index], scales.embeddings)));
}

function stateColumn(scene, places) {
  const { model, scales } = scene;
  const arrow = (glyph, isRead) => h("i", { class: classes("how-flow", isRead && "how-read"), "aria-hidden": "true" }, glyph);
  return column(scene, "states", [math(">h"), math("<h")], wordRows(scene, places, (index) => {
    const [forward, backward] = halves(model.states[index]);
    const isNear = model.words[index].group === model.words[scene.word].group;
    return [
      arrow("↓", isNear && index <= scene.word), strip(forward, scales.states),
      strip(backward, scales.states), arrow("↑", isNear && index >= scene.word),
    ];
  }));
}

function hopNumbers({ model, hop }) {
  return model.scores.map((_, index) => h("span", { class: classes("how-hop-number", index === hop && "how-chosen") }, String(index + 1)));
}

function cells(scene, places, rows, cell) {
  return wordRows(scene, places, (word) => rows.map((row, hop) => h("span", {
    class: classes("how-cell", scene.off.includes(hop) && "how-off", scene.model.isSase && hop === scene.hop && word === scene.word && "how-chosen"),
    "data-hop": hop,
  }, cell(row[word], hop))));
}

// With more than four hops the cells are too narrow for numbers, and the step's card has them.
function scoreColumn(scene, places) {
  const { scores, isSase } = scene.model;
  const ranges = scores.map((row) => [Math.min(...row), Math.max(...row)]);
  const shade = (score, [least, most]) => ((score - least) / (most - least || 1)) ** 2;
  const text = (score) => (scores.length > 4 ? "" : decimal(score, isSase ? Number(Math.abs(score) < 9.95) : 2));
  return column(scene, "scores", isSase ? hopNumbers(scene) : math("e"),
    cells(scene, places, scores, (score, hop) => shaded(text(score), "plain", 0.08 + 0.92 * shade(score, ranges[hop]))));
}

function attentionColumn(scene, places) {
  const { attention } = scene.setting;
  const text = (share) => (attention.length > 4 ? "" : `${Math.round(100 * share)}${scene.model.isSase ? "" : "%"}`);
  return column(scene, "attention", scene.model.isSase ? hopNumbers(scene) : math("α"),
    cells(scene, places, attention, (share) => shaded(text(share), "attention", Math.sqrt(share))));
}

// Each ribbon is { from, to, share, look }, and is as wide as its share. Those that end at one
// height are stacked there, so that they visibly add up to a whole.
function ribbons(list, height, whole = 18) {
  const svg = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const root = svg("svg", { class: "how-ribbons", viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" });
  const stacked = new Map();
  for (const { from, to, share, look } of list) {
    const [width, before] = [Math.max(whole * share, 0.35), stacked.get(to) ?? 0];
    stacked.set(to, before + whole * share);
    const [start, end] = [from - width / 2, to - whole / 2 + before];
    const [top, right, bottom, left] = [start, end, end + width, start + width].map((y) => y.toFixed(1));
    root.append(svg("path", { class: look, d: `M0 ${top}C55 ${top} 45 ${right} 100 ${right}L100 ${bottom}C45 ${bottom} 55 ${left} 0 ${left}Z` }));
  }
  return root;
}

function blends(scene, places, caption, isLit) {
  return h("div", { class: "how-blends" }, scene.pooled.map((vector, row) => h("div", {
    class: classes("how-blend", isLit(row) && "how-chosen", scene.off.includes(row) && "how-off"),
    style: `top:${places.blends[row]}px`, "data-hop": scene.model.isSase && row,
  }, h("small", {}, caption(row)), strip(vector, scene.scales.states))));
}

function matrixColumn(scene, places) {
  const { labels, off } = scene;
  const list = scene.setting.attention.flatMap((shares, hop) => shares.map((share, word) => ({
    from: places.words[word], to: places.blends[hop], share,
    look: off.includes(hop) ? "how-off" : classes(word === scene.word && "how-lit", hop === scene.hop && "how-chosen"),
  })));
  const caption = (hop) => filled(labels.hop, { number: hop + 1 }) + (off.includes(hop) ? ` · ${labels.off}` : "");
  return column(scene, "pooled", math("M = A H"), ribbons(list, places.height), blends(scene, places, caption, (hop) => hop === scene.hop));
}

function sentenceVectorColumn(scene, places) {
  const list = scene.setting.attention[0].map((share, word) => ({
    from: places.words[word], to: places.blends[scene.model.words[word].group], share, look: word === scene.word ? "how-lit" : "how-chosen",
  }));
  const caption = (row) => filled(scene.labels.sentence, { number: row + 1 });
  return column(scene, "pooled", math("s"), ribbons(list, places.height), blends(scene, places, caption, (row) => row === scene.group));
}

function sentenceColumn(scene, places) {
  const { sentenceStates, sentenceAttention } = scene.setting;
  return column(scene, "sentences", [math(">h"), math("<h"), math("α")], sentenceStates.map((state, row) => h("div", {
    class: classes("how-row", row === scene.group && "how-lit"), style: `top:${places.blends[row]}px`,
    "data-word": row === scene.group ? scene.word : scene.model.words.findIndex(({ group }) => group === row),
  },
  h("i", { class: "how-flow", "aria-hidden": "true" }, "›"),
  halves(state).map((half) => strip(half, scene.scales.sentences)),
  h("span", { class: "how-cell" }, shaded(`${Math.round(100 * sentenceAttention[row])}%`, "attention", Math.sqrt(sentenceAttention[row]))))));
}

function verdictColumn(scene, places) {
  const { model, setting, off } = scene;
  const list = places.blends.map((from, row) => ({
    from, to: places.verdict,
    share: model.isSase ? 1 / model.sizes.hops : setting.sentenceAttention[row],
    look: model.isSase ? classes("how-plain", off.includes(row) && "how-off") : row === scene.group ? "how-lit" : "how-chosen",
  }));
  const [whole, scale] = model.isSase ? [scene.pooled.flat(), scene.scales.states] : [setting.document, scene.scales.sentences];
  return column(scene, "verdict", math("p"),
    ribbons(list, places.height, model.isSase ? 88 : 22),
    h("div", { class: "how-outcome", style: `top:${places.verdict}px` },
      h("div", { class: "how-whole" }, h("small", {}, math(model.isSase ? "M" : "v")), strip(whole, scale, "bottom")),
      verdict(scene, model, scene.probabilities, scene.isChanged && scene.usualProbabilities)));
}

// A bar for each label, with what it was before the visitor's changes.
export function verdict({ labels }, model, probabilities, before) {
  const most = Math.max(...probabilities);
  return h("div", { class: "how-verdict" }, model.labels.map(({ title, colour }, index) => h("div", {
    class: classes("how-label", `hv-${colour}`, probabilities[index] === most && "how-winner"), style: `--length:${probabilities[index].toFixed(3)}`,
  },
  h("span", { title }, title), h("b", { class: "how-probability" }, probability(probabilities[index])), h("i", {}),
  h("small", {}, before && filled(labels.was, { number: probability(before[index]) })))));
}
