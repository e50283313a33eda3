// The chat side of the page: one session at a time, or none until the first message is sent.

import * as address from "../address.js";
import * as api from "../api.js";
import { fill, h } from "../ui/dom.js";
import { agentChoice, button, labelled } from "../ui/parts.js";
import { empty, slot } from "../ui/states.js";
import { Composer } from "./composer.js";
import { follow } from "./follow.js";
import { Transcript } from "./transcript.js";

const TRIAL = { started_in: "console" };
const TITLE_LENGTH = 120;

export class Chat {
  session = null;
  transcript;

  #agents;
  #agent;
  #onChange;
  #leaving = new AbortController();
  #body = slot();
  #log = h(
    "div.transcript",
    { role: "log", "aria-label": "Messages", "aria-live": "off", tabindex: 0 },
    this.#body.element,
  );
  #connection = h("div.connection", { role: "status" });
  #composer = new Composer({
    send: (message, key) => this.#send(message, key),
    setMode: (mode) => api.setMode(this.session, mode),
  });

  /** `onChange` is called when events have been added to `transcript`. */
  constructor(agents, onChange) {
    this.#agents = agents;
    this.#onChange = onChange;
    this.#agent = agentChoice(agents, () => this.#startAnew());
    const anew = button("New conversation", () => {
      this.#startAnew();
      this.#composer.focus();
    });
    const header = h("header", labelled("Agent", this.#agent), anew);
    this.element = h(
      "section.chat",
      { "aria-label": "Chat" },
      header,
      this.#connection,
      button("Skip to the message box", () => this.#composer.focus(), "skip"),
      this.#log,
      this.#composer.element,
    );
  }

  show({ session, agent }) {
    if (session && session === this.session) return;
    this.#leave(session);
    fill(this.#body.element);
    this.#composer.element.hidden = Boolean(session) || !this.#agents.length;
    const { signal } = this.#leaving;
    this.#body.load(async () =>
      session ? this.#open(await api.session(session, signal)) : this.#invite(agent),
    );
  }

  close() {
    this.#leaving.abort();
  }

  #leave(next) {
    this.close();
    this.#leaving = new AbortController();
    this.session = next;
    this.transcript = undefined;
    fill(this.#connection);
  }

  #invite(wanted) {
    const agent = this.#agents.find(({ id }) => id === wanted) ?? this.#agents[0];
    if (!agent)
      return empty("No agents", "This server has not declared any. Past sessions can still be read.");
    this.#agent.value = agent.id;
    this.#composer.reset({ isTrial: true });
    return empty(
      `Try ${agent.name}`,
      "Write as a customer would. The agent's tools really run, and the session is stored like any other.",
    );
  }

  #open(session) {
    const { id, agent_id, mode, metadata } = session;
    this.#agent.value = agent_id;
    this.#composer.reset({ isTrial: metadata.started_in === TRIAL.started_in, mode });
    this.#composer.element.hidden = false;
    this.transcript = new Transcript(
      session,
      this.#agents.find((agent) => agent.id === agent_id)?.name ?? agent_id,
    );
    follow(id, {
      signal: this.#leaving.signal,
      onEvents: (events, when) => this.#add(events, when),
      onConnection: (error) => this.#showConnection(error),
    });
    return this.transcript.element;
  }

  #add(events, when) {
    for (const event of events) {
      this.transcript.add(event, when);
      if (event.kind === "handoff") this.#composer.setMode(event.data.mode);
    }
    this.#onChange();
  }

  #showConnection(error) {
    const text = !error ? "" : error.mayPass ? `${error.message} Reconnecting…` : error.message;
    if (text === this.#connection.textContent) return;
    fill(this.#connection, error && h(error.mayPass ? "p.notice.warn" : "p.notice.bad", text));
  }

  #startAnew() {
    address.go({ agent: this.#agent.value });
  }

  async #send(message, key) {
    const session = this.session ?? (await this.#create(message.message));
    await api.post(session, message, key);
    if (session !== this.session) return;
    this.#log.scrollTop = 0; // Which is its end.
    address.go({ session }); // No turn is named, so the newest is laid open.
  }

  async #create(firstMessage) {
    const { signal } = this.#leaving;
    const title = [...firstMessage].slice(0, TITLE_LENGTH).join("");
    const created = await api.createSession({ agent_id: this.#agent.value, title, metadata: TRIAL });
    if (!signal.aborted) {
      this.#leave(created.id);
      this.#body.load(() => this.#open(created));
      address.go({ session: created.id });
    }
    return created.id;
  }
}
