// Each step's formula in the paper's symbols, and the same with this text's numbers put in.
import { h } from "./dom.js";
import { decimal, exponential, filled, firstNumbers, fraction, halves, logSumExp, math, operand, percentage, probability, strip, sum } from "./how-parts.js";

const WORKINGS = { words, embeddings, states, scores, attention, pooled, sentences, verdict: classifier, penalty };

export function working(scene) {
  const found = WORKINGS[scene.step.name]?.(scene);
  return found && [
    found.formulas && h("div", { class: "how-formula" }, found.formulas.map((each) => h("p", {}, each)), h("small", {}, scene.step.symbols)),
    h("div", { class: "how-worked" }, h("h3", {}, found.title), found.lines),
  ];
}

function line(...parts) {
  return h("p", {}, parts);
}

function result(text) {
  return h("b", { class: "how-result" }, text);
}

function vector(symbol, values, most, note) {
  return h("div", { class: "how-vector" }, math(symbol), strip(values, most),
    h("small", {}, firstNumbers(values), note && h("span", {}, note)));
}

function forWord({ labels, model, word, hop }, withHop) {
  return filled(withHop && model.isSase ? labels.forWordAndHop : labels.forWord, { word: model.words[word].text, number: hop + 1 });
}

// The words that share a softmax with the chosen one.
function neighbours({ model, group }) {
  return [...model.words.keys()].filter((index) => model.words[index].group === group);
}

function words(scene) {
  const { form, row } = scene.model.words[scene.word];
  return { title: forWord(scene), lines: line(filled(form ? scene.labels.row : scene.labels.unknown, { form, row })) };
}

function embeddings(scene) {
  const { model, word, labels } = scene;
  const note = filled(labels.count, { count: model.sizes.embedding });
  return {
    formulas: [math(model.isSase ? "S = (w_{1}, w_{2}, …, w_{n})" : "x_{t} = W_{e} w_{t}")],
    title: forWord(scene),
    lines: vector(model.isSase ? "w_{t}" : "x_{t}", model.embeddings[word], scene.scales.embeddings, note),
  };
}

function states(scene) {
  const { model, word, labels, scales } = scene;
  const [forward, backward] = halves(model.states[word]);
  const input = model.isSase ? "w_{t}" : "x_{t}";
  const read = (indices) => {
    const texts = indices.map((index) => model.words[index].text);
    return filled(labels.hasRead, { words: (texts.length > 5 ? ["…", ...texts.slice(-5)] : texts).join(" ") });
  };
  return {
    formulas: [`>h_{t} = LSTM(${input}, >h_{t−1})`, `<h_{t} = LSTM(${input}, <h_{t+1})`, "h_{t} = [>h_{t}, <h_{t}]"].map(math),
    title: forWord(scene),
    lines: [
      vector(">h_{t}", forward, scales.states, read(neighbours(scene).filter((index) => index <= word))),
      vector("<h_{t}", backward, scales.states, read(neighbours(scene).filter((index) => index >= word).reverse())),
    ],
  };
}

function scores(scene) {
  const { model, word, hop, labels } = scene;
  const [key, context] = [model.keys[word], model.contexts[hop]];
  const products = key.slice(0, 2).map((value, index) => `${operand(value)} × ${operand(context[index])} + `);
  const formulas = model.isSase
    ? ["u_{t} = tanh(W_{s1} h_{t} + b)", "e_{t} = w_{s2} · u_{t} + b′"]
    : ["u_{t} = tanh(W_{w} h_{t} + b_{w})", "e_{t} = u_{t} · u_{w} + b′"];
  return {
    formulas: formulas.map(math),
    title: forWord(scene, true),
    lines: [
      vector("u_{t}", key, 1),
      vector(model.isSase ? "w_{s2}" : "u_{w}", context, scene.scales.contexts, labels.context),
      line(math("e_{t} = "), products, `… + ${operand(model.contextBiases[hop])} = `, result(decimal(model.scores[hop][word]))),
    ],
  };
}

function softmaxLine(symbol, all, own, temperature, share) {
  const total = logSumExp(all.map((score) => score / temperature));
  return line(
    math(`${symbol} = `), fraction(`exp(${decimal(own)} / ${temperature})`, exponential(total)), " = ",
    fraction(exponential(own / temperature), exponential(total)), " = ", result(percentage(share)));
}

