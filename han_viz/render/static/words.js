// Shows a word's numbers on hover, touch or focus, and outlines its twin in a comparison. A heatmap
// is one tab stop, and the arrow keys move inside it.
// Without this script each word still has its title.
function attachWords(root) {
  for (const rows of root.querySelectorAll(".hv-rows")) {
    const frame = rows.closest(".hv");
    const words = [...rows.querySelectorAll(".hv-word")];
    if (!words.length) continue;
    const tip = Object.assign(document.createElement("div"), { className: "hv-tip", hidden: true });
    tip.setAttribute("role", "status");
    frame.append(tip);
    let stop = words[0];
    stop.tabIndex = 0;

    let twin;
    const hide = () => {
      tip.hidden = true;
      twin?.classList.remove("hv-twin");
    };
    const show = ({ target: word }) => {
      hide();
      if (!word.matches(".hv-word")) return;
      const text = word.parentElement;
      const other = [...text.parentElement.querySelectorAll(".hv-text")].find((p) => p !== text);
      twin = other?.children[[...text.children].indexOf(word)];
      twin?.classList.add("hv-twin");
      if (word.title) {
        word.dataset.tip = word.title; // or the browser would show its own tip as well
        word.removeAttribute("title");
      }
      const [first, ...rest] = word.dataset.tip.split("\n");
      tip.textContent = [first, word.shownValue, ...rest].filter(Boolean).join("\n");
      tip.hidden = false;
      const box = word.getClientRects()[0];
      const origin = frame.getBoundingClientRect();
      const centred = box.left - origin.left + (box.width - tip.offsetWidth) / 2;
      const above = box.top - tip.offsetHeight - 6;
      tip.style.left = `${Math.max(0, Math.min(centred, origin.width - tip.offsetWidth))}px`;
      tip.style.top = `${(above > Math.max(origin.top, 64) ? above : box.bottom + 6) - origin.top}px`;
    };
    const move = (word, preventScroll = false) => {
      if (!word?.matches(".hv-word")) return;
      if (word !== stop) stop.removeAttribute("tabindex");
      stop = word;
      word.tabIndex = 0;
      word.focus({ preventScroll });
    };
    const firstOf = (row) => row?.querySelector(".hv-word");
    const steps = {
      ArrowRight: () => words[words.indexOf(stop) + 1],
      ArrowLeft: () => words[words.indexOf(stop) - 1],
      ArrowDown: () => firstOf(stop.closest(".hv-row").nextElementSibling),
      ArrowUp: () => firstOf(stop.closest(".hv-row").previousElementSibling),
      Home: () => words[0],
      End: () => words.at(-1),
    };

    rows.addEventListener("pointerover", show);
    rows.addEventListener("focusin", show);
    rows.addEventListener("pointerleave", hide);
    rows.addEventListener("focusout", hide);
    rows.addEventListener("click", (event) => move(event.target));
    rows.addEventListener("hv-focus", (event) => move(event.target, true));
    rows.addEventListener("keydown", (event) => {
      if (event.key === "Escape") hide();
      if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      move(steps[event.key]());
    });
  }
}
