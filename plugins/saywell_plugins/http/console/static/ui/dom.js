// The only way that anything gets on the page. Strings become text nodes, so markup in them stays text.

/** `h("a.link", { href, onclick }, "words", otherElement)`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replace an element's children. Lists are flattened, and `false`, `null` and `undefined` left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isPresent)) element.append(child);
  return element;
}

/** Have a screen reader say something, without moving the focus. */
export function announce(text) {
  const line = h("p", text);
  document.getElementById("announcements").append(line);
  setTimeout(() => line.remove(), 10_000);
}

const isPresent = (value) => value !== false && value !== null && value !== undefined;
