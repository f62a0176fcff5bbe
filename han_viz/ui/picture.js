// Mounts one of our pictures. A click on a button goes to the server, as does one on a word or on a
// sentence's number if there is a what-if line. The focus comes back to the same place afterwards.
export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".hv");
  frame.send = (action) => setTriggerValue("action", action);
  if (frame.drawn === data.markup) return;
  if (frame.drawn === undefined) listen(frame);

  const stops = () => [...frame.querySelectorAll(".hv-word, button")];
  const focused = stops().indexOf(frame.getRootNode().activeElement);
  frame.drawn = frame.innerHTML = data.markup;
  attachWords(frame);
  const again = stops()[focused];
  if (again?.matches(".hv-word")) again.dispatchEvent(new Event("hv-focus", { bubbles: true }));
  else (again?.disabled ? frame.querySelector("button") : again)?.focus({ preventScroll: true });
}

function listen(frame) {
  const strike = (target, wholeSentence) => {
    const row = target.closest(".hv-row");
    if (!row || !frame.querySelector(".hv-what-if")) return;
    const sentence = row.querySelector(".hv-number").textContent - 1;
    const word = wholeSentence ? null : [...row.querySelectorAll(".hv-word")].indexOf(target);
    frame.send({ kind: "strike", sentence, word });
  };

  let onlyAsks = false; // a first tap shows a word's numbers, since a finger cannot hover
  frame.addEventListener("pointerdown", ({ target, pointerType }) => {
    onlyAsks = pointerType === "touch" && frame.getRootNode().activeElement !== target;
  });
  frame.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) frame.send({ kind: button.dataset.action, value: button.dataset.value });
    else if (target.closest(".hv-number")) strike(target, true);
    else if (target.matches(".hv-word") && !onlyAsks && !String(getSelection())) strike(target);
  });
  frame.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || event.ctrlKey || event.metaKey) return;
    if (!event.target.matches(".hv-word")) return;
    event.preventDefault();
    strike(event.target, event.shiftKey);
  });
}
