// Mounts one of our pictures, and sends what is done in it to the server. Actions go as a numbered
// list and not one by one, since Streamlit keeps only the last of the values sent during a run.
export default function ({ data, parentElement, setStateValue }) {
  const frame = parentElement.querySelector(".hv");
  frame.send = (action) => {
    window.hvActionId = Math.max(Date.now(), (window.hvActionId ?? 0) + 1);
    frame.log = [...(frame.log ?? []).slice(-60), [window.hvActionId, action]];
    setStateValue("log", frame.log);
  };
  if (frame.drawn === undefined) listen(frame);
  if (frame.drawn !== data.markup) draw(frame, data.markup);
  if (data.live) return followView(frame, data.live);
}

function draw(frame, markup) {
  const stops = () => [...frame.querySelectorAll(".hv-word, button")];
  const [before, active] = [stops(), frame.getRootNode().activeElement];
  frame.drawn = frame.innerHTML = markup;
  window.hvPainted = new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  attachWords(frame);
  frame.querySelector("[data-breaking]")?.setAttribute("aria-pressed", frame.matches(".hv-breaking"));
  frame.querySelector("[data-copy='now']")?.click();
  if (!before.includes(active)) return;
  const same = active.matches(".hv-word") ? ".hv-word" : "button";
  const place = before.filter((stop) => stop.matches(same)).indexOf(active);
  const again = frame.querySelectorAll(same)[place];
  if (again?.matches(".hv-word")) again.dispatchEvent(new Event("hv-focus", { bubbles: true }));
  else (again?.disabled ? frame.querySelector("[data-action]") : again)?.focus({ preventScroll: true });
}

function listen(frame) {
  const sendEdit = (action) => frame.send({ ...action, of: frame.querySelector(".hv-what-if")?.dataset.of });
  const edit = (target, wholeSentence) => {
    const row = target.closest(".hv-row");
    if (!row || !frame.querySelector(".hv-what-if")) return;
    const words = wholeSentence ? [...row.querySelectorAll(".hv-word")] : [target];
    const [start, end] = [words[0], words.at(-1)].map((word, side) => +word.dataset.at.split(" ")[side]);
    if (frame.matches(".hv-breaking")) return sendEdit({ kind: wholeSentence ? "join" : "split", start });
    const restores = words.every((word) => word.matches(".hv-unread"));
    sendEdit({ kind: restores ? "restore" : "strike", start, end });
  };

  let onlyAsks = false; // a first tap shows a word's numbers, since a finger cannot hover
  frame.addEventListener("pointerdown", ({ target, pointerType }) => {
    onlyAsks = pointerType === "touch" && frame.getRootNode().activeElement !== target;
    frame.pressed = target.closest(".hv-word, .hv-number");
  });
  // Not on click: the picture may be drawn anew between the press and the release.
  frame.addEventListener("pointerup", ({ target, button }) => {
    const [pressed, released] = [frame.pressed, target.closest(".hv-word, .hv-number")];
    frame.pressed = null;
    if (button || !pressed || (pressed.isConnected && pressed !== released)) return;
    if (pressed.matches(".hv-number")) edit(pressed, true);
    else if (!onlyAsks && !(pressed.isConnected && String(getSelection()))) edit(pressed);
  });
  frame.addEventListener("click", ({ target }) => {
    const button = target.closest("button, [data-action]");
    const { action, value, copy, breaking } = button?.dataset ?? {};
    if (action) sendEdit({ kind: action, value });
    else if (copy !== undefined) copyText(button);
    else if (breaking !== undefined) button.setAttribute("aria-pressed", frame.classList.toggle("hv-breaking"));
    else if (button) chooseView(frame, button.dataset);
  });
  frame.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || event.ctrlKey || event.metaKey) return;
    if (!event.target.matches(".hv-word")) return;
    event.preventDefault();
    edit(event.target, event.shiftKey);
  });
}

async function copyText(button) {
  const box = button.previousElementSibling;
  box.select();
  // A page on plain HTTP has no clipboard object, and the older way still works there.
  const copied = await navigator.clipboard?.writeText(box.value).then(() => true, () => false);
  if (copied || document.execCommand("copy")) button.textContent = button.dataset.done;
}
