// The viewer: draws a Drawing (see render/browser.py) in the page, in a file and in a notebook.
// Every switch changes `view` and draws again. Only what needs the model goes to `onEvent`.
import { cellTip, chartFigure, factList } from "./charts.js";
import { moreDrawer, pager, runSlider, toolbar } from "./controls.js";
import { classes, h, morph } from "./dom.js";
import { legend, wordAfterKey, wordTip } from "./heatmap.js";
import { modelPanel, noticeList } from "./panel.js";
import { editedText, exportDrawer, saveFile } from "./taking.js";
import { attachTips } from "./tips.js";
import { DEFAULT_VIEW, hasEvidence, shownArrangement, shownCharts, shownFrame, shownPanels, shownSide } from "./view.js";

const FRAME_MILLISECONDS = 700;

export class Viewer {
  drawing = null;
  view = DEFAULT_VIEW;
  host = {}; // what a server adds: editing, choices, exports, hasLink, offersEvidence
  drawer = null; // "more" or "export"
  opened = new Set(); // cards, and matrices with all their columns
  tabStops = {}; // for each panel, the word that last had the focus
  isFixing = false; // a click sets a sentence break, and strikes nothing out
  timer = null; // of a run that is playing
  question = null; // the export or link that the server was asked for
  answer = null;
  link = "";
  copied = "";

  constructor(parent, { onEvent, onView } = {}) {
    Object.assign(this, { onEvent, onView });
    this.root = h("div", { class: "hv hv-viewer" }, h("div"));
    parent.append(this.root);
    this.refreshTip = attachTips(this.root, ".hv-word, .hv-cell, [data-tip]", (element) => this.tipOf(element));
    this.listen();
  }

  // Shows a drawing, in `view` if that is given and otherwise in the present one.
  update(drawing, view = null, host = {}) {
    const texts = (each) => each.panels.map(({ text }) => text).join("\n");
    const isNewText = this.drawing ? texts(this.drawing) !== texts(drawing) : !view?.page;
    this.view = { ...this.view, ...view };
    this.view.side ??= shownSide(drawing, this.view);
    if (isNewText && !view?.page) this.view.page = pageOfFirstChange(drawing.panels.at(-1));
    this.isFixing &&= Boolean(host.editing) && !isNewText;
    Object.assign(this, { drawing, host });
    this.render();
  }

  // The visitor wants evidence that the server has yet to send.
  get isWaiting() {
    return this.view.side === "evidence" && Boolean(this.host.offersEvidence) && !hasEvidence(this.drawing);
  }

  render() {
    const { drawing, view } = this;
    const places = shownPanels(drawing, view);
    const focused = this.root.getRootNode().activeElement?.closest(".hv-rows")?.closest(".hv-panel");
    this.root.lang = drawing.language;
    morph(this.root.firstChild, h("div", { class: classes("hv-body", this.host.editing && (this.isFixing ? "hv-fixing" : "hv-striking")) },
      toolbar(this),
      this.drawer === "more" && moreDrawer(this),
      this.drawer === "export" && exportDrawer(this),
      h("div", { class: "hv-lead" },
        drawing.finding && h("p", { class: "hv-finding" }, drawing.finding),
        drawing.panels.some(({ changed }) => changed.length) && h("p", { class: "hv-note" }, drawing.labels.framed),
        noticeList(drawing.notices)),
      runSlider(this),
      pager(this, false),
      h("div", { class: "hv-panels" }, places.map((place) => modelPanel(this, place))),
      drawing.hasOneScale && legend(this, places.map((place) => drawing.panels[place])),
      pager(this, true),
      this.host.editing && editedText(this),
      factList(this),
      h("div", { class: "hv-charts" }, shownCharts(drawing, view).map((chart) => chartFigure(this, chart)))));
    focused?.querySelector(".hv-word[tabindex]")?.focus({ preventScroll: true });
    this.refreshTip();
  }

  change(switches) {
    this.view = { ...this.view, ...switches };
    if (!shownArrangement(this.drawing, this.view).plays) this.pause();
    if (this.drawer === "export") this.drawer = null; // its link would be of the view before
    this.render();
    this.onView?.(this.view);
  }

  chooseSide(side) {
    this.change({ side });
    if (this.isWaiting) this.send({ kind: "evidence" });
  }

  toggle(key) {
    if (!this.opened.delete(key)) this.opened.add(key);
    this.render();
  }

  toggleDrawer(name) {
    this.drawer = this.drawer === name ? null : name;
    [this.link, this.answer] = ["", null];
    if (this.drawer === "export" && this.host.hasLink) this.ask({ kind: "link" });
    else this.render();
  }

  setFixing(isFixing) {
    this.isFixing = isFixing;
    this.render();
  }

