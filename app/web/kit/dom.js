// Building elements. Strings become text nodes and never markup, so a user's text stays text.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces an element's content. Lists are flattened, and what is null or false is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** Sets properties one by one, since the page's security policy forbids the `style` attribute. */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/** Lets a long name wrap after an underscore, and not in the middle of a word. */
export const breakable = (text) => text.split(/(?<=_)/).flatMap((part, index) => (index ? [html("wbr"), part] : part));

const isGiven = (value) => value !== null && value !== undefined && value !== false;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Calls `draw` with the element's width whenever that changes, so that text is never scaled. */
export function onWidth(element, draw) {
  let drawnWidth = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === 0 || element.clientWidth === drawnWidth) return;
    drawnWidth = element.clientWidth;
    requestAnimationFrame(() => draw(drawnWidth));
  }).observe(element);
  return element;
}
