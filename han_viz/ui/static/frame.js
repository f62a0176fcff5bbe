// The navigation and the text box. han_viz/ui/frame.py is the other end.
import { examplesMenu, modelsMenu, placeMenu, tickModels } from "./menus.js";
import { EventLog, button, h, loadShared, morph } from "./shared.js";
import { keep, remember, tab } from "./tab.js";

const sheet = fetch(new URL("frame.css", import.meta.url)).then(async (found) => new CSSStyleSheet().replace(await found.text()));
let frame = null;

class Frame {
  log = new EventLog();
  message = null;
  serversText = null; // the text that the server has, or is being sent

  constructor() {
    this.box = h("textarea", { rows: 2, spellcheck: "false", oninput: () => keep({ typed: this.box.value }) });
    this.fileChooser = h("input", { type: "file", accept: ".txt,.md,text/plain", hidden: true, onchange: () => this.openFile(this.fileChooser.files[0]) });
    [this.masthead, this.tools, this.notice] = [h("div"), h("div"), h("div")];
    this.editor = h("div", { class: "editor" }, this.box, this.tools, this.fileChooser);
    this.root = h("div", { class: "frame" }, this.masthead, this.editor, this.notice);
    this.listen();
  }

  show(message, component) {
    const [before, unheard] = [this.message, this.log.unconfirmed];
    this.log.connect(message, component);
    this.message = message;
    const isNewSession = message.session !== before?.session;
    if (isNewSession) this.greet(unheard);
    else if (message.replacements !== before.replacements) this.fillBox(message.place.text);
    // Until then, the server's place is older than the tab's.
    if (!this.log.unconfirmed.length) {
      this.serversText = message.place.text;
      keep({ session: message.session, place: message.place, files: message.files });
    }
    this.render();
    if (before && before.page !== message.page) this.root.scrollIntoView({ block: "end" });
  }

  // A reload or a restart gives a new session, which needs the place and all that it has not heard.
  greet(unheard) {
    const { followedLink, place } = this.message;
    const kept = followedLink ? null : tab.place;
    this.box.value = tab.typed ?? "";
    if (!kept) this.fillBox(place.text);
    this.serversText = (kept ?? place).text;
    if (followedLink) return;
    this.post({ kind: "hello", place: kept, files: tab.files });
    for (const event of unheard) if (event.kind !== "hello") this.post(event);
  }

  fillBox(text) {
    if (this.box.value !== text) remember(this.box.value);
    this.box.value = text;
    keep({ typed: text });
  }

  post(event) {
    this.log.send({ ...event, session: this.message.session });
  }

  // What is typed goes first, so that another page or model gets it too.
  send(event) {
    if (this.box.value !== this.serversText) this.sendText();
    this.post(event);
    this.render();
  }

  sendText() {
    remember(this.serversText);
    this.serversText = this.box.value;
    this.post({ kind: "text", text: this.box.value });
  }

  explain(text = this.box.value) {
    this.fillBox(text);
    this.sendText();
    this.render();
  }

  // The server tells the encoding. Of a file that is too long, it needs only enough to see that.
  openFile(file) {
    if (!file) return;
    const reader = new FileReader();
    reader.onload = () => this.send({ kind: "file", name: file.name, data: reader.result.split(",")[1] ?? "" });
    reader.readAsDataURL(file.slice(0, this.message.mostBytes + 1, "application/octet-stream"));
    this.fileChooser.value = "";
  }

  render() {
    const { labels, place, models, notice } = this.message;
    const isBusy = this.log.unconfirmed.length > 0;
    const page = document.documentElement;
    if (page.lang !== place.page_language) page.lang = place.page_language; // setting it restyles everything
    morph(this.masthead, this.drawMasthead());
    morph(this.notice, h("div", {}, notice && h("div", { class: "notice" },
      h("p", { role: "alert" }, notice), button(labels.dismiss, () => this.send({ kind: "dismiss" })))));
    this.editor.hidden = !models;
    if (!models) return;
    Object.assign(this.box, { ariaLabel: labels.text, placeholder: labels.placeholder });
    morph(this.tools, this.drawTools(isBusy));
    if (!isBusy) tickModels(this.tools, models);
  }

  drawMasthead() {
    const { labels, pages, page, otherLanguage: [language, languageName] } = this.message;
    const link = ([path, title]) => h("a", {
      href: path === "inspect" ? "./" : path,
      "aria-current": path === page && "page",
      onclick: (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return; // it opens elsewhere
        event.preventDefault();
        this.send({ kind: "go", path });
      },
    }, title);
    return h("div", { class: "masthead" },
      h("h1", {}, "han-", h("mark", {}, "viz")),
      h("nav", { "aria-label": labels.pages }, pages.map(link),
        button(languageName, () => this.send({ kind: "language", language }), { lang: language, class: "language" })),
      this.message.models && h("p", { class: "tagline" }, labels.tagline));
  }

  drawTools(isBusy) {
    const { labels, place, page } = this.message;
    const on = !place.earlier;
    return h("div", { class: "tools" },
      examplesMenu(this, tab.earlier.filter((text) => text !== this.serversText)),
      modelsMenu(this),
      page === "inspect" && button(labels.editing, () => this.send({ kind: "editing", on }), { "aria-pressed": String(!on) }),
      button(labels.explain, () => this.explain(), { class: "explain", title: "Ctrl+Enter", "aria-keyshortcuts": "Control+Enter", "aria-busy": String(isBusy) }));
  }

  listen() {
    const { editor } = this;
    const hasFiles = (event) => event.dataTransfer.types.includes("Files");
    editor.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.explain();
    });
    editor.addEventListener("dragover", (event) => {
      if (hasFiles(event)) event.preventDefault();
      editor.classList.toggle("dropping", hasFiles(event));
    });
    editor.addEventListener("dragleave", () => editor.classList.remove("dropping"));
    editor.addEventListener("drop", (event) => {
      editor.classList.remove("dropping");
      if (!hasFiles(event)) return;
      event.preventDefault();
      this.openFile(event.dataTransfer.files[0]);
    });
    editor.addEventListener("beforetoggle", ({ target, newState }) => {
      if (newState === "open") requestAnimationFrame(() => placeMenu(target));
      else if (target.matches(":focus-within")) target.previousElementSibling.focus();
    }, true);
    addEventListener("scroll", () => editor.querySelectorAll(":popover-open").forEach(placeMenu), true);
  }
}

export async function mount(message, component) {
  const [styles] = await Promise.all([sheet, loadShared(message.viewerAddress)]);
  frame ??= new Frame();
  if (frame.root.parentNode !== component.parentElement) {
    component.parentElement.adoptedStyleSheets = [styles];
    component.parentElement.append(frame.root);
  }
  frame.show(message, component);
}
