// Attention or evidence, and how attention is shaded. Every view is already in the browser, so a
// switch repaints at once. The server hears of it afterwards, for the exports and for links.
function followView(frame, live) {
  frame.live = live;
  removeEventListener("hv-view", frame.repaint);
  // While attention is shown, a heatmap does not wait for evidence. The picture beside it brings that.
  window.hvEvidence ??= {};
  if ("evidence" in live) hvEvidence[live.key] = live;
  const isRevised = window.hvView?.revision !== live.view.revision;
  if (isRevised) window.hvView = structuredClone(live.view);
  if (isRevised || hvView.signed) dispatchEvent(new Event("hv-view"));
  frame.repaint = () => repaint(frame);
  addEventListener("hv-view", frame.repaint);
  frame.repaint();
  return () => removeEventListener("hv-view", frame.repaint);
}

function chooseView(frame, { signed, shading }) {
  if (signed !== undefined) hvView.signed = Boolean(signed);
  else if (shading !== undefined) hvView.shading[frame.live.key] = shading;
  else return;
  dispatchEvent(new Event("hv-view"));
  frame.send({ kind: "view", signed: hvView.signed, shading: { ...hvView.shading } });
}

function repaint(frame) {
  const { key, views, names, canSign } = frame.live;
  const signed = hvView.signed && canSign;
  const shading = names.includes(hvView.shading[key]) ? hvView.shading[key] : names[0];
  frame.classList.toggle("hv-signed", signed);
  for (const button of frame.querySelectorAll(".hv-choices button")) {
    const { signed: sign, shading: name } = button.dataset;
    button.setAttribute("aria-pressed", name ? name === shading : Boolean(sign) === signed);
  }
  frame.querySelectorAll(".hv-hops tbody tr").forEach((row, hop) => row.classList.toggle("hv-chosen", `${hop}` === shading));

  const heatmap = frame.querySelector(".hv-heatmap");
  const evidence = signed && hvEvidence[key]?.of === frame.live.of && hvEvidence[key].evidence;
  const view = views && (evidence || views[shading]);
  if (!view || heatmap.view === view) return;
  heatmap.view = view;
  frame.querySelector(".hv-when-signed").innerHTML = view.line ?? "";
  heatmap.classList.toggle("hv-evidence", view.signed);
  heatmap.querySelector(".hv-head span").textContent = view.barTitle;
  heatmap.querySelector(".hv-key").innerHTML = view.legend;
  heatmap.querySelectorAll(".hv-word").forEach((word, index) => {
    const value = view.values[index];
    word.setAttribute("style", `--shade:${Math.min(1, Math.abs(value) / view.darkest).toFixed(2)}`);
    word.classList.toggle("hv-minus", value < 0);
    const pattern = !word.matches(".hv-unread") && view.tips[Number(value < 0)];
    word.shownValue = pattern && pattern.replace("{}", view.signed ? signedNumber(value) : percent(value));
  });
  heatmap.querySelectorAll(".hv-bar").forEach((bar, index) => {
    const [length, number] = view.bars[index];
    bar.style.setProperty("--length", Math.abs(length));
    bar.classList.toggle("hv-against", length < 0);
    bar.firstElementChild.textContent = number;
  });
}

// As render/wording.py writes them.
function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return share > 0.999 && share < 1 ? ">99.9%" : `${(100 * share).toFixed(1)}%`;
}

function signedNumber(value) {
  return `${Math.abs(value) < 0.005 ? "" : value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
}