  showFrame(frame) {
    this.pause();
    this.change({ frame });
  }

  togglePlaying() {
    const arrangement = shownArrangement(this.drawing, this.view);
    const [last, frame] = [arrangement.panels.length - 1, shownFrame(arrangement, this.view)];
    if (this.timer) return this.showFrame(frame);
    this.timer = setInterval(() => {
      if (this.view.frame + 1 >= last) this.showFrame(last);
      else this.change({ frame: this.view.frame + 1 });
    }, FRAME_MILLISECONDS);
    this.change({ frame: frame === last ? 0 : frame });
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
  }

  send(event) {
    this.onEvent({ ...event, view: this.view, of: this.host.editing?.textId });
  }

  ask(question) {
    [this.question, this.answer] = [question, null];
    this.send(question);
    this.render();
  }

  // The server's answer to `ask`: a file, a link or an error.
  receive(answer) {
    [this.question, this.answer] = [null, answer];
    this.link = answer.link ?? this.link;
    if (answer.file) saveFile(answer.file);
    this.render();
  }

  panelOf(element) {
    return this.drawing.panels[element.closest(".hv-panel").dataset.place];
  }

  tipOf(element) {
    if (element.matches(".hv-word")) return wordTip(this, this.panelOf(element), element);
    return element.matches(".hv-cell") ? cellTip(element) : element.dataset.tip;
  }

  focusWord(word) {
    const before = word.closest(".hv-rows").querySelector(".hv-word[tabindex]");
    this.tabStops[word.closest(".hv-panel").dataset.place] = +word.dataset.word;
    word.tabIndex = 0;
    word.focus();
    if (before !== word) before.removeAttribute("tabindex");
  }

  // Outlines the same stretch of the same text in the other panels.
  showTwins(word) {
    for (const twin of this.root.querySelectorAll(".hv-twin")) twin.classList.remove("hv-twin");
    if (!word) return;
    for (const twin of this.root.querySelectorAll(`.hv-word[data-at="${word.dataset.at}"]`)) {
      if (twin !== word && this.panelOf(twin).text === this.panelOf(word).text) twin.classList.add("hv-twin");
    }
  }

  // Strikes out a word, a phrase or its whole sentence, or restores it; or moves a sentence break.
  edit(element, isWholeSentence) {
    const words = isWholeSentence ? [...element.closest(".hv-row").querySelectorAll(".hv-word")] : [element];
    if (!this.host.editing || !words.length) return;
    const [start, end] = [+words[0].dataset.at.split(" ")[0], +words.at(-1).dataset.at.split(" ")[1]];
    const model = this.panelOf(element).heading.name;
    if (this.isFixing) return this.send({ kind: isWholeSentence ? "join" : "split", start, model });
    const isStruck = words.every((word) => word.matches(".hv-unread"));
    for (const word of words) word.classList.toggle("hv-unread", !isStruck); // until the answer comes
    this.send({ kind: isStruck ? "restore" : "strike", start, end, model });
  }

  listen() {
    const { root } = this;
    let onlyAsks = false; // a first tap shows a word's numbers, since a finger cannot hover
    root.addEventListener("pointerdown", ({ target, pointerType }) => {
      onlyAsks = pointerType === "touch" && root.getRootNode().activeElement !== target.closest(".hv-word");
    });
    root.addEventListener("click", ({ target }) => {
      const word = target.closest(".hv-word");
      if (target.matches(".hv-number")) this.edit(target, true);
      if (!word || String(getSelection())) return;
      this.focusWord(word);
      if (!onlyAsks) this.edit(word, false);
    });
    for (const type of ["pointerover", "focusin"]) {
      root.addEventListener(type, ({ target }) => this.showTwins(target.closest(".hv-word")));
    }
    for (const type of ["pointerleave", "focusout"]) root.addEventListener(type, () => this.showTwins(null));
    root.addEventListener("keydown", (event) => {
      const { target, key } = event;
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (key === "Escape" && target.closest(".hv-drawer, .hv-opener") && this.drawer) {
        root.querySelector(".hv-opener[aria-expanded=true]").focus();
        this.toggleDrawer(this.drawer);
      }
      if (!target.matches(".hv-word")) return;
      const next = wordAfterKey(target, key);
      if (next) this.focusWord(next);
      else if (key === "Enter" || key === " ") this.edit(target, event.shiftKey);
      else return;
      event.preventDefault();
    });
  }
}

// A long text opens where it differs from another wording, or else at its start.
function pageOfFirstChange({ changed, pages, rows }) {
  return Math.max(0, pages.findIndex(({ stop }) => (changed[0] ?? 0) < rows[stop - 1][3]));
}
