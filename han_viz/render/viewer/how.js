// How it works: its state, its controls, and the card that explains each step.
// han_viz/ui/views/how/lesson.py makes the lesson. A file has no `host`, and so no text box.
import { button, classes, h, morph } from "./dom.js";
import { diagram } from "./how-diagram.js";
import { working } from "./how-formulas.js";
import { favouritesStage, penaltyStage } from "./how-hops.js";
import { filled, fullColourAt, probability, softmax, strip, sum } from "./how-parts.js";
import { attachTips } from "./tips.js";

const STAGES = { penalty: penaltyStage, favourites: favouritesStage };

export class HowItWorks {
  state = { step: "overview", word: null, pointed: null, hop: 0, notch: null, off: [], draft: null };

  constructor(parent, send) {
    this.send = send;
    this.shown = h("div");
    this.root = h("div", { class: "hv hv-viewer how" }, this.shown);
    parent.append(this.root);
    this.refreshTip = attachTips(this.root);
    this.root.addEventListener("pointerover", (event) => this.point(event));
    this.root.addEventListener("pointerleave", (event) => this.point(event));
    this.root.addEventListener("click", (event) => this.choose(event));
    this.onKey = (event) => this.press(event);
    document.addEventListener("keydown", this.onKey);
  }

  update(lesson, chosen, host = null) {
    if (lesson.text !== this.lesson?.text) {
      Object.assign(this.state, { word: null, pointed: null });
      this.shown.querySelector(".how-stage")?.replaceChildren(); // so that the new text flows in
    }
    if (host?.typed !== this.host?.typed) this.state.draft = null;
    // The visitor's own switch stands until the server changes its mind, or the model is gone.
    const isThere = lesson.models.some(({ name }) => name === this.state.model);
    const model = chosen !== this.given || !isThere ? chosen : this.state.model;
    Object.assign(this, { lesson, host, given: chosen });
    this.change({ model });
  }

  change(fields) {
    const stepBefore = this.state.step;
    if (fields.model && fields.model !== this.state.model) Object.assign(this.state, { word: null, hop: 0, off: [] });
    Object.assign(this.state, fields);
    this.scene = this.present();
    this.root.lang = this.lesson.language;
    morph(this.shown, page(this.scene, this.host));
    this.refreshTip();
    if (this.state.step !== stepBefore) this.bringIntoSight();
  }

  // Everything that the drawing functions need at this moment.
  present() {
    const { lesson, state } = this;
    const model = lesson.models.find(({ name }) => name === state.model);
    const usualNotch = lesson.temperatures.indexOf(1);
    const [notch, usual] = [state.notch ?? usualNotch, model.settings[usualNotch]];
    const outcomeOf = (each) => outcome(each, notch, each === model ? state.off : []);
    const steps = lesson.steps[model.isSase ? "sase" : "han"];
    const stepIndex = Math.max(0, steps.findIndex(({ name }) => name === state.step));
    const chosenWord = state.word ?? usual.attention[0].indexOf(Math.max(...usual.attention[0]));
    const word = model.words[state.pointed] ? state.pointed : chosenWord;
    model.scales ??= {
      embeddings: fullColourAt(model.embeddings),
      states: fullColourAt(model.states),
      contexts: fullColourAt(model.contexts),
      sentences: model.isSase ? 1 : fullColourAt(usual.sentenceStates),
    };
    const now = outcomeOf(model);
    return {
      ...now, lesson, model, outcomeOf, steps, stepIndex, notch, word, chosenWord, hop: state.hop,
      labels: lesson.labels, scales: model.scales, step: steps[stepIndex], group: model.words[word].group,
      temperature: lesson.temperatures[notch], usualProbabilities: softmax(usual.logits),
      isChanged: notch !== usualNotch || now.off.length > 0, draft: state.draft,
      change: (fields) => this.change(fields),
      switchHop: (hop) => this.change({ off: state.off.includes(hop) ? state.off.filter((each) => each !== hop) : [...state.off, hop] }),
      send: (event) => this.send({ model: model.name, ...event }),
      go: (by) => this.go(by),
    };
  }

  go(by) {
    const step = this.scene.steps[this.scene.stepIndex + by];
    if (step) this.change({ step: step.name });
  }

