// Past sessions, newest first.

import * as address from "./address.js";
import * as api from "./api.js";
import { h } from "./ui/dom.js";
import { pager } from "./ui/finding.js";
import { moment } from "./ui/format.js";
import { agentChoice, badge, code, labelled, table } from "./ui/parts.js";
import { empty, slot } from "./ui/states.js";

const PAGE = 25;

export function sessionsPage(agents) {
  const names = new Map(agents.map(({ id, name }) => [id, name]));
  const agent = agentChoice(agents, () => show([]), h("option", { value: "" }, "All"));
  const { element, load } = slot();

  /** `cursors` has the last id of each page before this one. */
  const show = (cursors) =>
    load(async () => {
      const found = await api.sessions({
        agent_id: agent.value || undefined,
        cursor: cursors.at(-1),
        limit: PAGE + 1,
      });
      const sessions = found.slice(0, PAGE);
      if (!sessions.length)
        return empty(
          "No sessions yet",
          "Conversations appear here, whether they start in the console or through the API.",
        );
      return [
        table("Sessions", sessions, {
          Session: ({ id, title }) =>
            h("a", { href: address.to({ session: id }), dir: "auto" }, title || code(id)),
          Agent: ({ agent_id }) => names.get(agent_id) ?? agent_id,
          Customer: ({ customer_id }) => (customer_id === "guest" ? "Guest" : code(customer_id)),
          "Answered by": ({ mode }) => (mode === "manual" ? badge("Staff", "warn") : badge("Agent")),
          Started: ({ creation_utc }) => h("time", { datetime: creation_utc }, moment(creation_utc)),
        }),
        pager({
          Newer: cursors.length > 0 && (() => show(cursors.slice(0, -1))),
          Older: found.length > PAGE && (() => show([...cursors, sessions.at(-1).id])),
        }),
      ];
    });

  show([]);
  const filters = h("div.filters", labelled("Agent", agent), openById());
  return { element: h("div.page", h("header", h("h1", "Sessions"), filters), element) };
}

function openById() {
  const id = h("input", { "aria-label": "Session id", placeholder: "Session id", required: true });
  function onsubmit(event) {
    event.preventDefault();
    address.go({ session: id.value.trim() });
  }
  return h("form.labelled", { onsubmit }, id, h("button", "Open"));
}
