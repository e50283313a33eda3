// What a part of the page shows while it has nothing else: empty, loading or failed.

import { fill, h } from "./dom.js";
import { button } from "./parts.js";

export const empty = (title, ...words) => h("div.empty", h("p.title", title), h("p", words));

export const problem = (message, retry) =>
  h("div.notice.bad", { role: "alert" }, h("p", message), retry && button("Try again", retry));

/** An element whose content comes from the server. Only the latest thing asked for is ever shown. */
export function slot() {
  const element = h("div.slot");
  let latest;

  async function load(make) {
    const mine = (latest = Symbol());
    element.ariaBusy = true;
    if (!element.firstChild) fill(element, h("p.loading", { role: "status" }, "Loading…"));
    let content;
    try {
      content = await make();
    } catch (error) {
      content = problem(error.message, () => load(make));
    }
    if (mine !== latest) return;
    const hadFocus = element.contains(document.activeElement);
    fill(element, content).ariaBusy = false;
    if (hadFocus) focus(element);
  }

  return { element, load };
}

/** Put the keyboard at the start of something that is not a control. */
export function focus(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
}