  // On a narrow screen the step's text is above the diagram, which scrolls behind its words.
  bringIntoSight() {
    const isNarrow = getComputedStyle(this.root.querySelector(".how-card")).display === "contents";
    if (isNarrow) this.root.querySelector(".how-telling").scrollIntoView({ block: "start" });
    const [scroller, column] = [".how-scroller", ".how-present"].map((name) => this.root.querySelector(name));
    scroller?.scrollTo({ left: column ? column.offsetLeft + column.offsetWidth - scroller.clientWidth : 0 });
  }

  point({ target, pointerType }) {
    const row = pointerType === "touch" ? null : target.closest("[data-word]");
    const pointed = row ? Number(row.dataset.word) : null;
    if (pointed !== this.state.pointed) this.change({ pointed });
  }

  choose({ target }) {
    const [row, cell] = [target.closest("[data-word]"), target.closest("[data-hop]")];
    if (row || cell) this.change({ ...(row && { word: Number(row.dataset.word) }), ...(cell && { hop: Number(cell.dataset.hop) }) });
  }

  press(event) {
    if (!this.root.isConnected) return document.removeEventListener("keydown", this.onKey);
    const [target] = event.composedPath();
    const isOurs = target === document.body || this.root.contains(target) || target.contains?.(this.root.getRootNode().host);
    if (!isOurs || target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
    const [across, down] = [{ ArrowLeft: -1, ArrowRight: 1 }[event.key], { ArrowUp: -1, ArrowDown: 1 }[event.key]];
    if (across) {
      event.preventDefault();
      this.go(across);
    } else if (down && target.matches(".how-word")) {
      event.preventDefault();
      const word = Math.max(0, Math.min(this.scene.chosenWord + down, this.scene.model.words.length - 1));
      this.change({ word, pointed: null });
      this.root.querySelectorAll(".how-word")[word].focus();
    }
  }
}

// A model's numbers at a notch of the temperature, with these hops off.
function outcome(model, notch, off) {
  const setting = model.settings[notch];
  const pooled = setting.pooled.map((vector, row) => (off.includes(row) ? vector.map(() => 0) : vector));
  let { logits } = setting;
  if (off.length) {
    const { hiddenBiases, weights, biases, calibration } = model.head;
    const parts = setting.hopUnits.filter((_, hop) => !off.includes(hop));
    const units = hiddenBiases.map((bias, unit) => Math.max(0, bias + sum(parts.map((part) => part[unit]))));
    logits = weights.map((row, label) => (biases[label] + sum(row.map((weight, unit) => weight * units[unit]))) / calibration);
  }
  return { setting, pooled, off, logits, probabilities: softmax(logits) };
}

function page(scene, host) {
  const notices = [host?.refusal, scene.lesson.notice, scene.model.caution].filter(Boolean);
  const stage = STAGES[scene.step.name];
  return h("div", { class: "how-page" },
    h("div", { class: "how-top" }, host ? textBox(scene, host) : h("p", { class: "how-text" }, scene.lesson.text), modelChoice(scene, host)),
    h("div", { class: "how-notices", role: "status" }, notices.map((notice) => h("p", { class: "hv-notice" }, notice))),
    experiments(scene),
    stepper(scene),
    card(scene, host),
    h("div", { class: "how-stage" }, stage ? stage(scene) : h("figure", {}, diagram(scene), legend(scene))));
}

function textBox(scene, host) {
  const input = h("input", { type: "text", "aria-label": scene.labels.text, placeholder: scene.labels.text, oninput: ({ target }) => scene.change({ draft: target.value }) });
  input.value = scene.draft ?? host.typed.replace(/\s*\n\s*/g, " ");
  const follow = (event) => {
    event.preventDefault();
    scene.send({ kind: "text", text: event.target.form.elements[0].value });
  };
  return h("form", { class: "how-form" }, input, h("button", { type: "submit", class: "how-primary", onclick: follow }, scene.labels.show));
}

function modelChoice(scene, host) {
  const { lesson, labels, model } = scene;
  const inSight = lesson.models.filter(({ isTextbook }) => isTextbook || !host);
  const pick = (name) => {
    const isAtHand = lesson.models.some((each) => each.name === name);
    if (isAtHand) scene.change({ model: name });
    if (host && name) scene.send({ kind: "model", model: name, isAtHand });
  };
  const others = host && h("select", { "aria-label": labels.otherModel, class: !model.isTextbook && "how-chosen", onchange: ({ target }) => pick(target.value) },
    h("option", { value: "" }, labels.otherModel), host.others.map((name) => h("option", { value: name }, name)));
  if (others) others.value = model.isTextbook ? "" : model.name;
  return h("div", { class: "how-models" },
    h("div", { class: "hv-segments", role: "group", "aria-label": labels.model },
      inSight.map(({ name, title }) => button(title, () => pick(name), { "aria-pressed": String(name === model.name) }))),
    others,
    host && button(labels.export, () => scene.send({ kind: "export" }), { "data-tip": labels.exportTip }));
}

function experiments(scene) {
  const { lesson, labels, model, step } = scene;
  const slider = h("input", {
    type: "range", min: 0, max: lesson.temperatures.length - 1, "aria-label": labels.temperature, "aria-valuetext": scene.temperature,
    oninput: ({ target }) => scene.change({ notch: Number(target.value) }),
  });
  slider.value = scene.notch;
  const most = Math.max(...scene.probabilities);
  const winner = model.labels[scene.probabilities.indexOf(most)];
  const hopSwitch = (_, hop) => button(String(hop + 1), () => scene.switchHop(hop), {
    "aria-pressed": String(!scene.off.includes(hop)), "aria-label": filled(labels.hopSwitch, { number: hop + 1 }),
  });
  return h("div", { class: "how-experiments" },
    h("div", { class: classes("how-temperature", step.name === "attention" && "how-invited") },
      h("b", {}, `${labels.temperature} τ`), h("small", {}, labels.sharp), slider, h("small", {}, labels.even), h("output", {}, String(scene.temperature))),
    model.isSase && h("div", { class: classes("how-switches", step.name === "pooled" && "how-invited") }, h("b", {}, labels.hops), model.scores.map(hopSwitch)),
    button(labels.reset, () => scene.change({ notch: null, off: [] }), { class: "how-reset", disabled: !scene.isChanged }),
    h("b", { class: `how-brief hv-${winner.colour}`, role: "status" }, `${winner.title} ${probability(most)}`));
}

function stepper(scene) {
  const { steps, stepIndex, labels } = scene;
  const isLast = stepIndex === steps.length - 1;
  const dot = ({ name, short }, index) => h("i", {
    "data-tip": short, class: classes(index <= stepIndex && "how-done", index === stepIndex && "how-now"), onclick: () => scene.change({ step: name }),
  });
  return h("nav", { class: "how-stepper", "aria-label": filled(labels.progress, { number: stepIndex + 1, count: steps.length }) },
    button(labels.back, () => scene.go(-1), { "aria-disabled": String(!stepIndex) }),
    h("div", { class: "how-progress", "aria-hidden": "true" }, steps.map(dot)),
    button(isLast ? labels.again : labels.next, () => scene.go(isLast ? -stepIndex : 1), { class: "how-primary" }));
}

function legend({ labels, lesson, model }) {
  const { embedding, hidden, attention } = model.sizes;
  return h("figcaption", { class: "hv-note how-legend" },
    labels.strip, h("span", { class: "how-key" }, labels.belowZero, strip([-1, -0.66, -0.33, 0, 0.33, 0.66, 1], 1), labels.aboveZero),
    Math.max(embedding, hidden, attention) > lesson.mostDrawn && filled(labels.cut, { count: lesson.mostDrawn }));
}

function card(scene, host) {
  const { step, model, labels } = scene;
  const fields = { ...model.sizes, words: model.sizes.words.toLocaleString("en"), sample: model.sample };
  const jump = ({ name, short }) => button(`${short} →`, () => scene.change({ step: name }));
  return h("aside", { class: "how-card", "data-step": step.name },
    h("div", { class: "how-telling", "aria-live": "polite" },
      h("h2", {}, step.title), h("p", {}, filled(step.text, fields)), step.name === "overview" && h("p", { class: "how-hint" }, labels.hint)),
    h("div", { class: "how-details" }, working(scene), step.name === "overview" && [
      h("p", { class: "hv-note" }, h("b", {}, model.name), ` ${model.trainingNote}`),
      h("div", { class: "how-links" }, scene.steps.filter(({ name }) => name in STAGES).map(jump)),
      host && h("div", { class: "how-links" }, h("span", { class: "hv-note" }, labels.examples),
        host.examples.map(([title, text]) => button(title, () => scene.send({ kind: "text", text })))),
    ]));
}