function attention(scene) {
  const { model, word, hop, temperature } = scene;
  const symbol = model.isSase ? "a_{t}" : "α_{t}";
  const all = neighbours(scene).map((index) => model.scores[hop][index]);
  const terms = all.slice(0, 3).map((score) => h("span", {}, exponential(score / temperature), " + "));
  const total = exponential(logSumExp(all.map((score) => score / temperature)));
  return {
    formulas: [
      [math(`${symbol} = `), fraction(math("exp(e_{t} / τ)"), math("Σ_{j} exp(e_{j} / τ)"))],
      ...(model.isSase ? [math("A = softmax(W_{s2} tanh(W_{s1} H^{⊤}))")] : []),
    ],
    title: forWord(scene, true),
    lines: [
      all.length > 3 && line(math("Σ = "), terms, "… = ", total),
      softmaxLine(symbol, all, model.scores[hop][word], temperature, scene.setting.attention[hop][word]),
    ],
  };
}

// Each part is { share, vector, name }. The largest few are written out.
function weightedSum({ labels }, symbol, parts, total, most) {
  const sorted = parts.toSorted((a, b) => b.share - a.share);
  const [shown, others] = [sorted.slice(0, 3), sorted.slice(3)];
  const terms = shown.map(({ share, vector: values }) => `${decimal(share)} × ${operand(values[0])}`);
  return [
    h("div", { class: "how-sum" },
      shown.map(({ share, vector: values, name }, index) => [
        h("span", {}, `${index ? "+ " : ""}${percentage(share, 0)} ×`), strip(values, most), h("small", {}, name),
      ]),
      others.length > 0 && [h("span", {}, `+ ${percentage(sum(others.map(({ share }) => share)), 0)} ×`), h("span", { class: "how-dots" }, "…"), h("small", {}, labels.rest)],
      [h("span", {}, "="), strip(total, most), math(symbol)]),
    h("p", { class: "how-small" }, `${labels.firstNumber} ${[...terms, ...(others.length ? ["…"] : [])].join(" + ")} = `, result(decimal(total[0]))),
  ];
}

function pooled(scene) {
  const { model, hop, group, labels, setting } = scene;
  const row = model.isSase ? hop : group;
  const parts = neighbours(scene).map((index) => ({ share: setting.attention[hop][index], vector: model.states[index], name: model.words[index].text }));
  return {
    formulas: (model.isSase ? ["m = Σ_{t} a_{t} h_{t}", "M = A H"] : ["s = Σ_{t} α_{t} h_{t}"]).map(math),
    title: filled(model.isSase ? labels.hop : labels.sentence, { number: row + 1 }) + (scene.off.includes(row) ? ` · ${labels.off}` : ""),
    lines: scene.off.includes(row) ? vector("m", scene.pooled[row], 1) : weightedSum(scene, model.isSase ? "m" : "s", parts, setting.pooled[row], scene.scales.states),
  };
}

function sentences(scene) {
  const { labels, group, temperature } = scene;
  const { sentenceStates, sentenceScores, sentenceAttention, document: whole } = scene.setting;
  const name = (row) => filled(labels.sentence, { number: row + 1 });
  const parts = sentenceStates.map((state, row) => ({ share: sentenceAttention[row], vector: state, name: name(row) }));
  return {
    formulas: ["h_{i} = LSTMs(s_{i})", "e_{i} = tanh(W_{s} h_{i} + b_{s}) · u_{s} + b′", "α = softmax(e / τ)", "v = Σ_{i} α_{i} h_{i}"].map(math),
    title: name(group),
    lines: [
      softmaxLine("α_{i}", sentenceScores, sentenceScores[group], temperature, sentenceAttention[group]),
      weightedSum(scene, "v", parts, whole, scene.scales.sentences),
    ],
  };
}

function classifier({ model, labels, logits, probabilities }) {
  const row = ({ title }, index) => h("tr", {},
    h("th", { scope: "row" }, title), h("td", { class: "how-logit" }, decimal(logits[index])),
    h("td", {}, exponential(logits[index])), h("td", {}, result(probability(probabilities[index]))));
  return {
    formulas: [`z = (W_{2} ReLU(W_{1} ${model.isSase ? "M" : "v"} + b_{1}) + b_{2}) / c`, "p = softmax(z)"].map(math),
    title: labels.forText,
    lines: h("table", {},
      h("tr", {}, h("td", {}, math(`c = ${decimal(model.head.calibration)}`)), ["z", "exp(z)", "p"].map((name) => h("th", { scope: "col" }, math(name)))),
      model.labels.map(row)),
  };
}

function penalty({ setting, labels, model }) {
  const [first, second] = setting.overlap[0];
  const terms = [`(${decimal(first)} − 1)²`, ...(second === undefined ? [] : [`${decimal(second)}²`, "…"])];
  return {
    formulas: [math("P = ‖A A^{⊤} − I‖_{F}^{2}")],
    title: `${labels.forText} · ${model.title}`,
    lines: line(math("P = "), `${terms.join(" + ")} = `, result(decimal(setting.penalty))),
  };
}
