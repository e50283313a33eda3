// Writing as the customer or as staff, and passing the session between staff and the agent.

import { fill, h } from "../ui/dom.js";
import { button, labelled } from "../ui/parts.js";
import { problem } from "../ui/states.js";

export class Composer {
  #text = h("textarea", { "aria-label": "Message", dir: "auto", onkeydown: (event) => this.#onKey(event) });
  #asCustomer = h("option", { value: "customer" }, "Customer");
  #source = h(
    "select",
    { onchange: () => this.#draw() },
    this.#asCustomer,
    h("option", { value: "human_agent" }, "Staff"),
  );
  #name = h("input", {
    "aria-label": "Your name",
    placeholder: "Your name",
    maxlength: 200,
    autocomplete: "name",
  });
  #handOver = button("", () => this.#changeHands());
  #send = button("Send", () => this.#attempt(() => this.#submit()), "primary");
  #trouble = h("div.trouble");

  #actions;
  #mode;
  #isBusy = false;
  #unacknowledged;

  /** `actions.send(message, idempotencyKey)` and `actions.setMode(mode)` do the work. */
  constructor(actions) {
    this.#actions = actions;
    this.element = h(
      "div.composer",
      this.#trouble,
      h("div.actions", labelled("Write as", this.#source), this.#name),
      this.#text,
      h("div.actions", this.#handOver, this.#send),
    );
  }

  /** Words are never put in a real customer's mouth: only a trial lets the operator play that part. */
  reset({ isTrial, mode }) {
    this.#asCustomer.disabled = !isTrial;
    this.#source.value = isTrial && mode !== "manual" ? "customer" : "human_agent";
    fill(this.#trouble);
    this.setMode(mode);
  }

  /** `auto` or `manual`, or nothing before there is a session. */
  setMode(mode) {
    this.#mode = mode;
    this.#draw();
  }

  focus() {
    this.#text.focus();
  }

  #draw() {
    const isStaff = this.#source.value === "human_agent";
    this.#name.hidden = !isStaff;
    this.#text.placeholder = isStaff
      ? "Sent as you write it, with no checks"
      : "Write what a customer might say";
    this.#send.textContent = isStaff && this.#mode !== "manual" ? "Take over and send" : "Send";
    this.#handOver.textContent = this.#mode === "manual" ? "Hand back" : "Take over";
    this.#handOver.hidden = !this.#mode;
  }

  #onKey(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    this.#send.click();
  }

  async #submit() {
    const [text, source, name] = [this.#text.value, this.#source.value, this.#name.value.trim()];
    this.focus();
    if (!text.trim()) return;
    // A message whose answer was lost may have been stored. With the same key, it is not stored again.
    if (this.#unacknowledged?.text !== text || this.#unacknowledged.source !== source) {
      this.#unacknowledged = { text, source, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    }
    const participant = source === "human_agent" && name ? { display_name: name } : undefined;
    await this.#actions.send({ message: text.trim(), source, participant }, this.#unacknowledged.key);
    this.#unacknowledged = undefined;
    if (this.#text.value.startsWith(text)) this.#text.value = this.#text.value.slice(text.length);
  }

  #changeHands() {
    const mode = this.#mode === "manual" ? "auto" : "manual";
    this.#attempt(async () => {
      await this.#actions.setMode(mode);
      this.reset({ isTrial: !this.#asCustomer.disabled, mode });
      this.focus();
    });
  }

  async #attempt(action) {
    if (this.#isBusy) return;
    this.#isBusy = this.#send.ariaDisabled = true;
    fill(this.#trouble);
    try {
      await action();
    } catch (error) {
      fill(this.#trouble, problem(error.message, error.mayPass && (() => this.#attempt(action))));
    }
    this.#isBusy = this.#send.ariaDisabled = false;
  }
}
