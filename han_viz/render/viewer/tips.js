// One tooltip for everything under a root, shown on hover, focus and tap.
import { h } from "./dom.js";

// `textOf` gives the tip of an element that matches `selector`. The root must be positioned.
// Returns a function that brings the tip up to date after the root was drawn again.
export function attachTips(root, selector = "[data-tip]", textOf = (element) => element.dataset.tip) {
  const tip = h("div", { class: "hv-tip", role: "status", hidden: true });
  root.append(tip);
  let owner = null;

  function show(element) {
    owner = element?.isConnected && element.matches(selector) ? element : null;
    const text = owner && textOf(owner);
    const box = owner?.getClientRects()[0];
    tip.hidden = !(text && box);
    if (tip.hidden) return;
    tip.textContent = text;
    tip.classList.toggle("hv-titled", text.includes("\n"));
    const origin = root.getBoundingClientRect();
    const centred = box.left - origin.left + (box.width - tip.offsetWidth) / 2;
    const above = box.top - tip.offsetHeight - 8;
    tip.style.left = `${Math.max(0, Math.min(centred, origin.width - tip.offsetWidth))}px`;
    tip.style.top = `${(above > Math.max(origin.top, 64) ? above : box.bottom + 8) - origin.top}px`;
  }

  for (const type of ["pointerover", "focusin", "click"]) {
    root.addEventListener(type, ({ target }) => show(target.closest(selector)));
  }
  root.addEventListener("pointerleave", ({ pointerType }) => pointerType !== "touch" && show(null));
  root.addEventListener("focusout", () => show(null));
  root.addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
  return () => show(owner);
}

// A caption in which each of the field's words, at its first use, explains itself.
export function withTerms(caption, terms) {
  const pattern = new RegExp(`(?<![\\p{L}-])(${Object.keys(terms).join("|")})(s?)(?![a-z-])`, "giu");
  const [parts, seen] = [[], new Set()];
  let cursor = 0;
  for (const found of caption.matchAll(pattern)) {
    const term = found[1].toLowerCase();
    if (seen.has(term)) continue;
    seen.add(term);
    parts.push(caption.slice(cursor, found.index));
    parts.push(h("span", { class: "hv-term", tabindex: 0, "data-tip": terms[term] }, found[0]));
    cursor = found.index + found[0].length;
  }
  return [...parts, caption.slice(cursor)];
}
