// The chat, and beside it the turn that the address names, or else the newest.

import * as address from "./address.js";
import { Chat } from "./chat/chat.js";
import { inspector } from "./turn/inspector.js";
import { h } from "./ui/dom.js";
import { focus } from "./ui/states.js";

export function conversationPage(agents, start) {
  const chat = new Chat(agents, showTurn);
  const turn = inspector();
  const back = h("a.back", "Back to the chat");
  const side = h("section.inspector", { "aria-label": "Turn" }, back, turn.element);
  const element = h("div.split", h("h1.unseen", "Chat"), chat.element, side);
  let place = {};

  function showTurn() {
    const id = place.turn ?? chat.transcript?.latestTurn;
    chat.transcript?.select(id);
    turn.show(id);
  }

  function update(next) {
    const wasOnTurn = side.contains(document.activeElement);
    place = next;
    chat.show(place);
    element.classList.toggle("turn-is-open", Boolean(place.turn));
    back.href = address.to(place.session ? { session: place.session } : {});
    if (place.turn) focus(side);
    else if (wasOnTurn) chat.element.querySelector("[aria-current]")?.focus();
    showTurn();
  }

  update(start);
  return { element, update, close: () => chat.close() };
}
