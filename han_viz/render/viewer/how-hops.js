// The two steps that take the diagram's place: the penalty, and what each hop likes.
import { classes, h } from "./dom.js";
import { verdict } from "./how-diagram.js";
import { decimal, filled, shaded } from "./how-parts.js";

// The textbook SASEs stand side by side. Another stands beside the one with the paper's penalty.
export function penaltyStage(scene) {
  const textbook = scene.lesson.models.filter((model) => model.isSase && model.isTextbook);
  const pair = scene.model.isTextbook ? textbook : [scene.model, textbook[0]];
  return h("div", { class: "how-pair" }, pair.map((model) => penaltyPanel(scene, model)));
}

function penaltyPanel(scene, model) {
  const { labels } = scene;
  const { setting, probabilities, off } = scene.outcomeOf(model);
  const hopText = (shares, hop) => h("div", { class: classes("how-hop-text", off.includes(hop) && "how-off"), lang: model.language },
    h("b", {}, String(hop + 1)),
    h("p", {}, model.words.map(({ text }, word) => [
      h("span", { class: "hv-word hv-attention", style: `--shade:${Math.sqrt(shares[word]).toFixed(2)}`, "data-tip": `${text}: ${decimal(shares[word])}` }, text), " ",
    ])));
  const identity = setting.overlap.map((row, hop) => row.map((_, other) => Number(hop === other)));
  return h("section", { class: "how-panel", "data-model": model.name },
    h("h3", {}, model.title), h("p", { class: "hv-note" }, model.trainingNote),
    h("div", {}, h("h4", {}, labels.attentionMatrix), setting.attention.map(hopText)),
    h("div", { class: "how-matrices" },
      matrix(labels.overlapMatrix, setting.overlap, (value) => decimal(value)),
      matrix(labels.identity, identity, String)),
    h("div", { class: "how-ending" },
      h("div", {}, h("h4", {}, labels.distance), h("b", { class: "how-distance" }, decimal(setting.penalty))),
      verdict(scene, model, probabilities)));
}

function matrix(title, rows, write) {
  const cell = (value) => shaded(rows.length > 5 ? "" : write(value), "plain", value, { "data-tip": decimal(value) });
  return h("div", {}, h("h4", {}, title), h("div", { class: "how-matrix", style: `--hops:${rows.length}` }, rows.flat().map(cell)));
}

export function favouritesStage({ model, labels, lesson }) {
  const most = Math.max(...model.favourites.flatMap(([words]) => words).map(([, times]) => times));
  const item = ([word, times]) => h("li", { class: "hv-attention", style: `--length:${(times / most).toFixed(2)}` },
    h("span", { lang: model.language }, word), h("small", {}, `${decimal(times, 1)}×`));
  return h("div", {},
    h("div", { class: "how-favourites" }, model.favourites.map(([words, place], hop) => h("section", { class: "how-panel" },
      h("h3", {}, model.isSase ? filled(labels.hop, { number: hop + 1 }) : model.title),
      place !== 0 && h("p", { class: "hv-notice" }, filled(place > 0 ? labels.fromStart : labels.fromEnd, { number: Math.abs(place) })),
      words.length ? h("ol", {}, words.map(item)) : h("p", { class: "hv-note" }, labels.noFavourites)))),
    h("p", { class: "hv-note how-legend" }, `${filled(labels.favouritesNote, { count: lesson.fewestUses })} ${model.trainingNote}`));
}
