// Each call's prompt, section by section, with what a builder did to it.

import { h } from "../ui/dom.js";
import { count, duration } from "../ui/format.js";
import { badge, code, disclosure, facts, note, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { routeName } from "../words.js";

const takesPrompt = ({ route, provider }) => provider !== "catalogue" && !route.startsWith("moderation.");

export function prompts(report) {
  if (!report.calls.some(takesPrompt)) return empty("No prompts", "No chat model was called in this turn.");
  const prompted = report.calls.filter((call) => call.sections.length);
  return [
    report.overrides.length > 0 &&
      section("Changed by builders", h("div.card.rows", report.overrides.map(override))),
    prompted.length
      ? section("Prompts as sent", h("div.card.rows", prompted.map(prompt)))
      : empty(
          "This turn's prompts are no longer kept",
          "Prompts are never stored. A server holds them in memory for its most recent turns only, until it restarts.",
        ),
  ];
}

const override = ({ section, builder, template }) =>
  disclosure(
    h("summary", code(section), builderBadge(template === null ? "vetoed" : "replaced", builder)),
    () => (template === null ? note("No model was sent this section.") : h("pre", template)),
  );

function prompt(call) {
  const summary = h(
    "summary",
    h("strong", routeName(call.route)),
    code(call.route),
    h("span.aside", `${count(call.usage.input_tokens, "token")}, at ${duration(call.started)}`),
  );
  return disclosure(summary, () => h("div.card.rows", call.sections.map(part)));
}

function part({ name, action, builder, in_prefix, text, template, original_template, props }) {
  const summary = h(
    "summary",
    code(name),
    action !== "kept" && builderBadge(action, builder),
    h("span.aside", in_prefix ? "Fixed prefix" : "Live tail"),
  );
  return disclosure(summary, () => [
    facts([
      ["As sent", action === "vetoed" ? "Nothing" : h("pre", text)],
      ["Builder's template", action === "replaced" && h("pre", template)],
      ["Original template", h("pre", original_template)],
      ...Object.entries(props).map(([prop, value]) => [code(`{${prop}}`), value ? h("pre", value) : "Empty"]),
    ]),
  ]);
}

const builderBadge = (action, builder) =>
  badge(`${action === "vetoed" ? "Dropped" : "Replaced"} by ${builder}`, "warn");
