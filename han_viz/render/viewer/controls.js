// The switches: the toolbar, the More drawer, the slider of a run, and the pager.
import { button, h } from "./dom.js";
import { withTerms } from "./tips.js";
import { hasEvidence, shownArrangement, shownFrame, shownPage, shownPanels, shownSide } from "./view.js";

function segments(options, chosen, choose) {
  return h("div", { class: "hv-segments" }, options.map(([value, title]) =>
    button(title, () => choose(value), { "aria-pressed": String(value === chosen) })));
}

export function toolbar(viewer) {
  const { drawing, view, host } = viewer;
  const { labels, arrangements } = drawing;
  const side = viewer.isWaiting ? "evidence" : shownSide(drawing, view);
  const drawer = (name) => button(labels[name], () => viewer.toggleDrawer(name), {
    class: "hv-opener", "aria-expanded": String(viewer.drawer === name),
  });
  return h("div", { class: "hv-toolbar" },
    (hasEvidence(drawing) || host.offersEvidence) && segments(
      [["attention", labels.attention], ["evidence", labels.evidence]], side, (side) => viewer.chooseSide(side)),
    arrangements.length > 1 && segments(
      arrangements.map(({ name, title }) => [name, title]),
      shownArrangement(drawing, view).name,
      (arrangement) => viewer.change({ arrangement })),
    h("div", { class: "hv-hint" }, hint(viewer, side)),
    h("div", { class: "hv-openers" },
      settings(viewer).some(Boolean) && drawer("more"),
      host.exports?.length > 0 && drawer("export")));
}

// How to read the picture; or, once the text was edited, the way back.
function hint(viewer, side) {
  const { labels } = viewer.drawing;
  const { editing } = viewer.host;
  const edit = (kind, isPossible) =>
    button(labels[kind], () => isPossible && viewer.send({ kind }), { "aria-disabled": String(!isPossible) });
  const wasEdited = editing?.canUndo || editing?.canReset;
  let sentence = [labels[`${side}Hint`], editing && labels.strikeHint].filter(Boolean).join(" ");
  if (viewer.isFixing) sentence = labels.fixHint;
  else if (wasEdited || viewer.drawing.hasOneScale) sentence = "";
  return [
    wasEdited && edit("undo", editing.canUndo),
    wasEdited && edit("reset", editing.canReset),
    viewer.isFixing && button(labels.done, () => viewer.setFixing(false)),
    h("span", {}, sentence),
  ];
}

function setting(viewer, title, options, chosen, choose, note) {
  const { terms } = viewer.drawing;
  return h("div", { class: "hv-setting" },
    h("span", {}, withTerms(title, terms)),
    h("select", { "aria-label": title, onchange: ({ target }) => choose(options[target.selectedIndex][0]) },
      options.map(([value, text]) => h("option", { value: value ?? "", selected: value === chosen }, text))),
    note && h("p", { class: "hv-note" }, withTerms(note, terms)));
}

// Choosing a scale or a hop shows attention, and choosing one of the host's methods shows evidence.
function settings(viewer) {
  const { drawing, view, host } = viewer;
  const { labels } = drawing;
  const names = new Set(drawing.panels.flatMap((panel) => Object.keys(panel.layers)));
  const scales = Object.entries(labels.scales).filter(([name]) => names.has(name));
  const hops = [...names].filter((name) => name.startsWith("hop-")).map((name) => +name.slice(4));
  const hasSentences = drawing.panels.some((panel) => panel.rows.length > 1);
  return [
    hasSentences && scales.length > 1 && setting(viewer, labels.scale, scales,
      names.has(view.scale) ? view.scale : "text", (scale) => viewer.change({ side: "attention", scale })),
    hops.length > 0 && setting(viewer, labels.hop, [[null, labels.allHops], ...hops.map((hop) => [hop, String(hop)])],
      view.hop, (hop) => viewer.change({ side: "attention", hop })),
    ...(host.choices ?? []).map(({ name, title, options, chosen, note, isAboutEvidence }) =>
      setting(viewer, title, options, chosen, (value) => {
        if (isAboutEvidence) viewer.change({ side: "evidence" });
        viewer.send({ kind: "choose", name, value });
      }, note)),
    host.editing && whatIf(viewer),
  ];
}

function whatIf(viewer) {
  const { labels, panels } = viewer.drawing;
  const flip = ({ heading }) => button(
    panels.length > 1 ? `${labels.flip}: ${heading.name}` : labels.flip,
    () => viewer.send({ kind: "flip", model: heading.name }));
  return h("div", { class: "hv-setting hv-what-if" },
    h("span", {}, labels.whatIf),
    h("div", {}, panels.map(flip),
      button(labels.fix, () => viewer.setFixing(!viewer.isFixing), { "aria-pressed": String(viewer.isFixing) })),
    h("p", { class: "hv-note" }, labels.whatIfHelp));
}

export function moreDrawer(viewer) {
  return h("div", { class: "hv-drawer hv-settings" }, settings(viewer));
}

export function runSlider(viewer) {
  const { drawing, view } = viewer;
  const arrangement = shownArrangement(drawing, view);
  if (!arrangement.plays) return null;
  const frame = shownFrame(arrangement, view);
  return h("div", { class: "hv-player" },
    button(viewer.timer ? drawing.labels.pause : drawing.labels.play, () => viewer.togglePlaying()),
    h("input", {
      type: "range", min: 0, max: arrangement.panels.length - 1, value: frame,
      "aria-label": drawing.labels.frame,
      "aria-valuetext": drawing.panels[arrangement.panels[frame]].heading.line,
      oninput: ({ target }) => viewer.showFrame(+target.value),
    }));
}

export function pager(viewer, isAtFoot) {
  const { drawing, view } = viewer;
  const panels = shownPanels(drawing, view).map((place) => drawing.panels[place]);
  const longest = panels.reduce((one, other) => (other.pages.length > one.pages.length ? other : one));
  if (longest.pages.length < 2) return null;
  const page = longest.pages.indexOf(shownPage(longest, view));
  const turn = (title, sign, to) => button(sign, () => {
    if (!longest.pages[to]) return;
    viewer.change({ page: to });
    if (isAtFoot) viewer.root.scrollIntoView();
  }, { "aria-label": title, "aria-disabled": String(!longest.pages[to]) });
  return h("div", { class: "hv-pager" },
    turn(drawing.labels.previous, "‹", page - 1),
    h("span", {}, longest.pages[page].title),
    turn(drawing.labels.next, "›", page + 1),
    !isAtFoot && h("span", { class: "hv-note" }, drawing.labels.paged));
}
