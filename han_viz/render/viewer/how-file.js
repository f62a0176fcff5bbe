// How it works in an offline file, whose element holds the lesson.
import { h } from "./dom.js";
import { HowItWorks } from "./how.js";

export function showLessonFile(element, styles) {
  const { lesson, chosen } = JSON.parse(element.dataset.content);
  element.attachShadow({ mode: "open" }).append(h("style", {}, styles));
  new HowItWorks(element.shadowRoot).update(lesson, chosen);
}
