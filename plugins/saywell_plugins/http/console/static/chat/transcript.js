// A session's events, as a conversation.

import * as address from "../address.js";
import { announce, fill, h } from "../ui/dom.js";
import { clock, list, moment } from "../ui/format.js";
import { code, wording } from "../ui/parts.js";
import { statusBadge } from "../words.js";

const SIDES = { customer: "customer", ai_agent: "agent", human_agent: "staff" };

export class Transcript {
  /** The id of the last turn to end. */
  latestTurn;

  #session;
  #agentName;
  #entries = h("div.entries");
  #working;
  #unfinished; // The agent's message that fragments are being added to.
  #runningTools = new Map();
  #turnLinks = new Map();

  constructor({ id, creation_utc, customer_id }, agentName) {
    this.#session = id;
    this.#agentName = agentName;
    this.#working = h("p.happening.working", { hidden: true }, `${agentName} is working…`);
    const customer = customer_id === "guest" ? "a guest" : ["customer ", code(customer_id)];
    const origin = h("p.origin", "Started by ", customer, `, ${moment(creation_utc)}`);
    this.element = h("div.entries", origin, this.#entries, this.#working);
  }

  add(event, { isNews }) {
    const { kind, data, source } = event;
    if (kind === "message") this.#message(event);
    else if (kind === "fragment") this.#agentText(event).append(data.text);
    else if (kind === "tool_started" || kind === "tool") data.tool_calls.forEach((call) => this.#tool(call));
    else if (kind === "flagged")
      this.#entries.append(divider(`Stopped by moderation: ${list(data.categories)}`));
    else if (kind === "handoff") this.#entries.append(divider(handoff(data.mode, this.#agentName)));
    else if (kind === "status") this.#endTurn(event);

    this.#working.hidden = kind === "status" || kind === "handoff" || source === "human_agent";
    // Whole messages only: a screen reader would stumble over fragments, and read history for minutes.
    if (isNews && kind === "message") announce(`${data.participant.display_name}: ${data.message}`);
    if (isNews && kind === "handoff") announce(handoff(data.mode, this.#agentName));
  }

  /** Mark the turn that is laid open. */
  select(turn) {
    this.#entries.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.#turnLinks.get(turn)?.setAttribute("aria-current", "true");
  }

  #message(event) {
    const { participant, message } = event.data;
    if (event.source !== "ai_agent") return fill(this.#bubble(event, participant.display_name), message);
    fill(this.#agentText(event), message);
    this.#unfinished = undefined;
  }

  #agentText(event) {
    return (this.#unfinished ??= this.#bubble(event, this.#agentName));
  }

  #bubble({ source, creation_utc }, name) {
    const text = wording();
    const time = h("time", { datetime: creation_utc, title: moment(creation_utc) }, clock(creation_utc));
    const role = source === "human_agent" && name !== "Staff" && " (staff)";
    this.#entries.append(
      h(`div.message.${SIDES[source]}`, h("p.by", h("bdi", name), role, " · ", time), text),
    );
    return text;
  }

  #tool({ tool_id, idempotency_key, result }) {
    const line = this.#runningTools.get(idempotency_key) ?? this.#entries.appendChild(h("p.happening"));
    const wentWrong = result && result.status !== "succeeded";
    fill(line, result ? "Called " : "Calling ", code(tool_id), " ", wentWrong && statusBadge(result.status));
    if (result) this.#runningTools.delete(idempotency_key);
    else this.#runningTools.set(idempotency_key, line);
  }

  #endTurn({ turn_id: turn, data }) {
    const href = address.to({ session: this.#session, turn });
    const link = h(
      "a.turn-end",
      { href },
      statusBadge(data.data.outcome),
      ` Inspect turn ${this.#turnLinks.size + 1}`,
    );
    this.#entries.append(link);
    this.#turnLinks.set(turn, link);
    this.latestTurn = turn;
  }
}

const divider = (text) => h("p.happening.divider", text);

const handoff = (mode, agentName) => (mode === "manual" ? "Staff took over" : `Handed back to ${agentName}`);
