// What a visitor takes away from the page: files, a link, and the text that the model read.
import { button, h } from "./dom.js";
import { withTerms } from "./tips.js";
import { shownSide } from "./view.js";

export function exportDrawer(viewer) {
  const { drawing, view, host, answer } = viewer;
  const offers = host.exports.filter(({ sides }) => sides.includes(shownSide(drawing, view)));
  const format = ({ figure, title }, [form, name]) => button(name, () => viewer.ask({ kind: "export", figure, form }), {
    "aria-label": `${title}: ${name}`,
    "aria-busy": String(viewer.question?.figure === figure && viewer.question.form === form),
  });
  return h("div", { class: "hv-drawer hv-exports" },
    offers.map((offer) => h("div", { class: "hv-offer" },
      h("bdi", {}, withTerms(offer.title, drawing.terms)), h("div", {}, offer.forms.map((each) => format(offer, each))))),
    host.hasLink && h("div", { class: "hv-offer" },
      h("span", {}, drawing.labels.link),
      copyBox(viewer, h("input", { readonly: true, "aria-label": drawing.labels.link, value: viewer.link }), drawing.labels.copyLink)),
    answer?.error && h("p", { class: "hv-notice", role: "alert" }, answer.error));
}

export function editedText(viewer) {
  const { labels } = viewer.drawing;
  const { message, copy } = viewer.host.editing;
  return h("div", { class: "hv-edited" },
    h("p", { role: "status" }, message),
    copy && copyBox(viewer, h("textarea", { readonly: true, rows: 2, "aria-label": labels.read }, copy), labels.copyText));
}

function copyBox(viewer, field, title) {
  const text = field.value;
  async function copy({ target }) {
    target.previousElementSibling.select();
    // A page on plain HTTP has no clipboard object, and the older way still works there.
    const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    if (isCopied || document.execCommand("copy")) viewer.copied = text;
    viewer.render();
  }
  return h("div", { class: "hv-copy" }, field,
    button(text && viewer.copied === text ? viewer.drawing.labels.copied : title, copy, { disabled: !text }));
}

export function saveFile({ name, base64 }) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const address = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
