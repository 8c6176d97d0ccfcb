// Small helpers. Text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const percent = (confidence) => `${Math.round(confidence * 100)}%`;
const numbers = new Intl.NumberFormat("en");
const counted = (count, noun) => `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const searchable = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s-]+/g, " ")
    .toLowerCase();

/** Attributes named "on…" are listeners. Attributes and children that are null, undefined or false are left out. */
function fill(element, attributes, children) {
  const isPresent = (value) => value != null && value !== false;
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(isPresent)) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function meter(confidence) {
  const bar = html("i");
  bar.style.width = percent(confidence);
  return html("span", { class: "confidence", title: "Confidence" }, html("span", {}, bar), percent(confidence));
}

function toast(message) {
  byId("toast").textContent = message;
  byId("toast")
    .getAnimations()
    .forEach((animation) => animation.cancel());
  byId("toast").animate({ opacity: [1, 1, 0], offset: [0, 0.9, 1] }, 4000);
}
