import * as key from "./key.js";
import { h } from "./ui/dom.js";
import { code, note } from "./ui/parts.js";
import { problem } from "./ui/states.js";

/** The form that asks for the operator key. */
export function unlock({ wasRefused, onKey }) {
  const input = h("input", { id: "key", type: "password", required: true, autocomplete: "off" });

  function onsubmit(event) {
    event.preventDefault();
    key.set(input.value.trim());
    onKey();
  }

  return h(
    "form.card.unlock",
    { onsubmit },
    h("h1", "Open the console"),
    note(
      "The key is ",
      code("SAYWELL_OPERATOR_KEY"),
      ", or the one that the server printed when it started. It is kept for this tab only.",
    ),
    wasRefused && problem("The server did not accept that key."),
    h("label", { for: "key" }, "Operator key"),
    input,
    h("button.primary", "Open"),
  );
}
