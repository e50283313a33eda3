// Gets a key that the server accepts, then shows the page that the address names.

import * as address from "./address.js";
import * as api from "./api.js";
import { cataloguePage } from "./catalogue.js";
import { conversationPage } from "./conversation.js";
import * as key from "./key.js";
import { sessionsPage } from "./sessions.js";
import { fill, h } from "./ui/dom.js";
import { focus, problem } from "./ui/states.js";
import { unlock } from "./unlock.js";

// An open page has an `element`, and perhaps `update`, for a new place on the same page, and `close`.
const PAGES = new Map([
  ["conversation", { title: "Chat", open: conversationPage }],
  ["sessions", { title: "Sessions", open: sessionsPage }],
  ["catalogue", { title: "Catalogue", open: cataloguePage }],
]);

const [main, navigation, lockButton] = ["page", "navigation", "lock"].map((id) =>
  document.getElementById(id),
);
let agents; // Undefined while locked.
let shown;
let lastConversation = {};

async function start() {
  if (!key.get()) return lock({ wasRefused: false });
  close();
  fill(main, h("p.loading", { role: "status" }, "Loading…"));
  try {
    agents = await api.agents();
  } catch (error) {
    if (key.get()) fill(main, h("div.unlock", problem(error.message, start)));
    return;
  }
  lockButton.hidden = false;
  show();
}

function show() {
  const place = address.here();
  const name = PAGES.has(place.page) ? place.page : "conversation";
  if (name === "conversation") lastConversation = place;
  fill(
    navigation,
    [...PAGES].map(([other, { title }]) => link(other, title, other === name)),
  );
  if (shown?.name === name) return shown.update?.(place);

  shown?.close?.();
  const { title, open } = PAGES.get(name);
  shown = { name, ...open(agents, place) };
  document.title = `${title} · Saywell`;
  fill(main, shown.element);
  focus(main.querySelector("h1"));
}

function link(page, title, isCurrent) {
  const href = address.to(page === "conversation" ? lastConversation : { page });
  return h("a", { href, "aria-current": isCurrent && "page" }, title);
}

function lock({ wasRefused }) {
  key.forget();
  close();
  fill(main, unlock({ wasRefused, onKey: start }))
    .querySelector("input")
    .focus();
}

function close() {
  shown?.close?.();
  shown = agents = undefined;
  fill(navigation);
  lockButton.hidden = true;
}

lockButton.addEventListener("click", () => lock({ wasRefused: false }));
addEventListener("keyrefused", () => lock({ wasRefused: true }));
addEventListener("hashchange", () => (key.takeFromAddress() ? start() : agents && show()));
key.takeFromAddress();
start();
