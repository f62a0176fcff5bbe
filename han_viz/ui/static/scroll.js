// Brings a part of the page into view, once for each new `turn`.
let lastTurn;

export function mount({ turn, target }) {
  if (!turn || turn === lastTurn) return;
  lastTurn = turn;
  const part = document.querySelector(`.st-key-${target}`);
  const behavior = matchMedia("(prefers-reduced-motion)").matches ? "auto" : "smooth";
  part.style.scrollMarginTop = "1rem";
  // The pictures above it may still be taking their places, so it is followed for a moment.
  const watcher = new ResizeObserver(() => part.scrollIntoView({ behavior }));
  watcher.observe(part.parentElement.parentElement);
  setTimeout(() => watcher.disconnect(), 700);
}
