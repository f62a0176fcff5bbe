// What the visitor's own tab keeps over a reload: their place, what is typed, and earlier texts.
const KEY = "han-viz-tab";
const MOST_EARLIER = 10;

// `session` is the server's that last sent the place. `typed` is null until the box has a text.
export const tab = { session: null, place: null, files: [], typed: null, earlier: [], ...read() };

function read() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // storage is turned off
  }
}

export function keep(changes) {
  Object.assign(tab, changes);
  try {
    sessionStorage.setItem(KEY, JSON.stringify(tab));
  } catch {} // it is turned off, or full
}

export function remember(text) {
  if (text?.trim()) keep({ earlier: [text, ...tab.earlier.filter((other) => other !== text)].slice(0, MOST_EARLIER) });
}

addEventListener("beforeunload", (event) => tab.files.length && event.preventDefault());
