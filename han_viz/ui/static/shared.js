// What the page's modules take from the viewer. Its address comes with each message.
export let h, button, morph, EventLog, attachTips, saveFile;
let loading;

export function loadShared(address) {
  const load = (name) => import(new URL(`${address}/${name}`, document.baseURI));
  return (loading ??= Promise.all(["dom.js", "events.js", "tips.js", "taking.js"].map(load)).then((modules) => {
    ({ h, button, morph, EventLog, attachTips, saveFile } = Object.assign({}, ...modules));
  }));
}
