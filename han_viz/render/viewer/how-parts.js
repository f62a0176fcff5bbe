// The small things that How it works is drawn from: numbers, strips of colour and formulas.
import { h } from "./dom.js";

export function filled(pattern, fields) {
  return pattern.replace(/\{(\w+)\}/g, (whole, name) => fields[name] ?? whole);
}

export function decimal(value, digits = 2) {
  const written = Math.abs(value).toFixed(digits);
  return value < 0 && Number(written) ? `−${written}` : written;
}

// A number that follows an operator.
export function operand(value) {
  return decimal(value).startsWith("−") ? `(${decimal(value)})` : decimal(value);
}

export function percentage(share, digits = 1) {
  return `${(100 * share).toFixed(digits)}%`;
}

// A verdict is never rounded to a certainty that the model does not have.
export function probability(share) {
  if (share < 0.001) return "<0.1%";
  return share > 0.999 ? ">99.9%" : percentage(share);
}

// exp(power), also where that is too large for a number.
export function exponential(power) {
  if (power > -4.6 && power < 9.2) return String(Number(Math.exp(power).toPrecision(3)));
  const exponent = Math.floor(power / Math.LN10);
  return [Math.exp(power - exponent * Math.LN10).toFixed(2), "×10", h("sup", {}, decimal(exponent, 0))];
}

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

export function logSumExp(values) {
  const most = Math.max(...values);
  return most + Math.log(sum(values.map((value) => Math.exp(value - most))));
}

export function softmax(values) {
  const total = logSumExp(values);
  return values.map((value) => Math.exp(value - total));
}

// The size that gets a strip's full colour. A few outliers would leave all else pale.
export function fullColourAt(vectors) {
  const sizes = vectors.flat().map(Math.abs).sort((a, b) => a - b);
  return sizes[Math.floor(0.96 * (sizes.length - 1))] || 1;
}

export function strip(vector, most, direction = "right") {
  const stops = vector.map((value, index) => {
    const ink = value < 0 ? "var(--hv-against-ink)" : "var(--hv-for-ink)";
    const strength = Math.round(100 * Math.min(1, Math.abs(value) / most));
    return `color-mix(in srgb,${ink} ${strength}%,#0000) 0 ${(100 * (index + 1) / vector.length).toFixed(2)}%`;
  });
  return h("span", { class: "how-strip", style: `background-image:linear-gradient(to ${direction},${stops})` });
}

export function halves(vector) {
  return [vector.slice(0, vector.length / 2), vector.slice(vector.length / 2)];
}

export function firstNumbers(vector) {
  return `[${vector.slice(0, 4).map((value) => decimal(value)).join(", ")}, …]`;
}

// A number on a ground of the colour that `hue` names, with `shade` from 0 to 1.
export function shaded(text, hue, shade, attributes = {}) {
  return h("span", { class: `how-shaded hv-${hue}`, style: `--shade:${shade.toFixed(2)}`, ...attributes }, text);
}

// A formula of ours: _{below}, ^{above}, and >h or <h for an arrow. A lone letter is a symbol.
export function math(source) {
  const pieces = source.matchAll(/([_^])\{([^}]*)\}|([<>])([a-z])|(\p{L}+)|([^])/gu);
  return h("span", { class: "how-math" }, [...pieces].map(([, level, script, arrow, under, name, other]) => {
    if (level) return h(level === "_" ? "sub" : "sup", {}, math(script));
    if (arrow) return h("span", { class: "how-arrowed", "data-arrow": arrow === ">" ? "→" : "←" }, math(under));
    return name?.length === 1 && name !== "Σ" ? h("i", {}, name) : name ?? other;
  }));
}

export function fraction(above, below) {
  return h("span", { class: "how-fraction" }, h("span", {}, above), h("span", {}, below));
}
