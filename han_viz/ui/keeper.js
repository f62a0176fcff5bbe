// Keeps the visitor's place in their own tab, and sees to what Streamlit leaves undone: a warning
// before uploads are lost, a fresh run after a lost connection, scrolling and focus.
const KEY = "han-viz-place";

export default function ({ data, setStateValue }) {
  const keeper = (window.hvKeeper ??= start());
  keeper.ping = () => setStateValue("ping", Date.now());
  keeper.files = data.files;
  const root = document.documentElement;
  if (root.lang !== data.language) root.lang = data.language; // setting it restyles the whole page
  const saved = read();
  if (saved && saved.session !== data.session && !data.known) {
    if (keeper.asked !== data.session) setStateValue("saved", { ...saved, for: data.session });
    keeper.asked = data.session;
    return;
  }
  // What was typed and not yet sent is newer than the server's text, unless that has changed.
  const { text } = data.place.text === undefined || data.place.text === keeper.text ? (saved?.place ?? data.place) : data.place;
  keeper.text = data.place.text;
  write({ session: data.session, place: { ...data.place, text }, files: data.files });
}

function read() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // storage is turned off
  }
}

function write(saved) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(saved));
  } catch {} // or full
}

function start() {
  const keeper = {};
  addEventListener("beforeunload", (event) => keeper.files.length && event.preventDefault());
  document.addEventListener("input", ({ target }) => {
    const saved = target.matches(".st-key-text textarea") && read();
    if (saved) write({ ...saved, place: { ...saved.place, text: target.value, struck: [], starts: null } });
  });

  const app = document.querySelector("[data-testid='stApp']");
  new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && keeper.ping())
    .observe(app, { attributeFilter: ["data-test-connection-state"] });

  document.addEventListener("click", ({ target }) => {
    const verdicts = document.querySelector(".st-key-verdicts");
    const section = target.closest("[class*='st-key-next-']")?.closest("[class*='st-key-section-']");
    if (target.closest(".st-key-explain") && verdicts?.querySelector(".stColumn").getBoundingClientRect().bottom > innerHeight) {
      verdicts.scrollIntoView({ behavior: "smooth" });
    } else if (section) section.scrollIntoView();
    else if (target.closest(".st-key-figures, .st-key-history")) focusMenu(40);
  });
  keepListsOpen();
  return keeper;
}

// Streamlit closes a list on any scroll event, even a late one that tells of a move from before the
// press. So a press on a list stops the page, and only a move away from that place is passed on.
function keepListsOpen() {
  let main, top;
  addEventListener("pointerdown", ({ target }) => {
    main = target.closest(".stSelectbox, .stMultiSelect")?.closest("[data-testid='stMain']");
    main?.scrollTo({ top: (top = main.scrollTop), behavior: "instant" });
  }, true);
  addEventListener("scroll", (event) => {
    if (event.target === main && main.scrollTop === top) event.stopImmediatePropagation();
  }, true);
}

// A menu's buttons come from the server, after it has opened.
function focusMenu(tries) {
  const menu = document.querySelector("[data-testid='stPopoverBody']");
  const first = menu?.querySelector("button");
  if (first) first.focus();
  else if (tries) setTimeout(() => focusMenu(tries - 1), 100);
}
