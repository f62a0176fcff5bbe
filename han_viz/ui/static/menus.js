// The two menus below the text box. Each is a popover, which the browser opens and dismisses.
import { button, h } from "./shared.js";

function menu(id, title, content) {
  return [
    button(title, null, { popovertarget: id, class: "opener" }),
    h("div", { id, popover: true, class: "menu" }, content),
  ];
}

// Sets a menu below its button, and inside the window.
export function placeMenu(menu) {
  const opener = menu.previousElementSibling.getBoundingClientRect();
  const left = Math.max(8, Math.min(opener.left, innerWidth - menu.offsetWidth - 8));
  const top = Math.max(8, opener.bottom + 6);
  menu.getRootNode().host.style.cssText = `--menu-left: ${left}px; --menu-top: ${top}px`;
}

function group(title, items) {
  return h("fieldset", {}, h("legend", {}, title), items);
}

export function examplesMenu(frame, earlier) {
  const { labels, examples } = frame.message;
  const item = (title, choose) => button(title, ({ target }) => {
    target.closest(".menu").hidePopover();
    choose();
  });
  return menu("examples", labels.examples, [
    h("div", { class: "columns" }, examples.map(({ title, items }) =>
      group(title, items.map(([index, name]) => item(name, () => frame.send({ kind: "example", index })))))),
    earlier.length > 0 && group(labels.earlier, earlier.map((text) => item(text.slice(0, 120), () => frame.explain(text)))),
    h("div", { class: "foot" }, item(labels.open, () => frame.fileChooser.click())),
  ]);
}

export function modelsMenu(frame) {
  const { models, page } = frame.message;
  const task = ([task, title, note]) => h("label", {},
    h("input", { type: "radio", name: "task", value: task, onchange: () => frame.send({ kind: "task", page, task }) }),
    h("span", {}, title, " ", h("small", {}, note)));
  const model = (name) => h("label", {},
    h("input", { type: "checkbox", value: name, onchange: ({ target }) => frame.send({ kind: "model", page, name, chosen: target.checked }) }),
    h("span", {}, name));
  return menu("models", [h("span", { class: "muted" }, `${models.title}: `), models.summary], [
    group(models.taskTitle, models.tasks.map(task)),
    group(models.pickTitle, h("div", { class: "columns" }, models.groups.map(({ title, names }) => group(title, names.map(model))))),
  ]);
}

export function tickModels(root, { task, chosen }) {
  for (const input of root.querySelectorAll("#models input")) {
    input.checked = input.type === "radio" ? input.value === task : chosen.includes(input.value);
  }
}
