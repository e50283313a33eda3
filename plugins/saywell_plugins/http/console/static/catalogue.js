// What an agent may say, and the rules that it follows. The server does the searching.

import * as api from "./api.js";
import { h } from "./ui/dom.js";
import { results, searchBox } from "./ui/finding.js";
import { agentChoice, badge, code, labelled, note, template, wording } from "./ui/parts.js";
import { empty } from "./ui/states.js";
import { tabs } from "./ui/tabs.js";

export function cataloguePage(agents) {
  const heading = h("h1", "Catalogue");
  if (!agents.length)
    return { element: h("div.page", heading, empty("No agents", "A catalogue belongs to an agent.")) };

  let words = "";
  let list;
  const agent = agentChoice(agents, () => list.search(words));
  const search = searchBox("Search the catalogue", (q) => list.search((words = q)));

  const part = (label, noun, entry) => ({
    label,
    content() {
      list = results({
        noun,
        limit: 25,
        entry,
        find: (query) => api.catalogue(agent.value, `${noun}s`, query),
      });
      list.search(words);
      return list.element;
    },
  });
  const parts = [
    part("Responses", "response", response),
    part("Rules", "rule", rule),
    part("Glossary", "term", term),
  ];
  return {
    element: h(
      "div.page",
      h("header", heading, labelled("Agent", agent)),
      search,
      tabs("Parts of the catalogue", parts),
    ),
  };
}

const response = (it) =>
  h(
    "li",
    template(it.template),
    it.note && note(h("strong", "Note: "), it.note),
    signals(it),
    h(
      "p.meta",
      code(it.id),
      it.exact && badge("Word for word", "accent"),
      it.once_per_session && badge("Once a session"),
      it.only_with_policy && badge("Only with its rule"),
      it.locale && badge(it.locale),
      ids("Variant of", it.variant_of ? [it.variant_of] : []),
      ids("Needs", it.field_dependencies),
      it.valid_from && h("span", `From ${it.valid_from}`),
      it.valid_until && h("span", `Until ${it.valid_until}`),
      it.approved_by && h("span.aside", `Approved by ${it.approved_by}`),
    ),
  );

const rule = (it) =>
  h(
    "li",
    wording(it.content),
    signals(it),
    h(
      "p.meta",
      code(it.id),
      it.is_observation && badge("Observation"),
      it.weight !== "medium" && badge(`Weight: ${it.weight}`, it.weight === "high" ? "accent" : "plain"),
      it.has_matcher && badge("Matched in code"),
      it.trigger_effort && badge(`Raises effort to ${it.trigger_effort}`),
      it.trigger_message_review && badge("Starts message review"),
      it.trigger_tool_review && badge("Starts tool review"),
      ids("Tools", it.tools),
      ids("Responses", it.canned_responses),
      ids("Disclosures", it.disclosures),
    ),
  );

const term = ({ name, description, synonyms }) =>
  h(
    "li",
    h("strong", name),
    wording(description),
    synonyms.length > 0 && note(`Also called: ${synonyms.join(", ")}`),
  );

const signals = (it) => it.signals.length > 0 && note(h("strong", "Signals: "), it.signals.join(" · "));

const ids = (label, values) => values.length > 0 && h("span", `${label} `, code(values.join(", ")));
