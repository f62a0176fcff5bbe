// Mounts the pictures of many models. They are drawn once, and the slider then needs no server.
export default function ({ data, parentElement }) {
  const frame = parentElement.querySelector(".hv");
  if (frame.drawn === data.markup) return;
  const before = frame.querySelector(".hv-player input");
  frame.drawn = frame.innerHTML = data.markup;
  attachWords(frame);
  attachPlayers(frame);
  const slider = frame.querySelector(".hv-player input");
  if (!before || before.max !== slider?.max) return;
  slider.value = before.value; // another method or text, at the same epoch
  slider.dispatchEvent(new Event("input"));
}
